//! naga's HLSL, rewritten for shader model 5.0, which every Direct3D 12 runtime compiles with no
//! library shipped beside it. The rewrite depends on naga's exact text: that is why naga is pinned.
//! Nothing here needs Windows, so it is tested everywhere.

mod views;

pub(super) use views::by_instancing;

use crate::{BindingKind, Error, Result, stage::Stage};
use naga::back::hlsl::{self, BindTarget};
use std::fmt::Write;

/// The constant buffers of the first vertex and instance (or the workgroup count), and of the
/// shader's own constants.
pub(super) const DRAW_REGISTER: u32 = 0;
pub(super) const CONSTANTS_REGISTER: u32 = 1;

/// The register of each binding of each group. Each class of register counts through all groups.
pub(super) fn registers(groups: &[impl AsRef<[BindingKind]>]) -> Vec<Vec<u32>> {
    let (mut b, mut t, mut u, mut s) = (CONSTANTS_REGISTER + 1, 0, 0, 0);
    let mut take = |kind: &BindingKind| {
        let next = match kind {
            BindingKind::Uniform | BindingKind::DynamicUniform => &mut b,
            BindingKind::Storage | BindingKind::Texture => &mut t,
            BindingKind::StorageMut => &mut u,
            BindingKind::Sampler => &mut s,
        };
        std::mem::replace(next, *next + 1)
    };
    groups.iter().map(|kinds| kinds.as_ref().iter().map(&mut take).collect()).collect()
}

pub(super) struct Source {
    pub(super) text: String,
    pub(super) entry: String,
}

/// A vertex stage needs the fragment stage after it, whose inputs its outputs must match.
pub(super) fn translate(
    pipeline: &str,
    stage: &Stage,
    fragment: Option<&Stage>,
    groups: &[Vec<BindingKind>],
    checked: bool,
) -> Result<Source> {
    let failed =
        |error: &dyn std::fmt::Display| Error::Shader(format!("`{pipeline}` as HLSL: {error}"));
    // Direct3D bounds storage buffers and textures itself, and uniforms only where told to here.
    let target =
        |register| BindTarget { register, restrict_indexing: checked, ..Default::default() };
    let mut options = hlsl::Options {
        // Only so that naga agrees to write the stand-in for the layer.
        shader_model: hlsl::ShaderModel::V6_1,
        special_constants_binding: Some(target(DRAW_REGISTER)),
        immediates_target: Some(target(CONSTANTS_REGISTER)),
        restrict_indexing: checked,
        force_loop_bounding: checked,
        ..Default::default()
    };
    for (group, registers) in (0..).zip(registers(groups)) {
        for (binding, register) in (0..).zip(registers) {
            options.binding_map.insert(naga::ResourceBinding { group, binding }, target(register));
        }
    }
    let fragment =
        fragment.and_then(|it| hlsl::FragmentEntryPoint::new(&it.module, &it.entry().name));
    let mut text = String::new();
    let mut written = hlsl::Writer::new(&mut text, &options, &Default::default())
        .write(&stage.module, &stage.info, fragment.as_ref())
        .map_err(|error| failed(&error))?;
    let entry = written.entry_point_names.remove(0).map_err(|error| failed(&error))?;
    Ok(Source { text: rewrite(&text), entry })
}

fn rewrite(text: &str) -> String {
    let mut rewritten = String::with_capacity(text.len());
    for line in text.lines().filter(|line| !declares_sampler_heap(line)) {
        let _ = if let Some((declaration, register)) = sampler(line) {
            writeln!(rewritten, "{declaration} : register(s{register});")
        } else if line.starts_with("ConstantBuffer<NagaConstants>") {
            let buffer = format!("cbuffer _NagaDraw : register(b{DRAW_REGISTER})");
            writeln!(rewritten, "{buffer} {{ NagaConstants _NagaConstants; }};")
        } else {
            // See `views`.
            writeln!(rewritten, "{}", line.replace(" : SV_ViewID", " : SV_RenderTargetArrayIndex"))
        };
    }
    rewritten
}

/// naga indexes heaps of samplers through buffers, in register spaces that 5.0 does not have.
fn declares_sampler_heap(line: &str) -> bool {
    let starts = [
        "SamplerState nagaSamplerHeap[",
        "SamplerComparisonState nagaComparisonSamplerHeap[",
        "StructuredBuffer<uint> nagaGroup",
    ];
    starts.iter().any(|start| line.starts_with(start))
}

/// Splits `static const SamplerState name = heap[indices[register]];`.
fn sampler(line: &str) -> Option<(&str, &str)> {
    let (declaration, value) = line.strip_prefix("static const ")?.split_once(" = ")?;
    let (_, register) = value.strip_suffix("]];")?.rsplit_once('[')?;
    declaration.starts_with("Sampler").then_some((declaration, register))
}

#[cfg(test)]
mod tests {
    use super::*;
    use BindingKind::*;
    use naga::{ShaderStage, valid};

    const WGSL: &str = "
        @group(0) @binding(0) var<uniform> eyes: array<vec4f, 2>;
        @group(0) @binding(1) var shadow: sampler_comparison;
        @group(1) @binding(0) var map: texture_depth_2d;
        @group(1) @binding(1) var taps: sampler;
        struct Out { @builtin(position) position: vec4f, @location(3) uv: vec2f }
        @vertex fn place(@builtin(view_index) view: u32, @builtin(instance_index) i: u32) -> Out {
            return Out(eyes[view], vec2f(f32(i)));
        }
        @fragment fn shade(in: Out, @builtin(view_index) view: u32) -> @location(0) vec4f {
            let lit = textureSampleCompare(map, shadow, in.uv, f32(view));
            return vec4f(lit * textureSample(map, taps, in.uv));
        }";

    fn stage(kind: ShaderStage, entry: &str) -> Stage {
        let mut module = naga::front::wgsl::parse_str(WGSL).unwrap();
        module.entry_points.retain(|it| it.stage == kind && it.name == entry);
        let mut validator = valid::Validator::new(Default::default(), valid::Capabilities::all());
        Stage { info: validator.validate(&module).unwrap(), module }
    }

    fn translated(views: u32) -> [String; 2] {
        let (vertex, fragment) =
            (stage(ShaderStage::Vertex, "place"), stage(ShaderStage::Fragment, "shade"));
        let (vertex, fragment) = by_instancing(vertex, Some(fragment), views).unwrap();
        let (fragment, groups) =
            (fragment.unwrap(), [vec![Uniform, Sampler], vec![Texture, Sampler]]);
        [(&vertex, Some(&fragment)), (&fragment, None)]
            .map(|(stage, next)| translate("test", stage, next, &groups, true).unwrap().text)
    }

    /// The semantics of a structure's members, in order.
    fn semantics<'a>(text: &'a str, structure: &str) -> Vec<&'a str> {
        let body = text.split_once(structure).unwrap().1.split_once("};").unwrap().0;
        body.lines().filter_map(|line| line.split_once(" : ")?.1.strip_suffix(';')).collect()
    }

    #[test]
    fn the_view_comes_from_the_instance_and_goes_to_the_layer_and_the_fragment() {
        let [vertex, fragment] = translated(2);
        assert_eq!(semantics(&vertex, "struct VertexInput_place"), ["SV_InstanceID"]);
        assert!(
            vertex.contains("naga_mod(")
                && vertex.contains("naga_div(")
                && vertex.contains(", 2u)")
        );
        // A fragment stage's inputs must be the first of the vertex stage's outputs.
        let outputs = ["LOC3", "LOC4", "SV_Position", "SV_RenderTargetArrayIndex"];
        assert_eq!(semantics(&vertex, "struct VertexOutput_place"), outputs);
        assert_eq!(semantics(&fragment, "struct FragmentInput_shade"), outputs[..3]);
    }

    #[test]
    fn an_index_into_a_uniform_is_clamped_unless_shaders_are_trusted() {
        let vertex = stage(ShaderStage::Vertex, "place");
        for checked in [true, false] {
            let text = translate("test", &vertex, None, &[vec![Uniform]], checked).unwrap().text;
            assert_eq!(text.contains("eyes[min(uint("), checked, "{text}");
        }
    }

    #[test]
    fn one_view_writes_no_layer() {
        assert!(!translated(1)[0].contains("SV_RenderTargetArrayIndex"));
    }

    #[test]
    fn nothing_is_left_that_needs_a_later_shader_model() {
        for text in translated(2) {
            for word in ["space", "Heap", "ConstantBuffer<", "SV_ViewID"] {
                assert!(!text.contains(word), "{word} in {text}");
            }
        }
        let [_, fragment] = translated(2);
        assert!(fragment.contains("SamplerComparisonState shadow : register(s0);"), "{fragment}");
        assert!(fragment.contains("SamplerState taps : register(s1);"), "{fragment}");
    }

    #[test]
    fn each_class_of_register_counts_through_the_groups() {
        let groups =
            [vec![Uniform, Storage, Sampler, StorageMut], vec![Texture, DynamicUniform, Sampler]];
        assert_eq!(registers(&groups), [vec![2, 0, 0, 0], vec![1, 3, 1]]);
    }
}
