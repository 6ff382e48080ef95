//! `XR_FB_body_tracking` with its full body, and `XR_BD_body_tracking`. Nineteen joints are posed.
//! Each other joint is where the one before it is.

use glam::Vec3;

use crate::api::args::array_mut;
use crate::api::prelude::*;
use crate::world::{BODY_JOINTS, EYE_HEIGHT, Motion, World};
use crate::{Device, Hand, Pose, Simulator};

pub(super) const META: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_FB_body_tracking", 1) };
pub(super) const FULL: Descriptor = Descriptor {
    needs: Some(Extension::MetaBody),
    ..Descriptor::new("XR_META_body_tracking_full_body", 1)
};
pub(super) const PICO: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_BD_body_tracking", 1) };

typed! {
    BodyJointLocationsBD BodyJointLocationsFB BodyJointsLocateInfoBD BodyJointsLocateInfoFB
    BodySkeletonFB BodyTrackerCreateInfoBD BodyTrackerCreateInfoFB SystemBodyTrackingPropertiesBD
    SystemBodyTrackingPropertiesFB SystemPropertiesBodyTrackingFullBodyMETA
}

/// Each vendor's number for the hips, spine, chest, neck and head, then for each arm's shoulder,
/// elbow and wrist, and each leg's hip, knee, ankle and foot. Left comes first.
const META_JOINTS: [usize; BODY_JOINTS] =
    [1, 3, 5, 6, 7, 10, 11, 19, 15, 16, 45, 70, 71, 73, 76, 77, 78, 80, 83];
const PICO_JOINTS: [usize; BODY_JOINTS] =
    [0, 6, 9, 12, 15, 16, 18, 20, 17, 19, 21, 1, 4, 7, 10, 2, 5, 8, 11];

/// Each holds how many joints it has.
impl HandleKind for xr::BodyTrackerFB {
    type Object = usize;
}

impl HandleKind for xr::BodyTrackerBD {
    type Object = usize;
}

impl Simulator {
    /// Shows the body to its trackers, or hides it. It is shown at first. It stands upright under
    /// the head, with each wrist 5 cm behind its hand.
    pub fn set_body_seen(&self, seen: bool) {
        self.with(|state| state.world.body_is_seen = seen);
    }
}

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemBodyTrackingPropertiesFB>()? {
        it.supports_body_tracking = state.senses(Extension::MetaBody).into();
    }
    if let Some(it) = out.chained::<xr::SystemPropertiesBodyTrackingFullBodyMETA>()? {
        it.supports_full_body_tracking = state.senses(Extension::FullBody).into();
    }
    if let Some(it) = out.chained::<xr::SystemBodyTrackingPropertiesBD>()? {
        it.supports_body_tracking = state.senses(Extension::PicoBody).into();
    }
    Ok(())
}

fn standing(world: &World, time: i64) -> [Pose; BODY_JOINTS] {
    let head = world.device(Device::Head, time).pose;
    let ([x, height, z], forward) = (head.position, head.rotation() * Vec3::NEG_Z);
    let feet = Pose::at([x, 0.0, z]).facing((-forward.x).atan2(-forward.z), 0.0);
    let at = |x, y: f32, z| feet * Pose::at([x, y * height / EYE_HEIGHT, z]);
    let arm = |hand: Hand, side: f32| {
        let shoulder = at(0.18 * side, 1.38, 0.08);
        let wrist = world.device(hand.into(), time).pose * Pose::at([0.0, 0.0, 0.05]);
        let elbow = shoulder.translation().midpoint(wrist.translation()) - 0.1 * Vec3::Y;
        [shoulder, Pose::new(elbow, wrist.rotation()), wrist]
    };
    let leg = |x| [at(x, 0.9, 0.08), at(x, 0.5, 0.06), at(x, 0.08, 0.1), at(x, 0.02, -0.04)];
    let spine = [0.95, 1.1, 1.3, 1.45].map(|y| at(0.0, y, 0.08));
    let limbs = arm(Hand::Left, -1.0).into_iter().chain(arm(Hand::Right, 1.0));
    let mut all = spine.into_iter().chain([head]).chain(limbs).chain(leg(-0.1)).chain(leg(0.1));
    std::array::from_fn(|_| all.next().expect("there are nineteen"))
}

impl State {
    /// `None` unless the application can track a body, and may see this one.
    pub(crate) fn tracked_body(&self, time: i64) -> Option<[Option<Pose>; BODY_JOINTS]> {
        let is_asked = self.has(Extension::MetaBody) || self.has(Extension::PicoBody);
        let world = &self.world;
        (is_asked && world.body_is_seen && self.conditions.permitted)
            .then(|| world.recorded_body.unwrap_or_else(|| standing(world, time).map(Some)))
    }
}

/// Where a vendor's joint is, by its number.
fn joints(
    state: &State,
    numbers: [usize; BODY_JOINTS],
    space: xr::Space,
    time: xr::Time,
) -> Checked<impl Fn(usize) -> Motion + use<>> {
    let time = state.check_time(time)?;
    let (base, is_focused) = (state.locate(space, time)?, state.is_focused(None)?);
    let poses = state.tracked_body(time).filter(|_| is_focused).unwrap_or_default();
    Ok(move |number| {
        let posed =
            (0..BODY_JOINTS).filter(|&it| numbers[it] <= number).max_by_key(|&it| numbers[it]);
        let pose = poses[posed.unwrap_or(0)];
        pose.map_or(Motion::lost(), |pose| Motion { pose, ..Motion::default() }.relative_to(base))
    })
}

fn check_count(given: u32, expected: usize) -> Checked {
    require!(
        given as usize == expected,
        ERROR_VALIDATION_FAILURE,
        "{given} joints, not {expected}"
    );
    Ok(())
}

pub(in crate::api) fn create_meta(
    state: &mut State,
    _: xr::Session,
    info: In<xr::BodyTrackerCreateInfoFB>,
    out: Out<xr::BodyTrackerFB>,
) -> Outcome {
    let count = match info.get()?.body_joint_set {
        xr::BodyJointSetFB::DEFAULT => 70,
        xr::BodyJointSetFB::FULL_BODY_M if state.senses(Extension::FullBody) => 84,
        other => return Err(violation!(ERROR_VALIDATION_FAILURE, "{other:?} was not offered")),
    };
    require!(state.senses(Extension::MetaBody), ERROR_FEATURE_UNSUPPORTED, "it was not offered");
    state.create_object(out, count)
}

pub(in crate::api) fn locate_meta(
    state: &State,
    handle: xr::BodyTrackerFB,
    info: In<xr::BodyJointsLocateInfoFB>,
    mut out: Out<xr::BodyJointLocationsFB>,
) -> Outcome {
    let (info, out) = (info.get()?, out.get()?);
    check_count(out.joint_count, *state.object(handle)?)?;
    let joint = joints(state, META_JOINTS, info.base_space, info.time)?;
    // SAFETY: the array and its count come from the call's structure.
    let places = unsafe { array_mut(out.joint_locations, out.joint_count) }?;
    for (number, place) in places.iter_mut().enumerate() {
        (place.location_flags, place.pose) = joint(number).location();
    }
    let is_active = places[0].location_flags != xr::SpaceLocationFlags::EMPTY;
    (out.is_active, out.confidence) = (is_active.into(), is_active.into());
    (out.skeleton_changed_count, out.time) = (1, info.time);
    SUCCESS
}

/// Every joint is a child of the root.
pub(in crate::api) fn skeleton(
    state: &State,
    handle: xr::BodyTrackerFB,
    mut out: Out<xr::BodySkeletonFB>,
) -> Outcome {
    let (out, rest) = (out.get()?, standing(&World::new(), 0));
    check_count(out.joint_count, *state.object(handle)?)?;
    // SAFETY: the array and its count come from the call's structure.
    for (joint, place) in (0..).zip(unsafe { array_mut(out.joints, out.joint_count) }?) {
        let posed = META_JOINTS.iter().position(|&it| it == joint as usize);
        let pose = posed.map_or(Pose::IDENTITY, |it| rest[it]).to_xr();
        *place = xr::BodySkeletonJointFB { joint, parent_joint: joint.min(1) - 1, pose };
    }
    SUCCESS
}

pub(in crate::api) fn create_pico(
    state: &mut State,
    _: xr::Session,
    info: In<xr::BodyTrackerCreateInfoBD>,
    out: Out<xr::BodyTrackerBD>,
) -> Outcome {
    let count = match info.get()?.joint_set {
        xr::BodyJointSetBD::BODY_WITHOUT_ARM => 16,
        xr::BodyJointSetBD::FULL_BODY_JOINTS => 24,
        other => return Err(violation!(ERROR_VALIDATION_FAILURE, "{other:?} is no joint set")),
    };
    require!(state.senses(Extension::PicoBody), ERROR_FEATURE_UNSUPPORTED, "it was not offered");
    state.create_object(out, count)
}

pub(in crate::api) fn locate_pico(
    state: &State,
    handle: xr::BodyTrackerBD,
    info: In<xr::BodyJointsLocateInfoBD>,
    mut out: Out<xr::BodyJointLocationsBD>,
) -> Outcome {
    let (info, out) = (info.get()?, out.get()?);
    check_count(out.joint_location_count, *state.object(handle)?)?;
    let joint = joints(state, PICO_JOINTS, info.base_space, info.time)?;
    // SAFETY: the array and its count come from the call's structure.
    let places = unsafe { array_mut(out.joint_locations, out.joint_location_count) }?;
    for (number, place) in places.iter_mut().enumerate() {
        (place.location_flags, place.pose) = joint(number).location();
    }
    let tracked = xr::SpaceLocationFlags::POSITION_TRACKED;
    out.all_joint_poses_tracked =
        places.iter().all(|it| it.location_flags.contains(tracked)).into();
    SUCCESS
}
