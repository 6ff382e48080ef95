//! The built-in scene, drawn in every way.

use anyhow::{Result, ensure};
use image::GenericImageView;
use xr_lab::picture::{self, RgbaImage, Tolerance, ensure_alike};

use crate::program::{Drawn, draw};

/// Two ways of drawing one frame may round an edge differently, and no more.
const SAME: Tolerance = Tolerance { channel: 3, share: 0.002 };
const FRAME_PASSES: [&str; 3] = ["skinning", "shadows", "particle_simulation"];

/// Fails unless each eye has sky and blossom in its upper half, and the red toy in its lower.
fn ensure_shows_the_garden(both: &RgbaImage) -> Result<()> {
    for eye in picture::halves(both) {
        let (width, half) = (eye.width(), eye.height() / 2);
        let [upper, lower] = [0, half].map(|top| eye.view(0, top, width, half).to_image());
        let count = |part, test: fn([i32; 3]) -> bool| {
            picture::find(part, |colour| test(colour.map(i32::from)))
                .map_or(0, |found| found.pixels)
        };
        let sky = count(&upper, |[r, g, b]| b > 150 && b > r + 70 && b > g + 40);
        let blossom = count(&upper, |[r, g, b]| r > g + 70 && b > g + 15);
        let toy = count(&lower, |[r, g, b]| r > 150 && g < 60 && b < 60);
        ensure!(sky > 1000 && blossom > 200 && toy > 15, "sky {sky}, blossom {blossom}, toy {toy}");
    }
    Ok(())
}

#[test]
fn both_stereo_modes_agree_and_run_each_frame_pass_once() -> Result<()> {
    for pipeline in ["desktop", "mobile"] {
        let multiview = draw(&format!("--pipeline {pipeline}"))?;
        let per_view = draw(&format!("--pipeline {pipeline} --stereo per-view"))?;
        ensure_shows_the_garden(&multiview.picture)?;
        ensure_alike(pipeline, &multiview.picture, &per_view.picture, SAME)?;
        for (Drawn { report, .. }, view_runs) in [(multiview, 1), (per_view, 2)] {
            let passes = &report["passes"];
            assert_eq!(FRAME_PASSES.map(|pass| &passes[pass]["runs"]), [1; 3], "{report:#}");
            assert_eq!(passes["forward"]["runs"], view_runs, "{report:#}");
        }
    }
    Ok(())
}

#[test]
fn the_quest_profile_draws_the_mobile_pipeline_within_a_quest_2s_features() -> Result<()> {
    let Drawn { picture, report } = draw("--profile quest --quest2-floor")?;
    ensure_shows_the_garden(&picture)?;
    assert!(report["passes"]["tone_mapping"].is_null(), "{report:#}");
    assert!(report["stereo"] == "multiview" && report["msaa"] == 4, "{report:#}");
    Ok(())
}

#[test]
fn a_run_repeats_exactly_on_one_thread_or_two() -> Result<()> {
    let [first, second] = [draw("--frames 4")?, draw("--frames 4 --pipelined")?];
    ensure_alike("repeat", &first.picture, &second.picture, Tolerance::default())
}

#[test]
fn the_scene_fills_the_view_and_the_mask_changes_only_hidden_pixels() -> Result<()> {
    let whole = draw("--headset index --render-scale 0.07 --hidden-area off")?.picture;
    let masked = draw("--headset index --render-scale 0.07")?.picture;
    let is_black = |colour: [u8; 3]| colour == [0; 3];
    let share = |pixels: usize| pixels as f32 / whole.pixels().len() as f32;
    let black = |picture| picture::find(picture, is_black).map_or(0, |found| found.pixels as usize);
    assert!(share(black(&whole)) < 0.001 && share(black(&masked)) > 0.1);

    let pairs = whole.pixels().zip(masked.pixels());
    let rim = pairs.filter(|(whole, masked)| whole != masked && masked.0[..3] != [0; 3]).count();
    assert!(share(rim) < 0.025, "{rim} visible pixels changed");
    Ok(())
}

#[test]
fn more_objects_are_one_draw_unless_the_comparison_flags_are_given() -> Result<()> {
    let shared = draw("--objects 500 --stereo per-view")?;
    let apart = draw("--objects 500 --stereo per-view --draw-per-object --repeat-frame-passes")?;
    let draws = |drawn: &Drawn| drawn.report["passes"]["forward"]["draw_calls"].as_u64();
    assert!(shared.report["visible_objects"].as_u64() > Some(500));
    assert!(draws(&shared) < Some(100) && draws(&apart) > Some(1000), "{:#}", apart.report);
    assert_eq!(FRAME_PASSES.map(|pass| &apart.report["passes"][pass]["runs"]), [2; 3]);
    ensure_alike("apart", &shared.picture, &apart.picture, SAME)
}

#[test]
fn the_overlay_shows_in_four_views_with_every_option_on() -> Result<()> {
    let flags = "--headset quad --dynamic-resolution --gaze --foveation medium --late-latch";
    let [plain, busy] = [draw(flags)?, draw(&format!("{flags} --overlay"))?];
    assert_eq!(busy.report["views"].as_array().map(Vec::len), Some(4));
    let dark = |drawn: &Drawn| {
        let is_dark = |colour: [u8; 3]| colour.iter().all(|&channel| channel < 80);
        picture::find(&drawn.picture, is_dark).map_or(0, |found| found.pixels)
    };
    assert!(dark(&busy) > dark(&plain) + 300, "{} and {}", dark(&busy), dark(&plain));
    Ok(())
}

#[cfg(windows)]
#[test]
fn direct3d_and_vulkan_draw_the_same_garden() -> Result<()> {
    // On lavapipe only Direct3D filters anisotropically.
    let tolerance = Tolerance { channel: 16, share: 0.015 };
    for pipeline in ["desktop", "mobile"] {
        let [dx12, vulkan] = ["dx12", "vulkan"]
            .map(|api| draw(&format!("-rhi={api} --pipeline {pipeline} --msaa 1")));
        ensure_alike(&format!("apis-{pipeline}"), &dx12?.picture, &vulkan?.picture, tolerance)?;
    }
    Ok(())
}
