//! `XR_EXT_dpad_binding`: a thumbstick or a trackpad read as a directional pad.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec2;

use crate::Button;
use crate::api::Instance;
use crate::api::args::array;
use crate::api::input::Vibration;
use crate::api::paths::User;
use crate::api::prelude::*;
use crate::api::storage::Storage;
use crate::controller::{Control, PRESS_THRESHOLD};
use crate::registry::Profile;

pub(super) const EXTENSION: Descriptor = Descriptor {
    needs: Some(Extension::BindingModification),
    synced,
    ..Descriptor::new("XR_EXT_dpad_binding", 1)
};

typed! { BindingModificationsKHR InteractionProfileDpadBindingEXT }

const DIRECTIONS: [(&str, Vec2); 4] =
    [("up", Vec2::Y), ("down", Vec2::NEG_Y), ("left", Vec2::NEG_X), ("right", Vec2::X)];

/// A bit for each of `DIRECTIONS`, and then one for the centre.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::api) struct Region(u8);

impl Region {
    const NONE: Self = Self(0);
    const CENTER: Self = Self(1 << DIRECTIONS.len());

    /// The pad and the region of a subpath such as `/input/trackpad/dpad_up`.
    pub(in crate::api) fn split(subpath: &str) -> Option<(&str, Self)> {
        let (pad, name) = subpath.split_once("/dpad_").filter(|(pad, _)| is_pad(pad))?;
        if name == "center" && pad.contains("trackpad") {
            return Some((pad, Self::CENTER));
        }
        Some((pad, Self(1 << DIRECTIONS.iter().position(|it| it.0 == name)?)))
    }
}

fn is_pad(subpath: &str) -> bool {
    let is_kind =
        subpath.starts_with("/input/thumbstick") || subpath.starts_with("/input/trackpad");
    is_kind && subpath.matches('/').count() == 2
}

pub(in crate::api) fn find(profile: Profile, user: User, subpath: &str) -> Option<&'static str> {
    let found = profile.components().find(|it| it.user == user.path() && it.subpath == subpath);
    found.map(|it| it.subpath)
}

pub(in crate::api) fn button(pad: &str) -> Option<Button> {
    Button::from_identifier(pad.strip_prefix("/input/")?)
}

/// Each action set has a pad of its own on a control.
type Place = (xr::ActionSet, User, Button);

#[derive(Clone, Copy)]
struct Settings {
    /// The force that presses a trackpad, and that below which it is released.
    thresholds: [f32; 2],
    center: f32,
    wedge: f32,
    is_sticky: bool,
    on: Option<Vibration>,
    off: Option<Vibration>,
}

impl Settings {
    const DEFAULT: Self = Self {
        thresholds: [0.5, 0.4],
        center: 0.5,
        wedge: FRAC_PI_2,
        is_sticky: false,
        on: None,
        off: None,
    };

    fn read(given: &xr::InteractionProfileDpadBindingEXT) -> Checked<Self> {
        let (pressed, released) = (given.force_threshold, given.force_threshold_released);
        require!(
            0.0 < released && released <= pressed && pressed <= 1.0,
            ERROR_VALIDATION_FAILURE,
            "the thresholds {released} and {pressed} must be in order, above 0 and at most 1"
        );
        let (center, wedge) = (given.center_region, given.wedge_angle);
        require!(
            0.0 < center && center < 1.0 && (0.0..PI).contains(&wedge),
            ERROR_VALIDATION_FAILURE,
            "centerRegion {center} or wedgeAngle {wedge} is out of range"
        );
        let [on, off] = [given.on_haptic, given.off_haptic].map(|pointer| {
            // SAFETY: the pointer comes from the call's structure.
            let feedback = unsafe { In::member(pointer) };
            (!feedback.is_null()).then(|| Vibration::read(&feedback)).transpose()
        });
        let is_sticky = given.is_sticky.into();
        Ok(Self { thresholds: [pressed, released], center, wedge, is_sticky, on: on?, off: off? })
    }
}

pub(in crate::api) struct Dpad {
    profile: xr::Path,
    place: Place,
    settings: Settings,
    is_pressed: bool,
    on: Region,
}

impl Dpad {
    fn follow(&mut self, Control { value, axes, .. }: Control) {
        let Settings { thresholds, center, wedge, is_sticky, .. } = self.settings;
        let axes = Vec2::from(axes);
        let is_central = axes.length() < center;
        self.is_pressed = match self.place.2 {
            Button::Trackpad => value >= thresholds[usize::from(self.is_pressed)],
            _ => !is_central,
        };
        let covers = |index: &usize| axes.angle_to(DIRECTIONS[*index].1).abs() <= wedge / 2.0;
        self.on = match self.is_pressed {
            false => Region::NONE,
            true if is_sticky && self.on != Region::NONE => self.on,
            true if is_central => Region::CENTER,
            true => Region((0..DIRECTIONS.len()).filter(covers).map(|index| 1 << index).sum()),
        };
    }
}

#[derive(Default)]
struct Dpads(Vec<Dpad>);

impl Stored for Dpads {}

/// The pads of a suggestion, whose actions are `bound` to these places.
pub(in crate::api) fn read(
    state: &State,
    info: &In<xr::InteractionProfileSuggestedBinding>,
    profile: Profile,
    bound: impl Iterator<Item = Place>,
) -> Checked<Vec<Dpad>> {
    let list =
        info.chained::<xr::BindingModificationsKHR>()?.filter(|_| state.has(Extension::Dpad));
    // SAFETY: the array and its count come from the call's structure.
    let list =
        list.map(|it| unsafe { array(it.binding_modifications, it.binding_modification_count) });
    let (instance, mut given) = (state.instance()?, Vec::new());
    for &pointer in list.transpose()?.unwrap_or_default() {
        // SAFETY: the pointer comes from the call's structure.
        let header = unsafe { In::member(pointer) };
        if header.value()?.ty != xr::InteractionProfileDpadBindingEXT::TYPE {
            continue;
        }
        let structure = header.downcast::<xr::InteractionProfileDpadBindingEXT>();
        let structure = structure.get()?;
        let (set, text) = (structure.action_set, instance.paths.text(structure.binding)?);
        instance.action_sets.get(set)?;
        let pad = User::split(text)
            .filter(|&(user, pad)| is_pad(pad) && find(profile, user, pad).is_some());
        let (user, pad) = pad.ok_or_else(|| {
            violation!(ERROR_PATH_UNSUPPORTED, "{text} is no pad or stick of {}", profile.path)
        })?;
        let is_new = given.iter().all(|&(earlier, _)| earlier != (set, user, pad));
        require!(is_new, ERROR_VALIDATION_FAILURE, "one action set has two pads on {text}");
        given.push(((set, user, pad), Settings::read(structure)?));
    }
    let mut dpads = Vec::<Dpad>::new();
    for place in bound {
        if dpads.iter().any(|it| it.place == place) {
            continue;
        }
        let (set, user, control) = place;
        let found = given.iter().find(|((other, owner, pad), _)| {
            (*other, *owner, button(pad)) == (set, user, Some(control))
        });
        let mut settings = found.map_or(Settings::DEFAULT, |it| it.1);
        if find(profile, user, "/input/trackpad/click").is_some() {
            settings.thresholds = [PRESS_THRESHOLD; 2];
        }
        let profile = info.get()?.interaction_profile;
        dpads.push(Dpad { profile, place, settings, is_pressed: false, on: Region::NONE });
    }
    Ok(dpads)
}

pub(in crate::api) fn replace(instance: &mut Instance, profile: xr::Path, dpads: Vec<Dpad>) {
    let Dpads(all) = instance.storage.get_or_default();
    all.retain(|it| it.profile != profile);
    all.extend(dpads);
}

pub(in crate::api) fn is_on(storage: &Storage, place: Place, region: Region) -> bool {
    let mut dpads = storage.get::<Dpads>().into_iter().flat_map(|it| &it.0);
    dpads.any(|it| it.place == place && it.on.0 & region.0 != 0)
}

fn synced(state: &mut State) {
    let State { instance: Some(instance), session: Some(session), world, .. } = state else {
        return;
    };
    let Dpads(dpads) = instance.storage.get_or_default();
    let priority = |dpad: &Dpad| {
        let (set, user) = (instance.action_sets.find(dpad.place.0)?, dpad.place.1.index());
        (set.active[user] && session.profiles[user] == Some(dpad.profile)).then_some(set.priority)
    };
    let mut pulses = Vec::new();
    for index in 0..dpads.len() {
        let (_, user, control) = dpads[index].place;
        let rivals = dpads.iter().filter(|it| (it.place.1, it.place.2) == (user, control));
        let own = priority(&dpads[index]);
        let is_live = own.is_some() && own == rivals.filter_map(priority).max();
        let dpad = &mut dpads[index];
        let Some(hand) = user.hand().filter(|_| is_live) else {
            dpad.follow(Control::default());
            continue;
        };
        let Region(before) = dpad.on;
        dpad.follow(world.controllers[hand as usize].controls[control as usize]);
        pulses.extend(dpad.settings.off.filter(|_| before & !dpad.on.0 != 0).map(|it| (hand, it)));
        pulses.extend(dpad.settings.on.filter(|_| dpad.on.0 & !before != 0).map(|it| (hand, it)));
    }
    pulses.into_iter().for_each(|(hand, vibration)| state.vibrate(hand, vibration));
}
