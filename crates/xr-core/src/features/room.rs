use super::{
    Context, Feature,
    switch::{Sampler, Switch},
};
use crate::{recorder::numbers, tracking::Pool};
use serde::Serialize;
use std::sync::Arc;
use xr_interface::{
    Availability, FrameState, Result, Room, RoomChanged, RoomSurface, SurfaceLabel, Time,
    WorldOrigin, XRRoom,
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

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        if self.sampler.is_idle() { Ok(()) } else { self.update(context, frame) }
    }

    fn session_ended(&mut self) {
        // The next session's space may be somewhere else.
        self.replace(None);
    }
}

/// The room as a recording last had it.
#[derive(Default, Serialize)]
pub(crate) struct RecordedRoom(Vec<Surface>);

impl RecordedRoom {
    /// The room of this frame, if it is another.
    pub(crate) fn change(&mut self, frame: &FrameState) -> Option<&Self> {
        let surfaces = frame.data::<Room>().into_iter().flat_map(Room::surfaces);
        let new: Vec<_> = surfaces.map(|it| Surface::new(&it, frame.origin)).collect();
        if new.len() == self.0.len() && new.iter().zip(&self.0).all(|(a, b)| a.is_like(b)) {
            return None;
        }
        self.0 = new;
        Some(self)
    }
}

#[derive(Serialize)]
struct Surface {
    id: u64,
    label: &'static str,
    pose: [f32; 7],
    size: [f32; 2],
    outline: Vec<[f32; 2]>,
}

impl Surface {
    fn new(surface: &RoomSurface, origin: WorldOrigin) -> Self {
        let label = match surface.label {
            SurfaceLabel::Floor => "floor",
            SurfaceLabel::Wall => "wall",
            SurfaceLabel::Ceiling => "ceiling",
            SurfaceLabel::Table => "table",
            _ => "other",
        };
        let in_metres = |pair: [f32; 2]| pair.map(|length| length / origin.scale);
        let (pose, size) = (numbers(origin.to_tracking(surface.pose)), in_metres(surface.size));
        Self {
            id: surface.id.0,
            label,
            pose,
            size,
            outline: surface.outline().map(in_metres).collect(),
        }
    }

    /// To a millimetre, so that a runtime's jitter does not put the room in every line.
    fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|it| it.pose.iter().chain(&it.size).chain(it.outline.as_flattened()));
        (self.id, self.label, self.outline.len()) == (other.id, other.label, other.outline.len())
            && ours.zip(theirs).all(|(a, b)| (a - b).abs() < 0.001)
    }
}
