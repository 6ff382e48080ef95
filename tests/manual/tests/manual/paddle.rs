//! The test that docs/testing.md shows, and the little game that it tests.

use std::time::Duration;

use system_tests::{Rig, Setup};
use xr_interface as xr;

testing_a_first_test!();

/// A red paddle in the right hand, which vibrates when its trigger is pulled.
struct Game {
    engine: Rig,
    trigger: xr::Action<f32>,
    haptic: xr::Action<xr::Haptic>,
}

impl Game {
    fn start(sim: &Simulator) -> Self {
        let mut engine = Setup::new(sim.headset()).with_gpu().build_on(sim.clone());
        let actions = engine.xr.declare_actions(&xr::ActionMap::standard()).unwrap();
        let right = xr::Hand::Right;
        let grip = actions.get_for::<xr::Pose>("standard/grip", right).unwrap();
        let shape = xr::LayerShape::Quad { size: [0.1, 0.1] };
        let mut paddle = xr::LayerPlacement::new(shape, xr::Pose::IDENTITY);
        paddle.anchor = xr::LayerAnchor::Space(engine.xr.create_space(grip.into()).unwrap());
        let paddle = engine.xr.create_layer(&xr::LayerDescriptor::new([4, 4], paddle)).unwrap();
        engine.renderer.layers.push((paddle, [1.0, 0.0, 0.0, 1.0]));
        engine.start();
        let trigger = actions.get_for("standard/trigger", right).unwrap();
        Self { engine, trigger, haptic: actions.get_for("standard/haptic", right).unwrap() }
    }

    fn run_frame(&mut self) {
        if self.engine.frame().action(self.trigger).just_pressed {
            let pulse = xr::Vibration::new(0.8, Duration::from_millis(30));
            self.engine.xr.vibrate(self.haptic, pulse).unwrap();
        }
    }
}
