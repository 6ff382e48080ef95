//! Squeeze near the cube to pick it up. The sign lights up while you hold it. It is a layer,
//! which the headset shows and the window does not.

mod renderer;

use anyhow::Result;
use xr_interface::{Action, FrameState, Hand, LatchMargin, Pose, SpaceId};
use xr_interface::{LayerDescriptor, LayerId, LayerPlacement, LayerShape};
use xr_launch::{Launch, NoFlags};
use xr_wgpu::wgpu30::{App, Config, Target};
use xr_wgpu::{Setup, Tick};

use renderer::{Block, Renderer};

xr_launch::android_main!("my-game", run);

const SIGN: [&str; 5] =
    [" ## ##   #  ## ", "#   # # # # # #", "# # ##  ### ## ", "# # # # # # # #", " ## # # # # ## "];

/// Plays until the window is closed or the runtime ends the game.
pub fn run(launch: Launch, _: NoFlags) -> Result<()> {
    let mut config = Config::new(Renderer::new);
    config.late_latch = Some(LatchMargin::default());
    xr_wgpu::wgpu30::run(&launch, config, Game::new)
}

struct Game {
    hands: Vec<(SpaceId, Action<f32>)>,
    cube: Pose,
    /// The hand that holds the cube, and where the cube is in it.
    holder: Option<(SpaceId, Pose)>,
    sign: LayerId,
}

impl Game {
    fn new(setup: &mut Setup) -> Result<Self> {
        let mut hands = Vec::new();
        let actions = setup.declare_actions(include_str!("../actions.toml"))?;
        if let Some((xr, actions)) = setup.xr().zip(actions) {
            for hand in Hand::BOTH {
                let grip = xr.create_space(actions.get_for("game/grip", hand)?.into())?;
                hands.push((grip, actions.get_for("game/grab", hand)?));
            }
        }
        let quad = LayerShape::Quad { size: [0.8, 0.4] };
        let placement = LayerPlacement::new(quad, Pose::at([0.0, 1.8, -2.0]));
        let sign = setup.add_layer(&LayerDescriptor::new([360, 180], placement))?;
        Ok(Self { hands, cube: Pose::at([0.0, 1.25, -0.5]), holder: None, sign })
    }

    fn follow_hands(&mut self, frame: &FrameState) {
        for &(grip, grab) in &self.hands {
            let (hand, grab) = (frame.space(grip), frame.action(grab));
            if grab.just_pressed && hand.is_valid() && hand.pose.distance(self.cube) < 0.15 {
                self.holder = Some((grip, hand.pose.inverse() * self.cube));
            }
            match self.holder.filter(|&(holder, _)| holder == grip) {
                Some((_, offset)) if grab.pressed && hand.is_valid() => {
                    self.cube = hand.pose * offset
                }
                Some(_) => self.holder = None,
                None => {}
            }
        }
    }
}

impl App for Game {
    type Renderer = Renderer;

    fn update(&mut self, tick: &mut Tick) {
        let was_held = self.holder.is_some();
        tick.frame.inspect(|frame| self.follow_hands(frame));
        if self.holder.is_some() != was_held {
            tick.redraw(self.sign);
        }
    }

    fn draw(&self, renderer: &mut Renderer, target: &mut Target) {
        let mut blocks = Vec::new();
        if target.layer == Some(self.sign) {
            let ink = if self.holder.is_some() { [1.0, 0.8, 0.0] } else { [1.0; 3] };
            for (y, row) in SIGN.iter().enumerate() {
                for (x, _) in row.match_indices('#') {
                    let place = Pose::at([(x as f32 - 7.0) * 0.1, (2.0 - y as f32) * 0.2, 0.0]);
                    blocks.push(Block::new(place, [0.1, 0.2, 0.1], ink));
                }
            }
            return renderer.draw(target, [0.01, 0.01, 0.02], &blocks);
        }
        blocks.push(Block::new(Pose::at([0.0, -0.05, 0.0]), [10.0, 0.1, 10.0], [0.1, 0.2, 0.1]));
        blocks.push(Block::new(Pose::at([0.0, 0.6, -0.5]), [0.3, 1.2, 0.3], [0.3, 0.3, 0.35]));
        blocks.push(Block::new(self.cube, [0.1; 3], [0.9, 0.03, 0.03]));
        let hands = self.hands.iter().filter_map(|&(grip, _)| Some(target.frame?.space(grip)));
        for hand in hands.filter(|hand| hand.is_valid()) {
            blocks.push(Block::new(hand.pose, [0.04, 0.04, 0.1], [0.9; 3]));
        }
        renderer.draw(target, [0.2, 0.35, 0.6], &blocks);
    }
}
