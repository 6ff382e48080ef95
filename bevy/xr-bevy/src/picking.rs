//! Each of xr-ecs's pointers is a pointer of bevy_picking.
//!
//! On a quad layer it is a cursor on the layer's image, where Bevy's UI finds it. Elsewhere it is a
//! ray, for mesh picking and every other backend that reads the `RayMap`.

use bevy::asset::uuid::Uuid;
use bevy::camera::NormalizedRenderTarget;
use bevy::picking::backend::ray::{RayId, RayMap};
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput, PointerLocation};
use bevy::picking::{PickingPlugin, PickingSystems};
use bevy::prelude::*;
use xr_ecs::{Pointer, Tracking, WorldPose, XRSystems};
use xr_interface::LayerShape;

use crate::XRLayer;
use crate::plugin::Stage;
use crate::transforms::pose_of;
use crate::window::WindowCamera;

/// Off a layer a pointer's position is its heading, so that a drag has a distance.
const PIXELS_PER_RADIAN: f32 = 1000.0;

#[derive(Component, Default)]
struct Picker {
    ray: Option<Ray3d>,
    is_pressed: bool,
}

pub(crate) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<PickingPlugin>() {
        return;
    }
    app.add_observer(|added: On<Add<Pointer>>, mut commands: Commands| {
        let id = Uuid::from_u64_pair(u64::from_be_bytes(*b"xr-bevy "), added.entity.to_bits());
        commands.entity(added.entity).try_insert((PointerId::Custom(id), Picker::default()));
    });
    app.add_systems(Stage::Wait, point.after(XRSystems::Interact));
    let casting = cast.in_set(PickingSystems::ProcessInput).after(RayMap::repopulate);
    app.add_systems(PreUpdate, casting);
}

fn point(
    images: Res<Assets<Image>>,
    mut pointers: Query<(&Pointer, &WorldPose, &Tracking, &PointerId, &mut Picker)>,
    mut locations: Query<(&PointerId, &mut PointerLocation)>,
    layers: Query<(&XRLayer, &GlobalTransform, &InheritedVisibility)>,
    mut inputs: MessageWriter<PointerInput>,
) {
    const BUTTON: PointerButton = PointerButton::Primary;

    for (pointer, &pose, tracking, &id, mut picker) in &mut pointers {
        let Some((_, mut known)) = locations.iter_mut().find(|(it, _)| **it == id) else {
            continue;
        };
        let action = pointer.selection();
        if !(tracking.is_valid() && action.active) {
            // Losing focus or tracking is no click.
            if let (true, Some(last)) =
                (std::mem::take(&mut *picker).is_pressed, known.location.take())
            {
                let actions = [PointerAction::Cancel, PointerAction::Release(BUTTON)];
                inputs.write_batch(actions.map(|it| PointerInput::new(id, last.clone(), it)));
            }
            continue;
        }

        let shown = layers.iter().filter(|(.., visibility)| visibility.get());
        let hits = shown.filter_map(|(layer, place, _)| {
            let (distance, share) = hit(layer, pose_of(place).inverse() * pose)?;
            let position = share * images.get(&layer.image)?.size_f32();
            let target = NormalizedRenderTarget::Image(layer.image.clone().into());
            (distance <= pointer.range).then_some((distance, Location { target, position }))
        });
        let on_layer = hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, location)| location);
        let direction = Dir3::new(pose.forward()).ok().filter(|_| on_layer.is_none());
        picker.ray = direction.map(|direction| Ray3d::new(pose.position, direction));
        let location = on_layer.unwrap_or_else(|| {
            let (yaw, pitch, _) = pose.rotation.to_euler(EulerRot::YXZ);
            let target = NormalizedRenderTarget::None { width: 0, height: 0 };
            Location { target, position: -Vec2::new(yaw, pitch) * PIXELS_PER_RADIAN }
        });

        let mut send = |action| _ = inputs.write(PointerInput::new(id, location.clone(), action));
        if known.location.as_ref() != Some(&location) {
            let before = known.location.as_ref().filter(|it| it.target == location.target);
            let delta = before.map_or(Vec2::ZERO, |it| location.position - it.position);
            send(PointerAction::Move { delta });
        }
        if action.just_pressed {
            picker.is_pressed = true;
            send(PointerAction::Press(BUTTON));
        } else if !action.pressed && std::mem::take(&mut picker.is_pressed) {
            send(PointerAction::Release(BUTTON));
        }
    }
}

/// Where a ray, given in the layer's frame, meets the front of a quad: its distance, and the point
/// as a share of the picture from the top left.
fn hit(layer: &XRLayer, ray: WorldPose) -> Option<(f32, Vec2)> {
    let LayerShape::Quad { size } = layer.shape else { return None };
    let distance = -ray.position.z / ray.forward().z;
    let point = (ray.position + ray.forward() * distance).truncate() / Vec2::from(size);
    let is_hit = ray.position.z > 0.0 && distance > 0.0 && point.abs().max_element() <= 0.5;
    is_hit.then_some((distance, Vec2::new(0.5 + point.x, 0.5 - point.y)))
}

fn cast(camera: WindowCamera, pointers: Query<(&PointerId, &Picker)>, mut rays: ResMut<RayMap>) {
    let Some(camera) = camera.get() else { return };
    for (&id, picker) in &pointers {
        rays.map.extend(picker.ray.map(|ray| (RayId::new(camera, id), ray)));
    }
}
