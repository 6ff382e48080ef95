//! Both engines under a hostile runtime, on every preset.

use anyhow::Result;
use xr_launch::{NoFlags, Playtest};

#[test]
fn wgpu_engine_outlasts_a_hostile_runtime_on_every_preset() -> Result<()> {
    Playtest::stress(wgpu_engine::run, 600..609)
}

#[test]
fn raw_ash_outlasts_a_hostile_runtime_on_every_preset() -> Result<()> {
    Playtest::stress(|launch, _: NoFlags| raw_ash::run(&launch), 700..709)
}
