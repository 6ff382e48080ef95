//! A camera for each view.
//!
//! An eye draws into Bevy's own textures and stops there. `render::copy` then takes the place of
//! Bevy's last pass, so that no image of the runtime's is ever in one of Bevy's resources.

use bevy::camera::{CameraOutputMode, ManualTextureViewHandle, RenderTarget};
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::render::render_resource::TextureUsages;
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::ManualTextureView;
use bevy::render::view::NoIndirectDrawing;
use xr_driver::{Destination, Profile};
use xr_ecs::{WorldPose, XRFrame};
use xr_interface::{FrameState, LatchMargin};
use xr_wgpu::wgpu30::wgpu;

use crate::look::Look;
use crate::plugin::{Settings, Stage};
use crate::projection::EyeProjection;
use crate::turn::Turn;
use crate::window::{self, WindowCamera};
use crate::{XRLaunch, XRRig, rig};

/// After every camera of the app's, so that their pictures are ready. The eyes follow each other,
/// which keeps the first one's shadow maps for the rest.
const FIRST_ORDER: isize = 1 << 30;
/// The size of `--capture`'s picture when there is no headset.
const FLAT_EXTENT: [u32; 2] = [960, 540];

/// Marks the camera of a view. It takes its look from the app's window camera.
///
/// An eye is `Disabled` until `PostUpdate`, so an app's queries for its one camera still find one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct XREye {
    /// Its index among the frame's views.
    pub view: usize,
}

#[derive(Resource, Default)]
struct Eyes(Vec<(Entity, Look)>);

/// What an eye is to see in this frame.
struct Sight {
    parent: Entity,
    transform: Transform,
    projection: Projection,
    extent: [u32; 2],
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Eyes>()
        .add_systems(Stage::Wait, hide)
        .add_systems(Stage::Cameras, plan.pipe(update).after(rig::attach).after(window::share));
}

fn hide(mut commands: Commands, eyes: Res<Eyes>) {
    for (eye, _) in &eyes.0 {
        commands.entity(*eye).try_insert(Disabled);
    }
}

/// The app's camera, and what each eye is to see.
fn plan(
    (launch, settings): (Res<XRLaunch>, Res<Settings>),
    (frame, turn): (Res<XRFrame>, Res<Turn>),
    rig: Query<Entity, With<XRRig>>,
    camera: WindowCamera,
    projections: Query<&Projection>,
) -> (Option<Entity>, Vec<Sight>) {
    let camera = camera.get();
    let projection = camera.and_then(|camera| projections.get(camera).ok());
    let sights = match (turn.destination, frame.state().zip(rig.single().ok()), camera) {
        (Destination::Headset, Some((frame, rig)), _) => {
            let far = projection.map_or(PerspectiveProjection::default().far, |it| it.far());
            sights(frame, rig, &settings, far).collect()
        }
        (Destination::Flat, _, Some(parent)) if launch.options.capture.is_some() => {
            let projection = projection.cloned().unwrap_or_default();
            vec![Sight { parent, transform: Transform::IDENTITY, projection, extent: FLAT_EXTENT }]
        }
        _ => Vec::new(),
    };
    (camera, sights)
}

fn sights(
    frame: &FrameState,
    rig: Entity,
    settings: &Settings,
    far: f32,
) -> impl Iterator<Item = Sight> {
    let margin = settings.latch.unwrap_or(LatchMargin::NONE);
    let groups = frame.groups.iter();
    let views = groups.flat_map(|it| frame.views[it.views.clone()].iter().map(|v| (v, it.extent)));
    views.map(move |(view, extent)| {
        let pose = WorldPose::from(frame.origin.to_tracking(view.pose));
        // A camera must not be scaled with the rig: depth and cascades are in world units.
        let scale = Vec3::splat(frame.origin.scale.recip());
        let projection = EyeProjection::new(view, &frame.views, [settings.near, far], margin);
        Sight {
            parent: rig,
            transform: Transform { translation: pose.position, rotation: pose.rotation, scale },
            projection: Projection::custom(projection),
            extent,
        }
    })
}

fn update(In((camera, sights)): In<(Option<Entity>, Vec<Sight>)>, world: &mut World) {
    let mut eyes = std::mem::take(&mut world.resource_mut::<Eyes>().0);
    eyes.resize_with(eyes.len().max(sights.len()), || (Entity::PLACEHOLDER, Look::default()));
    let see_through = world.resource::<XRFrame>().state().is_some_and(|it| it.see_through);
    let clear_color = match camera.and_then(|camera| world.get::<Camera>(camera)) {
        _ if see_through => ClearColorConfig::Custom(Color::NONE),
        Some(camera) if !matches!(camera.clear_color, ClearColorConfig::None) => camera.clear_color,
        _ => ClearColorConfig::Default,
    };

    let xr = world.resource::<XRLaunch>().xr.as_ref();
    let warps = world.resource::<Settings>().submits_motion
        && xr
            .and_then(|xr| xr.system_info())
            .is_some_and(|it| it.capabilities.motion_extent.is_some());

    let mut sights = sights.into_iter();
    for (index, (eye, look)) in eyes.iter_mut().enumerate() {
        let sight = sights.next();
        // It goes with its parent.
        if sight.is_some() && world.get_entity(*eye).is_err() {
            (*eye, *look) = (spawn(world, index), Look::default());
        }
        let Ok(mut entity) = world.get_entity_mut(*eye) else { continue };
        entity.remove::<Disabled>();
        if let Some(mut camera) = entity.get_mut::<Camera>() {
            (camera.is_active, camera.clear_color) = (sight.is_some(), clear_color);
        }
        if let Some(sight) = &sight {
            entity.insert((sight.transform, sight.projection.clone()));
            if entity.get::<ChildOf>().map(ChildOf::parent) != Some(sight.parent) {
                entity.insert(ChildOf(sight.parent));
            }
            look.copy(world, camera, *eye, see_through);
            if warps {
                world.entity_mut(*eye).insert_if_new(MotionVectorPrepass);
            }
            world.resource_mut::<Turn>().eyes.push(*eye);
        }
        describe_target(world, index, sight.map(|sight| sight.extent));
    }
    // Bevy's own run of this did not see the eyes, which have not yet been moved for this frame.
    if eyes.iter().any(|(eye, _)| world.get::<MotionVectorPrepass>(*eye).is_some()) {
        world.run_system_cached(bevy::pbr::update_previous_view_data).ok();
    }
    world.resource_mut::<Eyes>().0 = eyes;
}

fn handle(index: usize) -> ManualTextureViewHandle {
    ManualTextureViewHandle(u32::from_be_bytes(*b"EYE0") + index as u32)
}

fn spawn(world: &mut World, index: usize) -> Entity {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    let settings = world.resource::<Settings>();
    usage.set(TextureUsages::TEXTURE_BINDING, settings.submits_depth || settings.submits_motion);
    let is_quest = world.resource::<XRLaunch>().options.profile == Profile::Quest;
    let order = FIRST_ORDER + index as isize;
    let mut eye = world.spawn((
        XREye { view: index },
        Camera3d { depth_texture_usages: usage.into(), ..default() },
        Camera { order, output_mode: CameraOutputMode::Skip, ..default() },
        RenderTarget::TextureView(handle(index)),
    ));
    if is_quest {
        // Both eyes are reported to flicker on Quest 3 without it.
        eye.insert(NoIndirectDrawing);
    }
    eye.id()
}

/// Bevy takes a camera's size from its target, whose texture here is one pixel that nothing uses.
fn describe_target(world: &mut World, index: usize, extent: Option<[u32; 2]>) {
    let known = world.resource::<ManualTextureViews>().get(&handle(index)).map(|it| it.size);
    let Some(size) = extent.map(UVec2::from).or(known) else { return };
    if known == Some(size) && !world.is_resource_changed::<RenderDevice>() {
        return;
    }
    let texture = world.resource::<RenderDevice>().create_texture(&wgpu::TextureDescriptor {
        label: Some("eye"),
        size: default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let target = ManualTextureView::with_default_format(texture.create_view(&default()), size);
    world.resource_mut::<ManualTextureViews>().insert(handle(index), target);
}
