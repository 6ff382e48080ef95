//! The body's joints, from Meta's skeleton or from Pico's.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_body_tracking>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_META_body_tracking_full_body>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_BD_body_tracking>

use crate::{Check, Extension, RawSession, RawSystem, convert, raw::Blank};
use openxr::{
    raw,
    sys::{self, BodyJointBD as Bd, FullBodyJointMETA as Fb, Handle},
};
use std::ffi::CStr;
use xr_core::backend::{BodyService, Services};
use xr_interface::{BodyJoints, Capabilities, Location, Result, Time};

/// Each vendor's joint, in the order of `BodyJoint`.
const JOINTS: [(Fb, Bd); 19] = [
    (Fb::HIPS, Bd::PELVIS),
    (Fb::SPINE_MIDDLE, Bd::SPINE2),
    (Fb::CHEST, Bd::SPINE3),
    (Fb::NECK, Bd::NECK),
    (Fb::HEAD, Bd::HEAD),
    (Fb::LEFT_ARM_UPPER, Bd::LEFT_SHOULDER),
    (Fb::LEFT_ARM_LOWER, Bd::LEFT_ELBOW),
    (Fb::LEFT_HAND_WRIST, Bd::LEFT_WRIST),
    (Fb::RIGHT_ARM_UPPER, Bd::RIGHT_SHOULDER),
    (Fb::RIGHT_ARM_LOWER, Bd::RIGHT_ELBOW),
    (Fb::RIGHT_HAND_WRIST, Bd::RIGHT_WRIST),
    (Fb::LEFT_UPPER_LEG, Bd::LEFT_HIP),
    (Fb::LEFT_LOWER_LEG, Bd::LEFT_KNEE),
    (Fb::LEFT_FOOT_ANKLE, Bd::LEFT_ANKLE),
    (Fb::LEFT_FOOT_BALL, Bd::LEFT_FOOT),
    (Fb::RIGHT_UPPER_LEG, Bd::RIGHT_HIP),
    (Fb::RIGHT_LOWER_LEG, Bd::RIGHT_KNEE),
    (Fb::RIGHT_FOOT_ANKLE, Bd::RIGHT_ANKLE),
    (Fb::RIGHT_FOOT_BALL, Bd::RIGHT_FOOT),
];
const FB_UPPER_JOINTS: usize = 70;
const FB_FULL_JOINTS: usize = 84;
const BD_JOINTS: usize = 24;

/// Holds how many joints the headset tracks.
#[derive(Default)]
pub(super) struct MetaBody(Option<usize>);

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for MetaBody {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_body_tracking"]
    }

    fn optional_names(&self) -> &[&'static CStr] {
        &[c"XR_META_body_tracking_full_body"]
    }

    fn system_found(&mut self, system: RawSystem<'_>, _: &mut Capabilities) -> Result<()> {
        let upper: sys::SystemBodyTrackingPropertiesFB = system.extension_properties()?;
        self.0 = bool::from(upper.supports_body_tracking).then_some(FB_UPPER_JOINTS);
        if system.instance.is_enabled(self.optional_names()[0]) {
            let full: sys::SystemPropertiesBodyTrackingFullBodyMETA =
                system.extension_properties()?;
            self.0 =
                bool::from(full.supports_full_body_tracking).then_some(FB_FULL_JOINTS).or(self.0);
        }
        Ok(())
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        if let Some(functions) = session.system.instance.extensions().fb_body_tracking.zip(self.0) {
            out.insert::<dyn BodyService>(Tracker::new(session, functions));
        }
        Ok(())
    }
}

/// Holds whether the headset tracks the body.
#[derive(Default)]
pub(super) struct PicoBody(bool);

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for PicoBody {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_BD_body_tracking"]
    }

    fn system_found(&mut self, system: RawSystem<'_>, _: &mut Capabilities) -> Result<()> {
        let properties: sys::SystemBodyTrackingPropertiesBD = system.extension_properties()?;
        self.0 = properties.supports_body_tracking.into();
        Ok(())
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let functions = session.system.instance.extensions().bd_body_tracking;
        if let Some(functions) = functions.filter(|_| self.0) {
            out.insert::<dyn BodyService>(Tracker::new(session, functions));
        }
        Ok(())
    }
}

struct Tracker<Functions, H> {
    session: sys::Session,
    base_space: sys::Space,
    functions: Functions,
    handle: Option<H>,
}

impl<Functions, H: Handle> Tracker<Functions, H> {
    fn new(session: RawSession<'_>, functions: Functions) -> Box<Self> {
        let (session, base_space) = (session.handle, session.base_space);
        Box::new(Self { session, base_space, functions, handle: None })
    }

    fn get(
        &mut self,
        create: impl FnOnce(sys::Session, &mut H) -> Result<sys::Result>,
    ) -> Result<H> {
        if let Some(handle) = self.handle {
            return Ok(handle);
        }
        let mut handle = H::NULL;
        create(self.session, &mut handle)?;
        Ok(*self.handle.insert(handle))
    }
}

impl BodyService for Tracker<(raw::BodyTrackingFB, usize), sys::BodyTrackerFB> {
    fn locate(&mut self, time: Time) -> Result<Option<BodyJoints>> {
        let (functions, count) = self.functions;
        let tracker = self.get(|session, out| {
            let body_joint_set = match count {
                FB_FULL_JOINTS => sys::BodyJointSetFB::FULL_BODY_M,
                _ => sys::BodyJointSetFB::DEFAULT,
            };
            let info = sys::BodyTrackerCreateInfoFB { body_joint_set, ..Blank::blank() };
            // SAFETY: the session is live, and both pointers are to locals.
            unsafe { (functions.create_body_tracker)(session, &info, out) }
                .check("xrCreateBodyTrackerFB")
        })?;
        let (base_space, time) = (self.base_space, convert::xr_time(time));
        let info = sys::BodyJointsLocateInfoFB { base_space, time, ..Blank::blank() };
        let mut located = [sys::BodyJointLocationFB::default(); FB_FULL_JOINTS];
        let mut answer = sys::BodyJointLocationsFB {
            joint_count: count as u32,
            joint_locations: located.as_mut_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the tracker and the space are live, and `located` has at least that count.
        unsafe { (functions.locate_body_joints)(tracker, &info, &mut answer) }
            .check("xrLocateBodyJointsFB")?;
        let joint = |(joint, _): (Fb, Bd)| {
            let located = located[joint.into_raw() as usize];
            (located.location_flags, located.pose)
        };
        Ok(bool::from(answer.is_active).then(|| body(joint)))
    }

    fn stop(&mut self) -> Result<()> {
        let Some(tracker) = self.handle.take() else { return Ok(()) };
        // SAFETY: it is live, and is not used again.
        unsafe { (self.functions.0.destroy_body_tracker)(tracker) }
            .check("xrDestroyBodyTrackerFB")
            .map(drop)
    }
}

impl BodyService for Tracker<raw::BodyTrackingBD, sys::BodyTrackerBD> {
    fn locate(&mut self, time: Time) -> Result<Option<BodyJoints>> {
        let functions = self.functions;
        let tracker = self.get(|session, out| {
            let joint_set = sys::BodyJointSetBD::FULL_BODY_JOINTS;
            let info = sys::BodyTrackerCreateInfoBD { joint_set, ..Blank::blank() };
            // SAFETY: the session is live, and both pointers are to locals.
            unsafe { (functions.create_body_tracker)(session, &info, out) }
                .check("xrCreateBodyTrackerBD")
        })?;
        let (base_space, time) = (self.base_space, convert::xr_time(time));
        let info = sys::BodyJointsLocateInfoBD { base_space, time, ..Blank::blank() };
        let mut located = [sys::BodyJointLocationBD::default(); BD_JOINTS];
        let mut answer = sys::BodyJointLocationsBD {
            joint_location_count: BD_JOINTS as u32,
            joint_locations: located.as_mut_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the tracker and the space are live, and `located` has that count.
        unsafe { (functions.locate_body_joints)(tracker, &info, &mut answer) }
            .check("xrLocateBodyJointsBD")?;
        Ok(Some(body(|(_, joint)| {
            let located = located[joint.into_raw() as usize];
            (located.location_flags, located.pose)
        })))
    }

    fn stop(&mut self) -> Result<()> {
        let Some(tracker) = self.handle.take() else { return Ok(()) };
        // SAFETY: it is live, and is not used again.
        unsafe { (self.functions.destroy_body_tracker)(tracker) }
            .check("xrDestroyBodyTrackerBD")
            .map(drop)
    }
}

fn body(joint: impl Fn((Fb, Bd)) -> (sys::SpaceLocationFlags, sys::Posef)) -> BodyJoints {
    let mut body = BodyJoints::default();
    let locations: &mut [Location] = body.locations_mut();
    for (location, (location_flags, pose)) in locations.iter_mut().zip(JOINTS.map(joint)) {
        let place = sys::SpaceLocationData { location_flags, pose };
        *location = convert::location(place, Default::default());
    }
    body
}
