use std::fs;
use std::time::Duration;

use anyhow::Result;
use xr_lab::{Monado, PATIENCE, Process, validation};
use xr_sim::{Hand, Headset, Loss, Simulator};

use crate::support::{AWKWARD, assert_refused, cargo_xr};

/// The headset that `info` finds on `sim`, and what it prints.
fn probe(sim: &Simulator, patience: Duration) -> (Result<Headset>, String) {
    let mut printed = Vec::new();
    // SAFETY: the simulator outlives the call.
    let headset = unsafe { cargo_xr::info::probe(sim.entry_point(), patience, &mut printed) };
    sim.assert_no_violations();
    assert_eq!(sim.live_handles(), Default::default());
    (headset, String::from_utf8(printed).unwrap())
}

#[track_caller]
fn assert_close(found: &[f32], given: &[f32]) {
    let is_close = found.iter().zip(given).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_close && found.len() == given.len(), "{found:?} is not {given:?}");
}

fn corners(view: &xr_sim::View) -> Vec<f32> {
    let mesh = view.hidden.hidden_mesh(view.fov);
    mesh.indices.iter().flat_map(|&index| mesh.vertices[index as usize]).collect()
}

#[test]
fn each_simulated_headset_comes_back_from_its_saved_file() -> Result<()> {
    for preset in Headset::preset_names() {
        let mut given = Headset::load(preset)?;
        given.name = AWKWARD.into();
        let (found, printed) = probe(&Simulator::new(given.clone()), PATIENCE);
        let saved = Headset::parse(&found?.to_toml()?, preset)?;

        let [width, height] = given.views[0].size;
        for fact in [AWKWARD, "XR_KHR_vulkan_enable2", &format!("{width} x {height}"), "Srgb"] {
            assert!(printed.contains(fact), "{fact} is not in {printed}");
        }
        assert_eq!((&saved.name, &saved.blend_modes), (&given.name, &given.blend_modes));
        assert_eq!((saved.stage, saved.play_area), (given.stage, given.play_area));
        assert_eq!(saved.controllers[0], given.controllers[0]);
        assert_eq!(saved.color_formats, given.color_formats);
        // Which depth formats there are is also up to the GPU.
        assert_eq!(saved.depth_formats.first(), given.depth_formats.first());

        let offers = |name: &str| given.extensions.iter().any(|it| it == name);
        let rates =
            if offers("XR_FB_display_refresh_rate") { given.refresh_rates.len() } else { 1 };
        assert_eq!(saved.refresh_rates, given.refresh_rates[..rates]);
        let is_here = |name: &&String| !name.contains("D3D12") && !name.contains("convert");
        assert!(given.extensions.iter().filter(is_here).all(|it| saved.extensions.contains(it)));
        assert!(saved.extensions.iter().all(|it| offers(it)));

        assert_eq!(saved.views.len(), given.views.len());
        for (saved, given) in saved.views.iter().zip(&given.views) {
            assert_eq!((saved.size, saved.max_size), (given.size, given.max_size));
            assert_close(&saved.fov.tangents(), &given.fov.tangents());
            assert_close(&saved.pose.position, &given.pose.position);
            assert_close(&saved.pose.orientation, &given.pose.orientation);
            if offers("XR_KHR_visibility_mask") {
                assert_close(&corners(saved), &corners(given));
            }
        }
    }
    Ok(())
}

#[test]
fn what_is_missing_is_named_after_what_is_known() -> Result<()> {
    let complaint = |change: fn(&Simulator)| {
        let sim = Simulator::new(Headset::quest2());
        change(&sim);
        let (headset, printed) = probe(&sim, Duration::ZERO);
        (headset.unwrap_err().to_string(), printed)
    };
    let (error, printed) = complaint(|sim| sim.kill_runtime(Loss::Sudden));
    assert!(error.contains("Start your headset's software") && printed.is_empty(), "{error}");
    let (error, printed) = complaint(|sim| sim.unplug(Loss::Sudden));
    assert!(error.contains("sees no headset") && printed.contains("XR_KHR_"), "{error}");
    let (error, printed) = complaint(|sim| sim.hold_idle(true));
    assert!(error.contains("put it on") && printed.contains("Quest 2"), "{error}");

    let sim = Simulator::new(Headset::quest2());
    sim.set_connected(Hand::Left, false);
    sim.set_connected(Hand::Right, false);
    assert_eq!(
        probe(&sim, PATIENCE).0?.controllers,
        ["/interaction_profiles/khr/simple_controller"]
    );
    Ok(())
}

#[test]
fn a_file_is_never_overwritten_and_a_missing_loader_is_named() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("mine.toml"), "mine")?;
    assert_refused(
        &mut cargo_xr(folder.path(), &["info", "--save", "mine.toml"]),
        "already exists",
    );
    assert_eq!(fs::read_to_string(folder.path().join("mine.toml"))?, "mine");

    let words = ["info", "--loader", "missing", "--save", "new.toml"];
    assert_refused(&mut cargo_xr(folder.path(), &words), "cannot open the OpenXR loader");
    assert!(!folder.path().join("new.toml").exists());
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn monado_becomes_a_simulated_headset_and_is_missed_when_it_is_gone() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("my headset.toml");
    let mut monado = Monado::start(Default::default())?;
    let mut info = monado.command(env!("CARGO_BIN_EXE_cargo-xr"));
    let printed =
        Process::run(info.args(["info", "--save"]).arg(&file).envs(validation::environment()))?;
    validation::ensure_clean(&printed)?;
    assert!(printed.contains("Monado") && printed.contains("XR_MND_headless"), "{printed}");

    let saved = Headset::load(&file)?;
    assert_eq!(saved.controllers[0], "/interaction_profiles/valve/index_controller");
    let [left, right] = &saved.views[..] else { panic!("{saved:?}") };
    assert!((0.05..0.08).contains(&(right.pose.position[0] - left.pose.position[0])));
    let again = probe(&Simulator::new(saved.clone()), PATIENCE).0?;
    assert_close(&again.views[0].fov.tangents(), &left.fov.tangents());

    monado.kill();
    let mut info = monado.command(env!("CARGO_BIN_EXE_cargo-xr"));
    assert_refused(info.arg("info"), "no OpenXR runtime answers");
    assert_refused(info.env("XR_RUNTIME_JSON", folder.path().join("none.json")), "XR_RUNTIME_JSON");
    Ok(())
}
