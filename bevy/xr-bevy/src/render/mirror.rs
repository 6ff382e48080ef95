//! Lends the primary window to xr-wgpu's mirror, which shows a frame once it has ended and never
//! waits for the window. Bevy would wait for an image before it draws the eyes.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::view::{ExtractedWindow, SurfaceData, ViewTarget, ViewTargetAttachments};
use bevy::window::{PrimaryWindow, RawHandleWrapper, ThreadLockedRawWindowHandleWrapper};
use parking_lot::Mutex;
use xr_wgpu::MirrorWindow;
use xr_wgpu::wgpu30::wgpu::rwh;

use super::Submitter;
use crate::turn::Turn;

/// The window that the mirror has. Without its handle, Bevy makes no surface for it.
#[derive(Resource, Default)]
pub(super) struct Lent(Option<(Entity, RawHandleWrapper, Arc<Handles>)>);

struct Handles {
    handles: ThreadLockedRawWindowHandleWrapper,
    /// Its size, and whether it shows one view.
    state: Mutex<([u32; 2], bool)>,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_resource::<Lent>();
}

pub(super) fn update(
    mut commands: Commands,
    (turn, mut submitter, mut lent): (Res<Turn>, ResMut<Submitter>, ResMut<Lent>),
    windows: Query<(Entity, &ExtractedWindow, Option<&RawHandleWrapper>), With<PrimaryWindow>>,
) {
    if submitter.has_new_device() {
        return;
    }
    let Some(graphics) = submitter.graphics() else { return };
    match (turn.mirror.zip(windows.single().ok()), &lent.0) {
        (Some((one_view, (entity, window, _))), Some((had, _, handles))) if entity == *had => {
            *handles.state.lock() = ([window.physical_width, window.physical_height], one_view);
        }
        (Some((_, (entity, _, Some(handle)))), None) => {
            // SAFETY: Bevy uses a window's handles on any thread too, except on Apple's systems,
            // which have no OpenXR.
            let handles = unsafe { handle.get_handle() };
            let handles = Arc::new(Handles { handles, state: default() });
            let handle = handle.clone();
            commands.run_system_cached(forget_surfaces);
            commands.queue(move |world: &mut World| {
                world.entity_mut(entity).remove::<RawHandleWrapper>();
                if let Some(graphics) = world.resource_mut::<Submitter>().graphics() {
                    graphics.set_window(Some(handles.clone()));
                }
                world.insert_resource(Lent(Some((entity, handle, handles))));
            });
        }
        (_, Some(_)) => {
            graphics.set_window(None);
            give_back(&mut commands, &mut lent);
        }
        (_, None) => {}
    }
}

fn give_back(commands: &mut Commands, lent: &mut Lent) {
    if let Some((window, handle, _)) = lent.0.take() {
        commands.entity(window).try_insert(handle);
    }
}

/// Drops every surface of Bevy's and all that holds an image of one. Bevy makes them anew.
pub(super) fn forget_surfaces(
    mut commands: Commands,
    (mut lent, attachments): (ResMut<Lent>, Option<ResMut<ViewTargetAttachments>>),
    mut windows: Query<(Entity, &mut ExtractedWindow)>,
    cameras: Query<Entity, With<ViewTarget>>,
) {
    give_back(&mut commands, &mut lent);
    attachments.into_iter().for_each(|mut all| all.clear());
    cameras.iter().for_each(|camera| _ = commands.entity(camera).remove::<ViewTarget>());
    for (entity, mut window) in &mut windows {
        (window.swap_chain_texture_view, window.swap_chain_texture) = (None, None);
        commands.entity(entity).remove::<SurfaceData>();
    }
}

impl MirrorWindow for Handles {
    fn extent(&self) -> Option<[u32; 2]> {
        Some(self.state.lock().0)
    }

    fn shows_one_view(&self) -> bool {
        self.state.lock().1
    }
}

impl rwh::HasWindowHandle for Handles {
    fn window_handle(&self) -> Result<rwh::WindowHandle<'_>, rwh::HandleError> {
        self.handles.window_handle()
    }
}

impl rwh::HasDisplayHandle for Handles {
    fn display_handle(&self) -> Result<rwh::DisplayHandle<'_>, rwh::HandleError> {
        self.handles.display_handle()
    }
}
