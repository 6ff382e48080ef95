//! The buffer behind [`Target::cameras`](super::Target::cameras).

use glam::Mat4;
use xr_interface::{ClipSpace, DepthRange, Fov, MAX_VIEWS, View};

use super::{Gpu, wgpu};

pub(super) struct Cameras {
    pub(super) buffer: wgpu::Buffer,
    pub(super) depth_range: DepthRange,
    /// The last few. A field of view seldom changes, and its tangents are dear.
    projections: Vec<(Fov, Mat4)>,
}

impl Cameras {
    pub(super) fn new(gpu: &Gpu, depth_range: DepthRange) -> Self {
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("cameras"),
            size: size_of::<[Mat4; MAX_VIEWS]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { buffer, depth_range, projections: Vec::with_capacity(MAX_VIEWS) }
    }

    /// With no views it writes a layer's camera.
    pub(super) fn write(&mut self, gpu: &Gpu, views: &[View]) {
        let mut matrices = [Mat4::IDENTITY; MAX_VIEWS];
        let toward_viewer = if self.depth_range.reversed { 0.5 } else { -0.5 };
        (matrices[0].z_axis.z, matrices[0].w_axis.z) = (toward_viewer, 0.5);
        for (matrix, view) in matrices.iter_mut().zip(views) {
            *matrix = self.projection(view.fov) * Mat4::from_cols_array_2d(&view.view_matrix());
        }
        gpu.queue().write_buffer(&self.buffer, 0, bytemuck::bytes_of(&matrices));
    }

    fn projection(&mut self, fov: Fov) -> Mat4 {
        if let Some(&(_, known)) = self.projections.iter().find(|(known, _)| *known == fov) {
            return known;
        }
        std::hint::cold_path();
        let made = Mat4::from_cols_array_2d(&fov.projection(self.depth_range, ClipSpace::YUp));
        self.projections.truncate(MAX_VIEWS - 1);
        self.projections.insert(0, (fov, made));
        made
    }
}
