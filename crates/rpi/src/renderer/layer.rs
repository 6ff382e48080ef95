//! The content of a composition layer.

use super::{Frame, Group, Renderer, flat::check_camera};
use crate::{Result, Scene, Sign, Texture, world::upload_texture};
use rhi::{Encoder, Profiling, Region, ViewDescriptor};
use std::borrow::Cow;
use xr_interface::{AcquiredImage, View};

/// What [`Renderer::render_layer`] fills a layer with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum LayerSource<'a> {
    /// A picture with straight alpha, as a PNG has, stretched to the layer's size. It is uploaded
    /// on each call, and the layer's usage must include `COPY_DST`.
    Picture(&'a Texture),
    /// Text on a background.
    Sign(&'a Sign),
    /// What a camera sees of a scene, through the renderer's pipeline.
    Scene(&'a Scene, View),
    /// The same with no sky or background, for a transparent layer.
    Foreground(&'a Scene, View),
    /// A picture for each face of a cube layer, each as a `Picture` is.
    Faces(&'a [Texture; 6]),
}

impl Renderer {
    /// Draws a layer's image and submits the work, between the host's `begin_layer` and `end_layer`.
    /// It may come before or after [`render_xr`](Self::render_xr), and leaves
    /// [`stats`](Self::stats) alone.
    #[inline(never)]
    pub fn render_layer(
        &mut self,
        encoder: &mut Encoder,
        image: &AcquiredImage,
        source: LayerSource<'_>,
    ) -> Result<()> {
        profiling::scope!("rpi layer");
        // A frame of the encoder's own, since the GPU may still read the views' per-frame buffers.
        encoder.set_profiling(Profiling::Off);
        encoder.begin_frame()?;
        let groups = [Group::single(encoder.xr_texture(image)?)];
        let drawn = match source {
            _ if matches!(source, LayerSource::Faces(_)) != (groups[0].color.layers() == 6) => {
                Err(crate::Error::Invalid(
                    "render_layer: a cube layer, and no other, takes `Faces`".into(),
                ))
            }
            LayerSource::Faces(faces) => (0..).zip(faces).try_for_each(|(face, picture)| {
                let face =
                    groups[0].color.view(&ViewDescriptor::default().layers(face..face + 1))?;
                draw_picture(encoder, picture, &face)
            }),
            LayerSource::Picture(picture) => draw_picture(encoder, picture, &groups[0].color),
            LayerSource::Sign(sign) => {
                self.draw_sign(encoder, &Frame::plain(&Scene::default(), &[], &groups), sign)
            }
            LayerSource::Scene(scene, view) | LayerSource::Foreground(scene, view) => {
                let (views, see_through) = ([view], matches!(source, LayerSource::Foreground(..)));
                self.draw_scene(
                    encoder,
                    &Frame { see_through, ..Frame::plain(scene, &views, &groups) },
                )
            }
        };
        // What was recorded names the runtime's image, so it is submitted after an error too.
        let submitted = encoder.submit();
        drawn.and(submitted.map_err(Into::into))
    }

    fn draw_scene(&mut self, encoder: &mut Encoder, frame: &Frame<'_>) -> Result<()> {
        check_camera("render_layer", frame.views[0])?;
        let swapped = self.world.as_mut().is_some_and(|world| world.make_room_for(frame.scene));
        std::mem::swap(&mut self.stats, &mut self.layer_stats);
        let recorded = self.record(encoder, frame);
        std::mem::swap(&mut self.stats, &mut self.layer_stats);
        if let Some(world) = self.world.as_mut().filter(|_| swapped) {
            world.swap_assets();
        }
        recorded?;
        let views = (frame.views, frame.groups);
        self.uniforms.write(encoder, frame.scene, views, self.depth_range(), &[])
    }
}

fn draw_picture(encoder: &mut Encoder, picture: &Texture, target: &rhi::Texture) -> Result<()> {
    let texture = upload_texture(encoder, &premultiplied(picture))?;
    // A blit reads four texels for a pixel, so a much larger picture is read from a mip level.
    let ratios = [0, 1].map(|axis| picture.extent[axis] / target.extent()[axis]);
    let mip = ratios[0].min(ratios[1]).max(1).ilog2();
    let level = texture.view(&ViewDescriptor::default().mips(mip..mip + 1))?;
    Ok(encoder.blit(Region::new(&level), Region::new(target))?)
}

/// Multiplies colour by alpha in linear light, which is where runtimes blend.
fn premultiplied(picture: &Texture) -> Cow<'_, Texture> {
    if picture.rgba.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == u8::MAX) {
        return Cow::Borrowed(picture);
    }
    let light: [f32; 256] = std::array::from_fn(|byte| match byte as f32 / 255.0 {
        value if !picture.is_srgb => value,
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    // The light at which each byte gives way to the next.
    let steps: [f32; 255] = std::array::from_fn(|byte| light[byte].midpoint(light[byte + 1]));
    let mut picture = picture.clone();
    for [color @ .., alpha] in picture.rgba.as_chunks_mut::<4>().0 {
        for byte in color {
            let thinned = light[usize::from(*byte)] * f32::from(*alpha) / 255.0;
            *byte = steps.partition_point(|&step| step < thinned) as u8;
        }
    }
    Cow::Owned(picture)
}
