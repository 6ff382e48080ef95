use std::ffi::{CStr, c_void};

use xr_raw::{Chain, Client, XrResult, call, event_as, list, made, new, ok, xr};
use xr_sim::{Hand, Headset, HiddenArea, Mesh};

use crate::{COLOR, STEREO, assert_at, expect_violation, focused, opened};

fn mask(
    client: &Client,
    vertices: &mut [xr::Vector2f],
    indices: &mut [u32],
) -> (XrResult, [u32; 2]) {
    let mut mask = new!(VisibilityMaskKHR {
        vertex_capacity_input: vertices.len() as u32,
        vertices: vertices.as_mut_ptr(),
        index_capacity_input: indices.len() as u32,
        indices: indices.as_mut_ptr(),
    });
    let hidden = xr::VisibilityMaskTypeKHR::HIDDEN_TRIANGLE_MESH;
    let result = call!(client, GetVisibilityMaskKHR(client.session, STEREO, 1, hidden, &mut mask));
    (result, [mask.vertex_count_output, mask.index_count_output])
}

#[test]
fn a_mask_can_change_and_outgrow_the_applications_arrays() {
    let (sim, mut client) = focused(Headset::quest2(), &["XR_KHR_visibility_mask"]);
    let odd = Mesh { vertices: vec![[0.5, 0.25]; 4], indices: vec![0, 1, 99] };
    sim.set_headset(|headset| headset.views[1].hidden = HiddenArea::Mesh(odd));
    client.poll();
    assert_eq!(
        event_as!(client.events[0], EventDataVisibilityMaskChangedKHR).unwrap().view_index,
        1
    );

    let (mut vertices, mut indices) = ([xr::Vector2f::default(); 4], [0; 3]);
    assert_eq!(mask(&client, &mut vertices[..1], &mut []), (XrResult::SUCCESS, [4, 3]));
    let too_small = XrResult::ERROR_SIZE_INSUFFICIENT;
    assert_eq!(mask(&client, &mut vertices[..3], &mut indices), (too_small, [4, 3]));
    assert_eq!(mask(&client, &mut vertices, &mut indices).0, XrResult::SUCCESS);
    assert_eq!((vertices[3].y, indices), (0.25, [0, 1, 99]));
    sim.set_headset(|headset| headset.views[1].hidden = HiddenArea::Share(0.0));
    assert_eq!(mask(&client, &mut vertices, &mut indices), (XrResult::SUCCESS, [0, 0]));
}

#[test]
fn fingers_curl_towards_the_palm() {
    use xr::HandJointEXT as Joint;
    let (sim, client) = focused(Headset::quest2(), &["XR_EXT_hand_tracking"]);
    let info = new!(HandTrackerCreateInfoEXT { hand: xr::HandEXT::RIGHT });
    let tracker =
        made(|out| call!(client, CreateHandTrackerEXT(client.session, &info, out))).unwrap();
    let info =
        new!(HandJointsLocateInfoEXT { base_space: client.stage, time: client.empty_frame() });
    let locate = |curls| {
        sim.set_fingers(Hand::Right, curls);
        let mut joints = [xr::HandJointLocationEXT::default(); 26];
        let mut out =
            new!(HandJointLocationsEXT { joint_count: 26, joint_locations: joints.as_mut_ptr() });
        ok!(client, LocateHandJointsEXT(tracker, &info, &mut out));
        bool::from(out.is_active).then_some(joints)
    };
    assert!(locate(None).is_none());
    let (flat, fist) = (locate(Some([0.0; 5])).unwrap(), locate(Some([1.0; 5])).unwrap());
    assert_at(flat[..][Joint::PALM].pose, [0.2, 1.3, -0.45]);
    assert!(
        flat[..][Joint::THUMB_TIP].pose.position.x < flat[..][Joint::LITTLE_TIP].pose.position.x
    );
    let [straight, curled] = [flat, fist].map(|hand| hand[..][Joint::MIDDLE_TIP].pose.position);
    assert!(straight.z < -0.55 && curled.z > -0.47 && curled.y < 1.29, "{straight:?} {curled:?}");
}

#[test]
fn refresh_rates_and_performance_levels_are_requested() {
    let extensions = ["XR_FB_display_refresh_rate", "XR_EXT_performance_settings"];
    let (sim, mut client) = focused(Headset::quest2(), &extensions);
    let session = client.session;
    assert_eq!(
        list!(client, EnumerateDisplayRefreshRatesFB(session), 0.0_f32),
        [72.0, 80.0, 90.0, 120.0]
    );
    ok!(client, RequestDisplayRefreshRateFB(session, 80.0));
    client.poll();
    let change = event_as!(client.events[0], EventDataDisplayRefreshRateChangedFB).unwrap();
    assert_eq!((change.from_display_refresh_rate, change.to_display_refresh_rate), (72.0, 80.0));
    assert_eq!(client.wait_frame().unwrap().predicted_display_period.as_nanos(), 12_500_000);
    call!(client, RequestDisplayRefreshRateFB(session, 75.0));
    expect_violation(&sim, "75 Hz was not offered");

    let boost = xr::PerfSettingsLevelEXT::BOOST;
    ok!(client, PerfSettingsSetPerformanceLevelEXT(session, xr::PerfSettingsDomainEXT::GPU, boost));
    assert_eq!(sim.performance_levels(), [None, Some(boost)]);

    use xr::PerfSettingsNotificationLevelEXT as Level;
    let (gpu, thermal) = (xr::PerfSettingsDomainEXT::GPU, xr::PerfSettingsSubDomainEXT::THERMAL);
    sim.notify_performance(gpu, thermal, Level::NORMAL, Level::WARNING);
    client.poll();
    assert_eq!(
        event_as!(client.events[1], EventDataPerfSettingsEXT).unwrap().to_level,
        Level::WARNING
    );
}

#[test]
fn foveation_needs_its_family_and_gives_a_map_for_each_image() {
    let family = [
        "XR_FB_foveation",
        "XR_FB_foveation_configuration",
        "XR_FB_foveation_vulkan",
        "XR_FB_swapchain_update_state",
    ];
    let (sim, mut client) = opened(Headset::quest2(), &family);
    let flags = xr::SwapchainCreateFoveationFlagsFB::FRAGMENT_DENSITY_MAP;
    let wish = new!(SwapchainCreateInfoFoveationFB { flags });
    let next = (&raw const wish).cast();
    let chain = client
        .chain_from(xr::SwapchainCreateInfo { next, ..Chain::describe(COLOR, [64, 65]) })
        .unwrap();
    let mut maps = [new!(SwapchainImageFoveationVulkanFB); 3];
    let mut images = maps
        .each_mut()
        .map(|map| new!(SwapchainImageVulkanKHR { next: std::ptr::from_mut(map).cast() }));
    ok!(client, EnumerateSwapchainImages(chain.handle, 3, &mut 0, images.as_mut_ptr().cast()));
    assert!(maps.iter().all(|map| map.image != 0 && (map.width, map.height) == (2, 3)));
    sim.set_quirks(|quirks| quirks.null_density_maps = true);
    images[0].next = (&raw mut maps[0]).cast();
    images[1..].iter_mut().for_each(|image| image.next = std::ptr::null_mut());
    ok!(client, EnumerateSwapchainImages(chain.handle, 3, &mut 0, images.as_mut_ptr().cast()));
    assert_eq!(maps[0].image, 0);

    let mut level = new!(FoveationLevelProfileCreateInfoFB { level: xr::FoveationLevelFB::MEDIUM });
    let info = new!(FoveationProfileCreateInfoFB { next: (&raw mut level).cast() });
    let profile =
        made(|out| call!(client, CreateFoveationProfileFB(client.session, &info, out))).unwrap();
    let update = new!(SwapchainStateFoveationFB { profile });
    ok!(client, UpdateSwapchainFB(chain.handle, (&raw const update).cast()));
    ok!(client, DestroyFoveationProfileFB(profile));
    assert_eq!(sim.swapchains()[0].foveation_level, 2);

    client.disconnect();
    client.create_instance("half", 0, &family[..3]);
    expect_violation(&sim, "XR_FB_foveation needs XR_FB_swapchain_update_state");
}

#[test]
fn a_messenger_hears_of_violations() {
    unsafe extern "system" fn hear(
        _: xr::DebugUtilsMessageSeverityFlagsEXT,
        _: xr::DebugUtilsMessageTypeFlagsEXT,
        data: *const xr::DebugUtilsMessengerCallbackDataEXT,
        heard: *mut c_void,
    ) -> xr::Bool32 {
        // SAFETY: the runtime passes its message, and the list that the test gave it.
        unsafe {
            (*heard.cast::<Vec<String>>()).push(format!("{:?}", CStr::from_ptr((*data).message)))
        };
        xr::FALSE
    }
    let (_sim, client) = focused(Headset::index(), &["XR_EXT_debug_utils"]);
    let mut heard = Vec::<String>::new();
    let info = new!(DebugUtilsMessengerCreateInfoEXT {
        message_severities: xr::DebugUtilsMessageSeverityFlagsEXT::ERROR,
        message_types: xr::DebugUtilsMessageTypeFlagsEXT::VALIDATION,
        user_callback: Some(hear),
        user_data: (&raw mut heard).cast(),
    });
    let messenger =
        made(|out| call!(client, CreateDebugUtilsMessengerEXT(client.instance, &info, out)));
    client.begin_frame();
    ok!(client, DestroyDebugUtilsMessengerEXT(messenger.unwrap()));
    client.begin_frame();
    assert_eq!(heard, ["\"no frame has been waited for\""]);
}

#[test]
fn sensors_can_be_missing_although_their_extension_is_offered() {
    let (sim, client) = opened(Headset::quest2(), &["XR_EXT_user_presence"]);
    let supported = || {
        let mut presence = new!(SystemUserPresencePropertiesEXT);
        let mut system = new!(SystemProperties { next: (&raw mut presence).cast() });
        ok!(client, GetSystemProperties(client.instance, client.system, &mut system));
        bool::from(presence.supports_user_presence)
    };
    assert!(supported());
    sim.set_quirks(|quirks| quirks.lacks_sensors = true);
    assert!(!supported());
}

#[test]
fn host_time_converts_there_and_back() {
    #[cfg(unix)]
    let extension = "XR_KHR_convert_timespec_time";
    #[cfg(windows)]
    let extension = "XR_KHR_win32_convert_performance_counter_time";
    let (_sim, client) = focused(Headset::quest2(), &[extension]);
    let (time, mut back) = (client.empty_frame(), xr::Time::from_nanos(0));
    #[cfg(unix)]
    {
        let mut host = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        ok!(client, ConvertTimeToTimespecTimeKHR(client.instance, time, &mut host));
        ok!(client, ConvertTimespecTimeToTimeKHR(client.instance, &host, &mut back));
    }
    #[cfg(windows)]
    {
        let mut host = 0;
        ok!(client, ConvertTimeToWin32PerformanceCounterKHR(client.instance, time, &mut host));
        ok!(client, ConvertWin32PerformanceCounterToTimeKHR(client.instance, &host, &mut back));
    }
    assert!((time - back).as_nanos().abs() <= 1000);
}
