//! Anchors, and keeping them between runs.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_spatial_anchor>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_spatial_persistence>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_spatial_persistence_operations>

use super::spatial_entity::{Components, Spatial};
use crate::{Check, Extension, RawSession, convert, enumerate, raw::Blank};
use openxr::{
    raw,
    sys::{
        self, Handle, SpatialComponentTypeEXT as Component,
        SpatialPersistenceContextResultEXT as StoreResult,
    },
};
use std::{ffi::CStr, task::Poll};
use xr_core::backend::{AnchorOperation, AnchorService, Services};
use xr_interface::{AnchorUuid, Error, Location, Pose, Result, ResultCode, Time};

const CAPABILITY: sys::SpatialCapabilityEXT = sys::SpatialCapabilityEXT::ANCHOR;
const SCOPE: sys::SpatialPersistenceScopeEXT = sys::SpatialPersistenceScopeEXT::LOCAL_ANCHORS;

pub(super) struct SpatialAnchors;

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for SpatialAnchors {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_future", c"XR_EXT_spatial_entity", c"XR_EXT_spatial_anchor"]
    }

    fn optional_names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_spatial_persistence", c"XR_EXT_spatial_persistence_operations"]
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let tables = session.system.instance.extensions();
        let Some((spatial, functions)) = Spatial::new(session).zip(tables.ext_spatial_anchor)
        else {
            return Ok(());
        };
        // SAFETY: each is given with its own list, whose elements are plain numbers.
        let (poses, stored) = unsafe {
            (
                Components::new(Component::ANCHOR, sys::SpatialComponentAnchorListEXT::TYPE),
                Components::new(
                    Component::PERSISTENCE,
                    sys::SpatialComponentPersistenceListEXT::TYPE,
                ),
            )
        };
        out.insert::<dyn AnchorService>(Box::new(Anchors {
            spatial,
            functions,
            persistence: tables
                .ext_spatial_persistence
                .zip(tables.ext_spatial_persistence_operations),
            components: Vec::new(),
            store: None,
            context: None,
            opening: None,
            anchors: Vec::new(),
            located: Vec::new(),
            poses,
            stored,
        }));
        Ok(())
    }
}

type Store = (sys::SpatialPersistenceContextEXT, raw::SpatialPersistenceOperationsEXT);

struct Anchors {
    spatial: Spatial,
    functions: raw::SpatialAnchorEXT,
    persistence: Option<(raw::SpatialPersistenceEXT, raw::SpatialPersistenceOperationsEXT)>,
    components: Vec<Component>,
    /// Once known: where anchors are persisted, or why they cannot be.
    store: Option<Result<Store>>,
    context: Option<sys::SpatialContextEXT>,
    /// The future of the store, and then that of the context.
    opening: Option<u64>,
    anchors: Vec<(u64, sys::SpatialEntityIdEXT, sys::SpatialEntityEXT)>,
    located: Vec<sys::SpatialEntityEXT>,
    poses: Components<sys::Posef>,
    stored: Components<sys::SpatialPersistenceDataEXT>,
}

impl Anchors {
    fn open(&mut self) -> Result<Option<sys::SpatialContextEXT>> {
        if self.components.is_empty() {
            let wanted = [Component::ANCHOR, Component::PERSISTENCE];
            self.components = self.spatial.components(("anchors", CAPABILITY), &wanted)?;
        }
        // A context cannot be given a store later, and the user may have allowed one by now.
        if let Some(context) = self.context.filter(|_| self.anchors.is_empty())
            && self.persistence.is_some()
            && self.store.take_if(|store| store.is_err()).is_some()
        {
            self.context = None;
            self.spatial.destroy_context(context)?;
        }
        if self.store.is_none() {
            self.store = match self.open_store() {
                Ok(None) => return Ok(None),
                Ok(Some(store)) => Some(Ok(store)),
                Err(error) => match error.code() {
                    // Anchors that last for the session are still of use.
                    ResultCode::Unimplemented | ResultCode::PermissionDenied => Some(Err(error)),
                    _ => return Err(error),
                },
            };
        }
        if self.context.is_none() {
            let store = self.store().ok().map(|store| store.0);
            let components =
                if store.is_some() { &self.components } else { &[Component::ANCHOR][..] };
            let kind = (sys::SpatialCapabilityConfigurationAnchorEXT::TYPE, CAPABILITY);
            let made = self.spatial.create_context(&mut self.opening, kind, components, store);
            // The user may allow both before the next try.
            self.store.take_if(|store| store.is_err() && made.is_err());
            self.context = made?;
        }
        Ok(self.context)
    }

    fn open_store(&mut self) -> Result<Option<Store>> {
        let lacking = || Error::unimplemented("persisted anchors");
        let offered =
            self.persistence.filter(|_| self.components.contains(&Component::PERSISTENCE));
        let (functions, operations) = offered.ok_or_else(lacking)?;
        let Spatial { instance, system, session, .. } = self.spatial;
        let start = |future: &mut _| {
            // SAFETY: the instance is live, and `enumerate` passes a buffer of that capacity.
            let scopes =
                enumerate("xrEnumerateSpatialPersistenceScopesEXT", SCOPE, |a, b, c| unsafe {
                    (functions.enumerate_spatial_persistence_scopes)(instance, system, a, b, c)
                })?;
            let scope = scopes.into_iter().find(|scope| *scope == SCOPE).ok_or_else(lacking)?;
            let info = sys::SpatialPersistenceContextCreateInfoEXT { scope, ..Blank::blank() };
            // SAFETY: the session is live, and both pointers are to locals.
            unsafe { (functions.create_spatial_persistence_context_async)(session, &info, future) }
                .check("xrCreateSpatialPersistenceContextAsyncEXT")
        };
        let Some(future) = self.spatial.ready(&mut self.opening, start)? else { return Ok(None) };
        let mut done = sys::CreateSpatialPersistenceContextCompletionEXT::blank();
        // SAFETY: the session is live, and the future is its own.
        let result = unsafe {
            (functions.create_spatial_persistence_context_complete)(session, future, &mut done)
        };
        let call = "xrCreateSpatialPersistenceContextCompleteEXT";
        check_completion(call, [result, done.future_result], done.create_result)?;
        Ok(Some((done.persistence_context, operations)))
    }

    fn store(&self) -> Result<Store> {
        self.store.clone().unwrap_or_else(|| Err(Error::unimplemented("persisted anchors")))
    }

    fn create(
        &mut self,
        context: sys::SpatialContextEXT,
        (key, pose): (u64, Pose),
        [then, now]: [Time; 2],
    ) -> Result<()> {
        let (mut id, mut entity) =
            (sys::SpatialEntityIdEXT::from_raw(0), sys::SpatialEntityEXT::NULL);
        let mut create = |time| {
            let info = sys::SpatialAnchorCreateInfoEXT {
                base_space: self.spatial.base_space,
                time: convert::xr_time(time),
                pose: convert::xr_pose(pose),
                ..Blank::blank()
            };
            // SAFETY: the context and the space are live, and every pointer is to a local.
            unsafe { (self.functions.create_spatial_anchor)(context, &info, &mut id, &mut entity) }
        };
        // A runtime need keep only 50 ms of history, and the first anchor waits for its context.
        match create(then) {
            sys::Result::ERROR_TIME_INVALID => create(now),
            result => result,
        }
        .check("xrCreateSpatialAnchorEXT")?;
        self.anchors.push((key, id, entity));
        Ok(())
    }

    fn load(
        &mut self,
        context: sys::SpatialContextEXT,
        (key, uuid): (u64, AnchorUuid),
        progress: &mut Option<u64>,
        now: Time,
    ) -> Result<Option<()>> {
        self.store()?;
        let found =
            self.spatial.discover(progress, context, Some(sys::Uuid { data: uuid.0 }), now)?;
        let Some(snapshot) = found else { return Ok(None) };
        self.stored.read(&snapshot)?;
        let Some((id, _, stored)) = self.stored.all().find(|it| it.2.persist_uuid.data == uuid.0)
        else {
            return Err(Error::new(ResultCode::NotReady, "the runtime cannot tell yet"));
        };
        if stored.persist_state != sys::SpatialPersistenceStateEXT::LOADED {
            return Err(Error::new(ResultCode::NotFound, format!("no anchor is stored as {uuid}")));
        }
        self.anchors.push((key, id, self.spatial.entity(context, id)?));
        Ok(Some(()))
    }

    fn persist(
        &self,
        spatial_context: sys::SpatialContextEXT,
        key: u64,
        progress: &mut Option<u64>,
    ) -> Result<Option<AnchorUuid>> {
        let (store, functions) = self.store()?;
        let start = |future: &mut _| {
            let anchor = self.anchors.iter().find(|anchor| anchor.0 == key);
            let gone = || Error::new(ResultCode::Stale, "the anchor was destroyed");
            let info = sys::SpatialEntityPersistInfoEXT {
                spatial_context,
                spatial_entity_id: anchor.ok_or_else(gone)?.1,
                ..Blank::blank()
            };
            // SAFETY: both contexts are live, and both pointers are to locals.
            unsafe { (functions.persist_spatial_entity_async)(store, &info, future) }
                .check("xrPersistSpatialEntityAsyncEXT")
        };
        let Some(future) = self.spatial.ready(progress, start)? else { return Ok(None) };
        let mut done = sys::PersistSpatialEntityCompletionEXT::blank();
        // SAFETY: the store is live, and the future is its own.
        let result =
            unsafe { (functions.persist_spatial_entity_complete)(store, future, &mut done) };
        let call = "xrPersistSpatialEntityCompleteEXT";
        check_completion(call, [result, done.future_result], done.persist_result)?;
        Ok(Some(AnchorUuid(done.persist_uuid.data)))
    }

    fn erase(&self, uuid: AnchorUuid, progress: &mut Option<u64>) -> Result<Option<()>> {
        let (store, functions) = self.store()?;
        let persist_uuid = sys::Uuid { data: uuid.0 };
        let info = sys::SpatialEntityUnpersistInfoEXT { persist_uuid, ..Blank::blank() };
        let start = |future: &mut _| {
            // SAFETY: the store is live, and both pointers are to locals.
            unsafe { (functions.unpersist_spatial_entity_async)(store, &info, future) }
                .check("xrUnpersistSpatialEntityAsyncEXT")
        };
        let Some(future) = self.spatial.ready(progress, start)? else { return Ok(None) };
        let mut done = sys::UnpersistSpatialEntityCompletionEXT::blank();
        // SAFETY: the store is live, and the future is its own.
        let result =
            unsafe { (functions.unpersist_spatial_entity_complete)(store, future, &mut done) };
        let call = "xrUnpersistSpatialEntityCompleteEXT";
        check_completion(call, [result, done.future_result], done.unpersist_result).map(Some)
    }
}

impl AnchorService for Anchors {
    fn advance(
        &mut self,
        operation: AnchorOperation,
        progress: &mut Option<u64>,
        now: Time,
    ) -> Result<Poll<Option<AnchorUuid>>> {
        if let AnchorOperation::Destroy(key) = operation {
            for (.., entity) in self.anchors.extract_if(.., |anchor| anchor.0 == key) {
                self.spatial.destroy_entity(entity);
            }
            return Ok(Poll::Ready(None));
        }
        let Some(context) = self.open()? else { return Ok(Poll::Pending) };
        let done = match operation {
            AnchorOperation::Create(key, pose, then) => {
                self.create(context, (key, pose), [then, now]).map(|()| Some(None))?
            }
            AnchorOperation::Load(key, uuid) => {
                self.load(context, (key, uuid), progress, now)?.map(|()| None)
            }
            AnchorOperation::Persist(key) => self.persist(context, key, progress)?.map(Some),
            AnchorOperation::Erase(uuid) => self.erase(uuid, progress)?.map(|()| None),
            _ => return Err(Error::unimplemented("this operation on anchors")),
        };
        Ok(done.map_or(Poll::Pending, Poll::Ready))
    }

    fn locate(&mut self, keys: &[u64], time: Time, locations: &mut [Location]) -> Result<()> {
        let anchor = |key: &u64| self.anchors.iter().find(|anchor| anchor.0 == *key);
        self.located.clear();
        self.located.extend(keys.iter().filter_map(anchor).map(|anchor| anchor.2));
        let Some(context) = self.context.filter(|_| !self.located.is_empty()) else {
            return Ok(());
        };
        self.poses.read(&self.spatial.update(context, &self.located, time)?)?;
        for (key, location) in keys.iter().zip(locations) {
            if let Some(pose) = anchor(key).and_then(|anchor| self.poses.tracked(anchor.1)) {
                *location = Location::tracked_at(convert::pose(pose));
            }
        }
        Ok(())
    }
}

/// A completion has three results: the call's, the future's and the store's.
fn check_completion(call: &str, results: [sys::Result; 2], stored: StoreResult) -> Result<()> {
    results.into_iter().try_for_each(|result| result.check(call).map(drop))?;
    let code = match stored {
        _ if stored.into_raw() >= 0 => return Ok(()),
        StoreResult::PERSIST_UUID_NOT_FOUND => ResultCode::NotFound,
        _ => ResultCode::Fail,
    };
    Err(Error::new(code, format!("{call} gave {stored:?}")))
}
