//! The test that docs/testing.md shows, and the little game that it tests.

testing_a_first_test!();

/// A red paddle in the right hand, which vibrates when its trigger is pulled.
pub(crate) mod my_game {
    use std::{sync::Arc, time::Duration};

    use anyhow::{Context, Result};
    use xr_ecs::HandControls;
    use xr_host::{App, Launch, Options, Setup, Tick};
    use xr_interface::{
        Hand, LayerAnchor, LayerPlacement, LayerShape, Pose, Vibration, XRSystemInterface,
    };

    struct Paddle(Arc<dyn XRSystemInterface>, HandControls);

    pub(crate) fn run(launch: Launch, options: Options) -> Result<()> {
        xr_host::run(launch, options, Paddle::new)
    }

    impl Paddle {
        fn new(setup: &mut Setup) -> Result<Self> {
            let xr = setup.xr().cloned().context("this game needs XR")?;
            let hand = *setup.controls.hand(Hand::Right);
            let mut paddle =
                LayerPlacement::new(LayerShape::Quad { size: [0.1; 2] }, Pose::IDENTITY);
            paddle.anchor =
                LayerAnchor::Space(xr.create_space(hand.grip.context("no grip")?.into())?);
            setup.add_layer(paddle, rpi::Texture::srgb([1, 1], vec![255, 0, 0, 255])?)?;
            Ok(Self(xr, hand))
        }
    }

    impl App for Paddle {
        fn update(&mut self, tick: &Tick, _: &mut rpi::Scene) {
            let Self(xr, HandControls { trigger: Some(trigger), haptic: Some(haptic), .. }) = self
            else {
                return;
            };
            if tick.frame.as_ref().is_some_and(|frame| frame.action(*trigger).just_pressed) {
                xr.vibrate(*haptic, Vibration::new(0.8, Duration::from_millis(30))).unwrap();
            }
        }
    }
}
