use super::{Blank, Check, RawInstance, is_loss};
use crate::convert;
use openxr::sys::{self, Handle, pfn};
use xr_interface::{Location, Result, Time};

/// Locates spaces in a session's base space, one call each.
#[derive(Clone, Copy, Debug)]
pub struct Locator {
    locate_space: pfn::LocateSpace,
    base: sys::Space,
}

impl Locator {
    pub(crate) fn new(instance: &RawInstance, base: sys::Space) -> Self {
        Self { locate_space: instance.core.locate_space, base }
    }

    /// Fills one location for each space that is not null. One that the runtime will not locate is
    /// an error, but does not keep the others from being located.
    ///
    /// # Safety
    /// The session is live, and so is each of `spaces` that is not null.
    pub unsafe fn locate(
        &self,
        spaces: &[sys::Space],
        time: Time,
        locations: &mut [Location],
    ) -> Result<()> {
        let mut outcome = Ok(());
        let made = spaces.iter().zip(locations).filter(|(space, _)| **space != sys::Space::NULL);
        for (&space, location) in made {
            let mut motion = sys::SpaceVelocity::blank();
            let mut place = sys::SpaceLocation { next: (&raw mut motion).cast(), ..Blank::blank() };
            // SAFETY: the caller vouches for both spaces, and the chain is of locals.
            let result = unsafe {
                (self.locate_space)(space, self.base, convert::xr_time(time), &mut place)
            };
            let sys::SpaceVelocity { velocity_flags, linear_velocity, angular_velocity, .. } =
                motion;
            match result.check("xrLocateSpace") {
                Ok(_) => {
                    *location = convert::location(
                        sys::SpaceLocationData {
                            location_flags: place.location_flags,
                            pose: place.pose,
                        },
                        sys::SpaceVelocityData {
                            velocity_flags,
                            linear_velocity,
                            angular_velocity,
                        },
                    );
                }
                Err(error) if is_loss(&error) => return Err(error),
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }
}
