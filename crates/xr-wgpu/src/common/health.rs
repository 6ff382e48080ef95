//! wgpu's errors and the loss of its device, as a frame's `Failure`.

use std::sync::Arc;

use anyhow::anyhow;
use parking_lot::Mutex;
use xr_driver::Failure;

use super::{Gpu, wgpu};

#[derive(Default)]
struct Reports {
    is_lost: bool,
    first_error: Option<String>,
}

/// wgpu's own handler panics, also on the errors that merely follow from a loss.
pub(super) struct Health(Arc<Mutex<Reports>>);

impl Health {
    pub(super) fn watch(device: &wgpu::Device) -> Self {
        let reports = Arc::<Mutex<Reports>>::default();
        let (losses, errors) = (reports.clone(), reports.clone());
        device.set_device_lost_callback(move |_, _| losses.lock().is_lost = true);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            errors.lock().first_error.get_or_insert_with(|| error.to_string());
        }));
        Self(reports)
    }

    pub(super) fn check(&self, gpu: &Gpu) -> Result<(), Failure> {
        let error = self.0.lock().first_error.take();
        if error.is_some() {
            // wgpu reports a destroyed device only once its queue is empty.
            if gpu.wait_until_idle() {
                gpu.poll();
            } else {
                self.0.lock().is_lost = true;
            }
        }
        if self.0.lock().is_lost {
            return Err(Failure::DeviceLost);
        }
        error.map_or(Ok(()), |error| Err(Failure::Fatal(anyhow!("wgpu: {error}"))))
    }
}
