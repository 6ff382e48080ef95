//! A frame whose commands equal an earlier one's reuses its command buffer.

use crate::{gpu::*, scene::Scene};
use rhi::*;

/// Every slot has then seen a frame twice, after the first frames have made what they need.
const SETTLED: usize = 4 * FRAMES_IN_FLIGHT;

/// Runs frames, and returns how many submissions of the last were reused.
fn run(
    gpu: &mut Gpu,
    frames: usize,
    mut record: impl FnMut(&mut Encoder) -> Result<()>,
) -> Result<u32> {
    for _ in 0..frames {
        gpu.encoder.begin_frame()?;
        record(&mut gpu.encoder)?;
        gpu.encoder.submit()?;
    }
    Ok(gpu.encoder.counters().reused)
}

fn tinted(scene: &Scene, tint: [u8; 4]) -> impl FnMut(&mut Encoder) -> Result<()> {
    move |encoder| {
        encoder.write(&scene.tint, 0, &tint.map(u32::from))?;
        scene.draw(encoder)
    }
}

/// The last frame's picture. Reading it leaves the target in another state, so frames change.
fn shown(gpu: &mut Gpu, target: &Texture) -> Result<[u8; 4]> {
    Ok(gpu.read(target, 1)?.at(SIZE - 1, SIZE - 1))
}

#[test]
fn a_reused_frame_shows_what_its_buffers_hold_now_and_is_still_timed() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        gpu.encoder.set_profiling(Profiling::TimeAndFragments);
        assert_eq!(run(gpu, 1, tinted(&scene, RED))?, 0);
        run(gpu, SETTLED, tinted(&scene, RED))?;
        assert_eq!(run(gpu, 1, tinted(&scene, GREEN))?, 1);
        assert_eq!(shown(gpu, &scene.target)?, GREEN);
        let timings = gpu.encoder.timings().unwrap();
        assert!(timings.scopes()[1].fragment_invocations > Some(0), "{timings:?}");
        Ok(())
    });
}

#[test]
fn a_frame_that_differs_in_one_value_is_recorded() {
    with_gpu(|gpu| {
        let target = gpu.target(2)?;
        let clear = |red| {
            let color = Attachment::new(&target, Load::Clear([red, 0.0, 0.0, 1.0]));
            let pass = RenderPassDescriptor::new("clear").color(color);
            move |encoder: &mut Encoder| encoder.render_pass(&pass).map(drop)
        };
        assert_eq!(run(gpu, SETTLED, clear(0.0))?, 1);
        assert_eq!(run(gpu, 1, clear(1.0))?, 0);
        assert_eq!(shown(gpu, &target)?, RED);
        Ok(())
    });
}

#[test]
fn a_submission_for_each_eye_on_images_in_turn_is_always_reused() {
    with_gpu(|gpu| {
        for images in 1..=4 {
            let eyes: Vec<_> = (0..2 * images).map(|_| Scene::new(gpu).unwrap()).collect();
            let mut turns = eyes.iter().cycle();
            let mut next = |encoder: &mut Encoder| {
                let mut both = turns.by_ref().take(2);
                both.try_for_each(|eye| tinted(eye, BLUE)(encoder).and_then(|()| encoder.submit()))
            };
            run(gpu, images * SETTLED, &mut next)?;
            for _ in 0..images * FRAMES_IN_FLIGHT {
                assert_eq!(run(gpu, 1, &mut next)?, 2, "with {images} images");
            }
        }
        Ok(())
    });
}

/// Validation objects to a buffer that is submitted while it is pending.
#[test]
fn equal_submissions_of_one_frame_each_get_a_buffer() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        let ten_times = |encoder: &mut Encoder| {
            (0..10).try_for_each(|_| tinted(&scene, RED)(encoder).and_then(|()| encoder.submit()))
        };
        assert!((1..10).contains(&run(gpu, SETTLED, ten_times)?));
        assert_eq!(shown(gpu, &scene.target)?, RED);
        Ok(())
    });
}

/// A new object may get a destroyed one's handle.
#[test]
fn nothing_is_reused_from_before_an_object_was_made() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        assert_eq!(run(gpu, SETTLED, tinted(&scene, RED))?, 1);
        drop(gpu.target(1)?);
        assert_eq!(run(gpu, 1, tinted(&scene, RED))?, 0);
        assert_eq!(run(gpu, SETTLED, tinted(&scene, RED))?, 1);
        Ok(())
    });
}

#[test]
fn a_long_frame_keeps_the_order_of_its_commands() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        let pixel_by_pixel = |encoder: &mut Encoder| {
            encoder.write(&scene.tint, 0, &GREEN.map(u32::from))?;
            let mut pass = encoder.render_pass(&clearing(&scene.target))?;
            pass.set_pipeline(&scene.pipeline);
            pass.set_bind_group(0, &scene.group, &[]);
            for pixel in 1..SIZE * SIZE {
                pass.set_scissor(rect(pixel % SIZE, pixel / SIZE, 1, 1));
                // Twice, to pass the 512 commands that can be reused.
                pass.draw(0..3, 0..1);
                pass.draw(0..3, 0..1);
            }
            Ok(())
        };
        assert_eq!(run(gpu, SETTLED, pixel_by_pixel)?, 0);
        let picture = gpu.read(&scene.target, 1)?;
        assert_eq!((picture.at(0, 0), picture.count(GREEN)), (BLACK, SIZE * SIZE - 1));
        Ok(())
    });
}
