//! Keeps this library loaded. The loader closes it after each instance, which would forget the
//! simulator and unmap the code that our threads run.

use std::ffi::c_void;
use std::thread;

use crate::Result;

pub(crate) fn stay() -> Result<()> {
    let is_pinned = pin(pin as *const c_void);
    Ok(is_pinned.then_some(()).ok_or("the simulator's library cannot keep itself loaded")?)
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    stay()?;
    thread::Builder::new().name(name.into()).spawn(work)?;
    Ok(())
}

#[cfg(unix)]
fn pin(address: *const c_void) -> bool {
    let mut library = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills the structure if it succeeds, and opening what is loaded runs no code.
    unsafe {
        libc::dladdr(address, library.as_mut_ptr()) != 0
            && !libc::dlopen(library.assume_init().dli_fname, libc::RTLD_LAZY).is_null()
    }
}

#[cfg(windows)]
fn pin(address: *const c_void) -> bool {
    use windows::Win32::System::LibraryLoader::*;
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    let name = windows::core::PCWSTR(address.cast());
    // SAFETY: with these flags the name is an address inside the module, and is not read.
    unsafe { GetModuleHandleExW(flags, name, &mut Default::default()).is_ok() }
}
