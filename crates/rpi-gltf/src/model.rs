//! A model, and how it is posed and drawn.

use std::fmt;
use std::path::Path;

use glam::{Mat4, Vec3};
use rpi::{Assets, Object, Scene};
use xr_interface::{Matrix, Pose};

use crate::animation::Animation;
use crate::document::Document;
use crate::error::{Context, Result, bail, ensure};
use crate::light::Light;
use crate::loader;
use crate::nodes::{Joint, Nodes};
use crate::primitive::Primitive;

/// How many moments of an animation its bounds are taken at.
const BOUNDS_SAMPLES: usize = 12;

/// A loaded model, whose meshes and materials are in some [`Assets`]. It can be drawn any number of
/// times in a frame.
pub struct Model {
    pub(crate) primitives: Vec<Primitive>,
    pub(crate) parts: Vec<Part>,
    pub(crate) nodes: Nodes,
    /// Those of every skin, one skin after another.
    pub(crate) joints: Vec<Joint>,
    /// Each with its node.
    pub(crate) lights: Vec<(usize, Light)>,
    pub(crate) warnings: Vec<String>,
    animations: Vec<Animation>,
    playing: Option<usize>,
}

/// A primitive at a node.
pub(crate) struct Part {
    pub(crate) primitive: usize,
    pub(crate) node: usize,
    /// A skinned part goes where its joints put it, whatever its own node says.
    pub(crate) first_joint: Option<usize>,
}

impl Model {
    /// Reads a `.glb` or a `.gltf`, and the files that it names. After an error `assets` are as
    /// they were.
    pub fn load(path: impl AsRef<Path>, assets: &mut Assets) -> Result<Self> {
        let path = path.as_ref();
        let model = Document::open(path).and_then(|document| loader::load(&document, assets));
        model.with_context(|| path.display())
    }

    /// As [`load`](Self::load), for a model that names no other file, such as one from
    /// `include_bytes!` or from a runtime.
    pub fn from_bytes(bytes: &[u8], assets: &mut Assets) -> Result<Self> {
        loader::load(&Document::from_bytes(bytes)?, assets)
    }

    pub(crate) fn new(nodes: Nodes, animations: Vec<Animation>) -> Self {
        let playing = (!animations.is_empty()).then_some(0);
        Self {
            primitives: Vec::new(),
            parts: Vec::new(),
            nodes,
            joints: Vec::new(),
            lights: Vec::new(),
            warnings: Vec::new(),
            animations,
            playing,
        }
    }

    /// A line for each thing that the file has and is drawn without. Loading logs them too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of its animations, which may be empty. The first plays until another is chosen.
    pub fn animations(&self) -> impl Iterator<Item = &str> {
        self.animations.iter().map(|animation| animation.name.as_str())
    }

    /// Chooses the animation that plays in a loop: by its name in any case, or its number from 0.
    pub fn play(&mut self, animation: &str) -> Result<()> {
        let by_name = self.animations().position(|name| name.eq_ignore_ascii_case(animation));
        let by_number = animation.parse().ok().filter(|&number| number < self.animations.len());
        let Some(index) = by_name.or(by_number) else {
            let names: Vec<_> = self.animations().collect();
            bail!(
                NotFound,
                "it has no animation {animation:?}: give a name, or a number from 0, of {names:?}"
            );
        };
        self.stop();
        self.playing = Some(index);
        Ok(())
    }

    /// Plays no animation, and leaves every node where the file puts it.
    pub fn stop(&mut self) {
        self.nodes.reset();
        self.playing = None;
    }

    /// Moves the node of this name within its parent, keeping its scale, or with `None` hides it and
    /// its children. It says whether there is such a node. [`stop`](Self::stop) undoes it.
    pub fn place_node(&mut self, name: &str, pose: Option<Pose>) -> bool {
        self.nodes.place(name, pose).is_some()
    }

    /// The lowest and the highest corner of a box that holds it, at several moments of the
    /// animation that plays. It fails if it has no vertex, or one at infinity.
    pub fn bounds(&mut self) -> Result<[[f32; 3]; 2]> {
        ensure!(!self.parts.is_empty(), NotFound, "its scene has nothing to draw");
        let duration = self.playing.map_or(0.0, |index| self.animations[index].duration);
        let samples = if duration > 0.0 { BOUNDS_SAMPLES } else { 1 };
        let [mut low, mut high] = [Vec3::MAX, Vec3::MIN];
        for sample in 0..samples {
            self.pose(duration * sample as f32 / samples as f32);
            let joints: Vec<_> = self.joint_matrices().collect();
            for part in &self.parts {
                let joints = part.first_joint.map(|first| &joints[first..]);
                let transform = self.transform(part);
                let weights = &self.nodes.weights[self.nodes.weights_of[part.node].clone()];
                for point in self.primitives[part.primitive].points(weights, joints) {
                    let point = transform.transform_point3(point);
                    ensure!(point.is_finite(), "node {} is at no finite place", part.node);
                    [low, high] = [low.min(point), high.max(point)];
                }
            }
        }
        Ok([low.into(), high.into()])
    }

    /// Adds it and its lights to `scene`, as it is at the scene's time. `placement` puts it in the world.
    ///
    /// The result is its objects, to tint or to attach to a space.
    pub fn draw<'a>(&mut self, placement: Matrix, scene: &'a mut Scene) -> &'a mut [Object] {
        let (placement, first) = (Mat4::from_cols_array_2d(&placement), scene.objects.len());
        self.pose(scene.time);
        let lights = self.lights.iter();
        scene
            .lights
            .extend(lights.map(|(node, light)| light.placed(placement, self.nodes.placed[*node])));
        let (earlier_joints, earlier_weights) = (scene.joints.len(), scene.morph_weights.len());
        scene.morph_weights.extend(&self.nodes.weights);
        scene.joints.extend(self.joint_matrices().map(|joint| joint.to_cols_array_2d()));
        scene.objects.extend(self.parts.iter().map(|part| {
            let transform = (placement * self.transform(part)).to_cols_array_2d();
            let mut object = Object::new(self.primitives[part.primitive].model, transform);
            object.first_joint = part.first_joint.map(|first| (earlier_joints + first) as u32);
            let weights = &self.nodes.weights_of[part.node];
            let is_morphed =
                self.nodes.weights[weights.clone()].iter().any(|&weight| weight != 0.0);
            object.first_morph_weight =
                is_morphed.then_some((earlier_weights + weights.start) as u32);
            object
        }));
        &mut scene.objects[first..]
    }

    fn pose(&mut self, time: f32) {
        if let Some(index) = self.playing {
            self.animations[index].apply(time, &mut self.nodes);
        }
        self.nodes.update();
    }

    fn joint_matrices(&self) -> impl Iterator<Item = Mat4> {
        self.joints.iter().map(|joint| joint.matrix(&self.nodes))
    }

    fn transform(&self, part: &Part) -> Mat4 {
        if part.first_joint.is_some() { Mat4::IDENTITY } else { self.nodes.placed[part.node] }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Model").field("parts", &self.parts.len()).finish_non_exhaustive()
    }
}
