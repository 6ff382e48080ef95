//! Fragment density maps.

use std::sync::atomic::{AtomicI32, Ordering};

use ash::vk;

use super::{Handles, Owned, copies};
use crate::gpu::{GpuResult, density_map_size};
use crate::{Format, SwapchainInfo};

const FORMAT: vk::Format = vk::Format::R8G8_UNORM;

pub(super) struct DensityMap {
    pub image: vk::Image,
    /// The level that it was last filled for.
    level: AtomicI32,
}

/// The extension promises the format, though Mesa's turnip does not list it.
pub(super) fn is_supported(handles: &Handles) -> bool {
    // SAFETY: the adapter is one of this instance's.
    let offered =
        unsafe { handles.instance.enumerate_device_extension_properties(handles.adapter) };
    let name = ash::ext::fragment_density_map::NAME;
    offered.iter().flatten().any(|it| it.extension_name_as_c_str() == Ok(name))
}

impl DensityMap {
    pub(super) fn new(owned: &mut Owned, info: &SwapchainInfo) -> GpuResult<Self> {
        let [width, height] = density_map_size(info);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(info.layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(
                vk::ImageUsageFlags::FRAGMENT_DENSITY_MAP_EXT | vk::ImageUsageFlags::TRANSFER_DST,
            );
        Ok(Self { image: owned.image(&info)?, level: AtomicI32::new(-1) })
    }

    pub(super) fn fill(&self, owned: &Owned, info: &SwapchainInfo, level: i32) -> GpuResult {
        if self.level.swap(level, Ordering::Relaxed) == level {
            return Ok(());
        }
        let size = density_map_size(info);
        let map = SwapchainInfo { size, format: Format::Unknown(FORMAT.as_raw().into()), ..*info };
        let texels = densities(size, level).repeat(info.layers as usize);
        let layout = vk::ImageLayout::FRAGMENT_DENSITY_MAP_OPTIMAL_EXT;
        copies::write(&owned.handles, (self.image, layout), &map, texels.as_flattened())
    }
}

/// Full density in the middle, then a half and a quarter, the sooner the higher the level.
fn densities([width, height]: [u32; 2], level: i32) -> Vec<[u8; 2]> {
    let from_middle = |at: u32, side: u32| (2 * at + 1) as f32 / side as f32 - 1.0;
    let density = |index: u32| {
        let radius = from_middle(index % width, width).hypot(from_middle(index / width, height));
        [255 >> ((radius * level as f32 * 0.8) as u32).min(2); 2]
    };
    (0..width * height).map(density).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_shades_less_and_the_middle_is_always_whole() {
        let maps = [0, 1, 2, 3].map(|level| densities([9, 9], level));
        assert!(maps.iter().all(|map| map[40] == [255; 2]) && maps[0] == [[255; 2]; 81]);
        let shaded = maps.map(|map| map.iter().map(|it| u32::from(it[0])).sum::<u32>());
        assert!(shaded.is_sorted_by(|more, less| more > less), "{shaded:?}");
    }
}
