use super::XRSystem;
use crate::{
    backend::{Setting, ThreadRole},
    submission::{Submitter, SubmittingSession},
};
use std::{hint::cold_path, time::Instant};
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
        let mut claim = self.shared.try_claim_wait();
        if claim.is_none() {
            drop(tracker);
            claim = self.shared.claim_wait();
            tracker = self.tracker.lock();
        }
        let (Some(claim), Some(tracked)) = (claim, &tracker.session) else { return Ok(None) };
        let session = tracked.session.clone();
        drop(tracker);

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
        let is_open = claim.end(|status| {
            let is_open = !status.is_closing();
            if is_open {
                status.frames.set_waited(&state, display_time, timing.should_render);
            }
            is_open
        });
        if !is_open {
            return Ok(None);
        }

        if let Some(started) = started.filter(|_| !state.should_render) {
            cold_path();
            // Half a period: enough to stop a spin, and too little to hold back a runtime that paces.
            std::thread::sleep((state.display_period / 2).saturating_sub(started.elapsed()));
        }
        Ok(Some(FrameTicket::new(state, self.shared.clone()).into_waited()))
    }

    fn begin_frame(&self, frame: WaitedFrame) -> Result<BegunFrame> {
        profiling::scope!("xr begin frame");
        let mut submitter = self.submitter.lock();
        let status = self.shared.lock();
        let (waited, foveation) = (status.frames.waited().map(|open| open.id), status.foveation);
        drop(status);
        let session = self.session_of(&mut submitter, frame.as_ref(), frame.id, waited)?;
        if !std::mem::replace(&mut session.thread_registered, true) {
            cold_path();
            let _ = self.shared.optional_call(
                session.factory.session.apply(Setting::Thread(ThreadRole::Submitting)),
            );
        }
        if self.shared.begun.get().is_some() {
            self.give_up_begun_frame(session);
        }
        self.begin_waited_frame(session)?;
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
        let mut status = self.shared.lock();
        let (open, has_failures) = (status.frames.take_begun(), status.has_failures());
        drop(status);
        // A frame with no usable time cannot be ended. The next begin discards it.
        if let Some(open) = open.as_ref().filter(|open| open.display_time.is_some()) {
            let is_seen = open.seen_state.is_some();
            self.shared.frame_call(session.submit_frame(&frame, is_seen, &self.layers))?;
        }
        if has_failures && open.is_some_and(|open| !open.had_error) {
            cold_path();
            self.shared.lock().clean_frame_ended(frame.should_render);
        }
        if session.retire_unused_environment(frame.id) {
            cold_path();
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
        self.session_of(submitter, frame.as_ref(), frame.id, self.shared.begun.get())
    }

    fn session_of<'a>(
        &self,
        submitter: &'a mut Submitter,
        ticket: &FrameTicket,
        id: FrameId,
        current: Option<FrameId>,
    ) -> Result<&'a mut SubmittingSession> {
        let is_ours = ticket.is_kept_by(&self.shared);
        let session = submitter.session.as_mut().filter(|_| is_ours && current == Some(id));
        session.ok_or_else(|| refusal(id, is_ours))
    }
}

#[cold]
fn refusal(frame: FrameId, is_ours: bool) -> Error {
    if !is_ours {
        return Error::invalid_argument("this frame belongs to another XR system");
    }
    let message =
        format!("frame {} is stale: its session has stopped, or a later frame was begun", frame.0);
    Error::new(ResultCode::Stale, message)
}
