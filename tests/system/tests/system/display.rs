//! The hidden area, foveation, refresh rates, performance levels and passthrough.

use crate::support::*;
use xr_sim::{HiddenArea, Mesh, Shape, openxr_sys::PerfSettingsLevelEXT};

fn hide(sim: &Simulator, view: usize, vertices: &[[f32; 2]], indices: &[u32]) {
    let mesh = Mesh { vertices: vertices.to_vec(), indices: indices.to_vec() };
    sim.set_headset(|headset| headset.views[view].hidden = HiddenArea::Mesh(mesh));
}

const CORNER: [[f32; 2]; 3] = [[-1.0, 1.0], [-1.0, 0.5], [-0.5, 1.0]];

#[test]
fn the_hidden_area_is_fetched_once_and_again_when_it_changes() {
    let mut rig = quest2().start();
    let view = &rig.sim.headset().views[1];
    let real = view.hidden.hidden_mesh(view.fov);
    let first = rig.xr.hidden_area(1).unwrap();
    assert_eq!((&first.vertices, &first.indices), (&real.vertices, &real.indices));
    let revision = rig.frame().hidden_area_revision;
    assert!(Arc::ptr_eq(&first, &rig.xr.hidden_area(1).unwrap()));

    hide(&rig.sim, 1, &CORNER, &[0, 1, 2]);
    assert_ne!(rig.frame().hidden_area_revision, revision);
    assert!(rig.events.contains(&Event::HiddenAreaChanged(1)));
    assert_eq!(rig.xr.hidden_area(1).unwrap().vertices, CORNER);
}

#[test]
fn an_empty_or_missing_hidden_area_means_draw_everything() {
    let rig = quest2().start();
    hide(&rig.sim, 0, &[], &[]);
    assert_eq!([0, 1, 2].map(|view| rig.xr.hidden_area(view).is_some()), [false, true, false]);
    assert_eq!(Setup::new(Headset::bare()).start().xr.hidden_area(0), None);
}

#[test]
fn broken_triangles_of_a_hidden_area_are_left_out() {
    let rig = quest2().start();
    let vertices = [&CORNER[..], &[[f32::NAN, 0.0]]].concat();
    hide(&rig.sim, 0, &vertices, &[0, 1, 99, 2, 1, 0, 0, 1, 3, 0]);
    let mesh = rig.xr.hidden_area(0).unwrap();
    assert_eq!(mesh.indices, [2, 1, 0]);
    assert!(mesh.vertices.as_flattened().iter().all(|axis| axis.is_finite()));
}

#[test]
fn a_list_that_grows_between_its_two_calls_is_fetched_whole() {
    let rig = quest2().start();
    hide(&rig.sim, 0, &CORNER, &[0, 1, 2]);
    let grow = |sim: &Simulator| hide(sim, 0, &CORNER.repeat(2), &[0, 1, 2, 3, 4, 5]);
    rig.sim.inject(Fault::run(Call::GetVisibilityMaskKHR, grow).after_calls(1));
    assert_eq!(rig.xr.hidden_area(0).unwrap().indices, [0, 1, 2, 3, 4, 5]);

    let grow = |sim: &Simulator| sim.set_headset(|headset| headset.refresh_rates.push(144.0));
    rig.sim.inject(Fault::run(Call::EnumerateDisplayRefreshRatesFB, grow).after_calls(1));
    assert_eq!(rig.xr.refresh_rates(), [72.0, 80.0, 90.0, 120.0, 144.0]);
}

fn density_map(rig: &mut Rig) -> Option<ImageDescriptor> {
    let mut frame = rig.begin();
    let target = rig.xr.begin_xr_view(&mut frame, 0).unwrap().unwrap();
    target.density_map.map(|map| *map.descriptor())
}

#[test]
fn the_runtimes_foveation_is_set_on_each_change_and_for_each_session() {
    let mut rig = quest2().with_every_image().start();
    let map = density_map(&mut rig).unwrap();
    assert_eq!((map.release_state, map.layers), (ImageState::DensityMap, 2));
    for (level, number) in [(Foveation::Low, 1), (Foveation::Off, 0), (Foveation::High, 3)] {
        rig.xr.set_foveation(level);
        rig.turns(3);
        assert_eq!(rig.sim.swapchains()[0].foveation_level, number);
    }
    assert_eq!(
        (rig.sim.call_count(Call::UpdateSwapchainFB), rig.sim.live_handles().others),
        (3, 0)
    );
    rig.sim.lose_session(Loss::Sudden);
    rig.run_until_shown();
    assert_eq!(rig.sim.swapchains()[0].foveation_level, 3);
}

#[test]
fn everything_works_with_any_part_of_foveation_missing() {
    let family = [
        "XR_FB_foveation",
        "XR_FB_foveation_configuration",
        "XR_FB_foveation_vulkan",
        "XR_FB_swapchain_update_state",
    ];
    for withheld in family.map(Some).into_iter().chain([None]) {
        let headset = withheld
            .iter()
            .fold(Headset::quest2(), |headset, name| headset.without_extension(name));
        let mut rig = Setup::new(headset).with_every_image().build();
        rig.sim.set_quirks(|quirks| quirks.null_density_maps = withheld.is_none());
        rig.xr.set_foveation(Foveation::High);
        rig.start();
        assert_eq!(rig.xr.system_info().unwrap().capabilities.foveation, withheld.is_none());
        assert_eq!(density_map(&mut rig), None);
    }
}

#[test]
fn the_nearest_refresh_rate_and_the_performance_levels_are_given_to_every_session() {
    let mut rig = quest2().build();
    rig.xr.request_refresh_rate(110.0).unwrap();
    rig.xr.set_performance_level(PerformanceDomain::Cpu, PerformanceLevel::Boost);
    rig.xr.set_performance_level(PerformanceDomain::Cpu, PerformanceLevel::SustainedLow);
    rig.launch().unwrap();
    for session in 1..=2 {
        assert_eq!(rig.run_until_shown().display_period.as_micros(), 8333);
        assert_eq!(rig.xr.refresh_rate(), Some(120.0));
        assert_eq!(rig.count_events(|event| *event == Event::RefreshRateChanged(120.0)), session);
        assert_eq!(rig.sim.performance_levels(), [Some(PerfSettingsLevelEXT::SUSTAINED_LOW), None]);
        rig.sim.lose_session(Loss::Sudden);
    }
    assert!(rig.xr.request_refresh_rate(f32::NAN).is_err());
}

#[test]
fn wishes_that_a_runtime_cannot_grant_have_no_effect() {
    let (mut rig, _) = start_game(Setup::new(Headset::bare()));
    rig.xr.set_blend_mode(Some(BlendMode::Additive));
    let frame = rig.frame();
    assert_eq!((frame.blend_mode, frame.see_through), (BlendMode::Opaque, false));
    assert_eq!((rig.xr.refresh_rates(), rig.xr.refresh_rate()), (vec![], None));
}

#[test]
fn passthrough_shows_the_room_by_layer_or_by_blend_mode_and_after_a_loss() {
    const ROOM: [u8; 3] = [10, 200, 90];
    for (headset, mode) in
        [(Headset::quest2(), BlendMode::Opaque), (Headset::quad(), BlendMode::AlphaBlend)]
    {
        let mut rig = Setup::new(headset).with_gpu().start();
        rig.sim.set_surroundings(ROOM);
        rig.renderer.color = [0.0; 4];
        for (enabled, is_lost) in [(true, false), (false, false), (true, false), (true, true)] {
            rig.xr.set_passthrough(enabled);
            if is_lost {
                rig.sim.lose_session(Loss::Sudden);
            }
            let frame = rig.run_until_shown();
            assert_eq!(frame.see_through, enabled);
            assert_eq!(frame.blend_mode, if enabled { mode } else { BlendMode::Opaque });
            assert_eq!(
                rig.sim.picture(0).unwrap().pixel(50, 50),
                if enabled { ROOM } else { [0; 3] }
            );
            let by_layer =
                matches!(rig.sim.last_frame().unwrap().layers[0].shape, Shape::Passthrough { .. });
            assert_eq!(by_layer, enabled && mode == BlendMode::Opaque);
        }
    }
}

#[test]
fn cameras_that_will_not_start_leave_the_picture_opaque() {
    let mut rig = quest2().start();
    rig.sim.inject(Fault::result(Call::PassthroughStartFB, XrResult::ERROR_RUNTIME_FAILURE));
    rig.xr.set_passthrough(true);
    assert!(!rig.frame().see_through);
    assert_eq!(rig.sim.last_frame().unwrap().layers.len(), 1);
}
