use xr_interface::{Event, Pose, ReferenceSpace, Time};

/// Announced moves of the tracking space, merged into one that has not happened yet.
#[derive(Default)]
pub(super) struct Recentering {
    due: Option<Time>,
    /// The whole move, from when the runtime first described any of it: `Some(None)` if it left a gap.
    shift: Option<Option<Pose>>,
}

impl Recentering {
    pub(super) fn expect_at(&mut self, time: Time) {
        self.due = self.due.max(Some(time));
    }

    pub(super) fn add_shift(&mut self, shift: Option<Pose>) {
        let so_far = self.shift.unwrap_or(Some(Pose::IDENTITY));
        let sound = shift.filter(|shift| shift.is_sound());
        self.shift = Some(so_far.zip(sound).map(|(so_far, shift)| so_far * shift));
    }

    pub(super) fn take_due(&mut self, display_time: Time) -> Option<Event> {
        self.due.take_if(|due| *due <= display_time)?;
        Some(Event::recentered(self.shift.take().flatten()))
    }
}

/// Announced moves of any reference space, each with the time of its last.
#[derive(Default)]
pub(super) struct SpaceChanges(Vec<(ReferenceSpace, Time)>);

impl SpaceChanges {
    pub(super) fn expect(&mut self, space: ReferenceSpace, time: Time) {
        self.0.retain(|&(other, _)| other != space);
        self.0.push((space, time));
    }

    pub(super) fn take_due(&mut self, display_time: Time) -> Option<Event> {
        let index = self.0.iter().position(|&(_, time)| time <= display_time)?;
        Some(Event::SpaceChanged(self.0.remove(index).0))
    }
}
