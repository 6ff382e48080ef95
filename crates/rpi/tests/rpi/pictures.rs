//! Looking at captures.

use crate::gpu::{HEAD, SIDE};
use image::{Rgba, RgbaImage};

/// Saves a picture as `rpi/TEST-NAME.png` in the temporary folder, for a person to look at.
pub(crate) fn keep(picture: &RgbaImage, name: &str) {
    let folder = std::env::temp_dir().join("rpi");
    let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
    std::fs::create_dir_all(&folder).unwrap();
    picture.save(folder.join(format!("{test}-{name}.png"))).unwrap();
}

/// The pixel of a flat picture that shows a point of the world.
pub(crate) fn toward(picture: &RgbaImage, [x, y, z]: [f32; 3]) -> [u8; 4] {
    let place = |tangent: f32| ((tangent + 1.0) / 2.0 * SIDE as f32) as u32;
    picture.get_pixel(place(x / -z), place((HEAD.position[1] - y) / -z)).0
}

pub(crate) fn brightness([red, green, blue, _]: [u8; 4]) -> u32 {
    u32::from(red) + u32::from(green) + u32::from(blue)
}

/// The channel that outshines the other two, if one does.
pub(crate) fn hue(pixel: [u8; 4]) -> Option<usize> {
    (0..3).find(|&own| (0..3).all(|other| other == own || pixel[own] / 2 > pixel[other]))
}

/// The largest difference in any channel.
pub(crate) fn difference(a: &Rgba<u8>, b: &Rgba<u8>) -> u8 {
    a.0.iter().zip(b.0).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

/// Fails if more than `share` of the pixels differ by more than `tolerance`, or all are the same.
#[track_caller]
pub(crate) fn assert_alike(a: &RgbaImage, b: &RgbaImage, tolerance: u8, share: f32) {
    assert_eq!(a.dimensions(), b.dimensions());
    assert!(a.pixels().any(|pixel| pixel != a.get_pixel(0, 0)), "the picture is blank");
    let unlike = a.pixels().zip(b.pixels()).filter(|(a, b)| difference(a, b) > tolerance).count();
    if unlike as f32 > share * a.pixels().len() as f32 {
        keep(a, "first");
        keep(b, "second");
        panic!("{unlike} of {} pixels differ by more than {tolerance}", a.pixels().len());
    }
}
