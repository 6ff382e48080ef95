//! Buffers, images and their descriptors.

use super::{Check, Shared, barriers::BufferState, convert, heaps::Descriptors, receive};
use crate::{
    BufferUsage, Error, ImageUsage, Result, Shape, TextureKind,
    backend::{Heap, State},
    texture::{self, ImageInfo, Subresources},
};
use gpu_allocator::d3d12::{Allocation, AllocationCreateDesc};
use parking_lot::Mutex;
use std::{ptr::NonNull, sync::Arc};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::*};

struct Memory {
    allocation: Option<Allocation>,
    shared: Arc<Shared>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(Err(error)) =
            self.allocation.take().map(|it| self.shared.allocator.lock().free(it))
        {
            log::warn!("freeing GPU memory failed: {error}");
        }
    }
}

fn place(
    shared: &Arc<Shared>,
    name: &str,
    description: &D3D12_RESOURCE_DESC,
    heap: Heap,
    state: D3D12_RESOURCE_STATES,
) -> Result<(ID3D12Resource, Memory)> {
    let request =
        AllocationCreateDesc::from_d3d12_resource_desc(&shared.raw, description, name, heap.into());
    let allocation = shared.allocator.lock().allocate(&request).map_err(Error::allocation)?;
    // SAFETY: The memory meets the resource's requirements, and is its alone.
    let placed = receive::<ID3D12Resource>("CreatePlacedResource", |out| unsafe {
        shared.raw.CreatePlacedResource(
            allocation.heap(),
            allocation.offset(),
            description,
            state,
            None,
            out,
        )
    });
    let memory = Memory { allocation: Some(allocation), shared: shared.clone() };
    let resource = placed?;
    shared.count_object();
    shared.set_name(&resource, name);
    Ok((resource, memory))
}

pub(super) struct Buffer {
    pub(super) raw: ID3D12Resource,
    pub(super) address: u64,
    /// Mapped buffers are only read, or only copied to, so they need no barriers.
    pub(super) state: Option<Mutex<BufferState>>,
    _memory: Memory,
}

impl Buffer {
    pub(super) fn new(
        shared: &Arc<Shared>,
        name: &str,
        size: u64,
        usage: BufferUsage,
        heap: Heap,
    ) -> Result<Self> {
        let writable = heap == Heap::Device && usage.contains(BufferUsage::STORAGE);
        let description = D3D12_RESOURCE_DESC {
            Dimension: D3D12_RESOURCE_DIMENSION_BUFFER,
            Width: size,
            Height: 1,
            DepthOrArraySize: 1,
            MipLevels: 1,
            SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
            Layout: D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
            Flags: if writable {
                D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS
            } else {
                Default::default()
            },
            ..Default::default()
        };
        let (raw, memory) = place(shared, name, &description, heap, D3D12_RESOURCE_STATE_COMMON)?;
        // SAFETY: It is a buffer.
        let address = unsafe { raw.GetGPUVirtualAddress() };
        Ok(Self {
            raw,
            address,
            state: (heap == Heap::Device).then(Mutex::default),
            _memory: memory,
        })
    }

    /// Maps it until it is unmapped or destroyed. The CPU may read the first `readable` bytes: the
    /// debug layer warns of a read-back that does not say how many.
    pub(super) fn map(&self, readable: usize) -> Result<Option<NonNull<u8>>> {
        let (mut start, read) = (std::ptr::null_mut(), D3D12_RANGE { Begin: 0, End: readable });
        // SAFETY: A buffer has one subresource. The call fails unless the CPU can see its heap.
        unsafe { self.raw.Map(0, Some(&read), Some(&mut start)) }.check("ID3D12Resource::Map")?;
        Ok(NonNull::new(start.cast()))
    }

    #[inline]
    pub(super) fn of(buffer: &crate::Buffer) -> &Arc<Self> {
        buffer.0.raw.get()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Ours, and a target: it must be discarded before its first use.
    PlacedTarget,
    Placed,
    /// Someone else's, who wants it back in its first state.
    Borrowed,
}

pub(super) struct Image {
    pub(super) raw: ID3D12Resource,
    pub(super) info: ImageInfo,
    pub(super) origin: Origin,
    pub(super) first_state: D3D12_RESOURCE_STATES,
    /// Each mip level's state by the barriers recorded, which debug builds check every use against.
    pub(super) ledger: Mutex<Vec<D3D12_RESOURCE_STATES>>,
    /// The target (`true`) and shader views that passes and blits have needed.
    views: Mutex<Vec<(bool, Subresources, Descriptors)>>,
    memory: Memory,
}

impl Image {
    pub(super) fn new(shared: &Arc<Shared>, info: &ImageInfo) -> Result<Self> {
        let (flags, state) = if info.format.is_depth() {
            (D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL, D3D12_RESOURCE_STATE_DEPTH_WRITE)
        } else if info.usage.intersects(ImageUsage::COLOR_TARGET | ImageUsage::COPY_DST)
            && info.kind != TextureKind::ShadingRate
        {
            // A blit draws to its destination. Shading rates may not be a target.
            (D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET)
        } else {
            (D3D12_RESOURCE_FLAG_NONE, D3D12_RESOURCE_STATE_COMMON)
        };
        let description = D3D12_RESOURCE_DESC {
            Dimension: D3D12_RESOURCE_DIMENSION_TEXTURE2D,
            Width: info.extent[0].into(),
            Height: info.extent[1],
            DepthOrArraySize: info.layers as u16,
            MipLevels: info.mips as u16,
            Format: convert::resource_format(info.format),
            SampleDesc: DXGI_SAMPLE_DESC { Count: info.samples, Quality: 0 },
            Flags: flags,
            ..Default::default()
        };
        let (raw, memory) = place(shared, &info.name, &description, Heap::Device, state)?;
        let origin =
            if flags == D3D12_RESOURCE_FLAG_NONE { Origin::Placed } else { Origin::PlacedTarget };
        Ok(Self::wrap(raw, info, origin, state, memory))
    }

    pub(super) fn borrowed(
        shared: &Arc<Shared>,
        raw: ID3D12Resource,
        info: &ImageInfo,
        state: State,
    ) -> Self {
        shared.count_object();
        let memory = Memory { allocation: None, shared: shared.clone() };
        Self::wrap(raw, info, Origin::Borrowed, convert::state(state).unwrap_or_default(), memory)
    }

    fn wrap(
        raw: ID3D12Resource,
        info: &ImageInfo,
        origin: Origin,
        first_state: D3D12_RESOURCE_STATES,
        memory: Memory,
    ) -> Self {
        let ledger = Mutex::new(vec![first_state; info.mips as usize]);
        Self {
            raw,
            info: info.clone(),
            origin,
            first_state,
            ledger,
            views: Mutex::default(),
            memory,
        }
    }

    pub(super) fn of(image: &texture::Image) -> &Arc<Self> {
        image.raw.get()
    }

    /// The index of a layer and level's colour or depth.
    pub(super) fn subresource(&self, layer: u32, mip: u32) -> u32 {
        layer * self.info.mips + mip
    }

    /// Every view names its format, because XR's images are typeless.
    pub(super) fn write_shader_view(&self, range: &Subresources, to: D3D12_CPU_DESCRIPTOR_HANDLE) {
        let (layer, layers) = (range.layers.start, range.layers.len() as u32);
        let (mip, mips) = (range.mips.start, range.mips.len() as u32);
        let mut view = D3D12_SHADER_RESOURCE_VIEW_DESC {
            Format: convert::sampled_format(self.info.format),
            Shader4ComponentMapping: D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            ..Default::default()
        };
        // Only an array view can start at a later layer.
        let shape = if layer > 0 { Shape::Array } else { range.shape };
        view.ViewDimension = match (shape, self.info.samples > 1) {
            (Shape::Flat, true) => D3D12_SRV_DIMENSION_TEXTURE2DMS,
            (_, true) => {
                view.Anonymous.Texture2DMSArray =
                    D3D12_TEX2DMS_ARRAY_SRV { FirstArraySlice: layer, ArraySize: layers };
                D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY
            }
            (Shape::Flat, false) => {
                view.Anonymous.Texture2D =
                    D3D12_TEX2D_SRV { MostDetailedMip: mip, MipLevels: mips, ..Default::default() };
                D3D12_SRV_DIMENSION_TEXTURE2D
            }
            (Shape::Cube, false) => {
                view.Anonymous.TextureCube = D3D12_TEXCUBE_SRV {
                    MostDetailedMip: mip,
                    MipLevels: mips,
                    ..Default::default()
                };
                D3D12_SRV_DIMENSION_TEXTURECUBE
            }
            (Shape::Array, false) => {
                view.Anonymous.Texture2DArray = D3D12_TEX2D_ARRAY_SRV {
                    MostDetailedMip: mip,
                    MipLevels: mips,
                    FirstArraySlice: layer,
                    ArraySize: layers,
                    ..Default::default()
                };
                D3D12_SRV_DIMENSION_TEXTURE2DARRAY
            }
        };
        // SAFETY: The range lies within the image, and the descriptor is of the view heap.
        unsafe { self.memory.shared.raw.CreateShaderResourceView(&self.raw, Some(&view), to) };
    }

    fn write_target_view(&self, range: &Subresources, to: D3D12_CPU_DESCRIPTOR_HANDLE) {
        let (layer, layers, mip) =
            (range.layers.start, range.layers.len() as u32, range.mips.start);
        let (device, format) = (&self.memory.shared.raw, convert::format(self.info.format));
        let multisampled = self.info.samples > 1;
        if self.info.format.is_depth() {
            let mut view = D3D12_DEPTH_STENCIL_VIEW_DESC { Format: format, ..Default::default() };
            if multisampled {
                view.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY;
                view.Anonymous.Texture2DMSArray =
                    D3D12_TEX2DMS_ARRAY_DSV { FirstArraySlice: layer, ArraySize: layers };
            } else {
                view.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE2DARRAY;
                view.Anonymous.Texture2DArray = D3D12_TEX2D_ARRAY_DSV {
                    MipSlice: mip,
                    FirstArraySlice: layer,
                    ArraySize: layers,
                };
            }
            // SAFETY: The range lies within the image, and the descriptor is of the depth heap.
            return unsafe { device.CreateDepthStencilView(&self.raw, Some(&view), to) };
        }
        let mut view = D3D12_RENDER_TARGET_VIEW_DESC { Format: format, ..Default::default() };
        if multisampled {
            view.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY;
            view.Anonymous.Texture2DMSArray =
                D3D12_TEX2DMS_ARRAY_RTV { FirstArraySlice: layer, ArraySize: layers };
        } else {
            view.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2DARRAY;
            view.Anonymous.Texture2DArray = D3D12_TEX2D_ARRAY_RTV {
                MipSlice: mip,
                FirstArraySlice: layer,
                ArraySize: layers,
                PlaneSlice: 0,
            };
        }
        // SAFETY: The range lies within the image, and the descriptor is of the colour heap.
        unsafe { device.CreateRenderTargetView(&self.raw, Some(&view), to) };
    }

    pub(super) fn target_view(&self, range: &Subresources) -> Result<D3D12_CPU_DESCRIPTOR_HANDLE> {
        self.with_view(true, range, |view| view.cpu(0))
    }

    pub(super) fn shader_view(&self, range: &Subresources) -> Result<D3D12_GPU_DESCRIPTOR_HANDLE> {
        self.with_view(false, range, |view| view.gpu(0))
    }

    fn with_view<T>(
        &self,
        target: bool,
        range: &Subresources,
        handle: fn(&Descriptors) -> T,
    ) -> Result<T> {
        let mut views = self.views.lock();
        if let Some((.., view)) = views.iter().find(|it| (it.0, &it.1) == (target, range)) {
            return Ok(handle(view));
        }
        let heaps = &self.memory.shared.heaps;
        let view = match (target, self.info.format.is_depth()) {
            (false, _) => heaps.views.allocate(1)?,
            (true, false) => heaps.color_targets.allocate(1)?,
            (true, true) => heaps.depth_targets.allocate(1)?,
        };
        if target {
            self.write_target_view(range, view.cpu(0));
        } else {
            self.write_shader_view(range, view.cpu(0));
        }
        Ok(handle(&views.push_mut((target, range.clone(), view)).2))
    }
}

/// Some layers of one mip level of an image.
#[derive(Clone)]
pub(super) struct Level {
    pub(super) image: Arc<Image>,
    pub(super) range: Subresources,
}

impl Level {
    pub(super) fn new(image: &texture::Image, layers: std::ops::Range<u32>, mip: u32) -> Self {
        Self {
            image: Image::of(image).clone(),
            range: Subresources { layers, mips: mip..mip + 1, shape: Shape::Array },
        }
    }

    pub(super) fn of(texture: &crate::Texture) -> Self {
        Self::new(&texture.0.image, texture.0.range.layers.clone(), texture.0.range.mips.start)
    }
}
