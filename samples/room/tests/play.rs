//! Plays the game with bare hands in the simulator's furnished room, and looks at what the eyes see.

use std::path::Path;

use anyhow::{Context, Result};
use xr_lab::picture::{self, RgbaImage};
use xr_launch::Playtest;
use xr_launch::xr_sim::{Button, Device, Hand, Headset, Pose, Room};

/// A bare hand's aim starts at its index knuckle, which is about this far from the palm.
const KNUCKLE: [f32; 3] = [-0.02, 0.0, -0.03];
const OUT_OF_SIGHT: [f32; 3] = [0.0, 1.0, 1.0];
const TABLE_TOP: f32 = 0.75;

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 90 && red / 2 > green.max(blue) && green.abs_diff(blue) < 20
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > 80 && green as f32 > 1.4 * red.max(blue) as f32
}

fn start(folder: &Path, room: &Room) -> Result<Playtest> {
    start_on(Headset::quest3(), folder, room)
}

fn start_on(preset: Headset, folder: &Path, room: &Room) -> Result<Playtest> {
    let [headset, save] =
        ["headset.toml", "target.txt"].map(|it| folder.join(it).display().to_string());
    std::fs::write(&headset, preset.scaled(0.25).to_toml()?)?;
    let flags = ["--validate", "--headset", &headset, "--save", &save];
    let mut game = Playtest::start_with(flags, room::run)?;
    game.sim.set_room(room);
    for hand in [Hand::Left, Hand::Right] {
        game.sim.set_bare(hand, true);
        game.sim.set_pose(hand, Pose::at(OUT_OF_SIGHT));
    }
    game.step(10)?;
    Ok(game)
}

/// Shoots from a pose, and then takes the hand out of sight.
fn shoot(game: &mut Playtest, from: Pose) -> Result<()> {
    game.sim.set_pose(Hand::Right, from * Pose::at(KNUCKLE).inverse());
    game.step(1)?;
    game.sim.press(Hand::Right, Button::Trigger);
    game.step(1)?;
    game.sim.release(Hand::Right, Button::Trigger);
    game.sim.set_pose(Hand::Right, Pose::at(OUT_OF_SIGHT));
    Ok(())
}

fn left_eye(game: &Playtest) -> Result<RgbaImage> {
    let eye = game.sim.picture(0)?;
    let rgba = eye.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]);
    RgbaImage::from_vec(eye.width, eye.height, rgba.collect()).context("a picture's size")
}

/// Where the ball is in the left eye's picture, on every third frame.
fn watch(game: &mut Playtest, looks: usize) -> Result<Vec<Option<[f32; 2]>>> {
    let look = |_| {
        game.step(3)?;
        Ok(picture::find(&left_eye(game)?, is_red).map(|ball| ball.centre))
    };
    (0..looks).map(look).collect()
}

#[test]
fn a_ball_bounces_off_the_table_and_off_a_wall() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut game = start(folder.path(), &Room::furnished())?;
    shoot(&mut game, Pose::at([0.3, 1.5, -1.2]).facing(0.0, -90f32.to_radians()))?;
    let rows: Vec<_> =
        watch(&mut game, 10)?.into_iter().map(|it| it.expect("it is seen")[1]).collect();
    let lowest = rows.iter().copied().fold(0.0, f32::max);
    let eye = game.sim.picture(0)?;
    let [_, table_row] = eye.project([0.3, TABLE_TOP, -1.2]).context("the table is in view")?;
    assert!(
        lowest < table_row as f32 && lowest > table_row as f32 - 25.0,
        "{rows:?}, {table_row:?}"
    );
    assert!(rows[9] < lowest - 30.0, "it has not come back up: {rows:?}");
    game.quit()?;

    let mut game = start(folder.path(), &Room::furnished())?;
    game.sim.set_pose(Device::Head, Pose::at([-1.5, 1.6, 0.0]));
    shoot(&mut game, Pose::at([-1.5, 1.9, -1.5]).facing(90f32.to_radians(), 0.0))?;
    let columns: Vec<_> =
        watch(&mut game, 9)?.into_iter().map(|it| it.expect("it is seen")[0]).collect();
    assert!(columns[3] < columns[0] - 20.0 && columns[8] > columns[3] + 20.0, "{columns:?}");
    game.quit()
}

#[test]
fn a_ball_that_flies_under_the_table_is_hidden_by_it() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut bare = Room::furnished();
    bare.furniture.clear();
    let mut seen = Vec::new();
    for room in [Room::furnished(), bare] {
        let mut game = start(folder.path(), &room)?;
        game.sim.set_pose(Device::Head, Pose::at([0.0, 1.6, 0.0]).facing(0.0, -0.6));
        shoot(&mut game, Pose::at([0.3, 0.6, -0.6]).facing(0.0, 0.3))?;
        seen.push(watch(&mut game, 6)?.iter().map(Option::is_some).collect::<Vec<_>>());
        game.quit()?;
    }
    assert!(seen[0][0] && !seen[0][5] && !seen[1].contains(&false), "{seen:?}");
    Ok(())
}

#[test]
fn the_target_is_where_it_was_put_after_a_restart() -> Result<()> {
    const START: [f32; 3] = [-0.25, 1.25, -0.6];
    const PLACED: [f32; 3] = [0.35, TABLE_TOP + 0.08, -1.2];
    let folder = tempfile::tempdir()?;
    let mut game = start(folder.path(), &Room::furnished())?;
    assert!(is_green(game.color_toward(START)?));
    for place in [[0.0, 1.5, -1.0], PLACED] {
        let from = game.sim.persisted_anchors().first().copied().unwrap_or(Pose::at(START));
        game.sim.set_pose(Hand::Left, from);
        game.step(1)?;
        game.sim.press(Hand::Left, Button::Squeeze);
        game.step(2)?;
        game.sim.set_pose(Hand::Left, Pose::at(place));
        game.step(2)?;
        game.sim.release(Hand::Left, Button::Squeeze);
        game.step(25)?;
    }
    assert_eq!(game.sim.persisted_anchors().len(), 1, "the first place is erased");
    game.quit()?;

    let mut game = start(folder.path(), &Room::furnished())?;
    // The user stands elsewhere, and the runtime's space starts there.
    game.sim.set_pose(Device::Head, Pose::at([-0.4, 1.5, 0.2]).facing(-0.3, -0.35));
    game.sim.recenter();
    game.sim.set_pose(Hand::Left, Pose::at([-0.5, 1.25, -0.2]).facing(-0.5, 0.3));
    shoot(&mut game, Pose::at([-0.2, 1.3, -0.3]).facing(-0.1, 0.1))?;
    game.sim.set_pose(Hand::Right, Pose::at([-0.1, 1.15, -0.15]).facing(0.0, 0.3));
    game.step(14)?;
    picture::keep(&left_eye(&game)?, "room")?;
    assert!(is_green(game.color_toward(PLACED)?) && !is_green(game.color_toward(START)?));
    game.quit()
}

#[test]
fn a_controller_is_the_runtimes_model_whose_button_moves() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut game = start_on(Headset::steamvr(), folder.path(), &Room::furnished())?;
    game.sim.set_bare(Hand::Right, false);
    game.sim.set_pose(Hand::Right, Pose::at([0.0, 1.6, -0.2]).facing(1.57, 0.0));
    let is_yellow = |[red, green, blue]: [u8; 3]| red > 150 && green > 150 && blue < 110;
    let buttons = |game: &Playtest| anyhow::Ok(picture::find(&left_eye(game)?, is_yellow));
    game.step_until("the model is drawn", |sim| {
        sim.picture(0).is_ok_and(|eye| eye.pixels.iter().copied().any(is_yellow))
    })?;
    picture::keep(&left_eye(&game)?, "room-controller")?;
    let resting = buttons(&game)?.context("no buttons")?;
    game.sim.press(Hand::Right, Button::Primary);
    game.step(2)?;
    assert!(buttons(&game)?.context("no buttons")?.centre[1] > resting.centre[1] + 2.0);
    game.quit()
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn on_adreno_the_eyes_stay_in_tiles() -> anyhow::Result<()> {
    let run = xr_lab::adreno::run(env!("CARGO_BIN_EXE_room"), &[])?;
    // The runtime's models are loaded during play. They are unlit: as they are, and mirrored.
    assert!(
        run.report["late_pipelines"].as_u64().is_some_and(|count| count <= 2),
        "{}",
        run.report
    );
    run.ensure_eyes_stay_in_tiles(false)
}
