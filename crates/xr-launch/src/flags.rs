use std::{ffi::OsString, path::PathBuf};

use clap::{Args, Command, FromArgMatches, ValueEnum};
use xr_driver::{Launch, Options};
use xr_interface::GraphicsApi;

/// The flags of a program that has none of its own.
#[derive(Args, Clone, Copy, Debug, Default)]
#[group(skip)]
#[non_exhaustive]
pub struct NoFlags {}

/// [`Options`] as they are typed.
#[derive(Args)]
#[group(skip)]
struct Flags {
    /// The installed runtime, the simulator, or flat. Also written -xr=VALUE
    #[arg(long, value_name = "openxr|sim|none", default_value = "sim", value_parser = xr_name)]
    xr: String,
    /// The graphics API. Also written -rhi=VALUE
    #[arg(long, value_enum, ignore_case = true, default_value = "vulkan")]
    rhi: Rhi,
    /// Stop after N rendered frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Open no desktop window. The simulator then runs on its virtual clock
    #[arg(long)]
    no_window: bool,
    /// The simulated headset: quest2 (the default), quest3, quest-link, pico4, steamvr, index,
    /// pimax5k, quad, bare, or a file
    #[arg(long, value_name = "NAME|FILE.toml")]
    headset: Option<PathBuf>,
    /// The simulated room, which passthrough shows and plane tracking finds
    #[arg(long, value_name = "FILE.toml")]
    sim_room: Option<PathBuf>,
    /// Save tracking and input as they happen
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a recording on the simulator
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Save the last frame's views, side by side
    #[arg(long, value_name = "FILE.png")]
    capture: Option<PathBuf>,
    /// Turn on the graphics API's validation, and fail the run on any message from it
    #[arg(long)]
    validate: bool,
    /// An action map in place of the program's own
    #[arg(long, value_name = "FILE.toml")]
    actions: Option<PathBuf>,
    /// The kind of machine that the defaults suit
    #[arg(long, value_enum, default_value = "pc")]
    profile: Profile,
    /// Ask for the nearest refresh rate on offer [default: the runtime's for pc, 72 for quest]
    #[arg(long, value_name = "HZ", value_parser = hertz)]
    refresh_rate: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rhi {
    /// Vulkan 1.1 or later
    Vulkan,
    /// Direct3D 12, on Windows
    Dx12,
}

#[derive(Clone, Copy, ValueEnum)]
enum Profile {
    /// A desktop GPU
    Pc,
    /// A standalone headset's tiled GPU
    Quest,
}

impl Flags {
    fn into_options(self) -> Options {
        let mut options = Options::default();
        options.xr = self.xr;
        options.rhi = match self.rhi {
            Rhi::Vulkan => GraphicsApi::Vulkan,
            Rhi::Dx12 => GraphicsApi::D3D12,
        };
        options.frames = self.frames;
        options.no_window = self.no_window;
        options.headset = self.headset;
        options.sim_room = self.sim_room;
        options.record = self.record;
        options.replay = self.replay;
        options.capture = self.capture;
        options.validate = self.validate;
        options.actions = self.actions;
        options.profile = match self.profile {
            Profile::Pc => xr_driver::Profile::Pc,
            Profile::Quest => xr_driver::Profile::Quest,
        };
        options.refresh_rate = self.refresh_rate;
        options
    }
}

fn hertz(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (f32::MIN_POSITIVE..=f32::MAX).contains(rate))
        .ok_or("use a rate above 0")
}

fn xr_name(value: &str) -> Result<String, &'static str> {
    let name = value.to_ascii_lowercase();
    match name.as_str() {
        "openxr" | "sim" | "none" => Ok(name),
        _ => Err("use openxr (the installed runtime), sim (the simulator) or none (flat)"),
    }
}

/// Reads the shared flags and an engine's own from the arguments that follow the program's name.
/// Where a flag is repeated, the last one holds.
pub fn parse_arguments<A: Args>(
    name: &'static str,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<(Options, A), clap::Error> {
    let command = A::augment_args(Flags::augment_args(Command::new(name)));
    let matches = command
        .about(None)
        .long_about(None)
        .no_binary_name(true)
        .args_override_self(true)
        .try_get_matches_from(arguments.into_iter().map(|argument| respell(argument.into())))?;
    Ok((Flags::from_arg_matches(&matches)?.into_options(), A::from_arg_matches(&matches)?))
}

/// A launch with no XR yet, whose flags' files are fit to use together.
pub(crate) fn new_launch(name: &'static str, options: Options) -> anyhow::Result<Launch> {
    let launch = Launch::new(name, options);
    let Options { headset, sim_room, replay, actions, capture, record, .. } = &launch.options;
    for path in [headset, sim_room, replay, actions].into_iter().flatten() {
        launch.claim_input(path)?;
    }
    for (flag, path) in [("--capture", capture), ("--record", record)] {
        path.iter().try_for_each(|path| launch.claim_output(flag, path))?;
    }
    Ok(launch)
}

/// Turns `-xr` and `-rhi`, with one dash or two and in any letter case, into what clap reads.
fn respell(argument: OsString) -> OsString {
    let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else {
        return argument;
    };
    let flag = flag.strip_prefix('-').unwrap_or(flag).to_ascii_lowercase();
    match flag.split('=').next() {
        Some("xr" | "rhi") => format!("--{flag}").into(),
        _ => argument,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Args, Debug)]
    struct Own {
        #[arg(long)]
        model: Option<PathBuf>,
    }

    fn parse(line: &str) -> Result<(Options, Own), clap::Error> {
        parse_arguments("test", line.split_whitespace())
    }

    #[test]
    fn xr_and_rhi_parse_in_every_spelling() {
        for line in [
            "-xr=openxr -rhi=dx12",
            "--xr=openxr --rhi=dx12",
            "--xr OpenXR --rhi DX12",
            "-XR=OPENXR -Rhi=Dx12",
            "-xr=none -xr openxr -rhi dx12",
        ] {
            let (options, _) = parse(line).unwrap();
            assert_eq!(
                (options.xr.as_str(), options.rhi),
                ("openxr", GraphicsApi::D3D12),
                "{line}"
            );
        }
    }

    #[test]
    fn other_arguments_keep_their_letter_case() {
        let (options, own) = parse("--model=Fox.GLB --headset XR").unwrap();
        assert_eq!(own.model, Some("Fox.GLB".into()));
        assert_eq!(options.headset, Some("XR".into()));
    }

    #[test]
    fn no_arguments_give_the_defaults() {
        assert_eq!(format!("{:?}", parse("").unwrap().0), format!("{:?}", Options::default()));
    }
}
