//! The render world: XR's submitting half, and every use of the queue.

mod blocks;
mod device;
mod images;
mod mirror;
mod renderer;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use bevy_ecs::prelude::*;
use winit::window::Window;
use xr_interface::{
    BegunFrame, GraphicsNeed, LayerDescriptor, LayerId, LayerPlacement, LayerShape, Pose,
};

pub(crate) use self::blocks::Instance;
use self::renderer::{Renderer, SIGN_EXTENT};
use crate::{Turn, XR};

/// How long to stay flat after XR has refused a device.
const RETRY: Duration = Duration::from_secs(2);

/// The blocks of the frame being drawn.
#[derive(Resource, Default)]
pub(crate) struct Instances(pub(crate) Vec<Instance>);

/// The token, from `begin_frame` to `end_frame`.
#[derive(Resource, Default)]
struct Begun(Option<BegunFrame>);

/// A quad layer, which the runtime composes beside the views.
#[derive(Resource)]
struct Sign(LayerId);

#[derive(Resource)]
struct Graphics {
    /// `None` once no device can be made, which `failure` explains.
    renderer: Option<Renderer>,
    failure: Option<anyhow::Error>,
    refused_at: Option<Instant>,
    window: Option<Arc<Window>>,
    capture: Option<PathBuf>,
    frames: u64,
}

impl Graphics {
    /// The renderer gives XR's images back, then XR lets go of the device.
    fn destroy(&mut self, xr: Option<&XR>) -> Result<()> {
        self.renderer = None;
        Ok(xr.map_or(Ok(()), |xr| xr.0.release_graphics())?)
    }

    /// Makes a device for the headset if there is one that takes it, and otherwise a flat one.
    fn rebuild(&mut self, xr: Option<&XR>) -> Result<()> {
        self.destroy(xr)?;
        let (window, captures) = (self.window.clone(), self.capture.is_some());
        if let Some(XR(headset)) = xr.filter(|xr| xr.0.system_info().is_some()) {
            match Renderer::new(Some(&**headset), window.clone(), captures) {
                Ok(renderer) => {
                    self.renderer = Some(renderer);
                    return Ok(());
                }
                Err(error) => log::warn!("running flat, with no device for XR: {error:#}"),
            }
            self.refused_at = Some(Instant::now());
        }
        self.renderer = Some(Renderer::new(None, window, captures)?);
        Ok(())
    }
}

pub(crate) struct RenderApp {
    pub(crate) world: World,
    schedule: Schedule,
}

impl RenderApp {
    pub(crate) fn new(
        xr: Option<XR>,
        window: Option<Arc<Window>>,
        capture: Option<PathBuf>,
    ) -> Result<Self> {
        let mut graphics = Graphics {
            renderer: None,
            failure: None,
            refused_at: None,
            window,
            capture,
            frames: 0,
        };
        graphics.rebuild(xr.as_ref())?;

        let mut world = World::new();
        world.insert_resource(graphics);
        world.init_resource::<Turn>();
        world.init_resource::<Begun>();
        world.init_resource::<Instances>();
        if let Some(xr) = xr {
            let quad = LayerShape::Quad { size: [0.6, 0.3] };
            let placement = LayerPlacement::new(quad, Pose::at([0.7, 1.9, -2.0]));
            let mut descriptor = LayerDescriptor::new(SIGN_EXTENT, placement);
            descriptor.formats = images::COLOR_FORMATS.into();
            descriptor.is_static = true;
            world.insert_resource(Sign(xr.0.create_layer(&descriptor)?));
            world.insert_resource(xr);
        }

        let mut schedule = Schedule::default();
        schedule.add_systems(
            (maintain, draw_flat, begin_frame, draw_views, draw_sign, end_frame, present).chain(),
        );
        Ok(Self { world, schedule })
    }

    pub(crate) fn update(&mut self) {
        self.schedule.run(&mut self.world);
    }

    pub(crate) fn frames(&self) -> u64 {
        self.world.resource::<Graphics>().frames
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.world.resource::<Graphics>().failure.is_some()
    }

    pub(crate) fn shut_down(mut self) -> Result<()> {
        let xr = self.world.remove_resource::<XR>();
        let mut graphics = self.world.resource_mut::<Graphics>();
        let outcome = match (graphics.failure.take(), &graphics.renderer, &graphics.capture) {
            (Some(failure), ..) => Err(failure),
            (None, Some(renderer), Some(path)) => renderer.capture(path),
            _ => Ok(()),
        };
        outcome.and(graphics.destroy(xr.as_ref()))
    }
}

fn maintain(If(xr): If<Res<XR>>, mut graphics: ResMut<Graphics>) {
    if let Some(renderer) = &mut graphics.renderer {
        renderer.release_retired();
    }
    let need = xr.0.maintain();
    if need != GraphicsNeed::Keep && graphics.refused_at.is_none_or(|at| at.elapsed() > RETRY) {
        graphics.failure = graphics.rebuild(Some(&xr)).err();
    }
}

fn draw_flat(
    xr: Option<Res<XR>>,
    turn: Res<Turn>,
    instances: Res<Instances>,
    mut graphics: ResMut<Graphics>,
) {
    if let (Turn::Flat, Some(renderer)) = (&*turn, &mut graphics.renderer) {
        renderer.draw_flat(&instances.0);
        // While a headset is starting or idle, flat frames only keep the window alive.
        let has_headset = xr.is_some_and(|xr| xr.0.system_info().is_some());
        let is_refused = graphics.refused_at.is_some_and(|at| at.elapsed() <= RETRY);
        graphics.frames += u64::from(!has_headset || is_refused);
    }
}

// From here on an XR error costs the frame and no more. XR has logged it, and settles whatever
// the dropped token had begun.

fn begin_frame(If(xr): If<Res<XR>>, mut turn: ResMut<Turn>, mut begun: ResMut<Begun>) {
    if let Turn::Headset(frame) = std::mem::take(&mut *turn) {
        begun.0 = xr.0.begin_frame(frame).ok();
    }
}

fn draw_views(
    If(xr): If<Res<XR>>,
    instances: Res<Instances>,
    mut begun: ResMut<Begun>,
    mut graphics: ResMut<Graphics>,
) {
    let (Some(frame), Some(renderer)) = (&mut begun.0, &mut graphics.renderer) else { return };
    match renderer.draw_views(&*xr.0, frame, &instances.0) {
        Ok(drawn) => graphics.frames += u64::from(drawn),
        Err(_) => begun.0 = None,
    }
}

fn draw_sign(
    If(xr): If<Res<XR>>,
    If(sign): If<Res<Sign>>,
    mut begun: ResMut<Begun>,
    mut graphics: ResMut<Graphics>,
) {
    if let (Some(frame), Some(renderer)) = (&mut begun.0, &mut graphics.renderer)
        && xr.0.layer_needs_content(sign.0)
        && let Ok(Some(image)) = xr.0.begin_layer(frame, sign.0)
    {
        renderer.draw_sign(&image);
        xr.0.end_layer(frame, sign.0).ok();
    }
}

fn end_frame(If(xr): If<Res<XR>>, mut begun: ResMut<Begun>) {
    if let Some(frame) = begun.0.take() {
        xr.0.end_frame(frame).ok();
    }
}

/// After `end_frame`, so that the headset never waits for the window.
fn present(mut graphics: ResMut<Graphics>) {
    if let Some(renderer) = &mut graphics.renderer {
        renderer.present();
    }
}
