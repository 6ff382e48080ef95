//! Drawing into a window's pixels.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use xr_sim::Picture;

const WEIGHT: FontWeight = FontWeight::Bold;
const HEIGHT: RasterHeight = RasterHeight::Size32;
/// Half the font's size.
const GLYPH: [usize; 2] = [get_raster_width(WEIGHT, HEIGHT) / 2, HEIGHT.val() / 2];

/// Rows of `0x00RRGGBB`. What falls outside is left out.
pub(super) struct Canvas<'a> {
    pixels: &'a mut [u32],
    width: usize,
}

impl<'a> Canvas<'a> {
    pub(super) fn cleared(pixels: &'a mut [u32], width: usize) -> Self {
        pixels.fill(0);
        Self { pixels, width }
    }

    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    fn rows_from(&mut self, [left, top]: [usize; 2]) -> impl Iterator<Item = &mut [u32]> {
        let left = left.min(self.width);
        self.pixels.chunks_exact_mut(self.width).skip(top).map(move |row| &mut row[left..])
    }

    pub(super) fn draw_side_by_side(&mut self, pictures: &[Picture]) {
        let together: usize = pictures.iter().map(|picture| picture.width as usize).sum();
        let mut left = self.width.saturating_sub(together) / 2;
        for picture in pictures {
            let top = self.height().saturating_sub(picture.height as usize) / 2;
            let rows = picture.pixels.chunks_exact(picture.width.max(1) as usize);
            for (to, from) in self.rows_from([left, top]).zip(rows) {
                for (to, &[red, green, blue]) in to.iter_mut().zip(from) {
                    *to = u32::from_be_bytes([0, red, green, blue]);
                }
            }
            left += picture.width as usize;
        }
    }

    /// White, on the picture made darker.
    pub(super) fn write_at_foot(&mut self, text: &str) {
        let top = self.height().saturating_sub(GLYPH[1] * text.lines().count());
        for (row, line) in text.lines().enumerate() {
            for (column, character) in format!(" {line} ").chars().enumerate() {
                let Some(glyph) = get_raster(character, WEIGHT, HEIGHT) else { continue };
                let rows = self.rows_from([column * GLYPH[0], top + row * GLYPH[1]]);
                for (y, row) in rows.take(GLYPH[1]).enumerate() {
                    for (x, to) in row.iter_mut().take(GLYPH[0]).enumerate() {
                        let square =
                            (0..4).filter_map(|it| glyph.pixel(2 * x + it % 2, 2 * y + it / 2));
                        let ink = square.map(u32::from).sum::<u32>() / 4;
                        *to = (*to >> 2 & 0x3f_3f3f) + ink * 3 / 4 * 0x01_0101;
                    }
                }
            }
        }
    }
}
