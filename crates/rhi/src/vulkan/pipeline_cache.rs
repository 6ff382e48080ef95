use super::{Check, Shared};
use crate::{Result, backend};
use ash::vk;

pub(super) fn create(device: &ash::Device, data: &[u8]) -> Result<vk::PipelineCache> {
    let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
    // SAFETY: The data is empty, or is what this driver gave.
    unsafe { device.create_pipeline_cache(&info, None) }.check("vkCreatePipelineCache")
}

impl backend::PipelineCache for Shared {
    fn identity(&self) -> Vec<u8> {
        // SAFETY: The GPU is this instance's.
        let gpu = unsafe { self.instance.raw.get_physical_device_properties(self.adapter.raw) };
        // Some drivers keep their UUID over a version that changes the data.
        let numbers = [gpu.vendor_id, gpu.device_id, gpu.driver_version, usize::BITS];
        [bytemuck::bytes_of(&numbers), &gpu.pipeline_cache_uuid].concat()
    }

    fn data(&self) -> Result<Vec<u8>> {
        // The lock keeps the data from growing between the call for its size and that for it.
        let cache = self.pipeline_cache.write();
        // SAFETY: The cache is live while the lock is held.
        unsafe { self.raw.get_pipeline_cache_data(*cache) }.check("vkGetPipelineCacheData")
    }

    fn replace(&self, data: &[u8]) -> Result<()> {
        let loaded = create(&self.raw, data)?;
        let earlier = std::mem::replace(&mut *self.pipeline_cache.write(), loaded);
        // SAFETY: Each use held the lock, and a pipeline does not need its cache.
        unsafe { self.raw.destroy_pipeline_cache(earlier, None) };
        Ok(())
    }
}
