//! A named pipe that only its owner can open, and only from this machine.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::Path;

use windows::Win32::Foundation::{ERROR_NO_DATA, ERROR_PIPE_CONNECTED, HANDLE, HLOCAL, LocalFree};
use windows::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows::Win32::Security::{PSECURITY_DESCRIPTOR, SECURITY_ATTRIBUTES};
use windows::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAGS_AND_ATTRIBUTES, PIPE_ACCESS_DUPLEX,
};
use windows::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
};
use windows::core::{HSTRING, w};

const BUFFER_SIZE: u32 = 1 << 20;

pub(super) type Client = File;

pub(super) fn listen(path: &Path) -> io::Result<impl FnMut() -> io::Result<Client> + Send + use<>> {
    if !path.to_string_lossy().starts_with(r"\\.\pipe\") {
        return Err(io::Error::other(r"on Windows the socket is a pipe, named \\.\pipe\NAME"));
    }
    let name = HSTRING::from(path);
    let mut waiting = create(&name, FILE_FLAG_FIRST_PIPE_INSTANCE)?;
    Ok(move || {
        // SAFETY: the pipe is open, and is not overlapped.
        let connected = unsafe { ConnectNamedPipe(HANDLE(waiting.as_raw_handle()), None) };
        // A client may have come, and even gone, before the call.
        let came_early = [ERROR_PIPE_CONNECTED, ERROR_NO_DATA].map(|it| it.to_hresult());
        connected.or_else(|it| if came_early.contains(&it.code()) { Ok(()) } else { Err(it) })?;
        Ok(std::mem::replace(&mut waiting, create(&name, Default::default())?))
    })
}

fn create(name: &HSTRING, flags: FILE_FLAGS_AND_ATTRIBUTES) -> io::Result<File> {
    let (only_the_owner, mut descriptor) = (w!("D:P(A;;GA;;;OW)"), PSECURITY_DESCRIPTOR::default());
    // SAFETY: the descriptor is freed after its last use, and the new handle has no other owner.
    unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            only_the_owner,
            SDDL_REVISION_1,
            &mut descriptor,
            None,
        )?;
        let security = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: descriptor.0,
            ..Default::default()
        };
        let pipe = CreateNamedPipeW(
            name,
            PIPE_ACCESS_DUPLEX | flags,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER_SIZE,
            BUFFER_SIZE,
            0,
            Some(&security),
        );
        let pipe = match pipe.is_invalid() {
            true => Err(io::Error::last_os_error()),
            false => Ok(File::from_raw_handle(pipe.0)),
        };
        LocalFree(Some(HLOCAL(descriptor.0)));
        pipe
    }
}
