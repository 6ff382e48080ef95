//! The application's pointers, checked as far as a pointer can be.
//!
//! OpenXR's valid usage says that a pointer is null or good for the length of the call, and that
//! a count matches its array. [`In`], [`Out`] and [`Buffer`] carry that promise: they are made
//! only from what a call was given, and never outlive it.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use super::prelude::*;

/// A structure that begins with its type and a `next` pointer.
pub(super) trait Typed: Sized {
    const TYPE: xr::StructureType;
}

typed! {
    ActionCreateInfo ActionSetCreateInfo ActionSpaceCreateInfo ActionStateBoolean ActionStateFloat
    ActionStateGetInfo ActionStatePose ActionStateVector2f ActionsSyncInfo
    BoundSourcesForActionEnumerateInfo CompositionLayerProjection CompositionLayerProjectionView
    CompositionLayerQuad EventDataBuffer ExtensionProperties FrameBeginInfo FrameEndInfo FrameState
    FrameWaitInfo HapticActionInfo HapticVibration InputSourceLocalizedNameGetInfo
    InstanceCreateInfo InstanceProperties InteractionProfileState InteractionProfileSuggestedBinding
    ReferenceSpaceCreateInfo SessionActionSetsAttachInfo SessionBeginInfo SessionCreateInfo
    SpaceLocation SpaceVelocity SwapchainCreateInfo SwapchainImageAcquireInfo
    SwapchainImageReleaseInfo SwapchainImageWaitInfo SystemGetInfo SystemProperties View
    ViewConfigurationProperties ViewConfigurationView ViewLocateInfo ViewState
}

/// No real chain is this long, so a longer one is a loop.
const CHAIN_LIMIT: usize = 64;

pub(super) fn type_name<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
}

fn check_address<T>(pointer: *const T) -> Checked {
    let name = type_name::<T>;
    require!(!pointer.is_null(), ERROR_VALIDATION_FAILURE, "a pointer to {} is null", name());
    require!(pointer.is_aligned(), ERROR_VALIDATION_FAILURE, "a {} is misaligned", name());
    Ok(())
}

/// Turns an argument as C passes it into the form that a call's body takes.
pub(super) trait FromRaw<Raw> {
    /// # Safety
    /// `raw` must follow OpenXR's valid usage for as long as the result is used.
    unsafe fn from_raw(raw: Raw) -> Self;
}

impl<T> FromRaw<T> for T {
    unsafe fn from_raw(raw: T) -> T {
        raw
    }
}

impl<T> FromRaw<*const T> for In<T> {
    unsafe fn from_raw(raw: *const T) -> Self {
        Self(raw)
    }
}

impl<T> FromRaw<*mut T> for Out<T> {
    unsafe fn from_raw(raw: *mut T) -> Self {
        Self(raw)
    }
}

/// Something that the application passes in.
pub(super) struct In<T>(*const T);

impl<T> In<T> {
    /// # Safety
    /// `pointer` must have been read from a structure that this call was given.
    pub(super) unsafe fn member(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub(super) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// A plain value, with no type tag to check.
    pub(super) fn value(&self) -> Checked<&T> {
        check_address(self.0)?;
        // SAFETY: it is not null, so it is good for the length of the call.
        Ok(unsafe { &*self.0 })
    }

    /// # Safety
    /// `count` must be the count that the application gave for this array.
    pub(super) unsafe fn slice<'call>(self, count: u32) -> Checked<&'call [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check_address(self.0)?;
        // SAFETY: it is not null, so it holds `count` elements for the length of the call.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count as usize) })
    }

    /// As the structure that its type tag is about to be checked against.
    pub(super) fn downcast<U: Typed>(&self) -> In<U> {
        In(self.0.cast())
    }
}

/// An array that a structure points to.
///
/// # Safety
/// `pointer` and `count` must be a pair from a structure that this call was given.
pub(super) unsafe fn array<'call, T>(pointer: *const T, count: u32) -> Checked<&'call [T]> {
    // SAFETY: the caller's promise.
    unsafe { In(pointer).slice(count) }
}

/// An array that a structure points to, for the answer.
///
/// # Safety
/// As for [`array`].
pub(super) unsafe fn array_mut<'call, T>(pointer: *mut T, count: u32) -> Checked<&'call mut [T]> {
    check_address(pointer)?;
    // SAFETY: it is not null, so its `count` elements are ours to write for the length of the call.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, count as usize) })
}

impl<T: Typed> In<T> {
    pub(super) fn get(&self) -> Checked<&T> {
        check_address(self.0)?;
        // SAFETY: every structure begins with its type, and nothing more is read until it matches.
        let found = unsafe { *self.0.cast::<xr::StructureType>() };
        require!(
            found == T::TYPE,
            ERROR_VALIDATION_FAILURE,
            "an Xr{} has the type {found:?}, not {:?}",
            type_name::<T>(),
            T::TYPE
        );
        self.value()
    }

    /// For a structure that may be left out.
    pub(super) fn optional(&self) -> Checked<Option<&T>> {
        if self.is_null() { Ok(None) } else { self.get().map(Some) }
    }

    /// The structure of type `U` in the `next` chain.
    pub(super) fn chained<U: Typed>(&self) -> Checked<Option<&U>> {
        // SAFETY: the link has the type tag of `U`, and is good for the length of the call.
        Ok(self.find_link(U::TYPE)?.map(|link| unsafe { &*link.cast::<U>() }))
    }

    fn find_link(&self, wanted: xr::StructureType) -> Checked<Option<*const xr::BaseInStructure>> {
        self.get()?;
        let mut found = None;
        self.for_each_link(|ty, link| found = found.or((ty == wanted).then_some(link.0)))?;
        Ok(found)
    }
}

/// What begins with a type and a `next` pointer.
pub(super) trait Linked {}

impl<T: Typed> Linked for T {}
impl Linked for xr::CompositionLayerBaseHeader {}
impl Linked for xr::BaseInStructure {}

impl<T: Linked> In<T> {
    /// Visits each structure in the `next` chain.
    pub(super) fn for_each_link(
        &self,
        mut visit: impl FnMut(xr::StructureType, In<xr::BaseInStructure>),
    ) -> Checked {
        let mut link = self.0.cast::<xr::BaseInStructure>();
        for _ in 0..CHAIN_LIMIT {
            link = In(link).value()?.next;
            if link.is_null() {
                return Ok(());
            }
            visit(In(link).value()?.ty, In(link));
        }
        Err(violation!(ERROR_VALIDATION_FAILURE, "an Xr{}'s `next` chain loops", type_name::<T>()))
    }

    /// # Safety
    /// The structure must not be null, and must have `size` bytes.
    pub(super) unsafe fn bytes(&self, size: usize) -> &[MaybeUninit<u8>] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.0.cast(), size) }
    }
}

impl In<c_char> {
    pub(super) fn text(&self) -> Checked<&str> {
        require!(!self.is_null(), ERROR_VALIDATION_FAILURE, "a string is null");
        // SAFETY: a string that is not null ends in a NUL.
        utf8(unsafe { CStr::from_ptr(self.0) })
    }
}

fn utf8(text: &CStr) -> Checked<&str> {
    text.to_str().map_err(|_| violation!(ERROR_VALIDATION_FAILURE, "{text:?} is not UTF-8"))
}

/// The string in a fixed-size field.
pub(super) fn field_text<'a>(field: &'a [c_char], name: &str) -> Checked<&'a str> {
    // SAFETY: `c_char` is a byte.
    let bytes = unsafe { std::slice::from_raw_parts(field.as_ptr().cast::<u8>(), field.len()) };
    utf8(CStr::from_bytes_until_nul(bytes).map_err(|_| {
        violation!(ERROR_VALIDATION_FAILURE, "`{name}` has no room for its terminator")
    })?)
}

/// Fills a fixed-size field, cutting the text short if it must.
pub(super) fn write_field(field: &mut [c_char], text: &str) {
    let text = &text[..text.floor_char_boundary(field.len() - 1)];
    for (place, byte) in field.iter_mut().zip(text.bytes().chain([0])) {
        *place = byte as c_char;
    }
}

/// Somewhere that the application wants an answer.
pub(super) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `pointer` must have been read from a structure that this call was given.
    pub(super) unsafe fn member(pointer: *mut T) -> Self {
        Self(pointer)
    }

    /// A plain value, with no type tag to check.
    pub(super) fn place(&mut self) -> Checked<&mut T> {
        check_address(self.0)?;
        // SAFETY: it is not null, so it is ours to write for the length of the call.
        Ok(unsafe { &mut *self.0 })
    }

    pub(super) fn set(mut self, value: T) -> Outcome {
        *self.place()? = value;
        SUCCESS
    }

    /// # Safety
    /// The specification must say that this argument points to a `U`.
    pub(super) unsafe fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// As the structure that its type tag is about to be checked against.
    pub(super) fn downcast<U: Typed>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// # Safety
    /// The array must have more than `index` elements.
    pub(super) unsafe fn element(&self, index: usize) -> Self {
        Self(if self.0.is_null() { self.0 } else { self.0.wrapping_add(index) })
    }
}

impl<T: Typed> Out<T> {
    pub(super) fn get(&mut self) -> Checked<&mut T> {
        In(self.0).get()?;
        self.place()
    }

    pub(super) fn check_chain(&self) -> Checked {
        In(self.0).for_each_link(|_, _| {})
    }

    /// The structure of type `U` in the `next` chain.
    pub(super) fn chained<U: Typed>(&mut self) -> Checked<Option<&mut U>> {
        let link = In(self.0).find_link(U::TYPE)?;
        // SAFETY: the link has the type tag of `U`, and an output's chain is ours to write.
        Ok(link.map(|link| unsafe { &mut *link.cast::<U>().cast_mut() }))
    }
}

/// The three arguments of the two-call idiom.
pub(super) struct Buffer<T> {
    capacity: u32,
    count: Out<u32>,
    items: Out<T>,
}

impl<T> FromRaw<(u32, *mut u32, *mut T)> for Buffer<T> {
    unsafe fn from_raw((capacity, count, items): (u32, *mut u32, *mut T)) -> Self {
        Self { capacity, count: Out(count), items: Out(items) }
    }
}

impl<T> Buffer<T> {
    /// # Safety
    /// All three must be the two-call fields of a structure that this call was given.
    pub(super) unsafe fn member(capacity: u32, count: *mut u32, items: *mut T) -> Self {
        Self { capacity, count: Out(count), items: Out(items) }
    }

    /// Reports `count`, and has `write` fill each element if there is room.
    pub(super) fn fill(
        self,
        count: usize,
        mut write: impl FnMut(usize, Out<T>) -> Checked,
    ) -> Outcome {
        self.count.set(count as u32)?;
        if self.capacity == 0 {
            return SUCCESS;
        }
        if (self.capacity as usize) < count {
            return Err(XrResult::ERROR_SIZE_INSUFFICIENT.into());
        }
        for index in 0..count {
            // SAFETY: the capacity is at least `count`.
            write(index, unsafe { self.items.element(index) })?;
        }
        SUCCESS
    }

    pub(super) fn copy(self, values: &[T]) -> Outcome
    where
        T: Copy,
    {
        self.fill(values.len(), |index, item| item.set(values[index]).map(drop))
    }

    pub(super) fn downcast<U: Typed>(self) -> Buffer<U> {
        Buffer { capacity: self.capacity, count: self.count, items: self.items.downcast() }
    }
}

impl Buffer<c_char> {
    pub(super) fn text(self, text: &str) -> Outcome {
        let byte = |index| text.as_bytes().get(index).map_or(0, |&byte: &u8| byte as c_char);
        self.fill(text.len() + 1, |index, item| item.set(byte(index)).map(drop))
    }
}
