//! The presets of real runtimes, and what each has been reported to do.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use xr_raw::{Client, XrResult, call, event_as, layers, list, new, ok, xr};
use xr_sim::{Headset, Loss, Shape, Simulator};

use crate::{COLOR, expect_violation, focused};

#[test]
fn steamvr_makes_no_instance_without_a_headset() {
    for (headset, expected) in [
        (Headset::steamvr(), XrResult::ERROR_RUNTIME_FAILURE),
        (Headset::index(), XrResult::SUCCESS),
    ] {
        let sim = Simulator::without_gpu(headset);
        sim.unplug(Loss::Sudden);
        assert_eq!(Client::new(sim.entry_point()).create_instance("a", 0, &[]), expected);
        sim.assert_no_violations();
    }
}

#[test]
fn steamvr_announces_one_recentring_three_times_without_a_pose() {
    use xr::ReferenceSpaceType as Type;
    let (sim, mut client) = focused(Headset::steamvr(), &[]);
    sim.recenter();
    client.poll();
    let changes = client.events.iter();
    let changes: Vec<_> =
        changes.filter_map(|it| event_as!(*it, EventDataReferenceSpaceChangePending)).collect();
    let spaces: Vec<_> = changes.iter().map(|it| it.reference_space_type).collect();
    assert_eq!(spaces, [Type::LOCAL, Type::STAGE, Type::LOCAL]);
    assert!(changes.iter().all(|it| !bool::from(it.pose_valid)));
    assert!(changes.is_sorted_by(|a, b| a.change_time.as_nanos() < b.change_time.as_nanos()));
}

#[test]
fn pico_offers_eye_gaze_without_a_tracker_and_still_tracks_hands() {
    let extensions = ["XR_EXT_eye_gaze_interaction", "XR_EXT_hand_tracking"];
    let (_sim, client) = focused(Headset::pico4(), &extensions);
    let mut hands = new!(SystemHandTrackingPropertiesEXT);
    let mut gaze = new!(SystemEyeGazeInteractionPropertiesEXT { next: (&raw mut hands).cast() });
    let mut system = new!(SystemProperties { next: (&raw mut gaze).cast() });
    ok!(client, GetSystemProperties(client.instance, client.system, &mut system));
    let able = [gaze.supports_eye_gaze_interaction, hands.supports_hand_tracking];
    assert_eq!(able.map(bool::from), [false, true]);
}

#[test]
fn quest_link_garbles_the_period_for_four_frames() {
    let (_sim, client) = focused(Headset::quest_link(), &[]);
    let is_garbled = |_: &u32| {
        let frame = client.wait_frame().unwrap();
        client.begin_frame();
        client.end_frame(frame.predicted_display_time, &[]);
        frame.predicted_display_period.as_nanos() > 1_000_000_000
    };
    assert_eq!((0..60).filter(is_garbled).count(), 4);
}

#[test]
fn quest_link_takes_a_colour_space_and_the_first_equirect() {
    let extensions = ["XR_FB_color_space", "XR_KHR_composition_layer_equirect"];
    let (sim, client) = focused(Headset::quest_link(), &extensions);
    let rec709 = xr::ColorSpaceFB::REC709;
    assert!(list!(client, EnumerateColorSpacesFB(client.session), rec709).contains(&rec709));
    ok!(client, SetColorSpaceFB(client.session, rec709));
    call!(client, SetColorSpaceFB(client.session, xr::ColorSpaceFB::from_raw(99)));
    expect_violation(&sim, "was not offered");
    assert_eq!(sim.color_space(), Some(rec709));

    let chain = client.chain(COLOR, [8, 8]);
    client.with_image(chain, |_| ());
    // A quarter turn wide, from the horizon up to 45 degrees.
    let layer = new!(CompositionLayerEquirectKHR {
        space: client.stage,
        sub_image: chain.whole(),
        pose: xr::Posef::IDENTITY,
        scale: xr::Vector2f { x: 4.0, y: 4.0 },
        bias: xr::Vector2f { x: -1.5, y: -1.0 },
    });
    assert_eq!(client.end_frame(client.open_frame(), layers![layer]), XrResult::SUCCESS);
    let Shape::Equirect { pose, horizontal_angle, upper_angle, lower_angle, .. } =
        sim.last_frame().unwrap().layers[0].shape
    else {
        panic!("it is not an equirect");
    };
    assert_eq!([horizontal_angle, upper_angle, lower_angle], [FRAC_PI_2, FRAC_PI_4, 0.0]);
    assert_eq!(pose, xr_sim::Pose::IDENTITY);
}
