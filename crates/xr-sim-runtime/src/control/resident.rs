//! Keeps this library loaded. The loader closes it after each instance, which would forget the
//! simulator and unmap the code that the controlling thread runs.

use std::ffi::c_void;
use std::thread;

use crate::Result;

pub(super) fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    if !pin(pin as *const c_void) {
        return Err("the simulator's library cannot keep itself loaded".into());
    }
    thread::Builder::new().name("xr-sim control".into()).spawn(work)?;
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
    const PIN_FROM_ADDRESS: u32 = 0x1 | 0x4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const c_void, module: *mut *mut c_void) -> i32;
    }
    // SAFETY: with these flags the name is an address inside the module, and is not read.
    unsafe { GetModuleHandleExW(PIN_FROM_ADDRESS, address, &mut std::ptr::null_mut()) != 0 }
}
