//! A workaround for multiview on old lavapipe.
//!
//! Its clipper gathers triangles across views and draws them all to the first view's layer. It
//! empties its batch whenever a run of triangles needs no clipping, so each draw is followed, in
//! the same multi-draw, by one triangle that the vertex shader collapses to a point.

use crate::{Error, Result, stage::Stage};
use ash::{ext, vk};
use naga::{
    Binding, Block, BuiltIn, Expression, FunctionArgument, Scalar, Span, Statement, SwitchCase,
    SwitchValue, Type, TypeInner,
    valid::{Capabilities, ValidationFlags, Validator},
};
use std::ops::Range;

/// Mesa 22.3 has the fault and 25.0 has not. The versions between were not tried.
pub(super) fn is_needed(properties: &vk::PhysicalDeviceProperties) -> bool {
    const MESA: u32 = 0x10005;
    properties.vendor_id == MESA && vk::api_version_major(properties.driver_version) < 25
}

/// The vertex shader, returning all zeros for every draw of a multi-draw but the first.
pub(super) fn collapse_later_draws(vertex: &Stage) -> Result<Stage> {
    let (mut module, span) = (vertex.module.clone(), Span::UNDEFINED);
    let ty = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, span);
    let function = &mut module.entry_points[0].function;
    let argument = Expression::FunctionArgument(function.arguments.len() as u32);
    let binding = Some(Binding::BuiltIn(BuiltIn::DrawIndex));
    function.arguments.push(FunctionArgument { name: None, ty, binding });

    let selector = function.expressions.append(argument, span);
    let zero = function.result.as_ref().map(|result| Expression::ZeroValue(result.ty));
    let value = zero.map(|zero| function.expressions.append(zero, span));
    let case = |value, body| SwitchCase { value, body: Block::from_vec(body), fall_through: false };
    let cases = vec![
        case(SwitchValue::U32(0), Vec::new()),
        case(SwitchValue::Default, vec![Statement::Return { value }]),
    ];
    function.body.splice(0..0, Block::from_vec(vec![Statement::Switch { selector, cases }]));

    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| Error::Shader(format!("the workaround for lavapipe failed: {error}")))?;
    Ok(Stage { module, info })
}

/// A draw's vertices or indices, then its first primitive again, each as a start and a count.
fn runs(elements: &Range<u32>) -> [(u32, u32); 2] {
    let count = elements.end - elements.start;
    [count, count.min(3)].map(|count| (elements.start, count))
}

/// # Safety
/// As for `vkCmdDraw`.
pub(super) unsafe fn draw(
    device: &ext::multi_draw::Device,
    commands: vk::CommandBuffer,
    vertices: &Range<u32>,
    instances: &Range<u32>,
) {
    let draws = runs(vertices)
        .map(|(first_vertex, vertex_count)| vk::MultiDrawInfoEXT { first_vertex, vertex_count });
    let (copies, stride) = (instances.len() as u32, size_of_val(&draws[0]) as u32);
    let call = device.fp().cmd_draw_multi_ext;
    // SAFETY: The caller's promise, which covers the second draw as a part of the first.
    unsafe { call(commands, 2, draws.as_ptr(), copies, instances.start, stride) };
}

/// # Safety
/// As for `vkCmdDrawIndexed`.
pub(super) unsafe fn draw_indexed(
    device: &ext::multi_draw::Device,
    commands: vk::CommandBuffer,
    indices: &Range<u32>,
    vertex_offset: i32,
    instances: &Range<u32>,
) {
    let draws = runs(indices).map(|(first_index, index_count)| vk::MultiDrawIndexedInfoEXT {
        first_index,
        index_count,
        vertex_offset,
    });
    let (copies, stride) = (instances.len() as u32, size_of_val(&draws[0]) as u32);
    let call = device.fp().cmd_draw_multi_indexed_ext;
    // SAFETY: The caller's promise, which covers the second draw as a part of the first.
    unsafe { call(commands, 2, draws.as_ptr(), copies, instances.start, stride, std::ptr::null()) };
}
