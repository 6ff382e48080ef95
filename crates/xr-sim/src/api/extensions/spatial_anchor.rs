//! `XR_EXT_spatial_anchor`, and its persistence.
//!
//! An anchor's id holds its pose, to a millimetre and within 32 m of the origin. So a later simulator
//! finds it with no file between the two, though it cannot know that it was erased.

use glam::{Quat, Vec3};
use xr::{
    SpatialComponentTypeEXT as Component, SpatialPersistenceContextResultEXT as StoreResult,
    SpatialPersistenceScopeEXT as Scope, SpatialPersistenceStateEXT as Persisted,
};

use super::spatial_entity::{Kind, SpatialContext};
use super::spatial_snapshot::{Answer, Record, Seen};
use crate::api::args::array;
use crate::api::prelude::*;
use crate::api::space::checked_pose;
use crate::world::{Anchor, World};
use crate::{Pose, Simulator};

pub(super) const EXTENSION: Descriptor = Descriptor {
    needs: Some(Extension::SpatialEntity),
    ..Descriptor::new("XR_EXT_spatial_anchor", 1)
};
pub(super) const PERSISTENCE: Descriptor = Descriptor {
    needs: Some(Extension::SpatialAnchor),
    ..Descriptor::new("XR_EXT_spatial_persistence", 1)
};
pub(super) const OPERATIONS: Descriptor = Descriptor {
    needs: Some(Extension::SpatialPersistence),
    ..Descriptor::new("XR_EXT_spatial_persistence_operations", 1)
};

pub(super) const KIND: Kind = Kind {
    extension: Extension::SpatialAnchor,
    capability: xr::SpatialCapabilityEXT::ANCHOR,
    configuration: xr::SpatialCapabilityConfigurationAnchorEXT::TYPE,
    components: |state| match state.has(Extension::SpatialPersistence) {
        true => &[Component::ANCHOR, Component::PERSISTENCE],
        false => &[Component::ANCHOR],
    },
    start: |_| {},
    find,
    see,
    answer,
};

typed! {
    SpatialComponentAnchorListEXT SpatialComponentPersistenceListEXT
    SpatialDiscoveryPersistenceUuidFilterEXT
    CreateSpatialPersistenceContextCompletionEXT PersistSpatialEntityCompletionEXT
    SpatialAnchorCreateInfoEXT SpatialEntityPersistInfoEXT SpatialEntityUnpersistInfoEXT
    SpatialPersistenceContextCreateInfoEXT UnpersistSpatialEntityCompletionEXT
}

/// An id's first number. Then come a serial number, a position and a rotation vector.
const MARK: i16 = 0x7873;
const PER_METRE: f32 = 1000.0;
const PER_RADIAN: f32 = 10_000.0;

fn uuid_of(serial: usize, pose: Pose) -> [u8; 16] {
    let turn = (pose.rotation() * pose.rotation().w.signum()).to_scaled_axis();
    let [[x, y, z], [i, j, k]] = [pose.translation() * PER_METRE, turn * PER_RADIAN]
        .map(|it| it.round().to_array().map(|it| it as i16));
    let numbers = [MARK, serial as i16, x, y, z, i, j, k].map(i16::to_be_bytes);
    std::array::from_fn(|index| numbers[index / 2][index % 2])
}

impl World {
    /// Takes in an anchor that an earlier simulator persisted.
    fn recall_anchor(&mut self, uuid: [u8; 16]) {
        let number = |index: usize| i16::from_be_bytes([uuid[2 * index], uuid[2 * index + 1]]);
        let vector =
            |first| Vec3::from([first, first + 1, first + 2].map(|it| f32::from(number(it))));
        let is_known = |it: &Anchor| it.uuid == Some(uuid) || it.erased == Some(uuid);
        if number(0) == MARK && !self.anchors.iter().any(is_known) {
            let pose =
                Pose::new(vector(2) / PER_METRE, Quat::from_scaled_axis(vector(5) / PER_RADIAN));
            self.anchors.push(Anchor { pose, uuid: Some(uuid), erased: None });
        }
    }
}

/// An anchor's key is its index in the world.
fn find(world: &World, context: &SpatialContext) -> Vec<u64> {
    let found = (0..).zip(&world.anchors).filter(|(key, anchor)| {
        context.has_store && anchor.uuid.is_some()
            || context.things.iter().any(|it| it.1 == KIND.thing(*key))
    });
    found.map(|(key, _)| key).collect()
}

fn see(world: &World, key: u64) -> Option<Seen> {
    let anchor = world.anchors.get(key as usize)?;
    let persistence = anchor.uuid.map(|data| xr::SpatialPersistenceDataEXT {
        persist_uuid: xr::Uuid { data },
        persist_state: Persisted::LOADED,
    });
    Some(Seen { pose: anchor.pose, face: None, persistence })
}

fn answer(answer: &mut Answer<'_>) -> Checked {
    answer.list(
        Component::ANCHOR,
        |it: &xr::SpatialComponentAnchorListEXT| (it.location_count, it.locations),
        |seen| Some(seen.pose.to_xr()),
    )?;
    answer.list(
        Component::PERSISTENCE,
        |it: &xr::SpatialComponentPersistenceListEXT| (it.persist_data_count, it.persist_data),
        |seen| seen.persistence,
    )
}

/// The ids that a discovery is narrowed to, if it is.
pub(super) struct UuidFilter(Option<Vec<xr::Uuid>>);

impl UuidFilter {
    pub(super) fn read(
        context: &SpatialContext,
        info: &In<xr::SpatialDiscoverySnapshotCreateInfoEXT>,
    ) -> Checked<Self> {
        let Some(it) = info.chained::<xr::SpatialDiscoveryPersistenceUuidFilterEXT>()? else {
            return Ok(Self(None));
        };
        require!(
            context.has_store,
            ERROR_VALIDATION_FAILURE,
            "the context has no persistence context"
        );
        // SAFETY: the array and its count come from the call's structure.
        Ok(Self(Some(unsafe { array(it.persisted_uuids, it.persisted_uuid_count) }?.to_vec())))
    }

    pub(super) fn recall(&self, world: &mut World) {
        self.0.iter().flatten().for_each(|uuid| world.recall_anchor(uuid.data));
    }

    /// Leaves a record for each id, also for one that is not found.
    pub(super) fn apply(self, records: &mut Vec<Record>) {
        let Some(uuids) = self.0 else { return };
        let is = |record: &Record, uuid: &xr::Uuid| {
            record.seen.persistence.is_some_and(|it| it.persist_uuid.data == uuid.data)
        };
        records.retain(|record| uuids.iter().any(|uuid| is(record, uuid)));
        for persist_uuid in uuids {
            if !records.iter().any(|record| is(record, &persist_uuid)) {
                let persist_state = Persisted::NOT_FOUND;
                let persistence =
                    Some(xr::SpatialPersistenceDataEXT { persist_uuid, persist_state });
                records.push(Record {
                    id: xr::SpatialEntityIdEXT::from_raw(0),
                    components: &[],
                    state: xr::SpatialEntityTrackingStateEXT::STOPPED,
                    seen: Seen { persistence, ..Seen::default() },
                });
            }
        }
    }
}

pub(in crate::api) struct Store;

impl HandleKind for xr::SpatialPersistenceContextEXT {
    type Object = Store;
}

impl Simulator {
    /// Where in the room each persisted anchor is, oldest first.
    pub fn persisted_anchors(&self) -> Vec<Pose> {
        self.with(|state| {
            state.world.anchors.iter().filter_map(|it| it.uuid.and(Some(it.pose))).collect()
        })
    }

    /// Whether the headset knows where in the room it is. While it does not, anchors and planes are
    /// paused.
    pub fn set_room_recognized(&self, recognised: bool) {
        self.with(|state| state.world.recognises_room = recognised);
    }
}

pub(in crate::api) fn create(
    state: &mut State,
    handle: xr::SpatialContextEXT,
    info: In<xr::SpatialAnchorCreateInfoEXT>,
    mut id: Out<xr::SpatialEntityIdEXT>,
    entity: Out<xr::SpatialEntityEXT>,
) -> Outcome {
    let (info, id, slot) = (info.get()?, id.place()?, state.slot);
    let has_anchors = state.object(handle)?.components.contains(&Component::ANCHOR);
    require!(has_anchors, ERROR_VALIDATION_FAILURE, "the context is not for anchors");
    let base = state.locate(info.base_space, state.check_time(info.time)?)?;
    let thing = KIND.thing(state.world.anchors.len() as u64);
    state.world.anchors.push(Anchor {
        pose: base.pose * checked_pose(info.pose)?,
        uuid: None,
        erased: None,
    });
    *id = state.object_mut(handle)?.id(thing, slot);
    state.create_object(entity, (handle, *id))
}

pub(in crate::api) fn scopes(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    out: Buffer<Scope>,
) -> Outcome {
    state.check_system(system)?;
    out.copy(if state.has(Extension::SpatialOperations) { &[Scope::LOCAL_ANCHORS] } else { &[] })
}

pub(in crate::api) fn create_store(
    state: &mut State,
    session: xr::Session,
    info: In<xr::SpatialPersistenceContextCreateInfoEXT>,
    out: Out<xr::FutureEXT>,
) -> Outcome {
    let scope = info.get()?.scope;
    let offered = scope == Scope::LOCAL_ANCHORS && state.has(Extension::SpatialOperations);
    require!(offered, ERROR_SPATIAL_PERSISTENCE_SCOPE_UNSUPPORTED_EXT, "{scope:?} was not offered");
    state.check_permitted()?;
    state.start_future(session, Store, out)
}

pub(in crate::api) fn complete_store(
    state: &mut State,
    session: xr::Session,
    future: xr::FutureEXT,
    mut out: Out<xr::CreateSpatialPersistenceContextCompletionEXT>,
) -> Outcome {
    let (out, slot) = (out.get()?, state.slot);
    let store: Store = state.finish_future(session, future)?;
    (out.future_result, out.create_result) = (XrResult::SUCCESS, StoreResult::SUCCESS);
    out.persistence_context = state.objects_mut()?.insert(slot, store);
    SUCCESS
}

pub(in crate::api) fn persist(
    state: &mut State,
    store: xr::SpatialPersistenceContextEXT,
    info: In<xr::SpatialEntityPersistInfoEXT>,
    out: Out<xr::FutureEXT>,
) -> Outcome {
    let info = info.get()?;
    let thing = state.object(info.spatial_context)?.thing(info.spatial_entity_id)?;
    let is_anchor = thing.kind.capability == KIND.capability;
    require!(is_anchor, ERROR_SPATIAL_PERSISTENCE_SCOPE_INCOMPATIBLE_EXT, "it is no anchor");
    state.start_future(store, thing.key as usize, out)
}

pub(in crate::api) fn complete_persist(
    state: &mut State,
    store: xr::SpatialPersistenceContextEXT,
    future: xr::FutureEXT,
    mut out: Out<xr::PersistSpatialEntityCompletionEXT>,
) -> Outcome {
    let (out, index): (_, usize) = (out.get()?, state.finish_future(store, future)?);
    (out.future_result, out.persist_result) = (XrResult::SUCCESS, StoreResult::ENTITY_NOT_TRACKING);
    if state.world.recognises_room {
        let anchor = &mut state.world.anchors[index];
        out.persist_uuid.data = *anchor.uuid.get_or_insert(uuid_of(index, anchor.pose));
        out.persist_result = StoreResult::SUCCESS;
    }
    SUCCESS
}

pub(in crate::api) fn unpersist(
    state: &mut State,
    store: xr::SpatialPersistenceContextEXT,
    info: In<xr::SpatialEntityUnpersistInfoEXT>,
    out: Out<xr::FutureEXT>,
) -> Outcome {
    state.start_future(store, info.get()?.persist_uuid, out)
}

pub(in crate::api) fn complete_unpersist(
    state: &mut State,
    store: xr::SpatialPersistenceContextEXT,
    future: xr::FutureEXT,
    mut out: Out<xr::UnpersistSpatialEntityCompletionEXT>,
) -> Outcome {
    let (out, uuid): (_, xr::Uuid) = (out.get()?, state.finish_future(store, future)?);
    state.world.recall_anchor(uuid.data);
    let anchor = state.world.anchors.iter_mut().find(|it| it.uuid == Some(uuid.data));
    let erased = anchor.map(|it| it.erased = it.uuid.take());
    out.future_result = XrResult::SUCCESS;
    out.unpersist_result =
        erased.map_or(StoreResult::PERSIST_UUID_NOT_FOUND, |_| StoreResult::SUCCESS);
    SUCCESS
}
