//! Bevy's device is the driver's, and changes when that does.

use std::sync::Arc;

use bevy::camera::CameraUpdateSystems;
use bevy::ecs::system::RunSystemOnce;
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use bevy::render::RenderStartup;
use bevy::render::render_resource::PipelineCache;
use bevy::render::renderer::{RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue};
use bevy::render::settings::{RenderResources, WgpuSettings};
use bevy::render::sync_world::{MainEntity, RenderEntity};
use xr_driver::{Destination, Launch, Profile};
use xr_interface::ImageUsage;
use xr_wgpu::wgpu30::{Config, Gpu, wgpu};

use super::{Submitter, mirror};
use crate::outcome::Outcome;
use crate::turn::Turn;

/// Tells one GPU device from the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DeviceNumber(u64);

pub(crate) fn default_config(launch: &Launch, outcome: &Outcome) -> Config<DeviceNumber> {
    let mut made = 0;
    let mut config = Config::new(move |_| {
        made += 1;
        Ok(DeviceNumber(made))
    });
    let options = &launch.options;
    config.gpu.api = options.rhi;
    config.gpu.validation = outcome.validation.clone();
    config.gpu.flags &= WgpuSettings::default().instance_flags;
    config.gpu.device = Arc::new(as_bevy_would);
    config.captures = options.capture.is_some();
    config.tests_depth = false;
    config.swapchains.color_usage.set(ImageUsage::COPY_SRC, !options.no_window);
    if options.profile == Profile::Quest {
        config.swapchains.depth_formats.clear();
    }
    config
}

/// Bevy takes all that the GPU has, and picks its code paths by what it finds.
fn as_bevy_would(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let mut features = adapter.features();
    if adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu {
        features.remove(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS);
    }
    wgpu::DeviceDescriptor {
        required_features: features,
        required_limits: adapter.limits(),
        // SAFETY: Bevy switches them on for every device of its own, and we use none of them.
        experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
        ..default()
    }
}

pub(super) fn resources(gpu: &Gpu) -> RenderResources {
    RenderResources(
        gpu.device().clone().into(),
        RenderQueue::new(gpu.queue().clone()),
        RenderAdapterInfo::new(gpu.adapter().get_info()),
        RenderAdapter::new(gpu.adapter().clone()),
        RenderInstance::new(gpu.instance().clone()),
    )
}

/// Holds the cameras that are inactive for the frame in which the device changes.
#[derive(Resource, Default)]
struct Change(Vec<Entity>);

pub(super) fn plugin(app: &mut App) {
    let pausing = pause_cameras.before(CameraUpdateSystems).before(TransformSystems::Propagate);
    app.add_systems(PostUpdate, pausing.run_if(resource_exists::<Change>));
}

/// With no camera, Bevy forgets every draw and shadow map that it would keep from frame to frame.
fn pause_cameras(
    mut change: ResMut<Change>,
    mut turn: ResMut<Turn>,
    mut cameras: Query<(Entity, &mut Camera)>,
) {
    for (entity, mut camera) in cameras.iter_mut().filter(|(_, camera)| camera.is_active) {
        camera.is_active = false;
        change.0.push(entity);
    }
    turn.eyes.clear();
    turn.destination = Destination::Nowhere;
}

/// Extracts a frame. If the driver has a new device, the worlds move to it in the next one.
///
/// Bevy's own recovery starts only after an error, loses the assets that are added meanwhile, and
/// leaves buffers of the old device on inactive cameras.
pub(super) fn extract(
    main: &mut World,
    render: &mut World,
    extract: impl FnOnce(&mut World, &mut World),
) {
    let change = main.remove_resource::<Change>();
    if change.is_some() {
        move_to_new_device(main, render);
    } else if render.resource_mut::<Submitter>().has_new_device() {
        main.init_resource::<Change>();
    }
    extract(main, render);
    for camera in change.unwrap_or_default().0 {
        main.get_mut::<Camera>(camera).into_iter().for_each(|mut it| it.is_active = true);
    }
}

fn move_to_new_device(main: &mut World, render: &mut World) {
    let mut submitter = render.resource_mut::<Submitter>();
    let Some(gpu) = submitter.take_device() else { return };
    let compiles_at_once = submitter.compiles_at_once();
    render.run_system_once(mirror::forget_surfaces).expect("its resources are always there");
    // All that a camera needs is extracted again in every frame.
    for camera in main.query_filtered::<&RenderEntity, With<Camera>>().iter(main) {
        render
            .get_entity_mut(camera.id())
            .into_iter()
            .for_each(|mut it| _ = it.retain::<MainEntity>());
    }

    let RenderResources(device, queue, info, adapter, instance) = resources(&gpu);
    let formats = CompressedImageFormats::from_features(device.features());
    main.insert_resource(CompressedImageFormatSupport(formats));
    render.insert_resource(instance);
    render.insert_resource(PipelineCache::new(device.clone(), compiles_at_once));
    for world in [main, &mut *render] {
        world.insert_resource(device.clone());
        world.insert_resource(queue.clone());
        world.insert_resource(info.clone());
        world.insert_resource(adapter.clone());
    }
    render.run_schedule(RenderStartup);
}
