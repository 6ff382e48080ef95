//! OpenXR 1.1, and what else Khronos's conformance suite demands and Monado cannot judge.

use std::ffi::{CStr, c_void};
use std::ptr;

use xr::ActionType as Type;
use xr_raw::{Client, Graphics, Handle, LEFT, RIGHT, XrResult, at, layers, made, new, ok, xr};
use xr_sim::{Hand, Headset, Pose, Simulator};

use crate::{COLOR, assert_at, expect_violation, focused};

const SIMPLE: &str = "khr/simple_controller";
const AUTOMATION: &str = "XR_EXT_conformance_automation";
const GRIPS: [&str; 2] = ["/user/hand/left/input/grip/pose", "/user/hand/right/input/grip/pose"];

fn on_1_1(headset: Headset) -> (Simulator, Client) {
    let sim = Simulator::without_gpu(headset);
    let mut client = Client::new(sim.entry_point());
    assert_eq!(client.create_instance("a", 1, &["XR_KHR_vulkan_enable2"]), XrResult::SUCCESS);
    client.get_system();
    client.create_device(Graphics::MadeUp);
    assert_eq!(client.create_session(), XrResult::SUCCESS);
    client.start();
    (sim, client)
}

#[test]
fn version_1_1_has_what_it_promoted_and_1_0_has_not() {
    let surface = "/user/hand/left/input/grip_surface/pose";
    let headset = || Headset::bare().with_extension("XR_VERSION_1_1");
    for (is_1_1, (_sim, client)) in [(true, on_1_1(headset())), (false, focused(headset(), &[]))] {
        assert!(!client.offered_extensions().iter().any(|name| name.contains("VERSION")));
        let set = client.action_set("game", "Game", 0).unwrap();
        let palm = client.action(set, "palm", Type::POSE_INPUT, &[]).unwrap();
        let has = [
            client.function("xrLocateSpaces\0").is_ok(),
            client.space(xr::ReferenceSpaceType::LOCAL_FLOOR).is_ok(),
            client.suggest(SIMPLE, &[(palm, surface)]) == XrResult::SUCCESS,
            client.suggest("meta/touch_plus_controller", &[(palm, GRIPS[0])]) == XrResult::SUCCESS,
            client.suggest("bytedance/pico4_controller", &[(palm, GRIPS[0])]) == XrResult::SUCCESS,
        ];
        assert_eq!(has, [is_1_1; 5]);
    }
}

#[test]
fn the_palm_leans_along_the_handle_and_its_space_outlives_its_action() {
    let (sim, client) = on_1_1(Headset::quest2());
    assert_eq!(client.sync([]), XrResult::SUCCESS, "nothing is asked, so nothing need be attached");
    let set = client.action_set("game", "Game", 0).unwrap();
    let palm = client.action(set, "palm", Type::POSE_INPUT, &[]).unwrap();
    let space = client.action_space(palm, "").unwrap();
    client.suggest(SIMPLE, &[(palm, "/user/hand/left/input/grip_surface/pose")]);
    client.attach(&[set]);
    client.sync([set]);
    ok!(client, DestroyAction(palm));
    client.sync([set]);
    sim.set_pose(Hand::Left, Pose::at([0.0, 1.0, 0.0]));

    let pose = client.locate(space, client.stage, client.empty_frame()).pose;
    assert_at(pose, [0.0, 1.0, 0.02]);
    let pitch = 2.0 * pose.orientation.x.asin().to_degrees();
    assert!((-45.0..-5.0).contains(&pitch), "{pitch}");
    sim.assert_no_violations();
}

#[test]
fn automation_switches_presses_and_moves_a_controller() {
    let (sim, client) = focused(Headset::quest2().with_extension(AUTOMATION), &[AUTOMATION]);
    let (session, index) = (client.session, "valve/index_controller");
    let set = client.action_set("game", "Game", 0).unwrap();
    let grip = client.action(set, "grip", Type::POSE_INPUT, &[]).unwrap();
    let fire = client.action(set, "fire", Type::FLOAT_INPUT, &[]).unwrap();
    let walk = client.action(set, "walk", Type::VECTOR2F_INPUT, &[]).unwrap();
    let space = client.action_space(grip, "").unwrap();
    let [button, stick] = ["a/click", "thumbstick"].map(|it| format!("{LEFT}/input/{it}"));
    client.suggest(index, &[(grip, GRIPS[0]), (grip, GRIPS[1]), (fire, &button), (walk, &stick)]);
    client.attach(&[set]);
    let profile = client.path(&format!("/interaction_profiles/{index}"));
    let [left, right] = [LEFT, RIGHT].map(|user| client.path(user));
    for user in [left, right] {
        ok!(client, SetInputDeviceActiveEXT(session, profile, user, xr::TRUE));
    }
    let (axes, place) = (xr::Vector2f { x: 0.5, y: -1.0 }, at([1.0, 2.0, 3.0]));
    ok!(client, SetInputDeviceStateBoolEXT(session, left, client.path(&button), xr::TRUE));
    ok!(client, SetInputDeviceStateVector2fEXT(session, left, client.path(&stick), axes));
    ok!(
        client,
        SetInputDeviceLocationEXT(session, left, client.path(GRIPS[0]), client.stage, place)
    );
    client.sync([set]);
    let locate = || client.locate(space, client.stage, client.empty_frame());
    assert_eq!((client.float(fire, "").current_state, client.vector(walk, "")), (1.0, [0.5, -1.0]));
    assert_at(locate().pose, [1.0, 2.0, 3.0]);

    ok!(client, SetInputDeviceActiveEXT(session, profile, left, xr::FALSE));
    client.sync([set]);
    assert_eq!(client.float(fire, "").is_active, xr::FALSE);
    assert!(locate().location_flags.is_empty(), "the space stays with the left hand");
    sim.assert_no_violations();
}

#[test]
fn views_of_another_configuration_are_located_and_reported() {
    let (sim, client) = on_1_1(Headset::quad());
    let quad = xr::ViewConfigurationType::PRIMARY_QUAD_VARJO;
    let info = new!(ViewLocateInfo {
        view_configuration_type: quad,
        display_time: client.empty_frame(),
        space: client.stage,
    });
    let (mut state, mut views) = (new!(ViewState), [new!(View); 4]);
    ok!(client, LocateViews(client.session, &info, &mut state, 4, &mut 0, views.as_mut_ptr()));
    assert_at(views[3].pose, [0.032, 1.6, 0.0]);
    expect_violation(&sim, "the session was begun with");
}

#[test]
fn space_warp_takes_a_zero_pose_for_an_origin_that_stands_still() {
    let warp = "XR_FB_space_warp";
    let (sim, client) = focused(Headset::quest2().with_extension(warp), &[warp]);
    let mut colors = xr_raw::Chain::describe(COLOR, [8, 8]);
    colors.array_size = 2;
    let colors = client.chain_from(colors).unwrap();
    let [motion, depth] = [ash::vk::Format::R16G16B16A16_SFLOAT, ash::vk::Format::D32_SFLOAT]
        .map(|format| client.chain(format, [8, 8]));
    let time = client.open_frame();
    [colors, motion, depth].into_iter().for_each(|chain| client.with_image(chain, |_| {}));
    let info = new!(CompositionLayerSpaceWarpInfoFB {
        motion_vector_sub_image: motion.whole(),
        depth_sub_image: depth.whole(),
        max_depth: 1.0,
        near_z: 0.1,
        far_z: 9.0,
    });
    let mut stereo = client.stereo(colors, time);
    stereo.views.iter_mut().for_each(|view| view.next = (&raw const info).cast());
    assert_eq!(client.end_frame(time, layers![stereo.layer()]), XrResult::SUCCESS);
    assert_eq!(sim.last_frame().unwrap().views()[0].motion.unwrap().origin_moved, Pose::IDENTITY);
}

#[test]
fn a_message_gets_its_objects_names_and_its_sessions_labels() {
    unsafe extern "system" fn hear(
        _: xr::DebugUtilsMessageSeverityFlagsEXT,
        _: xr::DebugUtilsMessageTypeFlagsEXT,
        data: *const xr::DebugUtilsMessengerCallbackDataEXT,
        heard: *mut c_void,
    ) -> xr::Bool32 {
        // SAFETY: the message has one named object, and `heard` is the test's list.
        unsafe {
            let labels = (0..(*data).session_label_count as usize)
                .map(|index| (*(*data).session_labels.add(index)).label_name);
            let texts = [(*(*data).objects).object_name].into_iter().chain(labels);
            let texts: Vec<_> = texts.map(|it| CStr::from_ptr(it).to_string_lossy()).collect();
            (*heard.cast::<Vec<String>>()).push(texts.join(" "));
        }
        xr::FALSE
    }
    let (sim, client) = focused(Headset::index(), &["XR_EXT_debug_utils"]);
    let (instance, session, mut heard) = (client.instance, client.session, Vec::<String>::new());
    let severity = xr::DebugUtilsMessageSeverityFlagsEXT::INFO;
    let kind = xr::DebugUtilsMessageTypeFlagsEXT::GENERAL;
    let info = new!(DebugUtilsMessengerCreateInfoEXT {
        message_severities: severity,
        message_types: kind,
        user_callback: Some(hear),
        user_data: (&raw mut heard).cast(),
    });
    made(|out| xr_raw::call!(client, CreateDebugUtilsMessengerEXT(instance, &info, out))).unwrap();
    let mut object = new!(DebugUtilsObjectNameInfoEXT {
        object_type: xr::ObjectType::SESSION,
        object_handle: session.into_raw(),
        object_name: c"game".as_ptr(),
    });
    ok!(client, SetDebugUtilsObjectNameEXT(instance, &object));
    object.object_name = c"other".as_ptr();
    let data = new!(DebugUtilsMessengerCallbackDataEXT { object_count: 1, objects: &mut object });
    let label = |name: &CStr| new!(DebugUtilsLabelEXT { label_name: name.as_ptr() });
    ok!(client, SessionBeginDebugUtilsLabelRegionEXT(session, &label(c"region")));
    for name in [c"first", c"second"] {
        ok!(client, SessionInsertDebugUtilsLabelEXT(session, &label(name)));
    }
    for _ in 0..2 {
        ok!(client, SubmitDebugUtilsMessageEXT(instance, severity, kind, &data));
        ok!(client, SessionEndDebugUtilsLabelRegionEXT(session));
    }
    assert_eq!(heard, ["game second region", "game"]);
    expect_violation(&sim, "no label region is open");
}

#[test]
fn a_set_is_synced_for_a_hand_after_its_actions_are_destroyed() {
    let (sim, client) = on_1_1(Headset::quest2());
    let action_set = client.action_set("game", "Game", 0).unwrap();
    let grip = client.action(action_set, "grip", Type::POSE_INPUT, &[LEFT]).unwrap();
    client.attach(&[action_set]);
    ok!(client, DestroyAction(grip));
    let active = xr::ActiveActionSet { action_set, subaction_path: client.path(LEFT) };
    let info = new!(ActionsSyncInfo { count_active_action_sets: 1, active_action_sets: &active });
    ok!(client, SyncActions(client.session, &info));
    sim.assert_no_violations();
}

#[test]
fn a_stick_and_a_trackpad_act_as_directional_pads() {
    let extensions = ["XR_KHR_binding_modification", "XR_EXT_dpad_binding"];
    let headset = extensions.into_iter().fold(Headset::index(), Headset::with_extension);
    let (sim, client) = focused(headset, &extensions);
    let action_set = client.action_set("game", "Game", 0).unwrap();
    let inputs = ["thumbstick/dpad_up", "thumbstick/dpad_right", "trackpad/dpad_center"];
    let bindings = inputs.map(|input| {
        let name = input.replace('/', "_");
        let action = client.action(action_set, &name, Type::BOOLEAN_INPUT, &[]).unwrap();
        xr::ActionSuggestedBinding {
            action,
            binding: client.path(&format!("{LEFT}/input/{input}")),
        }
    });
    let pulse = new!(HapticVibration { amplitude: 0.7 });
    let suggest = |wedge_angle| {
        let sticky = new!(InteractionProfileDpadBindingEXT {
            binding: client.path("/user/hand/left/input/thumbstick"),
            action_set,
            force_threshold: 0.5,
            force_threshold_released: 0.5,
            center_region: 0.3,
            wedge_angle,
            is_sticky: xr::TRUE,
            on_haptic: ptr::from_ref(&pulse).cast()
        });
        let list = new!(BindingModificationsKHR {
            binding_modification_count: 1,
            binding_modifications: &ptr::from_ref(&sticky).cast()
        });
        let info = new!(InteractionProfileSuggestedBinding {
            next: ptr::from_ref(&list).cast(),
            interaction_profile: client.path("/interaction_profiles/valve/index_controller"),
            count_suggested_bindings: 3,
            suggested_bindings: bindings.as_ptr()
        });
        xr_raw::call!(client, SuggestInteractionProfileBindings(client.instance, &info))
    };
    assert_eq!(suggest(4.0), XrResult::ERROR_VALIDATION_FAILURE);
    expect_violation(&sim, "wedgeAngle 4");
    assert_eq!(suggest(2.4), XrResult::SUCCESS);
    client.attach(&[action_set]);
    let read = || {
        client.sync([action_set]);
        bindings.map(|it| bool::from(client.boolean(it.action, "").unwrap().current_state))
    };

    for (axes, up, right) in [
        ([0.0, 0.4], true, false),
        ([1.0, 0.0], true, false),
        ([0.2, 0.0], false, false),
        ([0.6, 0.6], true, true),
    ] {
        sim.set_thumbstick(Hand::Left, axes);
        assert_eq!(read(), [up, right, false], "{axes:?}");
    }
    assert_eq!(sim.take_haptics().iter().map(|it| it.amplitude).collect::<Vec<_>>(), [0.7; 2]);
    // The Index's trackpad has a force and no click, so the default thresholds apply.
    for (force, center) in [(0.45, false), (0.5, true), (0.45, true), (0.3, false)] {
        sim.set_value(Hand::Left, xr_sim::Button::Trackpad, force);
        assert_eq!(read()[2], center, "{force}");
    }
    sim.assert_no_violations();
}
