use super::Plan;
use crate::{Error, PassRegistry, Result};
use serde::Deserialize;
use std::{collections::BTreeMap, fs::File, io::Read, path::Path};
use toml::Spanned;

const VERSION: i64 = 1;
const MAX_BYTES: usize = 256 * 1024;
const MAX_PASSES: usize = 128;

/// A description of a frame's passes and images, read from TOML. It holds no GPU object.
///
/// Reading checks its form. [`explain`](Self::explain) and
/// [`Renderer::new`](crate::Renderer::new) check it against the pass types.
#[derive(Clone, Debug)]
pub struct Pipeline {
    file: String,
    text: String,
    pub(super) document: Document,
}

pub(super) type Name = Spanned<String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    pub images: BTreeMap<Name, ImageEntry>,
    #[serde(default)]
    pub passes: Vec<Spanned<PassEntry>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { format = \"rgba16f\" }")]
pub(super) struct ImageEntry {
    pub format: Name,
    pub size: Option<Vec<u32>>,
    #[serde(default)]
    pub multisampled: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[passes]] table")]
pub(super) struct PassEntry {
    pub name: Option<Name>,
    #[serde(rename = "type")]
    pub kind: Name,
    pub color: Option<Name>,
    pub depth: Option<Name>,
    pub output: Option<Name>,
    #[serde(default)]
    pub inputs: BTreeMap<Name, Name>,
    #[serde(default)]
    pub after: Vec<Name>,
    #[serde(default)]
    pub foveated: bool,
    #[serde(default)]
    pub options: BTreeMap<Name, toml::Value>,
}

impl PassEntry {
    pub(super) fn name(&self) -> &Name {
        self.name.as_ref().unwrap_or(&self.kind)
    }
}

impl Pipeline {
    /// One instanced draw of [`Scene::cubes`](crate::Scene::cubes).
    pub fn cubes() -> Self {
        Self::built_in("cubes.toml", include_str!("../../pipelines/cubes.toml"))
    }

    /// Every scene pass, with light gathered in a floating-point image.
    pub fn desktop() -> Self {
        Self::built_in("desktop.toml", include_str!("../../pipelines/desktop.toml"))
    }

    /// Every scene pass, in one render pass for each group of views, with cheaper shading.
    pub fn mobile() -> Self {
        Self::built_in("mobile.toml", include_str!("../../pipelines/mobile.toml"))
    }

    fn built_in(file: &str, text: &str) -> Self {
        Self::parse(text, file).expect("the built-in pipelines are well formed")
    }

    /// Reads a UTF-8 file of at most 256 KiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let file = path.as_ref().display().to_string();
        let refuse = |message| Error::BadFile { file: file.clone(), line: None, message };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|source| source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(format!("cannot be read: {error}")))?;
        check_size(&file, bytes.len())?;
        let text = String::from_utf8(bytes)
            .map_err(|error| refuse(format!("must be saved as UTF-8: {error}")))?;
        Self::parse(&text, &file)
    }

    /// Reads the text of a file. `file` is its name in errors.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<Spanned<i64>>,
        }

        check_size(file, text.len())?;
        let mut pipeline =
            Self { file: file.into(), text: text.into(), document: Document::default() };
        // The version comes first: a newer file may hold keys that this one does not know.
        match pipeline.decode::<Header>()?.version {
            Some(version) if *version.get_ref() == VERSION => {}
            Some(version) => {
                let message = format!("this is version {version}, and only {VERSION} can be read");
                return Err(pipeline.mistake(version.span().start, message));
            }
            None => return Err(pipeline.mistake(0, format!("start with `version = {VERSION}`"))),
        }
        pipeline.document = pipeline.decode()?;
        if let Some(pass) = pipeline.document.passes.get(MAX_PASSES) {
            let message = format!("a pipeline has at most {MAX_PASSES} passes");
            return Err(pipeline.mistake(pass.span().start, message));
        }
        Ok(pipeline)
    }

    /// Checks the pipeline, and tells what would run: a line for each render pass, with its loads,
    /// stores and resolves when MSAA is on.
    ///
    /// ```
    /// let plan = rpi::Pipeline::cubes().explain(&rpi::PassRegistry::default())?;
    /// assert_eq!(plan, "view: cubes | eye: clear, resolve | depth: clear, discard\n");
    /// # Ok::<(), rpi::Error>(())
    /// ```
    pub fn explain(&self, registry: &PassRegistry) -> Result<String> {
        Ok(Plan::new(self, registry)?.to_string())
    }

    fn decode<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            self.mistake(error.span().map_or(0, |span| span.start), error.message().into())
        })
    }

    /// An error on the line that holds the byte at `offset`.
    pub(super) fn mistake(&self, offset: usize, message: String) -> Error {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Error::BadFile { file: self.file.clone(), line: Some(line), message }
    }
}

fn check_size(file: &str, bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        let message = format!("a pipeline file holds at most {} KiB", MAX_BYTES / 1024);
        return Err(Error::BadFile { file: file.into(), line: None, message });
    }
    Ok(())
}
