//! The rig on the controllers that people own, and in a seated space.

use anyhow::Result;
use xr_ecs::{glam::Vec3, *};
use xr_interface::{Hand, ReferenceSpace};
use xr_sim::{Button, Hand as SimHand, Headset, Simulator};

use crate::game::Game;
use crate::systems::{on_simulator, with_simulator};

/// The runtime falls back to the simple controller if the map lacks `profile`.
fn start_with(sim: &Simulator, profile: &str) -> Result<Game> {
    let profiles =
        [profile, "khr/simple_controller"].map(|it| format!("/interaction_profiles/{it}"));
    sim.set_headset(|headset| headset.controllers = profiles.to_vec());
    let game = Game::start(on_simulator(sim)?, None)?;
    assert_eq!(game.xr.interaction_profile(Hand::Right.path()).as_ref(), Some(&profiles[0]));
    Ok(game)
}

fn has_turned(game: &Game) -> bool {
    game.get::<WorldPose>(game.rig.origin).forward().x > 0.4
}

#[test]
fn sticks_of_other_makers_turn_the_user_and_bare_hands_grab_without_selecting() -> Result<()> {
    let extensions = [
        "XR_BD_controller_interaction",
        "XR_HTC_vive_focus3_controller_interaction",
        "XR_KHR_generic_controller",
        "XR_EXT_hand_interaction",
    ];
    with_simulator(extensions.into_iter().fold(Headset::bare(), Headset::with_extension), |sim| {
        for profile in
            ["bytedance/pico4_controller", "htc/vive_focus3_controller", "khr/generic_controller"]
        {
            sim.set_thumbstick(SimHand::Right, [0.0; 2]);
            let mut game = start_with(sim, profile)?;
            sim.set_thumbstick(SimHand::Right, [1.0, 0.0]);
            game.until(profile, has_turned)?;
        }

        let mut game = start_with(sim, "ext/hand_interaction_ext")?;
        let right = *game.controls.hand(Hand::Right);
        sim.press(SimHand::Right, Button::Squeeze);
        game.until("the grasp", |game| game.action(right.squeeze).pressed)?;
        assert!(!game.action(right.trigger).pressed);
        assert!(game.get::<Tracking>(game.rig.aims[1]).is_valid());
        sim.press(SimHand::Right, Button::Trigger);
        game.until("the pinch", |game| game.action(right.trigger).pressed)
    })
}

#[test]
fn a_trackpad_turns_the_user_only_when_it_is_clicked() -> Result<()> {
    with_simulator(Headset::index(), |sim| {
        let mut game = start_with(sim, "htc/vive_controller")?;
        let pad = game.controls.hand(Hand::Right).thumbstick;
        sim.set_trackpad(SimHand::Right, [0.9, 0.0]);
        game.until("the thumb", |game| game.action(pad).pressed)?;
        assert!(!has_turned(&game));
        sim.press(SimHand::Right, Button::Trackpad);
        game.until("the turn", has_turned)
    })
}

#[test]
fn a_seated_user_keeps_their_height_above_the_floor_through_a_teleport() -> Result<()> {
    with_simulator(Headset::quest2(), |sim| {
        let mut game = Game::start_in(ReferenceSpace::Local, on_simulator(sim)?, None)?;
        let (rig, floor) = (game.rig, Bounds::Box(Vec3::new(50.0, 0.5, 50.0)));
        game.world.spawn((WorldPose::at([0.0, -0.5, 0.0]), floor, TeleportSurface));
        game.world.entity_mut(rig.origin).insert(WorldPose::at([0.0, 1.2, 0.0]));
        game.until("the seat", |game| game.is_at(rig.camera, [0.0, 1.2, 0.0]))?;

        sim.set_thumbstick(SimHand::Left, [0.0, 1.0]);
        game.until("a target", |game| game.get::<Teleporter>(rig.aims[0]).target().is_some())?;
        sim.set_thumbstick(SimHand::Left, [0.0; 2]);
        game.until("the move", |game| game.get::<WorldPose>(rig.camera).position.z < -2.0)?;
        assert!((game.get::<WorldPose>(rig.camera).position.y - 1.2).abs() < 0.01);
        Ok(())
    })
}
