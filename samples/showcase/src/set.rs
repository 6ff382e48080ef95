//! The part of the scene that the player cannot change.

use std::sync::Arc;

use anyhow::Result;
use glam::Mat4;
use rpi::{Assets, Material, Mesh, MeshBuilder, ModelId, Object, Scene};

type Animated = Box<dyn FnMut(&mut Scene)>;

/// What stands still, and what moves as a function of time alone.
#[derive(Default)]
pub(crate) struct Set {
    /// Copied into each of the host's scenes once, so that it costs a frame nothing here.
    pub(crate) still: Scene,
    animated: Vec<Animated>,
}

impl Set {
    pub(crate) fn assets(&mut self) -> &mut Assets {
        Arc::make_mut(&mut self.still.assets)
    }

    pub(crate) fn model(&mut self, shape: MeshBuilder, material: Material) -> Result<ModelId> {
        self.model_of(shape.into_mesh()?, material)
    }

    pub(crate) fn model_of(&mut self, mesh: Mesh, material: Material) -> Result<ModelId> {
        Ok(self.assets().add(mesh, material)?)
    }

    pub(crate) fn place(&mut self, model: ModelId, transform: Mat4) -> &mut Object {
        self.still.objects.push_mut(object(model, transform))
    }

    /// Places a shape that was made where it belongs.
    pub(crate) fn add(&mut self, shape: MeshBuilder, material: Material) -> Result<&mut Object> {
        let model = self.model(shape, material)?;
        Ok(self.place(model, Mat4::IDENTITY))
    }

    /// Has `draw` add objects, joints and lights to each frame, as they are at the scene's time.
    pub(crate) fn animate(&mut self, draw: impl FnMut(&mut Scene) + 'static) {
        self.animated.push(Box::new(draw));
    }

    /// Leaves the set, and nothing else, in a scene that is new or that an earlier call filled.
    pub(crate) fn draw(&mut self, time: f32, scene: &mut Scene) {
        /// For toys, controllers and the arc, so that showing them never allocates.
        const SPARE_OBJECTS: usize = 256;
        if Arc::ptr_eq(&scene.assets, &self.still.assets) {
            scene.objects.truncate(self.still.objects.len());
            scene.lights.truncate(self.still.lights.len());
            scene.joints.clear();
            scene.morph_weights.clear();
        } else {
            *scene = self.still.clone();
            scene.objects.reserve_exact(SPARE_OBJECTS);
        }
        scene.time = time;
        for draw in &mut self.animated {
            draw(scene);
        }
    }
}

pub(crate) fn object(model: ModelId, transform: Mat4) -> Object {
    Object::new(model, transform.to_cols_array_2d())
}

/// A material that is its own light.
pub(crate) fn glowing(light: [f32; 3]) -> Material {
    let mut material = Material::new([0.0; 3], 0.0, 1.0);
    material.emissive = light;
    material
}
