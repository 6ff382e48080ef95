//! The crate for wgpu 31.

/// As in `wgpu30`.
macro_rules! by_version {
    (30 => $old:expr, 31 => $new:expr $(,)?) => { $new };
    ($($name:ident)::+ { $($fields:tt)* } 31 => { $($added:tt)* }) => {
        $($name)::+ { $($fields)* $($added)* }
    };
}

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "one source serves every version")]
mod common;

pub use common::*;
pub use wgpu_31 as wgpu;
