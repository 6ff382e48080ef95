//! Layers, action maps and files, from a game's side. The samples' tests cover the loop itself.

use std::sync::{Arc, mpsc};

use anyhow::Result;
use rpi::{Scene, Sign, Texture};
use xr_host::{App, BadInput, Game, Layer, LayerContent, Setup, Tick};
use xr_interface::{Fov, LayerPlacement, LayerShape, Pose, View};
use xr_launch::Playtest;
use xr_launch::xr_sim::{Call, Fault, Loss, XrResult};

const AHEAD: [f32; 3] = [0.0, 1.6, -2.0];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const MAP: &str = "version = 1\n[sets.game.actions]\njump = { type = \"bool\" }\n";

struct Empty;

impl App for Empty {
    fn update(&mut self, _: &Tick, _: &mut Scene) {}
}

fn quad_at(position: [f32; 3]) -> LayerPlacement {
    LayerPlacement::new(LayerShape::Quad { size: [1.0, 0.5] }, Pose::at(position))
}

fn plain([red, green, blue]: [u8; 3]) -> LayerContent {
    Texture::srgb([2, 1], [red, green, blue, 255].repeat(2)).unwrap().into()
}

fn start_with_layer(content: LayerContent) -> Result<(Playtest, Layer)> {
    let (send, layer) = mpsc::channel();
    let rhi = if cfg!(windows) { "-rhi=dx12" } else { "-rhi=vulkan" };
    let game = Playtest::start_with([rhi, "--validate"], move |launch, options| {
        xr_host::run(launch, options, move |setup| {
            send.send(setup.add_layer(quad_at(AHEAD), content)?)?;
            Ok(Empty)
        })
    })?;
    Ok((game, layer.recv()?))
}

/// Runs a few frames with these flags.
fn run<A: App>(flags: &[&str], build: impl FnOnce(&mut Setup) -> Result<A> + Send) -> Result<()> {
    let words = ["--no-window", "--frames", "2", "--render-scale", "0.2"].iter().chain(flags);
    let (shared, options) = xr_launch::parse_arguments("test", words)?;
    xr_host::run(xr_launch::connect("test", shared)?.0, options, build)
}

#[test]
fn a_layer_is_drawn_again_after_each_loss() -> Result<()> {
    let (mut game, layer) = start_with_layer(plain(RED))?;
    assert_eq!(game.color_toward(AHEAD)?, RED);
    game.sim.lose_session(Loss::Sudden);
    game.step_until_shown()?;
    assert_eq!(game.color_toward(AHEAD)?, RED);

    layer.set_content(plain(BLUE));
    game.step(1)?;
    game.sim.kill_runtime(Loss::Sudden);
    game.sim.start_runtime();
    game.step_until_shown()?;
    assert_eq!(game.color_toward(AHEAD)?, BLUE);
    drop(layer);
    game.quit()
}

#[test]
fn a_layer_is_drawn_only_when_it_changes_and_can_be_moved() -> Result<()> {
    let (mut game, layer) = start_with_layer(Sign::new("same").into())?;
    let mut images_in_three_frames = |content: LayerContent| {
        let before = game.sim.call_count(Call::AcquireSwapchainImage);
        layer.set_content(content);
        game.step(3).map(|()| game.sim.call_count(Call::AcquireSwapchainImage) - before)
    };
    // The views take a colour and a depth image.
    assert_eq!(images_in_three_frames(Sign::new("same").into())?, 6);
    let mut scene = Scene::default();
    scene.background = [1.0, 0.0, 0.0];
    let view = View::new(Pose::IDENTITY, Fov::default());
    assert_eq!(images_in_three_frames(LayerContent::Scene(Arc::new(scene), view))?, 7);

    layer.place(quad_at([0.0, 2.6, -2.0]))?;
    game.step(1)?;
    assert_eq!([game.color_toward(AHEAD)?, game.color_toward([0.0, 2.6, -2.0])?], [[0; 3], RED]);
    drop(layer);
    game.quit()
}

#[test]
fn a_change_that_the_runtime_refuses_is_drawn_later_and_the_views_are_shown_meanwhile() -> Result<()>
{
    let (mut game, layer) = start_with_layer(plain(RED))?;
    layer.set_content(plain(BLUE));
    game.sim.inject(Fault::result(Call::AcquireSwapchainImage, XrResult::ERROR_RUNTIME_FAILURE));
    game.step(1)?;
    assert!(game.sim.last_frame().is_some_and(|frame| !frame.views().is_empty()));
    assert_eq!((game.sim.faults_struck(), game.color_toward(AHEAD)?), (1, RED));
    game.step(1)?;
    assert_eq!(game.color_toward(AHEAD)?, BLUE);
    drop(layer);
    game.quit()
}

#[test]
fn a_label_stands_in_for_a_sign_in_a_capture_with_and_without_xr() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("eyes.png");
    for xr in ["-xr=sim", "-xr=none"] {
        run(&[xr, "--capture", path.to_str().unwrap()], |setup| {
            let mut sign = Sign::new("sign");
            sign.background = [1.0, 0.0, 0.0, 1.0];
            setup.add_layer(quad_at(AHEAD), sign)?;
            Game::new(setup)
        })?;
        let picture = image::open(&path)?.into_rgb8();
        assert!(picture.pixels().filter(|pixel| pixel.0 == RED).count() > 500, "{xr}");
    }
    Ok(())
}

#[test]
fn a_cube_layer_is_refused_when_it_is_added() {
    let cube = LayerPlacement::new(LayerShape::Cube, Pose::IDENTITY);
    let square = Texture::srgb([1, 1], vec![255; 4]).unwrap();
    let error = run(&[], |setup| setup.add_layer(cube, square).map(|_| Empty)).unwrap_err();
    assert!(error.to_string().contains("six pictures"), "{error}");
}

#[test]
fn an_action_that_is_missing_is_named_and_is_bad_input_only_in_the_users_file() -> Result<()> {
    let ask_for = |name| {
        move |setup: &mut Setup| {
            setup.declare_actions(MAP)?;
            assert_eq!(setup.action::<bool>(name)?.is_some(), setup.xr().is_some());
            Ok(Empty)
        }
    };
    run(&[], ask_for("game/jump"))?;
    run(&["-xr=none"], ask_for("game/jump"))?;
    let error = run(&[], ask_for("game/duck")).unwrap_err();
    assert!(!error.is::<BadInput>() && error.to_string().contains("duck"), "{error}");

    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, MAP.replace("jump", "duck"))?;
    let flags = ["--actions", file.path().to_str().unwrap()];
    run(&flags, ask_for("game/duck"))?;
    let error = run(&flags, ask_for("game/jump")).unwrap_err();
    assert!(error.is::<BadInput>() && error.to_string().contains(flags[1]), "{error}");
    Ok(())
}

#[test]
fn a_picture_is_read_and_a_missing_or_damaged_file_is_named_as_bad_input() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("wide.png");
    image::RgbImage::from_pixel(5000, 2, image::Rgb(BLUE)).save(&path)?;
    let (game, layer) = start_with_layer(LayerContent::decode(&std::fs::read(path)?)?)?;
    assert_eq!(game.color_toward(AHEAD)?, BLUE);
    drop(layer);
    game.quit()?;

    for name in ["missing.file", "Cargo.toml"] {
        let picture = run(&[], |setup| setup.load_picture(name).map(|_| Empty));
        let model = run(&[], |setup| Game::new(setup)?.load_gltf(name).map(|_| Empty));
        for error in [picture.unwrap_err(), model.unwrap_err()] {
            assert!(error.is::<BadInput>() && error.to_string().contains(name), "{error}");
        }
    }
    Ok(())
}
