use super::Tracker;
use crate::{
    backend::RuntimeEvent,
    features::Context,
    lifecycle::{Shared, Teardown},
};
use std::{hint::cold_path, time::Duration};
use xr_interface::{Error, Event, FeatureEvent, Pose, ReferenceSpace, ResultCode, Time};

/// Keeps a runtime that never stops talking from holding up a frame.
const MAX_EVENTS_PER_POLL: usize = 128;
/// The longest that an announced loss delays the search for the runtime.
const MAX_LOSS_DELAY: Duration = Duration::from_secs(5);

impl Tracker {
    /// Takes in what the runtime, or the search for one, has to say. It never blocks.
    pub(crate) fn poll_runtime(&mut self, shared: &Shared) {
        self.has_polled = true;
        self.take_events(shared);
        let context = self.session.as_mut().map(|tracked| tracked.context(shared));
        self.features.poll(&mut context.unwrap_or(Context::new(None, shared)));
    }

    fn take_events(&mut self, shared: &Shared) {
        let Some(connection) = &mut self.connection else { return };
        let mut status = shared.lock();
        if status.rebuilding || status.is_closing() {
            return;
        }
        let (is_searching, probes) =
            (status.info.is_none() && status.is_wanted(), status.take_probe());
        drop(status);
        if is_searching {
            cold_path();
            return connection.search(shared);
        }
        if let Some(tracked) = self.session.as_ref().filter(|_| probes) {
            cold_path();
            let _ = shared.optional_call(tracked.session.reference_spaces());
        }
        for _ in 0..MAX_EVENTS_PER_POLL {
            let Some(instance) =
                self.connection.as_mut().and_then(|connection| connection.instance())
            else {
                return;
            };
            let Ok(Some(event)) = shared.frame_call(instance.poll_event()) else { return };
            self.handle(event, shared);
        }
    }

    /// The runtime's clock: read where it can be, and otherwise estimated.
    pub(crate) fn now(&mut self, shared: &Shared) -> Option<Time> {
        let instance = self.connection.as_mut()?.instance()?;
        shared.optional_call(instance.now()).ok().flatten().or_else(|| self.clock.estimate_now())
    }

    #[cold]
    fn handle(&mut self, event: RuntimeEvent, shared: &Shared) {
        let tell = |event| shared.push_event(event);
        match event {
            RuntimeEvent::State(state) => shared.update(|status| status.runtime_state(state)),
            RuntimeEvent::Exiting => shared.update(|status| status.runtime_exiting()),
            RuntimeEvent::Presence(present) => shared.lock().presence_changed(present),
            RuntimeEvent::InstanceLossPending(time) => self.expect_loss(time, shared),
            RuntimeEvent::SpaceChanging { space, time, shift } => {
                self.space_changing(space, time, shift)
            }
            RuntimeEvent::InteractionProfileChanged => tell(Event::InteractionProfileChanged),
            RuntimeEvent::RefreshRateChanged(hertz) => tell(Event::RefreshRateChanged(hertz)),
            RuntimeEvent::Performance(notice) => {
                self.features.health.note(notice);
                tell(Event::Feature(FeatureEvent::new(notice)));
            }
            RuntimeEvent::ViewsChanged => shared.update(|status| status.rebuild(Teardown::Device)),
            RuntimeEvent::PassthroughFailed => self.features.passthrough.check_again(),
            RuntimeEvent::HiddenAreaChanged(view) => {
                self.hidden_areas.invalidate();
                tell(Event::HiddenAreaChanged(view));
            }
            // The session's state cannot be asked for, and a change of it is never sent again.
            RuntimeEvent::EventsLost => shared.update(|status| status.rebuild(Teardown::Session)),
        }
    }

    fn expect_loss(&mut self, time: Time, shared: &Shared) {
        let remaining =
            self.clock.estimate_now().map_or(0, |now| time.0.saturating_sub(now.0).max(0));
        if let Some(connection) = &mut self.connection {
            connection
                .delay_next_search(Duration::from_nanos(remaining as u64).min(MAX_LOSS_DELAY));
        }
        let error =
            Error::new(ResultCode::InstanceLost, "the runtime said that it is about to go away");
        shared.update(|status| status.session_failed(&error));
    }

    fn space_changing(&mut self, space: ReferenceSpace, time: Time, shift: Option<Pose>) {
        let Some(locator) = self.session.as_ref().map(|tracked| &tracked.locator) else { return };
        self.space_changes.expect(space, time);
        if locator.is_base(space) {
            self.recentering.expect_at(time);
            self.recentering.add_shift(shift.map(|shift| locator.tracking_shift(shift)));
        } else if space == ReferenceSpace::Local && locator.is_base(ReferenceSpace::LocalFloor) {
            // The local floor moves with the local space, whether or not the runtime says so.
            self.recentering.expect_at(time);
        }
    }
}
