//! The backend traits are enough for something that is not OpenXR, and it gets the system's
//! emulation, edges and recovery for nothing.

mod backend;

use backend::{EYE_OFFSET, Phone};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use xr_core::{Config, Registry, XRSystem};
use xr_interface::{
    ActionMap, Actions, D3D12Binding, FrameState, GraphicsApi, GraphicsBindingDescriptor,
    NativeHandle, Pose, ReferenceSpace, ResultCode, SessionState, SpaceDescriptor,
    SwapchainRequest, SystemDescriptor, Vibration, ViewTarget, XRSystemInterface,
};

fn registry(phone: &Phone) -> Registry {
    let mut registry = Registry::default();
    registry.register(phone.clone());
    registry
}

fn start(phone: &Phone) -> (Box<dyn XRSystemInterface>, Actions) {
    let system = XRSystem::from_args(registry(phone), ["game", "-xr=Cardboard"], Config::default());
    let xr: Box<dyn XRSystemInterface> = Box::new(system.unwrap().unwrap());
    xr.initialize_system(&SystemDescriptor::new("test", GraphicsApi::D3D12)).unwrap();
    let actions = xr.declare_actions(&ActionMap::standard()).unwrap();
    let binding =
        GraphicsBindingDescriptor::D3D12(D3D12Binding::new(NativeHandle(1), NativeHandle(2)));
    // SAFETY: this backend never looks at the handles.
    unsafe { xr.initialize_session(binding, Arc::new(()), &SwapchainRequest::default()) }.unwrap();
    (xr, actions)
}

fn turn(xr: &dyn XRSystemInterface) -> Option<(Arc<FrameState>, ViewTarget)> {
    xr.maintain();
    let mut frame = xr.begin_frame(xr.wait_frame().unwrap()?).unwrap();
    let target = xr.begin_xr_view(&mut frame, 0).unwrap().unwrap();
    xr.end_xr_view(&mut frame, 0).unwrap();
    let state = frame.snapshot();
    xr.end_frame(frame).unwrap();
    Some((state, target))
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn reach(xr: &dyn XRSystemInterface, state: SessionState) {
    eventually(|| {
        turn(xr);
        (xr.session_state() == state).then_some(())
    });
}

#[test]
fn the_image_that_was_drawn_is_shown_from_where_the_eyes_were() {
    let phone = Phone::default();
    phone.0.lock().head = Pose::at([0.5, 0.0, 0.0]);
    let (xr, _) = start(&phone);
    let head = xr.create_space(ReferenceSpace::View.into()).unwrap();
    let ahead = xr.create_space(SpaceDescriptor::Offset(head, Pose::at([0.0, 0.0, -2.0]))).unwrap();

    let (frame, target) = eventually(|| turn(&*xr));

    let image = target.color.descriptor();
    assert_eq!((image.extent, image.layers), ([960, 1080], 2));
    let eye = |x: f32| Pose::at([0.5 + x, 0.0, 0.0]);
    assert_eq!(
        phone.0.lock().screen,
        [(eye(-EYE_OFFSET), image.handle, 0), (eye(EYE_OFFSET), image.handle, 1)]
    );
    // The phone knows no floor, so the system puts one below a standing user.
    assert_eq!(frame.space(ahead).pose.position, [0.5, 1.6, -2.0]);
}

#[test]
fn a_button_has_edges_and_a_vibration_arrives() {
    let phone = Phone::default();
    let (xr, actions) = start(&phone);
    let menu = actions.get::<bool>("standard/menu").unwrap();
    reach(&*xr, SessionState::Focused);

    let edges = [true, true, false].map(|down| {
        phone.0.lock().button = down;
        let state = turn(&*xr).unwrap().0.action(menu);
        (state.just_pressed, state.just_released)
    });
    let pulse = Vibration::new(0.5, Duration::from_millis(20));
    xr.vibrate(actions.get("standard/haptic").unwrap(), pulse).unwrap();

    assert_eq!(edges, [(true, false), (false, false), (false, true)]);
    assert_eq!(phone.0.lock().buzzes, [pulse]);
}

#[test]
fn a_loss_waits_for_the_engine_to_let_go_and_then_heals() {
    let phone = Phone::default();
    let (xr, _) = start(&phone);
    let (_, held) = eventually(|| turn(&*xr));
    let old_generation = held.color.chain().generation();

    phone.0.lock().in_pocket = true;
    reach(&*xr, SessionState::Closing);
    assert!(turn(&*xr).is_none() && held.color.chain().is_retiring());
    assert_eq!(xr.session_state(), SessionState::Closing);
    drop(held);
    reach(&*xr, SessionState::Searching);
    phone.0.lock().in_pocket = false;

    let (_, target) = eventually(|| turn(&*xr));
    assert!(target.color.chain().generation() > old_generation);
}

#[test]
fn xr_can_be_left_and_entered_again() {
    let (xr, _) = start(&Phone::default());
    reach(&*xr, SessionState::Focused);
    xr.exit_xr();
    reach(&*xr, SessionState::Off);
    assert!(turn(&*xr).is_none());
    xr.enter_xr();
    reach(&*xr, SessionState::Focused);
}

#[test]
fn a_backend_is_picked_by_name_and_by_graphics_api() {
    let phone = Phone::default();
    let unknown = XRSystem::new(registry(&phone), "openvr", Config::default()).err().unwrap();
    assert_eq!(
        unknown.to_string(),
        "there is no XR backend called \"openvr\"; use one of -xr=cardboard, -xr=none"
    );

    let xr = XRSystem::new(registry(&phone), "cardboard", Config::default()).unwrap();
    let wrong_api =
        xr.initialize_system(&SystemDescriptor::new("test", GraphicsApi::Vulkan)).unwrap_err();
    assert_eq!(wrong_api.code(), ResultCode::Unimplemented);
    assert!(wrong_api.to_string().ends_with("use Direct3D 12"), "{wrong_api}");
}
