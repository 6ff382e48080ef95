//! glTF 2.0 models: `.glb` and `.gltf`, with textures, skins and animation.

mod accessor;
mod animation;
mod document;
mod limits;
mod material;
mod nodes;
mod primitive;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, hash_map::Entry};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{Mat4, Vec3};
use gltf::json::{self, Index};
use rpi::{Assets, Object, Scene};

use self::{
    animation::Animation,
    document::Document,
    material::Materials,
    nodes::{Joint, Nodes},
    primitive::Primitive,
};

/// How many moments of an animation its bounds are taken at.
const BOUNDS_SAMPLES: usize = 12;

/// A loaded model, whose meshes and materials are in some [`Assets`].
pub(crate) struct Model {
    primitives: Vec<Primitive>,
    parts: Vec<Part>,
    nodes: Nodes,
    /// Those of every skin, one skin after another.
    joints: Vec<Joint>,
    animation: Animation,
}

/// A primitive at a node.
struct Part {
    primitive: usize,
    node: usize,
    /// A skinned part goes where its joints put it, whatever its own node says.
    first_joint: Option<usize>,
}

impl Model {
    /// `animation` is the name or number of the one to play.
    pub(crate) fn load(path: &Path, animation: Option<&str>, assets: &mut Assets) -> Result<Self> {
        let document = Document::open(path)?;
        let model = Self {
            primitives: Vec::new(),
            parts: Vec::new(),
            nodes: Nodes::read(&document)?,
            joints: Vec::new(),
            animation: Animation::read(&document, animation)?,
        };
        Loader {
            document: &document,
            assets,
            model,
            materials: Materials::default(),
            meshes: HashMap::new(),
            skins: HashMap::new(),
        }
        .finish()
    }

    /// The lowest and the highest corner of a box that holds it throughout its animation.
    pub(crate) fn bounds(&mut self) -> Result<[Vec3; 2]> {
        let samples = if self.animation.duration > 0.0 { BOUNDS_SAMPLES } else { 1 };
        let [mut low, mut high] = [Vec3::MAX, Vec3::MIN];
        for sample in 0..samples {
            self.pose(self.animation.duration * sample as f32 / samples as f32);
            let joints: Vec<_> = self.joint_matrices().collect();
            for part in &self.parts {
                let joints = part.first_joint.map(|first| &joints[first..]);
                let transform = self.transform(part);
                for point in self.primitives[part.primitive].points(joints) {
                    let point = transform.transform_point3(point);
                    ensure!(point.is_finite(), "node {} is at no finite place", part.node);
                    [low, high] = [low.min(point), high.max(point)];
                }
            }
        }
        Ok([low, high])
    }

    /// Adds it to `scene` as it is at the scene's time. `placement` puts it in the world.
    pub(crate) fn draw(&mut self, placement: Mat4, scene: &mut Scene) {
        self.pose(scene.time);
        let earlier_joints = scene.joints.len();
        scene.joints.extend(self.joint_matrices().map(|joint| joint.to_cols_array_2d()));
        scene.objects.extend(self.parts.iter().map(|part| {
            let transform = (placement * self.transform(part)).to_cols_array_2d();
            let mut object = Object::new(self.primitives[part.primitive].model, transform);
            object.first_joint = part.first_joint.map(|first| (earlier_joints + first) as u32);
            object
        }));
    }

    fn pose(&mut self, time: f32) {
        self.animation.apply(time, &mut self.nodes.locals);
        self.nodes.update();
    }

    fn joint_matrices(&self) -> impl Iterator<Item = Mat4> {
        self.joints.iter().map(|joint| joint.matrix(&self.nodes))
    }

    fn transform(&self, part: &Part) -> Mat4 {
        if part.first_joint.is_some() { Mat4::IDENTITY } else { self.nodes.placed[part.node] }
    }
}

/// Reads each mesh and skin that the scene uses, once.
struct Loader<'a> {
    document: &'a Document,
    assets: &'a mut Assets,
    model: Model,
    materials: Materials,
    meshes: HashMap<usize, Range<usize>>,
    skins: HashMap<usize, Range<usize>>,
}

impl Loader<'_> {
    fn finish(mut self) -> Result<Model> {
        for node in self.model.nodes.shown(self.document)? {
            self.add_parts(node).with_context(|| format!("node {node}"))?;
        }
        ensure!(!self.model.parts.is_empty(), "its scene has no triangles to draw");
        let primitives = || self.document.root.meshes.iter().flat_map(|mesh| &mesh.primitives);
        if primitives().any(|primitive| primitive.targets.is_some()) {
            log::warn!("the model is drawn without its morph targets");
        }
        Ok(self.model)
    }

    fn add_parts(&mut self, node: usize) -> Result<()> {
        let Document { root, limits, .. } = self.document;
        let Some(mesh) = root.nodes[node].mesh else { return Ok(()) };
        let skin = root.nodes[node].skin.map(|skin| self.skin(skin)).transpose()?;
        for index in self.mesh(mesh)? {
            let primitive = &self.model.primitives[index];
            limits.parts.spend(1)?;
            limits.drawn_vertices.spend(primitive.drawn_vertices as u64)?;
            let mut first_joint = None;
            if let Some(skin) = &skin
                && let Some(last) = primitive.last_joint()
            {
                let count = skin.len();
                ensure!(
                    (last as usize) < count,
                    "mesh {mesh} uses joint {last} of a skin of {count}"
                );
                first_joint = Some(skin.start);
            }
            self.model.parts.push(Part { primitive: index, node, first_joint });
        }
        Ok(())
    }

    /// Where a mesh is among the model's primitives.
    fn mesh(&mut self, index: Index<json::Mesh>) -> Result<Range<usize>> {
        let entry = match self.meshes.entry(index.value()) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(entry) => entry,
        };
        let (document, first) = (self.document, self.model.primitives.len());
        for (number, source) in document.get("mesh", index)?.primitives.iter().enumerate() {
            let primitive = (self.materials.surface(document, source.material, self.assets))
                .and_then(|surface| Primitive::read(document, source, surface, self.assets))
                .with_context(|| format!("mesh {index}, primitive {number}"))?;
            match primitive {
                Some(primitive) => self.model.primitives.push(primitive),
                None => log::warn!("mesh {index} is drawn without its points and lines"),
            }
        }
        Ok(entry.insert(first..self.model.primitives.len()).clone())
    }

    /// Where a skin is among the model's joints.
    fn skin(&mut self, index: Index<json::Skin>) -> Result<Range<usize>> {
        if let Some(known) = self.skins.get(&index.value()) {
            return Ok(known.clone());
        }
        let joints = Joint::read_skin(self.document, self.document.get("skin", index)?);
        let first = self.model.joints.len();
        self.model.joints.extend(joints.with_context(|| format!("skin {index}"))?);
        self.skins.insert(index.value(), first..self.model.joints.len());
        Ok(first..self.model.joints.len())
    }
}
