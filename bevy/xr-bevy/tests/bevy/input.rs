use std::time::Duration;

use anyhow::Result;
use bevy::camera::RenderTarget;
use bevy::picking::mesh_picking::MeshPickingPlugin;
use bevy::prelude::*;
use xr_bevy::Playtest;
use xr_bevy::prelude::*;
use xr_interface::Event;
use xr_launch::xr_sim::{self, Button, Hand::Left, Hand::Right, Pose, Shape};

use crate::support::*;

fn position(game: &Playtest, entity: Entity) -> Vec3 {
    game.app.world().get::<GlobalTransform>(entity).map_or(Vec3::NAN, GlobalTransform::translation)
}

#[test]
fn what_hands_hold_and_wear_moves_with_the_rig_in_the_same_frame() -> Result<()> {
    const START: Vec3 = Vec3::new(0.2, 1.2, -0.5);
    let mut game = start("quest3", |_| ())?;
    let world = game.app.world_mut();
    let shelf = world.spawn(Transform::from_xyz(0.0, 1.0, 0.0).with_scale(Vec3::splat(2.0))).id();
    let within = Transform::from_translation((START - Vec3::Y) / 2.0);
    let ball =
        world.spawn((Grabbable::default(), Bounds::Sphere(0.05), within, ChildOf(shelf))).id();
    let watch = (AttachTo(RigPart::Grip(Hand::Right)), Transform::from_xyz(0.0, 0.0, 0.1));
    let watch = world.spawn(watch).id();
    world.spawn((
        Bounds::Box(Vec3::new(50.0, 0.1, 50.0)),
        TeleportSurface,
        Transform::from_xyz(0.0, -0.1, 0.0),
    ));
    game.sim.set_pose(Right, Pose::at(START.into()));
    game.step(2)?;
    game.sim.press(Right, Button::Squeeze);
    game.step(1)?;

    let assert_held = |game: &Playtest, rig: Vec3| {
        for (entity, expected) in [(ball, START + rig), (watch, START + rig + Vec3::Z * 0.1)] {
            assert!(
                position(game, entity).distance(expected) < 1e-3,
                "{}, not {expected}",
                position(game, entity)
            );
        }
    };
    for step in 1..4 {
        let along = Vec3::X * step as f32;
        the::<XRRig>(&mut game.app).insert(Transform::from_translation(along));
        game.step(1)?;
        assert_held(&game, along);
    }

    game.sim.set_thumbstick(Left, [0.0, 1.0]);
    game.step(2)?;
    game.sim.set_thumbstick(Left, [0.0, 0.0]);
    game.step(1)?;
    let rig = the::<XRRig>(&mut game.app).id();
    assert!(position(&game, rig).z < -1.0, "the teleport left the rig at {}", position(&game, rig));
    assert_held(&game, position(&game, rig));

    game.sim.set_tracking(Right, xr_sim::Tracking::Lost);
    game.step(2)?;
    assert_eq!(game.app.world().get(watch), Some(&InheritedVisibility::HIDDEN));

    // With the rig gone the app is flat, until another takes its place.
    the::<XRRig>(&mut game.app).despawn();
    game.step(2)?;
    assert_eq!(*game.app.world().resource::<State<XRState>>().get(), XRState::Flat);
    game.app.world_mut().spawn(XRRig);
    game.step_until_shown()?;
    game.quit()
}

#[derive(Resource, Default)]
struct Seen {
    states: Vec<XRState>,
    events: Vec<Event>,
    updates: u32,
}

#[test]
fn state_events_haptics_hands_and_time_reach_ordinary_systems() -> Result<()> {
    let watch = |mut seen: ResMut<Seen>,
                 state: Res<State<XRState>>,
                 mut events: MessageReader<XREvent>,
                 _: Single<&Camera>| {
        seen.states.extend(state.is_changed().then_some(*state.get()));
        seen.events.extend(events.read().map(|it| it.0.clone()));
        seen.updates += 1;
    };
    let buzz = |frame: Res<XRFrame>,
                controls: Res<StandardControls>,
                mut out: MessageWriter<Vibrate>| {
        let hand = controls.hand(Hand::Left);
        if frame.action(hand.trigger).just_pressed {
            out.write(Vibrate::new(hand.haptic, Vibration::new(0.5, Duration::from_millis(20))));
        }
    };
    let mut game = start("quest3", |app| {
        app.init_resource::<Seen>()
            .add_systems(Update, (watch, buzz.run_if(in_state(XRState::Focused))));
        app.world_mut().spawn(TrackedHand::new(Hand::Right));
    })?;
    game.app.insert_resource(Seen::default());

    game.sim.press(Left, Button::Trigger);
    game.step(1)?;
    let haptics = game.sim.take_haptics();
    assert_eq!(haptics.iter().map(|it| (it.hand, it.amplitude)).collect::<Vec<_>>(), [(Left, 0.5)]);

    game.app.world().resource::<XRSystem>().get().expect("no XR").request_refresh_rate(120.0)?;
    game.sim.set_focused(false);
    game.step(3)?;
    game.sim.set_focused(true);
    game.step(3)?;
    let seen = game.app.world().resource::<Seen>();
    assert_eq!(seen.states, [XRState::Visible, XRState::Focused]);
    assert_eq!(seen.events.iter().filter(|it| **it == Event::RefreshRateChanged(120.0)).count(), 1);
    assert_eq!(seen.updates, 7, "a query for the app's one camera finds the eyes too");
    let delta = game.app.world().resource::<Time>().delta_secs();
    assert!((delta - 1.0 / 120.0).abs() < 1e-5, "{delta}");

    // Gizmos draw the joints as white spheres.
    game.sim.set_fingers(Right, Some([0.2; 5]));
    game.sim.set_pose(Right, Pose::at([0.0, 1.6, -0.4]));
    game.step(3)?;
    let hand = the::<TrackedHand>(&mut game.app).get::<TrackedHand>().cloned().expect("no hand");
    let palm = Vec3::from(hand.joints().expect("no joints")[HandJoint::Palm].pose.position);
    assert!(palm.distance(Vec3::new(0.0, 1.6, -0.4)) < 0.1, "{palm}");
    let is_white = |game: &Playtest| -> Result<bool> {
        Ok(game.sim.picture(1)?.pixels.iter().any(|it| it.iter().all(|&channel| channel > 150)))
    };
    assert!(!is_white(&game)?);
    game.app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<XRGizmos>().0.enabled =
        true;
    game.step(4)?;
    keep(&game, "gizmos")?;
    assert!(is_white(&game)?);
    game.quit()
}

#[derive(Resource, Default)]
struct Clicks(Vec<Entity>);

#[test]
fn a_pointer_clicks_meshes_and_the_ui_on_a_layer() -> Result<()> {
    const PANEL: Vec3 = Vec3::new(-1.0, 1.5, -2.0);
    const CUBE: Vec3 = Vec3::new(1.0, 1.5, -2.0);
    let (mut cube, mut button, mut panel) =
        (Entity::PLACEHOLDER, Entity::PLACEHOLDER, Entity::PLACEHOLDER);
    let mut game = start("quest3", |app| {
        app.add_plugins(MeshPickingPlugin).init_resource::<Clicks>();
        cube = spawn(app, Cuboid::from_length(0.4), unlit(RED), CUBE);
        let behind =
            spawn(app, Cuboid::from_length(2.0), unlit(RED), PANEL * Vec3::new(2.0, 1.0, 2.0));
        let world = app.world_mut();
        let image = world.add_asset(XRLayer::target(128, 128));
        let camera = world.spawn((Camera2d, RenderTarget::Image(image.clone().into()))).id();
        // The upper right quarter.
        let node = Node { left: percent(50), width: percent(50), height: percent(50), ..default() };
        button = world.spawn((node, BackgroundColor(GREEN), UiTargetCamera(camera))).id();
        panel =
            world.spawn((XRLayer::quad(image, Vec2::ONE), Transform::from_translation(PANEL))).id();
        for entity in [cube, behind, button] {
            world
                .entity_mut(entity)
                .observe(move |_: On<PointerClick>, mut all: ResMut<Clicks>| all.0.push(entity));
        }
    })?;
    game.step(2)?;
    keep(&game, "layer")?;
    let [on_button, beside_it] = [0.25, -0.25].map(|y| PANEL + Vec3::new(0.25, y, 0.0));
    assert!(is_mostly(1, game.color_toward(on_button.into())?));
    assert!(is_mostly(2, game.color_toward(beside_it.into())?));

    let press_at = |game: &mut Playtest, target: Vec3| {
        let hand = Transform::from_xyz(0.2, 1.3, -0.2).looking_at(target, Vec3::Y);
        let pose = Pose { position: hand.translation.into(), orientation: hand.rotation.into() };
        game.sim.set_pose(Right, pose);
        game.step(2)?;
        game.sim.press(Right, Button::Trigger);
        game.step(1)
    };
    for target in [CUBE, beside_it, on_button] {
        press_at(&mut game, target)?;
        game.sim.release(Right, Button::Trigger);
        game.step(1)?;
    }
    press_at(&mut game, CUBE)?;
    game.sim.set_focused(false);
    game.step(3)?;
    assert_eq!(game.app.world().resource::<Clicks>().0, [cube, button]);

    // The layer stays in the world when the rig moves, and goes with its component.
    let quad = |game: &Playtest| {
        game.sim.last_frame()?.layers.iter().find_map(|layer| match layer.shape {
            Shape::Quad { pose, .. } => Some(Vec3::from((layer.origin? * pose).position)),
            _ => None,
        })
    };
    the::<XRRig>(&mut game.app).insert(Transform::from_xyz(2.0, 0.0, 0.0));
    for _ in 0..2 {
        game.step(1)?;
        let seen = quad(&game).expect("no layer");
        assert!(seen.distance(PANEL - Vec3::X * 2.0) < 1e-3, "{seen}");
    }
    game.app.world_mut().entity_mut(panel).remove::<XRLayer>();
    game.step(2)?;
    assert_eq!(quad(&game), None);
    game.quit()
}

#[test]
fn the_room_anchors_and_bare_hands_are_entities_with_transforms() -> Result<()> {
    let mut game = start("pico4", |app| _ = app.init_resource::<BareHands>())?;
    let within_reach = Transform::from_xyz(0.2, 1.27, -0.45);
    let ball = (Grabbable::default(), Bounds::Sphere(0.05), within_reach);
    let ball = game.app.world_mut().spawn(ball).id();
    game.sim.set_bare(Right, true);
    game.step(2)?;
    game.sim.press(Right, Button::Squeeze);
    game.step(2)?;
    assert!(game.app.world().get::<Grabbable>(ball).is_some_and(|it| it.holder().is_some()));
    game.quit()?;

    let mut game = start("quest2", |app| _ = app.insert_resource(RealRoom))?;
    let vase = (Transform::from_xyz(0.0, 1.0, -1.0), WorldAnchor::here());
    let vase = game.app.world_mut().spawn(vase).id();
    game.step(15)?;
    game.sim.move_origin(xr_sim::OriginChange::local(Pose::at([1.0, 1.6, 0.0])));
    game.step(3)?;
    let world = game.app.world_mut();
    let mut surfaces = world.query::<(Entity, &RealSurface)>();
    let table = surfaces.iter(world).find(|it| it.1.label == xr_interface::SurfaceLabel::Table);
    let table = table.map(|it| it.0).expect("the table is found");
    assert!(world.get::<WorldAnchor>(vase).is_some_and(|it| it.uuid().is_some()));
    for (entity, expected) in [(table, [-1.0, 0.75, -1.2]), (vase, [-1.0, 1.0, -1.0])] {
        let found = position(&game, entity);
        assert!(found.distance(expected.into()) < 1e-3, "{found} is not {expected:?}");
    }
    game.quit()
}
