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
        self.motions.resize(spaces.len(), Default::default());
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
