//! Squeezing, the menu button, action maps and recordings.

use anyhow::Result;
use xr_lab::picture::ensure_alike;
use xr_sim::{Button, Call, Hand, Tracking};

use crate::support::{Eye, Program, Room, Running, SAME_PICTURE, check_every_cube, look};

#[test]
fn squeezing_shrinks_that_hands_cube_and_vibrates_it() -> Result<()> {
    let (mut run, relaxed) = (Running::start("")?, Room::with_every_cube_in_view());
    check_every_cube(&mut run, &relaxed)?;
    assert!(run.sim.take_haptics().is_empty());

    let pictures = check_every_cube(&mut run, &Room { squeeze: [0.0, 1.0], ..relaxed })?;
    assert!(relaxed.check(&pictures[0], Eye::all_of(&run.sim.headset())[0]).is_err());
    let pulses = run.sim.take_haptics();
    assert!(!pulses.is_empty());
    assert!(pulses.iter().all(|pulse| pulse.hand == Hand::Right && pulse.amplitude == 0.5));
    run.quit()
}

#[test]
fn a_hand_that_is_not_tracked_has_no_cube() -> Result<()> {
    let (mut run, mut room) = (Running::start("")?, Room::at_start());
    run.sim.set_tracking(Hand::Left, Tracking::Lost);
    let pictures = look(&mut run, &room)?;
    room.hands[0].translation.z = 10.0;
    let found = room.check(&pictures[0], Eye::all_of(&run.sim.headset())[0])?;
    assert_eq!(found, ["front", "right hand"]);
    run.quit()
}

#[test]
fn the_menu_button_quits_through_the_exit_sequence() -> Result<()> {
    for flags in ["", "--pipelined"] {
        let run = Running::start(flags)?;
        let sim = run.sim.clone();
        sim.press(Hand::Left, Button::Menu);
        run.ends()?;
        let calls = [Call::RequestExitSession, Call::EndSession, Call::DestroySession];
        assert_eq!(calls.map(|call| sim.call_count(call)), [1; 3], "{flags}");
    }
    Ok(())
}

#[test]
fn an_action_file_can_move_the_menu_to_another_button() -> Result<()> {
    let program = Program::new()?;
    let map = r#"
        version = 1
        [sets.standard.actions]
        menu = { type = "bool", users = ["/user/hand/left", "/user/hand/right"] }
        [bindings."/interaction_profiles/oculus/touch_controller"]
        "standard/menu" = ["/user/hand/right/input/b/click"]
    "#;
    program.write("actions.toml", map)?;
    let mut run = Running::start_with("--actions", &program.folder.path().join("actions.toml"))?;
    run.sim.press(Hand::Left, Button::Menu);
    run.run_headset_frames(5)?;
    run.sim.press(Hand::Right, Button::Secondary);
    run.ends()
}

#[test]
fn a_recording_replays_to_the_same_picture() -> Result<()> {
    let program = Program::new()?;
    let mut run = Running::start_with("--record", &program.folder.path().join("run.xrr"))?;
    let room = Room { squeeze: [1.0, 0.0], ..Room::with_every_cube_in_view() };
    let shown = check_every_cube(&mut run, &room)?;
    let size = run.sim.headset().views[0].size;
    run.quit()?;

    let scale = size[1] as f32 / 1584.0;
    program.run(&format!("--replay run.xrr --capture replay.png --render-scale {scale}"))?;
    let [left, _] = xr_lab::picture::halves(&program.picture("replay.png")?);
    ensure_alike("replay", &shown[0], &left, SAME_PICTURE)
}

#[test]
fn only_the_actions_in_use_are_read() -> Result<()> {
    let mut run = Running::start("")?;
    run.run_headset_frames(5)?;
    assert!(run.sim.call_count(Call::GetActionStateFloat) > 0);
    assert_eq!(run.sim.call_count(Call::GetActionStateVector2f), 0);
    run.quit()
}
