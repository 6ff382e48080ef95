//! The test that docs/testing.md shows, and the little game that it tests.

use std::time::Duration;

use system_tests::{Rig, Setup};
use xr_interface as xr;
use xr_sim::{Button, Hand, Headset, Pose, Simulator};

#[test]
fn the_paddle_follows_the_hand_and_buzzes_when_the_trigger_is_pulled() {
    let sim = Simulator::new(Headset::quest2().scaled(0.1));
    let mut game = Game::start(&sim);

    let place = [-0.1, 1.7, -0.5];
    sim.set_pose(Hand::Right, Pose::at(place));
    sim.press(Hand::Right, Button::Trigger);
    sim.keep_pictures(true);
    game.run_frame();

    for eye in sim.pictures().unwrap() {
        assert_eq!(eye.color_toward(place), Some([255, 0, 0]));
        assert_ne!(eye.color_toward([0.2, 1.3, -0.45]), Some([255, 0, 0]));
    }
    let [pulse] = sim.take_haptics()[..] else { panic!("expected one pulse") };
    assert_eq!((pulse.hand, pulse.amplitude), (Hand::Right, 0.8));
    sim.assert_no_violations();
}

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

#[test]
fn the_manual_shows_that_very_test() {
    let lines = |text: &'static str| text.lines().collect::<Vec<_>>();
    let source = lines(include_str!("first_test.rs"));
    let start = source.iter().position(|&line| line == "#[test]").unwrap();
    let length = source[start..].iter().position(|&line| line == "}").unwrap();
    let test = &source[start..=start + length];
    let manual = lines(include_str!("../../../../docs/testing.md"));
    assert!(manual.windows(test.len()).any(|shown| shown == test));
}
