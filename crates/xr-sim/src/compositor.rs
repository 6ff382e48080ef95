//! Composes a frame on the CPU, by casting a ray through each pixel at each layer.

use std::sync::LazyLock;
use std::thread;

use glam::{Mat3, Vec3, Vec4};
use parking_lot::Mutex;

use crate::api::Extension;
use crate::format::{linear_to_srgb, srgb_to_linear};
use crate::room::Faces;
use crate::{
    BlendMode, DepthPicture, Format, Fov, Frame, Layer, Picture, PictureError, Pose, Shape,
    SubImage,
};

/// Fewer are not worth a thread.
const PIXELS_PER_THREAD: usize = 1 << 16;
/// Asking reads several files on Linux.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// A frame with copies of its images, which outlives the session.
pub(crate) struct Capture {
    pub frame: Frame,
    pub eyes: Vec<Eye>,
    pub images: Vec<(SubImage, Result<Texels, String>)>,
    pub surroundings: [u8; 3],
    pub room: Option<Faces>,
}

/// A view of the display, in the room.
pub(crate) struct Eye {
    pub pose: Pose,
    pub fov: Fov,
    pub size: [u32; 2],
}

/// The rectangle of a [`SubImage`], tightly packed.
pub(crate) struct Texels {
    pub format: Format,
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

impl Texels {
    /// The nearest texel, so that tests see the very values that were drawn.
    pub(crate) fn sample(&self, [u, v]: [f32; 2]) -> Option<Vec4> {
        let [width, height] = self.size.map(|side| side as usize);
        let x = ((u * width as f32) as usize).min(width.checked_sub(1)?);
        let y = ((v * height as f32) as usize).min(height.checked_sub(1)?);
        Some(self.format.color(&self.bytes[(y * width + x) * self.format.texel_size()..]).into())
    }
}

/// Maps between directions and image coordinates, which run from 0 to 1 from the top left.
#[derive(Clone, Copy)]
pub(crate) struct Frustum([f32; 4]);

impl Frustum {
    pub(crate) fn new(fov: Fov) -> Self {
        Self(fov.tangents())
    }

    fn ray(self, u: f32, v: f32) -> Vec3 {
        let [left, right, down, up] = self.0;
        Vec3::new(left + (right - left) * u, up + (down - up) * v, -1.0)
    }

    pub(crate) fn project(self, direction: Vec3) -> Option<[f32; 2]> {
        let [left, right, down, up] = self.0;
        let (x, y) = (direction.x / -direction.z, direction.y / -direction.z);
        inside((x - left) / (right - left), (y - up) / (down - up)).filter(|_| direction.z < 0.0)
    }
}

pub(crate) fn inside(u: f32, v: f32) -> Option<[f32; 2]> {
    ((0.0..1.0).contains(&u) && (0.0..1.0).contains(&v)).then_some([u, v])
}

/// A layer as one eye sees it: the straight colour along a ray from that eye, if it hits.
type Sampler<'a> = Box<dyn Fn(Vec3) -> Option<Vec4> + Sync + 'a>;

/// `None` for a layer that does not show.
pub(crate) type Sampled<'a> = Result<Option<Sampler<'a>>, PictureError>;

impl Capture {
    pub(crate) fn picture(&self, view: usize) -> Result<Picture, PictureError> {
        self.picture_within(view, None)
    }

    pub(crate) fn picture_within(
        &self,
        view: usize,
        bounds: Option<[u32; 2]>,
    ) -> Result<Picture, PictureError> {
        let eye = self.eyes.get(view).ok_or(PictureError::NoSuchView(view))?;
        let mut layers = Vec::new();
        for layer in self.frame.layers.iter().filter(|layer| layer.eyes[view % 2]) {
            layers.extend(self.sampler(layer, eye, view)?.map(|sampler| (layer, sampler)));
        }
        let frustum = Frustum::new(eye.fov);
        let scale = bounds.map_or(1.0, |bounds| {
            let scale = |axis: usize| f64::from(bounds[axis]) / f64::from(eye.size[axis]);
            scale(0).min(scale(1))
        });
        let [width, height] = eye.size.map(|side| (f64::from(side) * scale) as u32);
        let surroundings = self.surroundings(eye.pose);
        let shade = |x: u32, y: u32| {
            let ray =
                frustum.ray((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32);
            let mut color = Vec4::ZERO;
            for (layer, sampler) in &layers {
                if let Some(texel) = sampler(ray) {
                    let over = premultiplied(layer, texel);
                    color = over + color * (1.0 - over.w);
                }
            }
            let seen_through = match self.frame.blend_mode {
                BlendMode::Opaque => 0.0,
                BlendMode::Additive => 1.0,
                BlendMode::AlphaBlend => 1.0 - color.w,
            };
            let behind = if seen_through == 0.0 { Vec3::ZERO } else { surroundings(ray) };
            (color.truncate() + behind * seen_through).to_array().map(linear_to_srgb)
        };
        let mut pixels = vec![[0; 3]; width as usize * height as usize];
        let helpers = (pixels.len() / PIXELS_PER_THREAD).min(*CORES - 1);
        let rows = Mutex::new((0..).zip(pixels.chunks_mut(width.max(1) as usize)));
        let work = || {
            for (y, row) in std::iter::from_fn(|| rows.lock().next()) {
                (0..).zip(row).for_each(|(x, pixel)| *pixel = shade(x, y));
            }
        };
        thread::scope(|scope| {
            (0..helpers).for_each(|_| drop(scope.spawn(work)));
            work();
        });
        Ok(Picture { width, height, pixels, eye: eye.pose, fov: eye.fov })
    }

    pub(crate) fn depth(&self, view: usize) -> Result<DepthPicture, PictureError> {
        let submitted = self.frame.views().get(view).ok_or(PictureError::NoSuchView(view))?;
        self.distances(submitted.depth.ok_or(PictureError::NoDepth(view))?)
    }

    pub(crate) fn distances(&self, depth: crate::Depth) -> Result<DepthPicture, PictureError> {
        let Texels { format, size: [width, height], ref bytes } = *self.texels(depth.image)?;
        let texels = bytes.chunks_exact(format.texel_size());
        let metres = texels.map(|texel| depth.metres(format.depth(texel))).collect();
        Ok(DepthPicture { width, height, metres })
    }

    /// The real world's colour along a ray from an eye in the room.
    pub(crate) fn surroundings(&self, eye: Pose) -> impl Fn(Vec3) -> Vec3 {
        let plain = self.surroundings.map(srgb_to_linear).into();
        move |ray| {
            let room = self.room.as_ref();
            room.and_then(|it| it.hit(eye.translation(), eye.rotation() * ray))
                .map_or(plain, |it| it.1)
        }
    }

    pub(crate) fn texels(&self, image: SubImage) -> Result<&Texels, PictureError> {
        let (_, texels) =
            self.images.iter().find(|(kept, _)| *kept == image).ok_or(PictureError::NotKept)?;
        texels.as_ref().map_err(|cause| PictureError::Unreadable(cause.clone()))
    }

    fn sampler(&self, layer: &Layer, eye: &Eye, view: usize) -> Sampled<'_> {
        let Some(origin) = layer.origin else { return Ok(None) };
        let is_real = matches!(layer.shape, Shape::Passthrough { .. });
        let eye = if is_real { eye.pose } else { origin.inverse() * eye.pose };
        match layer.shape {
            // Like a real compositor without depth, this corrects for rotation only.
            Shape::Projection(views) => {
                let drawn = views[view];
                let frustum = Frustum::new(drawn.fov);
                self.surface(drawn.image, drawn.pose, eye, move |_, ray| frustum.project(ray))
            }
            Shape::Quad { image, pose, size } => {
                self.surface(image, pose, eye, move |from, ray| hit_quad(from, ray, size))
            }
            added => Extension::draw(self, added, eye),
        }
    }

    /// `hit` takes a ray in the frame of `pose`, and gives the image coordinates that it meets.
    pub(crate) fn surface(
        &self,
        image: SubImage,
        pose: Pose,
        eye: Pose,
        hit: impl Fn(Vec3, Vec3) -> Option<[f32; 2]> + Sync + 'static,
    ) -> Sampled<'_> {
        let texels = self.texels(image)?;
        let eye = Pose::new(pose.translation(), pose.rotation().normalize()).inverse() * eye;
        let rotation = Mat3::from_quat(eye.rotation());
        Ok(Some(Box::new(move |ray| texels.sample(hit(eye.translation(), rotation * ray)?))))
    }
}

/// Only the front of a quad, which faces +Z, is drawn.
fn hit_quad(from: Vec3, direction: Vec3, [width, height]: [f32; 2]) -> Option<[f32; 2]> {
    let point = from - direction * (from.z / direction.z);
    inside(0.5 + point.x / width, 0.5 - point.y / height)
        .filter(|_| from.z > 0.0 && direction.z < 0.0)
}

/// Where a ray meets the inside of a sphere, or of a cylinder if `axes` drops one, in units of
/// the radius. A radius of zero or infinity puts the surface infinitely far away.
pub(crate) fn leave_unit_shape(
    from: Vec3,
    direction: Vec3,
    radius: f32,
    axes: Vec3,
) -> Option<Vec3> {
    let from = if radius > 0.0 { from / radius } else { Vec3::ZERO };
    let (start, step) = (from * axes, direction * axes);
    let (a, half_b) = (step.length_squared(), start.dot(step));
    let distance = ((half_b * half_b - a * (start.length_squared() - 1.0)).sqrt() - half_b) / a;
    (distance > 0.0).then(|| from + direction * distance)
}

fn premultiplied(layer: &Layer, texel: Vec4) -> Vec4 {
    let alpha = if layer.blends_alpha { texel.w.clamp(0.0, 1.0) } else { 1.0 };
    let color = texel.truncate() * if layer.unpremultiplied { alpha } else { 1.0 };
    if (layer.color_scale, layer.color_bias) == ([1.0; 4], [0.0; 4]) {
        return color.extend(alpha);
    }
    let straight = if alpha > 0.0 { color / alpha } else { color }.extend(alpha);
    let styled = straight * Vec4::from(layer.color_scale) + Vec4::from(layer.color_bias);
    let alpha = styled.w.clamp(0.0, 1.0);
    (styled.truncate() * alpha).extend(alpha)
}
