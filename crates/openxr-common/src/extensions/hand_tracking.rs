//! The joints of both hands.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_hand_tracking>

use crate::{Check, Extension, RawInstance, RawSystem, convert, raw::Blank};
use openxr::sys::{self as sys, Handle, SpaceLocationFlags as Flags};
use std::ffi::CStr;
use xr_interface::{Capabilities, Hand, HandJoint, HandJoints, Result};

pub(super) struct HandTracking;

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for HandTracking {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_hand_tracking"]
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemHandTrackingPropertiesEXT = system.extension_properties()?;
        capabilities.hand_tracking = bool::from(properties.supports_hand_tracking)
            && system.instance.extensions().ext_hand_tracking.is_some();
        Ok(())
    }
}

/// One session's trackers. Each is made when first used, since that may start cameras.
pub(crate) struct Hands {
    functions: openxr::raw::HandTrackingEXT,
    trackers: [Option<sys::HandTrackerEXT>; 2],
}

impl Hands {
    pub(crate) fn new(instance: &RawInstance, capabilities: &Capabilities) -> Option<Self> {
        let functions =
            instance.extensions().ext_hand_tracking.filter(|_| capabilities.hand_tracking)?;
        Some(Self { functions, trackers: [None; 2] })
    }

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
        unsafe { (self.functions.locate_hand_joints)(tracker, &info, &mut answer) }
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
            hand: match hand {
                Hand::Left => sys::HandEXT::LEFT,
                Hand::Right => sys::HandEXT::RIGHT,
            },
            hand_joint_set: sys::HandJointSetEXT::DEFAULT,
            ..Blank::blank()
        };
        let mut tracker = sys::HandTrackerEXT::NULL;
        // SAFETY: the session is live, and both pointers are to locals.
        unsafe { (self.functions.create_hand_tracker)(session, &info, &mut tracker) }
            .check("xrCreateHandTrackerEXT")?;
        Ok(*self.trackers[hand as usize].insert(tracker))
    }
}
