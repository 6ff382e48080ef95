//! Bevy's render systems panic on a lost device, in the frames that pass before it is replaced.
//!
//! Bevy catches a system's panic and asks its error handler. That is a function pointer, which has no
//! state, so the devices are in a static list.

use std::sync::{Arc, Weak};

use bevy::ecs::error::{ErrorContext, ErrorHandler, FallbackErrorHandler, match_severity};
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use parking_lot::Mutex;
use xr_wgpu::wgpu30::wgpu;

static WATCHED: Mutex<Vec<Weak<(RenderDevice, ErrorHandler)>>> = Mutex::new(Vec::new());

/// A render world's device, and the handler that its app chose.
#[derive(Resource)]
struct Watch(Arc<(RenderDevice, ErrorHandler)>);

/// Runs at `RenderStartup`, and so for each device.
pub(super) fn watch(world: &mut World) {
    let chosen = || world.get_resource::<FallbackErrorHandler>().copied().unwrap_or_default().0;
    let own = world.get_resource::<Watch>().map_or_else(chosen, |watch| watch.0.1);
    let watch = Arc::new((world.resource::<RenderDevice>().clone(), own));
    let mut watched = WATCHED.lock();
    watched.retain(|it| it.strong_count() > 0);
    watched.push(Arc::downgrade(&watch));
    world.insert_resource(Watch(watch));
    world.insert_resource(FallbackErrorHandler(handle));
}

fn handle(error: BevyError, context: ErrorContext) {
    let watched: Vec<_> = WATCHED.lock().iter().filter_map(Weak::upgrade).collect();
    if watched.iter().any(|it| is_lost(&it.0)) {
        return log::debug!("on a lost device: {error}");
    }
    watched.last().map_or(match_severity as ErrorHandler, |it| it.1)(error, context);
}

/// wgpu's callback for a loss may come later than this.
fn is_lost(device: &RenderDevice) -> bool {
    let (size, usage) = (wgpu::MAP_ALIGNMENT, wgpu::BufferUsages::COPY_SRC);
    let probe = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true };
    device.create_buffer(&probe).get_mapped_range_mut(..).is_err()
}
