//! Plain data, between OpenXR's types and the interface's.

use openxr::sys;
use xr_interface::{BlendMode, Fov, Location, Pose, Rect, ReferenceSpace, Time};

pub(crate) const BLEND_MODES: [(BlendMode, sys::EnvironmentBlendMode); 3] = [
    (BlendMode::Opaque, sys::EnvironmentBlendMode::OPAQUE),
    (BlendMode::Additive, sys::EnvironmentBlendMode::ADDITIVE),
    (BlendMode::AlphaBlend, sys::EnvironmentBlendMode::ALPHA_BLEND),
];

pub(crate) const REFERENCE_SPACES: [(ReferenceSpace, sys::ReferenceSpaceType); 4] = [
    (ReferenceSpace::View, sys::ReferenceSpaceType::VIEW),
    (ReferenceSpace::Local, sys::ReferenceSpaceType::LOCAL),
    (ReferenceSpace::LocalFloor, sys::ReferenceSpaceType::LOCAL_FLOOR_EXT),
    (ReferenceSpace::Stage, sys::ReferenceSpaceType::STAGE),
];

pub(crate) fn to_xr<Ours: PartialEq, Xr: Copy>(table: &[(Ours, Xr)], value: Ours) -> Option<Xr> {
    table.iter().find(|(ours, _)| *ours == value).map(|&(_, xr)| xr)
}

pub(crate) fn from_xr<Ours: Copy, Xr: PartialEq>(table: &[(Ours, Xr)], value: Xr) -> Option<Ours> {
    table.iter().find(|(_, xr)| *xr == value).map(|&(ours, _)| ours)
}

pub(crate) fn xr_time(time: Time) -> sys::Time {
    sys::Time::from_nanos(time.0)
}

pub(crate) fn xr_duration(duration: std::time::Duration) -> sys::Duration {
    duration.try_into().unwrap_or(sys::Duration::INFINITE)
}

pub(crate) fn pose(sys::Posef { position, orientation }: sys::Posef) -> Pose {
    let sys::Quaternionf { x, y, z, w } = orientation;
    Pose { position: vector(position), orientation: [x, y, z, w] }
}

/// A pose as OpenXR takes it.
pub fn xr_pose(pose: Pose) -> sys::Posef {
    let Pose { position, orientation: [x, y, z, w] } = pose;
    let position = sys::Vector3f { x: position[0], y: position[1], z: position[2] };
    sys::Posef { position, orientation: sys::Quaternionf { x, y, z, w } }
}

pub(crate) fn fov(fov: sys::Fovf) -> Fov {
    Fov { left: fov.angle_left, right: fov.angle_right, down: fov.angle_down, up: fov.angle_up }
}

pub(crate) fn xr_fov(fov: Fov) -> sys::Fovf {
    sys::Fovf {
        angle_left: fov.left,
        angle_right: fov.right,
        angle_down: fov.down,
        angle_up: fov.up,
    }
}

pub(crate) fn xr_rect(Rect { offset: [x, y], extent: [width, height] }: Rect) -> sys::Rect2Di {
    sys::Rect2Di {
        offset: sys::Offset2Di { x: x as i32, y: y as i32 },
        extent: sys::Extent2Di { width: width as i32, height: height as i32 },
    }
}

pub(crate) fn location(place: sys::SpaceLocationData, motion: sys::SpaceVelocityData) -> Location {
    use sys::{SpaceLocationFlags as Place, SpaceVelocityFlags as Motion};
    let mut location = Location::default();
    location.pose = pose(place.pose);
    location.position_valid = place.location_flags.contains(Place::POSITION_VALID);
    location.orientation_valid = place.location_flags.contains(Place::ORIENTATION_VALID);
    location.position_tracked = place.location_flags.contains(Place::POSITION_TRACKED);
    location.orientation_tracked = place.location_flags.contains(Place::ORIENTATION_TRACKED);
    let velocity = |flag, value| motion.velocity_flags.contains(flag).then(|| vector(value));
    location.linear_velocity = velocity(Motion::LINEAR_VALID, motion.linear_velocity);
    location.angular_velocity = velocity(Motion::ANGULAR_VALID, motion.angular_velocity);
    location
}

fn vector(sys::Vector3f { x, y, z }: sys::Vector3f) -> [f32; 3] {
    [x, y, z]
}

/// Stands in for an infinite far plane, from which some runtimes' depth maths makes NaN. It moves the
/// inverse of any distance by at most 0.0001 per metre.
const FARTHEST: f32 = 10_000.0;

pub(crate) fn finite_distance(metres: f32) -> f32 {
    if metres.is_finite() { metres } else { FARTHEST }
}
