//! A small engine on wgpu 31: blocks, hands, submitted depth, and a sign that is uploaded to a
//! layer. The window, the loop and recovery are `xr-wgpu`'s.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.

mod blocks;

use anyhow::Result;
use glam::Quat;
use xr_interface::{
    Action, ActionMap, Hand, LatchMargin, LayerDescriptor, LayerPlacement, LayerShape, Pose,
    SpaceId,
};
use xr_launch::{Launch, NoFlags};
use xr_wgpu::wgpu31::{App, Config, Target, wgpu};
use xr_wgpu::{Setup, Tick};

use crate::blocks::{Block, BlockPass};

/// Runs until the launch's frames are drawn, or it is told to quit.
pub fn run(launch: Launch, _: NoFlags) -> Result<()> {
    let mut config = Config::new(BlockPass::new);
    config.late_latch = Some(LatchMargin::default());
    xr_wgpu::wgpu31::run(&launch, config, |setup| Scene::new(&launch, setup))
}

#[derive(Default)]
struct Scene {
    /// Each grip and trigger.
    hands: Vec<(SpaceId, Action<f32>)>,
    angle: f32,
    blocks: Vec<Block>,
}

impl Scene {
    fn new(launch: &Launch, setup: &mut Setup) -> Result<Self> {
        let quad = LayerShape::Quad { size: [0.6, 0.3] };
        let placement = LayerPlacement::new(quad, Pose::at([0.7, 1.9, -2.0]));
        let mut sign = LayerDescriptor::new([128, 64], placement);
        sign.is_static = true;
        setup.add_layer(&sign)?;

        let mut scene = Self::default();
        if let Some(xr) = setup.xr() {
            let map = launch.action_map(None)?.unwrap_or_else(ActionMap::standard);
            let actions = xr.declare_actions(&map)?;
            for hand in Hand::BOTH {
                let grip = xr.create_space(actions.get_for("standard/grip", hand)?.into())?;
                scene.hands.push((grip, actions.get_for("standard/trigger", hand)?));
            }
        }
        Ok(scene)
    }
}

impl App for Scene {
    type Renderer = BlockPass;

    fn update(&mut self, tick: &mut Tick) {
        self.angle += tick.delta.as_secs_f32();
        let spinning = Pose::new([0.0, 1.5, -2.0], Quat::from_rotation_y(self.angle));
        self.blocks.clear();
        self.blocks.extend([
            Block::new(spinning, [0.4; 3], [0.9, 0.02, 0.02]),
            Block::new(Pose::at([0.0, 1.0, -3.0]), [1.5, 2.0, 0.2], [0.02, 0.7, 0.02]),
            Block::new(Pose::at([0.0, -0.05, -1.0]), [6.0, 0.1, 6.0], [0.02, 0.05, 0.5]),
        ]);
        let Some(frame) = tick.frame else { return };
        for &(grip, trigger) in self.hands.iter().filter(|hand| frame.space(hand.0).is_valid()) {
            let color = [1.0, 1.0, 1.0 - frame.action(trigger).value];
            self.blocks.push(Block::new(frame.space(grip).pose, [0.06; 3], color));
        }
    }

    fn draw(&self, pass: &mut BlockPass, target: &mut Target) {
        match target.layer {
            Some(_) => upload_sign(target),
            None => pass.record(target, &self.blocks),
        }
    }
}

/// Magenta with a white border, which reads the same in every 8-bit format.
fn upload_sign(target: &Target) {
    let texture = target.color.texture();
    let (width, height) = (texture.width(), texture.height());
    let pixel = |x: u32, y: u32| {
        let is_border = x.min(y).min(width - 1 - x).min(height - 1 - y) < 4;
        [255, if is_border { 255 } else { 0 }, 255, 255]
    };
    let pixels: Vec<u8> = (0..width * height).flat_map(|i| pixel(i % width, i / width)).collect();
    let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    target.gpu.queue().write_texture(texture.as_image_copy(), &pixels, rows, texture.size());
}
