//! Finding a runtime, a headset and a GPU.

use crate::support::*;
use xr_core::{Config, Registry, XRSystem};

#[test]
fn a_runtime_that_refuses_or_only_claims_version_1_1_works() {
    for pretends in [false, true] {
        let mut rig = Setup::new(Headset::bare()).build();
        rig.sim.set_quirks(|quirks| quirks.pretends_1_1 = pretends);
        let game = Game::new(&mut rig);
        assert_eq!(rig.launch().unwrap().capabilities, Capabilities::default());
        game.run_until_working(&mut rig);
    }
}

#[test]
fn version_1_1_gives_the_floor_and_one_call_for_all_spaces_with_no_extension() {
    let mut rig = Setup::new(Headset::bare().with_extension("XR_VERSION_1_1")).start();
    let head = rig.xr.create_space(ReferenceSpace::View.into()).unwrap();
    assert_near(rig.frame().space(head).pose.position, [0.0, 1.6, 0.0]);
    assert!(rig.xr.system_info().unwrap().capabilities.local_floor);
    assert!(rig.sim.call_count(Call::LocateSpaces) > 0);
    assert_eq!(rig.sim.call_count(Call::LocateSpace), 0);
}

#[test]
fn no_loader_no_runtime_and_no_headset_are_told_apart() {
    let mut registry = Registry::default();
    // SAFETY: there is no such file.
    let runtime = unsafe { openxr_vk::Runtime::with_loader("no/such/loader") };
    registry.register(openxr_vk::factory("openxr", runtime));
    let xr = XRSystem::new(registry, "openxr", Config::default()).unwrap();
    let no_loader = xr.initialize_system(&SystemDescriptor::new("test", GraphicsApi::Vulkan));
    assert_eq!(ResultCode::of(&no_loader), ResultCode::NoLoader);

    let [mut stopped, mut unplugged] = [(); 2].map(|()| quest2().build());
    stopped.sim.kill_runtime(Loss::Sudden);
    unplugged.sim.unplug(Loss::Sudden);
    assert_eq!(ResultCode::of(&stopped.launch()), ResultCode::NoRuntime);
    assert_eq!(ResultCode::of(&unplugged.launch()), ResultCode::NoHeadset);
}

#[test]
fn with_no_headset_every_call_has_a_flat_answer() {
    let mut rig = quest2().build();
    rig.sim.unplug(Loss::Sudden);
    let game = Game::new(&mut rig);
    for _ in ["before initialize_system", "after it"] {
        game.ask_everything(&rig);
        assert!(rig.turn().is_none() && rig.xr.system_info().is_none() && !rig.xr.is_worn());
        assert_eq!(ResultCode::of(&rig.xr.instance_descriptor()), ResultCode::NotReady);
        assert!(rig.xr.swapchain_images(0, ImageRole::Color).is_none());
        assert!(rig.launch().is_err());
    }
    assert_eq!(rig.xr.session_state(), SessionState::Searching);
}

#[test]
fn the_device_is_made_on_the_adapter_that_the_runtime_names() {
    for binding in [Binding::VulkanEnable2, Binding::VulkanEnable] {
        let mut rig = quest2().on(binding).build();
        rig.sim.set_quirks(|quirks| quirks.adapter = Some(1));
        rig.start();
        assert_eq!(rig.sim.call_count(Call::CreateSession), 1);
    }
}

#[test]
fn a_device_on_another_adapter_is_refused_before_the_runtime_sees_it() {
    let rig = quest2().on(Binding::VulkanEnable).build();
    rig.xr.initialize_system(rig.descriptor()).unwrap();
    let [instance, physical_device, device] = [1, 2, 3].map(NativeHandle);
    let binding = VulkanBinding::new(instance, physical_device, device, 0);
    let binding = GraphicsBindingDescriptor::Vulkan(binding);
    // SAFETY: a simulator without a GPU follows no handle.
    let result = unsafe { rig.xr.initialize_session(binding, Arc::new(()), &Default::default()) };
    assert_eq!(ResultCode::of(&result), ResultCode::GraphicsMismatch);
    assert_eq!(
        (rig.xr.maintain(), rig.sim.call_count(Call::CreateSession)),
        (GraphicsNeed::NewDevice, 0)
    );
}

#[test]
fn an_adapter_that_does_not_exist_is_a_clean_error() {
    for setup in every_binding() {
        let mut rig = setup.with_gpu().build();
        rig.sim.set_quirks(|quirks| quirks.adapter = Some(99));
        assert!(rig.launch().is_err());
        assert_eq!(rig.sim.live_handles().sessions, 0);
    }
}

#[test]
fn either_vulkan_extension_alone_will_do_and_a_low_maximum_version_is_no_obstacle() {
    let [old, new] = ["XR_KHR_vulkan_enable", "XR_KHR_vulkan_enable2"];
    for (withheld, preferred, used) in
        [(old, Binding::VulkanEnable, new), (new, Binding::VulkanEnable2, old)]
    {
        let mut rig = Setup::new(Headset::quest2().without_extension(withheld))
            .on(preferred)
            .with_gpu()
            .build();
        rig.sim.set_quirks(|quirks| quirks.vulkan_versions = [(1, 0); 2]);
        rig.start();
        assert!(rig.sim.enabled_extensions().iter().any(|name| name == used));
    }
}

#[test]
fn a_vulkan_extension_that_the_driver_lacks_is_named_and_left_out() {
    let mut rig = quest2().on(Binding::VulkanEnable).with_gpu().build();
    rig.sim.set_quirks(|quirks| quirks.vulkan_device_extensions = vec!["VK_NO_such_thing".into()]);
    assert_one_mentions(&logged_by(|| drop(rig.start())), "VK_NO_such_thing");
}

#[test]
fn a_runtime_without_the_graphics_api_says_so() {
    let headset = Headset::quest2()
        .without_extension("XR_KHR_vulkan_enable")
        .without_extension("XR_KHR_vulkan_enable2");
    let error = Setup::new(headset).build().launch().unwrap_err();
    assert!(error.to_string().contains("does not support Vulkan"), "{error}");
}

#[test]
fn an_instance_that_lacks_a_core_function_is_destroyed_before_the_next_try() {
    let mut rig = quest2().build();
    rig.sim.set_quirks(|quirks| quirks.withheld_functions = vec![Call::SyncActions]);
    assert!(rig.launch().unwrap_err().to_string().contains("xrSyncActions"));
    assert_eq!(rig.sim.live_handles().instances, 0);
    rig.sim.set_quirks(|quirks| quirks.withheld_functions.clear());
    rig.run_until_shown();
}

#[test]
fn a_missing_optional_function_costs_only_its_feature() {
    let mut rig = quest2().build();
    let withheld = vec![Call::GetVisibilityMaskKHR, Call::EnumerateApiLayerProperties];
    rig.sim.set_quirks(|quirks| quirks.withheld_functions = withheld);
    rig.start();
    let capabilities = rig.xr.system_info().unwrap().capabilities;
    assert!(!capabilities.hidden_area && capabilities.refresh_rate);
    assert_eq!(rig.xr.hidden_area(0), None);
}

#[test]
fn any_application_name_is_made_legal() {
    for name in [String::new(), "\0".into(), "é".repeat(200)] {
        let setup = quest2().with(|setup| {
            setup.descriptor.engine_name.clone_from(&name);
            setup.descriptor.application_name = name;
        });
        assert!(setup.build().launch().is_ok());
    }
}

#[test]
fn the_whole_life_cycle_runs_twice_in_one_process() {
    let sim = Simulator::without_gpu(Headset::quest2());
    for run in 1..=2 {
        let mut rig = quest2().build_on(sim.clone());
        rig.start();
        assert_eq!(sim.call_count(Call::CreateInstance), run);
    }
}

#[test]
fn two_systems_in_one_process_share_nothing() {
    let (mut first, first_game) = start_game(quest2());
    let (mut second, second_game) = start_game(Setup::new(Headset::index()));
    let stray = first.wait();
    assert_eq!(ResultCode::of(&second.xr.begin_frame(stray)), ResultCode::InvalidArgument);

    first.sim.kill_runtime(Loss::Sudden);
    first.run_until_state(SessionState::Searching);
    second_game.run_until_working(&mut second);
    first.sim.start_runtime();
    first_game.run_until_working(&mut first);
    assert_eq!([&first, &second].map(|rig| rig.count_events(is_lost)), [1, 0]);
}
