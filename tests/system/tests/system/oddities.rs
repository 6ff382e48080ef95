//! What particular runtimes are known to do, beside refusing and hanging.

use crate::support::*;
use xr_sim::{OriginChange, Reference, Shape, openxr_sys as sys};

fn push_state(sim: &Simulator, state: sys::SessionState) {
    let (ty, next, time) = (
        sys::EventDataSessionStateChanged::TYPE,
        std::ptr::null(),
        sys::Time::from_nanos(sim.now()),
    );
    // SAFETY: it is the structure of its type, and names the live session.
    unsafe {
        sim.push_event(sys::EventDataSessionStateChanged {
            ty,
            next,
            session: sim.session_handle().unwrap(),
            state,
            time,
        })
    };
}

fn backmost(rig: &Rig) -> Shape {
    rig.sim.last_frame().unwrap().layers[0].shape
}

#[test]
fn passthrough_is_made_anew_on_demand_even_under_a_frame_and_after_a_failure() {
    let (mut rig, _) = start_game(quest2());
    for (made, failures) in [(2, 0), (4, 1)] {
        rig.sim.inject(
            Fault::result(Call::CreatePassthroughFB, XrResult::ERROR_RUNTIME_FAILURE)
                .times(failures),
        );
        let mut frame = rig.begin();
        push_passthrough(&rig.sim, sys::PassthroughStateChangedFlagsFB::REINIT_REQUIRED);
        drop(rig.xr.wait_frame());
        rig.renderer.draw(&*rig.xr, &mut frame).unwrap();
        rig.xr.end_frame(frame).unwrap();
        rig.turns(70);
        assert!(matches!(backmost(&rig), Shape::Passthrough { running: true, .. }));
        assert_eq!(rig.sim.call_count(Call::CreatePassthroughFB), made);
    }
}

#[test]
fn passthrough_that_fails_for_good_leaves_the_picture_opaque() {
    let (mut rig, _) = start_game(quest2());
    push_passthrough(&rig.sim, sys::PassthroughStateChangedFlagsFB::NON_RECOVERABLE_ERROR);
    assert!(!rig.frame().see_through && matches!(backmost(&rig), Shape::Projection(_)));
}

#[test]
fn cameras_that_say_that_they_run_already_are_shown() {
    let mut rig = quest2().start();
    rig.sim.inject(
        Fault::result(Call::PassthroughStartFB, XrResult::ERROR_UNEXPECTED_STATE_PASSTHROUGH_FB)
            .forever(),
    );
    rig.xr.set_passthrough(true);
    assert!(rig.frame().see_through && matches!(backmost(&rig), Shape::Passthrough { .. }));
}

#[test]
fn a_hand_needs_its_fingers_and_wrist_but_not_the_joints_inside_its_palm() {
    /// The left hand lacks the joints that Pico leaves out, and the right one a fingertip too.
    unsafe extern "system" fn locate(
        tracker: sys::HandTrackerEXT,
        _: *const sys::HandJointsLocateInfoEXT,
        out: *mut sys::HandJointLocationsEXT,
    ) -> sys::Result {
        static LEFT: std::sync::OnceLock<sys::HandTrackerEXT> = std::sync::OnceLock::new();
        let is_left = *LEFT.get_or_init(|| tracker) == tracker;
        // SAFETY: the caller passes the structure, with room for 26 joints.
        let joints = unsafe {
            (*out).is_active = sys::TRUE;
            std::slice::from_raw_parts_mut((*out).joint_locations, 26)
        };
        for (index, joint) in joints.iter_mut().enumerate() {
            if !([0, 6, 11, 16, 21].contains(&index) || index == 25 && !is_left) {
                (joint.location_flags, joint.pose) =
                    (sys::SpaceLocationFlags::from_raw(15), sys::Posef::IDENTITY);
                joint.pose.position.x = index as f32;
            }
        }
        sys::Result::SUCCESS
    }
    let mut rig = quest2().build();
    // SAFETY: it has that function's signature.
    unsafe {
        let function =
            std::mem::transmute::<sys::pfn::LocateHandJointsEXT, sys::pfn::VoidFunction>(locate);
        rig.sim.add_function("XR_EXT_hand_tracking", "xrLocateHandJointsEXT", function);
    }
    rig.xr.set_hand_tracking(true);
    let frame = rig.start();
    let joints = frame.hand(Hand::Left).unwrap().joints;
    assert_eq!(
        [0, 6, 7].map(|it| (joints[it].pose.position[0], joints[it].tracked)),
        [(6.5, false), (1.0, false), (7.0, true)]
    );
    assert_eq!(frame.hand(Hand::Right), None);
}

#[test]
fn a_stage_within_millimetres_of_the_eyes_is_no_floor() {
    let mut rig = Setup::new(Headset::quest2().without_extension("XR_EXT_local_floor")).start();
    let mut stage = rig.sim.origin_at(Reference::Local, rig.sim.now());
    stage.position[1] += 0.0086;
    rig.sim.move_origin(OriginChange::stage(stage));
    rig.turns(3);
    assert_near([rig.frame().views[0].pose.position[1]], [1.6]);
}

#[test]
fn a_bad_head_pose_that_comes_as_an_error_is_lost_tracking_and_no_lost_session() {
    let mut rig = quest2().start();
    rig.sim.inject(Fault::result(Call::LocateViews, XrResult::ERROR_RUNTIME_FAILURE).times(200));
    rig.turns(200);
    assert!(rig.frame().should_render && rig.count_events(is_lost) == 0);
    rig.sim.inject(Fault::result(Call::LocateViews, XrResult::ERROR_RUNTIME_FAILURE).forever());
    rig.run_until("the session is remade", |rig| rig.count_events(is_lost) == 1);
}

#[test]
fn a_vibration_can_end_with_no_active_set_and_be_stopped_without_focus() {
    let (mut rig, actions) = start_with_actions(quest2());
    rig.xr.set_action_set_active(actions.set("standard").unwrap(), false).unwrap();
    let syncs = rig.sim.call_count(Call::SyncActions);
    rig.turns(2);
    assert_eq!(rig.sim.call_count(Call::SyncActions), syncs + 2);
    rig.sim.set_focused(false);
    rig.frame();
    rig.xr.stop_vibration(actions.get("standard/haptic").unwrap()).unwrap();
    assert_eq!(rig.sim.call_count(Call::StopHapticFeedback), 1);
}

#[test]
fn a_session_that_is_told_to_stop_before_it_began_is_remade() {
    let mut rig = quest2().build();
    rig.sim.hold_idle(true);
    rig.launch().unwrap();
    rig.turns(2);
    push_state(&rig.sim, sys::SessionState::SYNCHRONIZED);
    push_state(&rig.sim, sys::SessionState::STOPPING);
    rig.run_until("there is another session", |rig| rig.sim.call_count(Call::CreateSession) == 2);
    rig.sim.hold_idle(false);
    rig.run_until_shown();
}

#[test]
fn a_state_that_skips_another_is_taken_as_it_comes() {
    let mut rig = quest2().start();
    rig.sim.set_visible(false);
    rig.run_until_state(SessionState::Synchronized);
    push_state(&rig.sim, sys::SessionState::FOCUSED);
    assert!(rig.frame().focused && rig.xr.is_worn());
}

#[test]
fn events_without_end_neither_hold_the_engine_nor_push_out_others() {
    let rig = quest2().start();
    let flood = |sim: &Simulator| {
        let (ty, next) = (sys::EventDataInteractionProfileChanged::TYPE, std::ptr::null());
        // SAFETY: it is the structure of its type, and names the live session.
        unsafe {
            sim.push_event(sys::EventDataInteractionProfileChanged {
                ty,
                next,
                session: sim.session_handle().unwrap(),
            })
        };
    };
    rig.sim.set_focused(false);
    rig.sim.inject(Fault::run(Call::PollEvent, flood).forever());
    for _ in 0..5 {
        drop(rig.xr.wait_frame());
        rig.xr.maintain();
    }
    let events: Vec<_> = std::iter::from_fn(|| rig.xr.poll_event()).take(10).collect();
    let changed = Event::InteractionProfileChanged;
    assert_eq!(events, [Event::StateChanged(SessionState::Visible), changed.clone(), changed]);
}

#[test]
fn an_empty_list_of_refresh_rates_is_logged_and_asked_for_again() {
    let mut rig = quest2().start();
    let rates = rig.sim.headset().refresh_rates;
    rig.sim.set_headset(|headset| headset.refresh_rates.clear());
    rig.xr.request_refresh_rate(120.0).unwrap();
    assert_one_mentions(&logged_by(|| rig.turns(10)), "lists no refresh rates");
    rig.sim.set_headset(|headset| headset.refresh_rates = rates);
    rig.turns(20);
    assert_eq!(rig.sim.refresh_rate(), 120.0);
}
