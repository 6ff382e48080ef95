//! What the scene passes share: uploaded assets, lighting, and one culling of the objects.

mod assets;
mod bounds;
mod brdf;
mod draws;
mod lighting;
mod motion;
mod variant;

pub(crate) use assets::{GpuAssets, MATERIAL_GROUP, Model, upload_texture, upload_with_mips};
pub(crate) use draws::{Draw, DrawLists, INSTANCES};
pub(crate) use motion::Motion;
pub(crate) use variant::{Coverage, Features, Variant};

use crate::{Result, Scene, renderer::Anchors};
use lighting::Lighting;
use rhi::{Device, Encoder};
use xr_interface::{CullingVolume, LatchMargin, View};

pub(crate) struct World {
    pub assets: GpuAssets,
    /// Those of a layer's scene that has its own, so that neither it nor the views upload again.
    other_assets: GpuAssets,
    pub lighting: Lighting,
    pub draws: DrawLists,
}

impl World {
    /// `shadow_size` is that of the pipeline's shadow map, if it has one.
    pub(crate) fn new(device: &Device, shadow_size: Option<[u32; 2]>) -> Result<Self> {
        let lighting = Lighting::new(device, shadow_size)?;
        Ok(Self {
            assets: GpuAssets::default(),
            other_assets: GpuAssets::default(),
            lighting,
            draws: DrawLists::default(),
        })
    }

    /// Sets the views' assets aside if a layer's scene has others. Returns whether it did, and
    /// [`swap_assets`](Self::swap_assets) must bring them back.
    pub(crate) fn make_room_for(&mut self, scene: &Scene) -> bool {
        let is_needed = self.assets.would_replace(&scene.assets);
        if is_needed {
            self.swap_assets();
        }
        is_needed
    }

    pub(crate) fn swap_assets(&mut self) {
        std::mem::swap(&mut self.assets, &mut self.other_assets);
        self.assets.revise_after(&self.other_assets);
    }

    #[inline(never)]
    pub(crate) fn prepare(
        &mut self,
        encoder: &mut Encoder,
        scene: &Scene,
        views: &[View],
        margin: LatchMargin,
        anchors: &mut Anchors,
    ) -> Result<()> {
        self.assets.update(encoder, &scene.assets)?;
        let head = crate::renderer::head(views);
        let shadows = self.lighting.update(encoder, scene, head)?;
        let volume = CullingVolume::enclosing(views, margin);
        let volumes = bounds::Volumes::new(&volume, shadows, head.position.into());
        self.draws.build(encoder, scene, &self.assets.models, &volumes, anchors)
    }
}
