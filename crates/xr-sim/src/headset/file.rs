//! The headset file.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::{BlendMode, Headset, HiddenArea, Mesh, TakeOff, View};
use crate::api::Extension;
use crate::{Format, Fov, KnownRuntime, Pose, registry};

pub(super) const VERSION: i64 = 1;
pub(super) const SIZE_LIMIT: u64 = 1 << 20;
pub(super) const MAX_SIDE: u32 = 16_384;

/// A headset file or a recording that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct FileError {
    /// The file's name.
    pub file: String,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// What is wrong, and what would be right.
    pub message: String,
}

impl FileError {
    pub(crate) fn new(file: &str, line: Option<usize>, message: impl ToString) -> Self {
        Self { file: file.to_owned(), line, message: message.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    let error = |message: String| FileError::new(&path.display().to_string(), None, message);
    let too_large = || error(format!("the file is over the limit of {} MiB", limit >> 20));
    let file = std::fs::File::open(path).map_err(|cause| error(cause.to_string()))?;
    if file.metadata().is_ok_and(|about| about.len() > limit) {
        return Err(too_large());
    }
    // A pipe or a device has no length to check beforehand.
    let mut text = String::new();
    file.take(limit + 1).read_to_string(&mut text).map_err(|cause| error(cause.to_string()))?;
    if text.len() as u64 > limit { Err(too_large()) } else { Ok(text) }
}

#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HeadsetFile {
    #[serde(rename = "version")]
    _version: i64,
    name: String,
    views: Spanned<Vec<ViewFile>>,
    refresh_rates: Option<Spanned<Vec<f32>>>,
    extensions: Option<Vec<Spanned<String>>>,
    controllers: Option<Vec<Spanned<String>>>,
    color_formats: Option<Spanned<Vec<Format>>>,
    depth_formats: Option<Spanned<Vec<Format>>>,
    blend_modes: Option<Spanned<Vec<BlendMode>>>,
    stage: Option<bool>,
    play_area: Option<Spanned<[f32; 2]>>,
    #[serde(default)]
    take_off: TakeOff,
    runtime: Option<KnownRuntime>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ViewFile {
    fov: Spanned<[f32; 4]>,
    size: Spanned<[u32; 2]>,
    max_size: Option<Spanned<[u32; 2]>>,
    position: Option<Spanned<[f32; 3]>>,
    cant: Option<Spanned<f32>>,
    hidden_share: Option<Spanned<f32>>,
    hidden_triangles: Option<Spanned<Vec<[f32; 2]>>>,
}

/// Where in the text a mistake is, and what would be right.
struct Mistake(Option<Range<usize>>, String);

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span(), error.message().to_owned())
    }
}

fn checked<T>(value: Spanned<T>, holds: impl Fn(&T) -> bool, rule: &str) -> Result<T, Mistake> {
    if holds(value.get_ref()) {
        Ok(value.into_inner())
    } else {
        Err(Mistake(Some(value.span()), rule.to_owned()))
    }
}

fn optional<T>(
    value: Option<Spanned<T>>,
    default: T,
    holds: impl Fn(&T) -> bool,
    rule: &str,
) -> Result<T, Mistake> {
    value.map_or(Ok(default), |value| checked(value, holds, rule))
}

fn names(
    given: Option<Vec<Spanned<String>>>,
    default: Vec<String>,
    known: &[&str],
) -> Result<Vec<String>, Mistake> {
    let Some(given) = given else { return Ok(default) };
    let check = |name: Spanned<String>| {
        let text = name.get_ref();
        if known.contains(&text.as_str()) {
            return Ok(name.into_inner());
        }
        let nearest = known.iter().min_by_key(|it| strsim::levenshtein(it, text)).unwrap_or(&"");
        let cure = format!("the simulator has no `{text}`; the nearest is `{nearest}`");
        Err(Mistake(Some(name.span()), cure))
    };
    given.into_iter().map(check).collect()
}

pub(super) fn parse(text: &str, origin: &str) -> Result<Headset, FileError> {
    headset(text).map_err(|Mistake(span, message)| {
        let line = span.map(|span| text.bytes().take(span.start).filter(|&it| it == b'\n').count());
        FileError::new(origin, line.map(|before| before + 1), message)
    })
}

fn headset(text: &str) -> Result<Headset, Mistake> {
    // The version is read alone, because a newer file may have keys that are unknown here.
    let Some(version) = toml::from_str::<Header>(text)?.version else {
        return Err(Mistake(Some(0..0), format!("the file must begin with `version = {VERSION}`")));
    };
    let rule = format!("this is version {version}, and only version {VERSION} can be read");
    checked(version, |&version| version == VERSION, &rule)?;

    let file: HeadsetFile = toml::from_str(text)?;
    let views = checked(
        file.views,
        |views| matches!(views.len(), 1 | 2 | 4),
        "a headset has one, two or four `[[views]]`",
    )?;
    let profiles: Vec<_> = registry::profiles().map(|profile| profile.path).collect();
    let default = Headset::new(file.name, Vec::new());
    Ok(Headset {
        name: default.name,
        views: views.into_iter().map(view).collect::<Result<_, _>>()?,
        refresh_rates: optional(
            file.refresh_rates,
            default.refresh_rates,
            |rates| !rates.is_empty() && rates.iter().all(|rate| (1.0..=1000.0).contains(rate)),
            "`refresh_rates` needs at least one rate, each from 1 to 1000 Hz",
        )?,
        extensions: names(file.extensions, default.extensions, &Extension::known_names())?,
        controllers: names(file.controllers, default.controllers, &profiles)?,
        color_formats: optional(
            file.color_formats,
            default.color_formats,
            |formats| !formats.iter().any(|format| format.is_depth()),
            "a depth format belongs in `depth_formats`",
        )?,
        depth_formats: optional(
            file.depth_formats,
            default.depth_formats,
            |formats| formats.iter().all(|format| format.is_depth()),
            "a colour format belongs in `color_formats`",
        )?,
        blend_modes: optional(
            file.blend_modes,
            default.blend_modes,
            |modes| !modes.is_empty(),
            "`blend_modes` needs at least one mode, such as \"opaque\"",
        )?,
        stage: file.stage.unwrap_or(default.stage),
        play_area: Some(optional(
            file.play_area,
            default.play_area.unwrap_or_default(),
            |sides| sides.iter().all(|side| (0.0..=1000.0).contains(side)),
            "`play_area` is a width and a depth, each from 0 to 1000 metres",
        )?)
        .filter(|sides| !sides.contains(&0.0)),
        take_off: file.take_off,
        runtime: file.runtime,
    })
}

fn view(file: ViewFile) -> Result<View, Mistake> {
    let fov = checked(
        file.fov,
        |&[left, right, down, up]| {
            left < right && down < up && Fov::from_degrees([left, right, down, up]).is_valid()
        },
        "`fov` is [left, right, down, up] in degrees within 90, such as [-52, 45, -50, 48]",
    )?;
    let size = checked(
        file.size,
        |size| size.iter().all(|side| (1..=MAX_SIDE).contains(side)),
        "`size` is a width and a height, each from 1 to 16384 pixels",
    )?;
    let max_size = optional(
        file.max_size,
        View::new(Pose::IDENTITY, Fov::default(), size).max_size,
        |max| (0..2).all(|axis| (size[axis]..=MAX_SIDE).contains(&max[axis])),
        "`max_size` must be at least `size` and at most 16384 pixels",
    )?;
    let [x, y, z] = optional(
        file.position,
        [0.0; 3],
        |position| position.iter().all(|metres| metres.abs() <= 1.0),
        "`position` is in metres from the middle of the head, each at most 1",
    )?;
    let cant =
        optional(file.cant, 0.0, |cant| cant.abs() <= 90.0, "`cant` is from -90 to 90 degrees")?;
    let hidden = match (file.hidden_share, file.hidden_triangles) {
        (Some(share), Some(_)) => {
            let rule = "give `hidden_share` or `hidden_triangles`, not both";
            return Err(Mistake(Some(share.span()), rule.to_owned()));
        }
        (None, Some(corners)) => {
            let vertices = checked(
                corners,
                |all| all.len() % 3 == 0 && all.as_flattened().iter().all(|it| it.is_finite()),
                "`hidden_triangles` needs three finite [x, y] points for each triangle",
            )?;
            HiddenArea::Mesh(Mesh { indices: (0..vertices.len() as u32).collect(), vertices })
        }
        (share, None) => HiddenArea::Share(optional(
            share,
            0.0,
            |share| (0.0..1.0).contains(share),
            "`hidden_share` is a fraction below 1, such as 0.07 for 7%",
        )?),
    };
    let pose = Pose::at([x, y, z]).facing(cant.to_radians(), 0.0);
    Ok(View { pose, fov: Fov::from_degrees(fov), size, max_size, hidden })
}
