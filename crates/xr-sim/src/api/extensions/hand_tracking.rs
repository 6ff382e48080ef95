//! `XR_EXT_hand_tracking`.

use crate::api::prelude::*;
use crate::hand::{self, JOINT_COUNT};
use crate::world::Motion;
use crate::{Hand, Simulator, Tracking};

pub(super) const EXTENSION: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_EXT_hand_tracking", 4) };

typed! {
    HandJointLocationsEXT HandJointVelocitiesEXT HandJointsLocateInfoEXT HandTrackerCreateInfoEXT
    SystemHandTrackingPropertiesEXT
}

impl HandleKind for xr::HandTrackerEXT {
    type Object = Hand;
}

impl Simulator {
    /// Shows a hand to `XR_EXT_hand_tracking`, with its palm at the hand's pose and each finger
    /// curled from 0 (straight) to 1, thumb first. `None`, the default, hides it.
    pub fn set_fingers(&self, hand: Hand, curls: Option<[f32; 5]>) {
        let joints = curls.map(|curls| hand::joints(hand, curls));
        self.with(|state| state.world.joints[hand as usize] = joints);
    }
}

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemHandTrackingPropertiesEXT>()? {
        it.supports_hand_tracking = state.senses(Extension::HandTracking).into();
    }
    Ok(())
}

pub(in crate::api) fn create(
    state: &mut State,
    _: xr::Session,
    info: In<xr::HandTrackerCreateInfoEXT>,
    out: Out<xr::HandTrackerEXT>,
) -> Outcome {
    let info = info.get()?;
    let able = state.senses(Extension::HandTracking);
    require!(able, ERROR_FEATURE_UNSUPPORTED, "the system said that it cannot track hands");
    let hand = match (info.hand, info.hand_joint_set) {
        (xr::HandEXT::LEFT, xr::HandJointSetEXT::DEFAULT) => Hand::Left,
        (xr::HandEXT::RIGHT, xr::HandJointSetEXT::DEFAULT) => Hand::Right,
        other => return Err(violation!(ERROR_VALIDATION_FAILURE, "{other:?} is not a hand")),
    };
    state.create_object(out, hand)
}

/// # Safety
/// `pointer` and `count` must be a pair from a structure that this call was given.
unsafe fn per_joint<T>(pointer: *mut T, count: u32) -> Checked<Out<[T; JOINT_COUNT]>> {
    let right = count as usize == JOINT_COUNT;
    require!(right, ERROR_VALIDATION_FAILURE, "a hand has {JOINT_COUNT} joints, not {count}");
    // SAFETY: the array has been found to be of this length.
    Ok(unsafe { Out::member(pointer.cast()) })
}

pub(in crate::api) fn locate(
    state: &State,
    handle: xr::HandTrackerEXT,
    info: In<xr::HandJointsLocateInfoEXT>,
    mut out: Out<xr::HandJointLocationsEXT>,
) -> Outcome {
    let info = info.get()?;
    let time = state.check_time(info.time)?;
    let hand = *state.object(handle)?;
    let palm =
        state.world.device(hand.into(), time).relative_to(state.locate(info.base_space, time)?);
    let seen = state.is_focused(None)?
        && !matches!(palm.tracking, Tracking::Lost | Tracking::OrientationOnly);
    let joints = state.world.joints[hand as usize].as_ref().filter(|_| seen);
    let joint = |index: usize| {
        joints.map_or((Motion::lost(), 0.0), |all| (palm.offset(all[index].0), all[index].1))
    };

    let locations = out.get()?;
    locations.is_active = joints.is_some().into();
    // SAFETY: the array and its count come from the call's structure.
    let mut places = unsafe { per_joint(locations.joint_locations, locations.joint_count) }?;
    for (index, place) in places.place()?.iter_mut().enumerate() {
        let (motion, radius) = joint(index);
        let (location_flags, pose) = motion.location();
        *place = xr::HandJointLocationEXT { location_flags, pose, radius };
    }
    if let Some(velocities) = out.chained::<xr::HandJointVelocitiesEXT>()? {
        // SAFETY: as above.
        let mut places = unsafe { per_joint(velocities.joint_velocities, velocities.joint_count) }?;
        for (index, it) in places.place()?.iter_mut().enumerate() {
            (it.velocity_flags, it.linear_velocity, it.angular_velocity) =
                joint(index).0.velocity();
        }
    }
    SUCCESS
}
