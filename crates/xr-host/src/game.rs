//! A ready-made [`App`]: an ECS world with a player in it, whose models are drawn.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bevy_ecs::prelude::*;
use bevy_ecs::system::ScheduleSystem;
use glam::{Mat4, Vec3};
use parking_lot::Mutex;
use rpi::{Assets, Material, Mesh, ModelId, Object, Scene};
use xr_driver::{BadInput, Launch};
use xr_ecs::{
    BareHands, Grabbable, RealRoom, RealSurface, Rig, TrackedSpace, WorldPose, XRSystem, XRSystems,
};
use xr_interface::{Pose, SurfaceLabel, XRModels};

use crate::runtime_models::RuntimeModels;
use crate::{App, Player, Setup, Tick};

/// How far below its surface a table or a wall hides things, in real metres.
const SLAB: f32 = 0.05;

/// What an entity looks like. It is drawn at the entity's [`WorldPose`].
#[derive(Component, Clone, Debug)]
#[require(WorldPose)]
pub struct Model {
    /// Its size against the mesh's own.
    pub scale: f32,
    /// What its colours are multiplied by.
    pub tint: [f32; 3],
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Mesh(ModelId),
    Gltf(Arc<Mutex<rpi_gltf::Model>>),
}

impl Model {
    fn new(source: Source) -> Self {
        Self { scale: 1.0, tint: [1.0; 3], source }
    }

    /// A copy at another scale.
    #[must_use]
    pub fn scaled(&self, scale: f32) -> Self {
        Self { scale, ..self.clone() }
    }

    /// A copy with another tint.
    #[must_use]
    pub fn tinted(&self, tint: [f32; 3]) -> Self {
        Self { tint, ..self.clone() }
    }

    fn draw<'a>(&self, pose: WorldPose, scene: &'a mut Scene) -> &'a mut [Object] {
        let scale = Vec3::splat(self.scale);
        let transform = Mat4::from_scale_rotation_translation(scale, pose.rotation, pose.position);
        let transform = transform.to_cols_array_2d();
        match &self.source {
            Source::Mesh(id) => {
                std::slice::from_mut(scene.objects.push_mut(Object::new(*id, transform)))
            }
            Source::Gltf(model) => model.lock().draw(transform, scene),
        }
    }
}

/// The scene that each frame of a [`Game`] starts from: assets, sun, sky, lights, particles, labels
/// and any objects that are no entity's.
#[derive(Resource, Debug, Default)]
#[expect(clippy::exhaustive_structs, reason = "the scene itself can grow")]
pub struct BaseScene(pub Scene);

/// An [`App`] made of [`xr_ecs`]: the [`Player`] can grab, throw, point, teleport and turn, and each
/// entity with a [`Model`] is drawn.
pub struct Game {
    /// The entities, and the resources [`BaseScene`], [`xr_ecs::XRFrame`] and
    /// [`xr_ecs::StandardControls`].
    pub world: World,
    /// The systems, which run once a frame.
    pub schedule: Schedule,
    player: Player,
    models: QueryState<(Entity, &'static Model, &'static WorldPose, Option<&'static Grabbable>)>,
    /// A unit cube that hides what is behind it, and the surfaces to draw it for.
    occluders: Option<(ModelId, QueryState<&'static RealSurface>)>,
    runtime_models: Option<RuntimeModels>,
    launch: Launch,
}

impl Game {
    /// An empty world under a sunny sky. It sets the pipeline to [`rpi::Pipeline::mobile`], which
    /// suits every headset.
    pub fn new(setup: &mut Setup) -> Result<Self> {
        setup.pipeline = rpi::Pipeline::mobile();
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        xr_ecs::install(&mut world, &mut schedule, setup.xr.clone());
        xr_ecs::install_interactions(&mut world, &mut schedule);
        xr_ecs::install_real_world(&mut schedule);
        world.insert_resource(setup.controls.clone());
        let mut base = Scene::default();
        let player = Player::spawn(Arc::make_mut(&mut base.assets), &mut world, &mut schedule)?;
        world.insert_resource(BaseScene(base));
        Ok(Self {
            models: world.query(),
            world,
            schedule,
            player,
            occluders: None,
            runtime_models: None,
            launch: setup.launch.clone(),
        })
    }

    /// The entities that stand for the user.
    pub fn rig(&self) -> Rig {
        self.player.rig()
    }

    /// Lets the user play with no controllers, as [`BareHands`] says, and draws their hands.
    pub fn use_bare_hands(&mut self) {
        self.world.init_resource::<BareHands>();
    }

    /// Draws the runtime's own models of the controllers and the hands, where it has them.
    pub fn use_runtime_models(&mut self) {
        let api =
            self.world.resource::<XRSystem>().get().and_then(|xr| xr.feature::<dyn XRModels>());
        self.runtime_models = api.map(|api| RuntimeModels::new(&*api));
    }

    /// Plays in the real room: passthrough is on, there is an entity for each [`RealSurface`], and
    /// their rectangles hide what is behind them. Furniture that is no table is solid to the floor.
    /// Where the runtime measures depth, every other real thing hides them too.
    pub fn use_real_room(&mut self, setup: &mut Setup) -> Result<()> {
        setup.settings.environment_depth = true;
        let cube = assets(&mut self.world).add(Mesh::cuboid([1.0; 3])?, Material::hole())?;
        self.occluders = Some((cube, self.world.query()));
        self.world.insert_resource(RealRoom);
        self.world.resource::<XRSystem>().get().inspect(|xr| xr.set_passthrough(true));
        Ok(())
    }

    /// Adds a mesh with its material, for any number of entities to show.
    pub fn add_model(&mut self, mesh: Mesh, material: Material) -> Result<Model> {
        Ok(Model::new(Source::Mesh(assets(&mut self.world).add(mesh, material)?)))
    }

    /// Loads a glTF file, which plays its first animation. It is found as [`Launch::read`] finds
    /// it; one that ships beside the program or in its APK must name no other file, as a `.glb` does.
    pub fn load_gltf(&mut self, path: impl AsRef<Path>) -> Result<Model> {
        let (path, assets) = (path.as_ref(), assets(&mut self.world));
        let model = if path.exists() {
            self.launch.claim_input(path)?;
            rpi_gltf::Model::load(path, assets).map_err(BadInput::error)?
        } else {
            let read = rpi_gltf::Model::from_bytes(&self.launch.read(path)?, assets);
            read.map_err(|error| BadInput::error(format_args!("{}: {error}", path.display())))?
        };
        Ok(Model::new(Source::Gltf(Arc::new(Mutex::new(model)))))
    }

    /// As [`load_gltf`](Self::load_gltf), from a file's bytes.
    pub fn add_gltf(&mut self, file: &[u8]) -> Result<Model> {
        let model = rpi_gltf::Model::from_bytes(file, assets(&mut self.world))?;
        Ok(Model::new(Source::Gltf(Arc::new(Mutex::new(model)))))
    }

    /// Spawns an entity with these components, such as a [`Model`], at a position.
    pub fn spawn(&mut self, position: impl Into<Vec3>, components: impl Bundle) -> Entity {
        self.world.spawn(WorldPose::at(position)).insert(components).id()
    }

    /// Adds systems that run after tracking and the interactions.
    pub fn add_systems<M>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
        self.schedule.add_systems(systems.in_set(XRSystems::Game));
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Game").field("world", &self.world).finish_non_exhaustive()
    }
}

fn assets(world: &mut World) -> &mut Assets {
    Arc::make_mut(&mut world.resource_mut::<BaseScene>().into_inner().0.assets)
}

/// Puts a unit cube behind a surface.
fn occluder(surface: &RealSurface, origin: xr_interface::WorldOrigin) -> Mat4 {
    let (pose, [width, height]) = (origin.to_tracking(surface.pose), surface.size);
    let is_furniture = surface.label == SurfaceLabel::Other && pose.forward()[1] < -0.9;
    let depth = origin.scale * if is_furniture { pose.position[1].max(SLAB) } else { SLAB };
    let behind = surface.pose * Pose::at([0.0, 0.0, -depth / 2.0]);
    Mat4::from_cols_array_2d(&behind.matrix()) * Mat4::from_scale(Vec3::new(width, height, depth))
}

impl App for Game {
    fn update(&mut self, tick: &Tick, scene: &mut Scene) {
        tick.feed(&mut self.world);
        self.world.resource_mut::<BaseScene>().0.time += tick.delta.as_secs_f32();
        self.schedule.run(&mut self.world);

        if let Some(models) = &mut self.runtime_models {
            self.world.resource_scope(|world, mut base: Mut<BaseScene>| {
                if let Some(frame) = world.resource::<xr_ecs::XRFrame>().state() {
                    models.load(frame, &mut base.0.assets, crate::player::skin());
                }
            });
        }
        let world = &self.world;
        copy(&world.resource::<BaseScene>().0, scene);
        for (entity, model, &pose, grabbable) in self.models.iter(world) {
            let hand = grabbable.and_then(|it| world.get::<TrackedSpace>(it.holder()?));
            for object in model.draw(pose, scene) {
                (object.color, object.attached_to) = (model.tint, hand.map(TrackedSpace::id));
                object.identity = entity.index_u32();
            }
        }
        if let Some((cube, surfaces)) = &mut self.occluders
            && let Some(frame) =
                world.resource::<xr_ecs::XRFrame>().state().filter(|it| it.see_through)
        {
            let place = |surface| occluder(surface, frame.origin).to_cols_array_2d();
            scene.objects.extend(surfaces.iter(world).map(|it| Object::new(*cube, place(it))));
        }
        if !tick.flat {
            self.player.draw_with(self.runtime_models.as_mut(), world, scene);
        }
    }

    fn flat_camera(&self, head: Pose) -> Pose {
        self.player.origin(&self.world) * head
    }
}

/// Unlike the derived `clone_from`, this keeps the lists' memory.
fn copy(from: &Scene, to: &mut Scene) {
    to.assets.clone_from(&from.assets);
    to.cubes.clone_from(&from.cubes);
    to.objects.clone_from(&from.objects);
    to.joints.clone_from(&from.joints);
    to.morph_weights.clone_from(&from.morph_weights);
    to.lights.clone_from(&from.lights);
    to.emitters.clone_from(&from.emitters);
    to.labels.clone_from(&from.labels);
    (to.background, to.opaque_background) = (from.background, from.opaque_background);
    (to.sun, to.sky, to.exposure, to.time) = (from.sun, from.sky, from.exposure, from.time);
}
