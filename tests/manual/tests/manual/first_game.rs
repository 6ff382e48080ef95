//! The code of docs/first-game.md, played on the simulator.

use xr_ecs::prelude::*;
use xr_host::{Game, Setup};
use xr_interface::{Hand, Vibration};
use xr_sim::Button;

first_game_a_test!();

fn with_input(setup: &mut Setup) -> anyhow::Result<Game> {
    setup.declare_actions(include_str!(
        "../../../../crates/cargo-xr/templates/reference/actions.toml"
    ))?;
    let mut game = Game::new(setup)?;
    first_game_input!();
    first_game_input_2!();
    Ok(game)
}

#[test]
fn the_trigger_vibrates_its_controller() -> anyhow::Result<()> {
    let mut game = Playtest::start(|launch, options| xr_host::run(launch, options, with_input))?;
    assert_eq!(game.sim.take_haptics().len(), 0);
    game.sim.press(xr_sim::Hand::Left, Button::Trigger);
    game.step(3)?;
    assert_eq!(game.sim.take_haptics().len(), 1);
    game.quit()
}

mod model {
    use std::{io, sync::Arc};

    first_game_a_model!();

    /// A green triangle 300 units high, in place of the fox.
    const GLTF: &str = r#"{
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0 } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [-100, 0, 0], "max": [100, 300, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": "data:application/octet-stream;base64,AADIwgAAAAAAAAAAAADIQgAAAAAAAAAAAAAAAAAAlkMAAAAA" }]
    }"#;

    #[test]
    fn a_packed_model_is_shown_at_its_scale_also_after_a_lost_runtime() -> anyhow::Result<()> {
        let mut game = xr_launch::Playtest::start(|mut launch: Launch, options| {
            launch.read_packed = Arc::new(|path| match path.to_str() {
                Some("assets/Fox.glb") => Ok(GLTF.into()),
                _ => Err(io::ErrorKind::NotFound.into()),
            });
            run(launch, options)
        })?;
        for is_lost in [false, true] {
            if is_lost {
                game.sim.kill_runtime(xr_sim::Loss::Sudden);
                game.sim.start_runtime();
            }
            game.step_until_shown()?;
            for (x, is_inside) in [(0.0, true), (1.0, false)] {
                let [red, green, blue] = game.color_toward([x, 1.5, -2.0])?;
                assert_eq!(green / 2 > red.max(blue), is_inside, "{x}: {red} {green} {blue}");
            }
        }
        game.quit()
    }
}
