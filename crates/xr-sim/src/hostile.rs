//! A runtime that does, at random, what the specification allows and few engines expect.
//!
//! Trouble comes one kind at a time, with calm frames between. It lies over what a test has set, and
//! changes none of that. Numbers are drawn only as frames are waited for, so a seed repeats its run.

use openxr_sys as xr;

use crate::api::Event;
use crate::state::{HISTORY_LIMIT, State};
use crate::{Loss, OriginChange, Reference, Simulator, Tracking};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trouble {
    NoRendering,
    NoFocus,
    Hidden,
    Stop,
    LateImage,
    MissedFrames,
    HeadTracking(Tracking),
    HandTracking(Tracking),
    ControllersOff,
    Recenter,
    UnknownEvent,
    LostEvents,
    SessionLoss(Loss),
    InstanceLoss(Loss),
}

const TROUBLES: [Trouble; 19] = {
    use Trouble::*;
    [
        NoRendering,
        NoFocus,
        Hidden,
        Stop,
        LateImage,
        MissedFrames,
        HeadTracking(Tracking::Inferred),
        HeadTracking(Tracking::OrientationOnly),
        HeadTracking(Tracking::Lost),
        HandTracking(Tracking::OrientationOnly),
        HandTracking(Tracking::Lost),
        ControllersOff,
        Recenter,
        UnknownEvent,
        LostEvents,
        SessionLoss(Loss::Announced),
        SessionLoss(Loss::Sudden),
        InstanceLoss(Loss::Announced),
        InstanceLoss(Loss::Sudden),
    ]
};

/// From the range of an extension that Khronos is far from numbering.
const UNKNOWN_EVENT: i32 = 1_999_999_999;

pub(crate) struct Hostile {
    random: u64,
    current: Option<Trouble>,
    /// Of the current trouble, or else of the calm.
    frames_left: u64,
    /// Each trouble, after the frame at which it began.
    history: Vec<(u64, Trouble)>,
}

impl Hostile {
    /// SplitMix64, written out so that no upgrade of a dependency changes what a seed means.
    fn draw(&mut self, range: std::ops::Range<u64>) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.random;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        range.start + (bits ^ bits >> 31) % (range.end - range.start)
    }
}

impl Simulator {
    /// From now on the runtime does at random what the specification allows: it takes focus, hides
    /// or stops the session, skips frames, is late with images, loses tracking, controllers, events,
    /// the session and the instance, and sends events that nobody knows. It also chooses the
    /// [`Quirks`](crate::Quirks) for image counts, their order and the frames before it is in step.
    ///
    /// The seed is printed to standard error, which a failed test shows. Within a release, the
    /// same seed makes the same trouble at the same frames.
    pub fn turn_hostile(&self, seed: u64) {
        eprintln!("xr-sim: hostile, with seed {seed}");
        let mut hostile = Hostile { random: seed, current: None, frames_left: 0, history: vec![] };
        self.with(|state| {
            state.end_trouble();
            let quirks = &mut state.quirks;
            quirks.color_images = hostile.draw(2..6) as u32;
            quirks.depth_images = hostile.draw(2..6) as u32;
            quirks.shuffles_images = hostile.draw(0..2) == 0;
            quirks.frames_to_synchronize = hostile.draw(0..4);
            state.hostile = Some(hostile);
        });
    }

    /// Ends [`Simulator::turn_hostile`], and lists each trouble that it made with its frame, up to
    /// the first 1,024. What was lost stays lost, and the quirks stay.
    pub fn calm_down(&self) -> Vec<String> {
        let hostile = self.with(|state| {
            state.end_trouble();
            state.hostile.take()
        });
        let history = hostile.into_iter().flat_map(|hostile| hostile.history);
        history.map(|(frame, trouble)| format!("{trouble:?} at frame {frame}")).collect()
    }
}

impl State {
    pub(crate) fn is_troubled_by(&self, trouble: Trouble) -> bool {
        self.hostile.as_ref().is_some_and(|hostile| hostile.current == Some(trouble))
    }

    /// Ends the current trouble early. Its frames still pass, which keeps later ones in their places.
    pub(crate) fn end_trouble(&mut self) {
        if let Some(hostile) = &mut self.hostile {
            hostile.current = None;
        }
        self.world.best_tracking = [Tracking::Tracked; 2];
    }

    /// Runs as each frame is handed out.
    pub(crate) fn make_trouble(&mut self) {
        const CALM_FRAMES: u64 = 3;
        let frame = self.seen.frames_waited;
        let Some(hostile) = &mut self.hostile else { return };
        if hostile.frames_left > 0 {
            hostile.frames_left -= 1;
            if hostile.frames_left < CALM_FRAMES {
                self.end_trouble();
            }
            return self.advance_session();
        }
        let trouble = TROUBLES[hostile.draw(0..TROUBLES.len() as u64) as usize];
        hostile.frames_left = CALM_FRAMES + hostile.draw(0..4);
        hostile.current = Some(trouble);
        if hostile.history.len() < HISTORY_LIMIT {
            hostile.history.push((frame, trouble));
        }
        let missed = 1 << hostile.draw(0..10);
        match trouble {
            Trouble::MissedFrames => self.clock.skip(self.period() * missed),
            Trouble::HeadTracking(tracking) => self.world.best_tracking[0] = tracking,
            Trouble::HandTracking(tracking) => self.world.best_tracking[1] = tracking,
            Trouble::Recenter => {
                // To where it is, so that the scene stays where a test looks for it.
                let local = self.world.reference(Reference::Local, i64::MAX).pose;
                OriginChange::local(local).without_pose().apply(self);
            }
            Trouble::UnknownEvent => {
                let ty = xr::StructureType::from_raw(UNKNOWN_EVENT);
                self.send(Event::structure(xr::EventDataBaseHeader { ty, next: std::ptr::null() }));
            }
            Trouble::LostEvents => self.instance.iter_mut().for_each(|it| it.events.overflow()),
            Trouble::SessionLoss(loss) => self.lose_session(loss),
            Trouble::InstanceLoss(loss) => self.lose_instance(loss),
            // The calls that these concern ask for them.
            Trouble::NoRendering
            | Trouble::NoFocus
            | Trouble::Hidden
            | Trouble::Stop
            | Trouble::LateImage
            | Trouble::ControllersOff => {}
        }
        self.advance_session();
    }
}
