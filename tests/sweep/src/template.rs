//! What the templates of `cargo xr new` show: something red to pick up, and a sign on a layer.

use anyhow::{Context, Result, ensure};
use xr_launch::Playtest;
use xr_launch::xr_sim::{Button, Hand, Pose, Shape};

const LIFTED: [f32; 3] = [-0.2, 1.5, -0.5];

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 100 && red / 2 > green.max(blue)
}

/// The sign must have its text, and the red thing at `stand` must follow a hand that squeezes it.
pub fn check(game: &mut Playtest, stand: [f32; 3]) -> Result<()> {
    // First, since picking something up may draw the sign again.
    game.step(2)?;
    check_sign(game)?;
    ensure!(is_red(game.color_toward(stand)?), "nothing red is on the stand");
    game.sim.set_pose(Hand::Right, Pose::at(stand));
    game.sim.press(Hand::Right, Button::Squeeze);
    game.step(3)?;
    game.sim.set_pose(Hand::Right, Pose::at(LIFTED));
    game.step(3)?;
    ensure!(!is_red(game.color_toward(stand)?), "the red thing was not picked up");
    // The hand may cover its middle.
    let top = [LIFTED[0], LIFTED[1] + 0.035, LIFTED[2]];
    let is_held = is_red(game.color_toward(LIFTED)?) || is_red(game.color_toward(top)?);
    ensure!(is_held, "the red thing is not in the hand");
    Ok(())
}

/// A layer that was not drawn again after a loss is missing, or of one colour.
fn check_sign(game: &Playtest) -> Result<()> {
    let layers = game.sim.last_frame().context("no frame")?.layers;
    let sign = layers.iter().find_map(|layer| match layer.shape {
        Shape::Quad { pose, size, .. } => Some((layer.origin? * pose, size)),
        _ => None,
    });
    let (pose, [width, height]) = sign.context("the frame has no sign")?;
    let eye = game.sim.picture(0)?;
    let shares = || (-40..=40).map(|step| step as f32 / 100.0);
    let points = shares().flat_map(|x| shares().map(move |y| [x * width, y * height, 0.0]));
    let greens: Vec<_> =
        points.filter_map(|at| Some(eye.color_toward(pose.transform_point(at))?[1])).collect();
    let has_text = greens.iter().any(|&it| it > 180) && greens.iter().any(|&it| it < 80);
    ensure!(has_text, "the sign has no light text on a dark ground");
    Ok(())
}

/// The red thing must be where it belongs for a head that is further to the right in each round.
#[cfg(target_os = "linux")]
pub fn check_on_monado(run: &mut crate::monado::Run, round: u32, stand: [f32; 3]) -> Result<()> {
    use crate::monado::{EYE_OFFSETS, right_tangent};

    let head = [0.08 * round as f32 - 0.2, stand[1], 0.0];
    run.monado.devices(|devices| devices.head.position = head)?;
    run.wait_to_see(|picture, eye| {
        let tangent = (stand[0] - head[0] - EYE_OFFSETS[eye]) / -stand[2];
        let x = (0.5 + 0.5 * tangent / right_tangent()) * picture.width() as f32;
        let [red, green, blue, _] = picture[(x as u32, picture.height() / 2)].0;
        ensure!(is_red([red, green, blue]), "eye {eye} sees {:?}", [red, green, blue]);
        Ok(())
    })
}

/// Writes the sweep for the template that is linked as `my_game`. `stand` is where its red thing
/// starts, and the items are those of [`Game`](crate::Game).
#[macro_export]
macro_rules! template_tests {
    (stand = $stand:expr; $($items:tt)*) => {
        struct Template;

        impl $crate::Game for Template {
            $($items)*

            fn run(launch: xr_launch::Launch, flags: Self::Flags) -> anyhow::Result<()> {
                my_game::run(launch, flags)
            }

            fn check(game: &mut xr_launch::Playtest) -> anyhow::Result<()> {
                $crate::template::check(game, $stand)
            }

            #[cfg(target_os = "linux")]
            fn check_on_monado(run: &mut $crate::monado::Run, round: u32) -> anyhow::Result<()> {
                $crate::template::check_on_monado(run, round, $stand)
            }
        }

        $crate::tests!(Template);
    };
}
