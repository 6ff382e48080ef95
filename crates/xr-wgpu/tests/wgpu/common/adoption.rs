//! `Gpu` and `XRTexture` alone, as an engine with a frame loop of its own uses them.

use anyhow::{Context, Result};
use xr_interface::{BegunFrame, SwapchainRequest};
use xr_sim::Headset;

use super::rig::{BLUE, Connection, GREEN, SQUARE, assert_color};
use super::version::{Gpu, wgpu};

fn next_frame(Connection { xr, .. }: &Connection, gpu: &Gpu) -> Result<BegunFrame> {
    xr_lab::wait_until("a frame to draw", || {
        while xr.poll_event().is_some() {}
        gpu.release_retiring_images();
        xr.maintain();
        let Some(frame) = xr.wait_frame()? else { return Ok(None) };
        let frame = xr.begin_frame(frame)?;
        Ok(if frame.should_render { Some(frame) } else { xr.end_frame(frame).map(|()| None)? })
    })
}

fn clear(gpu: &Gpu, view: &wgpu::TextureView, color: wgpu::Color) {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), ..Default::default() };
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let pass =
        wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
    encoder.begin_render_pass(&pass);
    // Any other state will do, for the drop to undo.
    let state = wgpu::TextureUses::COPY_SRC;
    let transition = wgpu::TextureTransition { texture: view.texture(), selector: None, state };
    encoder.transition_resources(std::iter::empty(), std::iter::once(transition));
    gpu.queue().submit([encoder.finish()]);
}

#[test]
fn an_image_is_adopted_only_by_its_own_device_and_only_while_it_is_lent() -> Result<()> {
    let connection = Connection::to(Headset::quest3())?;
    let Connection { xr, sim, descriptor } = &connection;
    let mut request = SwapchainRequest::default();
    request.color_usage |= xr_interface::ImageUsage::COPY_SRC;
    let gpu = Gpu::for_xr(descriptor, &**xr, &request)?;
    let stranger = Gpu::flat(descriptor)?;

    let mut frame = next_frame(&connection, &gpu)?;
    for group in 0..frame.groups.len() {
        let image = xr.begin_xr_view(&mut frame, group)?.context("no image")?.color;
        // SAFETY: a texture that comes of this is dropped at once.
        let refusal = |gpu: &Gpu| unsafe { gpu.adopt(&image) }.err().map(|it| it.to_string());
        // Direct3D 12 has one device for each adapter, so there the stranger is the same device.
        if !cfg!(windows) {
            assert!(
                refusal(&stranger).is_some_and(|it| it.contains("not made on this GPU device"))
            );
        }

        // SAFETY: it is dropped before `end_xr_view`.
        let texture = unsafe { gpu.adopt(&image) }?;
        for (layer, view) in (0..).zip(frame.groups[group].views.clone()) {
            clear(&gpu, &texture.layer_view(layer), [wgpu::Color::GREEN, wgpu::Color::BLUE][view]);
        }
        drop(texture);
        xr.end_xr_view(&mut frame, group)?;
        assert!(refusal(&gpu).is_some_and(|it| it.contains("handed back")));
    }
    xr.end_frame(frame)?;
    assert_color(sim.picture(0)?.color_toward(SQUARE), GREEN);
    assert_color(sim.picture(1)?.color_toward(SQUARE), BLUE);

    assert!(xr.release_graphics().is_err(), "the GPU's work holds no lease");
    gpu.release_images();
    xr.release_graphics()?;
    drop((gpu, stranger));
    connection.finish();
    Ok(())
}
