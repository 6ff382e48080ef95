//! When a device's pipeline cache is read and written.

use std::path::PathBuf;

use xr_driver::Launch;

use crate::Options;

pub(super) struct CacheFile {
    path: PathBuf,
    /// How many pipelines the device had made when it was last written.
    saved: u64,
}

impl CacheFile {
    /// A desktop's driver has a cache of its own.
    pub(super) fn load(launch: &Launch, options: &Options, device: &rhi::Device) -> Option<Self> {
        let own = cfg!(target_os = "android").then(|| launch.data_folder.join("pipelines.cache"));
        let path = options.pipeline_cache.clone().or(own)?;
        match device.load_pipeline_cache(&path) {
            Ok(true) => log::info!("using the pipelines in {}", path.display()),
            Ok(false) => {}
            Err(error) => {
                log::warn!("doing without a pipeline cache: {error}");
                return None;
            }
        }
        Some(Self { path, saved: 0 })
    }

    /// After each frame, since Android ends an app with no notice.
    #[inline(never)]
    pub(super) fn save_if_grown(&mut self, device: &rhi::Device) {
        let made = device.pipelines_made();
        if std::mem::replace(&mut self.saved, made) != made
            && let Err(error) = device.save_pipeline_cache(&self.path)
        {
            log::warn!("the pipeline cache is not saved: {error}");
        }
    }
}
