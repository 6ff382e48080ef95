//! Semantic paths.

use std::collections::HashMap;
use std::ffi::c_char;

use super::prelude::*;
use crate::Hand;

pub(super) const TRACKERS: [&str; 17] = [
    "/user/vive_tracker_htcx/role/camera",
    "/user/vive_tracker_htcx/role/chest",
    "/user/vive_tracker_htcx/role/handheld_object",
    "/user/vive_tracker_htcx/role/keyboard",
    "/user/vive_tracker_htcx/role/left_ankle",
    "/user/vive_tracker_htcx/role/left_elbow",
    "/user/vive_tracker_htcx/role/left_foot",
    "/user/vive_tracker_htcx/role/left_knee",
    "/user/vive_tracker_htcx/role/left_shoulder",
    "/user/vive_tracker_htcx/role/left_wrist",
    "/user/vive_tracker_htcx/role/right_ankle",
    "/user/vive_tracker_htcx/role/right_elbow",
    "/user/vive_tracker_htcx/role/right_foot",
    "/user/vive_tracker_htcx/role/right_knee",
    "/user/vive_tracker_htcx/role/right_shoulder",
    "/user/vive_tracker_htcx/role/right_wrist",
    "/user/vive_tracker_htcx/role/waist",
];

/// A top-level user path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum User {
    Left,
    Right,
    Head,
    Gamepad,
    Eyes,
    /// By its place in [`TRACKERS`].
    Tracker(u8),
}

impl User {
    pub(super) const ALL: [Self; 5 + TRACKERS.len()] = {
        let mut all = [Self::Left; _];
        [all[1], all[2], all[3], all[4]] = [Self::Right, Self::Head, Self::Gamepad, Self::Eyes];
        let mut role = 0;
        while role < TRACKERS.len() {
            all[5 + role] = Self::Tracker(role as u8);
            role += 1;
        }
        all
    };

    /// Its place in [`Self::ALL`].
    pub(super) fn index(self) -> usize {
        match self {
            Self::Left => 0,
            Self::Right => 1,
            Self::Head => 2,
            Self::Gamepad => 3,
            Self::Eyes => 4,
            Self::Tracker(role) => 5 + usize::from(role),
        }
    }

    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Left => "/user/hand/left",
            Self::Right => "/user/hand/right",
            Self::Head => "/user/head",
            Self::Gamepad => "/user/gamepad",
            Self::Eyes => "/user/eyes_ext",
            Self::Tracker(role) => TRACKERS[usize::from(role)],
        }
    }

    pub(super) fn title(self) -> &'static str {
        ["Left Hand", "Right Hand", "Head", "Gamepad", "Eyes", "Tracker"][self.index().min(5)]
    }

    pub(super) fn hand(self) -> Option<Hand> {
        [Hand::Left, Hand::Right].get(self.index()).copied()
    }

    /// Splits a binding path into its user and the rest.
    pub(super) fn split(path: &str) -> Option<(Self, &str)> {
        Self::ALL.into_iter().find_map(|user| Some((user, path.strip_prefix(user.path())?)))
    }
}

/// An instance's paths. The user paths come first, so that telling them needs no look-up.
pub(super) struct Paths {
    /// Values differ between instances, which shows up an application that keeps one too long.
    first: u64,
    texts: Vec<String>,
    values: HashMap<String, xr::Path>,
}

impl Paths {
    pub(super) fn new(instance: xr::Instance) -> Self {
        let first = instance.into_raw() << 24 | 1;
        let mut paths = Self { first, texts: Vec::new(), values: HashMap::new() };
        for user in User::ALL {
            paths.intern(user.path());
        }
        paths
    }

    pub(super) fn intern(&mut self, text: &str) -> xr::Path {
        if let Some(&path) = self.values.get(text) {
            return path;
        }
        let path = xr::Path::from_raw(self.first + self.texts.len() as u64);
        self.texts.push(text.to_owned());
        self.values.insert(text.to_owned(), path);
        path
    }

    fn index(&self, path: xr::Path) -> usize {
        usize::try_from(path.into_raw().wrapping_sub(self.first)).unwrap_or(usize::MAX)
    }

    pub(super) fn text(&self, path: xr::Path) -> Checked<&str> {
        let text = self.texts.get(self.index(path)).map(String::as_str);
        text.ok_or_else(|| {
            violation!(ERROR_PATH_INVALID, "{:#x} is not a path of this instance", path.into_raw())
        })
    }

    pub(super) fn user(&self, path: xr::Path) -> Checked<User> {
        let text = self.text(path)?;
        let user = User::ALL.get(self.index(path)).copied();
        user.ok_or_else(|| {
            violation!(ERROR_PATH_UNSUPPORTED, "{text} is not a top-level user path")
        })
    }

    /// A subaction path, where null stands for all of them.
    pub(super) fn subaction(&self, path: xr::Path) -> Checked<Option<User>> {
        if path == xr::Path::NULL { Ok(None) } else { self.user(path).map(Some) }
    }
}

/// Whether this is a well-formed level of a path, as the name of an action must be.
pub(super) fn is_level(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'))
        && text.bytes().any(|byte| byte != b'.')
}

pub(super) fn string_to_path(
    state: &mut State,
    _: xr::Instance,
    text: In<c_char>,
    out: Out<xr::Path>,
) -> Outcome {
    let text = text.text()?;
    require!(
        text.len() < xr::MAX_PATH_LENGTH
            && text.strip_prefix('/').is_some_and(|levels| levels.split('/').all(is_level)),
        ERROR_PATH_FORMAT_INVALID,
        "{text:?} is not a well-formed path"
    );
    out.set(state.instance_mut()?.paths.intern(text))
}

pub(super) fn path_to_string(
    state: &State,
    _: xr::Instance,
    path: xr::Path,
    out: Buffer<c_char>,
) -> Outcome {
    out.text(state.instance()?.paths.text(path)?)
}
