use crate::{gpu::*, scene::Scene};
use rhi::*;
use xr_lab::CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn each_frame_in_flight_shows_what_was_latched_after_its_recording() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        let mut pictures = Vec::new();
        for frame in 0..2 * FRAMES_IN_FLIGHT as u8 {
            gpu.encoder.begin_frame()?;
            gpu.encoder.write(&scene.tint, 0, &[99u32, 1, 2, 3])?;
            scene.draw(&mut gpu.encoder)?;
            let pixel = Region::new(&scene.target).rect(rect(0, 0, 1, 1));
            pictures.push((gpu.encoder.read_texture(pixel)?, [frame, 1, 2, 3]));
            gpu.encoder.finish()?;
            gpu.encoder.write(&scene.tint, 0, &[u32::from(frame)])?;
            gpu.encoder.submit()?;
        }
        drop(scene);
        for (picture, expected) in pictures {
            assert_eq!(gpu.encoder.wait_for(picture)?, expected);
        }
        Ok(())
    });
}

#[test]
fn a_steady_frame_has_one_submit_no_barrier_and_no_allocation() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        let rates = gpu.device.create_texture(&describe(Format::R8Uint, ImageUsage::COPY_DST))?;
        for (profiling, upload) in [(Profiling::Off, false), (Profiling::TimeAndFragments, true)] {
            gpu.encoder.set_profiling(profiling);
            let mut frames = |count| -> Result<u64> {
                let before = ALLOCATOR.count();
                for _ in 0..count {
                    gpu.encoder.begin_frame()?;
                    gpu.encoder.write(&scene.tint, 0, &[0u32; 4])?;
                    if upload {
                        gpu.encoder.write_texture(&rates, 0, 0, &[0; 256])?;
                    }
                    scene.draw(&mut gpu.encoder)?;
                    gpu.encoder.submit()?;
                }
                Ok(ALLOCATOR.count() - before)
            };
            assert!(frames(2 * FRAMES_IN_FLIGHT)? > 0);
            assert_eq!(frames(2 * FRAMES_IN_FLIGHT)?, 0, "{profiling:?}");
            let Counters { submits, barriers, draws, .. } = gpu.encoder.counters();
            assert_eq!([submits, barriers, draws], [1, upload.into(), 2]);
        }
        Ok(())
    });
}

#[test]
fn resources_dropped_while_in_use_outlive_their_commands() {
    with_gpu(|gpu| {
        for _ in 0..2 * FRAMES_IN_FLIGHT {
            gpu.encoder.begin_frame()?;
            let scene = Scene::new(gpu)?;
            gpu.encoder.write(&scene.tint, 0, &[0u32; 4])?;
            scene.draw(&mut gpu.encoder)?;
        }
        let scene = Scene::new(gpu)?;
        gpu.encoder.write(&scene.tint, 0, &[255u32, 0, 0, 255])?;
        scene.draw(&mut gpu.encoder)?;
        let target = scene.target.clone();
        drop(scene);
        assert_eq!(gpu.read(&target, 1)?.count(RED), SIZE * SIZE);
        Ok(())
    });
}

#[test]
fn scopes_are_timed_and_count_the_fragments_of_all_views() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        gpu.encoder.begin_frame()?;
        scene.draw(&mut gpu.encoder)?;
        gpu.encoder.wait_idle()?;
        assert!(gpu.encoder.timings().is_none());

        gpu.encoder.set_profiling(Profiling::TimeAndFragments);
        for _ in 0..=FRAMES_IN_FLIGHT {
            gpu.encoder.begin_frame()?;
            scene.draw(&mut gpu.encoder)?;
            gpu.encoder.submit()?;
            gpu.encoder.begin_scope("outer");
            scene.draw(&mut gpu.encoder)?;
            gpu.encoder.end_scope();
        }
        assert_eq!(gpu.encoder.timings().unwrap().frame, 2);
        gpu.encoder.wait_idle()?;
        let timings = gpu.encoder.timings().unwrap();
        assert_eq!(timings.frame, gpu.encoder.frame());
        let scopes = timings.scopes();
        let names: Vec<_> = scopes.iter().map(|scope| &scope.name).collect();
        assert_eq!(names, ["quarter", "whole", "outer", "quarter", "whole"]);
        // A GPU may count the helpers beside a triangle's edge.
        for (scope, pixels) in scopes.iter().zip([128, 512, 640]) {
            assert!(
                (pixels..pixels * 3 / 2).contains(&scope.fragment_invocations.unwrap()),
                "{scope:?}"
            );
        }
        assert_eq!(scopes[3].fragment_invocations, None);
        assert!(scopes[2].start > scopes[0].start && !scopes[2].duration.is_zero(), "{timings:?}");
        assert!(timings.gpu >= scopes[2].duration, "{timings:?}");
        Ok(())
    });
}

#[test]
fn more_scopes_than_queries_leave_the_rest_unmeasured() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        gpu.encoder.set_profiling(Profiling::TimeAndFragments);
        gpu.encoder.begin_frame()?;
        let mut pass = gpu.encoder.render_pass(&clearing(&scene.target))?;
        for _ in 0..300 {
            pass.begin_scope("closed");
            pass.end_scope();
        }
        pass.begin_scope("left open");
        drop(pass);
        gpu.encoder.wait_idle()?;
        assert!((100..300).contains(&gpu.encoder.timings().unwrap().scopes().len()));
        Ok(())
    });
}

#[test]
fn a_lost_device_says_so_from_every_call_and_can_be_dropped() {
    with_gpu(|gpu| {
        let scene = Scene::new(gpu)?;
        gpu.encoder.begin_frame()?;
        scene.draw(&mut gpu.encoder)?;
        gpu.encoder.submit()?;
        scene.draw(&mut gpu.encoder)?;
        assert!(!gpu.device.is_lost());
        gpu.device.simulate_loss();
        let results = [
            scene.draw(&mut gpu.encoder),
            gpu.encoder.submit(),
            gpu.encoder.begin_frame(),
            gpu.encoder.wait_idle(),
            gpu.target(1).map(drop),
        ];
        assert_eq!(results, [const { Err(Error::DeviceLost) }; 5]);
        Ok(())
    });
}
