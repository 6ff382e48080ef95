//! Plays the game on a simulated headset, and looks at what the player would see.

use xr_launch::Playtest;
use xr_launch::xr_sim::{Button, Hand, Loss, Pose};

const CUBE: [f32; 3] = [0.0, 1.25, -0.5];
const LIFTED: [f32; 3] = [0.3, 1.5, -0.5];
/// The bar of the sign's A.
const LETTER: [f32; 3] = [0.08, 1.8, -2.0];

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && green < 80 && blue < 80
}

fn is_yellow([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && green > 150 && blue < 80
}

#[test]
fn the_cube_is_picked_up_and_the_sign_lights() -> anyhow::Result<()> {
    let mut game = Playtest::start(my_game::run)?;
    game.sim.set_pose(Hand::Right, Pose::at([0.1, 1.25, -0.5]));
    game.step(3)?;
    assert!(is_red(game.color_toward(CUBE)?));
    assert!(!is_yellow(game.color_toward(LETTER)?));

    game.sim.press(Hand::Right, Button::Squeeze);
    game.step(3)?;
    game.sim.set_pose(Hand::Right, Pose::at([0.4, 1.5, -0.5]));
    game.step(3)?;
    assert!(is_red(game.color_toward(LIFTED)?) && !is_red(game.color_toward(CUBE)?));
    assert!(is_yellow(game.color_toward(LETTER)?));

    // The game carries on in a new session, with the cube where it was.
    game.sim.lose_session(Loss::Sudden);
    game.step(10)?;
    assert!(is_red(game.color_toward(LIFTED)?));
    game.quit()
}
