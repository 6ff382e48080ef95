use super::XRSystem;
use crate::{
    backend::{Setting, ThreadRole},
    lifecycle::FrameOrder,
    submission::{Submitter, SubmittingSession},
};
use std::time::Instant;
use xr_interface::{
    BegunFrame, EnvironmentDepth, Error, Event, FrameId, LatchMargin, Result, ResultCode,
    ViewTarget, WaitedFrame, XRFrames, provider::FrameTicket,
};

impl XRFrames for XRSystem {
    fn wait_frame(&self) -> Result<Option<WaitedFrame>> {
        let mut tracker = self.tracker.lock();
        if !tracker.has_polled {
            tracker.poll_runtime(&self.shared);
        }
        tracker.has_polled = false;
        drop(tracker);
        let Some(claim) = self.shared.claim_wait() else { return Ok(None) };
        let Some(session) =
            self.tracker.lock().session.as_ref().map(|tracked| tracked.session.clone())
        else {
            return Ok(None);
        };

        let started = self.config.throttle_idle_frames.then(Instant::now);
        let timing = {
            profiling::scope!("xr wait");
            let _busy = self.waiting.start();
            self.shared.frame_call(session.wait_frame())?
        };
        drop(session);
        profiling::scope!("xr sample");
        let Some((state, display_time)) = self.tracker.lock().sample(timing, &self.shared) else {
            return Ok(None);
        };
        {
            let mut status = self.shared.lock();
            if status.is_closing() {
                return Ok(None);
            }
            status.frames.set_waited(&state, display_time, timing.should_render);
        }
        drop(claim);

        if let Some(started) = started.filter(|_| !state.should_render) {
            // Half a period: enough to stop a spin, and too little to hold back a runtime that paces.
            std::thread::sleep((state.display_period / 2).saturating_sub(started.elapsed()));
        }
        Ok(Some(FrameTicket::new(state, self.shared.clone()).into_waited()))
    }

    fn begin_frame(&self, frame: WaitedFrame) -> Result<BegunFrame> {
        profiling::scope!("xr begin frame");
        let mut submitter = self.submitter.lock();
        let waited = |frames: &FrameOrder| frames.waited().map(|open| open.id);
        let session = self.session_of(&mut submitter, frame.as_ref(), frame.id, waited)?;
        if !std::mem::replace(&mut session.thread_registered, true) {
            let _ = self.shared.optional_call(
                session.factory.session.apply(Setting::Thread(ThreadRole::Submitting)),
            );
        }
        self.give_up_begun_frame(session);
        self.begin_waited_frame(session)?;
        // Copied first: its lock must not be held while the queue is waited for.
        let foveation = *self.foveation.lock();
        session.views.set_foveation(foveation, &session.factory.queue, &self.shared);
        Ok(FrameTicket::begin(frame))
    }

    fn begin_xr_view(&self, frame: &mut BegunFrame, group: usize) -> Result<Option<ViewTarget>> {
        profiling::scope!("xr begin view");
        let mut submitter = self.submitter.lock();
        let session = self.session_drawing(&mut submitter, frame)?;
        if group >= frame.groups.len() {
            let count = frame.groups.len();
            return Err(Error::invalid_argument(format!(
                "begin_xr_view: there is no group {group}; the frame has {count}"
            )));
        }
        if !frame.should_render || frame.groups != session.views.layout.groups {
            return Ok(None);
        }
        session.views.begin_group(frame, group, &session.factory.queue, &self.shared)
    }

    fn end_xr_view(&self, frame: &mut BegunFrame, group: usize) -> Result<()> {
        profiling::scope!("xr end view");
        let mut submitter = self.submitter.lock();
        let session = self.session_drawing(&mut submitter, frame)?;
        session.views.end_group(frame, group, &session.factory.queue, &self.shared)
    }

    fn end_frame(&self, frame: BegunFrame) -> Result<()> {
        profiling::scope!("xr end frame");
        let mut submitter = self.submitter.lock();
        let session = self.session_drawing(&mut submitter, &frame)?;
        let open = self.shared.lock().frames.take_begun();
        // A frame with no usable time cannot be ended. The next begin discards it.
        if let Some(open) = open.as_ref().filter(|open| open.display_time.is_some()) {
            let is_seen = open.seen_state.is_some();
            self.shared.frame_call(session.submit_frame(&frame, is_seen, &self.layers))?;
        }
        if open.is_some_and(|open| !open.had_error) {
            self.shared.lock().clean_frame_ended(frame.should_render);
        }
        if session.retire_unused_environment(frame.id) {
            self.shared.push_event(Event::ImagesRetiring);
        }
        FrameTicket::end(frame);
        Ok(())
    }

    fn environment_depth(&self, frame: &mut BegunFrame) -> Result<Option<EnvironmentDepth>> {
        let mut submitter = self.submitter.lock();
        let session = self.session_drawing(&mut submitter, frame)?;
        if !(frame.should_render && session.factory.info.capabilities.environment_depth) {
            return Ok(None);
        }
        self.shared.optional_call(session.environment.depth(&mut session.factory, frame))
    }

    fn late_latch(&self, frame: &mut BegunFrame, margin: LatchMargin) -> bool {
        profiling::scope!("xr late latch");
        let mut submitter = self.submitter.lock();
        let latchable = frame.should_render
            && self
                .session_drawing(&mut submitter, frame)
                .is_ok_and(|session| !session.views.any_released());
        let later =
            latchable.then(|| self.tracker.lock().resample(frame, margin, &self.shared)).flatten();
        later.map(|later| FrameTicket::relatch(frame, later)).is_some()
    }
}

impl XRSystem {
    /// The session that `frame` is being drawn in.
    pub(super) fn session_drawing<'a>(
        &self,
        submitter: &'a mut Submitter,
        frame: &BegunFrame,
    ) -> Result<&'a mut SubmittingSession> {
        self.session_of(submitter, frame.as_ref(), frame.id, |frames| {
            frames.begun().map(|open| open.id)
        })
    }

    fn session_of<'a>(
        &self,
        submitter: &'a mut Submitter,
        ticket: &FrameTicket,
        id: FrameId,
        current: impl FnOnce(&FrameOrder) -> Option<FrameId>,
    ) -> Result<&'a mut SubmittingSession> {
        if !ticket.is_kept_by(&self.shared) {
            return Err(Error::invalid_argument("this frame belongs to another XR system"));
        }
        let is_current = current(&self.shared.lock().frames) == Some(id);
        submitter.session.as_mut().filter(|_| is_current).ok_or_else(|| {
            let message = format!(
                "frame {} is stale: its session has stopped, or a later frame was begun",
                id.0
            );
            Error::new(ResultCode::Stale, message)
        })
    }
}
