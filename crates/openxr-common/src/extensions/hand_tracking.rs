//! The joints of both hands.

use super::Extension;
use crate::{
    Check, RawInstance, RawSystem, convert,
    raw::{Blank, extension_functions},
};
use openxr_sys::{self as sys, Handle, SpaceLocationFlags as Flags};
use std::ffi::CStr;
use xr_interface::{Capabilities, Hand, HandJoint, HandJoints, Result};

extension_functions!(Functions {
    create: CreateHandTrackerEXT = c"xrCreateHandTrackerEXT",
    locate: LocateHandJointsEXT = c"xrLocateHandJointsEXT",
});

#[derive(Clone, Copy, Default)]
pub(crate) struct HandTracking {
    functions: Option<Functions>,
    supported: bool,
}

impl HandTracking {
    pub(crate) fn hands(self) -> Option<Hands> {
        Some(Hands { functions: self.functions.filter(|_| self.supported)?, trackers: [None; 2] })
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for HandTracking {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_hand_tracking"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.functions = Some(functions))
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemHandTrackingPropertiesEXT = system.extension_properties()?;
        self.supported = properties.supports_hand_tracking.into();
        capabilities.hand_tracking = self.supported;
        Ok(())
    }
}

/// One session's trackers. Each is made when first used, since that may start cameras.
pub(crate) struct Hands {
    functions: Functions,
    trackers: [Option<sys::HandTrackerEXT>; 2],
}

impl Hands {
    pub(crate) fn locate(
        &mut self,
        session: sys::Session,
        base_space: sys::Space,
        hand: Hand,
        time: sys::Time,
    ) -> Result<Option<HandJoints>> {
        let tracker = self.tracker(session, hand)?;
        let info = sys::HandJointsLocateInfoEXT { base_space, time, ..Blank::blank() };
        let mut located = [sys::HandJointLocationEXT::default(); HandJoint::COUNT];
        let mut answer = sys::HandJointLocationsEXT {
            joint_count: located.len() as u32,
            joint_locations: located.as_mut_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the tracker and the space live as long as the session, and `located` has that count.
        unsafe { (self.functions.locate)(tracker, &info, &mut answer) }
            .check("xrLocateHandJointsEXT")?;

        let valid = Flags::POSITION_VALID | Flags::ORIENTATION_VALID;
        if !bool::from(answer.is_active)
            || !located.iter().all(|joint| joint.location_flags.contains(valid))
        {
            return Ok(None);
        }
        let mut hand = HandJoints::default();
        for (joint, located) in hand.joints.iter_mut().zip(located) {
            joint.pose = convert::pose(located.pose);
            joint.radius = located.radius;
            joint.tracked = located.location_flags.contains(Flags::POSITION_TRACKED);
        }
        Ok(Some(hand))
    }

    fn tracker(&mut self, session: sys::Session, hand: Hand) -> Result<sys::HandTrackerEXT> {
        if let Some(tracker) = self.trackers[hand as usize] {
            return Ok(tracker);
        }
        let info = sys::HandTrackerCreateInfoEXT {
            hand: if hand == Hand::Left { sys::HandEXT::LEFT } else { sys::HandEXT::RIGHT },
            hand_joint_set: sys::HandJointSetEXT::DEFAULT,
            ..Blank::blank()
        };
        let mut tracker = sys::HandTrackerEXT::NULL;
        // SAFETY: the session is live, and both pointers are to locals.
        unsafe { (self.functions.create)(session, &info, &mut tracker) }
            .check("xrCreateHandTrackerEXT")?;
        Ok(*self.trackers[hand as usize].insert(tracker))
    }
}
