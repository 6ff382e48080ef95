use super::Arena;
use arrayvec::ArrayVec;
use openxr::sys::{self, CompositionLayerFlags};
use std::{ffi::c_void, fmt};
use xr_core::backend::{Composition, ImageKey, Layer, SubImage};
use xr_interface::{BegunFrame, LayerId};

/// Adds layers and structures to a session's frames. [`Extension::composer`](super::Extension::composer)
/// makes it, and it is dropped before the session is destroyed.
pub trait Compose: Send {
    /// Runs just before `xrEndFrame`, with the queue held, for each frame that the user sees. One
    /// that the engine did not draw repeats the last views, and has no [image](FrameBuilder::image) of
    /// them. It is left out for a while if the runtime keeps refusing frames. It must not call the XR system:
    /// [frame data](xr_interface::FrameState::data) is how a feature speaks to it.
    fn compose(&mut self, frame: &mut FrameBuilder<'_>);
}

/// A structure of a frame whose `next` chain a [`Compose`] can add to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramePoint {
    /// `XrFrameEndInfo`.
    Frame,
    /// `XrCompositionLayerProjection`.
    Projection,
    /// The `XrCompositionLayerProjectionView` with this index.
    View(usize),
    /// The structure of one of the engine's layers.
    Layer(LayerId),
}

/// A frame as OpenXR takes it. Every pointer is into the arena.
pub(crate) struct FrameStructures<'a> {
    pub(crate) arena: Arena<'a>,
    pub(crate) info: *mut sys::FrameEndInfo,
    /// From back to front.
    pub(crate) layers: ArrayVec<*mut sys::CompositionLayerBaseHeader, { Composition::MAX_LAYERS }>,
    /// For each of `layers`: its order, and what a composer calls it.
    places: ArrayVec<(i32, Option<FramePoint>), { Composition::MAX_LAYERS }>,
    pub(crate) views: *mut [sys::CompositionLayerProjectionView],
}

impl<'a> FrameStructures<'a> {
    pub(crate) fn new(mut arena: Arena<'a>, info: sys::FrameEndInfo) -> Self {
        let info = arena.place(info).expect("an arena has room for its first structure");
        let views = std::ptr::slice_from_raw_parts_mut(std::ptr::null_mut(), 0);
        Self { arena, info, layers: ArrayVec::new(), places: ArrayVec::new(), views }
    }

    /// Puts a layer in front of all that have its order or a lower one. The views are the first of
    /// order 0.
    #[inline]
    pub(crate) fn insert<T: Copy>(
        &mut self,
        order: i32,
        point: Option<FramePoint>,
        layer: T,
    ) -> Option<()> {
        self.insert_at(self.places.partition_point(|place| place.0 <= order), (order, point), layer)
    }

    #[inline]
    fn insert_at<T: Copy>(
        &mut self,
        index: usize,
        place: (i32, Option<FramePoint>),
        layer: T,
    ) -> Option<()> {
        let layer = self.arena.place(layer).filter(|_| !self.layers.is_full())?;
        self.layers.insert(index, layer.cast());
        self.places.insert(index, place);
        Some(())
    }

    /// The `next` field of a structure that the frame has.
    pub(crate) fn next_of(&mut self, point: FramePoint) -> Option<&mut *const c_void> {
        let structure: *mut sys::BaseInStructure = match point {
            FramePoint::Frame => self.info.cast(),
            FramePoint::View(index) if index < self.views.len() => {
                self.views.cast::<sys::CompositionLayerProjectionView>().wrapping_add(index).cast()
            }
            _ => self.layer(point)?.cast(),
        };
        // SAFETY: it is a filled structure in the arena, and each starts with its type and `next`.
        Some(unsafe { &mut *(&raw mut (*structure).next).cast() })
    }

    fn layer(&self, point: FramePoint) -> Option<*mut sys::CompositionLayerBaseHeader> {
        Some(self.layers[self.places.iter().position(|place| place.1 == Some(point))?])
    }
}

/// A frame on its way to `xrEndFrame`. What is added is copied, and nothing is allocated.
pub struct FrameBuilder<'a> {
    pub(crate) structures: &'a mut FrameStructures<'a>,
    pub(crate) composition: &'a Composition<'a>,
    pub(crate) frame: &'a BegunFrame,
    pub(crate) max_layers: usize,
    pub(crate) sub_image: fn(SubImage<'_>) -> sys::SwapchainSubImage,
}

impl<'a> FrameBuilder<'a> {
    /// The frame: its display time, origin and data.
    pub fn frame(&self) -> &'a BegunFrame {
        self.frame
    }

    /// An image that this frame can show.
    pub fn image(&self, key: ImageKey) -> Option<sys::SwapchainSubImage> {
        self.composition.image(key).map(self.sub_image)
    }

    /// Puts `structure` in front of a `next` chain, setting its own `next`. `false` means that the
    /// frame has no such point, or no room.
    ///
    /// # Safety
    /// `T` is an OpenXR structure that is valid there. Whatever else it points to or names stays
    /// valid until this composer runs again, or is dropped.
    pub unsafe fn chain<T: Copy>(&mut self, to: FramePoint, structure: T) -> bool {
        const { assert!(size_of::<T>() >= size_of::<sys::BaseInStructure>()) };
        let Some(placed) = self.structures.arena.place(structure) else { return false };
        let Some(next) = self.structures.next_of(to) else { return false };
        let rest = std::mem::replace(next, placed.cast());
        // SAFETY: the caller says that it starts with its type and `next`.
        unsafe { (*placed.cast::<sys::BaseInStructure>()).next = rest.cast() };
        true
    }

    /// Adds a layer in front of those of equal [order](xr_interface::LayerPlacement::order). Below
    /// 0 it is behind the views, which are then blended by their alpha. `false` means that the
    /// runtime takes no more layers, or that there is no room.
    ///
    /// # Safety
    /// `T` is a valid OpenXR composition layer of this session. Whatever it points to or names stays
    /// valid until this composer runs again, or is dropped.
    pub unsafe fn add_layer<T: Copy>(&mut self, order: i32, layer: T) -> bool {
        const { assert!(size_of::<T>() >= size_of::<sys::CompositionLayerBaseHeader>()) };
        let has_room = self.structures.layers.len() < self.max_layers;
        let added = has_room && self.structures.insert(order, None, layer).is_some();
        if let Some(views) =
            self.structures.layer(FramePoint::Projection).filter(|_| added && order < 0)
        {
            // SAFETY: it is a filled layer in the arena.
            unsafe { (*views).layer_flags |= CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA };
        }
        added
    }

    /// Adds a layer that the system asked for, and so left room for, behind all others.
    ///
    /// # Safety
    /// As for [`add_layer`](Self::add_layer).
    pub(crate) unsafe fn add_backmost_layer<T: Copy>(&mut self, layer: T) {
        self.structures.insert_at(0, (i32::MIN, None), layer);
    }

    /// The layers that the system asked for.
    pub(crate) fn asked_layers(&self) -> &'a [Layer<'a>] {
        self.composition.layers
    }
}

impl fmt::Debug for FrameBuilder<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FrameBuilder").field("frame", self.frame).finish_non_exhaustive()
    }
}
