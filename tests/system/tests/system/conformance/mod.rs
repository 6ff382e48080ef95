//! One set of raw OpenXR tests for both the simulator and Monado, so that the simulator cannot
//! drift into agreeing only with our own backend.
//!
//! Two rules are left to the simulator's own tests, because Monado 25 does otherwise: it makes an
//! action space for a subaction path that was not declared, and a sync of no sets leaves its
//! actions active.

/// Runs each named function of this module on both runtimes.
macro_rules! on_both_runtimes {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn on_the_simulator() {
                crate::conformance::on_the_simulator(super::$test);
            }

            #[cfg(target_os = "linux")]
            #[test]
            #[ignore = "needs the lab: cargo xtask test --all"]
            fn on_monado() -> anyhow::Result<()> {
                crate::conformance::on_monado(super::$test)
            }
        }
    )*};
}

mod frames;
mod input;
mod session;
mod spaces;

use std::fmt::Debug;

use xr_raw::{Client, Graphics, XrResult, xr};
use xr_sim::{Button, Device, Hand, Headset, Pose, Simulator};

const COLOR: ash::vk::Format = ash::vk::Format::R8G8B8A8_SRGB;
const STEREO: xr::ViewConfigurationType = xr::ViewConfigurationType::PRIMARY_STEREO;

/// What a test can make the user do. Both runtimes have Index controllers.
#[derive(Clone, Copy)]
struct User {
    head: [f32; 3],
    right_hand: [f32; 3],
    triggers: [f32; 2],
    right_stick: [f32; 2],
}

impl Default for User {
    fn default() -> Self {
        let (head, right_hand) = ([0.0, 1.6, 0.0], [0.2, 1.3, -0.5]);
        Self { head, right_hand, triggers: [0.0; 2], right_stick: [0.0; 2] }
    }
}

struct Runtime<'a> {
    entry_point: xr::pfn::GetInstanceProcAddr,
    simulator: Option<&'a Simulator>,
    act: &'a mut dyn FnMut(User),
}

impl Runtime<'_> {
    fn client(&self) -> Client {
        Client::new(self.entry_point)
    }

    /// A client whose session has not begun.
    fn opened(&self, extensions: &[&str]) -> Client {
        let mut client = self.client();
        client.open(Graphics::Real, extensions);
        client
    }

    fn focused(&self, extensions: &[&str]) -> Client {
        let mut client = self.opened(extensions);
        client.start();
        client
    }

    /// Asserts on the error of a call that broke a rule, and that the simulator kept it.
    #[track_caller]
    fn refuses(&self, answer: impl Answer, expected: XrResult) {
        assert_eq!(answer.result(), expected);
        if let Some(simulator) = self.simulator {
            let kept: Vec<_> = simulator.take_violations().iter().map(|it| it.result).collect();
            assert_eq!(kept, [expected]);
        }
    }

    /// Acts, then runs frames until `probe` gives `expected`. Monado's devices take a moment.
    #[track_caller]
    fn expect_after<T: PartialEq + Debug>(
        &mut self,
        user: User,
        client: &Client,
        expected: T,
        mut probe: impl FnMut(xr::Time) -> T,
    ) {
        (self.act)(user);
        let mut seen = probe(client.empty_frame());
        for _ in 0..200 {
            if seen == expected {
                return;
            }
            seen = probe(client.empty_frame());
        }
        assert_eq!(seen, expected);
    }
}

trait Answer {
    fn result(self) -> XrResult;
}

impl Answer for XrResult {
    fn result(self) -> XrResult {
        self
    }
}

impl<T> Answer for Result<T, XrResult> {
    fn result(self) -> XrResult {
        self.err().unwrap_or(XrResult::SUCCESS)
    }
}

fn millimetres(pose: xr::Posef) -> [i32; 3] {
    [pose.position.x, pose.position.y, pose.position.z].map(|metres| (metres * 1e3).round() as i32)
}

fn on_the_simulator(test: fn(&mut Runtime)) {
    let sim = Simulator::new(Headset::index());
    let act = &mut |user: User| {
        let at = |position| Pose { position, ..Pose::IDENTITY };
        sim.set_pose(Device::Head, at(user.head));
        sim.set_pose(Hand::Right, at(user.right_hand));
        sim.set_value(Hand::Left, Button::Trigger, user.triggers[0]);
        sim.set_value(Hand::Right, Button::Trigger, user.triggers[1]);
        sim.set_thumbstick(Hand::Right, user.right_stick);
    };
    test(&mut Runtime { entry_point: sim.entry_point(), simulator: Some(&sim), act });
    sim.assert_no_violations();
}

#[cfg(target_os = "linux")]
fn on_monado(test: fn(&mut Runtime)) -> anyhow::Result<()> {
    xr_lab::with_monado(Default::default(), |monado| {
        // SAFETY: this process runs one test, and no other thread of it reads the environment. The
        // loader is Khronos's, and stays open until the test is over.
        let (_loader, entry_point) = unsafe {
            // The validation layer would answer the broken calls in Monado's place.
            std::env::remove_var("XR_ENABLE_API_LAYERS");
            // The loader's remarks on them would read as findings of validation.
            std::env::set_var("XR_LOADER_DEBUG", "none");
            let loader = libloading::Library::new("libopenxr_loader.so.1")?;
            let entry_point = *loader.get(b"xrGetInstanceProcAddr")?;
            (loader, entry_point)
        };
        let act = &mut |user: User| {
            let change = |devices: &mut xr_lab::Devices| {
                devices.head = xr_lab::Pose::at(user.head);
                devices.right.pose = xr_lab::Pose::at(user.right_hand);
                [devices.left.trigger, devices.right.trigger] = user.triggers;
                devices.right.thumbstick = user.right_stick;
            };
            monado.devices(change).expect("Monado's remote driver listens");
        };
        test(&mut Runtime { entry_point, simulator: None, act });
        Ok(())
    })
}
