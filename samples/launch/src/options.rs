use std::{ffi::OsString, path::PathBuf};

use clap::{Args, Command, FromArgMatches, ValueEnum};
use xr_interface::GraphicsApi;

/// The flags that every sample takes.
#[derive(Args, Clone, Debug)]
#[group(skip)]
#[non_exhaustive]
pub struct Options {
    /// The installed runtime, the simulator, or flat. Also written -xr=VALUE
    #[arg(long, value_name = "openxr|sim|none", default_value = "sim", value_parser = xr_name)]
    pub xr: String,
    /// The graphics API. Also written -rhi=VALUE
    #[arg(long, value_enum, ignore_case = true, default_value = "vulkan")]
    pub rhi: Rhi,
    /// Stop after N rendered frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Open no desktop window. The simulator then runs on its virtual clock
    #[arg(long)]
    pub no_window: bool,
    /// The simulated headset: quest2 (the default), quest3, index, pimax5k, quad, or a file
    #[arg(long, value_name = "NAME|FILE.toml")]
    pub headset: Option<PathBuf>,
    /// Save tracking and input as they happen
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Play a recording on the simulator
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            xr: "sim".into(),
            rhi: Rhi::Vulkan,
            frames: None,
            no_window: false,
            headset: None,
            record: None,
            replay: None,
        }
    }
}

/// The values of `-rhi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Rhi {
    /// Vulkan 1.1 or later
    Vulkan,
    /// Direct3D 12, on Windows
    Dx12,
}

impl From<Rhi> for GraphicsApi {
    fn from(rhi: Rhi) -> Self {
        match rhi {
            Rhi::Vulkan => Self::Vulkan,
            Rhi::Dx12 => Self::D3D12,
        }
    }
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
    let command = A::augment_args(Options::augment_args(Command::new(name)));
    let matches = command
        .about(None)
        .long_about(None)
        .no_binary_name(true)
        .args_override_self(true)
        .try_get_matches_from(arguments.into_iter().map(|argument| respell(argument.into())))?;
    Ok((Options::from_arg_matches(&matches)?, A::from_arg_matches(&matches)?))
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
            assert_eq!((options.xr.as_str(), options.rhi), ("openxr", Rhi::Dx12), "{line}");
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
