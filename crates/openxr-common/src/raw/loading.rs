use super::Check;
use openxr::{
    Entry,
    sys::{self, pfn},
};
use std::{
    cell::RefCell,
    ffi::{CStr, c_char},
};
use xr_interface::{Error, Result};

/// # Safety
/// `instance` is null or live, and `F` is the function's pointer type.
pub(crate) unsafe fn load_function<F: Copy>(
    get_proc_addr: pfn::GetInstanceProcAddr,
    instance: sys::Instance,
    name: &CStr,
) -> Result<F> {
    const { assert!(size_of::<F>() == size_of::<pfn::VoidFunction>()) };
    let mut function = None;
    // SAFETY: the caller vouches for the instance, and both pointers are valid.
    let result = unsafe { get_proc_addr(instance, name.as_ptr(), &mut function) };
    if result != sys::Result::SUCCESS {
        result.check(&format!("xrGetInstanceProcAddr for {name:?}"))?;
    }
    let function = function.ok_or_else(|| Error::unimplemented(&name.to_string_lossy()))?;
    // SAFETY: the caller says that this is its real type.
    Ok(unsafe { std::mem::transmute_copy(&function) })
}

/// The lookups of one [`load_tables`].
struct Lookups {
    get_proc_addr: pfn::GetInstanceProcAddr,
    last_failure: Option<Error>,
}

thread_local! {
    // An entry point is a bare function, so this is the only way to give it a context.
    static LOOKUPS: RefCell<Option<Lookups>> = const { RefCell::new(None) };
}

/// Runs one of the `openxr` crate's `load` functions. Left to itself it would not say which function
/// is missing, and would panic on a null one.
///
/// # Safety
/// `get_proc_addr` is a runtime's `xrGetInstanceProcAddr`, and `load` asks it of live instances only.
pub(crate) unsafe fn load_tables<T>(
    get_proc_addr: pfn::GetInstanceProcAddr,
    load: impl FnOnce(&Entry) -> openxr::Result<T>,
) -> Result<T> {
    let outer = LOOKUPS.replace(Some(Lookups { get_proc_addr, last_failure: None }));
    // SAFETY: `look_up` gives the runtime's own functions.
    let tables =
        unsafe { Entry::from_get_instance_proc_addr(look_up, &()) }.and_then(|it| load(&it));
    let failure = LOOKUPS.replace(outer).and_then(|lookups| lookups.last_failure);
    tables.map_err(|_| failure.unwrap_or_else(|| Error::unimplemented("OpenXR's functions")))
}

unsafe extern "system" fn look_up(
    instance: sys::Instance,
    name: *const c_char,
    function: *mut Option<pfn::VoidFunction>,
) -> sys::Result {
    let Some(get) = LOOKUPS.with_borrow(|it| Some(it.as_ref()?.get_proc_addr)) else {
        return sys::Result::ERROR_FUNCTION_UNSUPPORTED;
    };
    // SAFETY: the crate passes a terminated name, and `load_tables`' caller vouches for the rest.
    match unsafe { load_function(get, instance, CStr::from_ptr(name)) } {
        Ok(found) => {
            // SAFETY: the crate passes a place for the function.
            unsafe { function.write(Some(found)) };
            sys::Result::SUCCESS
        }
        Err(error) => {
            LOOKUPS.with_borrow_mut(|it| it.as_mut().map(|it| it.last_failure = Some(error)));
            sys::Result::ERROR_FUNCTION_UNSUPPORTED
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runtime_that_succeeds_with_a_null_function_is_an_error_that_names_it() {
        extern "system" fn nothing(
            _: sys::Instance,
            _: *const c_char,
            _: *mut Option<pfn::VoidFunction>,
        ) -> sys::Result {
            sys::Result::SUCCESS
        }
        // SAFETY: it gives no function, and is asked of no instance.
        let error = unsafe { load_tables(nothing, |_| Ok(())) }.unwrap_err();
        assert!(error.to_string().contains("xrCreateInstance"), "{error}");
    }
}
