//! The text that `cargo xr info` prints.

use std::io::{Result, Write};

use xr_sim::{Format, Headset, View};

/// A title, and beside it each item on a line of its own.
pub(super) fn row(
    out: &mut dyn Write,
    mut title: &str,
    items: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<()> {
    for item in items {
        writeln!(out, "{:<16}{}", std::mem::take(&mut title), item.as_ref())?;
    }
    if title.is_empty() { Ok(()) } else { writeln!(out, "{title:<16}none") }
}

pub(super) fn runtime(
    out: &mut dyn Write,
    runtime: &openxr::InstanceProperties,
    layers: &[String],
    extensions: &[String],
) -> Result<()> {
    row(out, "Runtime", [format!("{} {}", runtime.runtime_name, runtime.runtime_version)])?;
    row(out, "API layers", layers)?;
    row(out, "Extensions", extensions)
}

pub(super) fn headset(out: &mut dyn Write, headset: &Headset) -> Result<()> {
    let rates: Vec<_> = headset.refresh_rates.iter().map(f32::to_string).collect();
    row(out, "Views", headset.views.iter().map(view))?;
    row(out, "Refresh rates", [format!("{} Hz", rates.join(", "))])?;
    row(out, "Colour formats", headset.color_formats.iter().map(format))?;
    row(out, "Depth formats", headset.depth_formats.iter().map(format))?;
    row(out, "Blend modes", headset.blend_modes.iter().map(|mode| format!("{mode:?}")))?;
    row(out, "Controllers", &headset.controllers)?;
    row(out, "Play area", headset.play_area.map(|[width, depth]| format!("{width} x {depth} m")))
}

fn view(view: &View) -> String {
    let View { size: [width, height], max_size: [max_width, max_height], fov, .. } = view;
    let [left, right, down, up] = [fov.left, fov.right, fov.down, fov.up].map(f32::to_degrees);
    format!(
        "{width} x {height} (up to {max_width} x {max_height}), {left:.1} to {right:.1} degrees \
         across, {down:.1} to {up:.1} up, {:.1} mm right",
        view.pose.position[0] * 1000.0
    )
}

fn format(format: &Format) -> String {
    match *format {
        Format::Unknown(code) => format!("VkFormat {:?}", ash::vk::Format::from_raw(code as i32)),
        known => format!("{known:?}"),
    }
}
