//! Extensions that the simulator does not know, which a test supplies.

use std::fmt;
use std::mem::MaybeUninit;

use openxr_sys::{self as xr, Handle, pfn};

use crate::api::Event;
use crate::{Simulator, slots};

/// What a test has added. It outlives sessions and instances.
#[derive(Default)]
pub(crate) struct Custom {
    functions: Vec<Function>,
    sizes: Vec<(xr::StructureType, usize)>,
}

struct Function {
    extension: String,
    name: String,
    pointer: pfn::VoidFunction,
}

impl Custom {
    pub(crate) fn function(&self, name: &str, enabled: &[String]) -> Option<pfn::VoidFunction> {
        let is_it = |it: &&Function| it.name == name && enabled.contains(&it.extension);
        self.functions.iter().rev().find(is_it).map(|function| function.pointer)
    }

    pub(crate) fn size_of(&self, ty: xr::StructureType) -> Option<usize> {
        self.sizes.iter().rev().find(|it| it.0 == ty).map(|it| it.1)
    }
}

/// For testing an extension that the simulator does not have. What is added stays through lost
/// sessions and instances. An extension with no functions is offered with
/// [`Headset::with_extension`](crate::Headset::with_extension).
impl Simulator {
    /// Offers `extension`, and has `xrGetInstanceProcAddr` answer `name` with `function` on an
    /// instance that enabled it. The simulator's own function of that name is then not reached.
    ///
    /// The application calls `function` directly, so no [`Fault`](crate::Fault) strikes it and it
    /// is not counted. It may use the simulator, which [`Simulator::from_handle`] finds.
    ///
    /// # Safety
    /// `function` must have the signature, and keep the promises, that go with `name`.
    pub unsafe fn add_function(&self, extension: &str, name: &str, function: pfn::VoidFunction) {
        let (extension, name) = (extension.to_owned(), name.to_owned());
        self.with(|state| {
            if !state.headset.extensions.contains(&extension) {
                state.headset.extensions.push(extension.clone());
            }
            state.custom.functions.push(Function { extension, name, pointer: function });
        });
    }

    /// Has `xrEndFrame` copy each structure of this type to [`Frame::structures`](crate::Frame),
    /// whether it is chained to the frame, to a layer or to a view, or is itself a layer. Such a
    /// layer is a [`Shape::Other`](crate::Shape), and does not show in pictures.
    ///
    /// Without this, an unknown layer is a violation and an unknown chained structure is skipped.
    ///
    /// # Safety
    /// Every structure that is submitted with this type must have at least `size` bytes.
    ///
    /// # Panics
    /// If `size` is less than a type and a `next` pointer, or more than [`Structure::MAX_SIZE`].
    #[track_caller]
    pub unsafe fn accept_structure(&self, ty: xr::StructureType, size: usize) {
        let sizes = size_of::<xr::BaseInStructure>()..=Structure::MAX_SIZE;
        assert!(sizes.contains(&size), "a structure has {sizes:?} bytes, and not {size}");
        self.with(|state| state.custom.sizes.push((ty, size)));
    }

    /// Queues an event for `xrPollEvent`. Like the simulator's own events, it is dropped if there
    /// is no instance, or if the session is destroyed before it is polled.
    ///
    /// # Safety
    /// `T` must be the `#[repr(C)]` structure that its type tag names, and its pointers and handles
    /// must be good for whoever polls it.
    pub unsafe fn push_event<T: Copy>(&self, event: T) {
        self.with(|state| state.send(Event::structure(event)));
    }

    /// The simulator that made a handle, while a clone of it is alive.
    pub fn from_handle(handle: impl Handle) -> Option<Self> {
        let raw = handle.into_raw();
        let state = slots::lock(slots::slot_of(raw)?)?;
        (raw >= state.first_handle).then(|| state.lease.upgrade().map(Self))?
    }

    /// The live session, for an event that names it.
    pub fn session_handle(&self) -> Option<xr::Session> {
        self.with(|state| state.session.as_ref().map(|session| session.handle))
    }
}

/// Where in a frame a [`Structure`] was. Layers are counted as in [`Frame::layers`](crate::Frame).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// It was this layer.
    Layer(usize),
    /// It was chained to the `XrFrameEndInfo`.
    OnFrame,
    /// It was chained to this layer.
    OnLayer(usize),
    /// It was chained to a view of a projection layer.
    OnView {
        /// The layer.
        layer: usize,
        /// The view.
        view: usize,
    },
}

/// A copy of a structure that [`Simulator::accept_structure`] asked for.
///
/// Two are equal when their types and places are. Their bytes include padding, which has no value,
/// so compare what [`Structure::read`] gives.
#[derive(Clone, Copy)]
pub struct Structure {
    /// Its type tag.
    pub ty: xr::StructureType,
    /// Where it was.
    pub place: Place,
    size: usize,
    /// Inline, so that a steady frame allocates nothing.
    bytes: [MaybeUninit<u8>; Self::MAX_SIZE],
}

impl Structure {
    /// The most bytes that a structure may have.
    pub const MAX_SIZE: usize = 512;

    pub(crate) fn new(ty: xr::StructureType, place: Place, given: &[MaybeUninit<u8>]) -> Self {
        let mut bytes = [MaybeUninit::uninit(); Self::MAX_SIZE];
        bytes[..given.len()].copy_from_slice(given);
        Self { ty, place, size: given.len(), bytes }
    }

    /// The structure as it was submitted. Its pointers, `next` included, no longer lead anywhere.
    ///
    /// # Safety
    /// `T` must be the structure that goes with its type, or the beginning of it.
    ///
    /// # Panics
    /// If `T` is larger than the size that was accepted.
    #[track_caller]
    pub unsafe fn read<T: Copy>(&self) -> T {
        assert!(size_of::<T>() <= self.size, "only {} bytes of {self:?} were kept", self.size);
        // SAFETY: the bytes are enough, and hold a `T` by the caller's promise.
        unsafe { self.bytes.as_ptr().cast::<T>().read_unaligned() }
    }
}

impl PartialEq for Structure {
    fn eq(&self, other: &Self) -> bool {
        (self.ty, self.place) == (other.ty, other.place)
    }
}

impl fmt::Debug for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Structure");
        fields.field("ty", &self.ty).field("place", &self.place).finish_non_exhaustive()
    }
}
