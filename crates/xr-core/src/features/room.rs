use super::{
    Context, Feature,
    switch::{Sampler, Switch},
};
use crate::tracking::Pool;
use std::sync::Arc;
use xr_interface::{
    Availability, FrameState, Result, Room, RoomChanged, RoomSurface, Time, XRRoom,
};

/// A session's knowledge of the room.
pub trait RoomService: Send {
    /// Starts tracking if need be, and adds each known surface, in metres in the session's space.
    fn surfaces(&mut self, time: Time, surfaces: &mut Vec<RoomSurface>) -> Result<()>;

    /// Stops tracking.
    fn stop(&mut self) -> Result<()>;
}

impl XRRoom for Switch {
    fn availability(&self) -> Availability {
        self.availability()
    }

    fn set_tracking(&self, enabled: bool) {
        self.set(enabled);
    }
}

#[derive(Default)]
pub(super) struct RoomTracking {
    pub(super) sampler: Sampler,
    lists: Pool<Vec<RoomSurface>>,
    /// Kept through a failure, so that nothing falls through a table meanwhile.
    known: Option<Arc<Vec<RoomSurface>>>,
    has_changed: bool,
    revision: u64,
}

impl RoomTracking {
    #[inline(never)]
    fn update(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let read = |service: &mut (dyn RoomService + 'static)| {
            let mut result = Ok(());
            let list = self.lists.fill(|list| {
                list.clear();
                result = service.surfaces(frame.display_time, list);
            });
            result.map(|()| list)
        };
        let result = self.sampler.sample(context, read, RoomService::stop);
        match &result {
            Ok(Some(list)) => self.replace(Some(list.clone())),
            _ if self.sampler.is_idle() => self.replace(None),
            _ => {}
        }
        if std::mem::take(&mut self.has_changed) {
            self.revision += 1;
            context.send(RoomChanged::default());
        }
        if let Some(known) = &self.known {
            frame.set_data(Room::new(known.clone(), frame.runtime_origin, self.revision));
        }
        result.map(drop)
    }

    fn replace(&mut self, new: Option<Arc<Vec<RoomSurface>>>) {
        let [before, after] = [&self.known, &new].map(|it| it.as_ref().map_or(&[][..], |it| it));
        self.has_changed |= before.len() != after.len()
            || before.iter().zip(after).any(|(a, b)| {
                (a.id, a.label, a.size) != (b.id, b.label, b.size) || a.outline().ne(b.outline())
            });
        self.known = new;
    }
}

impl Feature for RoomTracking {
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.sampler.switch.start::<dyn RoomService>(context);
        Ok(())
    }

    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        if self.sampler.is_idle() { Ok(()) } else { self.update(context, frame) }
    }

    fn session_ended(&mut self) {
        // The next session's space may be somewhere else.
        self.replace(None);
    }
}
