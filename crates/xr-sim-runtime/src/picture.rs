//! Pictures as files.

use std::path::Path;

use xr_sim::{Picture, Simulator};

use crate::Result;

/// Writes the views side by side. A file that exists stays until the new one is whole.
pub(crate) fn save(simulator: &Simulator, file: &Path) -> Result<()> {
    let pictures = simulator.pictures()?;
    let write = || {
        let folder = tempfile::tempdir_in(file.parent().unwrap_or(file))?;
        let whole = folder.path().join("picture.png");
        Picture::save_side_by_side(&pictures, &whole)?;
        std::fs::rename(whole, file)
    };
    Ok(write().map_err(|error| format!("{}: {error}", file.display()))?)
}
