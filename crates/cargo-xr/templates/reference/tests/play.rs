//! Plays the game on a simulated headset, a frame at a time, and looks at what the eyes see.

use xr_launch::Playtest;
use xr_launch::xr_sim::{Button, Hand, Pose};

const STAND: [f32; 3] = [0.0, 1.2, -0.6];
const LIFTED: [f32; 3] = [-0.2, 1.5, -0.5];
const OVER_THE_POOL: [f32; 3] = [0.0, 0.12, -2.8];

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 100 && red / 2 > green.max(blue)
}

#[test]
fn a_ball_is_picked_up_dropped_in_the_pool_and_put_back() -> anyhow::Result<()> {
    let mut game = Playtest::start(my_game::run)?;
    game.sim.set_pose(Hand::Right, Pose::at(STAND));
    game.sim.press(Hand::Right, Button::Squeeze);
    game.step(2)?;
    game.sim.set_pose(Hand::Right, Pose::at(LIFTED));
    game.step(2)?;
    assert!(is_red(game.color_toward(LIFTED)?), "the ball is in the hand");
    assert!(!is_red(game.color_toward(STAND)?), "and has left its stand");

    let sign = |game: &Playtest| -> anyhow::Result<Vec<_>> {
        let left_eye = game.sim.picture(0)?;
        Ok((-80..80).map(|x| left_eye.color_toward([x as f32 / 100.0, 2.0, -4.0])).collect())
    };
    let no_score = sign(&game)?;
    game.sim.set_pose(Hand::Right, Pose::at(OVER_THE_POOL));
    game.step(2)?;
    game.sim.release(Hand::Right, Button::Squeeze);
    game.step(10)?;
    assert_ne!(sign(&game)?, no_score, "the sign counts the ball");

    game.sim.press(Hand::Right, Button::Primary);
    game.step(3)?;
    assert!(is_red(game.color_toward(STAND)?), "the ball is back");
    assert_eq!(sign(&game)?, no_score);
    game.quit()
}
