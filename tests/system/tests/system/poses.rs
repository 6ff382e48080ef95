//! Views and controllers whose tracking is missing, wrong or unusual.

use crate::support::*;

fn nonsense() -> impl Iterator<Item = Tracking> {
    let turned = |orientation| RoomPose { position: [0.0; 3], orientation };
    let poses = [
        turned([0.0; 4]),
        turned([f32::NAN; 4]),
        turned([0.0, 0.0, 0.0, 1.02]),
        RoomPose::at([f32::INFINITY, 0.0, f32::NAN]),
    ];
    let claimed = poses.map(|pose| Tracking::Garbage { pose, claims_valid: true });
    let unclaimed = Tracking::Garbage { pose: RoomPose::at([9.0, 9.0, 9.0]), claims_valid: false };
    claimed.into_iter().chain([unclaimed, Tracking::Lost])
}

#[test]
fn a_bad_head_pose_is_neither_drawn_with_nor_submitted() {
    let mut rig = quest2().start();
    let good = rig.frame();
    for tracking in nonsense() {
        rig.sim.set_tracking(Device::Head, tracking);
        let frame = rig.frame();
        assert!(!frame.should_render, "{tracking:?}");
        assert_eq!(pose(rig.shown_views()[0].pose), good.views[0].runtime_pose, "{tracking:?}");
        assert_eq!(frame.views, good.views);
    }
    rig.sim.set_tracking(Device::Head, Tracking::Inferred);
    assert_eq!(rig.next_views().len(), 2);
}

#[test]
fn a_field_of_view_with_no_area_is_not_drawn_with() {
    let mut rig = quest2().start();
    for left in [f32::NAN, 2.0, rig.sim.headset().views[1].fov.right] {
        rig.sim.set_headset(|headset| headset.views[1].fov.left = left);
        assert!(!rig.frame().should_render);
    }
}

#[test]
fn with_orientation_alone_the_head_turns_where_it_was_last_seen() {
    let mut rig = quest2().start();
    rig.sim.set_tracking(Device::Head, Tracking::OrientationOnly);
    rig.sim.set_pose(Device::Head, RoomPose::at([5.0, 5.0, 5.0]).facing(1.0, 0.0));
    let expected = RoomPose::at([0.0, 1.6, 0.0]).facing(1.0, 0.0) * rig.sim.headset().views[0].pose;
    assert_same_pose(pose(rig.next_views()[0].pose), pose(expected));
}

#[test]
fn a_bad_controller_pose_leaves_the_last_good_one_marked_as_not_valid() {
    let (mut rig, actions) = start_with_actions(quest2());
    let grip = right_grip(&rig, &actions);
    let good = rig.frame().space(grip);
    assert!(good.is_tracked());
    for tracking in nonsense() {
        rig.sim.set_tracking(SimHand::Right, tracking);
        let location = rig.frame().space(grip);
        assert!(!location.is_valid() && !location.is_tracked(), "{tracking:?}");
        assert_eq!(location.pose, good.pose, "{tracking:?}");
    }
    rig.sim.set_tracking(SimHand::Right, Tracking::Inferred);
    let location = rig.frame().space(grip);
    assert!(location.is_valid() && !location.is_tracked());
}

#[test]
fn a_controller_that_is_flagged_as_tracked_needs_focus_and_an_active_action_too() {
    let unfocus: fn(&Simulator) = |sim| sim.set_focused(false);
    for deactivate in [unfocus, |sim| sim.set_connected(SimHand::Right, false)] {
        let (mut rig, actions) = start_with_actions(quest2());
        let grip = right_grip(&rig, &actions);
        let good = rig.frame().space(grip).pose;
        deactivate(&rig.sim);
        let wild = Tracking::Garbage { pose: RoomPose::at([900.0, 0.0, 0.0]), claims_valid: true };
        rig.sim.set_tracking(SimHand::Right, wild);
        let location = rig.frame().space(grip);
        assert_eq!((location.is_valid(), location.pose), (false, good));
    }
}

#[test]
fn no_layer_names_a_swapchain_that_has_never_been_drawn() {
    let mut rig = quest2().build();
    rig.sim.set_tracking(Device::Head, Tracking::Lost);
    rig.launch().unwrap();
    rig.turns(10);
    assert!(rig.sim.frames_ended() >= 9 && rig.sim.last_frame().unwrap().layers.is_empty());
    rig.sim.set_tracking(Device::Head, Tracking::Tracked);

    let mut frame = rig.begin();
    rig.renderer.draw(&*rig.xr, &mut frame).unwrap();
    rig.xr.create_swapchains(&SwapchainRequest::default()).unwrap();
    rig.xr.end_frame(frame).unwrap();
    assert_ne!(rig.shown_views()[0].image.swapchain, rig.next_views()[0].image.swapchain);
}

#[test]
fn canted_views_keep_their_whole_pose_and_fit_one_culling_volume() {
    for (headset, degrees_apart) in [(Headset::index(), 10f32), (Headset::pimax5k(), 20.0)] {
        let mut rig = Setup::new(headset.clone()).start();
        let head = RoomPose::at([1.0, 1.5, -2.0]).facing(2.0, 0.4);
        rig.sim.set_pose(Device::Head, head);
        let frame = rig.frame();
        assert_near([frame.views[0].pose.angle(frame.views[1].pose)], [degrees_apart.to_radians()]);
        let volume = CullingVolume::enclosing(&frame.views, LatchMargin::NONE);
        for (view, real) in frame.views.iter().zip(&headset.views) {
            assert_same_pose(view.pose, pose(head * real.pose));
            let [left, right, down, up] = view.fov.tangents();
            for [x, y] in [[left, down], [left, up], [right, down], [right, up]] {
                let corner = (head * real.pose).transform_point([x, y, -1.0].map(|it| it * 20.0));
                assert!(volume.intersects_sphere(corner, 1e-2));
            }
        }
    }
}

#[test]
fn an_asymmetric_view_projects_a_point_to_the_pixel_where_the_runtime_shows_it() {
    let mut rig = Setup::new(Headset::quest3()).with_gpu().start();
    let frame = rig.frame();
    for (index, view) in frame.views.iter().enumerate() {
        let picture = rig.sim.picture(index).unwrap();
        assert_eq!(rig.shown_views()[index].fov, picture.fov);
        let projection = view.fov.projection(DepthRange::infinite_reversed(0.1), ClipSpace::YDown);
        for point in [[0.0, 1.6, -2.0], [0.8, 2.9, -2.0], [-0.9, -0.5, -2.0]] {
            let [x, y, z] = view.pose.inverse().transform_point(point);
            let clip = |row: usize| {
                projection[0][row] * x + projection[1][row] * y + projection[2][row] * z
            };
            let pixel = [0, 1]
                .map(|axis| (clip(axis) / clip(3) + 1.0) / 2.0 * view.rect.extent[axis] as f32);
            assert_eq!(picture.project(point), Some(pixel.map(|side| side as u32)));
        }
    }
}

#[test]
fn one_two_or_four_views_are_drawn_as_far_as_the_engine_can() {
    let mut mono = Headset::bare();
    mono.views.truncate(1);
    let cases =
        [(mono, 2, vec![1]), (Headset::quad(), 2, vec![2]), (Headset::quad(), 4, vec![2, 2])];
    for (headset, max_views, groups) in cases {
        let mut rig =
            Setup::new(headset).with(|setup| setup.descriptor.max_views = max_views).start();
        let frame = rig.frame();
        assert_eq!(frame.groups.iter().map(|group| group.views.len()).collect::<Vec<_>>(), groups);
        assert_eq!(rig.shown_views().len(), groups.iter().sum::<usize>());
        for (shown, real) in rig.shown_views().iter().zip(rig.sim.headset().views) {
            assert_eq!((shown.fov, shown.image.size), (real.fov, real.size));
        }
    }
}

#[test]
fn unequal_views_share_the_larger_size_and_no_scale_passes_a_limit() {
    for (render_scale, size) in [(1.0, [101, 97]), (50.0, [300, 200])] {
        let setup = quest2().with(|setup| {
            let [left, right] = &mut setup.headset.views[..] else { unreachable!() };
            (left.size, left.max_size) = ([101, 93], [300, 400]);
            (right.size, right.max_size) = ([99, 97], [500, 200]);
            setup.request.render_scale = render_scale;
        });
        let rig = setup.start();
        let images =
            rig.shown_views().into_iter().map(|view| (view.image.array_layer, view.image.size));
        assert_eq!(images.collect::<Vec<_>>(), [(0, size), (1, size)]);
    }
}
