//! The icon and the names that Windows shows for a program.

use anyhow::Result;
use editpe::types::{VersionU16, VersionU32};
use editpe::{Image, VersionInfo, VersionStringTable};

use crate::app::App;

/// US English in UTF-16, which Windows falls back to in every language.
const LANGUAGE: VersionU16 = VersionU16 { major: 0x0409, minor: 0x04b0 };
const LANGUAGE_KEY: &str = "040904b0";

/// `program` with the app's icon, label, id and version among its resources.
pub(super) fn describe(program: &[u8], app: &App) -> Result<Vec<u8>> {
    let mut image = Image::parse(program)?;
    let mut resources = image.resource_directory().cloned().unwrap_or_default();
    if let Some(png) = &app.icon {
        resources.set_main_icon(icon_file(png)?)?;
    }
    resources.set_version_info(&version_info(app))?;
    image.set_resource_directory(resources)?;
    Ok(image.data().to_vec())
}

fn version_info(app: &App) -> VersionInfo {
    let strings = [
        ("FileDescription", &app.label),
        ("FileVersion", &app.version),
        ("InternalName", &app.id),
        ("ProductName", &app.label),
        ("ProductVersion", &app.version),
    ];
    let strings = strings.into_iter().map(|(key, text)| (key.to_owned(), text.clone())).collect();
    let mut numbers = app.version.split(['.', '-', '+']).map(|it| it.parse().unwrap_or(u16::MAX));
    let [major, minor, patch] = [(); 3].map(|()| u32::from(numbers.next().unwrap_or(0)));

    let mut info = VersionInfo {
        strings: vec![VersionStringTable { key: LANGUAGE_KEY.into(), strings }],
        vars: vec![LANGUAGE],
        ..Default::default()
    };
    info.info.file_version = VersionU32 { major: major << 16 | minor, minor: patch << 16 };
    info.info.product_version = info.info.file_version;
    info
}

/// An .ico file whose one image is `png`.
fn icon_file(png: &[u8]) -> Result<Vec<u8>> {
    const HEADER_SIZE: u32 = 22;
    // A side of 256 or more is written as 0.
    let side = |at: usize| if png[at..at + 3] == [0; 3] { png[at + 3] } else { 0 };
    let one_icon = [0, 0, 1, 0, 1, 0];
    let one_plane_of_32_bits = [side(16), side(20), 0, 0, 1, 0, 32, 0];
    let size = u32::try_from(png.len())?.to_le_bytes();
    Ok([&one_icon[..], &one_plane_of_32_bits, &size, &HEADER_SIZE.to_le_bytes(), png].concat())
}
