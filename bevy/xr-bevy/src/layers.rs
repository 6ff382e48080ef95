//! Bevy's images as layers that the runtime composes.

use std::sync::Arc;

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use xr_ecs::{TrackedSpace, WorldPose, XRFrame};
use xr_interface::{
    LayerAnchor, LayerDescriptor, LayerId, LayerPlacement, LayerShape, XRSystemInterface,
};

use crate::plugin::Stage;
use crate::transforms::{pose_of, rig_movement};
use crate::turn::Turn;
use crate::{RigPart, XRLaunch, XRRig};

/// Shows an image at the entity's place, sharper than a mesh could. Any camera can draw into the
/// image, and with it any UI. It is copied to the runtime when it changes.
///
/// It is in front of all that the eyes draw, and not in the window. As a child of a [`RigPart`] it
/// follows that with no lag. The entity's scale does not size it.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct XRLayer {
    /// Its picture.
    pub image: Handle<Image>,
    /// Its surface, in world units.
    pub shape: LayerShape,
    /// Higher is in front. Below 0 is behind the views, which then need alpha to show it.
    pub order: i32,
    /// Blend by the picture's premultiplied alpha.
    pub transparent: bool,
}

impl XRLayer {
    /// An opaque rectangle of this width and height, which faces +Z.
    pub fn quad(image: Handle<Image>, size: Vec2) -> Self {
        Self { image, shape: LayerShape::Quad { size: size.into() }, order: 0, transparent: false }
    }

    /// An image that a camera can draw into, by `RenderTarget::Image`.
    pub fn target(width: u32, height: u32) -> Image {
        let format = bevy::render::render_resource::TextureFormat::Rgba8UnormSrgb;
        Image::new_target_texture(width, height, format, None)
    }
}

/// What a layer should hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Content {
    pub(crate) layer: LayerId,
    pub(crate) image: AssetId<Image>,
    /// Rises whenever the image may have changed.
    revision: u64,
}

#[derive(Component)]
struct Created {
    xr: Arc<dyn XRSystemInterface>,
    extent: UVec2,
    /// `None` if XR refused it, which is said once.
    content: Option<Content>,
    placement: LayerPlacement,
}

impl Drop for Created {
    fn drop(&mut self) {
        if let Some(content) = self.content {
            self.xr.destroy_layer(content.layer);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(|removed: On<Remove<XRLayer>>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<Created>();
    });
    app.add_systems(Stage::Apply, update);
}

fn update(
    mut commands: Commands,
    (launch, frame, mut turn): (Res<XRLaunch>, Res<XRFrame>, ResMut<Turn>),
    (images, mut events): (Res<Assets<Image>>, MessageReader<AssetEvent<Image>>),
    mut layers: Query<(Entity, &XRLayer, &InheritedVisibility, Option<&mut Created>)>,
    places: Query<(&GlobalTransform, Option<&ChildOf>)>,
    parts: Query<(&RigPart, &TrackedSpace, &GlobalTransform)>,
    rig: Query<&GlobalTransform, With<XRRig>>,
    cameras: Query<(&Camera, &RenderTarget)>,
) {
    let Some(xr) = launch.xr.as_ref().filter(|_| !layers.is_empty()) else { return events.clear() };
    let modified = events.read().filter_map(|event| match event {
        AssetEvent::Modified { id } => Some(*id),
        _ => None,
    });
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let drawn = active.filter_map(|(_, target)| Some(target.as_image()?.id()));
    let changed: Vec<_> = modified.chain(drawn).collect();
    // XR places a layer by the frame's origin, and the eyes have moved on with the rig.
    let movement =
        frame.state().zip(rig.single().ok()).map(|(frame, rig)| rig_movement(frame, rig));
    let world = (LayerAnchor::World, movement.unwrap_or(WorldPose::default()));

    for (entity, layer, visibility, created) in &mut layers {
        let (Some(image), Ok((place, parent))) = (images.get(&layer.image), places.get(entity))
        else {
            continue;
        };
        let (anchor, base) = match parent.and_then(|it| parts.get(it.parent()).ok()) {
            Some((RigPart::Head, _, part)) => (LayerAnchor::Head, pose_of(part)),
            Some((_, space, part)) => (LayerAnchor::Space(space.id()), pose_of(part)),
            None => world,
        };
        let mut placement =
            LayerPlacement::new(layer.shape, (base.inverse() * pose_of(place)).into());
        (placement.anchor, placement.order) = (anchor, layer.order);
        (placement.transparent, placement.visible) = (layer.transparent, visibility.get());

        let (image, extent) = (layer.image.id(), image.size());
        let is_current = |it: &Mut<Created>| {
            it.extent == extent && (it.content.is_some() || it.placement == placement)
        };
        let Some(mut created) = created.filter(is_current) else {
            let made = xr.create_layer(&LayerDescriptor::new(extent.into(), placement));
            let made = made.inspect_err(|error| log::warn!("the XRLayer of {entity}: {error}"));
            let content = made.ok().map(|layer| Content { layer, image, revision: 0 });
            turn.layers.extend(content);
            commands.entity(entity).insert(Created { xr: xr.clone(), extent, content, placement });
            continue;
        };
        let has_moved = std::mem::replace(&mut created.placement, placement) != placement;
        let Some(content) = &mut created.content else { continue };
        if has_moved && let Err(error) = xr.place_layer(content.layer, &placement) {
            log::warn!("the XRLayer of {entity} stays as it was: {error}");
        }
        content.image = image;
        content.revision += u64::from(changed.contains(&image));
        turn.layers.extend(placement.visible.then_some(*content));
    }
}
