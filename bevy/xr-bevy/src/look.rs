//! Gives an eye the look of the app's camera: its anti-aliasing, tone mapping, sky, fog and so on.

use std::any::TypeId;

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Exposure, Hdr};
use bevy::core_pipeline::prepass::{
    DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass,
};
use bevy::ecs::archetype::ArchetypeId;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::ComponentId;
use bevy::ecs::entity::EntityCloner;
use bevy::light::cluster::ClusterConfig;
use bevy::light::{EnvironmentMapLight, Skybox, VolumetricFog};
use bevy::prelude::*;
use bevy::render::camera::MipBias;
use bevy::render::sync_world::SyncToRenderWorld;
use bevy::render::view::{ColorGrading, NoIndirectDrawing};

/// What Bevy reads from a camera without registering it for the render world.
const UNREGISTERED: [TypeId; 13] = [
    TypeId::of::<ClusterConfig>(),
    TypeId::of::<ColorGrading>(),
    TypeId::of::<DeferredPrepass>(),
    TypeId::of::<DepthPrepass>(),
    TypeId::of::<EnvironmentMapLight>(),
    TypeId::of::<Exposure>(),
    TypeId::of::<Hdr>(),
    TypeId::of::<MipBias>(),
    TypeId::of::<MotionVectorPrepass>(),
    TypeId::of::<NoIndirectDrawing>(),
    TypeId::of::<NormalPrepass>(),
    TypeId::of::<RenderLayers>(),
    TypeId::of::<VolumetricFog>(),
];

/// What an eye has been given.
#[derive(Default)]
pub(crate) struct Look {
    /// The components depend on nothing else.
    source: Option<(Entity, ArchetypeId, bool)>,
    components: Vec<ComponentId>,
    copied_at: Tick,
}

impl Look {
    pub(crate) fn copy(
        &mut self,
        world: &mut World,
        camera: Option<Entity>,
        eye: Entity,
        see_through: bool,
    ) {
        let Some(camera) = camera else { return };
        let (now, source) = (world.change_tick(), world.entity(camera));
        let key = Some((camera, source.archetype().id(), see_through));
        let changed: Vec<_> = if std::mem::replace(&mut self.source, key) == key {
            let ticks = |id| source.get_change_ticks_by_id(id);
            let is_changed = |id| ticks(id).is_some_and(|it| it.is_changed(self.copied_at, now));
            self.components.iter().copied().filter(|&id| is_changed(id)).collect()
        } else {
            let all = source.archetype().iter_components();
            let wanted: Vec<_> = all.filter(|&id| is_look(world, id, see_through)).collect();
            self.components.retain(|id| !wanted.contains(id));
            world.entity_mut(eye).remove_by_ids(&self.components);
            self.components.clone_from(&wanted);
            wanted
        };
        self.copied_at = now;
        if !changed.is_empty() {
            EntityCloner::build_opt_in(world)
                .without_required_components(|cloner| _ = cloner.allow_by_ids(changed))
                .clone_entity(camera, eye);
        }
    }
}

/// What the render world is sent counts, other plug-ins' effects too. A thing that has a place of
/// its own, such as a light or the camera itself, does not.
fn is_look(world: &World, id: ComponentId, see_through: bool) -> bool {
    let Some(info) = world.components().get_info(id) else { return false };
    let requires = |other| info.required_components().iter_ids().any(|id| Some(id) == other);
    match info.type_id() {
        Some(kind) if kind == TypeId::of::<Skybox>() => !see_through,
        Some(kind) if UNREGISTERED.contains(&kind) => true,
        _ => {
            requires(world.component_id::<SyncToRenderWorld>())
                && !requires(world.component_id::<Transform>())
        }
    }
}
