//! Every space in one call, since each call may be a round trip to another process.

use super::Extension;
use crate::{
    Check, RawInstance, convert,
    raw::{Blank, extension_functions},
};
use openxr_sys as sys;
use std::ffi::CStr;
use xr_interface::{Location, Result};

extension_functions!(Functions { locate: LocateSpacesKHR = c"xrLocateSpacesKHR" });

/// Khronos's validation layer takes this output for an input, and fails the call if its flags are
/// empty. A NaN velocity is discarded like a missing one, should a runtime leave it as it is.
const UNWRITTEN_MOTION: sys::SpaceVelocityData = sys::SpaceVelocityData {
    velocity_flags: sys::SpaceVelocityFlags::LINEAR_VALID,
    linear_velocity: sys::Vector3f { x: f32::NAN, y: f32::NAN, z: f32::NAN },
    angular_velocity: sys::Vector3f { x: 0.0, y: 0.0, z: 0.0 },
};

#[derive(Clone, Copy, Default)]
pub(crate) struct LocateSpaces(Option<Functions>);

impl LocateSpaces {
    pub(crate) fn batch(self) -> Option<Batch> {
        Some(Batch { functions: self.0?, places: Vec::new(), motions: Vec::new() })
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for LocateSpaces {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_KHR_locate_spaces"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.0 = Some(functions))
    }
}

/// The call, and buffers that are kept from frame to frame.
pub(crate) struct Batch {
    functions: Functions,
    places: Vec<sys::SpaceLocationData>,
    motions: Vec<sys::SpaceVelocityData>,
}

impl Batch {
    pub(crate) fn locate(
        &mut self,
        session: sys::Session,
        base_space: sys::Space,
        spaces: &[sys::Space],
        time: sys::Time,
        locations: &mut [Location],
    ) -> Result<()> {
        self.places.resize(spaces.len(), Default::default());
        self.motions.clear();
        self.motions.resize(spaces.len(), UNWRITTEN_MOTION);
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
        unsafe { (self.functions.locate)(session, &info, &mut places) }
            .check("xrLocateSpacesKHR")?;
        for (location, (&place, &motion)) in
            locations.iter_mut().zip(self.places.iter().zip(&self.motions))
        {
            *location = convert::location(place, motion);
        }
        Ok(())
    }
}
