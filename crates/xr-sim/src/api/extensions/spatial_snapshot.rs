//! The snapshots of `XR_EXT_spatial_entity`, and the queries of their components.

use std::hash::{DefaultHasher, Hash, Hasher};

use xr::{SpatialComponentTypeEXT as Component, SpatialEntityTrackingStateEXT as Tracked};

use super::spatial_anchor::UuidFilter;
use super::spatial_entity::{Kind, Thing};
use crate::api::args::{Typed, array};
use crate::api::prelude::*;
use crate::room::Face;
use crate::{Pose, Tracking};

typed! {
    CreateSpatialDiscoverySnapshotCompletionEXT CreateSpatialDiscoverySnapshotCompletionInfoEXT
    SpatialBufferGetInfoEXT SpatialComponentDataQueryConditionEXT SpatialComponentDataQueryResultEXT
    SpatialDiscoverySnapshotCreateInfoEXT SpatialFilterTrackingStateEXT
    SpatialUpdateSnapshotCreateInfoEXT
}

/// What is known of a thing at one time.
#[derive(Default)]
pub(super) struct Seen {
    /// In the room, and within a [`Record`] in the snapshot's space.
    pub pose: Pose,
    pub face: Option<Face>,
    pub persistence: Option<xr::SpatialPersistenceDataEXT>,
}

pub(super) struct Record {
    pub id: xr::SpatialEntityIdEXT,
    /// What its kind of thing can have.
    pub components: &'static [Component],
    pub state: Tracked,
    pub seen: Seen,
}

impl Record {
    fn has(&self, component: Component) -> bool {
        match component {
            Component::PERSISTENCE => self.seen.persistence.is_some(),
            _ => self.components.contains(&component),
        }
    }
}

#[derive(Default)]
pub(in crate::api) struct Snapshot {
    pub(super) context: xr::SpatialContextEXT,
    components: Vec<Component>,
    records: Vec<Record>,
}

impl HandleKind for xr::SpatialSnapshotEXT {
    type Object = Snapshot;
}

/// A snapshot that was destroyed, so that the next need not allocate.
#[derive(Default)]
struct Spare(Snapshot);

impl Stored for Spare {}

struct Discovery {
    components: Vec<Component>,
    uuids: UuidFilter,
    only: Option<Tracked>,
}

impl State {
    fn empty_snapshot(
        &mut self,
        context: xr::SpatialContextEXT,
        wanted: &[Component],
    ) -> Checked<Snapshot> {
        let spare = &mut self.session_mut()?.storage.get_or_default::<Spare>().0;
        let mut snapshot = Snapshot { context, ..std::mem::take(spare) };
        let enabled = self.check_enabled(context, wanted)?;
        snapshot.records.clear();
        snapshot.components.clear();
        snapshot.components.extend(if wanted.is_empty() { enabled } else { wanted });
        Ok(snapshot)
    }

    fn check_enabled(
        &self,
        context: xr::SpatialContextEXT,
        wanted: &[Component],
    ) -> Checked<&[Component]> {
        let enabled = &self.object(context)?.components;
        let are_enabled = wanted.iter().all(|it| enabled.contains(it));
        require!(are_enabled, ERROR_SPATIAL_COMPONENT_NOT_ENABLED_EXT, "{wanted:?} of {enabled:?}");
        Ok(enabled)
    }

    fn record(
        &self,
        (id, thing): (xr::SpatialEntityIdEXT, Thing),
        space: xr::Space,
        time: xr::Time,
    ) -> Checked<Record> {
        let base = self.locate(space, self.check_time(time)?)?;
        let seen = (thing.kind.see)(&self.world, thing.key);
        let is_known = self.world.recognises_room && base.tracking == Tracking::Tracked;
        let state = match seen {
            None => Tracked::STOPPED,
            Some(_) if is_known => Tracked::TRACKING,
            Some(_) => Tracked::PAUSED,
        };
        let mut seen = seen.unwrap_or_default();
        seen.pose = base.pose.inverse() * seen.pose;
        Ok(Record { id, components: (thing.kind.components)(self), state, seen })
    }

    fn keep_snapshot(&mut self, mut snapshot: Snapshot) -> Checked<xr::SpatialSnapshotEXT> {
        let Snapshot { components, records, .. } = &mut snapshot;
        records.retain(|record| components.iter().any(|&it| record.has(it)));
        let slot = self.slot;
        Ok(self.objects_mut()?.insert(slot, snapshot))
    }
}

pub(in crate::api) fn discover(
    state: &mut State,
    context: xr::SpatialContextEXT,
    given: In<xr::SpatialDiscoverySnapshotCreateInfoEXT>,
    out: Out<xr::FutureEXT>,
) -> Outcome {
    let info = given.get()?;
    // SAFETY: the array and its count come from the call's structure.
    let components = unsafe { array(info.component_types, info.component_type_count) }?.to_vec();
    state.check_enabled(context, &components)?;
    let uuids = UuidFilter::read(state.object(context)?, &given)?;
    let only = given.chained::<xr::SpatialFilterTrackingStateEXT>()?.map(|it| it.tracking_state);
    state.start_future(context, Discovery { components, uuids, only }, out)
}

pub(in crate::api) fn complete_discovery(
    state: &mut State,
    handle: xr::SpatialContextEXT,
    info: In<xr::CreateSpatialDiscoverySnapshotCompletionInfoEXT>,
    mut out: Out<xr::CreateSpatialDiscoverySnapshotCompletionEXT>,
) -> Outcome {
    let (info, out, slot) = (info.get()?, out.get()?, state.slot);
    let Discovery { components, uuids, only } = state.finish_future(handle, info.future)?;
    let mut snapshot = state.empty_snapshot(handle, &components)?;
    uuids.recall(&mut state.world);
    for kind in state.object(handle)?.kinds.clone() {
        for key in (kind.find)(&state.world, state.object(handle)?) {
            let id = state.object_mut(handle)?.id(kind.thing(key), slot);
            snapshot.records.push(state.record(
                (id, kind.thing(key)),
                info.base_space,
                info.time,
            )?);
        }
    }
    uuids.apply(&mut snapshot.records);
    snapshot.records.retain(|record| only.is_none_or(|state| record.state == state));
    (out.future_result, out.snapshot) = (XrResult::SUCCESS, state.keep_snapshot(snapshot)?);
    SUCCESS
}

pub(in crate::api) fn update(
    state: &mut State,
    context: xr::SpatialContextEXT,
    info: In<xr::SpatialUpdateSnapshotCreateInfoEXT>,
    mut out: Out<xr::SpatialSnapshotEXT>,
) -> Outcome {
    let (info, out) = (info.get()?, out.place()?);
    // SAFETY: each array and its count come from the call's structure.
    let (entities, components) = unsafe {
        let components = array(info.component_types, info.component_type_count)?;
        (array(info.entities, info.entity_count)?, components)
    };
    require!(!entities.is_empty(), ERROR_VALIDATION_FAILURE, "there are no entities");
    let mut snapshot = state.empty_snapshot(context, components)?;
    for &entity in entities {
        let id = state.object(entity)?.1;
        let thing = state.object(context)?.thing(id)?;
        snapshot.records.push(state.record((id, thing), info.base_space, info.time)?);
    }
    *out = state.keep_snapshot(snapshot)?;
    SUCCESS
}

pub(in crate::api) fn destroy(state: &mut State, handle: xr::SpatialSnapshotEXT) -> Outcome {
    let snapshot = state.objects_mut()?.remove(handle)?;
    state.session_mut()?.storage.get_or_default::<Spare>().0 = snapshot;
    SUCCESS
}

/// Which of a snapshot's entities a query is about.
#[derive(Clone, Copy)]
struct Query<'a> {
    snapshot: &'a Snapshot,
    wanted: &'a [Component],
    only: Option<Tracked>,
}

impl<'a> Query<'a> {
    fn records(self) -> impl Iterator<Item = &'a Record> {
        self.snapshot.records.iter().filter(move |record| {
            self.wanted.iter().all(|it| self.snapshot.components.contains(it) && record.has(*it))
                && self.only.is_none_or(|state| record.state == state)
        })
    }
}

/// A query, and where its answer goes.
pub(super) struct Answer<'a> {
    query: Query<'a>,
    out: Out<xr::SpatialComponentDataQueryResultEXT>,
}

impl Answer<'_> {
    /// Fills the list of type `L`, if it is chained. `parts` gives its count and its array.
    pub(super) fn list<L: Typed, T>(
        &mut self,
        component: Component,
        parts: fn(&L) -> (u32, *mut T),
        value: impl Fn(&Seen) -> Option<T>,
    ) -> Checked {
        let Some((count, items)) = self.out.chained::<L>()?.map(|list| parts(list)) else {
            return Ok(());
        };
        let was_asked = self.query.wanted.contains(&component);
        require!(was_asked, ERROR_VALIDATION_FAILURE, "a list of {component:?} was not asked for");
        if (count as usize) < self.query.records().count() {
            return Err(XrResult::ERROR_SIZE_INSUFFICIENT.into());
        }
        for (index, record) in self.query.records().enumerate() {
            let is_written =
                record.state == Tracked::TRACKING || component == Component::PERSISTENCE;
            if let Some(value) = value(&record.seen).filter(|_| is_written) {
                // SAFETY: the array comes from the call's structure, and is long enough.
                unsafe { Out::member(items).element(index) }.set(value)?;
            }
        }
        Ok(())
    }
}

pub(in crate::api) fn query(
    state: &State,
    handle: xr::SpatialSnapshotEXT,
    given: In<xr::SpatialComponentDataQueryConditionEXT>,
    mut out: Out<xr::SpatialComponentDataQueryResultEXT>,
) -> Outcome {
    let (snapshot, condition) = (state.object(handle)?, given.get()?);
    // SAFETY: the array and its count come from the call's structure.
    let wanted = unsafe { array(condition.component_types, condition.component_type_count) }?;
    let only = given.chained::<xr::SpatialFilterTrackingStateEXT>()?.map(|it| it.tracking_state);
    let query = Query { snapshot, wanted, only };
    let (count, it) = (query.records().count(), out.get()?);
    let nth = |index| query.records().nth(index).expect("it was counted");
    (it.entity_id_count_output, it.entity_state_count_output) = (count as u32, count as u32);
    let only_counts = it.entity_id_capacity_input == 0;
    // SAFETY: each three come from the call's structure.
    let (ids, states) = unsafe {
        let states = &mut it.entity_state_count_output;
        (
            Buffer::member(
                it.entity_id_capacity_input,
                &mut it.entity_id_count_output,
                it.entity_ids,
            ),
            Buffer::member(it.entity_state_capacity_input, states, it.entity_states),
        )
    };
    ids.fill(count, |index, id| id.set(nth(index).id).map(drop))?;
    states.fill(count, |index, state| state.set(nth(index).state).map(drop))?;
    if only_counts {
        return SUCCESS;
    }
    let mut answer = Answer { query, out };
    Kind::all().try_for_each(|kind| (kind.answer)(&mut answer))?;
    SUCCESS
}

/// From the corners, since an id must stand for the same data in every snapshot.
pub(super) fn buffer_id(face: &Face) -> xr::SpatialBufferIdEXT {
    let mut hasher = DefaultHasher::new();
    face.outline.as_flattened().iter().for_each(|length| length.to_bits().hash(&mut hasher));
    xr::SpatialBufferIdEXT::from_raw(hasher.finish() | 1)
}

fn buffer<'a>(
    state: &'a State,
    snapshot: xr::SpatialSnapshotEXT,
    info: &In<xr::SpatialBufferGetInfoEXT>,
) -> Checked<&'a [[f32; 2]]> {
    let id = info.get()?.buffer_id;
    let mut faces = state.object(snapshot)?.records.iter().filter_map(|it| it.seen.face.as_ref());
    let outline = faces.find(|face| buffer_id(face) == id).map(|face| &*face.outline);
    outline.ok_or_else(|| violation!(ERROR_SPATIAL_BUFFER_ID_INVALID_EXT, "{id:?} is not its own"))
}

pub(in crate::api) fn corners(
    state: &State,
    snapshot: xr::SpatialSnapshotEXT,
    info: In<xr::SpatialBufferGetInfoEXT>,
    out: Buffer<xr::Vector2f>,
) -> Outcome {
    let corners = buffer(state, snapshot, &info)?;
    out.fill(corners.len(), |index, item| {
        let [x, y] = [0, 1].map(|axis| corners[index][axis] - corners[0][axis]);
        item.set(xr::Vector2f { x, y }).map(drop)
    })
}

/// Outlines are the only buffers.
pub(in crate::api) fn other_buffer<T>(
    state: &State,
    snapshot: xr::SpatialSnapshotEXT,
    info: In<xr::SpatialBufferGetInfoEXT>,
    _: Buffer<T>,
) -> Outcome {
    buffer(state, snapshot, &info)?;
    Err(violation!(ERROR_VALIDATION_FAILURE, "the buffer holds XrVector2f"))
}
