use std::f32::consts::FRAC_PI_2;

use xr::{ReferenceSpaceType as Kind, SpaceLocationFlags as Flags, ViewConfigurationType};
use xr_raw::{XrResult, call, event_as, list, new, ok, xr};
use xr_sim::{Device, Headset, OriginChange, Pose, Tracking};

use crate::{STEREO, assert_at, focused, opened};

#[test]
fn eyes_ride_on_the_head_with_their_cant() {
    let (sim, client) = focused(Headset::index(), &[]);
    sim.set_pose(Device::Head, Pose::at([1.0, 1.5, 0.0]).facing(FRAC_PI_2, 0.0));
    let (_, [left, right]) = client.views(STEREO, client.stage, client.empty_frame());
    assert_at(left.pose, [1.0, 1.5, 0.029]);
    assert_at(right.pose, [1.0, 1.5, -0.029]);
    let yaw = |view: xr::View| (2.0 * view.pose.orientation.y.asin()).to_degrees().round();
    assert_eq!([left, right].map(yaw), [95.0, 85.0]);
    assert!((left.fov.angle_left.tan() + 1.279_12).abs() < 1e-3);
}

#[test]
fn a_moving_head_is_located_for_the_time_asked() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let view = client.space_at(Kind::VIEW, xr_raw::at([0.0, 0.0, -1.0])).unwrap();
    sim.set_velocity(Device::Head, [2.0, 0.0, 0.0], [0.0, FRAC_PI_2, 0.0]);
    let mut velocity = new!(SpaceVelocity);
    let mut location = new!(SpaceLocation { next: (&raw mut velocity).cast() });
    let in_a_second = xr::Time::from_nanos(sim.now() + 1_000_000_000);
    ok!(client, LocateSpace(view, client.stage, in_a_second, &mut location));
    assert_at(location.pose, [1.0, 1.6, 0.0]);
    let as_point = xr::Posef { position: velocity.linear_velocity, ..location.pose };
    assert_at(as_point, [2.0, 0.0, FRAC_PI_2]);
}

#[test]
fn tracking_can_be_partial_lost_or_a_lie() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let time = client.empty_frame();
    let left_eye = |tracking| {
        sim.set_tracking(Device::Head, tracking);
        let (flags, [left, _]) = client.views(STEREO, client.stage, time);
        (flags.into_raw(), left.pose)
    };
    assert_eq!(left_eye(Tracking::Inferred).0, 0b0011);
    assert_eq!(left_eye(Tracking::OrientationOnly), (0b0101, xr::Posef::IDENTITY));
    assert_eq!(left_eye(Tracking::Lost), (0, xr::Posef::default()));
    let pose = Pose::at([f32::NAN, 0.0, 0.0]);
    let (flags, told) = left_eye(Tracking::Garbage { pose, claims_valid: true });
    assert!(flags == 0b1111 && told.position.x.is_nan());

    let local = client.space(Kind::LOCAL).unwrap();
    assert_at(client.locate(client.stage, local, time).pose, [0.0, -1.6, 0.0]);
    sim.set_stage_tracking(Tracking::Lost);
    assert_eq!(client.locate(client.stage, local, time).location_flags, Flags::EMPTY);
}

#[test]
fn a_recentre_is_announced_and_applies_from_its_change_time() {
    let (sim, mut client) = focused(Headset::quest2(), &["XR_EXT_local_floor"]);
    let floor = client.space(Kind::LOCAL_FLOOR).unwrap();
    sim.move_origin(OriginChange::local(Pose::at([1.0, 1.7, 0.0])).in_frames(2));
    sim.move_origin(OriginChange::stage(Pose::IDENTITY).without_pose());
    client.poll();
    let read =
        |event: &xr_raw::Event| event_as!(event, EventDataReferenceSpaceChangePending).unwrap();
    let events: Vec<_> = client.events.iter().map(read).collect();
    let told: Vec<_> =
        events.iter().map(|it| (it.reference_space_type, it.pose_valid.into())).collect();
    assert_eq!(told, [(Kind::LOCAL, true), (Kind::LOCAL_FLOOR, true), (Kind::STAGE, false)]);
    assert_at(events[0].pose_in_previous_space, [1.0, 0.1, 0.0]);

    for x in [0.0, 0.0, 1.0] {
        assert_at(client.locate(floor, client.stage, client.empty_frame()).pose, [x, 0.0, 0.0]);
    }
    sim.set_pose(Device::Head, Pose::at([0.0, 1.2, 3.0]).facing(1.0, 0.5));
    sim.recenter();
    let local =
        client.locate(client.space(Kind::LOCAL).unwrap(), client.stage, client.empty_frame());
    assert_at(local.pose, [0.0, 1.2, 3.0]);
    let turn = local.pose.orientation;
    assert!(turn.x == 0.0 && (turn.y - 0.5_f32.sin()).abs() < 1e-5, "level, facing the head's way");
}

#[test]
fn the_stage_and_its_bounds_can_be_missing() {
    let (sim, client) = opened(Headset::quest2(), &[]);
    let bounds = || {
        let mut size = xr::Extent2Df::default();
        (
            call!(client, GetReferenceSpaceBoundsRect(client.session, Kind::STAGE, &mut size)),
            size.width,
        )
    };
    assert_eq!(bounds(), (XrResult::SUCCESS, 3.0));
    sim.set_headset(|headset| headset.play_area = None);
    assert_eq!(bounds(), (XrResult::SPACE_BOUNDS_UNAVAILABLE, 0.0));
    sim.set_headset(|headset| headset.stage = false);
    let kinds = list!(client, EnumerateReferenceSpaces(client.session), Kind::VIEW);
    assert_eq!(kinds, [Kind::VIEW, Kind::LOCAL]);
}

#[test]
fn one_two_or_four_views_are_offered() {
    use ViewConfigurationType as Views;
    let mut mono = Headset::bare();
    mono.views.truncate(1);
    for (headset, extensions, expected) in [
        (mono, &[][..], &[Views::PRIMARY_MONO][..]),
        (Headset::quad(), &[], &[STEREO]),
        (Headset::quad(), &["XR_VARJO_quad_views"], &[Views::PRIMARY_QUAD_VARJO, STEREO]),
    ] {
        let (_sim, client) = opened(headset, extensions);
        let offered =
            list!(client, EnumerateViewConfigurations(client.instance, client.system), STEREO);
        assert_eq!(offered, expected);
    }

    let (_sim, client) = opened(Headset::quad(), &["XR_VARJO_quad_views"]);
    client.begin_session(Views::PRIMARY_QUAD_VARJO);
    let (_, views) =
        client.views::<4>(Views::PRIMARY_QUAD_VARJO, client.stage, client.empty_frame());
    assert_eq!(views[2].pose, views[0].pose);
    assert!(views[2].fov.angle_up < views[0].fov.angle_up);
}
