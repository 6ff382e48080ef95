//! Looking at what the application did.

use std::sync::Arc;

use crate::compositor::Capture;
use crate::{
    Call, DepthPicture, Frame, Haptic, LiveHandles, LoggedCall, Picture, PictureError, Simulator,
    SwapchainInfo, Violation,
};

impl Simulator {
    /// The rules that have been broken, up to the first 1,024.
    pub fn violations(&self) -> Vec<Violation> {
        self.with(|state| state.seen.violations.clone())
    }

    /// Like [`Simulator::violations`], and forgets them.
    pub fn take_violations(&self) -> Vec<Violation> {
        self.with(|state| std::mem::take(&mut state.seen.violations))
    }

    /// Ends a test that broke a rule of the specification.
    ///
    /// # Panics
    /// If any rule has been broken, with a line for each.
    #[track_caller]
    pub fn assert_no_violations(&self) {
        let lines: Vec<_> = self.violations().iter().map(Violation::to_string).collect();
        assert!(lines.is_empty(), "OpenXR's rules were broken:\n{}", lines.join("\n"));
    }

    /// How many times a call has been made, or all calls together for `None`.
    pub fn call_count(&self, call: impl Into<Option<Call>>) -> u64 {
        let call = call.into();
        self.with(|state| match call {
            Some(call) => state.seen.call_counts[call as usize],
            None => state.seen.call_counts.iter().sum(),
        })
    }

    /// Starts or stops logging every call, for [`Simulator::take_calls`].
    pub fn keep_calls(&self, keep: bool) {
        self.with(|state| state.seen.call_log = keep.then(Vec::new));
    }

    /// The calls logged since this was last asked, in the order in which they returned.
    pub fn take_calls(&self) -> Vec<LoggedCall> {
        self.with(|state| state.seen.call_log.as_mut().map(std::mem::take).unwrap_or_default())
    }

    /// The handles that are alive. Destroying one destroys its children too.
    pub fn live_handles(&self) -> LiveHandles {
        self.with(|state| {
            let mut live = LiveHandles::default();
            if let Some(instance) = &state.instance {
                live.instances = 1;
                live.action_sets = instance.action_sets.len();
                live.actions = instance.actions.len();
                live.others = instance.storage.handle_count();
            }
            if let Some(session) = &state.session {
                live.sessions = 1;
                live.swapchains = session.swapchains.len();
                live.spaces = session.spaces.len();
                live.others += session.storage.handle_count();
            }
            live
        })
    }

    /// The extensions that the live instance enabled.
    pub fn enabled_extensions(&self) -> Vec<String> {
        self.with(|state| {
            state.instance.iter().flat_map(|instance| instance.extensions.clone()).collect()
        })
    }

    /// The binding paths last accepted for an interaction profile, each after its action as
    /// `set/action`.
    pub fn suggested_bindings(&self, profile: &str) -> Vec<(String, String)> {
        self.with(|state| state.instance.iter().flat_map(|it| it.suggested(profile)).collect())
    }

    /// The live swapchains, oldest first.
    pub fn swapchains(&self) -> Vec<SwapchainInfo> {
        self.with(|state| {
            let swapchains = state.session.iter().flat_map(|session| session.swapchains.values());
            swapchains.map(|swapchain| swapchain.info).collect()
        })
    }

    /// The vibrations since this was last asked, up to the latest 1,024.
    pub fn take_haptics(&self) -> Vec<Haptic> {
        self.with(|state| state.seen.haptics.drain(..).collect())
    }

    /// How many times the application has read an action that was active, or located the space of
    /// one that was bound. It rises only while input arrives.
    pub fn inputs_read(&self) -> u64 {
        self.with(|state| state.seen.inputs_read.get())
    }

    /// How many frames `xrWaitFrame` has handed out, over all sessions.
    pub fn frames_waited(&self) -> u64 {
        self.with(|state| state.seen.frames_waited)
    }

    /// How many frames `xrEndFrame` has accepted, with or without layers, over all sessions.
    pub fn frames_ended(&self) -> u64 {
        self.with(|state| state.seen.frames_ended)
    }

    /// The latest frame accepted.
    pub fn last_frame(&self) -> Option<Frame> {
        self.with(|state| (state.seen.frames_ended > 0).then(|| state.seen.last_frame.clone()))
    }

    /// Starts or stops logging every frame, for [`Simulator::take_frames`].
    pub fn keep_frames(&self, keep: bool) {
        self.with(|state| state.seen.frame_log = keep.then(Vec::new));
    }

    /// The frames logged since this was last asked.
    pub fn take_frames(&self) -> Vec<Frame> {
        self.with(|state| state.seen.frame_log.as_mut().map(std::mem::take).unwrap_or_default())
    }

    /// While on, `xrEndFrame` waits for the GPU and copies the frame's images, for
    /// [`Simulator::picture`]. It has to be asked beforehand, because a runtime may use the
    /// application's queue only inside certain calls.
    pub fn keep_pictures(&self, keep: bool) {
        self.with(|state| state.seen.keeps_pictures = keep);
    }

    fn capture(&self) -> Result<Arc<Capture>, PictureError> {
        self.with(|state| state.seen.capture.clone()).ok_or(PictureError::NotKept)
    }

    /// Composes a view of the latest frame kept: 0 is the left eye and 1 the right. It still works
    /// once the session is gone.
    pub fn picture(&self, view: usize) -> Result<Picture, PictureError> {
        self.capture()?.picture(view)
    }

    /// Composes every view of the latest frame kept.
    pub fn pictures(&self) -> Result<Vec<Picture>, PictureError> {
        let capture = self.capture()?;
        (0..capture.eyes.len()).map(|view| capture.picture(view)).collect()
    }

    /// Composes up to `views` views of the latest frame kept, to fit side by side in `size`. From
    /// then on every frame is kept, at least at that size.
    #[doc(hidden)]
    pub fn pictures_to_fit(
        &self,
        views: usize,
        size: [u32; 2],
    ) -> Result<Vec<Picture>, PictureError> {
        self.with(|state| state.seen.preview_rows = Some(size[1].max(1)));
        let capture = self.capture()?;
        let count = views.min(capture.eyes.len());
        let each = |view| capture.picture_within(view, Some([size[0] / count as u32, size[1]]));
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..count).map(|view| scope.spawn(move || each(view))).collect();
            let pictures = threads.into_iter().map(|thread| thread.join());
            pictures.map(|it| it.unwrap_or_else(|cause| std::panic::resume_unwind(cause))).collect()
        })
    }

    /// The depth that came with a view of the latest frame kept, in metres.
    pub fn depth(&self, view: usize) -> Result<DepthPicture, PictureError> {
        self.capture()?.depth(view)
    }
}
