//! The feature as an engine meets it, on a simulator that is taught the extension.

use anyhow::Result;
use custom_extension::{MainVisibilityChanged, OverlayState, XROverlay, add_overlay};
use openxr_common::sys;
use xr_interface::{Event, Pose};
use xr_launch::{
    Headless, Modules,
    xr_sim::{Headset, Loss, Shape, Simulator},
};

const INSET: Pose = Pose::at([0.25, 1.5, -1.0]);

fn start(headset: Headset) -> Result<(Simulator, Headless)> {
    let (sim, mut modules) = (Simulator::without_gpu(headset), Modules::default());
    add_overlay(&mut modules, 1);
    let engine = Headless::join_with(&sim, modules)?;
    engine.xr.feature::<dyn XROverlay>().expect("it was added").place_inset(Some(INSET));
    Ok((sim, engine))
}

fn show_main_application(sim: &Simulator) {
    type Change = sys::EventDataMainSessionVisibilityChangedEXTX;
    let change = Change {
        ty: Change::TYPE,
        next: std::ptr::null(),
        visible: sys::TRUE,
        flags: Default::default(),
    };
    // SAFETY: it is the structure of its type, and points to nothing.
    unsafe { sim.push_event(change) };
}

#[test]
fn the_layer_the_api_the_data_and_the_event_outlive_a_session_and_a_runtime() -> Result<()> {
    let (sim, mut engine) = start(Headset::quest2().with_extension("XR_EXTX_overlay"))?;
    let overlay = engine.xr.feature::<dyn XROverlay>().expect("it was added");
    for loss in [Simulator::lose_session, Simulator::lose_instance, |_: &Simulator, _| ()] {
        let state = |main_is_visible| OverlayState { main_is_visible, inset: Some(INSET) };
        assert_eq!(engine.step()?.data(), Some(&state(false)));
        assert!(overlay.is_available());
        engine.events.clear();
        show_main_application(&sim);
        assert_eq!(engine.step()?.data(), Some(&state(true)));
        let [Event::Feature(event)] = &engine.events[..] else { panic!("{:?}", engine.events) };
        assert_eq!(event.get(), Some(&MainVisibilityChanged(true)));

        let frame = sim.last_frame().expect("one was shown");
        let Shape::Quad { image, pose, .. } = frame.layers[1].shape else { panic!("{frame:?}") };
        assert_eq!((image, pose.position), (frame.views()[0].image, INSET.position));
        loss(&sim, Loss::Sudden);
    }
    overlay.place_inset(None);
    engine.step()?;
    assert_eq!(sim.last_frame().map(|frame| frame.layers.len()), Some(1));
    sim.assert_no_violations();
    Ok(())
}

#[test]
fn on_a_runtime_without_the_extension_the_session_is_an_ordinary_one() -> Result<()> {
    let (sim, mut engine) = start(Headset::quest2())?;
    assert_eq!(engine.step()?.data::<OverlayState>(), None);
    assert!(engine.xr.feature::<dyn XROverlay>().is_some_and(|overlay| !overlay.is_available()));
    assert_eq!(sim.last_frame().map(|frame| frame.layers.len()), Some(1));
    Ok(())
}
