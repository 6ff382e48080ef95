//! The Direct3D 12 backend, for feature level 11.0 and shader model 5.0.
//!
//! `SAFETY` comments here lean on the front end, which has checked every argument and keeps every
//! object alive until the GPU has finished with it.

mod adapter;
mod barriers;
mod binding;
mod commands;
mod convert;
mod copies;
mod debug;
mod device;
mod encoder;
mod fullscreen;
mod heaps;
mod hlsl;
mod pass;
mod pipeline;
mod queries;
mod queue;
mod recorder;
mod resource;
mod surface;

pub(crate) use device::open;

use crate::{Error, Result};
use device::Shared;
use std::mem::ManuallyDrop;
use windows::{
    Win32::{
        Foundation::E_OUTOFMEMORY,
        Graphics::{Direct3D::ID3DBlob, Dxgi},
    },
    core::Interface,
};

trait Check<T> {
    /// Names the call in its error.
    fn check(self, call: &str) -> Result<T>;
}

impl<T> Check<T> for windows::core::Result<T> {
    fn check(self, call: &str) -> Result<T> {
        self.map_err(|error| match error.code() {
            Dxgi::DXGI_ERROR_DEVICE_REMOVED
            | Dxgi::DXGI_ERROR_DEVICE_RESET
            | Dxgi::DXGI_ERROR_DEVICE_HUNG
            | Dxgi::DXGI_ERROR_DRIVER_INTERNAL_ERROR => Error::DeviceLost,
            E_OUTOFMEMORY => Error::OutOfMemory,
            _ => Error::Failed(format!("{call} failed: {error}")),
        })
    }
}

/// Makes a call that returns an interface through a pointer.
fn receive<T>(
    call: &str,
    make: impl FnOnce(&mut Option<T>) -> windows::core::Result<()>,
) -> Result<T> {
    let mut made = None;
    make(&mut made).check(call)?;
    made.ok_or_else(|| Error::Failed(format!("{call} returned nothing")))
}

/// An interface for a structure's field, with no reference added. The structure must not outlive it.
fn lend<T: Interface>(interface: &T) -> ManuallyDrop<Option<T>> {
    // SAFETY: The pointer is a live `T`, and the copy is never released.
    ManuallyDrop::new(Some(unsafe { T::from_raw(interface.as_raw()) }))
}

fn bytes(blob: &ID3DBlob) -> &[u8] {
    // SAFETY: A blob owns this many bytes at this address.
    unsafe { std::slice::from_raw_parts(blob.GetBufferPointer().cast(), blob.GetBufferSize()) }
}
