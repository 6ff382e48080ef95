//! What only a simulator can do, driven through raw OpenXR. What any runtime must do is checked,
//! against Monado too, by the workspace's conformance tests.
#![allow(clippy::needless_update, reason = "`new!` zeroes whichever fields are left")]

mod allocation;
mod callbacks;
mod conformance;
mod custom;
#[cfg(windows)]
mod d3d12;
mod extensions;
mod faults;
mod headsets;
mod input;
mod lifecycle;
mod pictures;
mod recordings;
mod registry;
mod runtimes;
mod strictness;
mod tracking;
mod vulkan;

use xr_raw::{Client, Graphics, xr};
use xr_sim::{Headset, Simulator};

const COLOR: ash::vk::Format = ash::vk::Format::R8G8B8A8_SRGB;
const STEREO: xr::ViewConfigurationType = xr::ViewConfigurationType::PRIMARY_STEREO;

/// A session that has not begun, with no GPU.
fn opened(headset: Headset, extensions: &[&str]) -> (Simulator, Client) {
    let sim = Simulator::without_gpu(headset);
    let mut client = Client::new(sim.entry_point());
    client.open(Graphics::MadeUp, extensions);
    (sim, client)
}

/// A focused session with no GPU.
fn focused(headset: Headset, extensions: &[&str]) -> (Simulator, Client) {
    let (sim, mut client) = opened(headset, extensions);
    client.start();
    client.states.clear();
    (sim, client)
}

/// Asserts that there has been exactly one violation since the last look, and what it says.
#[track_caller]
fn expect_violation(sim: &Simulator, words: &str) {
    let violations = sim.take_violations();
    assert!(
        matches!(&violations[..], [only] if only.to_string().contains(words)),
        "wanted one violation with {words:?}, got {violations:#?}"
    );
}

#[track_caller]
fn assert_at(pose: xr::Posef, expected: [f32; 3]) {
    let found = [pose.position.x, pose.position.y, pose.position.z];
    let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4);
    assert!(near, "{found:?} is not {expected:?}");
}
