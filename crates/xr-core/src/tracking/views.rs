use super::TrackedSession;
use crate::{backend::ViewTracking, lifecycle::Shared, submission::Layout};
use glam::{Quat, Vec3};
use xr_interface::{FrameState, Pose, Result, Time, View, WorldOrigin};

/// Failed calls that are taken for lost tracking, which is how Monado reports a driver's bad pose.
/// Further ones count against the session.
const TOLERATED_FAILURES: u32 = 256;

/// The last views that could be trusted, in the runtime's space.
#[derive(Default)]
pub(super) struct ViewTracker {
    last_good: Vec<View>,
    /// Room for the next, until they have been checked.
    fetched: Vec<View>,
    position_untracked: bool,
    failures_in_a_row: u32,
}

impl ViewTracker {
    /// Locates the views, and says whether they may be drawn for `time`.
    pub(super) fn locate(
        &mut self,
        tracked: &mut TrackedSession,
        time: Option<Time>,
        shared: &Shared,
    ) -> bool {
        let Some(tracking) = time.and_then(|time| self.fetch(tracked, time, shared)) else {
            return false;
        };
        self.position_untracked = !tracking.position_valid;
        if self.position_untracked {
            if self.last_good.len() != self.fetched.len() {
                self.last_good = guess(&self.fetched, tracked.locator.guessed_head());
            }
            turn_in_place(&mut self.fetched, &self.last_good);
        }
        std::mem::swap(&mut self.last_good, &mut self.fetched);
        true
    }

    fn fetch(
        &mut self,
        tracked: &mut TrackedSession,
        time: Time,
        shared: &Shared,
    ) -> Option<ViewTracking> {
        let result = fetch(tracked, time, &mut self.fetched);
        self.failures_in_a_row =
            if result.is_ok() { 0 } else { self.failures_in_a_row.saturating_add(1) };
        let is_tolerated = self.failures_in_a_row <= TOLERATED_FAILURES;
        if is_tolerated { shared.optional_call(result) } else { shared.frame_call(result) }.ok()?
    }

    pub(super) fn write(&self, layout: &Layout, frame: &mut FrameState) {
        frame.position_untracked = self.position_untracked;
        frame.views.resize(layout.rects.len(), View::default());
        for (index, (view, &rect)) in frame.views.iter_mut().zip(&layout.rects).enumerate() {
            *view = match self.last_good.get(index) {
                Some(last) => View::new(last.pose, last.fov),
                None => View::default(),
            };
            view.rect = rect;
        }
        move_to_world(frame);
    }

    /// Moves a frame's views to a new sample of their poses, and says whether it is a full one.
    pub(super) fn relocate(
        &mut self,
        tracked: &mut TrackedSession,
        frame: &mut FrameState,
        shared: &Shared,
    ) -> bool {
        let result = fetch(tracked, frame.display_time, &mut self.fetched);
        let Ok(Some(tracking)) = shared.optional_call(result) else { return false };
        for (view, later) in frame.views.iter_mut().zip(&self.fetched) {
            (view.pose, view.runtime_pose) = (later.pose, later.pose);
        }
        move_to_world(frame);
        tracking.position_valid
    }
}

fn move_to_world(frame: &mut FrameState) {
    if frame.runtime_origin != WorldOrigin::default() {
        for view in &mut frame.views {
            view.pose = frame.runtime_origin.to_world(view.runtime_pose);
        }
    }
}

/// `None` unless at least the views' orientations and fields of view are what the flags claim.
fn fetch(
    tracked: &mut TrackedSession,
    time: Time,
    views: &mut Vec<View>,
) -> Result<Option<ViewTracking>> {
    views.clear();
    views.resize(tracked.layout.rects.len(), View::default());
    let mut tracking = tracked.locator.space.locate_views(time, views)?;
    for view in views {
        let Some(orientation) = unit_orientation(view.pose.orientation) else { return Ok(None) };
        view.pose.orientation = orientation;
        tracking.orientation_valid &= view.fov.is_sound();
        // A position that is flagged valid and is not shows that none of the answer can be trusted.
        tracking.orientation_valid &=
            !tracking.position_valid || Vec3::from(view.pose.position).is_finite();
    }
    Ok(tracking.orientation_valid.then_some(tracking))
}

/// Eyes of the usual distance apart, for a head that has never had a position.
#[cold]
fn guess(views: &[View], head: Pose) -> Vec<View> {
    const HALF_EYE_DISTANCE: f32 = 0.0315;
    // Halfway between the two eyes, so that canted displays get level ones.
    let [left, right] =
        [0, 1].map(|eye| Quat::from_array(views[eye % views.len()].pose.orientation));
    let sideways = left.slerp(right, 0.5) * Vec3::X * HALF_EYE_DISTANCE;
    let place = |(index, view): (usize, &View)| {
        let side = if views.len() == 1 { 0.0 } else { [-1.0, 1.0][index % 2] };
        View::new(
            Pose::new(Vec3::from(head.position) + sideways * side, view.pose.orientation),
            view.fov,
        )
    };
    views.iter().enumerate().map(place).collect()
}

/// With orientation alone, the eyes turn about the point where the head was last seen.
#[cold]
fn turn_in_place(views: &mut [View], last_good: &[View]) {
    let positions = last_good.iter().map(|view| Vec3::from(view.pose.position));
    let center = positions.sum::<Vec3>() / last_good.len() as f32;
    for (view, last) in views.iter_mut().zip(last_good) {
        let turn = Quat::from_array(view.pose.orientation)
            * Quat::from_array(last.pose.orientation).conjugate();
        view.pose.position = (center + turn * (Vec3::from(last.pose.position) - center)).into();
    }
}

/// A quaternion that is near enough to unit length to be one, made so.
pub(super) fn unit_orientation(orientation: [f32; 4]) -> Option<[f32; 4]> {
    let rotation = Quat::from_array(orientation);
    if rotation.is_normalized() {
        return Some(orientation);
    }
    std::hint::cold_path();
    Pose::new([0.0; 3], orientation).is_sound().then(|| rotation.normalize().into())
}
