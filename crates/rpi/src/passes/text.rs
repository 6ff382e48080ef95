//! Draws panels of monospaced text, in the world or on a window.

use super::TONE_CURVE;
use crate::{
    Label, PassContext, PassSetup, PipelineCache, Result, pass::GrowingBuffer, renderer::Anchors,
    world::upload_with_mips,
};
use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec2, Vec3};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use rhi::{
    BindGroup, Binding, BindingKind, Blend, Cull, Encoder, Format, RenderPass, SamplerDescriptor,
    Shader, Topology, VertexFormat, VertexLayout,
};
use std::ops::RangeInclusive;
use xr_interface::Pose;

const WEIGHT: FontWeight = FontWeight::Bold;
const HEIGHT: RasterHeight = RasterHeight::Size32;
const GLYPH: [usize; 2] = [get_raster_width(WEIGHT, HEIGHT), HEIGHT.val()];
const CHARACTERS: RangeInclusive<char> = ' '..='~';
/// The atlas's columns and rows, as in the shader.
const CELLS: [usize; 2] = [16, 6];

/// In lines: the width of a character, and the panel's margin.
const ADVANCE: f32 = GLYPH[0] as f32 / GLYPH[1] as f32;
const MARGIN: Vec2 = Vec2::new(0.45, 0.2);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Quad {
    corner: Vec3,
    glyph: f32,
    across: Vec3,
    down: Vec3,
    color: [f32; 4],
    anchor: u32,
}

const ATTRIBUTES: &[(u32, VertexFormat, u32)] = &[
    (0, VertexFormat::Float32x4, 0),
    (1, VertexFormat::Float32x3, 16),
    (2, VertexFormat::Float32x3, 28),
    (3, VertexFormat::Float32x4, 40),
    (4, VertexFormat::Uint32, 56),
];

pub(crate) struct Panel<'a> {
    pub text: &'a str,
    /// From a frame at the panel's centre, in which a line is one unit high.
    pub transform: Affine3A,
    pub color: [f32; 3],
    pub background: [f32; 4],
    pub anchor: u32,
}

impl<'a> Panel<'a> {
    /// The anchor of a panel whose transform leads to clip space.
    pub(crate) const ON_SCREEN: u32 = u32::MAX;

    pub(crate) fn of(label: &'a Label, anchors: &mut Anchors) -> Self {
        Self {
            text: &label.text,
            transform: Self::placed(label.pose, label.line_height),
            color: label.color,
            background: label.background,
            anchor: anchors.slot(label.attached_to),
        }
    }

    /// The transform of a panel in the world.
    pub(crate) fn placed(pose: Pose, line_height: f32) -> Affine3A {
        let rotation = Quat::from_array(pose.orientation);
        Affine3A::from_rotation_translation(rotation, pose.position.into())
            * Affine3A::from_scale(Vec3::splat(line_height))
    }

    /// The width and height, in lines, of the panel for some text.
    pub(crate) fn size(text: &str) -> Vec2 {
        let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        Vec2::new(columns as f32 * ADVANCE, text.lines().count() as f32) + 2.0 * MARGIN
    }
}

pub(crate) struct TextPainter {
    /// The text is tested against depth and writes it, in a pass that has the option `tone_map`.
    in_scene: bool,
    quads: Vec<Quad>,
    buffer: GrowingBuffer,
    atlas: Option<BindGroup>,
    shader: Option<Shader>,
    pipelines: PipelineCache,
}

impl Default for TextPainter {
    fn default() -> Self {
        Self {
            in_scene: false,
            quads: Vec::new(),
            buffer: GrowingBuffer::instances("text"),
            atlas: None,
            shader: None,
            pipelines: PipelineCache::default(),
        }
    }
}

impl TextPainter {
    pub(crate) fn in_scene() -> Self {
        Self { in_scene: true, ..Self::default() }
    }

    /// Lays out and uploads the frame's text.
    pub(crate) fn prepare<'a>(
        &mut self,
        encoder: &mut Encoder,
        panels: impl Iterator<Item = Panel<'a>>,
    ) -> Result<()> {
        self.quads.clear();
        panels.filter(|panel| !panel.text.is_empty()).for_each(|panel| self.lay_out(&panel));
        if self.atlas.is_none() && !self.quads.is_empty() {
            self.atlas = Some(upload_atlas(encoder)?);
        }
        self.buffer.reserve::<Quad>(encoder.device(), self.quads.capacity())?;
        self.buffer.map(encoder, self.quads.len())?.copy_from_slice(&self.quads);
        Ok(())
    }

    fn lay_out(&mut self, panel: &Panel<'_>) {
        let size = Panel::size(panel.text);
        let quad = |from_top_left: Vec2, extent: Vec2, glyph, color| {
            let Vec2 { x, y } = from_top_left - size / 2.0;
            Quad {
                corner: panel.transform.transform_point3(Vec3::new(x, -y, 0.0)),
                glyph,
                across: panel.transform.transform_vector3(Vec3::X * extent.x),
                down: panel.transform.transform_vector3(Vec3::NEG_Y * extent.y),
                color,
                anchor: panel.anchor,
            }
        };
        self.quads.reserve(panel.text.len() + 1);
        self.quads.push(quad(Vec2::ZERO, size, -1.0, panel.background));
        let color = Vec3::from(panel.color).extend(1.0).to_array();
        for (row, line) in panel.text.lines().enumerate() {
            for (column, character) in line.chars().enumerate().filter(|c| !c.1.is_whitespace()) {
                let shown = if CHARACTERS.contains(&character) { character } else { '?' };
                let glyph = u32::from(shown) - u32::from(*CHARACTERS.start());
                let place = MARGIN + Vec2::new(column as f32 * ADVANCE, row as f32);
                self.quads.push(quad(place, Vec2::new(ADVANCE, 1.0), glyph as f32, color));
            }
        }
    }

    pub(crate) fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        context: &PassContext<'_>,
    ) -> Result<()> {
        if self.quads.is_empty() && !self.pipelines.is_due(context) {
            return Ok(());
        }
        let own = context.groups.len() as u32;
        let shader = match &mut self.shader {
            Some(shader) => shader,
            empty => {
                let (text, in_scene) = (include_str!("../shaders/text.wgsl"), self.in_scene);
                let untouched = if in_scene { "" } else { "const TONE_MAP = false;" };
                empty.insert(PassSetup::of(context).shader(&format!(
                    "{text}{TONE_CURVE}{untouched} const IN_SCENE = {in_scene}; const ATLAS = {own};"
                ))?)
            }
        };
        let mut groups: ArrayVec<_, 3> = context.groups.iter().copied().collect();
        groups.push(&[BindingKind::Texture, BindingKind::Sampler]);
        let buffers = [VertexLayout::new(size_of::<Quad>() as u32, ATTRIBUTES).per_instance(true)];
        let descriptor = context
            .pipeline(shader)
            .groups(&groups)
            .vertex_buffers(&buffers)
            .topology(Topology::TriangleStrip)
            .fragment(if self.in_scene { "fragment_in_scene" } else { "fragment" })
            .cull(Cull::Back)
            .depth_write(self.in_scene)
            .blend(Blend::Premultiplied);
        let pipeline = self.pipelines.get(context, (), &descriptor)?;
        let (Some(atlas), Some(quads), false) =
            (&self.atlas, self.buffer.get(), self.quads.is_empty())
        else {
            return Ok(());
        };
        context.bind(pass, pipeline);
        pass.set_bind_group(own, atlas, &[]);
        pass.set_vertex_buffer(0, quads, 0);
        pass.draw(0..4, 0..self.quads.len() as u32);
        Ok(())
    }
}

fn upload_atlas(encoder: &mut Encoder) -> Result<BindGroup> {
    let [width, height] = [0, 1].map(|axis| 2 * GLYPH[axis] * CELLS[axis]);
    let mut texels = vec![0; width * height];
    for (index, character) in CHARACTERS.enumerate() {
        let Some(raster) = get_raster(character, WEIGHT, HEIGHT) else { continue };
        let cell = [index % CELLS[0], index / CELLS[0]];
        let [left, top] = [0, 1].map(|axis| (4 * cell[axis] + 1) * GLYPH[axis] / 2);
        for (row, pixels) in texels.chunks_mut(width).skip(top).zip(raster.rows()) {
            row[left..left + pixels.len()].copy_from_slice(pixels);
        }
    }
    let extent = [width as u32, height as u32];
    let texture = upload_with_mips(encoder, "font", Format::R8Unorm, extent, &texels)?;
    let device = encoder.device();
    let sampler = device.create_sampler(&SamplerDescriptor::default().anisotropy(4))?;
    Ok(device
        .create_bind_group("font", &[Binding::Texture(&texture), Binding::Sampler(&sampler)])?)
}
