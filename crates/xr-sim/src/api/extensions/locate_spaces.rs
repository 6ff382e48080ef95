//! `XR_KHR_locate_spaces`.

use crate::api::args::array;
use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_KHR_locate_spaces", 1);

typed! { SpaceLocations SpaceVelocities SpacesLocateInfo }

pub(in crate::api) fn locate(
    state: &State,
    _: xr::Session,
    info: In<xr::SpacesLocateInfo>,
    mut out: Out<xr::SpaceLocations>,
) -> Outcome {
    let info = info.get()?;
    let count = info.space_count;
    // SAFETY: the array and its count come from the call's structure.
    let spaces = unsafe { array(info.spaces, count) }?;
    require!(count > 0, ERROR_VALIDATION_FAILURE, "there are no spaces to locate");
    let time = state.check_time(info.time)?;
    let xr::SpaceLocations { location_count, locations, .. } = *out.get()?;
    let velocities = out.chained::<xr::SpaceVelocities>()?.copied();
    require!(
        location_count == count && velocities.is_none_or(|it| it.velocity_count == count),
        ERROR_VALIDATION_FAILURE,
        "the output counts must equal the {count} spaces"
    );
    for (index, &space) in spaces.iter().enumerate() {
        let motion = state.relate(space, info.base_space, time)?;
        let (location_flags, pose) = motion.location();
        // SAFETY: the array comes from the call's structure, and has an element for each space.
        unsafe { Out::member(locations).element(index) }
            .set(xr::SpaceLocationData { location_flags, pose })?;
        if let Some(velocities) = velocities {
            let (velocity_flags, linear_velocity, angular_velocity) = motion.velocity();
            // SAFETY: as above.
            unsafe { Out::member(velocities.velocities).element(index) }
                .set(xr::SpaceVelocityData { velocity_flags, linear_velocity, angular_velocity })?;
        }
    }
    SUCCESS
}
