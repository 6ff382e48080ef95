//! The snapshots of `XR_EXT_spatial_entity`, and the components of anchors and planes in them.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;
use xr::{
    SpatialComponentTypeEXT as Component, SpatialEntityTrackingStateEXT as Tracked,
    SpatialPersistenceStateEXT as Persisted, SpatialPlaneAlignmentEXT as Alignment,
    SpatialPlaneSemanticLabelEXT as XrLabel,
};

use super::spatial_entity::Thing;
use crate::api::args::{Typed, array};
use crate::api::prelude::*;
use crate::room::Face;
use crate::{Label, Pose, Tracking};

typed! {
    CreateSpatialDiscoverySnapshotCompletionEXT CreateSpatialDiscoverySnapshotCompletionInfoEXT
    SpatialBufferGetInfoEXT SpatialComponentAnchorListEXT SpatialComponentBounded2DListEXT
    SpatialComponentDataQueryConditionEXT SpatialComponentDataQueryResultEXT
    SpatialComponentPersistenceListEXT SpatialComponentPlaneAlignmentListEXT
    SpatialComponentPlaneSemanticLabelListEXT SpatialComponentPolygon2DListEXT
    SpatialDiscoveryPersistenceUuidFilterEXT SpatialDiscoverySnapshotCreateInfoEXT
    SpatialFilterTrackingStateEXT SpatialUpdateSnapshotCreateInfoEXT
}

struct Record {
    id: xr::SpatialEntityIdEXT,
    thing: Option<Thing>,
    state: Tracked,
    /// In the snapshot's space.
    pose: Pose,
    face: Option<Face>,
    persistence: Option<xr::SpatialPersistenceDataEXT>,
}

impl Record {
    fn has(&self, component: Component) -> bool {
        match component {
            Component::PERSISTENCE => self.persistence.is_some(),
            Component::ANCHOR => matches!(self.thing, Some(Thing::Anchor(_))),
            _ => matches!(self.thing, Some(Thing::Plane(_))),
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
    uuids: Option<Vec<xr::Uuid>>,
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
        let (pose, face, uuid) = match thing {
            Thing::Anchor(index) => {
                let anchor = &self.world.anchors[index];
                (Some(anchor.pose), None, anchor.uuid)
            }
            Thing::Plane(id) => {
                let mut faces = self.world.room.iter().flat_map(|faces| faces.0.iter());
                let face = faces.find(|face| face.plane.is_some_and(|it| it.0 == id));
                (face.map(|face| face.pose), face.cloned(), None)
            }
        };
        let is_known = self.world.recognises_room && base.tracking == Tracking::Tracked;
        let state = match pose {
            None => Tracked::STOPPED,
            Some(_) if is_known => Tracked::TRACKING,
            Some(_) => Tracked::PAUSED,
        };
        let persistence = uuid.map(|data| xr::SpatialPersistenceDataEXT {
            persist_uuid: xr::Uuid { data },
            persist_state: Persisted::LOADED,
        });
        let pose = base.pose.inverse() * pose.unwrap_or_default();
        Ok(Record { id, thing: Some(thing), state, pose, face, persistence })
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
    let mut uuids = None;
    if let Some(it) = given.chained::<xr::SpatialDiscoveryPersistenceUuidFilterEXT>()? {
        let has_store = state.object(context)?.has_store;
        require!(has_store, ERROR_VALIDATION_FAILURE, "the context has no persistence context");
        // SAFETY: as above.
        uuids = Some(unsafe { array(it.persisted_uuids, it.persisted_uuid_count) }?.to_vec());
    }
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
    uuids.iter().flatten().for_each(|uuid| state.world.recall_anchor(uuid.data));
    let (context, world) = (state.object(handle)?, &state.world);
    let faces = world.room.iter().flat_map(|it| it.0.iter()).filter(|_| context.tracks_planes());
    let planes = faces.filter_map(|face| Some(Thing::Plane(face.plane?.0)));
    let anchors = world.anchors.iter().enumerate().filter(|(index, anchor)| {
        context.has_store && anchor.uuid.is_some()
            || context.things.iter().any(|it| it.1 == Thing::Anchor(*index))
    });
    for thing in planes.chain(anchors.map(|it| Thing::Anchor(it.0))).collect::<Vec<_>>() {
        let id = state.object_mut(handle)?.id(thing, slot);
        snapshot.records.push(state.record((id, thing), info.base_space, info.time)?);
    }
    if let Some(uuids) = uuids {
        let is = |record: &Record, uuid: &xr::Uuid| {
            record.persistence.is_some_and(|it| it.persist_uuid.data == uuid.data)
        };
        snapshot.records.retain(|record| uuids.iter().any(|uuid| is(record, uuid)));
        for persist_uuid in uuids {
            if !snapshot.records.iter().any(|record| is(record, &persist_uuid)) {
                let persist_state = Persisted::NOT_FOUND;
                snapshot.records.push(Record {
                    id: xr::SpatialEntityIdEXT::from_raw(0),
                    thing: None,
                    state: Tracked::STOPPED,
                    pose: Pose::IDENTITY,
                    face: None,
                    persistence: Some(xr::SpatialPersistenceDataEXT {
                        persist_uuid,
                        persist_state,
                    }),
                });
            }
        }
    }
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

/// The entities that a query matches, and where its answer goes.
struct Answer<'a, Records> {
    wanted: &'a [Component],
    records: Records,
    out: Out<xr::SpatialComponentDataQueryResultEXT>,
}

impl<'a, Records: Iterator<Item = &'a Record> + Clone> Answer<'a, Records> {
    /// Fills the list of type `L`, if it is chained. `parts` gives its count and its array.
    fn list<L: Typed, T>(
        &mut self,
        component: Component,
        parts: fn(&L) -> (u32, *mut T),
        value: impl Fn(&Record) -> Option<T>,
    ) -> Checked {
        let Some((count, items)) = self.out.chained::<L>()?.map(|list| parts(list)) else {
            return Ok(());
        };
        let was_asked = self.wanted.contains(&component);
        require!(was_asked, ERROR_VALIDATION_FAILURE, "a list of {component:?} was not asked for");
        if (count as usize) < self.records.clone().count() {
            return Err(XrResult::ERROR_SIZE_INSUFFICIENT.into());
        }
        for (index, record) in self.records.clone().enumerate() {
            let is_written =
                record.state == Tracked::TRACKING || component == Component::PERSISTENCE;
            if let Some(value) = value(record).filter(|_| is_written) {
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
    let records = snapshot.records.iter().filter(move |record| {
        wanted.iter().all(|it| snapshot.components.contains(it) && record.has(*it))
            && only.is_none_or(|state| record.state == state)
    });
    let (count, it) = (records.clone().count(), out.get()?);
    let nth = |index| records.clone().nth(index).expect("it was counted");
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
    let mut answer = Answer { wanted, records, out };
    answer.list(
        Component::ANCHOR,
        |it: &xr::SpatialComponentAnchorListEXT| (it.location_count, it.locations),
        |record| Some(record.pose.to_xr()),
    )?;
    answer.list(
        Component::PERSISTENCE,
        |it: &xr::SpatialComponentPersistenceListEXT| (it.persist_data_count, it.persist_data),
        |record| record.persistence,
    )?;
    answer.list(
        Component::BOUNDED_2D,
        |it: &xr::SpatialComponentBounded2DListEXT| (it.bound_count, it.bounds),
        |record| {
            let [width, height] = record.face.as_ref()?.size;
            let extents = xr::Extent2Df { width, height };
            Some(xr::SpatialBounded2DDataEXT { center: record.pose.to_xr(), extents })
        },
    )?;
    answer.list(
        Component::PLANE_ALIGNMENT,
        |it: &xr::SpatialComponentPlaneAlignmentListEXT| {
            (it.plane_alignment_count, it.plane_alignments)
        },
        |record| record.face.as_ref().map(alignment),
    )?;
    answer.list(
        Component::PLANE_SEMANTIC_LABEL,
        |it: &xr::SpatialComponentPlaneSemanticLabelListEXT| {
            (it.semantic_label_count, it.semantic_labels)
        },
        |record| Some(label(record.face.as_ref()?.plane?.1)),
    )?;
    answer.list(
        Component::POLYGON_2D,
        |it: &xr::SpatialComponentPolygon2DListEXT| (it.polygon_count, it.polygons),
        |record| {
            // The origin is the first corner, which shows up an application that takes it for the centre.
            let face = record.face.as_ref()?;
            let [x, y] = *face.outline.first()?;
            let buffer_type = xr::SpatialBufferTypeEXT::VECTOR2F;
            Some(xr::SpatialPolygon2DDataEXT {
                origin: (record.pose * Pose::at([x, y, 0.0])).to_xr(),
                vertex_buffer: xr::SpatialBufferEXT { buffer_id: buffer_id(face), buffer_type },
            })
        },
    )?;
    SUCCESS
}

fn alignment(face: &Face) -> Alignment {
    match (face.pose.rotation() * Vec3::Z).y {
        0.99.. => Alignment::HORIZONTAL_UPWARD,
        ..-0.99 => Alignment::HORIZONTAL_DOWNWARD,
        -0.1..0.1 => Alignment::VERTICAL,
        _ => Alignment::ARBITRARY,
    }
}

fn label(label: Label) -> XrLabel {
    match label {
        Label::Other => XrLabel::UNCATEGORIZED,
        Label::Floor => XrLabel::FLOOR,
        Label::Wall => XrLabel::WALL,
        Label::Ceiling => XrLabel::CEILING,
        Label::Table => XrLabel::TABLE,
    }
}

/// From the corners, since an id must stand for the same data in every snapshot.
fn buffer_id(face: &Face) -> xr::SpatialBufferIdEXT {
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
    let mut faces = state.object(snapshot)?.records.iter().filter_map(|it| it.face.as_ref());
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
