//! `XR_EXT_hand_tracking`, and `XR_EXT_hand_tracking_data_source`.

use xr::HandTrackingDataSourceEXT as Source;

use crate::api::args::array;
use crate::api::prelude::*;
use crate::hand::{self, JOINT_COUNT};
use crate::world::Motion;
use crate::{Hand, Simulator, Tracking};

pub(super) const EXTENSION: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_EXT_hand_tracking", 4) };
pub(super) const SOURCES: Descriptor = Descriptor {
    needs: Some(Extension::HandTracking),
    ..Descriptor::new("XR_EXT_hand_tracking_data_source", 1)
};

typed! {
    HandJointLocationsEXT HandJointVelocitiesEXT HandJointsLocateInfoEXT HandTrackerCreateInfoEXT
    HandTrackingDataSourceInfoEXT HandTrackingDataSourceStateEXT SystemHandTrackingPropertiesEXT
}

impl HandleKind for xr::HandTrackerEXT {
    /// With the sources that it was asked for.
    type Object = (Hand, Option<Vec<Source>>);
}

impl Simulator {
    /// Shows a hand to `XR_EXT_hand_tracking`, with its palm at the hand's pose and each finger
    /// curled from 0 (straight) to 1, thumb first. `None`, the default, hides it unless
    /// it is [bare](Self::set_bare).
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
    let mut sources = None;
    let asked = info.chained::<xr::HandTrackingDataSourceInfoEXT>()?;
    if let Some(it) = asked.filter(|_| state.has(Extension::HandSources)) {
        // SAFETY: the array and its count come from the call's structure.
        let asked = unsafe { array(it.requested_data_sources, it.requested_data_source_count) }?;
        let known =
            [Source::UNOBSTRUCTED, Source::CONTROLLER].iter().filter(|it| asked.contains(it));
        let is_set = !asked.is_empty() && known.count() == asked.len();
        require!(is_set, ERROR_VALIDATION_FAILURE, "{asked:?} is not a set of sources");
        sources = Some(asked.to_vec());
    }
    let info = info.get()?;
    let able = state.senses(Extension::HandTracking);
    require!(able, ERROR_FEATURE_UNSUPPORTED, "the system said that it cannot track hands");
    let hand = match (info.hand, info.hand_joint_set) {
        (xr::HandEXT::LEFT, xr::HandJointSetEXT::DEFAULT) => Hand::Left,
        (xr::HandEXT::RIGHT, xr::HandJointSetEXT::DEFAULT) => Hand::Right,
        other => return Err(violation!(ERROR_VALIDATION_FAILURE, "{other:?} is not a hand")),
    };
    state.create_object(out, (hand, sources))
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
    let &(hand, ref sources) = state.object(handle)?;
    let controller = &state.world.controllers[hand as usize];
    let is_bare = controller.is_put_down || controller.switched_off;
    let source = if is_bare { Source::UNOBSTRUCTED } else { Source::CONTROLLER };
    let palm =
        state.world.device(hand.into(), time).relative_to(state.locate(info.base_space, time)?);
    let seen = state.is_focused(None)?
        && sources.as_ref().is_none_or(|asked| asked.contains(&source))
        && !matches!(palm.tracking, Tracking::Lost | Tracking::OrientationOnly);
    let joints = state.world.hand_joints(hand);
    let joints = joints.as_ref().filter(|_| seen);
    let asked = out.chained::<xr::HandTrackingDataSourceStateEXT>()?;
    if let Some(it) = asked.filter(|_| state.has(Extension::HandSources)) {
        require!(sources.is_some(), ERROR_VALIDATION_FAILURE, "the tracker was given no sources");
        (it.is_active, it.data_source) = (joints.is_some().into(), source);
    }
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
