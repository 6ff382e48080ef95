//! The sky, whose clouds are octaves of one repeating texture of value noise.

use super::TONE_CURVE;
use crate::{Pass, PassContext, PassSetup, PassType, PipelineCache, Prepare, Result, Scope, Work};
use glam::Vec2;
use rhi::{
    BindGroup, Binding, BindingKind, Encoder, Format, ImageUsage, RenderPass, SamplerDescriptor,
    Shader, TextureDescriptor, Wrap,
};

const CELLS: usize = 32;
/// Enough that linear filtering shows no creases.
const SIDE: usize = 512;

struct SkyPass {
    shader: Shader,
    pipelines: PipelineCache,
    noise: Option<BindGroup>,
}

pub(super) fn kind() -> PassType {
    let kind = PassType::new("SkyPass", Scope::View, Work::ColorAndDepth, |setup| {
        let wgsl = [include_str!("../shaders/sky.wgsl"), TONE_CURVE, &cloud_density(setup)];
        Ok(SkyPass {
            shader: setup.shader(&wgsl.concat())?,
            pipelines: PipelineCache::default(),
            noise: None,
        })
    });
    kind.fills_background().lit().flag("tone_map", false).integer("cloud_octaves", 5, 0..=8)
}

/// WGSL for the sum of the octaves, with no loop and each one's constants worked out.
fn cloud_density(setup: &PassSetup<'_>) -> String {
    const STEP: Vec2 = Vec2::new(1.7, 1.2);
    let (mut turn, mut shift, mut weight) = (Vec2::X, Vec2::ZERO, 0.55);
    let (mut sum, mut mean) = (String::new(), 0.5);
    let mut left = setup.option("cloud_octaves").unwrap_or_default() as u32;
    while left > 0 {
        let (count, channel, share) =
            if left % 2 == 1 { (1, 'r', weight) } else { (2, 'g', 1.5 * weight) };
        let ([x, y], [u, v]) = (turn.to_array(), shift.to_array());
        sum += &format!(
            " + {share:?} * octaves(point, vec2f({x:?}, {y:?}), vec2f({u:?}, {v:?})).{channel}"
        );
        (mean, left) = (mean - share / 2.0, left - count);
        for _ in 0..count {
            (turn, shift) = (STEP.rotate(turn), STEP.rotate(shift) + 7.3 / CELLS as f32);
            weight /= 2.0;
        }
    }
    format!(
        "const NOISE_CELLS = {CELLS}.0;
        fn cloud_density(point: vec2f, bias: f32) -> f32 {{ return bias + {mean:?}{sum}; }}"
    )
}

/// One octave from 0 to 255, row by row. Integer hashing gives the same clouds on every machine.
fn value_noise<const TEXELS_PER_CELL: usize>() -> Vec<f32> {
    let cells = SIDE / TEXELS_PER_CELL;
    let lattice = |x: usize, y: usize| {
        let [x, y] = [x, y].map(|it| ((it + cells / 2) % cells).wrapping_sub(cells / 2) as u32);
        let hash = x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77);
        (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d) as f32 / u32::MAX as f32 * 255.0
    };
    let blends: [f32; TEXELS_PER_CELL] = std::array::from_fn(|texel| {
        let part = (texel as f32 + 0.5) / TEXELS_PER_CELL as f32;
        part * part * (3.0 - 2.0 * part)
    });
    let between = |from: f32, to: f32| blends.map(|blend| from + (to - from) * blend);
    let mut texels = Vec::with_capacity(SIDE * SIDE);
    for row in 0..cells {
        let columns: Vec<_> =
            (0..=cells).map(|it| between(lattice(it, row), lattice(it, row + 1))).collect();
        for y in 0..TEXELS_PER_CELL {
            columns.windows(2).for_each(|pair| texels.extend(between(pair[0][y], pair[1][y])));
        }
    }
    texels
}

fn upload_noise(encoder: &mut Encoder) -> Result<BindGroup> {
    let (coarse, fine) = (value_noise::<{ SIDE / CELLS }>(), value_noise::<{ SIDE / CELLS / 2 }>());
    let texel = |(coarse, fine): (f32, f32)| {
        [(coarse + 0.5) as u8, ((2.0 * coarse + fine) / 3.0 + 0.5) as u8]
    };
    let texels: Vec<_> = coarse.into_iter().zip(fine).map(texel).collect();
    let (device, usage) = (encoder.device().clone(), ImageUsage::SAMPLED | ImageUsage::COPY_DST);
    let texture = device.create_texture(&TextureDescriptor::new(
        "noise",
        Format::Rg8Unorm,
        [SIDE as u32; 2],
        usage,
    ))?;
    encoder.write_texture(&texture, 0, 0, texels.as_flattened())?;
    let sampler = device.create_sampler(&SamplerDescriptor::default().wrap([Wrap::Repeat; 2]))?;
    Ok(device
        .create_bind_group("noise", &[Binding::Texture(&texture), Binding::Sampler(&sampler)])?)
}

impl Pass for SkyPass {
    fn prepare(&mut self, frame: &mut Prepare<'_>) -> Result<()> {
        if self.noise.is_none() {
            self.noise = Some(upload_noise(frame.encoder)?);
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        let noise = self.noise.as_ref().filter(|_| !context.see_through);
        if noise.is_none() && !self.pipelines.is_due(context) {
            return Ok(());
        }
        let groups =
            [context.groups[0], context.groups[1], &[BindingKind::Texture, BindingKind::Sampler]];
        let pipeline = self.pipelines.get(
            context,
            (),
            &context.pipeline(&self.shader).groups(&groups).constants_size(8),
        )?;
        if let Some(noise) = noise {
            context.bind(pass, pipeline);
            pass.set_bind_group(2, noise, &[]);
            pass.set_constants(&context.rect.extent.map(|side| side as f32));
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }
}
