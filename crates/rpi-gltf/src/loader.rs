//! From a document to a model.

use std::collections::{HashMap, hash_map::Entry};
use std::ops::Range;

use gltf::json::{self, Index};
use rpi::{Assets, PointLight};

use crate::animation::Animation;
use crate::document::Document;
use crate::error::{Context, Result, ensure};
use crate::light::Light;
use crate::material::Materials;
use crate::model::{Model, Part};
use crate::nodes::{Joint, Nodes};
use crate::primitive::Primitive;

/// Adds to `assets` only if the whole model loads.
pub(crate) fn load(document: &Document, assets: &mut Assets) -> Result<Model> {
    let nodes = Nodes::read(document)?;
    let animations =
        (0..document.root.animations.len()).map(|index| Animation::read(document, &nodes, index));
    let animations = animations.collect::<Result<_>>()?;
    let model = Model::new(nodes, animations);
    let mut grown = assets.clone();
    let loader = Loader {
        document,
        assets: &mut grown,
        model,
        materials: Materials::default(),
        meshes: HashMap::new(),
        skins: HashMap::new(),
    };
    loader.finish().inspect(|_| *assets = grown)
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
        if self.model.lights.len() > PointLight::MAX {
            self.document.omit(&format!("its lights beyond the first {}", PointLight::MAX));
            self.model.lights.truncate(PointLight::MAX);
        }
        let omissions = self.document.omissions.take().into_iter();
        self.model.warnings =
            omissions.map(|what| format!("the model is drawn without {what}")).collect();
        self.model.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(self.model)
    }

    fn add_parts(&mut self, node: usize) -> Result<()> {
        let Document { root, limits, .. } = self.document;
        self.model.lights.extend(Light::read(self.document, node)?.map(|light| (node, light)));
        if root.nodes[node].camera.is_some() {
            self.document.omit("its cameras");
        }
        let Some(mesh) = root.nodes[node].mesh else { return Ok(()) };
        let skin = root.nodes[node].skin.map(|skin| self.skin(skin)).transpose()?;
        for index in self.mesh(mesh)? {
            let primitive = &self.model.primitives[index];
            limits.parts.spend(1)?;
            limits.drawn_vertices.spend(primitive.drawn_vertices as u64)?;
            let (own, weights) = (primitive.targets.len(), self.model.nodes.weights_of[node].len());
            ensure!(
                own == weights,
                "the primitives of mesh {mesh} have {weights} and {own} morph targets"
            );
            let mut first_joint = None;
            if let Some(skin) = &skin
                && let Some(last) = primitive.last_joint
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
            let primitive = Primitive::read(document, source, &mut self.materials, self.assets);
            let place = || format!("mesh {index}, primitive {number}");
            self.model.primitives.extend(primitive.with_context(place)?);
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
