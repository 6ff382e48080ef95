//! The debug layer and names.

use super::Shared;
use crate::Validation;
use windows::{
    Win32::Graphics::Direct3D12::*,
    core::{HSTRING, Interface},
};

/// Turns the debug layer on for the devices made from now on, where it is installed.
pub(super) fn enable_layer() {
    let mut layer: Option<ID3D12Debug> = None;
    // SAFETY: Neither call has preconditions.
    unsafe {
        if let (Ok(()), Some(layer)) = (D3D12GetDebugInterface(&mut layer), layer) {
            layer.EnableDebugLayer();
        }
    }
}

/// The debug layer's messages, which are passed on after each submission and at the end.
pub(super) struct Messages {
    queue: Option<ID3D12InfoQueue>,
    pub(super) validation: Validation,
}

impl Messages {
    pub(super) fn new(device: &ID3D12Device, wanted: bool, validation: &Validation) -> Self {
        let queue = device.cast().ok().filter(|_| wanted);
        if queue.is_some() || cfg!(debug_assertions) {
            validation.activate();
        }
        Self { queue, validation: validation.clone() }
    }

    pub(super) fn pass_on(&self) {
        let Some(queue) = &self.queue else { return };
        // SAFETY: Each message is read into memory of the size and alignment that it needs, which
        // also holds its text.
        unsafe {
            for index in 0..queue.GetNumStoredMessagesAllowedByRetrievalFilter() {
                let mut size = 0;
                let _ = queue.GetMessage(index, None, &mut size);
                let mut memory = vec![0u64; size.max(size_of::<D3D12_MESSAGE>()).div_ceil(8)];
                let message = memory.as_mut_ptr().cast::<D3D12_MESSAGE>();
                if queue.GetMessage(index, Some(message), &mut size).is_ok() {
                    let text = std::ffi::CStr::from_ptr((*message).pDescription.cast());
                    self.report(&*message, &text.to_string_lossy());
                }
            }
            queue.ClearStoredMessages();
        }
    }

    fn report(&self, message: &D3D12_MESSAGE, text: &str) {
        let advice = [
            // A texture cannot know what its passes will clear it to.
            D3D12_MESSAGE_ID_CLEARRENDERTARGETVIEW_MISMATCHINGCLEARVALUE,
            D3D12_MESSAGE_ID_CLEARDEPTHSTENCILVIEW_MISMATCHINGCLEARVALUE,
            // A read-back stays mapped, and is read only after a wait for the GPU.
            D3D12_MESSAGE_ID_EXECUTECOMMANDLISTS_GPU_WRITTEN_READBACK_RESOURCE_MAPPED,
            // A scissor may miss its pass's area.
            D3D12_MESSAGE_ID_DRAW_EMPTY_SCISSOR_RECTANGLE,
        ];
        match message.Severity {
            D3D12_MESSAGE_SEVERITY_CORRUPTION | D3D12_MESSAGE_SEVERITY_ERROR => {
                self.validation.report(log::Level::Error, text)
            }
            D3D12_MESSAGE_SEVERITY_WARNING if !advice.contains(&message.ID) => {
                self.validation.report(log::Level::Warn, text)
            }
            _ => log::debug!("{text}"),
        }
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        self.pass_on();
    }
}

impl Shared {
    pub(super) fn set_name(&self, object: &ID3D12Object, name: &str) {
        if self.names {
            // SAFETY: The text ends in a zero. A name is only an aid.
            let _ = unsafe { object.SetName(&HSTRING::from(name)) };
        }
    }
}
