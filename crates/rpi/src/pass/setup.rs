use super::{InputKind, OptionKind};
use crate::{PassContext, Result, graph::Node};
use rhi::{BindingKind, Device, Shader};

/// What a pass is made from.
pub struct PassSetup<'a> {
    pub(crate) device: &'a Device,
    pub(crate) node: &'a Node,
    /// That of the first input which has a size of its own.
    pub(crate) input_size: Option<[u32; 2]>,
}

impl<'a> PassSetup<'a> {
    /// For shaders that are compiled only once a frame needs them.
    pub(crate) fn of(context: &PassContext<'a>) -> Self {
        Self { device: context.device, node: context.node, input_size: None }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        self.device
    }

    /// The value of an option, with a flag as 0 or 1. `None` if the type has no such option.
    pub fn option(&self, name: &str) -> Option<f64> {
        self.node.options.iter().find(|option| option.0 == name).map(|option| option.1)
    }

    /// Whether the pipeline connects an input.
    pub fn has_input(&self, name: &str) -> bool {
        self.node.inputs.iter().any(|input| input.0 == name)
    }

    /// Compiles WGSL for the pass, with these declared for it:
    ///
    /// - group 0: `frame`, which holds the views, with `project`, `latched` and `full_screen`;
    /// - group 1, if the pass has image inputs: those, `linear_sampler` and `depth_sampler`;
    /// - a constant for each option.
    pub fn shader(&self, wgsl: &str) -> Result<Shader> {
        // WGSL needs no order, and with the pass's text first its errors keep their line numbers.
        let mut source = format!("{wgsl}\n{}", include_str!("../shaders/frame.wgsl"));
        for (index, (_, declaration)) in self.input_bindings().iter().enumerate() {
            source += &format!("@group(1) @binding({index}) var{declaration};\n");
        }
        for (option, (name, value)) in self.node.kind.options.iter().zip(&self.node.options) {
            let value = match option.kind {
                OptionKind::Flag => (*value != 0.0).to_string(),
                OptionKind::Number { whole: true, .. } => format!("i32({value})"),
                OptionKind::Number { whole: false, .. } => format!("f32({value:?})"),
            };
            source += &format!("const {} = {value};\n", name.to_uppercase());
        }
        if self.node.kind.lit {
            source += include_str!("../shaders/lighting.wgsl");
        }
        Ok(self.device.create_shader(&self.node.name, &source)?)
    }

    /// The entries of group 1, each with what follows `var` in its declaration.
    pub(crate) fn input_bindings(&self) -> Vec<(BindingKind, String)> {
        let mut bindings = Vec::new();
        for input in self.node.kind.inputs.iter().filter(|input| self.has_input(input.name)) {
            let texture = match input.kind {
                InputKind::ViewColor => "texture_2d_array<f32>",
                InputKind::ViewDepth => "texture_depth_2d_array",
                InputKind::FrameColor => "texture_2d<f32>",
                InputKind::FrameDepth => "texture_depth_2d",
                InputKind::Buffer => continue,
            };
            bindings.push((BindingKind::Texture, format!(" {}: {texture}", input.name)));
        }
        if self.node.kind.lit || !bindings.is_empty() {
            bindings.push((BindingKind::Sampler, " linear_sampler: sampler".into()));
            bindings.push((BindingKind::Sampler, " depth_sampler: sampler_comparison".into()));
        }
        if self.node.kind.lit {
            bindings.push((BindingKind::Uniform, "<uniform> lighting: Lighting".into()));
        }
        bindings
    }
}

impl std::fmt::Debug for PassSetup<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("PassSetup").field("pass", &self.node.name).finish_non_exhaustive()
    }
}
