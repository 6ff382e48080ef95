use super::Check;
use openxr::sys;
use std::ffi::c_char;
use xr_interface::{Error, Result, ResultCode};

/// A count beyond this is a runtime's mistake, and not worth the memory.
pub(crate) const MAX_COUNT: u32 = 1 << 16;
/// How often a list may grow between the call that sizes it and the call that fills it.
pub(crate) const MAX_ATTEMPTS: usize = 8;

/// Fetches a list by OpenXR's two calls, even if it grows between them.
///
/// `fill` makes the call named `call` with a capacity, the place for the count, and a pointer to
/// that many copies of `blank`.
pub fn enumerate<T: Clone>(
    call: &str,
    blank: T,
    fill: impl FnMut(u32, &mut u32, *mut T) -> sys::Result,
) -> Result<Vec<T>> {
    enumerate_up_to(MAX_COUNT, call, blank, fill)
}

/// Likewise, for a file of up to 256 MiB.
pub(crate) fn enumerate_file(
    call: &str,
    fill: impl FnMut(u32, &mut u32, *mut u8) -> sys::Result,
) -> Result<Vec<u8>> {
    enumerate_up_to(256 << 20, call, 0, fill)
}

fn enumerate_up_to<T: Clone>(
    limit: u32,
    call: &str,
    blank: T,
    mut fill: impl FnMut(u32, &mut u32, *mut T) -> sys::Result,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    for _ in 0..MAX_ATTEMPTS {
        let mut count = 0;
        let pointer = if items.is_empty() { std::ptr::null_mut() } else { items.as_mut_ptr() };
        let result = fill(items.len() as u32, &mut count, pointer);
        if result != sys::Result::ERROR_SIZE_INSUFFICIENT {
            result.check(call)?;
            if count as usize <= items.len() {
                items.truncate(count as usize);
                return Ok(items);
            }
        }
        items = vec![blank.clone(); count.min(limit) as usize];
    }
    Err(Error::new(ResultCode::Fail, format!("{call} never settled on the length of its list")))
}

pub(crate) fn enumerate_text(
    call: &str,
    fill: impl FnMut(u32, &mut u32, *mut c_char) -> sys::Result,
) -> Result<String> {
    Ok(text(&enumerate(call, 0, fill)?))
}

/// A runtime's string, which may lack its terminator or not be UTF-8.
pub(crate) fn text(field: &[c_char]) -> String {
    let bytes: Vec<u8> =
        field.iter().map(|unit| unit.to_ne_bytes()[0]).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A string field, cut at a character boundary if it is too long.
pub(crate) fn fixed_text<const SIZE: usize>(text: &str) -> [c_char; SIZE] {
    let mut field = [0; SIZE];
    for (unit, byte) in field.iter_mut().zip(text[..text.floor_char_boundary(SIZE - 1)].bytes()) {
        *unit = c_char::from_ne_bytes([byte]);
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runtimes_string_need_be_neither_terminated_nor_utf8() {
        assert_eq!(text(&b"Caf\xe9".map(|byte| c_char::from_ne_bytes([byte]))), "Caf\u{fffd}");
    }

    #[test]
    fn a_list_that_is_empty_at_first_or_never_stops_growing_ends_the_fetch() {
        let empty = enumerate("xrList", 0, |_, _, _| sys::Result::SUCCESS);
        assert_eq!(empty, Ok(Vec::new()));
        let endless = enumerate("xrList", 0, |capacity, count, _| {
            *count = capacity + 1;
            sys::Result::ERROR_SIZE_INSUFFICIENT
        });
        assert_eq!(ResultCode::of(&endless), ResultCode::Fail);
    }
}
