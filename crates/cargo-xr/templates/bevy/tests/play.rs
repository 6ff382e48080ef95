//! Plays the game on a simulated headset, a frame at a time, and looks at its world and its pictures.

use bevy::prelude::Text;
use xr_bevy::Playtest;
use xr_launch::xr_sim::{Button, Hand, Pose};

const STAND: [f32; 3] = [0.0, 1.2, -0.6];
const OVER_THE_POOL: [f32; 3] = [0.0, 0.12, -2.8];

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 100 && red / 2 > green.max(blue)
}

fn sign(game: &mut Playtest) -> anyhow::Result<String> {
    let world = game.app.world_mut();
    Ok(world.query::<&Text>().single(world)?.0.clone())
}

#[test]
fn a_ball_is_picked_up_dropped_in_the_pool_and_put_back() -> anyhow::Result<()> {
    let mut game = Playtest::start(my_game::app)?;
    game.sim.set_pose(Hand::Right, Pose::at(STAND));
    game.sim.press(Hand::Right, Button::Squeeze);
    game.step(2)?;
    game.sim.set_pose(Hand::Right, Pose::at(OVER_THE_POOL));
    game.step(2)?;
    assert!(!is_red(game.color_toward(STAND)?), "the ball has left its stand");

    game.sim.release(Hand::Right, Button::Squeeze);
    game.step(10)?;
    assert!(sign(&mut game)?.ends_with("1 of 3"));

    game.sim.press(Hand::Right, Button::Primary);
    game.step(2)?;
    assert!(is_red(game.color_toward(STAND)?), "the ball is back");
    assert!(sign(&mut game)?.ends_with("0 of 3"));
    game.quit()
}
