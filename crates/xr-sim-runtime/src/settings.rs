//! Sets the simulator up from the environment.

use std::env;
use std::fs::File;
use std::path::PathBuf;

use xr_sim::{Call, Fault, Headset, Pacing, Recording, Simulator};

use crate::{Result, control, logger, picture, resident};

const DEFAULT_PICTURE_FRAME: u64 = 30;

fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn value<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(given) = path(name) else { return Ok(None) };
    let parsed = given.to_str().and_then(parse);
    Ok(Some(parsed.ok_or_else(|| format!("{name} is {given:?}, and must be {expected}"))?))
}

/// Added to, because the loader opens this library afresh for each instance.
fn log_file(name: &str) -> Result<Option<File>> {
    let Some(file) = path(name) else { return Ok(None) };
    let opened = File::options().create(true).append(true).open(&file);
    Ok(Some(opened.map_err(|error| format!("{name}: {}: {error}", file.display()))?))
}

pub(crate) fn simulator() -> Result<Simulator> {
    let headset = path("XR_SIM_HEADSET").map_or_else(|| Ok(Headset::quest2()), Headset::load)?;
    let scale = value("XR_SIM_SCALE", "a number from 0.01 to 4", |text| {
        text.parse().ok().filter(|scale| (0.01..=4.0).contains(scale))
    })?;
    let pacing = value("XR_SIM_CLOCK", "`real` or `virtual`", |text| match text {
        "real" => Some(Pacing::RealTime),
        "virtual" => Some(Pacing::Virtual),
        _ => None,
    })?;
    let frames = value("XR_SIM_FRAMES", "a whole number above 0", |text| {
        text.parse::<u64>().ok().filter(|&frames| frames > 0)
    })?;
    let seed = value("XR_SIM_HOSTILE", "a whole number", |text| text.parse().ok())?;
    let recording = path("XR_SIM_REPLAY").map(Recording::load).transpose()?;
    logger::install(log_file("XR_SIM_VIOLATIONS")?);

    let simulator = Simulator::new(headset.scaled(scale.unwrap_or(1.0)));
    simulator.set_pacing(pacing.unwrap_or(Pacing::RealTime));
    if let Some(seed) = seed {
        simulator.turn_hostile(seed);
    }
    if let Some(file) = path("XR_SIM_RECORD") {
        resident::stay()?;
        let created = File::create(&file);
        simulator.record(
            created.map_err(|error| format!("XR_SIM_RECORD: {}: {error}", file.display()))?,
        );
    }
    if let Some(recording) = recording {
        simulator.replay(recording);
    }
    if let Some(file) = path("XR_SIM_PICTURE") {
        let frame = frames.unwrap_or(DEFAULT_PICTURE_FRAME);
        let keep = Fault::run(Call::EndFrame, |simulator| simulator.keep_pictures(true));
        let save = Fault::run(Call::BeginFrame, move |simulator| {
            simulator.keep_pictures(false);
            if let Err(error) = picture::save(simulator, &file) {
                log::error!("XR_SIM_PICTURE: {error}");
            }
        });
        simulator.inject(keep.after_calls(frame - 1));
        simulator.inject(save.after_calls(frame));
    }
    if let Some(frames) = frames {
        simulator.inject(Fault::run(Call::BeginFrame, Simulator::request_exit).after_calls(frames));
    }
    match (path("XR_SIM_SCRIPT"), path("XR_SIM_SOCKET")) {
        (None, None) => {}
        (Some(file), None) => {
            control::script::start(&simulator, &file, log_file("XR_SIM_ANSWERS")?)?
        }
        (Some(_), Some(_)) => return Err("set XR_SIM_SCRIPT or XR_SIM_SOCKET, not both".into()),
        (None, Some(socket)) => control::socket::start(&simulator, &socket)?,
    }
    #[cfg(any(windows, target_os = "linux"))]
    if value("XR_SIM_WINDOW", "0 or 1", |text| ["0", "1"].iter().position(|it| *it == text))?
        == Some(1)
    {
        let is_played =
            ["XR_SIM_REPLAY", "XR_SIM_SCRIPT", "XR_SIM_SOCKET"].map(path) != [None, None, None];
        crate::window::open(&simulator, !is_played)?;
    }
    Ok(simulator)
}
