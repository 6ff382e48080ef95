//! The commands that a reused list can hold, as values that can be compared.

use super::convert;
use crate::Rect;
use std::{ffi::c_void, marker::PhantomData, mem::ManuallyDrop};
use windows::{
    Win32::Graphics::{Direct3D::D3D_PRIMITIVE_TOPOLOGY, Direct3D12::*},
    core::Interface,
};

pub(super) type View = D3D12_CPU_DESCRIPTOR_HANDLE;

/// An interface with no reference added.
#[derive(PartialEq)]
pub(super) struct Lent<T>(*mut c_void, PhantomData<T>);

// SAFETY: Direct3D 12's objects are free-threaded.
unsafe impl<T: Send> Send for Lent<T> {}

impl<T: Interface> From<&T> for Lent<T> {
    fn from(interface: &T) -> Self {
        Self(interface.as_raw(), PhantomData)
    }
}

impl<T: Interface> Lent<T> {
    /// # Safety
    /// The object is alive.
    unsafe fn get(&self) -> &T {
        // SAFETY: The caller's promise. An interface is its pointer, which is never null.
        unsafe { T::from_raw_borrowed(&self.0).unwrap_unchecked() }
    }
}

#[derive(PartialEq)]
pub(super) enum Argument {
    Signature(Lent<ID3D12RootSignature>),
    /// The values are the payload.
    Constants(u32),
    Uniform(u32, u64),
    Table(u32, D3D12_GPU_DESCRIPTOR_HANDLE),
}

#[derive(PartialEq)]
pub(super) enum Command {
    /// A subresource, and its state before and after. Like the next, it waits for `Barriers`.
    Transition(Lent<ID3D12Resource>, u32, [D3D12_RESOURCE_STATES; 2]),
    ShaderWrites,
    Barriers,
    Targets {
        color: Option<View>,
        depth: Option<View>,
    },
    /// The colour is the payload. With no rectangle, a clear is the fast one.
    ClearColor(View, Option<Rect>),
    ClearDepth(View, f32, Option<Rect>),
    ShadingRates(Option<Lent<ID3D12Resource>>),
    Root {
        compute: bool,
        argument: Argument,
    },
    Pipeline(Lent<ID3D12PipelineState>),
    Topology(D3D_PRIMITIVE_TOPOLOGY),
    VertexBuffer(u32, D3D12_VERTEX_BUFFER_VIEW),
    IndexBuffer(D3D12_INDEX_BUFFER_VIEW),
    Viewport(Rect),
    Scissor(Rect),
    Draw {
        vertices: u32,
        instances: u32,
        first: u32,
        first_instance: u32,
    },
    DrawIndexed {
        indices: u32,
        instances: u32,
        first: u32,
        base: i32,
        first_instance: u32,
    },
    Dispatch([u32; 3]),
    CopyBuffer {
        from: (Lent<ID3D12Resource>, u64),
        to: (Lent<ID3D12Resource>, u64),
        size: u64,
    },
    /// The text is the payload.
    BeginLabel,
    EndLabel,
    BeginQuery(Lent<ID3D12QueryHeap>, D3D12_QUERY_TYPE, u32),
    EndQuery(Lent<ID3D12QueryHeap>, D3D12_QUERY_TYPE, u32),
    ResolveQueries {
        heap: Lent<ID3D12QueryHeap>,
        kind: D3D12_QUERY_TYPE,
        first: u32,
        count: u32,
        to: (Lent<ID3D12Resource>, u64),
    },
}

/// The barriers that wait to be recorded in one call.
#[derive(Default)]
pub(super) struct Batch(Vec<D3D12_RESOURCE_BARRIER>);

// SAFETY: The barriers hold only lent resource pointers, and resources are free-threaded.
unsafe impl Send for Batch {}

impl Command {
    /// # Safety
    /// `list` is recording and holds every earlier command, and all that this one names is alive.
    pub(super) unsafe fn record(
        &self,
        payload: &[u8],
        list: &ID3D12GraphicsCommandList,
        Batch(barriers): &mut Batch,
    ) {
        /// The kind of event that PIX and RenderDoc read as narrow text.
        const TEXT: u32 = 1;
        // SAFETY: The caller's promise, and the front end has checked each argument.
        unsafe {
            match *self {
                Self::Transition(ref resource, subresource, [before, after]) => {
                    let transition = ManuallyDrop::new(D3D12_RESOURCE_TRANSITION_BARRIER {
                        pResource: super::lend(resource.get()),
                        Subresource: subresource,
                        StateBefore: before,
                        StateAfter: after,
                    });
                    barriers.push(D3D12_RESOURCE_BARRIER {
                        Type: D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
                        Flags: D3D12_RESOURCE_BARRIER_FLAG_NONE,
                        Anonymous: D3D12_RESOURCE_BARRIER_0 { Transition: transition },
                    });
                }
                Self::ShaderWrites => barriers.push(D3D12_RESOURCE_BARRIER {
                    Type: D3D12_RESOURCE_BARRIER_TYPE_UAV,
                    ..Default::default()
                }),
                Self::Barriers => {
                    list.ResourceBarrier(barriers);
                    barriers.clear();
                }
                Self::Targets { ref color, ref depth } => {
                    let [colors, depth] =
                        [color, depth].map(|it| it.as_ref().map(std::ptr::from_ref));
                    list.OMSetRenderTargets(color.is_some().into(), colors, false, depth);
                }
                Self::ClearColor(view, part) => {
                    let rect = part.map(convert::rect);
                    let value = bytemuck::pod_read_unaligned(payload);
                    list.ClearRenderTargetView(
                        view,
                        &value,
                        rect.as_ref().map(std::slice::from_ref),
                    );
                }
                Self::ClearDepth(view, value, part) => {
                    let rect = part.map(convert::rect);
                    let rects = rect.as_ref().map(std::slice::from_ref);
                    list.ClearDepthStencilView(view, D3D12_CLEAR_FLAG_DEPTH, value, 0, rects);
                }
                Self::ShadingRates(ref image) => {
                    // A device that offers shading rates has this interface.
                    let Ok(list) = list.cast::<ID3D12GraphicsCommandList5>() else { return };
                    let combiners = [
                        D3D12_SHADING_RATE_COMBINER_PASSTHROUGH,
                        D3D12_SHADING_RATE_COMBINER_OVERRIDE,
                    ];
                    let combiners = image.is_some().then_some(combiners.as_ptr());
                    list.RSSetShadingRate(D3D12_SHADING_RATE_1X1, combiners);
                    list.RSSetShadingRateImage(image.as_ref().map(|it| it.get()));
                }
                Self::Root { compute, ref argument } => argument.record(compute, payload, list),
                Self::Pipeline(ref pipeline) => list.SetPipelineState(pipeline.get()),
                Self::Topology(topology) => list.IASetPrimitiveTopology(topology),
                Self::VertexBuffer(slot, view) => list.IASetVertexBuffers(slot, Some(&[view])),
                Self::IndexBuffer(view) => list.IASetIndexBuffer(Some(&view)),
                Self::Viewport(rect) => list.RSSetViewports(&[convert::viewport(rect)]),
                Self::Scissor(rect) => list.RSSetScissorRects(&[convert::rect(rect)]),
                Self::Draw { vertices, instances, first, first_instance } => {
                    list.DrawInstanced(vertices, instances, first, first_instance)
                }
                Self::DrawIndexed { indices, instances, first, base, first_instance } => {
                    list.DrawIndexedInstanced(indices, instances, first, base, first_instance)
                }
                Self::Dispatch([x, y, z]) => list.Dispatch(x, y, z),
                Self::CopyBuffer { ref from, ref to, size } => {
                    list.CopyBufferRegion(to.0.get(), to.1, from.0.get(), from.1, size)
                }
                Self::BeginLabel => {
                    list.BeginEvent(TEXT, Some(payload.as_ptr().cast()), payload.len() as u32)
                }
                Self::EndLabel => list.EndEvent(),
                Self::BeginQuery(ref heap, kind, index) => list.BeginQuery(heap.get(), kind, index),
                Self::EndQuery(ref heap, kind, index) => list.EndQuery(heap.get(), kind, index),
                Self::ResolveQueries { ref heap, kind, first, count, ref to } => {
                    list.ResolveQueryData(heap.get(), kind, first, count, to.0.get(), to.1)
                }
            }
        }
    }
}

impl Argument {
    /// # Safety
    /// As for [`Command::record`].
    unsafe fn record(&self, compute: bool, payload: &[u8], list: &ID3D12GraphicsCommandList) {
        let (count, values) = (payload.len() as u32 / 4, payload.as_ptr().cast());
        // SAFETY: The caller's promise, and each parameter is of the argument's kind.
        unsafe {
            match (self, compute) {
                (Self::Signature(it), true) => list.SetComputeRootSignature(it.get()),
                (Self::Signature(it), false) => list.SetGraphicsRootSignature(it.get()),
                (&Self::Constants(at), true) => {
                    list.SetComputeRoot32BitConstants(at, count, values, 0)
                }
                (&Self::Constants(at), false) => {
                    list.SetGraphicsRoot32BitConstants(at, count, values, 0)
                }
                (&Self::Uniform(at, address), true) => {
                    list.SetComputeRootConstantBufferView(at, address)
                }
                (&Self::Uniform(at, address), false) => {
                    list.SetGraphicsRootConstantBufferView(at, address)
                }
                (&Self::Table(at, table), true) => list.SetComputeRootDescriptorTable(at, table),
                (&Self::Table(at, table), false) => list.SetGraphicsRootDescriptorTable(at, table),
            }
        }
    }
}
