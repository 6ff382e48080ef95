use crate::{Check, RawEvent, convert, hooks::read_event, owners::InstanceOwner};
use openxr::sys::{self as sys, Handle, StructureType};
use std::sync::atomic::Ordering;
use xr_core::backend::RuntimeEvent;
use xr_interface::{Error, Result, ResultCode, SessionState, Time};

/// How many events that mean nothing to the system one poll skips.
const MAX_SKIPPED: usize = 64;

/// Kept between polls, since clearing its 4 KB would cost more than most polls do.
pub(super) struct EventBuffer(Box<sys::EventDataBuffer>);

// SAFETY: it is plain bytes. Its pointer is followed only during the poll that wrote it.
unsafe impl Send for EventBuffer {}

impl Default for EventBuffer {
    fn default() -> Self {
        let (ty, next) = (sys::EventDataBuffer::TYPE, std::ptr::null());
        Self(Box::new(sys::EventDataBuffer { ty, next, varying: [0; _] }))
    }
}

pub(super) fn poll(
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
        std::hint::cold_path();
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
