//! Joining a simulator that has no GPU.
#![cfg(not(target_os = "android"))]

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
