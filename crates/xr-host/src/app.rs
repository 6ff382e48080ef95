use std::{sync::Arc, time::Duration};

use xr_driver::{Body, Launch, Signals};
use xr_ecs::{StandardControls, XREvent, XRFrame, bevy_ecs::world::World};
use xr_interface::{Event, FrameState, Pose, XRSystemInterface};

/// A world that is stepped and drawn each frame.
///
/// It holds no GPU object, so it outlives the device, and runs beside the render thread.
pub trait App {
    /// The standard actions that it reads, unless it reads them all.
    const STANDARD_ACTIONS: Option<&[&str]> = None;

    /// Its own action map, as TOML: `Some(include_str!("../actions.toml"))`. `--actions` replaces it.
    const ACTION_MAP: Option<&str> = None;

    /// Steps the world, and describes it in `scene`. That is one of two scenes which take turns,
    /// and still holds what an earlier call left there.
    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene);

    /// Where the flat view looks from, given the [head](Tick::body) that mouse and keyboard move.
    fn flat_camera(&self, head: Pose) -> Pose {
        head
    }
}

/// What an app is built from, and may change, before there is a GPU device.
#[non_exhaustive]
pub struct Setup {
    /// The flags, and the way to [read](Launch::read) files.
    pub launch: Launch,
    /// The XR system, unless the run is flat throughout. It may not have found a headset yet.
    pub xr: Option<Arc<dyn XRSystemInterface>>,
    /// The standard actions, and those of the app's own map. Without XR none is bound.
    pub controls: StandardControls,
    /// The passes to draw with. The default draws cubes.
    pub pipeline: rpi::Pipeline,
    /// The renderer's settings, as the flags gave them.
    pub settings: rpi::Settings,
    /// Go on in the window, if there is one, when the runtime ends XR. By default the run ends.
    pub outlives_xr: bool,
    /// Called on the render thread with each GPU device, also those that replace the first.
    pub on_device: Box<dyn FnMut(&rhi::Device) + Send>,
}

/// One step of an app.
#[non_exhaustive]
pub struct Tick<'a> {
    /// The XR frame, while a session gives any. It may be one that nobody sees.
    pub frame: Option<Arc<FrameState>>,
    /// Whether this step is shown flat, and not in the headset.
    pub flat: bool,
    /// How far to step.
    /// It is zero while nothing is drawn.
    pub delta: Duration,
    /// What XR has reported since the last step.
    pub events: &'a [Event],
    /// The user that mouse and keyboard move, to stand in for tracking while the view is flat.
    pub body: &'a Body,
    pub(crate) signals: &'a Signals,
}

impl Tick<'_> {
    /// Gives the frame and the events to a world that [`xr_ecs::install`] has set up.
    pub fn feed(&self, world: &mut World) {
        for event in self.events {
            world.write_message(XREvent(event.clone()));
        }
        let mut current = world.resource_mut::<XRFrame>();
        match &self.frame {
            Some(frame) => current.set(frame.clone()),
            None => current.set_flat(self.delta),
        }
    }

    /// Makes this the last frame.
    pub fn quit(&self) {
        self.signals.quit();
    }
}
