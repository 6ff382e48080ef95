//! What surrounds each block of the manual that is compiled and not run.

#![expect(dead_code, unused_variables, reason = "these are only compiled")]

use std::{sync::Arc, time::Instant};

use anyhow::Result;
use ash::vk;
use rpi::{FrameOptions, InputKind, PassRegistry, PassType, PipelineCache, Scope, Work};
use xr_ecs::{
    Ballistic, Bounds, Rig, StandardControls, WorldPose, XRFrame, XRSystems, bevy_ecs::prelude::*,
};
use xr_interface::*;
use xr_sim::{Call, Fault, Recording, Simulator, XrResult};

type XR = dyn XRSystemInterface;

mod launched {
    mod engine {
        pub(super) fn run(
            _: &xr_driver::Launch,
            _: Option<std::sync::Arc<super::super::XR>>,
        ) -> anyhow::Result<()> {
            Ok(())
        }
    }
    integration_the_entry_point!();
}

fn entry_point() -> Result<()> {
    mod engine {
        pub(super) fn run(_: Option<std::sync::Arc<super::XR>>) -> anyhow::Result<()> {
            Ok(())
        }
    }
    integration_the_entry_point_2!()
}

fn vulkan_set_up(
    xr: &XR,
    entry: &ash::Entry,
    instance_info: vk::InstanceCreateInfo,
    device_info: vk::DeviceCreateInfo,
    queue_family: u32,
) -> Result<()> {
    integration_set_up!();
    Ok(())
}

fn actions(xr: &XR, frame: &WaitedFrame) -> Result<()> {
    fn pick_up_near(_: Pose) {}
    actions_declaring_and_reading!();
    Ok(())
}

fn saved_actions(xr: &XR, saved: &std::path::Path) -> Result<()> {
    const ACTIONS: &str = include_str!("../../version-1/actions.toml");
    actions_embedding_and_saving_a_map!();
    Ok(())
}

fn ecs(xr: Arc<XR>, mut world: World, mut schedule: Schedule, frame: &WaitedFrame) -> Result<()> {
    fn my_systems() {}
    actions_xr_ecs!();
    Ok(())
}

fn frame_keys(
    xr: &XR,
    (keys, frames): (&FrameKeys, &FrameHandOver<WaitedFrame>),
    number: u64,
    options: &mut FrameOptions,
) -> Result<()> {
    recovery_frame_keys!();
    Ok(())
}

fn own_pass(registry: &mut PassRegistry) {
    const SHADER: &str = "";
    struct Negative(rhi::Shader, PipelineCache);
    impl rpi::Pass for Negative {}
    pipelines_your_own_passes!();
}

fn hostile_runtime() -> Result<()> {
    use crate::paddle::my_game;
    use xr_launch::Playtest;
    testing_a_hostile_runtime!();
    Ok(())
}

fn own_engine() -> Result<()> {
    use xr_sim::Headset;
    testing_an_engine_of_your_own!();
    Ok(())
}

fn faults_and_replay(sim: &Simulator, depth: u64) -> Result<()> {
    testing_faults!();
    testing_record_and_replay!();
    Ok(())
}

fn room() {
    mixed_reality_the_room!();
}

fn anchors() {
    mixed_reality_anchors!();
}
