//! The node hierarchy, and the joints that follow it.

use std::ops::Range;

use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};
use xr_interface::Pose;

use crate::document::Document;
use crate::error::{Context, Result, bail, ensure};

/// A node's place within its parent.
#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub(crate) translation: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) scale: Vec3,
    /// Takes the place of the rest. Such a node is never animated.
    matrix: Option<Mat4>,
}

impl Local {
    fn new(node: &json::Node) -> Self {
        Self {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: unit_rotation(node.rotation.unwrap_or_default().0.into()),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
            matrix: node.matrix.as_ref().map(Mat4::from_cols_array),
        }
    }

    fn matrix(&self) -> Mat4 {
        self.matrix.unwrap_or_else(|| {
            Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
        })
    }
}

pub(crate) fn unit_rotation(numbers: Vec4) -> Quat {
    Quat::from_vec4(numbers.normalize_or(Vec4::W))
}

/// Every node of a file, by its index.
pub(crate) struct Nodes {
    pub(crate) locals: Vec<Local>,
    /// As the file has them, before any animation.
    rest: (Vec<Local>, Vec<f32>),
    /// The morph weights of every node, one node after another.
    pub(crate) weights: Vec<f32>,
    pub(crate) weights_of: Vec<Range<usize>>,
    /// From each node to the model's frame, as of the last [`update`](Self::update).
    pub(crate) placed: Vec<Mat4>,
    names: Vec<Option<String>>,
    parents: Vec<Option<usize>>,
    parents_first: Vec<usize>,
}

impl Nodes {
    pub(crate) fn read(document: &Document) -> Result<Self> {
        let nodes = &document.root.nodes;
        let children = |node: usize| nodes[node].children.iter().flatten();
        let mut parents = vec![None; nodes.len()];
        for node in 0..nodes.len() {
            for &child in children(node) {
                document.get("node", child).with_context(|| format!("a child of node {node}"))?;
                if let Some(other) = parents[child.value()].replace(node) {
                    bail!("node {child} is a child of both node {other} and node {node}");
                }
            }
        }

        // With one parent each, a node that no root leads to is in a cycle or hangs from one.
        let mut parents_first: Vec<_> =
            (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let mut next = 0;
        while let Some(&node) = parents_first.get(next) {
            parents_first.extend(children(node).map(Index::value));
            next += 1;
        }
        let stranded = nodes.len() - parents_first.len();
        ensure!(stranded == 0, "the nodes form a cycle: {stranded} of them lead to no root");

        let (mut weights, mut weights_of) = (Vec::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let first = weights.len();
            weights.extend(morph_weights(document, node).with_context(|| format!("node {index}"))?);
            weights_of.push(first..weights.len());
        }
        let locals: Vec<_> = nodes.iter().map(Local::new).collect();
        Ok(Self {
            rest: (locals.clone(), weights.clone()),
            locals,
            weights,
            weights_of,
            placed: vec![Mat4::IDENTITY; nodes.len()],
            names: nodes.iter().map(|node| node.name.clone()).collect(),
            parents,
            parents_first,
        })
    }

    /// The nodes of the default scene, else of the first, else all.
    pub(crate) fn shown(&self, document: &Document) -> Result<Vec<usize>> {
        let scene = match document.root.scene {
            Some(index) => Some(document.get("scene", index)?),
            None => document.root.scenes.first(),
        };
        let mut is_shown = vec![scene.is_none(); self.locals.len()];
        for &root in scene.into_iter().flat_map(|scene| &scene.nodes) {
            document.get("node", root).context("the scene")?;
            is_shown[root.value()] = true;
        }
        let mut shown = self.parents_first.clone();
        shown.retain(|&node| {
            is_shown[node] |= self.parents[node].is_some_and(|parent| is_shown[parent]);
            is_shown[node]
        });
        Ok(shown)
    }

    pub(crate) fn place(&mut self, name: &str, pose: Option<Pose>) -> Option<()> {
        let node = self.names.iter().position(|it| it.as_deref() == Some(name))?;
        let (rest, Pose { position, orientation }) = (self.rest.0[node], pose.unwrap_or_default());
        let scale = rest.matrix.map_or(rest.scale, |it| it.to_scale_rotation_translation().0);
        self.locals[node] = Local {
            translation: position.into(),
            rotation: unit_rotation(orientation.into()),
            scale: if pose.is_some() { scale } else { Vec3::ZERO },
            matrix: None,
        };
        Some(())
    }

    pub(crate) fn reset(&mut self) {
        self.locals.copy_from_slice(&self.rest.0);
        self.weights.copy_from_slice(&self.rest.1);
    }

    pub(crate) fn update(&mut self) {
        for &node in &self.parents_first {
            let parent = self.parents[node].map_or(Mat4::IDENTITY, |parent| self.placed[parent]);
            self.placed[node] = parent * self.locals[node].matrix();
        }
    }
}

/// A weight for each of the morph targets of a node's mesh: the node's own, else the mesh's.
fn morph_weights(document: &Document, node: &json::Node) -> Result<Vec<f32>> {
    let Some(mesh) = node.mesh else { return Ok(Vec::new()) };
    let mesh = document.get("mesh", mesh)?;
    let count = mesh.primitives.first().and_then(|it| it.targets.as_ref()).map_or(0, Vec::len);
    document.limits.decoded_bytes.spend_on::<[f32; 2]>(count)?;
    let given = node.weights.iter().chain(&mesh.weights).next().into_iter().flatten().copied();
    Ok(given.chain(std::iter::repeat(0.0)).take(count).collect())
}

pub(crate) struct Joint {
    node: usize,
    inverse_bind: Mat4,
}

impl Joint {
    pub(crate) fn read_skin(document: &Document, skin: &json::Skin) -> Result<Vec<Self>> {
        let count = skin.joints.len();
        let matrices = match skin.inverse_bind_matrices {
            Some(accessor) => document.floats(accessor).context("inverseBindMatrices")?,
            None => vec![Mat4::IDENTITY.to_cols_array(); count],
        };
        let found = matrices.len();
        ensure!(found >= count, "it has {count} joints but {found} inverse bind matrices");
        let joints = skin.joints.iter().zip(&matrices).map(|(&node, matrix)| {
            document.get("node", node)?;
            Ok(Self { node: node.value(), inverse_bind: Mat4::from_cols_array(matrix) })
        });
        joints.collect()
    }

    /// From the bind pose to the model's frame.
    pub(crate) fn matrix(&self, nodes: &Nodes) -> Mat4 {
        nodes.placed[self.node] * self.inverse_bind
    }
}
