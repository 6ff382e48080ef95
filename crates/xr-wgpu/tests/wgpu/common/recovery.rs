use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use xr_sim::{Format, Headset, Loss};

use super::rig::Rig;
use super::version::wgpu;

#[test]
fn views_and_layer_come_back_from_each_loss_although_every_texture_was_kept() -> Result<()> {
    let mut rig = Rig::start(Headset::index(), |_| ())?;
    let mut kept = Vec::new();
    for loss in [Loss::Announced, Loss::Sudden] {
        rig.turn(|target| kept.extend([target.color.clone(), target.depth.clone()]))?;
        rig.sim.lose_session(loss);
        rig.check_picture()?;

        rig.turn(|target| kept.push(target.color.clone()))?;
        rig.sim.kill_runtime(loss);
        rig.until("the teardown", |rig| rig.sim.live_handles().total() == 0)?;
        rig.sim.set_headset(|headset| headset.color_formats = vec![Format::Bgra8Srgb]);
        rig.sim.start_runtime();
        rig.check_picture()?;
    }
    assert!(kept.len() >= 6);
    drop(kept);
    rig.finish()
}

#[test]
fn a_lost_device_is_replaced_between_frames_and_within_one() -> Result<()> {
    let mut rig = Rig::start(Headset::index(), |config| config.captures = true)?;
    rig.gpu().device().destroy();
    rig.check_picture()?;
    assert_eq!(rig.devices(), 2);

    rig.turn(|target| target.gpu.device().destroy())?;
    rig.check_picture()?;
    assert_eq!(rig.devices(), 3);
    rig.finish()
}

#[test]
fn a_texture_from_an_earlier_frame_is_an_error_and_never_reaches_the_gpu() -> Result<()> {
    let mut rig = Rig::start(Headset::index(), |config| config.captures = true)?;
    let mut kept = None;
    rig.turn(|target| kept = Some(target.color.texture().clone()))?;
    let stale = kept.expect("a frame was drawn");

    let outcome = rig.turn(|target| {
        let state = wgpu::TextureUses::COPY_SRC;
        let transition = wgpu::TextureTransition { texture: &stale, selector: None, state };
        target.encoder.transition_resources(std::iter::empty(), std::iter::once(transition));
    });
    let message = outcome.expect_err("the texture was used").to_string();
    assert!(message.contains("XR image") && message.contains("destroyed"), "{message}");
    drop(stale);
    rig.finish()
}

#[test]
fn work_on_an_image_that_a_later_frame_has_handed_back_never_reaches_the_gpu() -> Result<()> {
    let mut rig = Rig::start(Headset::index(), |_| ())?;
    let (xr, mut later) = (rig.connection.xr.clone(), None);
    let was_run = Arc::new(AtomicBool::new(false));
    rig.turn(|target| {
        let was_run = was_run.clone();
        target.encoder.on_submitted_work_done(move || was_run.store(true, Ordering::Relaxed));
        later = xr.wait_frame().ok().flatten().and_then(|frame| xr.begin_frame(frame).ok());
        let frame = later.as_mut().expect("a later frame begins");
        assert!(xr.begin_xr_view(frame, 0).is_ok_and(|images| images.is_some()));
        xr.end_xr_view(frame, 0).expect("it was lent");
    })?;
    drop(later);
    rig.check_picture()?;
    assert!(!was_run.load(Ordering::Relaxed));
    drop(xr);
    rig.finish()
}
