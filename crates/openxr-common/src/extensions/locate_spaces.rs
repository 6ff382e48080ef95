//! Every space in one call, since each call may be a round trip to another process.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_locate_spaces>

use super::flags::Flag;
use crate::{Check, RawInstance, convert, raw::Blank};
use openxr::sys;
use xr_interface::{Location, Result};

/// Khronos's validation layer takes this output for an input, and fails the call if its flags are
/// empty. A NaN velocity is discarded like a missing one, should a runtime leave it as it is.
const UNWRITTEN_MOTION: sys::SpaceVelocityData = sys::SpaceVelocityData {
    velocity_flags: sys::SpaceVelocityFlags::LINEAR_VALID,
    linear_velocity: sys::Vector3f { x: f32::NAN, y: f32::NAN, z: f32::NAN },
    angular_velocity: sys::Vector3f { x: 0.0, y: 0.0, z: 0.0 },
};

pub(super) const EXTENSION: Flag = Flag(c"XR_KHR_locate_spaces", |_, _| {});

/// The call, and buffers that are kept from frame to frame.
pub(crate) struct Batch {
    locate: sys::pfn::LocateSpaces,
    places: Vec<sys::SpaceLocationData>,
    motions: Vec<sys::SpaceVelocityData>,
}

impl Batch {
    pub(crate) fn new(instance: &RawInstance) -> Option<Self> {
        let extension = instance.extensions().khr_locate_spaces.map(|it| it.locate_spaces);
        Some(Self {
            locate: extension.or(instance.locate_spaces)?,
            places: Vec::new(),
            motions: Vec::new(),
        })
    }

    pub(crate) fn locate(
        &mut self,
        session: sys::Session,
        base_space: sys::Space,
        spaces: &[sys::Space],
        time: sys::Time,
        locations: &mut [Location],
    ) -> Result<()> {
        if self.places.len() != spaces.len() {
            std::hint::cold_path();
            self.places.resize(spaces.len(), Default::default());
            self.motions.resize(spaces.len(), UNWRITTEN_MOTION);
        }
        self.motions.fill(UNWRITTEN_MOTION);
        let count = spaces.len() as u32;
        let info = sys::SpacesLocateInfo {
            base_space,
            time,
            space_count: count,
            spaces: spaces.as_ptr(),
            ..Blank::blank()
        };
        let mut motions = sys::SpaceVelocities {
            velocity_count: count,
            velocities: self.motions.as_mut_ptr(),
            ..Blank::blank()
        };
        let mut places = sys::SpaceLocations {
            next: (&raw mut motions).cast(),
            location_count: count,
            locations: self.places.as_mut_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the session and its spaces are live, and all three lists have `count` entries.
        unsafe { (self.locate)(session, &info, &mut places) }.check("xrLocateSpaces")?;
        for (location, (&place, &motion)) in
            locations.iter_mut().zip(self.places.iter().zip(&self.motions))
        {
            *location = convert::location(place, motion);
        }
        Ok(())
    }
}
