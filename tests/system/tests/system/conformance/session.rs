use std::ptr::null_mut;

use xr::SessionState as State;
use xr_raw::{Graphics, Handle, XrResult, call, list, new, ok, text, xr};

use super::{Runtime, STEREO};

on_both_runtimes!(
    an_instance_needs_a_name_and_known_extensions,
    lists_follow_the_two_call_idiom,
    paths_are_checked_and_come_back,
    a_session_needs_a_system_requirements_and_a_binding,
    a_session_goes_from_idle_to_exiting,
);

fn an_instance_needs_a_name_and_known_extensions(runtime: &mut Runtime) {
    let mut client = runtime.client();
    runtime.refuses(client.create_instance("", 0, &[]), XrResult::ERROR_NAME_INVALID);
    let unknown = client.create_instance("a", 0, &["XR_EXT_none_such"]);
    runtime.refuses(unknown, XrResult::ERROR_EXTENSION_NOT_PRESENT);
    assert_eq!(client.function("xrGetSystem\0").unwrap_err(), XrResult::ERROR_HANDLE_INVALID);

    client.connect(&[]);
    let disabled = client.function("xrGetVisibilityMaskKHR\0");
    assert_eq!(disabled.unwrap_err(), XrResult::ERROR_FUNCTION_UNSUPPORTED);
    let name = |result| {
        let mut buffer = [0; xr::MAX_RESULT_STRING_SIZE];
        ok!(client, ResultToString(client.instance, result, buffer.as_mut_ptr()));
        text(&buffer)
    };
    assert_eq!(name(XrResult::ERROR_SESSION_LOST), "XR_ERROR_SESSION_LOST");
    assert_eq!(name(XrResult::from_raw(-999)), "XR_UNKNOWN_FAILURE_-999");
    let mut buffer = [0; xr::MAX_STRUCTURE_NAME_SIZE];
    ok!(client, StructureTypeToString(client.instance, xr::View::TYPE, buffer.as_mut_ptr()));
    assert_eq!(text(&buffer), "XR_TYPE_VIEW");
}

fn lists_follow_the_two_call_idiom(runtime: &mut Runtime) {
    let mut client = runtime.client();
    client.connect(&[]);
    let (instance, system) = (client.instance, client.system);
    assert_eq!(list!(client, EnumerateViewConfigurations(instance, system), STEREO), [STEREO]);
    let (mut views, mut count) = ([new!(ViewConfigurationView); 2], 0);
    let mut ask = |kind, capacity| {
        let views = views.as_mut_ptr();
        call!(
            client,
            EnumerateViewConfigurationViews(instance, system, kind, capacity, &mut count, views)
        )
    };
    let mono = xr::ViewConfigurationType::PRIMARY_MONO;
    runtime.refuses(ask(mono, 2), XrResult::ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED);
    assert_eq!(ask(STEREO, 1), XrResult::ERROR_SIZE_INSUFFICIENT);
    assert_eq!(count, 2);
    let no_count =
        call!(client, EnumerateViewConfigurations(instance, system, 0, null_mut(), null_mut()));
    runtime.refuses(no_count, XrResult::ERROR_VALIDATION_FAILURE);
}

fn paths_are_checked_and_come_back(runtime: &mut Runtime) {
    let mut client = runtime.client();
    client.connect(&[]);
    for bad in ["", "user", "/user/", "//user", "/User", "/a b", "/a/../b", "/é"] {
        runtime.refuses(client.try_path(bad), XrResult::ERROR_PATH_FORMAT_INVALID);
    }
    let path = client.path("/any/well-formed_path.1");
    assert_eq!(path, client.path("/any/well-formed_path.1"));
    assert_eq!(client.path_text(path), "/any/well-formed_path.1");
    let made_up = xr::Path::from_raw(0xdead_beef);
    let result = call!(client, PathToString(client.instance, made_up, 0, &mut 0, null_mut()));
    runtime.refuses(result, XrResult::ERROR_PATH_INVALID);
}

fn a_session_needs_a_system_requirements_and_a_binding(runtime: &mut Runtime) {
    let mut client = runtime.client();
    client.connect(&[]);
    let early = new!(GraphicsBindingVulkanKHR {
        instance: 8 as _,
        physical_device: 8 as _,
        device: 8 as _
    });
    let missing = XrResult::ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING;
    runtime.refuses(client.create_session_with(&early), missing);

    client.create_device(Graphics::Real);
    let unbound = new!(SessionCreateInfo { system_id: client.system });
    let result =
        call!(client, CreateSession(client.instance, &unbound, &mut xr::Session::default()));
    runtime.refuses(result, XrResult::ERROR_GRAPHICS_DEVICE_INVALID);
    let system = std::mem::replace(&mut client.system, xr::SystemId::from_raw(777));
    runtime.refuses(client.create_session(), XrResult::ERROR_SYSTEM_INVALID);
    client.system = system;
    assert_eq!(client.create_session(), XrResult::SUCCESS);
    assert_eq!(call!(client, DestroySpace(xr::Space::NULL)), XrResult::ERROR_HANDLE_INVALID);
}

fn a_session_goes_from_idle_to_exiting(runtime: &mut Runtime) {
    let mut client = runtime.opened(&[]);
    let (session, not_running) = (client.session, XrResult::ERROR_SESSION_NOT_RUNNING);
    runtime.refuses(client.wait_frame(), not_running);
    runtime.refuses(call!(client, RequestExitSession(session)), not_running);
    runtime.refuses(call!(client, EndSession(session)), not_running);
    client.start();
    runtime.refuses(client.begin_session(STEREO), XrResult::ERROR_SESSION_RUNNING);

    ok!(client, RequestExitSession(session));
    client.run_until(State::STOPPING);
    ok!(client, EndSession(session));
    runtime.refuses(client.begin_frame(), not_running);
    assert_eq!(client.poll(), XrResult::EVENT_UNAVAILABLE);
    let up = [State::IDLE, State::READY, State::SYNCHRONIZED, State::VISIBLE, State::FOCUSED];
    let down = [State::VISIBLE, State::SYNCHRONIZED, State::STOPPING, State::IDLE, State::EXITING];
    assert_eq!(client.states, [up, down].concat());
}
