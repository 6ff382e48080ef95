//! The parts of Vulkan that a Linux machine may lack. Elsewhere they come with the graphics driver
//! and the Vulkan SDK, and the program that misses one says so.

use std::path::Path;

use anyhow::Result;

use crate::host;

/// Installs Mesa, which has a driver that needs no GPU, unless some driver is there already.
pub(crate) fn provide_driver() -> Result<()> {
    let chosen = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(host::setting);
    if chosen.iter().all(Option::is_none) && lacks_manifest("icd.d", ".json") {
        host::install("a Vulkan driver", &["libvulkan1", "mesa-vulkan-drivers"])?;
    }
    if host::has_apt() {
        host::install("the Vulkan loader", &["libvulkan1"])?;
    }
    Ok(())
}

pub(crate) fn provide_validation_layer() -> Result<()> {
    let chosen = ["VK_LAYER_PATH", "VK_ADD_LAYER_PATH"].map(host::setting);
    if chosen.iter().all(Option::is_none) && lacks_manifest("explicit_layer.d", "validation") {
        host::install("the Vulkan validation layer", &["vulkan-validationlayers"])?;
    }
    Ok(())
}

fn lacks_manifest(kind: &str, name_part: &str) -> bool {
    let mut manifests = ["/etc", "/usr/local/share", "/usr/share"]
        .into_iter()
        .filter_map(|base| Path::new(base).join("vulkan").join(kind).read_dir().ok())
        .flat_map(|entries| entries.flatten().map(|entry| entry.file_name()));
    cfg!(target_os = "linux") && !manifests.any(|name| name.to_string_lossy().contains(name_part))
}
