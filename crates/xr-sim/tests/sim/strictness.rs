//! Rules that lenient runtimes let pass, and the explanations that come with them.

use std::ptr::{null, null_mut};

use ash::vk::Format;
use xr_raw::{Chain, Client, Graphics, Handle, XrResult, call, layers, new, ok, xr};
use xr_sim::{Headset, Simulator};

use crate::{COLOR, expect_violation, focused};

const INVALID: XrResult = XrResult::ERROR_VALIDATION_FAILURE;

#[test]
fn bad_pointers_and_handles_are_refused_without_a_crash() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let session = client.session;
    assert_eq!(call!(client, WaitFrame(session, null(), null_mut())), INVALID);
    expect_violation(&sim, "a pointer to FrameState is null");
    let wrong = new!(FrameBeginInfo);
    assert_eq!(call!(client, EndFrame(session, (&raw const wrong).cast())), INVALID);
    expect_violation(&sim, "has the type FRAME_BEGIN_INFO");
    assert_eq!(call!(client, EnumerateSwapchainFormats(session, 99, &mut 0, null_mut())), INVALID);
    expect_violation(&sim, "is null");
    let mut looped = new!(SystemProperties);
    looped.next = (&raw mut looped).cast();
    assert_eq!(
        call!(client, GetSystemProperties(client.instance, client.system, &mut looped)),
        INVALID
    );
    expect_violation(&sim, "chain loops");

    let dead = XrResult::ERROR_HANDLE_INVALID;
    assert_eq!(call!(client, DestroySwapchain(Handle::from_raw(session.into_raw()))), dead);
    expect_violation(&sim, "is not a live XrSwapchain");
    for raw in [0, 7, u64::MAX] {
        assert_eq!(call!(client, DestroySpace(Handle::from_raw(raw))), dead);
    }
    ok!(client, DestroySession(session));
    assert_eq!(call!(client, DestroySpace(client.stage)), dead);
    expect_violation(&sim, "is not a live XrSpace");
}

#[test]
fn a_second_instance_and_a_stale_device_or_path_are_caught() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    let mut second = Client::new(sim.entry_point());
    assert_eq!(second.create_instance("second", 0, &[]), XrResult::ERROR_LIMIT_REACHED);
    expect_violation(&sim, "still alive");

    let path = client.path("/user/head");
    client.disconnect();
    client.connect(&[]);
    let result = call!(client, PathToString(client.instance, path, 0, &mut 0, null_mut()));
    assert_eq!(result, XrResult::ERROR_PATH_INVALID);
    expect_violation(&sim, "not a path of this instance");
    let stale = client.vulkan.binding();
    client.create_device(Graphics::MadeUp);
    let mixed = xr::GraphicsBindingVulkanKHR { device: stale.device, ..client.vulkan.binding() };
    assert_eq!(client.create_session_with(&mixed), XrResult::ERROR_GRAPHICS_DEVICE_INVALID);
    expect_violation(&sim, "xrCreateVulkanDeviceKHR");
}

#[test]
fn the_first_vulkan_binding_lists_extensions_and_takes_any_device() {
    let sim = Simulator::without_gpu(Headset::bare().without_extension("XR_KHR_vulkan_enable2"));
    sim.set_quirks(|quirks| quirks.vulkan_device_extensions = vec!["VK_a".into(), "VK_b".into()]);
    let mut client = Client::new(sim.entry_point());
    client.create_instance("old", 0, &["XR_KHR_vulkan_enable"]);
    client.get_system();
    let (instance, system) = (client.instance, client.system);
    let names = xr_raw::list!(client, GetVulkanDeviceExtensionsKHR(instance, system), 0);
    assert_eq!(xr_raw::text(&names), "VK_a VK_b");
    let mut requirements = new!(GraphicsRequirementsVulkanKHR);
    ok!(client, GetVulkanGraphicsRequirementsKHR(instance, system, &mut requirements));
    let mut binding = new!(GraphicsBindingVulkanKHR { instance: 1 as _, device: 2 as _ });
    ok!(
        client,
        GetVulkanGraphicsDeviceKHR(
            instance,
            system,
            binding.instance,
            &mut binding.physical_device
        )
    );
    assert_eq!(client.create_session_with(&binding), XrResult::SUCCESS);
}

#[test]
fn depth_is_checked_and_the_explanation_names_the_view() {
    let (sim, client) = focused(Headset::quest2(), &["XR_KHR_composition_layer_depth"]);
    let [color, depth] = [COLOR, Format::D32_SFLOAT].map(|format| client.chain(format, [8, 8]));
    [color, depth].into_iter().for_each(|chain| client.with_image(chain, |_| ()));
    let time = client.open_frame();
    let good = new!(CompositionLayerDepthInfoKHR {
        sub_image: depth.whole(),
        max_depth: 1.0,
        near_z: f32::INFINITY,
        far_z: 0.1,
    });
    let submit = |right: Option<xr::CompositionLayerDepthInfoKHR>| {
        let mut stereo = client.stereo(color, time);
        stereo.views[0].next = (&raw const good).cast();
        stereo.views[1].next = right.as_ref().map_or(null(), |it| std::ptr::from_ref(it).cast());
        client.end_frame(time, layers![stereo.layer()])
    };
    type Depth = xr::CompositionLayerDepthInfoKHR;
    for (right, words) in [
        (None, "layer 0: 1 of 2 views have depth"),
        (Some(Depth { min_depth: 1.0, max_depth: 0.0, ..good }), "view 1: depth from 1 to 0"),
        (Some(Depth { near_z: 0.1, ..good }), "positive and unequal"),
        (Some(Depth { sub_image: color.whole(), ..good }), "Rgba8Srgb is not for depth"),
    ] {
        assert!(submit(right).into_raw() < 0);
        expect_violation(&sim, words);
    }
    assert_eq!(submit(Some(good)), XrResult::SUCCESS);
}

#[test]
fn structures_of_extensions_that_are_off_and_impossible_swapchains_are_refused() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let cylinder = new!(CompositionLayerCylinderKHR { space: client.stage });
    assert_eq!(
        client.end_frame(client.open_frame(), layers![cylinder]),
        XrResult::ERROR_LAYER_INVALID
    );
    expect_violation(&sim, "XR_KHR_composition_layer_cylinder is not enabled");

    let plain = Chain::describe(COLOR, [8, 8]);
    type Info = xr::SwapchainCreateInfo;
    let usage_flags = xr::SwapchainUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    for (info, words) in [
        (Info { width: 5000, ..plain }, "the size [5000, 8]"),
        (Info { sample_count: 8, ..plain }, "8 samples"),
        (Info { mip_count: 5, ..plain }, "5 mip levels"),
        (Info { usage_flags, ..plain }, "kind of attachment"),
    ] {
        assert!(client.chain_from(info).is_err());
        expect_violation(&sim, words);
    }
}

/// The results are those that Khronos's conformance suite asks for.
#[test]
fn unknown_form_factors_and_spaces_are_unsupported() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let info = new!(SystemGetInfo { form_factor: xr::FormFactor::from_raw(i32::MAX) });
    let result = call!(client, GetSystem(client.instance, &info, &mut xr::SystemId::from_raw(0)));
    assert_eq!(result, XrResult::ERROR_FORM_FACTOR_UNSUPPORTED);
    expect_violation(&sim, "is not a form factor");

    let space = client.space(xr::ReferenceSpaceType::from_raw(i32::MAX));
    assert_eq!(space, Err(XrResult::ERROR_REFERENCE_SPACE_UNSUPPORTED));
    expect_violation(&sim, "was not offered");
}

#[test]
fn a_session_that_is_ended_too_early_runs_on() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    assert_eq!(call!(client, EndSession(client.session)), XrResult::ERROR_SESSION_NOT_STOPPING);
    expect_violation(&sim, "FOCUSED");

    client.empty_frame();
    assert_eq!(call!(client, RequestExitSession(client.session)), XrResult::SUCCESS);
    sim.assert_no_violations();
}
