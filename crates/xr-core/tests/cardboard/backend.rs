//! A phone in a cardboard viewer: no OpenXR, no GPU, a gyroscope and one button.

use parking_lot::Mutex;
use std::{any::Any, collections::VecDeque, sync::Arc, time::Duration};
use xr_core::backend::{
    ActionSource, Composition, Device, Factory, FrameTiming, Input, Instance, Layer, RuntimeEvent,
    Session, Space, Swapchain, SwapchainDescriptor, Target, ViewTracking,
};
use xr_interface::{
    ActionMap, ActionValue, Adapter, DeviceDescriptor, Error, Format, Fov, GraphicsApi,
    GraphicsBindingDescriptor, GraphicsNeed, ImageDescriptor, Location, NativeHandle, Pose,
    ReferenceSpace, Result, ResultCode, SessionState, SystemDescriptor, SystemInfo, Time,
    Vibration, View, ViewInfo,
};

pub(crate) const EYE_OFFSET: f32 = 0.03;
const PERIOD_NANOS: i64 = 16_000_000;

/// What the phone senses and shows.
#[derive(Default)]
pub(crate) struct PhoneState {
    pub(crate) in_pocket: bool,
    pub(crate) head: Pose,
    pub(crate) button: bool,
    pub(crate) buzzes: Vec<Vibration>,
    /// Each view of the last frame: its pose, image and array layer.
    pub(crate) screen: Vec<(Pose, NativeHandle, u32)>,
    events: VecDeque<RuntimeEvent>,
    frames: i64,
    images_made: u64,
}

/// Every backend object but the swapchain is the same phone.
#[derive(Clone, Default)]
pub(crate) struct Phone(pub(crate) Arc<Mutex<PhoneState>>);

impl Phone {
    fn announce(&self, events: impl IntoIterator<Item = RuntimeEvent>) -> Result<()> {
        self.0.lock().events.extend(events);
        Ok(())
    }
}

impl Factory for Phone {
    fn name(&self) -> &str {
        "cardboard"
    }

    fn graphics_api(&self) -> GraphicsApi {
        GraphicsApi::D3D12
    }

    fn create_instance(&self, _: &SystemDescriptor) -> Result<Box<dyn Instance>> {
        Ok(Box::new(self.clone()))
    }
}

impl Instance for Phone {
    fn find_device(&mut self) -> Result<Arc<dyn Device>> {
        if self.0.lock().in_pocket {
            return Err(Error::new(ResultCode::NoHeadset, "put the phone in the viewer"));
        }
        Ok(Arc::new(self.clone()))
    }

    fn poll_event(&mut self) -> Result<Option<RuntimeEvent>> {
        let mut phone = self.0.lock();
        if phone.in_pocket {
            return Err(Error::new(ResultCode::SessionLost, "the phone left the viewer"));
        }
        Ok(phone.events.pop_front())
    }
}

impl Device for Phone {
    fn info(&self) -> Arc<SystemInfo> {
        let mut view = ViewInfo::default();
        (view.recommended_extent, view.max_extent, view.max_samples) = ([960, 1080], [2048; 2], 1);
        let mut info = SystemInfo::default();
        (info.headset, info.views, info.max_layers) = ("Cardboard".into(), vec![view; 2], 1);
        Arc::new(info)
    }

    unsafe fn device_descriptor(&self, _: Option<NativeHandle>) -> Result<DeviceDescriptor> {
        Ok(DeviceDescriptor::new(Adapter::Luid(1)))
    }

    unsafe fn graphics_need(&self, _: &GraphicsBindingDescriptor) -> Result<GraphicsNeed> {
        Ok(GraphicsNeed::Keep)
    }

    unsafe fn create_session(&self, _: &GraphicsBindingDescriptor) -> Result<Arc<dyn Session>> {
        self.announce([RuntimeEvent::State(SessionState::Ready)])?;
        Ok(Arc::new(self.clone()))
    }
}

impl Session for Phone {
    fn begin(&self) -> Result<()> {
        self.announce([RuntimeEvent::State(SessionState::Focused)])
    }

    fn end(&self) -> Result<()> {
        self.announce([RuntimeEvent::Exiting])
    }

    fn request_exit(&self) -> Result<()> {
        self.announce([RuntimeEvent::State(SessionState::Stopping)])
    }

    fn wait_frame(&self) -> Result<FrameTiming> {
        let mut phone = self.0.lock();
        phone.frames += 1;
        Ok(FrameTiming::new(Time(phone.frames * PERIOD_NANOS), PERIOD_NANOS, true))
    }

    fn begin_frame(&self) -> Result<()> {
        self.0.lock().screen.clear();
        Ok(())
    }

    fn end_frame(&self, composition: &Composition<'_>) -> Result<()> {
        let [Layer::Projection(projection)] = composition.layers else { return Ok(()) };
        for view in projection.views {
            let buffers: &DoubleBuffer = (view.color.swapchain as &dyn Any).downcast_ref().unwrap();
            self.0.lock().screen.push((
                view.pose,
                buffers.images[buffers.front].handle,
                view.color.layer,
            ));
        }
        Ok(())
    }

    fn formats(&self) -> Result<Vec<Format>> {
        Ok(vec![Format::Bgra8Unorm])
    }

    fn create_swapchain(&self, descriptor: &SwapchainDescriptor) -> Result<Box<dyn Swapchain>> {
        let mut phone = self.0.lock();
        let images = std::array::from_fn(|_| {
            phone.images_made += 1;
            let mut image = ImageDescriptor::new(descriptor.format, descriptor.extent);
            (image.handle, image.layers) = (NativeHandle(phone.images_made), descriptor.layers);
            image
        });
        Ok(Box::new(DoubleBuffer { images, front: 0 }))
    }

    fn create_input(&self, _: &ActionMap) -> Result<Box<dyn Input>> {
        Ok(Box::new(self.clone()))
    }

    fn reference_spaces(&self) -> Result<Vec<ReferenceSpace>> {
        Ok(vec![ReferenceSpace::View, ReferenceSpace::Local])
    }

    fn create_space(&self, _: ReferenceSpace) -> Result<Box<dyn Space>> {
        Ok(Box::new(self.clone()))
    }
}

impl Input for Phone {
    fn sync(&mut self, _: &[bool]) -> Result<bool> {
        Ok(true)
    }

    fn read(&mut self, _: ActionSource) -> Result<Option<ActionValue>> {
        Ok(Some(self.0.lock().button.into()))
    }

    fn vibrate(&mut self, _: ActionSource, vibration: Option<Vibration>) -> Result<()> {
        self.0.lock().buzzes.extend(vibration);
        Ok(())
    }
}

impl Space for Phone {
    fn locate(&mut self, targets: &[Target], _: Time, locations: &mut [Location]) -> Result<()> {
        for (target, location) in targets.iter().zip(locations) {
            *location = match target {
                Target::Reference(ReferenceSpace::View) => Location::tracked_at(self.0.lock().head),
                _ => Location::default(),
            };
        }
        Ok(())
    }

    fn locate_views(&mut self, _: Time, views: &mut [View]) -> Result<ViewTracking> {
        for (view, x) in views.iter_mut().zip([-EYE_OFFSET, EYE_OFFSET]) {
            *view = View::new(self.0.lock().head * Pose::at([x, 0.0, 0.0]), Fov::default());
        }
        Ok(ViewTracking::VALID)
    }
}

struct DoubleBuffer {
    images: [ImageDescriptor; 2],
    front: usize,
}

impl Swapchain for DoubleBuffer {
    fn images(&self) -> Vec<ImageDescriptor> {
        self.images.to_vec()
    }

    fn acquire(&mut self) -> Result<usize> {
        Ok(1 - self.front)
    }

    fn wait(&mut self, _: Duration) -> Result<bool> {
        Ok(true)
    }

    fn release(&mut self) -> Result<()> {
        self.front = 1 - self.front;
        Ok(())
    }
}
