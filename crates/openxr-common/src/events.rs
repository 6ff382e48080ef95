use crate::{Check, convert, instance::InstanceOwner};
use openxr_sys::{self as sys, Handle, StructureType};
use std::sync::atomic::Ordering;
use xr_core::backend::RuntimeEvent;
use xr_interface::{Error, Result, ResultCode, SessionState, Time};

/// How many events that mean nothing to the system one poll skips.
const MAX_SKIPPED: usize = 64;

/// An event from the runtime.
pub struct RawEvent<'a> {
    buffer: &'a sys::EventDataBuffer,
    session: sys::Session,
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
        unsafe { $event.read::<openxr_sys::$type>(openxr_sys::$type::TYPE) }
    };
}

pub(crate) use read_event;

/// Kept between polls, since clearing its 4 KB would cost more than most polls do.
pub(crate) struct EventBuffer(Box<sys::EventDataBuffer>);

// SAFETY: it is plain bytes. Its pointer is followed only during the poll that wrote it.
unsafe impl Send for EventBuffer {}

impl Default for EventBuffer {
    fn default() -> Self {
        let (ty, next) = (sys::EventDataBuffer::TYPE, std::ptr::null());
        Self(Box::new(sys::EventDataBuffer { ty, next, varying: [0; _] }))
    }
}

pub(crate) fn poll(
    owner: &InstanceOwner,
    EventBuffer(buffer): &mut EventBuffer,
) -> Result<Option<RuntimeEvent>> {
    for _ in 0..MAX_SKIPPED {
        (buffer.ty, buffer.next) = (sys::EventDataBuffer::TYPE, std::ptr::null());
        // SAFETY: the instance is live, and the buffer has its type set.
        let result = unsafe { (owner.raw.core.poll_event)(owner.raw.handle, &mut **buffer) }
            .check("xrPollEvent")?;
        if result == sys::Result::EVENT_UNAVAILABLE {
            break;
        }
        let session = sys::Session::from_raw(owner.current_session.load(Ordering::Acquire));
        let event = RawEvent { buffer, session };
        let from_extension = owner.hooks.lock().event(&event);
        if let Some(known) = translate(&event)?.or(from_extension) {
            return Ok(Some(known));
        }
    }
    Ok(None)
}

fn translate(event: &RawEvent<'_>) -> Result<Option<RuntimeEvent>> {
    if let Some(change) = read_event!(event, EventDataSessionStateChanged) {
        return if event.is_current(change.session) { state_event(change.state) } else { Ok(None) };
    }
    if let Some(change) = read_event!(event, EventDataReferenceSpaceChangePending) {
        let space = convert::from_xr(&convert::REFERENCE_SPACES, change.reference_space_type);
        return Ok(space.filter(|_| event.is_current(change.session)).map(|space| {
            RuntimeEvent::SpaceChanging {
                space,
                time: Time(change.change_time.as_nanos()),
                shift: bool::from(change.pose_valid)
                    .then(|| convert::pose(change.pose_in_previous_space)),
            }
        }));
    }
    if let Some(loss) = read_event!(event, EventDataInstanceLossPending) {
        return Ok(Some(RuntimeEvent::InstanceLossPending(Time(loss.loss_time.as_nanos()))));
    }
    Ok(match event.structure_type() {
        StructureType::EVENT_DATA_INTERACTION_PROFILE_CHANGED => {
            Some(RuntimeEvent::InteractionProfileChanged)
        }
        StructureType::EVENT_DATA_EVENTS_LOST => Some(RuntimeEvent::EventsLost),
        _ => None,
    })
}

fn state_event(state: sys::SessionState) -> Result<Option<RuntimeEvent>> {
    let state = match state {
        sys::SessionState::IDLE => SessionState::Idle,
        sys::SessionState::READY => SessionState::Ready,
        sys::SessionState::SYNCHRONIZED => SessionState::Synchronized,
        sys::SessionState::VISIBLE => SessionState::Visible,
        sys::SessionState::FOCUSED => SessionState::Focused,
        sys::SessionState::STOPPING => SessionState::Stopping,
        sys::SessionState::EXITING => return Ok(Some(RuntimeEvent::Exiting)),
        sys::SessionState::LOSS_PENDING => {
            return Err(Error::new(
                ResultCode::SessionLost,
                "the runtime said that the session is about to be lost",
            ));
        }
        _ => return Ok(None),
    };
    Ok(Some(RuntimeEvent::State(state)))
}
