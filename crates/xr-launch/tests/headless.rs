//! Joining a simulator that has no GPU.
#![cfg(not(target_os = "android"))]

use std::collections::BTreeSet;

use anyhow::Result;
use xr_interface::{ActionMap, Event, Hand, NativeHandle};
use xr_launch::Headless;
use xr_launch::xr_sim::{self, Button, Headset, Loss, Simulator};

fn under_each_binding() -> [Headset; 2] {
    [Headset::quest2(), Headset::quest2().without_extension("XR_KHR_vulkan_enable2")]
}

#[test]
fn input_arrives_on_every_preset_and_after_every_loss() -> Result<()> {
    let presets = Headset::preset_names().map(|name| Headset::load(name).unwrap());
    for headset in presets.chain(under_each_binding()) {
        let sim = Simulator::without_gpu(headset);
        sim.unplug(Loss::Sudden);
        let mut engine = Headless::join(&sim)?;
        let actions = engine.xr.declare_actions(&ActionMap::standard())?;
        let trigger = actions.get_for::<f32>("standard/trigger", Hand::Right)?;
        assert!(engine.turn()?.is_none());
        sim.plug_in();
        for lose in [Simulator::lose_session, Simulator::lose_instance, |_: &_, _| ()] {
            sim.release(xr_sim::Hand::Right, Button::Trigger);
            assert!(!engine.step()?.action(trigger).pressed);
            sim.press(xr_sim::Hand::Right, Button::Trigger);
            assert!(engine.step()?.action(trigger).just_pressed);
            lose(&sim, Loss::Sudden);
        }
        assert_eq!(engine.events.iter().filter(|it| matches!(it, Event::Lost(_))).count(), 2);
        drop(engine);
        sim.assert_no_violations();
        assert_eq!(sim.live_handles().total(), 0);
    }
    Ok(())
}

#[test]
fn made_up_handles_never_meet_a_real_driver() -> Result<()> {
    let error = xr_launch::join(&Simulator::without_gpu(Headset::quest2())).unwrap_err();
    assert!(error.to_string().contains("Headless::join"), "{error}");
    let error = Headless::join(&Simulator::new(Headset::quest2())).unwrap_err();
    assert!(error.to_string().contains("without_gpu"), "{error}");

    // What an engine with a real device would ask first, under each binding.
    for headset in under_each_binding() {
        let sim = Simulator::without_gpu(headset);
        let engine = Headless::join(&sim)?;
        let xr = &engine.xr;
        let real = NativeHandle::from_ptr(&raw const sim);
        // SAFETY: a simulator without a GPU follows neither pointer.
        let refused = unsafe {
            if xr.instance_descriptor()?.must_create_through_xr {
                xr.create_vulkan_instance(real, std::ptr::null()).is_err()
            } else {
                xr.device_descriptor(Some(real)).is_err()
            }
        };
        assert!(refused && sim.violations()[0].explanation.contains("has no GPU"));
    }
    Ok(())
}

/// What a hostile run did, once the engine has been found to work after it.
fn endure(seed: u64) -> Result<Vec<String>> {
    let presets: Vec<_> = Headset::preset_names().collect();
    let sim = Simulator::without_gpu(Headset::load(presets[seed as usize % presets.len()])?);
    let mut engine = Headless::join(&sim)?;
    let actions = engine.xr.declare_actions(&ActionMap::standard())?;
    let trigger = actions.get_for::<f32>("standard/trigger", Hand::Right)?;
    sim.press(xr_sim::Hand::Right, Button::Trigger);
    sim.turn_hostile(seed);
    while sim.frames_waited() < 30 {
        engine.step()?;
    }
    let troubles = sim.calm_down();
    engine.step()?;
    engine.step()?;
    let frame = engine.step()?;
    assert!(frame.action(trigger).pressed, "{troubles:?}");
    assert!(sim.last_frame().is_some_and(|it| !it.views().is_empty()), "{troubles:?}");
    drop(engine);
    sim.assert_no_violations();
    assert_eq!(sim.live_handles().total(), 0);
    Ok(troubles)
}

#[test]
fn xr_outlasts_a_hostile_runtime_on_every_preset() -> Result<()> {
    let runs = (0..90).map(endure).collect::<Result<Vec<_>>>()?;
    let kinds: BTreeSet<_> = runs.iter().flatten().filter_map(|it| it.split(' ').next()).collect();
    assert_eq!(kinds.len(), 19, "some kind of trouble never came: {kinds:?}");
    assert_eq!(endure(7)?[..4], runs[7][..4], "a seed repeats its run");
    Ok(())
}

#[test]
fn a_replay_names_what_it_cannot_use_and_plays_the_rest() -> Result<()> {
    let frame = concat!(
        r#"{"delta":11000000,"period":11000000,"render":true,"focused":true,"#,
        r#""tracking_space":"stage","actions":["#,
        r#"{"action":"standard/sqeeze","user":"/user/hand/left","value":[1,0]},"#,
        r#"{"action":"standard/squeeze","user":"/user/head","value":[1,0]},"#,
        r#"{"action":"standard/trigger","user":"/user/hand/left","value":[0.5,0]},"#,
        r#"{"action":"standard/trigger","user":"/user/hand/right","value":[75,0]}]}"#,
        "\n",
    );
    let text = format!("{{\"format\":\"xr-recording\",\"version\":1}}\n{}", frame.repeat(5));
    let sim = Simulator::without_gpu(Headset::quest2());
    sim.replay(xr_sim::Recording::parse(&text, "run")?);
    let mut engine = Headless::join(&sim)?;
    let actions = engine.xr.declare_actions(&ActionMap::standard())?;
    engine.step()?;
    let frame = engine.step()?;
    let pull = |hand| frame.action(actions.get_for::<f32>("standard/trigger", hand).unwrap()).value;
    assert_eq!(Hand::BOTH.map(pull), [0.5, 1.0]);
    assert_eq!(
        sim.replay_warnings(),
        [
            r#"no action "standard/sqeeze" is declared; the nearest is "standard/squeeze""#,
            r#"the action "standard/squeeze" is not declared for "/user/head""#,
            r#"the value [75.0, 0.0] of "standard/trigger" is held within -1 and 1"#,
        ]
    );
    Ok(())
}
