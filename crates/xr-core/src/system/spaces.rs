use super::{XRSystem, not_ready};
use crate::tracking::Tracker;
use glam::Quat;
use std::time::{Duration, Instant};
use xr_interface::{
    ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor, Error, Location, Pose, Result,
    SpaceDescriptor, SpaceId, Time, TrackerRole, WorldOrigin, XRInput, XRSpaces, XRSystemInterface,
};

const GAZE_ACTION: &str = "xr_eye_gaze/pose";

impl XRSpaces for XRSystem {
    fn create_space(&self, descriptor: SpaceDescriptor) -> Result<SpaceId> {
        match descriptor {
            SpaceDescriptor::Reference(space) => {
                Ok(self.tracker.lock().spaces.add_reference(space))
            }
            SpaceDescriptor::Offset(parent, pose) => {
                self.tracker.lock().spaces.add_offset(parent, unit_pose("create_space", pose)?)
            }
            SpaceDescriptor::Action(action) => {
                let mut tracker = self.tracker.lock();
                tracker.actions.check(action.id(), ActionKind::Pose)?;
                Ok(tracker.spaces.add_action(action.id()))
            }
            SpaceDescriptor::EyeGaze => self
                .create_space(self.declare_actions(&gaze_map())?.get::<Pose>(GAZE_ACTION)?.into()),
            SpaceDescriptor::Tracker(role) => {
                let (map, action) = tracker_map(role);
                self.create_space(self.declare_actions(&map)?.get::<Pose>(&action)?.into())
            }
            SpaceDescriptor::Feature(space) if self.find_feature(space.api()).is_some() => {
                Ok(self.tracker.lock().spaces.add_feature(space))
            }
            _ => Err(Error::unimplemented("this kind of space")),
        }
    }

    fn destroy_space(&self, space: SpaceId) {
        self.tracker.lock().spaces.remove(space);
    }

    fn set_world_origin(&self, origin: WorldOrigin) -> Result<()> {
        if !(origin.scale.is_normal() && origin.scale > 0.0) {
            return Err(Error::invalid_argument(format!(
                "set_world_origin needs a scale above zero, not {}",
                origin.scale
            )));
        }
        self.tracker.lock().origin =
            WorldOrigin { pose: unit_pose("set_world_origin", origin.pose)?, ..origin };
        Ok(())
    }

    fn locate_space(&self, space: SpaceId, time: Time) -> Result<Location> {
        if time.0 <= 0 {
            return Err(Error::invalid_argument(
                "locate_space needs a time above zero, such as a frame's display time",
            ));
        }
        let Tracker { session, spaces, features, clock, origin, .. } = &mut *self.tracker.lock();
        let tracked = session.as_mut().filter(|_| clock.has_ticked());
        let tracked =
            tracked.ok_or_else(|| not_ready("locate_space", "a session that has had a frame"))?;
        spaces.locate(tracked, features, Some(time), &self.shared);
        spaces.location(space, &tracked.locator, tracked.locator.runtime_origin(*origin))
    }

    fn play_area(&self) -> Option<[f32; 2]> {
        let area =
            self.shared.optional_call(self.tracker.lock().session.as_mut()?.locator.play_area());
        area.ok()?.filter(|area| area.iter().all(|side| *side > 0.0 && side.is_finite()))
    }

    fn set_hand_tracking(&self, enabled: bool) {
        self.tracker.lock().settings.hand_tracking = enabled;
    }

    fn to_host_time(&self, time: Time) -> Result<Instant> {
        let (runtime_now, host_now) = self.both_clocks("to_host_time")?;
        let span = Duration::from_nanos(time.0.abs_diff(runtime_now.0));
        let instant = if time > runtime_now {
            host_now.checked_add(span)
        } else {
            host_now.checked_sub(span)
        };
        instant.ok_or_else(|| {
            Error::invalid_argument(format!("to_host_time: {time:?} is beyond the host's clock"))
        })
    }

    fn to_runtime_time(&self, instant: Instant) -> Result<Time> {
        let (runtime_now, host_now) = self.both_clocks("to_runtime_time")?;
        let [ahead, behind] =
            [instant - host_now, host_now - instant].map(|span| span.as_nanos() as i128);
        let nanos = (i128::from(runtime_now.0) + ahead - behind).try_into();
        nanos.map(Time).map_err(|_| {
            Error::invalid_argument("to_runtime_time: the instant is beyond the runtime's clock")
        })
    }
}

impl XRSystem {
    fn both_clocks(&self, call: &str) -> Result<(Time, Instant)> {
        let now = self
            .tracker
            .lock()
            .now(&self.shared)
            .ok_or_else(|| not_ready(call, "a runtime's clock"))?;
        Ok((now, Instant::now()))
    }
}

/// Rounding in the engine's quaternions must not add up to a pose that the runtime refuses.
pub(crate) fn unit_pose(call: &str, pose: Pose) -> Result<Pose> {
    if !pose.is_sound() {
        return Err(Error::invalid_argument(format!(
            "{call} needs a finite pose with a unit quaternion: {pose:?}"
        )));
    }
    Ok(Pose::new(pose.position, Quat::from_array(pose.orientation).normalize()))
}

fn gaze_map() -> ActionMap {
    let pose = ActionDescriptor::new("pose", ActionKind::Pose).with_label("Gaze");
    let set =
        ActionSetDescriptor::new("xr_eye_gaze").with_label("Eye gaze tracking").with_action(pose);
    let profile = "/interaction_profiles/ext/eye_gaze_interaction";
    ActionMap::default().with_set(set).bind(
        profile,
        GAZE_ACTION,
        ["/user/eyes_ext/input/gaze_ext/pose"],
    )
}

/// A set for each role, so that asking for one leaves the others as they are. Also its action.
fn tracker_map(role: TrackerRole) -> (ActionMap, String) {
    let role = role.name();
    let pose = ActionDescriptor::new("pose", ActionKind::Pose).with_label("Pose");
    let set = ActionSetDescriptor::new(format!("xr_tracker_{role}"))
        .with_label(format!("Tracker: {}", role.replace('_', " ")))
        .with_action(pose);
    let (action, profile) =
        (format!("{}/pose", set.name), "/interaction_profiles/htc/vive_tracker_htcx");
    let input = format!("/user/vive_tracker_htcx/role/{role}/input/grip/pose");
    (ActionMap::default().with_set(set).bind(profile, &action, [input]), action)
}
