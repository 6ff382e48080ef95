use super::{Pass, PassSetup};
use crate::Result;
use std::{fmt, ops::RangeInclusive, sync::Arc};

/// How often a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Scope {
    /// Once a frame, before any view. Its images have a `size` of their own.
    Frame,
    /// Once for each group of views. Its images have the size of the views, and a layer for each.
    View,
}

/// What a pass writes, and so which keys it has in a pipeline file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Work {
    /// It draws to `color`, and may be given a `depth`.
    Color,
    /// It draws to `color` and `depth`.
    ColorAndDepth,
    /// It draws to `depth` alone.
    Depth,
    /// It records outside any render pass, and may name a buffer as its `output`.
    Compute,
    /// It begins or ends a view, which the renderer does itself.
    #[doc(hidden)]
    Boundary,
}

/// What an input of a pass is connected to. An image is declared in the pass's shaders by the
/// input's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// A colour image of the views, as `texture_2d_array<f32>`.
    ViewColor,
    /// A depth image of the views, as `texture_depth_2d_array`.
    ViewDepth,
    /// A colour image with a `size`, as `texture_2d<f32>`.
    FrameColor,
    /// A depth image with a `size`, as `texture_depth_2d`.
    FrameDepth,
    /// Another pass's `output`. See [`PassContext::buffer`](crate::PassContext::buffer).
    Buffer,
}

#[derive(Clone)]
pub(crate) struct Input {
    pub name: &'static str,
    pub kind: InputKind,
    pub optional: bool,
}

#[derive(Clone)]
pub(crate) enum OptionKind {
    Flag,
    Number { range: RangeInclusive<f64>, whole: bool },
}

#[derive(Clone)]
pub(crate) struct PassOption {
    pub name: &'static str,
    pub kind: OptionKind,
    pub default: f64,
}

type Create = dyn Fn(&PassSetup<'_>) -> Result<Box<dyn Pass>> + Send + Sync;

/// A kind of pass that a pipeline file can name: its inputs, its options and how to make one.
///
/// Each option is a constant in the pass's shaders, under its name in capitals.
#[derive(Clone)]
pub struct PassType {
    pub(crate) name: &'static str,
    pub(crate) scope: Scope,
    pub(crate) work: Work,
    pub(crate) inputs: Vec<Input>,
    pub(crate) options: Vec<PassOption>,
    pub(crate) fills: bool,
    /// It needs the scene's lighting, or its culled objects.
    pub(crate) lit: bool,
    /// What the buffer that a built-in type reads or writes holds.
    pub(crate) buffer_holds: Option<&'static str>,
    pub(crate) create: Arc<Create>,
}

impl PassType {
    /// A type with no inputs or options. `create` runs once for each pass of a renderer.
    pub fn new<P: Pass + 'static>(
        name: &'static str,
        scope: Scope,
        work: Work,
        create: impl Fn(&PassSetup<'_>) -> Result<P> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            scope,
            work,
            inputs: Vec::new(),
            options: Vec::new(),
            fills: false,
            lit: false,
            buffer_holds: None,
            create: Arc::new(move |setup| Ok(Box::new(create(setup)?))),
        }
    }

    /// Adds an input that must be connected.
    #[must_use]
    pub fn input(mut self, name: &'static str, kind: InputKind) -> Self {
        self.inputs.push(Input { name, kind, optional: false });
        self
    }

    /// Adds an input that may be left out.
    #[must_use]
    pub fn optional_input(mut self, name: &'static str, kind: InputKind) -> Self {
        self.inputs.push(Input { name, kind, optional: true });
        self
    }

    /// Adds a `bool` option.
    #[must_use]
    pub fn flag(self, name: &'static str, default: bool) -> Self {
        self.option(name, OptionKind::Flag, default.into())
    }

    /// Adds an `i32` option.
    #[must_use]
    pub fn integer(self, name: &'static str, default: i32, range: RangeInclusive<i32>) -> Self {
        let range = f64::from(*range.start())..=f64::from(*range.end());
        self.option(name, OptionKind::Number { range, whole: true }, default.into())
    }

    /// Adds an `f32` option.
    #[must_use]
    pub fn number(self, name: &'static str, default: f64, range: RangeInclusive<f64>) -> Self {
        self.option(name, OptionKind::Number { range, whole: false }, default)
    }

    /// Says that the pass paints every pixel that nothing else covers, as a sky does. Its render
    /// pass is then cleared to black, which the hidden area needs no shading to keep.
    #[must_use]
    pub fn fills_background(self) -> Self {
        Self { fills: true, ..self }
    }

    pub(crate) fn lit(self) -> Self {
        Self { lit: true, ..self }
    }

    pub(crate) fn buffer_holds(self, contents: &'static str) -> Self {
        Self { buffer_holds: Some(contents), ..self }
    }

    fn option(mut self, name: &'static str, kind: OptionKind, default: f64) -> Self {
        self.options.push(PassOption { name, kind, default });
        self
    }
}

impl fmt::Debug for PassType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// The pass types that a pipeline file can name. The default holds the built-in ones.
#[derive(Clone, Debug)]
pub struct PassRegistry(Vec<PassType>);

impl PassRegistry {
    /// Adds a type, in place of any that has its name.
    pub fn register(&mut self, kind: PassType) {
        self.0.retain(|known| known.name != kind.name);
        self.0.push(kind);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &PassType> {
        self.0.iter()
    }
}

impl Default for PassRegistry {
    fn default() -> Self {
        Self(crate::passes::built_in())
    }
}
