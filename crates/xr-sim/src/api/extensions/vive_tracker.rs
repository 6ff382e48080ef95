//! `XR_HTCX_vive_tracker_interaction`, by role. Its event is never sent: a tracker that comes or goes
//! shows as a change of interaction profile.

use crate::api::paths::{TRACKERS, User};
use crate::api::prelude::*;
use crate::{Pose, Simulator};

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_HTCX_vive_tracker_interaction", 3);

typed! { ViveTrackerPathsHTCX }

#[derive(Default)]
struct Trackers([Option<Pose>; TRACKERS.len()]);

impl Stored for Trackers {}

impl Simulator {
    /// Switches on the tracker with a role such as `waist` or `left_foot`, and puts it somewhere.
    /// `None` switches it off.
    ///
    /// # Panics
    /// If there is no such role.
    #[track_caller]
    pub fn set_tracker(&self, role: &str, pose: Option<Pose>) {
        let index = Self::tracker_roles().position(|known| known == role);
        let index = index.unwrap_or_else(|| panic!("no tracker has the role `{role}`"));
        self.with(|state| state.storage.get_or_default::<Trackers>().0[index] = pose);
    }

    #[doc(hidden)]
    pub fn tracker_roles() -> impl Iterator<Item = &'static str> {
        TRACKERS.iter().filter_map(|path| path.rsplit('/').next())
    }
}

impl State {
    pub(in crate::api) fn tracker(&self, role: u8) -> Option<Pose> {
        self.storage.get::<Trackers>()?.0[usize::from(role)]
    }
}

pub(in crate::api) fn enumerate(
    state: &mut State,
    _: xr::Instance,
    out: Buffer<xr::ViveTrackerPathsHTCX>,
) -> Outcome {
    let on: Vec<_> = (0..TRACKERS.len() as u8).filter(|&it| state.tracker(it).is_some()).collect();
    let paths = &mut state.instance_mut()?.paths;
    out.fill(on.len(), |index, mut item| {
        let (item, role) = (item.get()?, on[index]);
        item.role_path = paths.intern(User::Tracker(role).path());
        item.persistent_path = paths.intern(&format!("/devices/htc/vive_tracker{role}"));
        Ok(())
    })
}
