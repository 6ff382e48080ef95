//! The app's windows, while the user is in the headset.

use bevy::app::PluginGroupBuilder;
use bevy::camera::RenderTarget;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::{PresentMode, PrimaryWindow, WindowRef};
#[cfg(feature = "winit")]
use bevy::winit::{WinitPlugin, WinitSettings};
use xr_driver::{Destination, Launch};

use crate::XRLaunch;
use crate::controls::WindowControls;
use crate::plugin::Stage;
use crate::turn::Turn;

/// What the primary window shows while the headset is drawn. It may change at any time.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum XRMirror {
    /// A copy of the views, side by side. The window's cameras are inactive meanwhile.
    #[default]
    BothEyes,
    /// The same, of the first view.
    LeftEye,
    /// The app's own cameras, as for a spectator. That draws the scene once more.
    Off,
}

/// Marks a camera that is inactive because the mirror has its window.
#[derive(Component)]
pub(crate) struct Suspended;

/// The app's own choice, for when the headset no longer sets the pace.
#[derive(Component)]
pub(crate) struct OwnPresentMode(PresentMode);

#[derive(Resource, Default)]
pub(crate) struct IsInHeadset(bool);

/// Finds the 3D camera that draws the window.
#[derive(SystemParam)]
pub(crate) struct WindowCamera<'w, 's> {
    cameras: Query<'w, 's, (Entity, &'static Camera, &'static RenderTarget), With<Camera3d>>,
    suspended: Query<'w, 's, (), With<Suspended>>,
}

impl WindowCamera<'_, '_> {
    pub(crate) fn get(&self) -> Option<Entity> {
        let drawing = self.cameras.iter().filter(|(entity, camera, target)| {
            matches!(target, RenderTarget::Window(_))
                && (camera.is_active || self.suspended.contains(*entity))
        });
        drawing.min_by_key(|(_, camera, _)| camera.order).map(|(entity, ..)| entity)
    }
}

/// Makes the plug-ins and the launch agree on whether there is a window.
pub(crate) fn choose(plugins: PluginGroupBuilder, launch: &mut Launch) -> PluginGroupBuilder {
    #[cfg(feature = "winit")]
    if plugins.enabled::<WinitPlugin>() {
        return if launch.options.no_window { plugins.disable::<WinitPlugin>() } else { plugins };
    }
    launch.options.no_window = true;
    plugins
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<XRMirror>().init_resource::<IsInHeadset>();
    app.add_systems(Stage::Cameras, share);
    #[cfg(feature = "winit")]
    app.add_systems(Stage::Cameras, keep_updating.after(share));
}

pub(crate) fn share(
    mut commands: Commands,
    (launch, mirror, controls): (Res<XRLaunch>, Res<XRMirror>, Res<WindowControls>),
    (mut turn, mut is_in_headset): (ResMut<Turn>, ResMut<IsInHeadset>),
    mut cameras: Query<(Entity, &mut Camera, &RenderTarget, Has<Suspended>)>,
    mut windows: Query<(Entity, &mut Window, Option<&OwnPresentMode>)>,
    primary: Query<(), With<PrimaryWindow>>,
) {
    is_in_headset.0 = match turn.destination {
        Destination::Headset => true,
        // A frame that the runtime does not want is no reason to make the window's images anew.
        Destination::Nowhere => {
            is_in_headset.0 && launch.xr.as_ref().is_some_and(|xr| xr.is_session_running())
        }
        _ => false,
    };
    let takes_window = is_in_headset.0 && (*mirror != XRMirror::Off || launch.options.no_window);
    turn.mirror = takes_window.then(|| (*mirror == XRMirror::LeftEye) != controls.shows_one_view());

    for (entity, mut camera, target, is_suspended) in &mut cameras {
        let gives_way = takes_window
            && match target {
                RenderTarget::Window(WindowRef::Primary) => true,
                RenderTarget::Window(WindowRef::Entity(window)) => primary.contains(*window),
                _ => false,
            };
        if gives_way && camera.is_active {
            camera.is_active = false;
            commands.entity(entity).insert(Suspended);
        } else if !gives_way && is_suspended {
            camera.is_active = true;
            commands.entity(entity).remove::<Suspended>();
        }
    }

    for (entity, mut window, own) in &mut windows {
        let is_unpaced = is_in_headset.0 && !(takes_window && primary.contains(entity));
        match own {
            None if is_unpaced => {
                let own = std::mem::replace(&mut window.present_mode, PresentMode::AutoNoVsync);
                commands.entity(entity).insert(OwnPresentMode(own));
            }
            Some(own) if !is_unpaced => {
                window.present_mode = own.0;
                commands.entity(entity).remove::<OwnPresentMode>();
            }
            _ => {}
        }
    }
}

/// Bevy slows an app down whose window is not focused, as it seldom is with the headset on.
#[cfg(feature = "winit")]
fn keep_updating(
    is_in_headset: Res<IsInHeadset>,
    settings: Option<ResMut<WinitSettings>>,
    mut own: Local<Option<WinitSettings>>,
) {
    let Some(mut settings) = settings else { return };
    if is_in_headset.0 {
        own.get_or_insert_with(|| std::mem::replace(&mut settings, WinitSettings::continuous()));
    } else if let Some(own) = own.take() {
        *settings = own;
    }
}
