//! What surrounds each block of the manual that is compiled and not run.

#![expect(dead_code, unused_variables, reason = "these are only compiled")]

use std::{ffi::CStr, sync::Arc, time::Instant};

use anyhow::Result;
use ash::vk;
use rpi::{
    FrameOptions, InputKind, PassRegistry, PassType, Pipeline, PipelineCache, Renderer, Scene,
    Scope, Settings, Work,
};
use xr_ecs::{
    Ballistic, Bounds, Rig, StandardControls, WorldPose, XRFrame, XRSystems, bevy_ecs::prelude::*,
};
use xr_interface::*;
use xr_sim::{Call, Fault, Recording, Simulator, XrResult};

type XR = dyn XRSystemInterface;

fn frame(xr: &XR, hand: SpaceId, grab: Action<f32>) -> Result<()> {
    let simulate = |_, _, _| {};
    fn draw(_: &ViewTarget, _: &[View]) {}
    readme_in_your_engine!();
    Ok(())
}

fn entry_point() -> Result<()> {
    mod engine {
        pub(super) fn run(_: Option<std::sync::Arc<super::XR>>) -> anyhow::Result<()> {
            Ok(())
        }
    }
    integration_the_entry_point!()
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

struct Painter(Vec<ImageChain>);

impl Painter {
    fn new(_: &XR) -> Result<Self> {
        Ok(Self(Vec::new()))
    }

    fn release_retired(&mut self) {}

    fn paint(&mut self, _: &AcquiredImage, _: &View) -> Result<()> {
        Ok(())
    }
}

fn vulkan_loop(xr: &XR, mut painter: Painter) -> Result<()> {
    integration_the_loop!();
    Ok(())
}

struct Overlay;

impl Overlay {
    fn new(_placement: u32) -> Self {
        Self
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl openxr_common::Extension for Overlay {
    fn names(&self) -> &[&'static CStr] {
        &[]
    }
}

fn extension(registry: &mut xr_core::Registry, placement: u32) {
    integration_an_extension_of_your_own!();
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

fn rendering(
    xr: &XR,
    (device, mut encoder): (rhi::Device, rhi::Encoder),
    scene: Scene,
    camera: View,
    options_with_window: FrameOptions,
) -> Result<()> {
    pipelines_pipelines!();
    Ok(())
}

fn own_pass(registry: &mut PassRegistry) {
    const SHADER: &str = "";
    struct Negative(rhi::Shader, PipelineCache);
    impl rpi::Pass for Negative {}
    pipelines_your_own_passes!();
}

fn faults_and_replay(sim: &Simulator, depth: u64) -> Result<()> {
    testing_faults!();
    testing_record_and_replay!();
    Ok(())
}
