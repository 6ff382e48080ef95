mod choice;
mod create;
mod events;
mod refusals;
mod version;

pub(crate) use choice::ExtensionChoice;
pub(crate) use create::InstanceRequest;

use crate::{Graphics, device::OpenXrDevice, extensions::time_conversion, owners::InstanceOwner};
use std::sync::Arc;
use xr_core::backend::{Device, Instance, RuntimeEvent};
use xr_interface::{Result, Time};

pub(crate) struct OpenXrInstance<G> {
    owner: Arc<InstanceOwner>,
    graphics: Arc<G>,
    max_views: usize,
    layer_names: Vec<String>,
    events: events::EventBuffer,
}

impl<G: Graphics> OpenXrInstance<G> {
    pub(crate) fn new(request: InstanceRequest<'_>, graphics: Arc<G>, serial: u64) -> Result<Self> {
        let (descriptor, layer_names) =
            (request.descriptor, request.installed_layers().unwrap_or_default());
        let owner = Arc::new(request.create(graphics.binding_extensions(descriptor), serial)?);
        Ok(Self {
            owner,
            graphics,
            max_views: descriptor.max_views,
            layer_names,
            events: Default::default(),
        })
    }
}

impl<G: Graphics> Instance for OpenXrInstance<G> {
    fn find_device(&mut self) -> Result<Arc<dyn Device>> {
        let (owner, graphics) = (self.owner.clone(), self.graphics.clone());
        Ok(Arc::new(OpenXrDevice::find(owner, graphics, self.max_views, &self.layer_names)?))
    }

    fn poll_event(&mut self) -> Result<Option<RuntimeEvent>> {
        events::poll(&self.owner, &mut self.events)
    }

    fn now(&self) -> Result<Option<Time>> {
        time_conversion::now(&self.owner.raw)
    }
}
