//! Starting XR, making Bevy's device through it, and where our schedules run.

use anyhow::{Result, ensure};
use bevy::app::{MainScheduleOrder, PluginGroupBuilder, ScheduleRunnerPlugin};
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::render::{RenderApp, RenderPlugin};
use parking_lot::Mutex;
use xr_driver::{Launch, Profile};
use xr_ecs::{StandardControls, XRSystems};
use xr_interface::{DepthRange, Format, LatchMargin};

use crate::outcome::Outcome;
use crate::render::{self, Submitter};
use crate::{
    XRConfig, XRLaunch, assets, controls, eyes, layers, rig, shadows, transforms, turn, window,
};

type Adjustment = dyn FnOnce(&mut XRConfig) + Send + Sync;

/// Adds XR to a group of plug-ins. The default takes its flags from the command line.
#[derive(Default)]
pub struct XRPlugin {
    launch: Option<Launch>,
    actions: Option<String>,
    adjustments: Vec<Box<Adjustment>>,
    ignores_keys: bool,
    draws_hidden_area: bool,
}

impl XRPlugin {
    /// For a launch from [`xr_launch::main!`], [`android_main!`](crate::android_main) or a test.
    pub fn new(launch: Launch) -> Self {
        Self { launch: Some(launch), ..Self::default() }
    }

    /// Declares an action map, as TOML, beside the standard actions. Its handles are in
    /// [`StandardControls::custom`].
    #[must_use]
    pub fn with_actions(self, map: impl Into<String>) -> Self {
        Self { actions: Some(map.into()), ..self }
    }

    /// Changes the defaults, such as `swapchains.render_scale` or `late_latch`.
    #[must_use]
    pub fn with_config(
        mut self,
        adjust: impl FnOnce(&mut XRConfig) + Send + Sync + 'static,
    ) -> Self {
        self.adjustments.push(Box::new(adjust));
        self
    }

    /// Leaves the window's mouse and keys to the app alone.
    #[must_use]
    pub fn without_window_controls(self) -> Self {
        Self { ignores_keys: true, ..self }
    }

    /// Draws the pixels that the lenses hide, for an effect that reads depth near their edge.
    #[must_use]
    pub fn without_hidden_area_mask(self) -> Self {
        Self { draws_hidden_area: true, ..self }
    }

    /// Submits Bevy's motion vectors, so that a runtime with space warp may ask for half as many
    /// frames. The eyes get a motion-vector prepass, and are not late-latched.
    #[must_use]
    pub fn with_space_warp(self) -> Self {
        let formats = vec![Format::Depth32Float, Format::Depth16Unorm];
        self.with_config(|config| config.swapchains.motion_depth_formats = formats)
    }

    /// Starts XR, makes the GPU device, and returns `plugins` with XR in them. Their `RenderPlugin`
    /// is replaced. A missing runtime or headset is no error.
    pub fn add_to(self, plugins: impl PluginGroup) -> Result<PluginGroupBuilder> {
        let mut plugins = plugins.build();
        ensure!(plugins.enabled::<RenderPlugin>(), "XR needs Bevy's RenderPlugin in the group");
        let mut launch = self.launch.map_or_else(launch_by_flags, Ok)?;
        if log::max_level() != log::LevelFilter::Off && plugins.contains::<bevy_log::LogPlugin>() {
            // A process has one log, and the entry point has started it.
            plugins = plugins.disable::<bevy_log::LogPlugin>();
        }
        plugins = window::choose(plugins, &mut launch);
        if launch.options.no_window && !plugins.contains::<ScheduleRunnerPlugin>() {
            plugins = plugins.add(ScheduleRunnerPlugin::default());
        }

        let outcome = Outcome::new(&launch);
        let mut config = render::default_config(&launch, &outcome);
        let mut chosen = XRConfig {
            gpu: config.gpu,
            swapchains: config.swapchains,
            near: config.depth_range.near,
            late_latch: Some(LatchMargin::default()),
            adjust_system: Box::new(|_| ()),
        };
        self.adjustments.into_iter().for_each(|adjust| adjust(&mut chosen));
        (config.gpu, config.swapchains) = (chosen.gpu, chosen.swapchains);
        config.gpu.api = launch.options.rhi;
        config.depth_range = DepthRange::infinite_reversed(chosen.near);
        let settings = Settings {
            near: chosen.near,
            latch: chosen.late_latch,
            submits_depth: !config.swapchains.depth_formats.is_empty(),
            submits_motion: !config.swapchains.motion_depth_formats.is_empty(),
            // On a tiled GPU the mask's pass would send depth to memory and back.
            masks: !self.draws_hidden_area && launch.options.profile != Profile::Quest,
            follows_keys: !self.ignores_keys,
        };
        let controls = match launch.start_xr_with(chosen.adjust_system)? {
            Some(xr) => {
                let map = launch.action_map(self.actions.as_deref())?;
                StandardControls::declare(&*xr, map.as_ref())?
            }
            None => StandardControls::default(),
        };
        let mut submitter = Submitter::new(&launch, config, outcome.clone())?;
        let plugins = plugins.set(submitter.render_plugin()?);
        let submitter = Mutex::new(Some(submitter));
        Ok(plugins.add(Core { launch, settings, controls, outcome, submitter }))
    }
}

impl std::fmt::Debug for XRPlugin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("XRPlugin").field("launch", &self.launch).finish_non_exhaustive()
    }
}

fn launch_by_flags() -> Result<Launch> {
    #[cfg(target_os = "android")]
    anyhow::bail!("on Android use `XRPlugin::new`, with the launch of `android_main!`");
    #[cfg(not(target_os = "android"))]
    {
        let program = std::env::current_exe()?;
        let name = program.file_stem().unwrap_or_default().to_string_lossy();
        xr_launch::connect_by_flags(name.into_owned().leak())
    }
}

/// What was chosen at the start. Both worlds have it.
#[derive(Resource, Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) near: f32,
    pub(crate) latch: Option<LatchMargin>,
    pub(crate) submits_depth: bool,
    pub(crate) submits_motion: bool,
    pub(crate) masks: bool,
    pub(crate) follows_keys: bool,
}

/// Our schedules. Each runs on one thread: its systems take less time than waking a second would.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Before `First`: waits for the frame, and tracks.
    Wait,
    /// Before `PostUpdate`: sets the cameras up.
    Cameras,
    /// After `Last`: tells XR what the frame has changed.
    Apply,
    /// Before all else in the render world.
    Begin,
}

impl Stage {
    pub(crate) fn schedule(self) -> Schedule {
        let mut schedule = Schedule::new(self);
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule
    }
}

struct Core {
    launch: Launch,
    settings: Settings,
    controls: StandardControls,
    outcome: Outcome,
    submitter: Mutex<Option<Submitter>>,
}

impl Plugin for Core {
    fn build(&self, app: &mut App) {
        let launch = XRLaunch(self.launch.clone());
        app.insert_resource(launch.clone())
            .insert_resource(self.settings)
            .insert_resource(self.controls.clone())
            .insert_resource(self.outcome.clone());
        app.sub_app_mut(RenderApp).insert_resource(launch).insert_resource(self.settings);

        let (mut wait, mut apply) = (Stage::Wait.schedule(), Stage::Apply.schedule());
        xr_ecs::install_tracking(app.world_mut(), &mut wait, self.launch.xr.clone());
        xr_ecs::install_interactions(app.world_mut(), &mut wait);
        xr_ecs::install_real_world(&mut wait);
        xr_ecs::install_applying(&mut apply);
        wait.add_systems((controls::follow, turn::wait).chain().before(XRSystems::Track));
        app.add_schedule(wait).add_schedule(Stage::Cameras.schedule()).add_schedule(apply);
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_before(First, Stage::Wait);
        order.insert_before(PostUpdate, Stage::Cameras);
        order.insert_after(Last, Stage::Apply);
        order.insert_startup_after(PostStartup, Stage::Apply);

        app.add_plugins((turn::plugin, controls::plugin, transforms::plugin, rig::plugin));
        app.add_plugins((window::plugin, eyes::plugin, shadows::plugin, layers::plugin));
        app.add_plugins((assets::plugin, render::plugin));
        #[cfg(feature = "gizmos")]
        app.add_plugins(crate::gizmos::plugin);
        #[cfg(feature = "picking")]
        app.add_plugins(crate::picking::plugin);
    }

    fn finish(&self, app: &mut App) {
        if let Some(submitter) = self.submitter.lock().take() {
            submitter.install(app.sub_app_mut(RenderApp));
        }
    }

    fn name(&self) -> &str {
        "xr_bevy::XRPlugin"
    }
}
