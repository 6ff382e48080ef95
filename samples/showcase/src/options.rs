use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rpi::Pipeline;
use xr_host::{BadInput, Profile, Setup};
use xr_interface::SpaceDescriptor;

const MOST_OBJECTS: i64 = 1_000_000;

/// The sample's flags.
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub struct Options {
    /// What to show.
    #[command(flatten)]
    pub content: Content,
    /// How to run.
    #[command(flatten)]
    pub host: xr_host::Options,
}

/// The flags that only this sample has.
#[derive(Args, Clone, Debug)]
pub struct Content {
    /// Show a glTF 2.0 model (.glb or .gltf)
    #[arg(long, value_name = "FILE")]
    pub(crate) model: Option<PathBuf>,
    /// The model's animation, by name or number [default: a walk, or else the first]
    #[arg(long, value_name = "NAME", requires = "model")]
    pub(crate) animation: Option<String>,
    /// The passes to draw with [default: desktop for pc, mobile for quest]
    #[arg(long, value_name = "desktop|mobile|FILE.toml")]
    pipeline: Option<PathBuf>,
    /// Add this many lanterns to the sky, up to 1000000
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MOST_OBJECTS))]
    pub(crate) objects: u32,
    /// Show frame time, missed frames and pass times in the headset
    #[arg(long)]
    overlay: bool,
    /// Shrink the drawn picture to stay within the frame's time
    #[arg(long)]
    dynamic_resolution: bool,
    /// Centre foveation on the eyes' gaze, where the headset tracks it
    #[arg(long)]
    gaze: bool,
    /// For comparisons: give each object a draw call of its own
    #[arg(long)]
    draw_per_object: bool,
    /// For comparisons: run skinning, shadows and particles again for each group of views
    #[arg(long)]
    repeat_frame_passes: bool,
}

impl Content {
    /// Chooses the pipeline and the renderer's settings.
    pub(crate) fn configure(&self, setup: &mut Setup) -> Result<()> {
        for path in [&self.model, &self.pipeline].into_iter().flatten() {
            setup.launch().claim_input(path)?;
        }
        setup.pipeline = match &self.pipeline {
            None if setup.launch().options.profile == Profile::Quest => Pipeline::mobile(),
            None => Pipeline::desktop(),
            Some(name) if name.as_os_str() == "desktop" => Pipeline::desktop(),
            Some(name) if name.as_os_str() == "mobile" => Pipeline::mobile(),
            Some(path) => Pipeline::load(path).map_err(BadInput::error)?,
        };
        let gaze = setup.xr().filter(|_| self.gaze);
        let gaze = gaze.map(|xr| xr.create_space(SpaceDescriptor::EyeGaze)).transpose()?;
        let settings = &mut setup.settings;
        settings.overlay = self.overlay;
        settings.dynamic_resolution = self.dynamic_resolution;
        settings.draw_per_object = self.draw_per_object;
        settings.repeat_frame_passes = self.repeat_frame_passes;
        settings.gaze = gaze;
        Ok(())
    }
}
