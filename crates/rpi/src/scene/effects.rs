use crate::passes::Panel;
use glam::Vec2;
use std::sync::Arc;
use xr_interface::{Pose, SpaceId};

/// A steady stream of round particles that face the viewer.
///
/// Each particle's path is a function of [`Scene::time`](crate::Scene::time), so a frame looks the
/// same on every run and nothing is lost with a device. Moving an emitter moves its whole stream.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// The centre of the ball in which particles are born.
    pub position: [f32; 3],
    /// That ball's radius.
    pub radius: f32,
    /// How many particles are alive at once, up to [`MAX_COUNT`](Self::MAX_COUNT).
    pub count: u32,
    /// How long each lives, in seconds.
    pub lifetime: f32,
    /// The mean velocity at birth.
    pub velocity: [f32; 3],
    /// The most speed that is added to it, in a random direction.
    pub spread: f32,
    /// Gravity, or the lift of hot air.
    pub acceleration: [f32; 3],
    /// The diameter at birth and at death.
    pub size: [f32; 2],
    /// The premultiplied RGBA at birth and at death. With an alpha of 0 a particle only adds light,
    /// which looks right in any order; particles are not sorted.
    pub color: [[f32; 4]; 2],
}

impl Emitter {
    /// The most particles that one emitter has.
    pub const MAX_COUNT: u32 = 1 << 18;

    /// A fountain of sparks.
    pub fn new(position: [f32; 3], count: u32) -> Self {
        Self {
            position,
            radius: 0.05,
            count,
            lifetime: 2.0,
            velocity: [0.0, 0.8, 0.0],
            spread: 0.3,
            acceleration: [0.0, -0.3, 0.0],
            size: [0.04, 0.015],
            color: [[4.0, 1.8, 0.4, 0.0], [1.5, 0.15, 0.02, 0.0]],
        }
    }
}

/// Lines of text on a panel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// The text. A character outside printable ASCII shows as a question mark.
    pub text: Arc<str>,
    /// The panel's centre. The text runs along +X and is read from +Z.
    pub pose: Pose,
    /// The height of a line. A fortieth of the distance to the reader is comfortable in a headset.
    pub line_height: f32,
    /// The colour of the text.
    pub color: [f32; 3],
    /// The premultiplied RGBA of the panel.
    pub background: [f32; 4],
    /// The space that late latching moves it with.
    pub attached_to: Option<SpaceId>,
    /// See [`in_scene`](Self::in_scene).
    pub depth_tested: bool,
}

impl Label {
    pub(crate) const BACKGROUND: [f32; 4] = [0.004, 0.006, 0.012, 0.92];

    /// White text on a dark panel.
    pub fn new(text: impl Into<Arc<str>>, pose: Pose, line_height: f32) -> Self {
        Self {
            text: text.into(),
            pose,
            line_height,
            color: [1.0; 3],
            background: Self::BACKGROUND,
            attached_to: None,
            depth_tested: false,
        }
    }

    /// Makes it a part of the scene, which nearer things hide. `TransparentPass` then draws it in
    /// place of `UIPass`, and its colours are light that is tone mapped like any other.
    #[must_use]
    pub fn in_scene(self) -> Self {
        Self { depth_tested: true, ..self }
    }
}

/// Lines of text that fill a layer, as large as fits. See [`LayerSource`](crate::LayerSource).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sign {
    /// The text. A character outside printable ASCII shows as a question mark.
    pub text: Arc<str>,
    /// The colour of the text.
    pub color: [f32; 3],
    /// The premultiplied RGBA of the rest of the layer.
    pub background: [f32; 4],
}

impl Sign {
    /// White text on opaque dark blue.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        Self { text: text.into(), color: [1.0; 3], background: [0.01, 0.02, 0.06, 1.0] }
    }

    /// A label with its text where a quad layer of this pose and size shows it.
    pub fn label(&self, pose: Pose, size: [f32; 2]) -> Label {
        let line_height = (Vec2::from(size) / Panel::size(&self.text)).min_element();
        let label = Label::new(self.text.clone(), pose, line_height);
        Label { color: self.color, background: self.background, ..label }
    }
}
