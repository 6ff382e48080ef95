//! Picks the share of each side of the views that the GPU has time to draw.

use std::time::Duration;

const SMALLEST: f32 = 0.5;
/// The share of the budget that is aimed for, so that small swings do not cross it.
const AIM: f32 = 0.92;
/// Growth is slow enough not to be seen. Shrinking is at once, since a missed frame is worse.
const GROWTH_PER_FRAME: f32 = 0.01;
/// More than the frames that can be in flight.
const HISTORY: usize = 8;

pub(super) struct DynamicResolution {
    scale: f32,
    /// Recent frames and their scales. A measurement is a few frames old when it arrives, and
    /// judging it against the present scale would correct the same excess several times.
    history: [Option<(u64, f32)>; HISTORY],
}

impl Default for DynamicResolution {
    fn default() -> Self {
        Self { scale: 1.0, history: [None; HISTORY] }
    }
}

impl DynamicResolution {
    /// The scale of `frame`, given the newest frame that was measured and its GPU time.
    pub(super) fn scale_for(
        &mut self,
        frame: u64,
        measured: Option<(u64, Duration)>,
        budget: Duration,
    ) -> f32 {
        if let Some((earlier, time)) = measured.filter(|(_, time)| !time.is_zero())
            && let Some((_, scale)) =
                self.history[earlier as usize % HISTORY].take_if(|entry| entry.0 == earlier)
        {
            // Time goes with the number of pixels, and so with the square of the scale.
            let affordable = scale * (budget.div_duration_f32(time) * AIM).sqrt();
            if time > budget {
                self.scale = self.scale.min(affordable);
            } else if affordable > self.scale {
                self.scale = affordable.min(self.scale + GROWTH_PER_FRAME);
            }
            self.scale = self.scale.clamp(SMALLEST, 1.0);
        }
        self.history[frame as usize % HISTORY] = Some((frame, self.scale));
        self.scale
    }
}

/// Lowers a scale until images of `extent` are drawn no larger than the runtime recommends.
pub(super) fn within(scale: f32, recommended: [u32; 2], extent: [u32; 2]) -> f32 {
    let [x, y] = [0, 1].map(|axis| recommended[axis] as f32 / extent[axis] as f32);
    scale.min(x).min(y).max(SMALLEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heavy_stretch_is_brought_within_budget_without_hunting_and_the_size_comes_back() {
        let mut resolution = DynamicResolution::default();
        let (mut scales, mut times) = (Vec::new(), Vec::new());
        for frame in 0..200usize {
            let measured = frame.checked_sub(3).map(|old| (old as u64, times[old]));
            let scale = resolution.scale_for(frame as u64, measured, Duration::from_millis(10));
            let pixel_cost = if (20..100).contains(&frame) { 0.018 } else { 0.006 };
            times.push(Duration::from_secs_f32(0.001 + pixel_cost * scale * scale));
            scales.push(scale);
        }

        assert_eq!(scales[..23], [1.0; 23]);
        assert!(times[27..100].iter().all(|time| (0.009..=0.01).contains(&time.as_secs_f32())));
        assert!(scales[40..100].iter().all(|scale| (scale - scales[40]).abs() < 0.001));
        assert_eq!(scales[199], 1.0);
    }
}
