//! The joints of both hands.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_hand_tracking>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_hand_tracking_data_source>

use crate::{
    Check, Extension, RawInstance, RawSystem, convert,
    raw::{Blank, Retried},
};
use openxr::sys::{self as sys, Handle, SpaceLocationFlags as Flags};
use std::ffi::CStr;
use xr_interface::{Capabilities, Hand, HandJoint, HandJoints, JointSource, Result};

const DATA_SOURCE: &CStr = c"XR_EXT_hand_tracking_data_source";
const SOURCES: [(JointSource, sys::HandTrackingDataSourceEXT); 2] = [
    (JointSource::Camera, sys::HandTrackingDataSourceEXT::UNOBSTRUCTED),
    (JointSource::Controller, sys::HandTrackingDataSourceEXT::CONTROLLER),
];

pub(super) struct HandTracking {
    pub(super) asks_sources: bool,
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for HandTracking {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_hand_tracking"]
    }

    fn optional_names(&self) -> &[&'static CStr] {
        if self.asks_sources { &[DATA_SOURCE] } else { &[] }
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
    has_sources: bool,
    trackers: [Retried<sys::HandTrackerEXT>; 2],
}

impl Hands {
    pub(crate) fn new(instance: &RawInstance, capabilities: &Capabilities) -> Option<Self> {
        let functions =
            instance.extensions().ext_hand_tracking.filter(|_| capabilities.hand_tracking)?;
        Some(Self {
            functions,
            has_sources: instance.is_enabled(DATA_SOURCE),
            trackers: [Retried::NEW; 2],
        })
    }

    pub(crate) fn locate(
        &mut self,
        session: sys::Session,
        base_space: sys::Space,
        hand: Hand,
        time: sys::Time,
    ) -> Result<Option<HandJoints>> {
        let create = || create_tracker(self.functions, session, hand, self.has_sources);
        let Some(tracker) = self.trackers[hand as usize].get(create)? else { return Ok(None) };
        let info = sys::HandJointsLocateInfoEXT { base_space, time, ..Blank::blank() };
        let mut located = [sys::HandJointLocationEXT::default(); HandJoint::COUNT];
        let mut source = sys::HandTrackingDataSourceStateEXT::blank();
        let mut answer = sys::HandJointLocationsEXT {
            next: if self.has_sources { (&raw mut source).cast() } else { std::ptr::null_mut() },
            joint_count: located.len() as u32,
            joint_locations: located.as_mut_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the tracker and the space live as long as the session, and `located` has that count.
        unsafe { (self.functions.locate_hand_joints)(tracker, &info, &mut answer) }
            .check("xrLocateHandJointsEXT")?;

        let mut hand = bool::from(answer.is_active).then(|| joints(&located)).flatten();
        if let Some(hand) = hand.as_mut().filter(|_| source.is_active.into()) {
            hand.source = convert::from_xr(&SOURCES, source.data_source).unwrap_or_default();
        }
        Ok(hand)
    }
}

/// The joints inside the palm, which Pico's runtime leaves out of a hand that it sees well.
const INNER_JOINTS: [usize; 5] = [0, 6, 11, 16, 21];
const WRIST: usize = 1;
const MIDDLE_PROXIMAL: usize = 12;

/// The hand, if all but its inner joints are valid. Those are placed from their neighbours.
fn joints(located: &[sys::HandJointLocationEXT; HandJoint::COUNT]) -> Option<HandJoints> {
    let mut hand = HandJoints::default();
    for (index, joint) in hand.joints.iter_mut().enumerate() {
        let is_valid = located[index]
            .location_flags
            .contains(Flags::POSITION_VALID | Flags::ORIENTATION_VALID);
        if !is_valid && !INNER_JOINTS.contains(&index) {
            return None;
        }
        let source = located[if is_valid { index } else { WRIST }];
        (joint.pose, joint.radius) = (convert::pose(source.pose), source.radius);
        joint.tracked = is_valid && source.location_flags.contains(Flags::POSITION_TRACKED);
        if !is_valid && index == 0 {
            let knuckle = convert::pose(located[MIDDLE_PROXIMAL].pose).position;
            joint.pose.position =
                std::array::from_fn(|axis| joint.pose.position[axis].midpoint(knuckle[axis]));
        }
    }
    Some(hand)
}

pub(super) fn create_tracker(
    functions: openxr::raw::HandTrackingEXT,
    session: sys::Session,
    hand: Hand,
    has_sources: bool,
) -> Result<sys::HandTrackerEXT> {
    let mut wanted = SOURCES.map(|source| source.1);
    let sources = sys::HandTrackingDataSourceInfoEXT {
        requested_data_source_count: wanted.len() as u32,
        requested_data_sources: wanted.as_mut_ptr(),
        ..Blank::blank()
    };
    let info = sys::HandTrackerCreateInfoEXT {
        next: if has_sources { (&raw const sources).cast() } else { std::ptr::null() },
        hand: match hand {
            Hand::Left => sys::HandEXT::LEFT,
            Hand::Right => sys::HandEXT::RIGHT,
        },
        hand_joint_set: sys::HandJointSetEXT::DEFAULT,
        ..Blank::blank()
    };
    let mut tracker = sys::HandTrackerEXT::NULL;
    // SAFETY: the session is live, and both pointers are to locals.
    unsafe { (functions.create_hand_tracker)(session, &info, &mut tracker) }
        .check("xrCreateHandTrackerEXT")?;
    Ok(tracker)
}
