//! Futures, contexts and snapshots, which anchors and planes are both made of. No handle here
//! needs destroying at the end, since each goes with its session.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_spatial_entity>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_future>

use crate::{
    Check, RawSession, convert, enumerate,
    raw::{Blank, MAX_ATTEMPTS, MAX_COUNT},
};
use openxr::{
    raw,
    sys::{
        self, Handle, SpatialComponentTypeEXT as Component, SpatialEntityTrackingStateEXT as State,
    },
};
use std::{ffi::c_void, ptr};
use xr_interface::{Error, Result, ResultCode, Time};

/// Every handle that its methods take must be a live one of its session.
#[derive(Clone, Copy)]
pub(super) struct Spatial {
    pub(super) instance: sys::Instance,
    pub(super) system: sys::SystemId,
    pub(super) session: sys::Session,
    pub(super) base_space: sys::Space,
    futures: raw::FutureEXT,
    pub(super) functions: raw::SpatialEntityEXT,
}

impl Spatial {
    pub(super) fn new(session: RawSession<'_>) -> Option<Self> {
        let instance = session.system.instance;
        Some(Self {
            instance: instance.handle(),
            system: session.system.id,
            session: session.handle,
            base_space: session.base_space,
            futures: instance.extensions().ext_future?,
            functions: instance.extensions().ext_spatial_entity?,
        })
    }

    /// Has `start` make a future unless `slot` holds one, and takes it out once it is ready.
    pub(super) fn ready(
        &self,
        slot: &mut Option<u64>,
        start: impl FnOnce(&mut sys::FutureEXT) -> Result<sys::Result>,
    ) -> Result<Option<sys::FutureEXT>> {
        let mut future = sys::FutureEXT::from_raw(slot.take().unwrap_or(0));
        if future.into_raw() == 0 {
            start(&mut future)?;
        }
        let info = sys::FuturePollInfoEXT { future, ..Blank::blank() };
        let mut answer = sys::FuturePollResultEXT::blank();
        // SAFETY: the instance is live, and both pointers are to locals.
        unsafe { (self.futures.poll_future)(self.instance, &info, &mut answer) }
            .check("xrPollFutureEXT")?;
        let is_ready = answer.state == sys::FutureStateEXT::READY;
        *slot = (!is_ready).then_some(future.into_raw());
        Ok(is_ready.then_some(future))
    }

    /// Those of `wanted` that a capability has. It fails if the first is not among them.
    pub(super) fn components(
        &self,
        (name, capability): (&str, sys::SpatialCapabilityEXT),
        wanted: &[Component],
    ) -> Result<Vec<Component>> {
        let Self { instance, system, functions, .. } = *self;
        // SAFETY: the instance is live, and `enumerate` passes a buffer of that capacity.
        let offered =
            enumerate("xrEnumerateSpatialCapabilitiesEXT", capability, |a, b, c| unsafe {
                (functions.enumerate_spatial_capabilities)(instance, system, a, b, c)
            })?;
        if !offered.contains(&capability) {
            return Err(Error::unimplemented(name));
        }
        let call = "xrEnumerateSpatialCapabilityComponentTypesEXT";
        let mut offered = enumerate(call, wanted[0], |capacity, count, component_types| {
            let mut list = sys::SpatialCapabilityComponentTypesEXT {
                component_type_capacity_input: capacity,
                component_types,
                ..Blank::blank()
            };
            let enumerate = functions.enumerate_spatial_capability_component_types;
            // SAFETY: as above.
            let result = unsafe { enumerate(instance, system, capability, &mut list) };
            *count = list.component_type_count_output;
            result
        })?;
        offered.retain(|component| wanted.contains(component));
        offered.contains(&wanted[0]).then_some(offered).ok_or_else(|| Error::unimplemented(name))
    }

    /// A context for one capability, whose configuration has the structure type `ty` and no fields
    /// of its own.
    pub(super) fn create_context(
        &self,
        slot: &mut Option<u64>,
        (ty, capability): (sys::StructureType, sys::SpatialCapabilityEXT),
        components: &[Component],
        store: Option<sys::SpatialPersistenceContextEXT>,
    ) -> Result<Option<sys::SpatialContextEXT>> {
        let start = |future: &mut _| {
            let configuration = sys::SpatialCapabilityConfigurationBaseHeaderEXT {
                ty,
                next: ptr::null(),
                capability,
                enabled_component_count: components.len() as u32,
                enabled_components: components.as_ptr(),
            };
            let stores = store.as_ref().map(|store| sys::SpatialContextPersistenceConfigEXT {
                persistence_context_count: 1,
                persistence_contexts: store,
                ..Blank::blank()
            });
            let configurations = [&raw const configuration];
            let info = sys::SpatialContextCreateInfoEXT {
                next: stores.as_ref().map_or(ptr::null(), |it| ptr::from_ref(it).cast()),
                capability_config_count: 1,
                capability_configs: configurations.as_ptr(),
                ..Blank::blank()
            };
            // SAFETY: the session is live, and every pointer is to a local or an argument.
            unsafe { (self.functions.create_spatial_context_async)(self.session, &info, future) }
                .check("xrCreateSpatialContextAsyncEXT")
        };
        let Some(future) = self.ready(slot, start)? else { return Ok(None) };
        let mut done = sys::CreateSpatialContextCompletionEXT::blank();
        let call = "xrCreateSpatialContextCompleteEXT";
        // SAFETY: the session is live, and the future is its own.
        unsafe {
            (self.functions.create_spatial_context_complete)(self.session, future, &mut done)
        }
        .check(call)?;
        done.future_result.check(call).map(|_| Some(done.spatial_context))
    }

    /// Everything that a context knows, or only what was persisted as `uuid`.
    pub(super) fn discover(
        &self,
        slot: &mut Option<u64>,
        context: sys::SpatialContextEXT,
        uuid: Option<sys::Uuid>,
        time: Time,
    ) -> Result<Option<Snapshot<'_>>> {
        let start = |future: &mut _| {
            let filter = uuid.as_ref().map(|uuid| sys::SpatialDiscoveryPersistenceUuidFilterEXT {
                persisted_uuid_count: 1,
                persisted_uuids: uuid,
                ..Blank::blank()
            });
            let next = filter.as_ref().map_or(ptr::null(), |it| ptr::from_ref(it).cast());
            let info = sys::SpatialDiscoverySnapshotCreateInfoEXT { next, ..Blank::blank() };
            // SAFETY: the context is live, and every pointer is to a local.
            unsafe {
                (self.functions.create_spatial_discovery_snapshot_async)(context, &info, future)
            }
            .check("xrCreateSpatialDiscoverySnapshotAsyncEXT")
        };
        let Some(future) = self.ready(slot, start)? else { return Ok(None) };
        let info = sys::CreateSpatialDiscoverySnapshotCompletionInfoEXT {
            base_space: self.base_space,
            time: convert::xr_time(time),
            future,
            ..Blank::blank()
        };
        let mut done = sys::CreateSpatialDiscoverySnapshotCompletionEXT::blank();
        let call = "xrCreateSpatialDiscoverySnapshotCompleteEXT";
        // SAFETY: the context and the space are live, and the future is the context's.
        unsafe {
            (self.functions.create_spatial_discovery_snapshot_complete)(context, &info, &mut done)
        }
        .check(call)?;
        done.future_result.check(call).map(|_| Some(Snapshot(self, done.snapshot)))
    }

    /// Where some entities are at a time. There must be at least one.
    pub(super) fn update(
        &self,
        context: sys::SpatialContextEXT,
        entities: &[sys::SpatialEntityEXT],
        time: Time,
    ) -> Result<Snapshot<'_>> {
        let info = sys::SpatialUpdateSnapshotCreateInfoEXT {
            entity_count: entities.len() as u32,
            entities: entities.as_ptr(),
            base_space: self.base_space,
            time: convert::xr_time(time),
            ..Blank::blank()
        };
        let mut snapshot = sys::SpatialSnapshotEXT::NULL;
        // SAFETY: the handles are live, and the slice has that count.
        unsafe { (self.functions.create_spatial_update_snapshot)(context, &info, &mut snapshot) }
            .check("xrCreateSpatialUpdateSnapshotEXT")?;
        Ok(Snapshot(self, snapshot))
    }

    pub(super) fn entity(
        &self,
        context: sys::SpatialContextEXT,
        entity_id: sys::SpatialEntityIdEXT,
    ) -> Result<sys::SpatialEntityEXT> {
        let info = sys::SpatialEntityFromIdCreateInfoEXT { entity_id, ..Blank::blank() };
        let mut entity = sys::SpatialEntityEXT::NULL;
        // SAFETY: the context is live, and both pointers are to locals.
        unsafe { (self.functions.create_spatial_entity_from_id)(context, &info, &mut entity) }
            .check("xrCreateSpatialEntityFromIdEXT")?;
        Ok(entity)
    }

    pub(super) fn destroy_context(&self, context: sys::SpatialContextEXT) -> Result<()> {
        // SAFETY: it is live, and the caller has forgotten it and its entities.
        unsafe { (self.functions.destroy_spatial_context)(context) }
            .check("xrDestroySpatialContextEXT")
            .map(drop)
    }

    pub(super) fn destroy_entity(&self, entity: sys::SpatialEntityEXT) {
        // SAFETY: it is live, and the caller has forgotten it.
        unsafe { (self.functions.destroy_spatial_entity)(entity) }
            .log_failure("xrDestroySpatialEntityEXT");
    }
}

pub(super) struct Snapshot<'a>(&'a Spatial, pub(super) sys::SpatialSnapshotEXT);

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        // SAFETY: it is live, and is not used again.
        unsafe { (self.0.functions.destroy_spatial_snapshot)(self.1) }
            .log_failure("xrDestroySpatialSnapshotEXT");
    }
}

/// The fields that every `XrSpatialComponent…ListEXT` has.
#[repr(C)]
struct List<T> {
    ty: sys::StructureType,
    next: *mut c_void,
    count: u32,
    items: *mut T,
}

/// One component of each entity that has it. The arrays only grow, so a steady frame reuses them.
pub(super) struct Components<T> {
    component: Component,
    list_type: sys::StructureType,
    blank: T,
    ids: Vec<sys::SpatialEntityIdEXT>,
    states: Vec<State>,
    values: Vec<T>,
    count: usize,
}

impl<T: Copy> Components<T> {
    /// # Safety
    /// `list_type` is the list of `component`, and `T` its element, for which zeros are valid.
    pub(super) unsafe fn new(component: Component, list_type: sys::StructureType) -> Self {
        // SAFETY: the caller's promise.
        let blank = unsafe { std::mem::zeroed() };
        let (ids, states, values) = Default::default();
        Self { component, list_type, blank, ids, states, values, count: 0 }
    }

    pub(super) fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let call = "xrQuerySpatialComponentDataEXT";
        let condition = sys::SpatialComponentDataQueryConditionEXT {
            component_type_count: 1,
            component_types: &self.component,
            ..Blank::blank()
        };
        self.count = 0;
        let mut capacity = self.ids.len().max(4) as u32;
        for _ in 0..MAX_ATTEMPTS {
            self.ids.resize(capacity as usize, sys::SpatialEntityIdEXT::from_raw(0));
            self.states.resize(capacity as usize, State::STOPPED);
            self.values.resize(capacity as usize, self.blank);
            let items = self.values.as_mut_ptr();
            let mut list =
                List { ty: self.list_type, next: ptr::null_mut(), count: capacity, items };
            let mut answer = sys::SpatialComponentDataQueryResultEXT {
                next: (&raw mut list).cast(),
                entity_id_capacity_input: capacity,
                entity_ids: self.ids.as_mut_ptr(),
                entity_state_capacity_input: capacity,
                entity_states: self.states.as_mut_ptr(),
                ..Blank::blank()
            };
            let query = snapshot.0.functions.query_spatial_component_data;
            // SAFETY: the snapshot is live, and each array has that capacity and the right element.
            let result = unsafe { query(snapshot.1, &condition, &mut answer) };
            if result != sys::Result::ERROR_SIZE_INSUFFICIENT {
                result.check(call)?;
                self.count = answer.entity_id_count_output.min(capacity) as usize;
                return Ok(());
            }
            capacity = answer.entity_id_count_output.max(capacity + 1).min(MAX_COUNT);
        }
        Err(Error::new(ResultCode::Fail, format!("{call} never settled on the length of its list")))
    }

    /// A value means something only while its entity is tracked, persistence aside.
    pub(super) fn all(&self) -> impl Iterator<Item = (sys::SpatialEntityIdEXT, State, T)> {
        (0..self.count).map(|index| (self.ids[index], self.states[index], self.values[index]))
    }

    pub(super) fn tracked(&self, id: sys::SpatialEntityIdEXT) -> Option<T> {
        self.all().find(|it| (it.0, it.1) == (id, State::TRACKING)).map(|it| it.2)
    }
}
