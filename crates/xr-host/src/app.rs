use std::{fmt, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use xr_driver::{BadInput, Body, Launch, Signals};
use xr_ecs::{StandardControls, XREvent, XRFrame, bevy_ecs::world::World};
use xr_interface::{
    Action, ActionType, Event, FrameState, Hand, LayerPlacement, Pose, XRSystemInterface,
};

use crate::{Layer, LayerContent};

/// A world that is stepped and drawn each frame.
///
/// It holds no GPU object, so it outlives the device, and runs beside the render thread.
pub trait App {
    /// The standard actions that it reads, unless it reads them all.
    const STANDARD_ACTIONS: Option<&[&str]> = None;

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
    pub(crate) launch: Launch,
    pub(crate) xr: Option<Arc<dyn XRSystemInterface>>,
    pub(crate) standard_actions: Option<&'static [&'static str]>,
    pub(crate) layers: Vec<Layer>,
}

impl Setup {
    /// The flags, and the way to [read](Launch::read) files.
    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// The XR system, unless the run is flat throughout. It may not have found a headset yet.
    pub fn xr(&self) -> Option<&Arc<dyn XRSystemInterface>> {
        self.xr.as_ref()
    }

    /// Declares the app's own action map beside the standard one, from its TOML:
    /// `include_str!("../actions.toml")`. The file that `--actions` names takes its place.
    pub fn declare_actions(&mut self, toml: &str) -> Result<()> {
        self.declare_controls(Some(toml))
    }

    pub(crate) fn declare_controls(&mut self, own: Option<&str>) -> Result<()> {
        let Some(xr) = self.xr.as_deref() else { return Ok(()) };
        let map = self.launch.action_map(own)?;
        self.controls = self.blame_map(match self.standard_actions {
            Some(names) => StandardControls::declare_only(xr, map.as_ref(), names),
            None => StandardControls::declare(xr, map.as_ref()),
        })?;
        Ok(())
    }

    /// An action of the app's own map, such as `"game/jump"`, for all its users. It is `None`
    /// without XR, which [`XRFrame::action`] reads as inactive.
    pub fn action<T: ActionType>(&self, name: &str) -> Result<Option<Action<T>>> {
        if self.xr.is_none() {
            return Ok(None);
        }
        let actions = self.controls.custom.as_ref();
        let actions =
            actions.with_context(|| format!("call declare_actions before asking for {name}"))?;
        self.blame_map(actions.get(name)).map(Some)
    }

    /// A fault in the file that `--actions` names is the user's to mend.
    fn blame_map<T>(&self, result: xr_interface::Result<T>) -> Result<T> {
        match &self.launch.options.actions {
            Some(path) => {
                result.with_context(|| path.display().to_string()).map_err(BadInput::error)
            }
            None => Ok(result?),
        }
    }

    /// Adds a layer, which stays for the whole run. Keep the handle to change it. It cannot be a cube.
    pub fn add_layer(
        &mut self,
        placement: LayerPlacement,
        content: impl Into<LayerContent>,
    ) -> Result<Layer> {
        let layer = Layer::new(self.xr.clone(), placement, content.into())?;
        Ok(self.layers.push_mut(layer).clone())
    }

    /// Reads a PNG or JPEG file for a layer. It is found as [`Launch::read`] finds it.
    pub fn load_picture(&self, path: impl AsRef<Path>) -> Result<LayerContent> {
        let path = path.as_ref();
        let decoded = LayerContent::decode(&self.launch.read(path)?);
        decoded.with_context(|| path.display().to_string()).map_err(BadInput::error)
    }
}

impl fmt::Debug for Setup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Setup").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// One step of an app.
#[derive(Debug)]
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

    /// Whether either menu button has just been pressed, or its key is down while the view is flat.
    pub fn presses_menu(&self, controls: &StandardControls) -> bool {
        let is_pressed = |hand| {
            let menu = self.frame.as_ref().zip(controls.hand(hand).menu);
            menu.is_some_and(|(frame, menu)| frame.action(menu).just_pressed)
        };
        Hand::BOTH.into_iter().any(is_pressed) || (self.flat && self.body.hands[0].menu)
    }

    /// Makes this the last frame.
    pub fn quit(&self) {
        self.signals.quit();
    }
}
