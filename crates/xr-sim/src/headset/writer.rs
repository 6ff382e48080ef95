//! Writes a headset as a file.

use std::fmt::Write;

use glam::EulerRot;
use serde::Serialize;

use super::file::{MAX_SIDE, VERSION};
use super::{Headset, HiddenArea, View};
use crate::api::Extension;
use crate::registry;

/// A turn of a view, in degrees, that is too small to be worth a note.
const NEGLIGIBLE: f32 = 0.01;

pub(super) fn write(headset: &Headset) -> String {
    let mut text = Text(String::new());
    text.key("version", VERSION);
    text.key("name", &headset.name);
    if let Some(runtime) = headset.runtime {
        text.key("runtime", runtime);
    }
    if !headset.refresh_rates.is_empty() {
        text.numbers("refresh_rates", &headset.refresh_rates);
    }
    text.key("take_off", headset.take_off);
    text.key("blend_modes", &headset.blend_modes);
    text.key("stage", headset.stage);
    text.numbers("play_area", &headset.play_area.unwrap_or_default());
    text.list("color_formats", &headset.color_formats, |format| !format.is_depth());
    text.list("depth_formats", &headset.depth_formats, |format| format.is_depth());
    let is_profile = |path: &String| registry::profiles().any(|profile| profile.path == path);
    text.list("controllers", &headset.controllers, is_profile);
    let known = Extension::known_names();
    text.list("extensions", &headset.extensions, |name| known.contains(&name.as_str()));
    headset.views.iter().for_each(|view| text.view(view));
    text.0
}

/// To four places, so that an angle from a file is written as it was read.
fn degrees(radians: f32) -> f32 {
    ((f64::from(radians).to_degrees() * 1e4).round() / 1e4) as f32 + 0.0
}

/// As `f32`s print, which is shorter than the `f64`s that TOML would make of them.
fn numbers(values: &[f32]) -> String {
    format!("{values:?}").to_lowercase()
}

fn value(value: impl Serialize) -> toml::Value {
    toml::Value::try_from(value).expect("strings, numbers and lists of them are TOML")
}

struct Text(String);

impl Text {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.0, "{line}").expect("a string takes any text");
    }

    fn key(&mut self, key: &str, given: impl Serialize) {
        self.line(format_args!("{key} = {}", value(given)));
    }

    fn numbers(&mut self, key: &str, values: &[f32]) {
        self.line(format_args!("{key} = {}", numbers(values)));
    }

    /// An item that the reader would refuse is kept as a comment.
    fn list<T>(&mut self, key: &str, items: &[T], is_known: impl Fn(&T) -> bool)
    where
        T: Serialize + std::fmt::Debug,
    {
        self.line(format_args!("{key} = ["));
        for item in items {
            if is_known(item) {
                self.line(format_args!("    {},", value(item)));
            } else {
                self.line(format_args!("    # {item:?} is not simulated"));
            }
        }
        self.line(format_args!("]"));
    }

    fn view(&mut self, view: &View) {
        self.line(format_args!("\n[[views]]"));
        self.numbers("fov", &view.fov.angles().map(degrees));
        self.key("size", view.size);
        let max_side = |axis: usize| view.max_size[axis].min(MAX_SIDE).max(view.size[axis]);
        self.key("max_size", [0, 1].map(max_side));
        self.numbers("position", &view.pose.position);
        let turns: [f32; 3] = view.pose.rotation().normalize().to_euler(EulerRot::YXZ).into();
        let [cant, pitch, roll] = turns.map(degrees);
        self.line(format_args!("cant = {cant:?}"));
        if pitch.abs().max(roll.abs()) > NEGLIGIBLE {
            self.line(format_args!("# {pitch} degrees of pitch and {roll} of roll are left out"));
        }
        match &view.hidden {
            HiddenArea::Share(share) => self.line(format_args!("hidden_share = {share:?}")),
            HiddenArea::Mesh(mesh) => {
                self.line(format_args!("hidden_triangles = ["));
                for triangle in mesh.indices.chunks(3) {
                    // A corner that is missing is written as one that the reader refuses.
                    let corner = |&index: &u32| {
                        numbers(mesh.vertices.get(index as usize).unwrap_or(&[f32::NAN; 2]))
                    };
                    let corners: Vec<_> = triangle.iter().map(corner).collect();
                    self.line(format_args!("    {},", corners.join(", ")));
                }
                self.line(format_args!("]"));
            }
        }
    }
}
