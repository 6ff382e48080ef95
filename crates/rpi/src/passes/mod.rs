//! The built-in pass types.

mod cube;
mod full_screen;
mod kernel;
mod mesh;
mod particles;
mod skinning;
mod sky;
mod text;
mod ui;

pub(crate) use mesh::{MESH, VERTICES};
pub(crate) use text::{Panel, TextPainter};

use crate::{
    Pass, PassContext, PassType, Scope, Work,
    graph::{BEGIN, END},
};
use kernel::Kernel;
use std::ops::Range;

pub(crate) const SHADOW: &str = "ShadowPass";

/// What the built-in passes' buffers hold.
const SKINNED_VERTICES: &str = "skinned vertices";
const PARTICLES: &str = "particles";

/// WGSL that turns the scene's light into what a display shows.
const TONE_CURVE: &str = include_str!("../shaders/tone_curve.wgsl");

pub(crate) fn built_in() -> Vec<PassType> {
    vec![
        boundary(BEGIN),
        boundary(END),
        full_screen::copy(),
        cube::kind(),
        skinning::kind(),
        mesh::shadow(),
        mesh::forward(),
        mesh::transparent(),
        sky::kind(),
        particles::simulation(),
        particles::drawing(),
        full_screen::tone_mapping(),
        ui::kind(),
    ]
}

/// The renderer acquires every group's images before it records and releases them after its one
/// submit, so these passes record nothing where they stand.
fn boundary(name: &'static str) -> PassType {
    struct Boundary;
    impl Pass for Boundary {}
    PassType::new(name, Scope::View, Work::Boundary, |_| Ok(Boundary))
}

/// Calls `draw` for all of the instances at once, or for each if the settings ask for that.
fn draw_instances(context: &PassContext<'_>, all: Range<u32>, mut draw: impl FnMut(Range<u32>)) {
    if context.settings.draw_per_object && context.node.kind.scope == Scope::View {
        all.for_each(|instance| draw(instance..instance + 1));
    } else {
        draw(all);
    }
}
