//! Finding things in pictures, and comparing pictures.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub use image::RgbaImage;
use image::imageops::crop_imm;
pub use image::imageops::thumbnail;

/// Reads a picture file.
pub fn load(path: impl AsRef<Path>) -> Result<RgbaImage> {
    let path = path.as_ref();
    Ok(image::open(path).with_context(|| format!("cannot read {}", path.display()))?.into_rgba8())
}

/// Saves `picture` as `xr-lab/NAME.png` in the temporary folder, for a person to look at.
pub fn keep(picture: &RgbaImage, name: &str) -> Result<PathBuf> {
    let folder = std::env::temp_dir().join("xr-lab");
    std::fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{name}.png"));
    picture.save(&path)?;
    Ok(path)
}

/// The left and the right half: the eyes of a side-by-side picture.
pub fn halves(picture: &RgbaImage) -> [RgbaImage; 2] {
    let width = picture.width() / 2;
    [0, width].map(|x| crop_imm(picture, x, 0, width, picture.height()).to_image())
}

/// The pixels of a picture that passed some test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// How many there are.
    pub pixels: u32,
    /// Their mean position, with the picture's top left corner at 0, 0.
    pub centre: [f32; 2],
}

/// The pixels whose red, green and blue satisfy `wanted`, if there are any.
pub fn find(picture: &RgbaImage, wanted: impl Fn([u8; 3]) -> bool) -> Option<Region> {
    let (mut pixels, mut sum) = (0, [0.0; 2]);
    for (x, y, &image::Rgba([red, green, blue, _])) in picture.enumerate_pixels() {
        if wanted([red, green, blue]) {
            pixels += 1;
            sum = [sum[0] + f64::from(x), sum[1] + f64::from(y)];
        }
    }
    let centre = sum.map(|sum| (sum / f64::from(pixels) + 0.5) as f32);
    (pixels > 0).then_some(Region { pixels, centre })
}

/// How far two pictures may be apart. The default is not at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    /// The largest difference in any channel at which two pixels still count as equal.
    pub channel: u8,
    /// The share of pixels, from 0 to 1, that may be unequal.
    pub share: f64,
}

/// Fails unless the pictures agree within `tolerance`. On failure it [`keep`]s both under `name`,
/// with a third that marks the unequal pixels.
pub fn ensure_alike(name: &str, a: &RgbaImage, b: &RgbaImage, tolerance: Tolerance) -> Result<()> {
    let (size, other_size) = (a.dimensions(), b.dimensions());
    ensure!(size == other_size, "{name}: the sizes differ, {size:?} against {other_size:?}");
    let unequal = |x, y| {
        let mut channels = a[(x, y)].0.into_iter().zip(b[(x, y)].0);
        channels.any(|(a, b)| a.abs_diff(b) > tolerance.channel)
    };
    let count = a.enumerate_pixels().filter(|&(x, y, _)| unequal(x, y)).count();
    let total = a.pixels().len();
    if count as f64 <= tolerance.share * total as f64 {
        return Ok(());
    }

    keep(a, &format!("{name}-a"))?;
    keep(b, &format!("{name}-b"))?;
    let marks = RgbaImage::from_fn(size.0, size.1, |x, y| {
        image::Rgba([if unequal(x, y) { u8::MAX } else { 0 }, 0, 0, u8::MAX])
    });
    let path = keep(&marks, &format!("{name}-difference"))?;
    bail!("{name}: {count} of {total} pixels differ, beyond {tolerance:?}; see {}", path.display())
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    fn grey_with(x: u32, y: u32, red: u8) -> RgbaImage {
        let mut picture = RgbaImage::from_pixel(10, 10, Rgba([100, 100, 100, 255]));
        picture[(x, y)].0[0] = red;
        picture
    }

    #[test]
    fn a_spot_is_found_in_its_own_half() {
        let [left, right] = halves(&grey_with(7, 3, 255)).map(|eye| find(&eye, |[r, ..]| r > 200));
        assert_eq!(left, None);
        assert_eq!(right, Some(Region { pixels: 1, centre: [2.5, 3.5] }));
    }

    #[test]
    fn either_tolerance_admits_a_difference_up_to_its_limit() {
        let (a, b) = (grey_with(0, 0, 100), grey_with(0, 0, 103));
        let alike = |channel, share| ensure_alike("limit", &a, &b, Tolerance { channel, share });
        assert!(alike(3, 0.0).is_ok());
        assert!(alike(0, 0.01).is_ok());
        assert!(alike(2, 0.009).unwrap_err().to_string().contains("1 of 100 pixels"));
    }
}
