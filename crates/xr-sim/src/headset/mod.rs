//! Headsets as data.

mod file;
mod mask;
mod writer;

use serde::{Deserialize, Serialize};

pub use file::FileError;
pub(crate) use file::read_text;
pub use mask::{HiddenArea, Mesh};

use crate::api::{PROMOTED, VERSION_1_1};
use crate::format::FORMATS;
use crate::{Format, Fov, KnownRuntime, Pose};

pub(crate) const MAX_VIEWS: usize = 4;

const PRESETS: [(&str, &str); 9] = [
    ("quest2", include_str!("../../headsets/quest2.toml")),
    ("quest3", include_str!("../../headsets/quest3.toml")),
    ("index", include_str!("../../headsets/index.toml")),
    ("pimax5k", include_str!("../../headsets/pimax5k.toml")),
    ("quad", include_str!("../../headsets/quad.toml")),
    ("bare", include_str!("../../headsets/bare.toml")),
    ("pico4", include_str!("../../headsets/pico4.toml")),
    ("steamvr", include_str!("../../headsets/steamvr.toml")),
    ("quest-link", include_str!("../../headsets/quest-link.toml")),
];

/// What a headset and its runtime offer. Start from a preset or a file and change any field.
///
/// ```
/// # use xr_sim::{Format, Headset};
/// let mut headset = Headset::quest2().scaled(0.1).without_extension("XR_KHR_visibility_mask");
/// headset.color_formats = vec![Format::Bgra8Unorm];
/// assert_eq!(headset.views[0].size, [144, 158]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Headset {
    /// The system's name.
    pub name: String,
    /// One view, two (left, right), or four (left, right, left inset, right inset). A four-view
    /// headset also offers its first two as plain stereo.
    pub views: Vec<View>,
    /// In hertz. A session starts at the first.
    pub refresh_rates: Vec<f32>,
    /// The extensions on offer. One that this platform lacks, such as D3D12 on Linux, is left out.
    /// `XR_VERSION_1_1` among them offers OpenXR 1.1.
    pub extensions: Vec<String>,
    /// Interaction profiles, best first. The controllers act as the first that has bindings.
    pub controllers: Vec<String>,
    /// Colour formats, best first. One that the GPU cannot render to is left out.
    pub color_formats: Vec<Format>,
    /// Depth formats, likewise.
    pub depth_formats: Vec<Format>,
    /// Blend modes, best first.
    pub blend_modes: Vec<BlendMode>,
    /// Whether there is a stage space.
    pub stage: bool,
    /// The width and depth of the play area in metres, if it is known.
    pub play_area: Option<[f32; 2]>,
    /// What the runtime does when the headset comes off.
    pub take_off: TakeOff,
    /// The real runtime whose [`Quirks`](crate::Quirks) a simulator of it starts with.
    pub runtime: Option<KnownRuntime>,
}

/// One view of a [`Headset`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Where the view sits on the head.
    pub pose: Pose,
    /// Its field of view.
    pub fov: Fov,
    /// The recommended image size, which is also that of its [`Picture`](crate::Picture).
    pub size: [u32; 2],
    /// The largest image size.
    pub max_size: [u32; 2],
    /// What the lens hides.
    pub hidden: HiddenArea,
}

impl View {
    /// A view that hides nothing, with images of up to 4096 pixels a side, or `size` if larger.
    pub fn new(pose: Pose, fov: Fov, size: [u32; 2]) -> Self {
        let max_size = size.map(|side| side.max(4096));
        Self { pose, fov, size, max_size, hidden: HiddenArea::Share(0.0) }
    }
}

/// How the picture combines with the user's surroundings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BlendMode {
    /// The surroundings are not seen.
    #[default]
    Opaque,
    /// The picture is added to them.
    Additive,
    /// The picture covers them according to its alpha.
    AlphaBlend,
}

/// What a runtime does when the headset comes off. In each case it also reports presence, if
/// `XR_EXT_user_presence` is enabled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TakeOff {
    /// The session stops, and is ready again when the headset goes back on, as on a Quest.
    #[default]
    Stop,
    /// The session's state does not change.
    CarryOn,
    /// The session stops and exits, as on Windows Mixed Reality.
    Exit,
}

impl Headset {
    /// A headset with the defaults of a headset file, to fill in with what a runtime reports.
    pub fn new(name: impl Into<String>, views: Vec<View>) -> Self {
        let bindings = ["XR_KHR_vulkan_enable", "XR_KHR_vulkan_enable2", "XR_KHR_D3D12_enable"];
        let (depth_formats, color_formats) =
            FORMATS.iter().map(|it| it.0).partition(|format| format.is_depth());
        Self {
            name: name.into(),
            views,
            refresh_rates: vec![90.0],
            extensions: bindings.map(String::from).into(),
            controllers: vec!["/interaction_profiles/khr/simple_controller".into()],
            color_formats,
            depth_formats,
            blend_modes: vec![BlendMode::Opaque],
            stage: true,
            play_area: Some([3.0, 2.5]),
            take_off: TakeOff::default(),
            runtime: None,
        }
    }

    /// Meta Quest 2, standalone.
    pub fn quest2() -> Self {
        Self::built_in("quest2")
    }

    /// Meta Quest 3, standalone. Its field of view is far from symmetric.
    pub fn quest3() -> Self {
        Self::built_in("quest3")
    }

    /// Valve Index, with displays canted by 5 degrees.
    pub fn index() -> Self {
        Self::built_in("index")
    }

    /// Pimax 5K Plus, with displays canted by 10 degrees. It does not report presence.
    pub fn pimax5k() -> Self {
        Self::built_in("pimax5k")
    }

    /// Pico 4, standalone: no depth, hidden area, local floor or presence.
    pub fn pico4() -> Self {
        Self::built_in("pico4")
    }

    /// A Valve Index on SteamVR, which has no cylinder or equirect layers.
    pub fn steamvr() -> Self {
        Self::built_in("steamvr")
    }

    /// A Quest 2 on Meta's PC runtime: no hands, passthrough or presence.
    pub fn quest_link() -> Self {
        Self::built_in("quest-link")
    }

    /// A made-up headset with four views and eye tracking.
    pub fn quad() -> Self {
        Self::built_in("quad")
    }

    /// A made-up headset with OpenXR 1.0, the graphics bindings and no other extension.
    pub fn bare() -> Self {
        Self::built_in("bare")
    }

    /// The names that [`Headset::load`] knows.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name)
    }

    /// A preset by name, or else the TOML file at that path.
    pub fn load(name_or_path: impl AsRef<std::path::Path>) -> Result<Self, FileError> {
        let path = name_or_path.as_ref();
        let name = path.display().to_string();
        if let Some((_, text)) = PRESETS.iter().find(|(it, _)| it.eq_ignore_ascii_case(&name)) {
            return Self::parse(text, &name);
        }
        if path.extension().is_none() && !path.exists() {
            let presets = Self::preset_names().collect::<Vec<_>>().join(", ");
            let cure = format!("no such headset; give one of {presets}, or a TOML file");
            return Err(FileError::new(&name, None, cure));
        }
        Self::parse(&read_text(path, file::SIZE_LIMIT)?, &name)
    }

    /// Reads the text of a headset file. Errors name it as `origin`.
    pub fn parse(text: &str, origin: &str) -> Result<Self, FileError> {
        file::parse(text, origin)
    }

    /// The text of a version 1 headset file, which [`Headset::parse`] is sure to accept.
    ///
    /// What a file cannot hold becomes a comment: extensions, controllers and depth formats that
    /// the simulator lacks, and a view's pitch and roll. Angles are kept to 0.0001 degrees, and the
    /// largest image to 16384 pixels a side. Any other value that a file may not have is an error.
    pub fn to_toml(&self) -> Result<String, FileError> {
        let text = writer::write(self);
        let refuse = |message: &str| FileError::new(&self.name, None, message);
        if text.len() as u64 > file::SIZE_LIMIT {
            return Err(refuse("the file would be over the limit of 1 MiB"));
        }
        Self::parse(&text, "").map_err(|error| refuse(&error.message))?;
        Ok(text)
    }

    fn built_in(name: &str) -> Self {
        Self::load(name).expect("the presets are valid")
    }

    /// With every recommended image size multiplied by `factor`. Small pictures make fast tests.
    #[must_use]
    pub fn scaled(mut self, factor: f32) -> Self {
        for view in &mut self.views {
            view.size = view.size.map(|side| ((side as f32 * factor).round() as u32).max(1));
            view.max_size = [0, 1].map(|axis| view.max_size[axis].max(view.size[axis]));
        }
        self
    }

    /// Also offering an extension.
    #[must_use]
    pub fn with_extension(mut self, extension: &str) -> Self {
        self.extensions.retain(|offered| offered != extension);
        self.extensions.push(extension.to_owned());
        self
    }

    /// No longer offering an extension, nor OpenXR 1.1 if that has it in its core.
    #[must_use]
    pub fn without_extension(mut self, extension: &str) -> Self {
        let is_core = PROMOTED.contains(&extension);
        self.extensions.retain(|it| it != extension && !(is_core && it == VERSION_1_1));
        self
    }
}
