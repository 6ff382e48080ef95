use crate::{
    ChainPoint, Check, Extension, Graphics, composition, convert, enumerate,
    extensions::{refresh_rate::RefreshRate, visibility_mask::VisibilityMask},
    input::{ActionHandles, OpenXrInput},
    instance::InstanceOwner,
    raw::{Blank, CoreFunctions},
    space::{ComposingSpaces, OpenXrSpace},
    swapchain::OpenXrSwapchain,
};
use openxr_sys::{self as sys, Handle};
use parking_lot::Mutex;
use std::{
    marker::PhantomData,
    ptr,
    sync::{Arc, OnceLock, Weak, atomic::Ordering},
};
use xr_core::backend::{
    Composition, FrameTiming, Input, Session, Setting, Space, Swapchain, SwapchainDescriptor,
};
use xr_interface::{
    ActionMap, Format, GraphicsBindingDescriptor, HiddenAreaMesh, ReferenceSpace, Result, Time,
};

/// An `XrSession`, destroyed with the last object that was made from it. Its spaces and other small
/// children go with it.
pub(crate) struct SessionOwner {
    pub(crate) handle: sys::Session,
    pub(crate) view_configuration: sys::ViewConfigurationType,
    pub(crate) spaces: OnceLock<ComposingSpaces>,
    pub(crate) instance: Arc<InstanceOwner>,
}

impl SessionOwner {
    pub(crate) fn core(&self) -> &CoreFunctions {
        &self.instance.raw.core
    }

    /// A copy of one of our extensions, so that its calls are made without the hooks' lock.
    pub(crate) fn extension<E: Extension + Copy>(&self) -> Option<E> {
        self.instance.hooks.lock().find::<E>().copied()
    }
}

impl Drop for SessionOwner {
    fn drop(&mut self) {
        let instance = &self.instance;
        let _ = instance.current_session.compare_exchange(
            self.handle.into_raw(),
            0,
            Ordering::AcqRel,
            Ordering::Acquire,
        );
        instance.hooks.lock().session_destroying(&instance.raw, self.handle);
        // SAFETY: every child holds this owner, so none is left and no call is under way.
        unsafe { (self.core().destroy_session)(self.handle) }.log_failure("xrDestroySession");
    }
}

pub(crate) struct OpenXrSession<G> {
    owner: Arc<SessionOwner>,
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
        let announced = hooks.session_created(&instance.raw, handle);
        drop(hooks);
        let owner = Arc::new(SessionOwner {
            handle,
            view_configuration,
            spaces: OnceLock::new(),
            instance,
        });
        announced?;
        Ok(Self { owner, actions: Mutex::default(), graphics: PhantomData })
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
        composition::end_frame(&self.owner, composition)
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
        let has_local_floor =
            self.owner.instance.raw.is_enabled(crate::extensions::flags::LOCAL_FLOOR);
        let known =
            kinds.into_iter().filter_map(|kind| convert::from_xr(&convert::REFERENCE_SPACES, kind));
        Ok(known.filter(|&space| has_local_floor || space != ReferenceSpace::LocalFloor).collect())
    }

    fn create_space(&self, base: ReferenceSpace) -> Result<Box<dyn Space>> {
        Ok(Box::new(OpenXrSpace::new(self.owner.clone(), self.actions.lock().upgrade(), base)?))
    }

    fn hidden_area(&self, view: usize) -> Result<HiddenAreaMesh> {
        self.owner.extension::<VisibilityMask>().unwrap_or_default().fetch(&self.owner, view)
    }

    fn refresh_rates(&self) -> Result<Vec<f32>> {
        self.owner.extension::<RefreshRate>().unwrap_or_default().offered(self.owner.handle)
    }

    fn refresh_rate(&self) -> Result<Option<f32>> {
        self.owner.extension::<RefreshRate>().unwrap_or_default().current(self.owner.handle)
    }

    fn apply(&self, setting: Setting) -> Result<()> {
        self.owner.instance.hooks.lock().apply(self.owner.handle, setting)
    }
}
