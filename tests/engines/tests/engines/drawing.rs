//! Both engines draw the right picture, pass validation, and come back from each kind of loss.

use anyhow::{Context, Result};
use xr_lab::picture::{self, RgbaImage, Tolerance};
use xr_lab::{Compositor, Monado, MonadoOptions, with_monado};
use xr_sim::{Call, Device, Fault, Format, Hand, Headset, Loss, Pose, Simulator};

use crate::running::{Engine, Running};
use crate::systems::{on_monado, on_simulator, with_simulator};

/// Where both engines put something red, and where wgpu-engine has its wall, floor and sign.
const RED: [f32; 3] = [0.0, 1.5, -2.0];
const WALL: [f32; 3] = [0.0, 0.6, -2.9];
const FLOOR: [f32; 3] = [0.0, 0.0, -2.5];
const SIGN: [f32; 3] = [0.7, 1.9, -2.0];

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && green < 80 && blue < 80
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    is_red([green, red, blue])
}

fn is_blue([red, green, blue]: [u8; 3]) -> bool {
    is_red([blue, red, green])
}

fn is_magenta([red, green, blue]: [u8; 3]) -> bool {
    red > 200 && green < 80 && blue > 200
}

/// Waits for new frames, and checks the last from both eyes.
fn check_simulator(sim: &Simulator, engine: Engine, running: &mut Running) -> Result<()> {
    let enough = sim.frames_ended() + 5;
    running.until("new frames", || Ok((sim.frames_ended() >= enough).then_some(())))?;

    for (view, picture) in sim.pictures()?.iter().enumerate() {
        let check = |point, is_right: fn([u8; 3]) -> bool| {
            let color = picture.color_toward(point);
            assert!(color.is_some_and(is_right), "view {view} has {color:?} at {point:?}");
        };
        check(RED, is_red);
        check(FLOOR, is_blue);
        if engine == Engine::Wgpu {
            check(WALL, is_green);
            check(SIGN, is_magenta);
            if !sim.enabled_extensions().iter().any(|name| name.ends_with("layer_depth")) {
                continue;
            }
            let [x, y] = picture.project(WALL).context("the wall is out of view")?;
            let metres = sim.depth(view)?.metres[(y * picture.width + x) as usize];
            let expected = -picture.eye.inverse().transform_point(WALL)[2];
            assert!((metres - expected).abs() < 0.05, "the wall is at {metres}, not {expected}");
        }
    }
    Ok(())
}

fn start_on_simulator(sim: &Simulator, engine: Engine) -> Result<Running> {
    sim.keep_pictures(true);
    // Hands to the sides, so that they hide nothing.
    sim.set_pose(Hand::Left, Pose::at([-0.3, 0.8, 0.0]));
    sim.set_pose(Hand::Right, Pose::at([0.3, 0.8, 0.0]));
    let mut running = Running::start(engine, on_simulator(sim)?)?;
    check_simulator(sim, engine, &mut running)?;
    Ok(running)
}

fn recovers_on_the_simulator(engine: Engine) -> Result<()> {
    with_simulator(Headset::index(), |sim| {
        sim.set_quirks(|quirks| (quirks.shuffles_images, quirks.depth_images) = (true, 2));
        let mut running = start_on_simulator(sim, engine)?;
        for (loss, sideways) in [(Loss::Announced, 0.4), (Loss::Sudden, -0.4)] {
            sim.lose_session(loss);
            check_simulator(sim, engine, &mut running)?;

            sim.kill_runtime(loss);
            running
                .until("the teardown", || Ok((sim.live_handles().total() == 0).then_some(())))?;
            // The runtime comes back with another format, and the user has moved.
            sim.set_headset(|headset| headset.color_formats = vec![Format::Bgra8Srgb]);
            sim.set_pose(Device::Head, Pose::at([sideways, 1.6, 0.0]).facing(sideways / 4.0, 0.0));
            sim.start_runtime();
            check_simulator(sim, engine, &mut running)?;
        }
        running.stop()
    })
}

#[test]
fn wgpu_comes_back_from_each_loss_on_the_simulator() -> Result<()> {
    recovers_on_the_simulator(Engine::Wgpu)
}

#[test]
fn ash_comes_back_from_each_loss_on_the_simulator() -> Result<()> {
    recovers_on_the_simulator(Engine::Ash)
}

#[test]
fn wgpu_starts_flat_and_takes_a_bare_runtime_that_turns_up_later() -> Result<()> {
    with_simulator(Headset::bare().without_extension("XR_KHR_vulkan_enable2"), |sim| {
        sim.keep_pictures(true);
        sim.unplug(Loss::Sudden);
        let mut running = Running::start(Engine::Wgpu, on_simulator(sim)?)?;
        let asked = || sim.call_count(Call::GetSystem);
        running.until("a search for the headset", || Ok((asked() > 3).then_some(())))?;
        sim.plug_in();
        check_simulator(sim, Engine::Wgpu, &mut running)?;
        running.stop()
    })
}

#[test]
fn wgpus_capture_is_what_the_runtime_was_given() -> Result<()> {
    with_simulator(Headset::quest3(), |sim| {
        let mut running = start_on_simulator(sim, Engine::Wgpu)?;
        // The frames of the exit sequence are empty.
        let (send, last_pictures) = std::sync::mpsc::channel();
        sim.inject(Fault::run(Call::RequestExitSession, move |sim| {
            drop(send.send(sim.pictures()))
        }));
        running.stop()?;

        let capture = running.capture()?;
        picture::keep(&capture, "wgpu-simulator")?;
        for (captured, shown) in picture::halves(&capture).iter().zip(last_pictures.try_recv()??) {
            let shown = RgbaImage::from_fn(shown.width, shown.height, |x, y| {
                let [red, green, blue] = shown.pixel(x, y);
                [red, green, blue, u8::MAX].into()
            });
            // The runtime adds the sign.
            picture::ensure_alike(
                "mirror",
                captured,
                &shown,
                Tolerance { channel: 2, share: 0.01 },
            )?;
        }
        Ok(())
    })
}

/// The centre of what passes `wanted` in each eye, if both have enough of it.
fn find_in_both(picture: &RgbaImage, wanted: fn([u8; 3]) -> bool) -> Option<[[f32; 2]; 2]> {
    let [left, right] = picture::halves(picture)
        .map(|eye| picture::find(&eye, wanted).filter(|region| region.pixels > 100));
    Some([left?.centre, right?.centre])
}

/// Waits until Monado's compositor shows the engine's picture, and returns where the red is.
fn check_monado(monado: &Monado, engine: Engine, running: &mut Running) -> Result<f32> {
    let (picture, red) = running.until("the picture", || {
        let picture = monado.picture()?;
        let has_sign = engine == Engine::Ash || find_in_both(&picture, is_magenta).is_some();
        Ok(find_in_both(&picture, is_red).filter(|_| has_sign).map(|red| (picture, red)))
    })?;
    picture::keep(&picture, &format!("{engine:?}-monado"))?;
    assert!(red[0][0] > red[1][0] + 2.0, "the eyes see no depth: {red:?}");
    assert!(find_in_both(&picture, is_blue).is_some());
    for (sign, red) in find_in_both(&picture, is_magenta).into_iter().flatten().zip(red) {
        assert!(sign[0] > red[0] + 40.0 && sign[1] < red[1] - 20.0, "{sign:?} against {red:?}");
    }
    Ok(red[0][0])
}

fn recovers_on_monado(engine: Engine) -> Result<()> {
    with_monado(MonadoOptions { compositor: Compositor::Offscreen, scale_percent: 25 }, |monado| {
        let mut running = Running::start(engine, on_monado()?)?;
        let before = check_monado(monado, engine, &mut running)?;

        monado.kill();
        let is_gone = || Ok(find_in_both(&monado.picture()?, is_red).is_none().then_some(()));
        running.until("the picture to go", is_gone)?;
        monado.restart()?;
        check_monado(monado, engine, &mut running)?;

        monado.devices(|devices| devices.head.position[0] = 0.5)?;
        running.until("the red to move left", || {
            let red = find_in_both(&monado.picture()?, is_red);
            Ok(red.filter(|red| red[0][0] < before - 40.0))
        })?;
        running.stop()?;

        if engine == Engine::Wgpu {
            let capture = running.capture()?;
            for is_right in [is_red, is_green, is_blue] {
                assert!(find_in_both(&capture, is_right).is_some());
            }
            assert_eq!(find_in_both(&capture, is_magenta), None, "the sign is not a layer");
        }
        Ok(())
    })
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn wgpu_and_its_quad_layer_show_on_monado_before_and_after_a_crash() -> Result<()> {
    recovers_on_monado(Engine::Wgpu)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn ash_shows_on_monado_before_and_after_a_crash() -> Result<()> {
    recovers_on_monado(Engine::Ash)
}
