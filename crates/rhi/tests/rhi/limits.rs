//! What no device allows is refused before a driver sees it.

use crate::gpu::*;
use rhi::*;

#[test]
fn vertex_layouts_are_held_to_the_limits() {
    with_gpu(|gpu| {
        use VertexFormat::Float32;
        let shader = gpu.shader(
            "struct Far { @builtin(position) at: vec4f, @location(200) far: f32 }
             @vertex fn far() -> Far { return Far(); }
             @fragment fn paint() -> @location(0) vec4f { return vec4f(); }",
        )?;
        let mut pipeline = painting(&shader, &clearing(&gpu.target(1)?));
        for (layout, words) in [
            (VertexLayout::new(1 << 20, &[(0, Float32, 0)]), "may be up to 2048"),
            (VertexLayout::new(4, &[(0, Float32, u32::MAX - 3)]), "an offset below 2048"),
            (VertexLayout::new(6, &[(0, Float32, 0)]), "multiples of 4"),
            (VertexLayout::new(8, &[(0, Float32, 2)]), "multiples of 4"),
            (VertexLayout::new(4, &[(500, Float32, 0)]), "@location(500), and this device has"),
            (VertexLayout::new(8, &[(0, Float32, 0), (0, Float32, 4)]), "twice"),
        ] {
            assert_says(
                gpu.device.create_render_pipeline(&pipeline.vertex_buffers(&[layout])),
                words,
            );
        }
        pipeline.vertex = "far";
        assert_says(gpu.device.create_render_pipeline(&pipeline), "passes on @location(200)");
        Ok(())
    });
}

#[test]
fn workgroups_are_held_to_the_limits() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "var<workgroup> vast: array<u32, 1000000>;
             @compute @workgroup_size(8192) fn long() {}
             @compute @workgroup_size(64, 64, 4) fn many() {}
             @compute @workgroup_size(1) fn greedy() { vast[0] = 1; }",
        )?;
        for (entry, words) in [
            ("long", "is [8192, 1, 1]"),
            ("many", "is [64, 64, 4]"),
            ("greedy", "shares 4000000 bytes"),
        ] {
            let pipeline = ComputePipelineDescriptor::new("kernel", &shader, entry);
            assert_says(gpu.device.create_compute_pipeline(&pipeline), words);
        }
        Ok(())
    });
}

#[test]
fn bindings_are_held_to_the_limits() {
    with_gpu(|gpu| {
        let shader = gpu.shader("@compute @workgroup_size(1) fn main() {}")?;
        // Some devices allow a million.
        let many = vec![BindingKind::DynamicUniform; 1 << 21];
        let groups = [&many[..]];
        let pipeline = ComputePipelineDescriptor::new("kernel", &shader, "main").groups(&groups);
        assert_says(gpu.device.create_compute_pipeline(&pipeline), "binds 2097152");
        Ok(())
    });
}

#[test]
#[cfg(not(windows))]
fn a_storage_buffer_is_bound_whole_or_refused() {
    with_gpu(|gpu| {
        // One word more than Vulkan promises, and than lavapipe has. Validation would see it bound.
        let large =
            BufferDescriptor::new("large", (128 << 20) + 4, BufferUsage::STORAGE, Memory::Device);
        let group = gpu
            .device
            .create_bind_group("", &[Binding::Storage(&gpu.device.create_buffer(&large)?)]);
        if group.is_err() {
            assert_says(group, "bytes of storage");
        }
        Ok(())
    });
}
