use std::path::PathBuf;

use xr_interface::GraphicsApi;

/// The flags that every program takes, whatever draws it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `-xr`: `openxr` for the installed runtime, `sim` for the simulator, or `none`.
    pub xr: String,
    /// `-rhi`: the graphics API.
    pub rhi: GraphicsApi,
    /// `--frames`: stop after this many have been drawn.
    pub frames: Option<u64>,
    /// `--no-window`. It is also set when there is no display.
    pub no_window: bool,
    /// `--headset`: the simulated headset's name or file.
    pub headset: Option<PathBuf>,
    /// `--sim-room`: the file of the simulated room.
    pub sim_room: Option<PathBuf>,
    /// `--record`: where to save tracking and input.
    pub record: Option<PathBuf>,
    /// `--replay`: a recording for the simulator to play.
    pub replay: Option<PathBuf>,
    /// `--capture`, for the engine to pass to [`Launch::save_capture`](crate::Launch::save_capture).
    pub capture: Option<PathBuf>,
    /// `--validate`: the engine turns on its graphics API's validation.
    pub validate: bool,
    /// `--actions`, which [`Launch::action_map`](crate::Launch::action_map) reads.
    pub actions: Option<PathBuf>,
    /// `--profile`: the kind of machine that the defaults suit.
    pub profile: Profile,
    /// `--refresh-rate`, in hertz.
    pub refresh_rate: Option<f32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            xr: "sim".into(),
            rhi: GraphicsApi::Vulkan,
            frames: None,
            no_window: false,
            headset: None,
            sim_room: None,
            record: None,
            replay: None,
            capture: None,
            validate: false,
            actions: None,
            profile: Profile::Pc,
            refresh_rate: None,
        }
    }
}

/// The kind of machine that the defaults suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// A desktop GPU.
    Pc,
    /// A standalone headset's tiled GPU.
    Quest,
}
