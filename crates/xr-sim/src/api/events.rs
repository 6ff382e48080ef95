//! The event queue.

use std::collections::VecDeque;
use std::mem::MaybeUninit;

use super::prelude::*;
use super::session::Health;
use super::space::reference_type;
use crate::{Pose, Reference};

const CAPACITY: usize = 256;

pub(crate) enum Event {
    State {
        state: xr::SessionState,
        time: i64,
    },
    InstanceLoss {
        time: i64,
    },
    OriginMoves {
        reference: Reference,
        time: i64,
        shift: Option<Pose>,
    },
    ProfileChanged,
    /// An extension's event, as the bytes of its structure, which fit an `XrEventDataBuffer`.
    Structure(Box<[MaybeUninit<u8>]>),
}

impl Event {
    pub(crate) fn structure<T: Copy>(event: T) -> Self {
        const {
            let size = size_of::<T>();
            assert!(size >= size_of::<xr::BaseInStructure>(), "an event has a type and a `next`");
            assert!(size <= size_of::<xr::EventDataBuffer>(), "an event must fit its buffer");
        }
        // SAFETY: any value can be read as bytes that need not be initialised.
        let bytes =
            unsafe { std::slice::from_raw_parts((&raw const event).cast(), size_of::<T>()) };
        Self::Structure(bytes.into())
    }
}

pub(crate) struct Queue {
    events: VecDeque<Event>,
    lost: u32,
}

impl Queue {
    pub(super) fn new() -> Self {
        Self { events: VecDeque::with_capacity(CAPACITY), lost: 0 }
    }

    pub(crate) fn overflow(&mut self) {
        self.lost = self.lost.saturating_add(self.events.len() as u32).max(1);
        self.events.clear();
    }

    /// A runtime must not deliver events about a handle that has been destroyed.
    pub(super) fn forget_session(&mut self) {
        self.events.retain(|event| matches!(event, Event::InstanceLoss { .. }));
    }
}

impl State {
    /// Queues an event, unless the application has not asked for its kind or is in no state for it.
    pub(crate) fn send(&mut self, event: Event) {
        let running = self.session.as_ref().is_some_and(|session| session.running);
        let wanted = match event {
            Event::InstanceLoss { .. } | Event::Structure(_) => true,
            Event::State { .. } | Event::ProfileChanged => self.session.is_some(),
            Event::OriginMoves { reference, .. } => running && self.offers(reference),
        };
        let Some(queue) = self.instance.as_mut().map(|it| &mut it.events).filter(|_| wanted) else {
            return;
        };
        if queue.events.len() == CAPACITY {
            queue.events.pop_front();
            queue.lost = queue.lost.saturating_add(1);
        }
        queue.events.push_back(event);
    }
}

/// Writes an event structure over the application's buffer.
macro_rules! deliver {
    ($out:ident, $name:ident { $($fields:tt)* }) => {
        // SAFETY: an event buffer is large enough for any event.
        unsafe { $out.cast() }.set(event!($name { $($fields)* }))
    };
}

pub(super) fn poll(
    state: &mut State,
    _: xr::Instance,
    mut out: Out<xr::EventDataBuffer>,
) -> Outcome {
    out.get()?;
    let queue = &mut state.instance_mut()?.events;
    if queue.lost > 0 {
        let lost_event_count = std::mem::take(&mut queue.lost);
        return deliver!(out, EventDataEventsLost { lost_event_count });
    }
    let Some(event) = queue.events.pop_front() else {
        // A loss whose announcement was dropped still comes.
        if state.instance()?.health == Health::LossPending {
            state.instance_mut()?.health = Health::Lost;
        }
        if let Some(session) = state.session.as_mut().filter(|it| it.health != Health::Good) {
            session.health = Health::Lost;
        }
        return Ok(XrResult::EVENT_UNAVAILABLE);
    };
    let session = state.session.as_ref().map_or(xr::Session::NULL, |session| session.handle);
    let at = xr::Time::from_nanos;
    match event {
        Event::Structure(bytes) => {
            let buffer = std::ptr::from_mut(out.place()?).cast::<MaybeUninit<u8>>();
            // SAFETY: the bytes fit the buffer, and are ours, so they do not overlap it.
            unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            SUCCESS
        }
        Event::State { state: entered, time } => {
            if entered == xr::SessionState::LOSS_PENDING {
                state.session_mut()?.health = Health::Lost;
            }
            deliver!(out, EventDataSessionStateChanged { session, state: entered, time: at(time) })
        }
        Event::InstanceLoss { time } => {
            state.instance_mut()?.health = Health::Lost;
            deliver!(out, EventDataInstanceLossPending { loss_time: at(time) })
        }
        Event::OriginMoves { reference, time, shift } => deliver!(
            out,
            EventDataReferenceSpaceChangePending {
                session,
                reference_space_type: reference_type(reference),
                change_time: at(time),
                pose_valid: shift.is_some().into(),
                pose_in_previous_space: shift.map(Pose::to_xr).unwrap_or_default(),
            }
        ),
        Event::ProfileChanged => deliver!(out, EventDataInteractionProfileChanged { session }),
    }
}
