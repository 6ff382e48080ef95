//! `XR_EXT_conformance_automation`, with which Khronos's conformance suite acts as the user.

use std::collections::HashMap;

use crate::Device;
use crate::api::bindings::Source;
use crate::api::paths::User;
use crate::api::prelude::*;
use crate::api::space::checked_pose;
use crate::world::{Body, Motion};

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_EXT_conformance_automation", 3);

/// What a session has set. It takes the place of the simulated controllers, input by input.
#[derive(Default)]
pub(in crate::api) struct Automation {
    devices: [Option<Plugged>; User::ALL.len()],
    values: [HashMap<String, [f32; 2]>; User::ALL.len()],
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::api) enum Plugged {
    As(xr::Path),
    Off,
}

impl Stored for Automation {}

impl Automation {
    pub(in crate::api) fn device(&self, user: User) -> Option<Plugged> {
        self.devices[user.index()]
    }

    pub(in crate::api) fn value(&self, source: Source) -> Option<[f32; 2]> {
        self.values[source.user.index()].get(source.subpath).copied()
    }
}

impl State {
    pub(in crate::api) fn automated_device(&self, user: User) -> Option<Plugged> {
        self.session.as_ref()?.storage.get::<Automation>()?.device(user)
    }

    fn automation(&mut self) -> Checked<&mut Automation> {
        Ok(self.session_mut()?.storage.get_or_default())
    }

    /// The user, and the rest of a source's path.
    fn source_of(&self, user: xr::Path, source: xr::Path) -> Checked<(User, String)> {
        let paths = &self.instance()?.paths;
        let (user, source) = (paths.user(user)?, paths.text(source)?);
        match source.strip_prefix(user.path()).filter(|rest| rest.starts_with("/input/")) {
            Some(subpath) => Ok((user, subpath.to_owned())),
            None => {
                Err(violation!(ERROR_PATH_UNSUPPORTED, "{source} is no input of {}", user.path()))
            }
        }
    }
}

pub(in crate::api) fn set_active(
    state: &mut State,
    _: xr::Session,
    profile: xr::Path,
    user: xr::Path,
    is_active: xr::Bool32,
) -> Outcome {
    let paths = &state.instance()?.paths;
    paths.text(profile)?;
    let user = paths.user(user)?.index();
    let plugged = if is_active.into() { Plugged::As(profile) } else { Plugged::Off };
    state.automation()?.devices[user] = Some(plugged);
    SUCCESS
}

pub(in crate::api) fn set_bool(
    state: &mut State,
    session: xr::Session,
    user: xr::Path,
    source: xr::Path,
    value: xr::Bool32,
) -> Outcome {
    set_float(state, session, user, source, bool::from(value).into())
}

pub(in crate::api) fn set_float(
    state: &mut State,
    _: xr::Session,
    user: xr::Path,
    source: xr::Path,
    value: f32,
) -> Outcome {
    let (user, subpath) = state.source_of(user, source)?;
    let values = &mut state.automation()?.values[user.index()];
    for (axis, suffix) in ["/x", "/y"].into_iter().enumerate() {
        if let Some(parent) = subpath.strip_suffix(suffix) {
            values.entry(parent.to_owned()).or_default()[axis] = value;
        }
    }
    values.insert(subpath, [value, 0.0]);
    SUCCESS
}

pub(in crate::api) fn set_vector(
    state: &mut State,
    _: xr::Session,
    user: xr::Path,
    source: xr::Path,
    xr::Vector2f { x, y }: xr::Vector2f,
) -> Outcome {
    let (user, subpath) = state.source_of(user, source)?;
    let parts = [("", [x, y]), ("/x", [x, 0.0]), ("/y", [y, 0.0])];
    let values = parts.map(|(part, value)| (format!("{subpath}{part}"), value));
    state.automation()?.values[user.index()].extend(values);
    SUCCESS
}

/// Moves the whole controller, since its poses are rigidly joined.
pub(in crate::api) fn set_location(
    state: &mut State,
    _: xr::Session,
    user: xr::Path,
    source: xr::Path,
    space: xr::Space,
    pose: xr::Posef,
) -> Outcome {
    let (user, subpath) = state.source_of(user, source)?;
    let Some((hand, source)) = user.hand().zip(Source::pose(user, &subpath)) else {
        return Err(violation!(ERROR_PATH_UNSUPPORTED, "{subpath} is no pose of a hand"));
    };
    let in_room = state.locate(space, state.clock.now())?.pose * checked_pose(pose)?;
    let motion = Motion::still(in_room * source.offset(&state.world).inverse());
    *state.world.body(Device::Hand(hand)) = Body { motion, ..Body::default() };
    SUCCESS
}
