//! The file, its JSON and its buffers.
//!
//! Only the `gltf` crate's schema is used. Its validation and its readers trust the indices and
//! lengths in a file, and panic or allocate whatever a damaged one says.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use gltf::json::{self, Index, Root, validation::Checked};

use crate::error::{Context, Error, Result, bail, ensure};
use crate::json::parse;
use crate::limits::Limits;

const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(crate) struct Document {
    pub(crate) root: Root,
    /// The same, with the extensions that the schema has no types for.
    pub(crate) plain: serde_json::Value,
    pub(crate) limits: Limits,
    /// The names of what the model has and is drawn without.
    pub(crate) omissions: RefCell<BTreeSet<String>>,
    /// Where the files that it names are, if it came from one.
    folder: Option<PathBuf>,
    buffers: Vec<Vec<u8>>,
}

impl Document {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let limits = Limits::default();
        let bytes = read_file(path, &limits)?;
        Self::new(&bytes, path.parent().map(Path::to_owned), limits)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let limits = Limits::default();
        limits.file_bytes.spend(bytes.len() as u64)?;
        Self::new(bytes, None, limits)
    }

    fn new(bytes: &[u8], folder: Option<PathBuf>, limits: Limits) -> Result<Self> {
        let ((root, plain), mut blob) = if bytes.starts_with(b"glTF") {
            let glb = split_glb(bytes)?;
            (parse(&glb.json, &limits)?, glb.bin.map(|bin| bin.into_owned()))
        } else {
            (parse(bytes, &limits)?, None)
        };
        let omissions = check_support(&root)?.into();
        let mut document = Self { root, plain, limits, omissions, folder, buffers: Vec::new() };
        let buffers = document.root.buffers.iter().enumerate().map(|(index, buffer)| {
            let data = match &buffer.uri {
                Some(uri) => document.fetch(uri),
                // With no binary chunk either, it is an extension's, and no view may need it.
                None => Ok(blob.take().unwrap_or_default()),
            };
            data.with_context(|| format!("buffer {index}"))
        });
        document.buffers = buffers.collect::<Result<_>>()?;
        Ok(document)
    }

    /// Notes something that is not drawn. Each name gets one warning.
    pub(crate) fn omit(&self, what: &str) {
        self.omissions.borrow_mut().insert(what.to_owned());
    }

    /// The item that an index names. `kind` is what glTF calls it.
    pub(crate) fn get<T>(&self, kind: &str, index: Index<T>) -> Result<&T>
    where
        Root: AsRef<[T]>,
    {
        let items = self.root.as_ref();
        let missing = || format!("{kind} {index} does not exist: the file has {}", items.len());
        items.get(index.value()).with_context(missing)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(crate) fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get("buffer view", index)?;
        self.get("buffer", view.buffer)?;
        let buffer = &self.buffers[view.buffer.value()];
        let start = view.byte_offset.unwrap_or_default().0;
        let end = start.saturating_add(view.byte_length.0);
        ensure!(
            end <= buffer.len() as u64,
            "buffer view {index} ends at byte {end}, but buffer {} has {}",
            view.buffer,
            buffer.len()
        );
        Ok((&buffer[start as usize..end as usize], view.byte_stride.map(|stride| stride.0)))
    }

    /// The bytes of a `data:` URI, or of a file named relative to the model.
    pub(crate) fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let data = gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), None);
            return Ok(data.map_err(Error::damaged).context("its data URI is not base64")?.0);
        }
        let name = urlencoding::decode(uri)
            .map_err(Error::damaged)
            .with_context(|| format!("the uri {uri:?}"))?;
        let name = name.replace('\\', "/");
        ensure!(
            !name.contains(':') && !name.starts_with('/'),
            Unsupported,
            "the uri {uri:?} is not supported: use a path relative to the model, or a data URI"
        );
        let Some(folder) = &self.folder else {
            bail!(Unsupported, "it names the file {name:?}, so load the model from its path");
        };
        read_file(&folder.join(&name), &self.limits).with_context(|| format!("{name:?}"))
    }
}

/// The value of an enumeration, unless glTF has no such value.
pub(crate) fn known<T: Copy>(field: &str, value: Checked<T>) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => bail!("its {field} is not one that glTF defines"),
    }
}

fn read_file(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let metadata = path.metadata().map_err(Error::io)?;
    if !metadata.is_file() {
        return Err(Error::io(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file")));
    }
    limits.file_bytes.spend(metadata.len())?;
    std::fs::read(path).map_err(Error::io)
}

fn split_glb(bytes: &[u8]) -> Result<gltf::Glb<'_>> {
    const HEADER: usize = 12;
    let (&[_, version, length, ..], _) = bytes.as_chunks() else {
        bail!("the file is cut short within its header");
    };
    let [version, length] = [version, length].map(|word| u32::from_le_bytes(word) as usize);
    ensure!(
        version == 2,
        Unsupported,
        "this is binary glTF version {version}, and only 2 is supported"
    );
    ensure!(
        (HEADER..=bytes.len()).contains(&length),
        "the file is damaged or cut short: its header says {length} bytes, and it has {}",
        bytes.len()
    );
    gltf::Glb::from_slice(&bytes[..length]).map_err(Error::damaged).context("damaged chunks")
}

/// The result names the optional extensions that we lack.
fn check_support(root: &Root) -> Result<BTreeSet<String>> {
    let json::Asset { version, min_version, .. } = &root.asset;
    ensure!(
        version.starts_with("2."),
        Unsupported,
        "this is glTF {version}, and only 2.0 is supported"
    );
    if let Some(needed) = min_version.as_deref().filter(|&needed| needed != "2.0") {
        bail!(Unsupported, "it needs glTF {needed}, and only 2.0 is supported");
    }
    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        bail!(
            Unsupported,
            "it requires {name}, which is not supported: export it without that extension"
        );
    }
    Ok(root
        .extensions_used
        .iter()
        .filter(is_unknown)
        .map(|name| format!("its extension {name}"))
        .collect())
}
