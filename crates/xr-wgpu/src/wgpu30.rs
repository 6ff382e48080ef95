//! The crate for wgpu 30.

/// Picks this version's expression, or completes a struct literal with this version's fields.
macro_rules! by_version {
    (30 => $old:expr, 31 => $new:expr $(,)?) => { $old };
    ($($name:ident)::+ { $($fields:tt)* } 31 => { $($added:tt)* }) => { $($name)::+ { $($fields)* } };
}

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "one source serves every version")]
mod common;

pub use common::*;
pub use wgpu_30 as wgpu;
