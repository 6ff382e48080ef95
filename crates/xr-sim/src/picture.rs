//! What an eye sees.

use std::io::{self, BufWriter};
use std::path::Path;

use crate::compositor::Frustum;
use crate::{Fov, Pose};

/// One view as the headset would show it, before the lens: every layer, blended in linear light.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// sRGB, row by row from the top left.
    pub pixels: Vec<[u8; 3]>,
    /// Where the eye was in the room at the frame's display time.
    pub eye: Pose,
    /// Its field of view.
    pub fov: Fov,
}

impl Picture {
    /// The colour at a pixel.
    ///
    /// # Panics
    /// If the pixel is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside {self:?}");
        self.pixels[y as usize * self.width as usize + x as usize]
    }

    /// The pixel at which a point of the room appears, if it is in view.
    pub fn project(&self, point: [f32; 3]) -> Option<[u32; 2]> {
        let direction = self.eye.inverse().transform_point(point).into();
        let [u, v] = Frustum::new(self.fov).project(direction)?;
        Some([(u * self.width as f32) as u32, (v * self.height as f32) as u32])
    }

    /// The colour seen when looking at a point of the room, if it is in view.
    pub fn color_toward(&self, point: [f32; 3]) -> Option<[u8; 3]> {
        self.project(point).map(|[x, y]| self.pixel(x, y))
    }

    /// Writes this picture as a PNG file.
    pub fn save_png(&self, path: impl AsRef<Path>) -> io::Result<()> {
        Self::save_side_by_side(std::slice::from_ref(self), path)
    }

    /// Writes pictures as one PNG file, from left to right.
    pub fn save_side_by_side(pictures: &[Self], path: impl AsRef<Path>) -> io::Result<()> {
        let width = pictures.iter().map(|picture| picture.width).sum();
        let height = pictures.iter().map(|picture| picture.height).max().unwrap_or(0);
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height as usize {
            for picture in pictures {
                let row_length = picture.width as usize;
                match picture.pixels.get(y * row_length..(y + 1) * row_length) {
                    Some(row) => pixels.extend_from_slice(row),
                    None => pixels.resize(pixels.len() + row_length, [0; 3]),
                }
            }
        }
        let file = BufWriter::new(std::fs::File::create(path)?);
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a picture of {} x {}", self.width, self.height)
    }
}

/// A view's submitted depth, turned back into distances as a runtime would to reproject it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DepthPicture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Distances along the view's -Z, row by row from the top left.
    pub metres: Vec<f32>,
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PictureError {
    /// No frame has ended while pictures were being kept.
    #[error("no frame was kept: call `keep_pictures(true)` before the frame ends")]
    NotKept,
    /// The frame has fewer views.
    #[error("the frame has no view {0}")]
    NoSuchView(usize),
    /// The view came without depth.
    #[error("view {0} was submitted without depth")]
    NoDepth(usize),
    /// An image could not be copied from the GPU.
    #[error("an image could not be read back: {0}")]
    Unreadable(String),
    /// The view came without motion vectors.
    #[error("view {0} was submitted without motion vectors")]
    NoMotion(usize),
}
