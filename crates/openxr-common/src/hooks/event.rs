use openxr::sys::{self, StructureType};

/// An event from the runtime.
pub struct RawEvent<'a> {
    pub(crate) buffer: &'a sys::EventDataBuffer,
    pub(crate) session: sys::Session,
}

impl RawEvent<'_> {
    /// Its structure type.
    pub fn structure_type(&self) -> StructureType {
        self.buffer.ty
    }

    /// The event, if it has the structure type `expected`.
    ///
    /// # Safety
    /// `T` is the structure of that type.
    pub unsafe fn read<T: Copy>(&self, expected: StructureType) -> Option<T> {
        const { assert!(size_of::<T>() <= size_of::<sys::EventDataBuffer>()) };
        // SAFETY: the runtime wrote a `T` at the start of the buffer, which is aligned for any event.
        (self.buffer.ty == expected)
            .then(|| unsafe { std::ptr::from_ref(self.buffer).cast::<T>().read() })
    }

    /// Whether `session` is the live one. Events can outlast their session.
    pub fn is_current(&self, session: sys::Session) -> bool {
        session == self.session
    }
}

impl std::fmt::Debug for RawEvent<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("RawEvent").field(&self.structure_type()).finish()
    }
}

/// Reads a [`RawEvent`] as the named structure.
macro_rules! read_event {
    ($event:expr, $type:ident) => {
        // SAFETY: the structure is given with its own type.
        unsafe { $event.read::<openxr::sys::$type>(openxr::sys::$type::TYPE) }
    };
}

pub(crate) use read_event;
