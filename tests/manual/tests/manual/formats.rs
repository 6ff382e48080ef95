//! Files as users have stored them. Those in `version-1` are frozen: a change to a reader that makes
//! one of these tests fail breaks users' files, so mend the reader and never the file.

use std::{fs, path::PathBuf};

use anyhow::Result;
use rpi::{PassRegistry, Pipeline};
use xr_interface::{ActionKind, ActionMap, Hand, HandJoint, Pose};
use xr_sim::{BlendMode, Format, Headset, HiddenArea, Recording, Simulator, TakeOff};

use crate::pages;

fn version_1(name: &str) -> PathBuf {
    pages::root().join("tests/manual/version-1").join(name)
}

#[test]
fn an_action_map_of_version_1_keeps_its_meaning() -> Result<()> {
    use ActionKind::{Bool, Float, Haptic, Pose, Vec2};
    let map = xr_core::read_action_map(&version_1("actions.toml"))?;

    let sets: Vec<_> = map.sets.iter().map(|set| (&*set.name, &*set.label, set.priority)).collect();
    assert_eq!(sets, [("gameplay", "Gameplay", 0), ("menu", "menu", 2)]);
    let actions = map.sets.iter().flat_map(|set| &set.actions);
    let kinds: Vec<_> = actions.map(|action| (action.kind, action.users.len())).collect();
    assert_eq!(kinds, [(Float, 2), (Pose, 2), (Vec2, 0), (Haptic, 1), (Bool, 0)]);
    assert_eq!(map.bindings.len(), 8);
    Ok(())
}

#[test]
fn a_headset_of_version_1_keeps_its_meaning() -> Result<()> {
    let headset = Headset::load(version_1("headset.toml"))?;

    assert_eq!((&*headset.name, &*headset.refresh_rates), ("Frozen", &[72.0, 90.0][..]));
    assert_eq!(
        (headset.color_formats[0], headset.depth_formats[0]),
        (Format::Rgba8Srgb, Format::D32Float)
    );
    assert_eq!(
        headset.blend_modes,
        [BlendMode::Opaque, BlendMode::Additive, BlendMode::AlphaBlend]
    );
    assert_eq!((headset.stage, headset.play_area), (false, Some([2.0, 1.5])));
    assert_eq!(headset.take_off, TakeOff::CarryOn);
    let [left, right] = &headset.views[..] else { panic!("expected two views") };
    assert_eq!((left.size, left.max_size, right.max_size), ([100, 110], [200, 220], [4096; 2]));
    assert_eq!((left.fov.left, left.pose.position), (-50f32.to_radians(), [-0.03, 0.0, 0.0]));
    assert!((left.pose.orientation[1] - 2.5f32.to_radians().sin()).abs() < 1e-6);
    assert!(matches!(&right.hidden, HiddenArea::Mesh(mesh) if mesh.indices.len() == 3));
    Ok(())
}

#[test]
fn the_keys_added_to_headsets_of_version_1_keep_their_meaning() -> Result<()> {
    let file = pages::root().join("tests/manual/version-1-additions/headset.toml");
    let headset = Headset::load(file)?;

    assert!(headset.runtime.is_some());
    assert_eq!(headset.color_formats[1], Format::Unknown(12345));
    Ok(())
}

#[test]
fn a_room_of_version_1_keeps_its_meaning_and_a_recording_with_one_opens() -> Result<()> {
    let folder = pages::root().join("tests/manual/version-1-additions");
    let room = xr_sim::Room::load(folder.join("room.toml"))?;

    let mut table = xr_sim::Furniture::new(xr_sim::Label::Table, [0.5, 0.4, -1.0], [1.0, 0.8, 0.6]);
    (table.yaw, table.color) = (30.0, [10, 20, 30]);
    assert_eq!(
        (room.size, &room.furniture[0], room.furniture[1].label),
        ([3.0, 2.5, 6.0], &table, None)
    );
    assert_eq!(Recording::load(folder.join("recording.jsonl"))?.frame_count(), 1);
    Ok(())
}

#[test]
fn a_pipeline_of_version_1_keeps_its_passes() -> Result<()> {
    let plan = Pipeline::load(version_1("pipeline.toml"))?.explain(&PassRegistry::default())?;

    let words: Vec<_> = plan.split([' ', ',', '\n']).collect();
    let passes = [
        "skinning",
        "simulation",
        "shadows",
        "forward",
        "cubes",
        "sky",
        "transparent",
        "particles",
        "tone_mapping",
        "UIPass",
    ];
    let places = passes.map(|pass| words.iter().position(|&word| word == pass));
    assert!(places[0].is_some() && places.is_sorted(), "{plan}");
    Ok(())
}

#[test]
fn a_recording_of_version_1_plays() -> Result<()> {
    let sim = Simulator::without_gpu(Headset::quest2());
    sim.replay(Recording::load(version_1("recording.jsonl"))?);
    let mut engine = xr_launch::Headless::join(&sim)?;
    let actions = engine.xr.declare_actions(&ActionMap::standard())?;
    let trigger = actions.get_for::<f32>("standard/trigger", Hand::Right)?;
    engine.xr.set_hand_tracking(true);

    let before = engine.step()?;
    let after = engine.step()?;

    assert_eq!([&before, &after].map(|frame| frame.action(trigger).value), [0.0, 0.75]);
    assert!(before.views[0].pose.position[1] > 1.5);
    let palm = after.hand(Hand::Left).expect("the left hand was recorded")[HandJoint::Palm];
    assert!(palm.pose.distance(Pose::at([-0.2, 1.3, -0.45])) < 1e-4, "{palm:?}");
    Ok(())
}

#[test]
fn the_examples_of_the_formats_page_open() -> Result<()> {
    let page = fs::read_to_string(pages::root().join("docs/formats.md"))?;
    let examples = [pages::blocks(&page, "toml"), pages::blocks(&page, "json")].concat();
    assert!(examples.len() >= 4);
    for (heading, text) in examples {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, text)?;
        match &*heading {
            "headsets" => _ = Headset::load(&file)?,
            "rooms" => _ = xr_sim::Room::load(&file)?,
            "recordings" => _ = Recording::load(&file)?,
            "action-maps" => _ = xr_core::read_action_map(file.path())?,
            "pipelines" => _ = Pipeline::load(&file)?.explain(&PassRegistry::default())?,
            _ => panic!("no reader is known for the example under {heading}"),
        }
    }
    Ok(())
}
