use crate::{
    ChainPoint, Check, Graphics,
    composition::Compositor,
    convert, enumerate,
    extensions::{refresh_rate, visibility_mask},
    input::{ActionHandles, OpenXrInput},
    owners::{InstanceOwner, SessionOwner},
    raw::Blank,
    space::OpenXrSpace,
    swapchain::OpenXrSwapchain,
};
use openxr::sys::{self as sys, Handle};
use parking_lot::Mutex;
use std::{
    marker::PhantomData,
    ptr,
    sync::{Arc, OnceLock, Weak, atomic::Ordering},
};
use xr_core::backend::{
    Composition, FrameTiming, Input, Services, Session, Setting, Space, Swapchain,
    SwapchainDescriptor,
};
use xr_interface::{
    ActionMap, Format, GraphicsBindingDescriptor, HiddenAreaMesh, ReferenceSpace, Result,
    SystemInfo, Time,
};

pub(crate) struct OpenXrSession<G> {
    /// First, so that its composers go before the session does.
    compositor: Mutex<Compositor>,
    owner: Arc<SessionOwner>,
    info: Arc<SystemInfo>,
    actions: Mutex<Weak<ActionHandles>>,
    graphics: PhantomData<G>,
}

impl<G: Graphics> OpenXrSession<G> {
    /// # Safety
    /// The binding's handles outlive the session.
    pub(crate) unsafe fn new(
        instance: Arc<InstanceOwner>,
        graphics: &G,
        system_id: sys::SystemId,
        view_configuration: sys::ViewConfigurationType,
        info: Arc<SystemInfo>,
        binding: &GraphicsBindingDescriptor,
    ) -> Result<Self> {
        let mut hooks = instance.hooks.lock();
        let handle = graphics.with_binding(
            binding,
            hooks.chain(ChainPoint::Session, ptr::null()),
            &mut |next| {
                let info = sys::SessionCreateInfo { next, system_id, ..Blank::blank() };
                let mut handle = sys::Session::NULL;
                // SAFETY: the instance is live, the chain outlives the call, and the caller vouches for the device.
                unsafe {
                    (instance.raw.core.create_session)(instance.raw.handle, &info, &mut handle)
                }
                .check("xrCreateSession")?;
                Ok(handle)
            },
        )?;
        instance.current_session.store(handle.into_raw(), Ordering::Release);
        drop(hooks);
        let owner = Arc::new(SessionOwner {
            handle,
            system: system_id,
            view_configuration,
            spaces: OnceLock::new(),
            instance,
        });
        owner.instance.hooks.lock().session_created(&owner.instance.raw, handle)?;
        let compositor = Mutex::new(Compositor::new(info.max_layers));
        Ok(Self { compositor, owner, info, actions: Mutex::default(), graphics: PhantomData })
    }
}

impl<G: Graphics> Session for OpenXrSession<G> {
    fn begin(&self) -> Result<()> {
        let primary_view_configuration_type = self.owner.view_configuration;
        let info = sys::SessionBeginInfo { primary_view_configuration_type, ..Blank::blank() };
        // SAFETY: the session is live, and `info` outlives the call.
        unsafe { (self.owner.core().begin_session)(self.owner.handle, &info) }
            .check("xrBeginSession")
            .map(drop)
    }

    fn end(&self) -> Result<()> {
        // SAFETY: the session is live.
        unsafe { (self.owner.core().end_session)(self.owner.handle) }
            .check("xrEndSession")
            .map(drop)
    }

    fn request_exit(&self) -> Result<()> {
        // SAFETY: the session is live.
        unsafe { (self.owner.core().request_exit_session)(self.owner.handle) }
            .check("xrRequestExitSession")
            .map(drop)
    }

    fn wait_frame(&self) -> Result<FrameTiming> {
        let mut state = sys::FrameState::blank();
        // SAFETY: the session is live, and the system never waits on two threads at once.
        unsafe { (self.owner.core().wait_frame)(self.owner.handle, &Blank::blank(), &mut state) }
            .check("xrWaitFrame")?;
        let display_time = Time(state.predicted_display_time.as_nanos());
        Ok(FrameTiming::new(
            display_time,
            state.predicted_display_period.as_nanos(),
            state.should_render.into(),
        ))
    }

    fn begin_frame(&self) -> Result<()> {
        // XR_FRAME_DISCARDED speaks of the previous frame: this one has begun.
        // SAFETY: the session is live, and the system holds the queue.
        unsafe { (self.owner.core().begin_frame)(self.owner.handle, &Blank::blank()) }
            .check("xrBeginFrame")
            .map(drop)
    }

    fn end_frame(&self, composition: &Composition<'_>) -> Result<()> {
        self.compositor.lock().end_frame(&self.owner, composition)
    }

    fn formats(&self) -> Result<Vec<Format>> {
        // SAFETY: the session is live, and `enumerate` passes a buffer of that capacity.
        let codes = enumerate("xrEnumerateSwapchainFormats", 0, |capacity, count, items| unsafe {
            (self.owner.core().enumerate_swapchain_formats)(
                self.owner.handle,
                capacity,
                count,
                items,
            )
        })?;
        let known =
            |code| Format::ALL.iter().copied().find(|&format| G::format_code(format) == code);
        Ok(codes.into_iter().filter_map(known).collect())
    }

    fn create_swapchain(&self, descriptor: &SwapchainDescriptor) -> Result<Box<dyn Swapchain>> {
        Ok(Box::new(OpenXrSwapchain::new::<G>(self.owner.clone(), descriptor)?))
    }

    fn create_environment_depth(&self) -> Result<Box<dyn Swapchain>> {
        Ok(Box::new(crate::environment_depth::DepthProvider::start::<G>(self.owner.clone())?))
    }

    fn create_input(&self, map: &ActionMap) -> Result<Box<dyn Input>> {
        let input = OpenXrInput::new(self.owner.clone(), map)?;
        *self.actions.lock() = Arc::downgrade(&input.handles);
        Ok(Box::new(input))
    }

    fn reference_spaces(&self) -> Result<Vec<ReferenceSpace>> {
        let blank = sys::ReferenceSpaceType::VIEW;
        // SAFETY: the session is live, and `enumerate` passes a buffer of that capacity.
        let kinds =
            enumerate("xrEnumerateReferenceSpaces", blank, |capacity, count, items| unsafe {
                (self.owner.core().enumerate_reference_spaces)(
                    self.owner.handle,
                    capacity,
                    count,
                    items,
                )
            })?;
        let has_local_floor = self.owner.instance.raw.has_local_floor();
        let known =
            kinds.into_iter().filter_map(|kind| convert::from_xr(&convert::REFERENCE_SPACES, kind));
        Ok(known.filter(|&space| has_local_floor || space != ReferenceSpace::LocalFloor).collect())
    }

    fn create_space(&self, base: ReferenceSpace) -> Result<Box<dyn Space>> {
        let actions = self.actions.lock().upgrade();
        let space = OpenXrSpace::new(self.owner.clone(), actions, base, &self.info.capabilities)?;
        let composers = self.owner.instance.hooks.lock().composers(self.owner.raw());
        self.compositor.lock().composers = composers;
        Ok(Box::new(space))
    }

    fn services(&self, out: &mut Services) -> Result<()> {
        self.owner.instance.hooks.lock().services(self.owner.raw(), out)
    }

    fn hidden_area(&self, view: usize) -> Result<HiddenAreaMesh> {
        visibility_mask::fetch(self.owner.raw(), view)
    }

    fn refresh_rates(&self) -> Result<Vec<f32>> {
        refresh_rate::offered(self.owner.raw())
    }

    fn refresh_rate(&self) -> Result<Option<f32>> {
        refresh_rate::current(self.owner.raw())
    }

    fn apply(&self, setting: Setting) -> Result<()> {
        self.owner.instance.hooks.lock().apply(self.owner.handle, setting)
    }
}
