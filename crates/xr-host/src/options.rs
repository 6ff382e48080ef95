use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rpi::{Settings, Stereo};
use xr_driver::Profile;
use xr_interface::Foveation;

/// The host's flags, beside [those of every program](xr_driver::Options).
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub struct Options {
    /// Draw the views of a group in one pass, or each in its own
    #[arg(long, default_value = "multiview", value_parser = one_of(&STEREO))]
    pub(crate) stereo: Stereo,
    /// Simulate and render on two threads
    #[arg(long)]
    pub(crate) pipelined: bool,
    /// Locate head and hands again just before submitting
    #[arg(long)]
    late_latch: bool,
    /// Submit motion vectors, so that the runtime may ask for half as many frames
    #[arg(long)]
    space_warp: bool,
    /// Submit depth [default: on for pc, off for quest]
    #[arg(long, value_parser = one_of(&SWITCH))]
    depth: Option<bool>,
    /// The eye images' size against the recommended one [default: 1]
    #[arg(long, value_name = "X", value_parser = positive)]
    render_scale: Option<f32>,
    /// Samples per pixel [default: 4]
    #[arg(long, value_name = "N", value_parser = one_of(&SAMPLES))]
    msaa: Option<u32>,
    /// Skip the pixels that the lenses hide [default: on]
    #[arg(long, value_parser = one_of(&SWITCH))]
    hidden_area: Option<bool>,
    /// Give up detail towards the edges [default: off for pc, medium for quest]
    #[arg(long, value_parser = one_of(&FOVEATION))]
    foveation: Option<Foveation>,
    /// Save the run's figures
    #[arg(long, value_name = "FILE.json")]
    pub(crate) report: Option<PathBuf>,
    /// Save CPU scopes and GPU times as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    pub(crate) trace: Option<PathBuf>,
    /// Keep compiled pipelines from run to run [default: in the app's data on Android]
    #[arg(long, value_name = "FILE")]
    pub(crate) pipeline_cache: Option<PathBuf>,
    /// Give names and labels to tools such as RenderDoc
    #[arg(long)]
    pub(crate) debug_names: bool,
    /// Hold the GPU to Vulkan 1.1 and the features of a Quest 2
    #[arg(long)]
    pub(crate) quest2_floor: bool,
}

type Choices<T> = [(&'static str, T)];

static STEREO: [(&str, Stereo); 2] =
    [("multiview", Stereo::Multiview), ("per-view", Stereo::PerView)];
static SWITCH: [(&str, bool); 2] = [("on", true), ("off", false)];
static SAMPLES: [(&str, u32); 4] = [("1", 1), ("2", 2), ("4", 4), ("8", 8)];
static FOVEATION: [(&str, Foveation); 4] = [
    ("off", Foveation::Off),
    ("low", Foveation::Low),
    ("medium", Foveation::Medium),
    ("high", Foveation::High),
];

fn one_of<T: Copy + Send + Sync>(choices: &'static Choices<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(|given| {
        let chosen = choices.iter().find(|&&(name, _)| name == given);
        chosen.map(|&(_, value)| value).ok_or("it is not one of the choices")
    })
}

fn positive(text: &str) -> Result<f32, &'static str> {
    let number = text.parse::<f32>().ok();
    number.filter(|number| number.is_finite() && *number > 0.0).ok_or("use a number above 0")
}

/// The value of `--stereo` that means `stereo`.
pub(crate) fn stereo_name(stereo: Stereo) -> Option<&'static str> {
    STEREO.iter().find(|&&(_, value)| value == stereo).map(|&(name, _)| name)
}

impl Options {
    pub(crate) fn settings(&self, shared: &xr_driver::Options) -> Settings {
        let on_quest = shared.profile == Profile::Quest;
        let default_foveation = if on_quest { Foveation::Medium } else { Foveation::Off };
        let mut settings = Settings::default();
        settings.stereo = self.stereo;
        settings.samples = self.msaa.unwrap_or(4);
        settings.render_scale = self.render_scale.unwrap_or(1.0);
        settings.submit_depth = self.depth.unwrap_or(!on_quest);
        settings.hidden_area = self.hidden_area.unwrap_or(true);
        (settings.late_latch, settings.space_warp) = (self.late_latch, self.space_warp);
        settings.foveation = self.foveation.unwrap_or(default_foveation);
        settings.copy_views = !shared.no_window || shared.capture.is_some();
        settings.measure = self.report.is_some() || self.trace.is_some();
        settings
    }

    /// Keeps a window responsive on a GPU that is emulated on the CPU, unless the user has chosen
    /// the picture's quality or is measuring it.
    pub(crate) fn lighten_for_software(&self, settings: &mut Settings) {
        const SCALE: f32 = 0.45;
        let is_chosen = self.render_scale.is_some() || self.msaa.is_some();
        if !is_chosen && !settings.measure {
            log::info!("this GPU is emulated on the CPU, so using --render-scale {SCALE} --msaa 1");
            (settings.render_scale, settings.samples) = (SCALE, 1);
        }
    }
}
