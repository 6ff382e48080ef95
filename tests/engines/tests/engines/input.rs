//! What the user does arrives through actions and ECS, and what the world does goes back.

use std::time::Duration;

use anyhow::{Context, Result};
use xr_ecs::{bevy_ecs::message::Messages, glam::Vec3, *};
use xr_interface::{ActionMap, Event, Hand, HandJoint, ResultCode, Vibration};
use xr_lab::{Devices, MonadoOptions, with_monado};
use xr_sim::{Button, Device, Headset, Loss, Simulator};

use crate::game::Game;
use crate::systems::{XR, on_monado, on_simulator, with_simulator};

/// Changes what the user does, on either runtime.
type Act<'a> = &'a mut dyn FnMut(&dyn Fn(&mut Devices)) -> Result<()>;

fn simulated_user(sim: &Simulator) -> impl FnMut(&dyn Fn(&mut Devices)) -> Result<()> {
    let pose = |pose: xr_lab::Pose| {
        xr_sim::Pose::at([pose.position[0], pose.position[1], pose.position[2]])
    };
    let mut devices = Devices::default();
    move |change| {
        change(&mut devices);
        sim.set_pose(Device::Head, pose(devices.head));
        for (hand, state) in
            [(xr_sim::Hand::Left, devices.left), (xr_sim::Hand::Right, devices.right)]
        {
            sim.set_pose(hand, pose(state.pose));
            sim.set_value(hand, Button::Trigger, state.trigger);
            sim.set_value(hand, Button::Squeeze, state.squeeze);
            sim.set_thumbstick(hand, state.thumbstick);
            sim.set_fingers(hand, state.hand_tracking.then_some(state.finger_curls));
        }
        Ok(())
    }
}

fn input_arrives(xr: XR, act: Act) -> Result<()> {
    let mut game = Game::start(xr, None)?;
    let rig = game.rig;
    let [left, right] = Hand::BOTH.map(|hand| *game.controls.hand(hand));

    act(&|user| user.right.trigger = 0.75)?;
    game.until("the trigger", |game| game.action(right.trigger).just_pressed)?;
    assert_eq!(game.action(right.trigger).value, 0.75);
    assert_eq!(game.action(left.trigger).value, 0.0);
    act(&|user| (user.right.trigger, user.left.thumbstick) = (0.0, [0.25, -0.5]))?;
    game.until("the release", |game| game.action(right.trigger).just_released)?;
    game.until("the thumbstick", |game| game.action(left.thumbstick).value == [0.25, -0.5])?;

    act(&|user| {
        user.head.position = [0.5, 1.7, 0.25];
        user.left.pose.position = [0.3, 1.2, -0.4];
    })?;
    game.until("the poses", |game| {
        game.is_at(rig.camera, [0.5, 1.7, 0.25]) && game.is_at(rig.grips[0], [0.3, 1.2, -0.4])
    })?;
    let [left_eye, right_eye] = game.get::<XRCamera>(rig.camera).views() else { panic!("views") };
    assert!(left_eye.pose.position[0] < 0.48 && right_eye.pose.position[0] > 0.52);

    let hand = game.world.spawn(TrackedHand::new(Hand::Left)).id();
    let reach = |game: &Game| {
        let joints = game.get::<TrackedHand>(hand).joints()?;
        let wrist = joints[HandJoint::Wrist].pose;
        assert!(wrist.distance(xr_interface::Pose::at([0.3, 1.2, -0.4])) < 0.2, "{wrist:?}");
        Some(joints[HandJoint::IndexTip].pose.distance(wrist))
    };
    act(&|user| user.left.hand_tracking = true)?;
    game.until("the joints", |game| reach(game).is_some())?;
    let straight = reach(&game).context("the hand went away")?;
    act(&|user| user.left.finger_curls = [1.0; 5])?;
    game.until("a fist", |game| reach(game).is_some_and(|curled| curled < 0.8 * straight))?;

    let ball = (WorldPose::at([0.3, 1.2, -0.45]), Bounds::Sphere(0.05), Grabbable::default());
    let ball = game.world.spawn(ball).id();
    act(&|user| user.left.squeeze = 1.0)?;
    game.until("the grab", |game| game.get::<Grabbable>(ball).holder().is_some())?;
    act(&|user| user.left.pose.position[1] = 1.5)?;
    game.until("the lift", |game| game.is_at(ball, [0.3, 1.5, -0.45]))?;

    act(&|user| user.right.thumbstick = [1.0, 0.0])?;
    game.until("the turn", |game| game.get::<WorldPose>(rig.camera).forward().x > 0.49)?;
    assert!(game.is_at(rig.camera, [0.5, 1.7, 0.25]));
    Ok(())
}

#[test]
fn triggers_sticks_poses_and_joints_arrive_from_the_simulator() -> Result<()> {
    with_simulator(Headset::quest3(), |sim| {
        input_arrives(on_simulator(sim)?, &mut simulated_user(sim))
    })
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn triggers_sticks_poses_and_joints_arrive_from_monado() -> Result<()> {
    with_monado(MonadoOptions::default(), |monado| {
        input_arrives(on_monado()?, &mut |change| monado.devices(change).map(drop))
    })
}

#[test]
fn the_origin_haptics_and_events_cross_over_and_outlive_a_session() -> Result<()> {
    with_simulator(Headset::quest2(), |sim| {
        let mut game = Game::start(on_simulator(sim)?, None)?;
        let (rig, right) = (game.rig, *game.controls.hand(Hand::Right));
        let mut origin = game.world.entity_mut(rig.origin);
        origin.insert(WorldPose::at(Vec3::X * 10.0));
        origin.get_mut::<XROrigin>().context("no origin")?.scale = 2.0;
        sim.press(xr_sim::Hand::Right, Button::Trigger);
        game.until("the move", |game| game.is_at(rig.camera, [10.0, 3.2, 0.0]))?;

        sim.lose_session(Loss::Announced);
        game.until("the loss", |game| {
            let events = game.world.resource::<Messages<XREvent>>();
            events.get_cursor().read(events).any(|event| matches!(event.0, Event::Lost(_)))
        })?;
        assert!(game.action(right.trigger).just_released);
        sim.set_pose(Device::Head, xr_sim::Pose::at([1.0, 1.0, 0.0]));
        game.until("the return", |game| game.action(right.trigger).pressed)?;
        assert!(game.is_at(rig.camera, [12.0, 2.0, 0.0]));

        let pulse = Vibration::new(0.5, Duration::from_secs(1));
        game.world.write_message(Vibrate::new(right.haptic, pulse));
        game.world.write_message(Vibrate::stop(right.haptic));
        game.step()?;
        let [felt] = &sim.take_haptics()[..] else { panic!("not one vibration") };
        assert_eq!((felt.hand, felt.amplitude, felt.stopped), (xr_sim::Hand::Right, 0.5, true));

        let space = game.get::<TrackedSpace>(rig.grips[0]).id();
        let now = xr_interface::Time(sim.now());
        assert!(game.xr.locate_space(space, now)?.is_valid());
        rig.despawn(&mut game.world);
        assert_eq!(ResultCode::of(&game.xr.locate_space(space, now)), ResultCode::Stale);
        Ok(())
    })
}

/// Each controller has a wrong path, or one that needs an extension, beside a right one.
const FLAWED_MAP: &str = r#"version = 1
[sets.game.actions]
fire = { type = "bool", users = ["/user/hand/right", "/user/vive_tracker_htcx/role/waist"] }
palm = { type = "pose" }

[bindings."/interaction_profiles/oculus/touch_controller"]
"game/fire" = ["/user/hand/right/input/x/click", "/user/hand/right/input/trigger"]
"game/palm" = ["/user/hand/right/input/palm_ext/pose"]
[bindings."/interaction_profiles/valve/index_controller"]
"game/fire" = ["Not a path", "/user/hand/right/input/trigger/value"]
[bindings."/interaction_profiles/khr/simple_controller"]
"game/fire" = ["/user/hand/right/input/trigger/value", "/user/hand/right/input/select/click"]
[bindings."/interaction_profiles/acme/wand"]
"game/fire" = ["/user/hand/right/input/trigger/value"]
"#;

fn a_flawed_map_works(xr: XR, profile: &str, act: Act) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, FLAWED_MAP)?;
    let map: ActionMap = xr.read_action_map(file.path())?;
    let mut game = Game::start(xr, Some(&map))?;
    let fire = game.controls.custom.as_ref().context("no handles")?.get::<bool>("game/fire")?;
    let trigger = game.controls.hand(Hand::Right).trigger;

    act(&|user| user.right.trigger = 1.0)?;
    game.until("both sets", |game| game.action(fire).value && game.action(trigger).pressed)?;
    assert_eq!(game.xr.interaction_profile(Hand::Right.path()).as_deref(), Some(profile));
    assert_eq!(game.xr.bound_input_names(fire.id()).len(), 1);
    Ok(())
}

#[test]
fn wrong_bindings_cost_no_controller_on_a_bare_runtime() -> Result<()> {
    with_simulator(Headset::bare(), |sim| {
        for name in ["oculus/touch_controller", "valve/index_controller", "khr/simple_controller"] {
            let profile = format!("/interaction_profiles/{name}");
            sim.set_headset(|headset| headset.controllers = vec![profile.clone()]);
            a_flawed_map_works(on_simulator(sim)?, &profile, &mut simulated_user(sim))?;
        }
        Ok(())
    })
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn wrong_bindings_cost_no_controller_on_monado() -> Result<()> {
    with_monado(MonadoOptions::default(), |monado| {
        let index = "/interaction_profiles/valve/index_controller";
        a_flawed_map_works(on_monado()?, index, &mut |change| monado.devices(change).map(drop))
    })
}

#[test]
fn a_part_of_the_standard_map_can_be_declared_and_a_wrong_name_is_refused() -> Result<()> {
    let xr = on_simulator(&Simulator::without_gpu(Headset::quest2()))?;
    let controls = StandardControls::declare_only(&*xr, None, &["grip", "menu"])?;
    let left = controls.hand(Hand::Left);
    assert!(left.grip.is_some() && left.menu.is_some());
    assert!(left.aim.is_none() && left.trigger.is_none());

    let refusal = StandardControls::declare_only(&*xr, None, &["grab"]).unwrap_err();
    assert_eq!(refusal.code(), ResultCode::InvalidArgument);
    assert!(refusal.to_string().contains("`grab` is no standard action; they are grip, aim"));
    Ok(())
}

/// Monado's skeleton is its own, and so judges our reading of joints.
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_fist_and_its_grip_are_worked_out_from_monados_joints() -> Result<()> {
    with_monado(MonadoOptions::default(), |monado| {
        // SAFETY: this process runs one test, and no other thread of it reads the environment.
        unsafe { std::env::set_var("XR_DENY_EXTENSIONS", "XR_EXT_hand_interaction") };
        let mut map = ActionMap::standard();
        let mut bare = map.clone();
        bare.sets[0].name = "bare".into();
        bare.sets[0].label = "Bare".into();
        bare.bindings.retain(|it| it.profile.ends_with("hand_interaction_ext"));
        bare.bindings.iter_mut().for_each(|it| it.action = it.action.replace("standard", "bare"));
        map.sets.append(&mut bare.sets);
        map.bindings.append(&mut bare.bindings);
        let mut game = Game::start(on_monado()?, Some(&map))?;
        let actions = game.controls.custom.clone().context("no actions")?;
        game.xr.set_hand_tracking(true);
        for hand in Hand::BOTH {
            let grasp = actions.get_for::<f32>("bare/squeeze", hand)?;
            let grip = game
                .xr
                .create_space(actions.get_for::<xr_interface::Pose>("bare/grip", hand)?.into())?;
            let grip = game.world.spawn(TrackedSpace::new(grip)).id();
            for (curl, is_fist) in [(0.0, false), (1.0, true)] {
                monado.devices(|user| {
                    let it = if hand == Hand::Left { &mut user.left } else { &mut user.right };
                    (it.hand_tracking, it.finger_curls) = (true, [curl; 5]);
                })?;
                game.until("the grasp", |game| {
                    let grasp = game.action(Some(grasp));
                    grasp.active && grasp.pressed == is_fist
                })?;
            }
            let (grip, frame) = (*game.get::<WorldPose>(grip), game.world.resource::<XRFrame>());
            let joints = frame.state().and_then(|it| it.hand(hand)).context("no joints")?;
            let [little, index, bent] =
                [HandJoint::LittleProximal, HandJoint::IndexProximal, HandJoint::MiddleDistal]
                    .map(|joint| Vec3::from(joints[joint].pose.position));
            assert!(grip.forward().angle_between(index - little) < 0.5, "{grip:?}");
            assert!(grip.position.distance(bent) < 0.04, "{grip:?}, {bent}");
        }
        Ok(())
    })
}
