use crate::{AcquiredImage, BegunFrame, Error, Format, ImageUsage, Pose, Rect, Result, SpaceId};

/// Pictures that the runtime composes beside the views, sharper than if the engine drew them in.
///
/// A layer is shown in every frame from when it has content. It outlives sessions, but its content
/// does not: see [`layer_needs_content`](Self::layer_needs_content).
pub trait XRLayers {
    /// Makes a layer. Its images are made when it is first drawn.
    fn create_layer(&self, _descriptor: &LayerDescriptor) -> Result<LayerId> {
        Err(Error::unimplemented("layers"))
    }

    /// Moves, reshapes, reorders or hides a layer, from the frame that was last waited for. An
    /// earlier frame that is still being drawn shows it as it was, unless this is called on a render
    /// thread that is drawing that one.
    fn place_layer(&self, _layer: LayerId, _placement: &LayerPlacement) -> Result<()> {
        Err(Error::unimplemented("layers"))
    }

    /// Sets the style of the views, from the next frame that is waited for. A fade by it costs no
    /// drawing.
    fn set_view_style(&self, _style: LayerStyle) -> Result<()> {
        Err(Error::unimplemented("layer styles"))
    }

    /// Removes a layer and retires its images.
    fn destroy_layer(&self, _layer: LayerId) {}

    /// Whether the layer has no picture in the current session.
    fn layer_needs_content(&self, _layer: LayerId) -> bool {
        false
    }

    /// *Submitting half.* The image to draw the layer's new content into. `None` when there is
    /// none this frame, or when a static layer already has its content.
    fn begin_layer(
        &self,
        _frame: &mut BegunFrame,
        _layer: LayerId,
    ) -> Result<Option<AcquiredImage>> {
        Err(Error::unimplemented("layers"))
    }

    /// *Submitting half.* Hands the image back, once the work that draws it has been submitted.
    fn end_layer(&self, _frame: &mut BegunFrame, _layer: LayerId) -> Result<()> {
        Err(Error::unimplemented("layers"))
    }
}

/// A layer that the engine made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "XrCompositionLayerBaseHeader")]
pub struct LayerId(u64);

impl LayerId {
    /// For implementations: an id that no other layer of the system has had.
    pub const fn new(serial: u64) -> Self {
        Self(serial)
    }
}

/// A layer's images and first placement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LayerDescriptor {
    /// Width and height in pixels.
    pub extent: [u32; 2],
    /// The formats that the engine can draw, best first.
    pub formats: Vec<Format>,
    /// Every way in which the engine uses the images.
    pub usage: ImageUsage,
    /// The content is drawn once a session, which lets the runtime keep a single image.
    pub is_static: bool,
    /// Where and how it is shown.
    pub placement: LayerPlacement,
}

impl LayerDescriptor {
    /// An 8-bit layer that is drawn or copied to, as often as the engine likes.
    pub fn new(extent: [u32; 2], placement: LayerPlacement) -> Self {
        Self {
            extent,
            formats: Format::DEFAULT_COLOR.to_vec(),
            usage: ImageUsage::COLOR_TARGET | ImageUsage::COPY_DST,
            is_static: false,
            placement,
        }
    }
}

/// Where and how a layer is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerPlacement {
    /// Its surface.
    pub shape: LayerShape,
    /// What it moves with.
    pub anchor: LayerAnchor,
    /// Its centre within the anchor, in world units.
    pub pose: Pose,
    /// Higher is in front, and of equals the one made later. Below 0 is behind the views, which
    /// then need alpha to show it.
    pub order: i32,
    /// Blend by the content's premultiplied alpha.
    pub transparent: bool,
    /// Whether it is shown.
    pub visible: bool,
    /// The eyes that see it.
    pub eyes: Eyes,
    /// The part of its picture that is shown, or with `None` all of it.
    pub rect: Option<Rect>,
    /// What the runtime does to its picture.
    pub style: LayerStyle,
}

/// What the runtime does to a picture as it composes it, where its
/// [`Capabilities`](crate::Capabilities) allow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerStyle {
    /// Multiplies linear red, green, blue and alpha, with the colour not yet multiplied by alpha.
    #[doc(alias = "XrCompositionLayerColorScaleBiasKHR")]
    pub color_scale: [f32; 4],
    /// Is then added to them.
    pub color_bias: [f32; 4],
    /// Sharpens the picture, for some of the compositor's GPU time.
    #[doc(alias = "XrCompositionLayerSettingsFB")]
    pub sharpen: bool,
}

impl LayerStyle {
    /// Fades to a linear colour: not at all at an `amount` of 0, and wholly at 1.
    pub fn faded_to([red, green, blue]: [f32; 3], amount: f32) -> Self {
        let kept = 1.0 - amount;
        Self {
            color_scale: [kept, kept, kept, 1.0],
            color_bias: [red * amount, green * amount, blue * amount, 0.0],
            sharpen: false,
        }
    }
}

impl Default for LayerStyle {
    fn default() -> Self {
        Self { color_scale: [1.0; 4], color_bias: [0.0; 4], sharpen: false }
    }
}

/// The eyes that see a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "XrEyeVisibility")]
pub enum Eyes {
    /// Both.
    #[default]
    Both,
    /// The left alone.
    Left,
    /// The right alone.
    Right,
}

impl LayerPlacement {
    /// An opaque layer that stands in the world, in front of the views.
    pub fn new(shape: LayerShape, pose: Pose) -> Self {
        Self {
            shape,
            anchor: LayerAnchor::World,
            pose,
            order: 0,
            transparent: false,
            visible: true,
            eyes: Eyes::Both,
            rect: None,
            style: LayerStyle::default(),
        }
    }
}

/// What a layer moves with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LayerAnchor {
    /// The world.
    World,
    /// The head, with no lag at all.
    Head,
    /// A space. The layer is hidden while the space is not valid.
    Space(SpaceId),
}

/// A layer's surface. Lengths are in world units and angles in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LayerShape {
    /// A rectangle that faces +Z.
    #[doc(alias = "XrCompositionLayerQuad")]
    Quad {
        /// Width and height.
        size: [f32; 2],
    },
    /// Part of the inside of a cylinder about the Y axis, centred on -Z.
    #[doc(alias = "XrCompositionLayerCylinderKHR")]
    Cylinder {
        /// The distance from the axis.
        radius: f32,
        /// The angle that it spans, below a full turn.
        angle: f32,
        /// Its height.
        height: f32,
    },
    /// Part of the inside of a sphere, centred on -Z.
    #[doc(alias = "XrCompositionLayerEquirect2KHR")]
    Equirect {
        /// The distance from the centre; infinity for a sky.
        radius: f32,
        /// The angle that it spans about the Y axis, up to a full turn.
        horizontal_angle: f32,
        /// The latitudes of its lower and upper edges.
        vertical_angles: [f32; 2],
    },
    /// A cube map, infinitely far away. Its image is square, with a layer for each face: +X, -X, +Y,
    /// -Y, +Z and -Z. A layer is a cube for all of its life or not at all, and has no rectangle.
    #[doc(alias = "XrCompositionLayerCubeKHR")]
    Cube,
}
