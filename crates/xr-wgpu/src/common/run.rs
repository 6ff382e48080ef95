//! A whole program: window, loop and flags around a game and its renderer.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use xr_driver::{Driver, Failure, FrameToDraw, Launch, Profile};
use xr_window::Window;

use super::{Config, Graphics, Target};
use crate::app::Layer;
use crate::{MirrorWindow, Setup, Tick, Validation};

/// A game. It outlives GPU devices, so all that is made from one belongs in its `Renderer`.
pub trait App {
    /// What [`Config::new`]'s closure makes.
    type Renderer;

    /// Steps the game, with or without a headset.
    fn update(&mut self, tick: &mut Tick<'_>);

    /// Records a group of views, the flat view or a layer.
    fn draw(&self, renderer: &mut Self::Renderer, target: &mut Target<'_>);
}

/// Runs the game that `start` makes until the launch's frames are drawn, the window is closed or
/// the runtime ends it. It draws flat while there is no headset, and carries on through every loss.
///
/// Call it on the main thread. With a window, `start` and the game run on another.
pub fn run<A: App>(
    launch: &Launch,
    mut config: Config<A::Renderer>,
    start: impl FnOnce(&mut Setup<'_>) -> Result<A> + Send,
) -> Result<()> {
    config.gpu.api = launch.options.rhi;
    config.captures |= launch.options.capture.is_some();
    if launch.options.profile == Profile::Quest {
        config.swapchains.depth_formats.clear();
    }
    let validation = launch.options.validate.then(Validation::default);
    if validation.is_some() {
        config.gpu.validation = validation.clone();
    }
    xr_window::open(launch, |window| {
        config.window = window.clone().map(|window| window as Arc<dyn MirrorWindow>);
        play(launch, window.as_deref(), config, start)
    })?;
    let messages = validation.map_or(0, |validation| validation.count());
    ensure!(messages == 0, "validation gave {messages} messages");
    Ok(())
}

fn play<A: App>(
    launch: &Launch,
    window: Option<&Window>,
    mut config: Config<A::Renderer>,
    start: impl FnOnce(&mut Setup<'_>) -> Result<A>,
) -> Result<()> {
    let xr = launch.start_xr_with(&mut config.adjust_system)?;
    let (mut layers, mut events) = (Vec::new(), Vec::new());
    let mut app = start(&mut Setup { launch, xr: xr.as_ref(), layers: &mut layers })?;
    let mut driver = Driver::<Graphics<A::Renderer>>::for_launch(launch, config)?;

    while !driver.should_quit() {
        let body = window.map_or_else(xr_window::resting_body, |it| it.follow_input(launch));
        events.clear();
        let frame = driver.wait(|event| events.push(event));
        let mut tick = Tick {
            xr: xr.as_deref(),
            frame: frame.as_deref(),
            events: &events,
            delta: driver.delta(),
            flat_camera: body.head,
            layers: &mut layers,
        };
        app.update(&mut tick);
        let camera = tick.flat_camera;
        // A flat picture after the session's end would replace the one to capture.
        if frame.is_none() && driver.should_quit() {
            break;
        }
        driver.turn(frame, |graphics, frame| match frame {
            Some(frame) => draw_headset(&app, graphics, frame, &mut layers),
            None => graphics.draw_flat(camera, |r, target| app.draw(r, target)).map(|()| true),
        })?;
    }

    if launch.options.capture.is_some() {
        let (extent, pixels) =
            driver.graphics_mut().context("there is no GPU device")?.capture()?;
        launch.save_capture(extent, &pixels)?;
    }
    driver.shut_down()
}

fn draw_headset<A: App>(
    app: &A,
    graphics: &mut Graphics<A::Renderer>,
    (xr, frame): FrameToDraw<'_>,
    layers: &mut [Layer],
) -> Result<bool, Failure> {
    let draw = |renderer: &mut A::Renderer, target: &mut Target<'_>| app.draw(renderer, target);
    let drawn = graphics.draw_views((xr, frame), draw)?;
    for layer in layers.iter_mut().filter(|it| it.has_changed || xr.layer_needs_content(it.id)) {
        match graphics.draw_layer((xr, frame), layer.id, draw) {
            Ok(is_drawn) => layer.has_changed &= !is_drawn,
            // XR has logged why, and the views are still worth showing.
            Err(Failure::Frame(_)) => {}
            Err(failure) => return Err(failure),
        }
    }
    Ok(drawn)
}
