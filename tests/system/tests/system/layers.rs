//! Quads, cylinders and equirects.

use crate::support::*;
use xr_sim::{Reference, Shape};

const QUAD: LayerShape = LayerShape::Quad { size: [1.0, 0.5] };
const CYLINDER: LayerShape = LayerShape::Cylinder { radius: 2.0, angle: 1.0, height: 0.5 };
const EQUIRECT: LayerShape = LayerShape::Equirect {
    radius: f32::INFINITY,
    horizontal_angle: 3.0,
    vertical_angles: [-0.5, 1.0],
};
const AHEAD: [f32; 3] = [0.0, 1.6, -2.0];
const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

fn add(rig: &mut Rig, placement: LayerPlacement, color: [f32; 4]) -> LayerId {
    let layer = rig.xr.create_layer(&LayerDescriptor::new([8, 8], placement)).unwrap();
    rig.renderer.layers.push((layer, color));
    layer
}

fn quad_ahead() -> LayerPlacement {
    LayerPlacement::new(QUAD, Pose::at(AHEAD))
}

fn next_shapes(rig: &mut Rig) -> Vec<Shape> {
    rig.frame();
    rig.sim.last_frame().unwrap().layers.iter().map(|layer| layer.shape).collect()
}

#[test]
fn layers_cover_each_other_and_the_views_in_their_order() {
    let mut rig = quest2().with_gpu().start();
    rig.renderer.color = [0.0, 0.0, 1.0, 1.0];
    let red = add(&mut rig, quad_ahead(), RED);
    let green = add(&mut rig, quad_ahead(), [0.0, 1.0, 0.0, 1.0]);
    let look = |rig: &mut Rig, orders: [i32; 2]| {
        for (layer, order) in [red, green].into_iter().zip(orders) {
            let mut placement = quad_ahead();
            placement.order = order;
            rig.xr.place_layer(layer, &placement).unwrap();
        }
        rig.frame();
        rig.sim.picture(0).unwrap().color_toward(AHEAD).unwrap()
    };
    assert_eq!(look(&mut rig, [0, 1]), [0, 255, 0]);
    assert_eq!(look(&mut rig, [2, 1]), [255, 0, 0]);
    assert_eq!(look(&mut rig, [1, 1]), [0, 255, 0], "of equals, the one made later is in front");
    assert_eq!(look(&mut rig, [-1, -2]), [0, 0, 255]);
    rig.renderer.color = [0.0; 4];
    assert_eq!(look(&mut rig, [-1, -2]), [255, 0, 0]);
}

#[test]
fn curved_layers_are_submitted_in_metres() {
    let mut rig = quest2().start();
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::at([1.0, 0.0, 0.0]), scale: 2.0 }).unwrap();
    for shape in [CYLINDER, EQUIRECT] {
        add(&mut rig, LayerPlacement::new(shape, Pose::at(AHEAD)), RED);
    }
    let shapes = next_shapes(&mut rig);
    let Shape::Cylinder { pose, radius, central_angle, aspect_ratio, .. } = shapes[1] else {
        panic!("{shapes:?}")
    };
    assert_near(pose.position, [-0.5, 0.8, -1.0]);
    assert_near([radius, central_angle, aspect_ratio], [1.0, 1.0, 4.0]);
    let Shape::Equirect { radius, horizontal_angle, lower_angle, upper_angle, .. } = shapes[2]
    else {
        panic!("{shapes:?}")
    };
    assert_eq!(
        [radius, horizontal_angle, lower_angle, upper_angle],
        [f32::INFINITY, 3.0, -0.5, 1.0]
    );
}

#[test]
fn without_their_extensions_a_cylinder_becomes_a_quad_and_an_equirect_is_left_out() {
    let mut rig = Setup::new(Headset::bare()).start();
    for shape in [CYLINDER, EQUIRECT] {
        add(&mut rig, LayerPlacement::new(shape, Pose::at([0.0, 1.6, 0.0])), RED);
    }
    let shapes = next_shapes(&mut rig);
    let [Shape::Projection(_), Shape::Quad { pose, size, .. }] = shapes[..] else {
        panic!("{shapes:?}")
    };
    // This runtime has no floor of its own, so its origin is at the eyes.
    assert_near(pose.position, [0.0, 0.0, -2.0]);
    assert_near(size, [2.0, 0.5]);
}

#[test]
fn a_layer_follows_the_head_or_a_space_and_hides_while_that_is_lost() {
    let (mut rig, actions) = start_with_actions(quest2());
    for anchor in [LayerAnchor::Head, LayerAnchor::Space(right_grip(&rig, &actions))] {
        let mut placement = LayerPlacement::new(QUAD, Pose::at([0.0, 0.0, -1.0]));
        placement.anchor = anchor;
        add(&mut rig, placement, RED);
    }
    let shapes = next_shapes(&mut rig);
    let [_, Shape::Quad { pose: on_head, .. }, Shape::Quad { pose: on_hand, .. }] = shapes[..]
    else {
        panic!("{shapes:?}")
    };
    assert_eq!(rig.sim.last_frame().unwrap().layers[1].reference, Some(Reference::View));
    assert_near(on_head.position, [0.0, 0.0, -1.0]);
    assert_near(on_hand.position, [0.2, 1.3, -1.45]);
    rig.sim.set_tracking(SimHand::Right, Tracking::Lost);
    assert_eq!(next_shapes(&mut rig).len(), 2);
}

#[test]
fn a_static_layer_is_drawn_once_a_session_and_shown_only_once_it_has_been() {
    let mut rig = quest2().start();
    let mut descriptor = LayerDescriptor::new([8, 8], quad_ahead());
    descriptor.is_static = true;
    let layer = rig.xr.create_layer(&descriptor).unwrap();
    for _ in 0..2 {
        rig.run_until_shown();
        assert!(rig.xr.layer_needs_content(layer) && next_shapes(&mut rig).len() == 1);
        rig.renderer.layers.push((layer, RED));
        rig.turns(3);
        rig.renderer.layers.clear();
        assert!(!rig.xr.layer_needs_content(layer) && next_shapes(&mut rig).len() == 2);
        assert!(rig.sim.swapchains()[1].is_static);
        rig.sim.lose_session(Loss::Sudden);
    }
}

#[test]
fn a_hidden_layer_keeps_its_images_and_a_destroyed_one_gives_them_up() {
    let mut rig = quest2().start();
    let layer = add(&mut rig, quad_ahead(), RED);
    let mut hidden = quad_ahead();
    hidden.visible = false;
    rig.xr.place_layer(layer, &hidden).unwrap();
    assert_eq!((next_shapes(&mut rig).len(), rig.sim.swapchains().len()), (1, 2));
    rig.xr.destroy_layer(layer);
    rig.turns(2);
    assert_eq!(rig.sim.swapchains().len(), 1);
    assert_eq!(ResultCode::of(&rig.xr.place_layer(layer, &hidden)), ResultCode::Stale);
}

#[test]
fn a_layer_that_a_runtime_would_refuse_never_reaches_it() {
    let mut rig = quest2().start();
    let layer = add(&mut rig, quad_ahead(), RED);
    let no_width = LayerPlacement::new(LayerShape::Quad { size: [0.0, 1.0] }, Pose::IDENTITY);
    for bad in [no_width, LayerPlacement::new(QUAD, Pose::new([0.0; 3], [0.0; 4]))] {
        assert_eq!(ResultCode::of(&rig.xr.place_layer(layer, &bad)), ResultCode::InvalidArgument);
    }
    let mut depth = LayerDescriptor::new([8, 8], quad_ahead());
    depth.formats = vec![Format::Depth32Float];
    assert_eq!(ResultCode::of(&rig.xr.create_layer(&depth)), ResultCode::InvalidArgument);
    assert_eq!(next_shapes(&mut rig).len(), 2);
}

#[test]
fn no_more_layers_are_submitted_than_the_runtime_can_show() {
    for limit in [16, 4, 1] {
        let mut rig = quest2().build();
        rig.sim.set_quirks(|quirks| quirks.max_layers = limit);
        rig.xr.set_passthrough(true);
        (0..14).for_each(|_| _ = add(&mut rig, quad_ahead(), RED));
        assert!(rig.xr.create_layer(&LayerDescriptor::new([8, 8], quad_ahead())).is_err());
        rig.start();
        assert_eq!(next_shapes(&mut rig).len(), limit as usize);
    }
}

#[test]
fn layers_that_the_runtime_keeps_refusing_do_not_take_the_views_with_them() {
    let (mut rig, game) = start_game(quest2());
    rig.sim.set_quirks(|quirks| quirks.max_layers = 1);
    let shown = (0..200).filter_map(|_| rig.turn()).count();
    assert!(shown >= 190 && rig.count_events(is_lost) == 0, "{shown}");
    // Nobody could have known: the runtime lowered its limit after stating it.
    rig.sim.take_violations();

    rig.sim.set_quirks(|quirks| quirks.max_layers = 16);
    game.run_until_working(&mut rig);
}

#[test]
fn a_layer_that_is_moved_for_the_next_frame_stays_put_in_the_one_being_drawn() {
    let mut rig = quest2().start();
    let layer = add(&mut rig, quad_ahead(), RED);
    let (mut drawing, next) = (rig.begin(), rig.wait());
    for x in [1.0, 2.0] {
        rig.xr.place_layer(layer, &LayerPlacement::new(QUAD, Pose::at([x, 0.0, 0.0]))).unwrap();
    }
    let shown_at = |rig: &Rig| match rig.sim.last_frame().unwrap().layers[1].shape {
        Shape::Quad { pose, .. } => pose.position[0],
        other => panic!("{other:?}"),
    };
    rig.renderer.draw(&*rig.xr, &mut drawing).unwrap();
    rig.xr.end_frame(drawing).unwrap();
    assert_eq!(shown_at(&rig), 0.0);
    rig.renderer.render(&*rig.xr, next).unwrap();
    assert_eq!(shown_at(&rig), 2.0);
}

#[test]
fn a_layer_can_show_part_of_its_picture_to_one_eye() {
    let mut rig = quest2().start();
    let mut placement = quad_ahead();
    (placement.eyes, placement.rect) = (Eyes::Right, Some(Rect { offset: [4, 0], extent: [4, 8] }));
    let layer = add(&mut rig, placement, RED);
    let Shape::Quad { image, .. } = next_shapes(&mut rig)[1] else { panic!("it is not a quad") };
    assert_eq!(
        (image.offset, image.size, rig.sim.last_frame().unwrap().layers[1].eyes),
        ([4, 0], [4, 8], [false, true])
    );
    placement.rect = Some(Rect { offset: [5, 0], extent: [4, 8] });
    assert_eq!(ResultCode::of(&rig.xr.place_layer(layer, &placement)), ResultCode::InvalidArgument);
}

#[test]
fn a_layer_that_the_render_thread_moves_moves_in_the_frame_that_it_draws() {
    let mut rig = quest2().start();
    let layer = add(&mut rig, quad_ahead(), RED);
    let mut drawing = rig.begin();
    let _next = std::thread::scope(|scope| scope.spawn(|| rig.xr.wait_frame()).join().unwrap());
    rig.xr.place_layer(layer, &LayerPlacement::new(QUAD, Pose::at([1.0, 0.0, 0.0]))).unwrap();
    rig.renderer.draw(&*rig.xr, &mut drawing).unwrap();
    rig.xr.end_frame(drawing).unwrap();
    let shape = rig.sim.last_frame().unwrap().layers[1].shape;
    assert!(matches!(shape, Shape::Quad { pose, .. } if pose.position[0] == 1.0), "{shape:?}");
}

#[test]
fn a_runtime_with_only_the_first_equirect_extension_is_given_the_same_angles() {
    let mut rig = Setup::new(Headset::quest_link()).start();
    assert!(!rig.sim.enabled_extensions().iter().any(|name| name.ends_with("equirect2")));
    add(&mut rig, LayerPlacement::new(EQUIRECT, Pose::IDENTITY), RED);
    let Shape::Equirect { horizontal_angle, lower_angle, upper_angle, .. } =
        next_shapes(&mut rig)[1]
    else {
        panic!("it is not an equirect")
    };
    assert_near([horizontal_angle, lower_angle, upper_angle], [3.0, -0.5, 1.0]);
}
