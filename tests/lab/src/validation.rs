//! The Khronos validation layers, switched on from outside a program and read from its output.

use anyhow::{Result, ensure};

/// Environment for Vulkan validation with synchronisation checks, reported on standard output.
pub const VULKAN: [(&str, &str); 3] = [
    ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
    ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
    ("VK_KHRONOS_VALIDATION_DEBUG_ACTION", "VK_DBG_LAYER_ACTION_LOG_MSG"),
];

/// Environment for OpenXR core validation, which needs the lab and the Khronos loader.
pub const OPENXR: [(&str, &str); 2] = [
    ("XR_ENABLE_API_LAYERS", "XR_APILAYER_LUNARG_core_validation"),
    ("XR_CORE_VALIDATION_EXPORT_TYPE", "text"),
];

/// [`VULKAN`] and [`OPENXR`] together.
pub fn environment() -> impl Iterator<Item = (&'static str, &'static str)> {
    VULKAN.into_iter().chain(OPENXR)
}

const MARKS: [&str; 4] = ["Validation Error", "Validation Warning", "VUID-", "SYNC-HAZARD"];
/// The OpenXR layer's notes that it started and stopped, which carry a VUID too.
const CHATTER: &str = "[VALID_DEBUG";

/// The lines of a program's output in which either layer reports an error or a warning.
pub fn findings(output: &str) -> Vec<&str> {
    let marked = |line: &&str| MARKS.iter().any(|mark| line.contains(mark));
    output.lines().filter(marked).filter(|line| !line.contains(CHATTER)).collect()
}

/// Fails if `output` holds any [`findings`].
pub fn ensure_clean(output: &str) -> Result<()> {
    let findings = findings(output);
    let first = &findings[..findings.len().min(10)];
    ensure!(first.is_empty(), "{} lines from validation:\n{}", findings.len(), first.join("\n"));
    Ok(())
}
