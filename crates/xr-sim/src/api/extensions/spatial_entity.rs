//! `XR_EXT_spatial_entity`: the contexts that real things are found in.

use xr::{SpatialCapabilityEXT as Capability, SpatialComponentTypeEXT as Component};

use super::spatial_snapshot::{Answer, Seen};
use crate::Simulator;
use crate::api::args::array;
use crate::api::prelude::*;
use crate::world::World;

pub(super) const EXTENSION: Descriptor =
    Descriptor { needs: Some(Extension::Future), ..Descriptor::new("XR_EXT_spatial_entity", 1) };

const KINDS: [&Kind; 2] = [&super::spatial_plane::KIND, &super::spatial_anchor::KIND];

typed! {
    CreateSpatialContextCompletionEXT SpatialCapabilityComponentTypesEXT SpatialContextCreateInfoEXT
    SpatialContextPersistenceConfigEXT SpatialEntityFromIdCreateInfoEXT
}

/// A capability, and the things that it finds.
pub(super) struct Kind {
    pub extension: Extension,
    pub capability: Capability,
    pub configuration: xr::StructureType,
    pub components: fn(&State) -> &'static [Component],
    /// Runs when a context for it has been made.
    pub start: fn(&mut State),
    /// The keys of the things that a context can discover.
    pub find: fn(&World, &SpatialContext) -> Vec<u64>,
    /// A thing as it is now, unless it has gone.
    pub see: fn(&World, u64) -> Option<Seen>,
    /// Fills the lists of its components that a query has chained.
    pub answer: fn(&mut Answer<'_>) -> Checked,
}

impl Kind {
    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        KINDS.into_iter()
    }

    pub(super) fn thing(&'static self, key: u64) -> Thing {
        Thing { kind: self, key }
    }
}

/// Something real that an entity stands for.
#[derive(Clone, Copy)]
pub(super) struct Thing {
    pub kind: &'static Kind,
    pub key: u64,
}

impl PartialEq for Thing {
    fn eq(&self, other: &Self) -> bool {
        (self.kind.capability, self.key) == (other.kind.capability, other.key)
    }
}

#[derive(Default)]
pub(in crate::api) struct SpatialContext {
    pub(super) kinds: Vec<&'static Kind>,
    pub(super) components: Vec<Component>,
    pub(super) has_store: bool,
    pub(super) things: Vec<(xr::SpatialEntityIdEXT, Thing)>,
}

impl SpatialContext {
    pub(super) fn thing(&self, id: xr::SpatialEntityIdEXT) -> Checked<Thing> {
        let thing = self.things.iter().find(|it| it.0 == id).map(|it| it.1);
        thing
            .ok_or_else(|| violation!(ERROR_SPATIAL_ENTITY_ID_INVALID_EXT, "{id:?} is not its own"))
    }

    pub(super) fn id(&mut self, thing: Thing, slot: usize) -> xr::SpatialEntityIdEXT {
        self.things.iter().find(|it| it.1 == thing).map(|it| it.0).unwrap_or_else(|| {
            let id = xr::SpatialEntityIdEXT::from_raw(crate::slots::new_handle(slot));
            self.things.push((id, thing));
            id
        })
    }
}

impl HandleKind for xr::SpatialContextEXT {
    type Object = SpatialContext;
}

impl HandleKind for xr::SpatialEntityEXT {
    type Object = (xr::SpatialContextEXT, xr::SpatialEntityIdEXT);
}

impl Simulator {
    /// Whether the user lets the application know their room and their body. They do at first.
    pub fn set_permitted(&self, permitted: bool) {
        self.with(|state| state.conditions.permitted = permitted);
    }
}

impl State {
    /// Tells each context to look again. A thing that has gone never comes back under the same id.
    pub(crate) fn real_things_changed(&mut self) {
        let contexts = self.objects_mut::<xr::SpatialContextEXT>().into_iter();
        let handles: Vec<_> = contexts.flat_map(|all| all.iter_mut()).map(|it| it.0).collect();
        for handle in handles {
            let known = self.object_mut(handle).map(|it| std::mem::take(&mut it.things));
            let mut things = known.unwrap_or_default();
            for (_, thing) in &mut things {
                thing.key =
                    (thing.kind.see)(&self.world, thing.key).map_or(u64::MAX, |_| thing.key);
            }
            _ = self.object_mut(handle).map(|it| it.things = things);
            self.recommend_discovery(handle);
        }
    }

    fn recommend_discovery(&mut self, spatial_context: xr::SpatialContextEXT) {
        let event = event!(EventDataSpatialDiscoveryRecommendedEXT { spatial_context });
        self.send(Event::structure(event));
    }

    pub(super) fn check_permitted(&self) -> Checked {
        let denied = || XrResult::ERROR_PERMISSION_INSUFFICIENT.into();
        self.conditions.permitted.then_some(()).ok_or_else(denied)
    }

    fn kind(&self, capability: Capability) -> Checked<&'static Kind> {
        let found = Kind::all().find(|it| it.capability == capability && self.senses(it.extension));
        found.ok_or_else(|| {
            violation!(ERROR_SPATIAL_CAPABILITY_UNSUPPORTED_EXT, "{capability:?} was not offered")
        })
    }
}

pub(in crate::api) fn capabilities(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    out: Buffer<Capability>,
) -> Outcome {
    state.check_system(system)?;
    let offered = Kind::all().filter(|kind| state.senses(kind.extension));
    out.copy(&offered.map(|kind| kind.capability).collect::<Vec<_>>())
}

pub(in crate::api) fn component_types(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    capability: Capability,
    mut out: Out<xr::SpatialCapabilityComponentTypesEXT>,
) -> Outcome {
    state.check_system(system)?;
    let it = out.get()?;
    let (capacity, count) = (it.component_type_capacity_input, &mut it.component_type_count_output);
    // SAFETY: the three come from the call's structure.
    unsafe { Buffer::member(capacity, count, it.component_types) }
        .copy((state.kind(capability)?.components)(state))
}

pub(in crate::api) fn features(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    capability: Capability,
    out: Buffer<xr::SpatialCapabilityFeatureEXT>,
) -> Outcome {
    state.check_system(system)?;
    state.kind(capability)?;
    out.copy(&[])
}

pub(in crate::api) fn create_context(
    state: &mut State,
    session: xr::Session,
    given: In<xr::SpatialContextCreateInfoEXT>,
    out: Out<xr::FutureEXT>,
) -> Outcome {
    let info = given.get()?;
    let mut context = SpatialContext::default();
    let invalid =
        |why| Err(violation!(ERROR_SPATIAL_CAPABILITY_CONFIGURATION_INVALID_EXT, "{why}"));
    // SAFETY: the array and its count come from the call's structure.
    for &pointer in unsafe { array(info.capability_configs, info.capability_config_count) }? {
        // SAFETY: so does the pointer.
        let it = *unsafe { In::member(pointer) }.value()?;
        let kind = state.kind(it.capability)?;
        let (offered, ty) = ((kind.components)(state), kind.configuration);
        require!(it.ty == ty, ERROR_VALIDATION_FAILURE, "{:?} needs a {ty:?}", it.capability);
        // SAFETY: as above.
        let enabled = unsafe { array(it.enabled_components, it.enabled_component_count) }?;
        if enabled.is_empty() || context.components.iter().any(|it| offered.contains(it)) {
            return invalid("a capability has no components, or is given twice");
        }
        require!(
            enabled.iter().all(|component| offered.contains(component)),
            ERROR_SPATIAL_COMPONENT_UNSUPPORTED_FOR_CAPABILITY_EXT,
            "{enabled:?} are not all among {offered:?}"
        );
        context.components.extend(enabled);
        context.kinds.push(kind);
    }
    if let Some(it) = given.chained::<xr::SpatialContextPersistenceConfigEXT>()? {
        // SAFETY: as above.
        for &store in unsafe { array(it.persistence_contexts, it.persistence_context_count) }? {
            state.object(store)?;
            context.has_store = true;
        }
    }
    if context.components.is_empty() {
        return invalid("there is no capability");
    }
    if context.components.contains(&Component::PERSISTENCE) && !context.has_store {
        return invalid("persistence needs a persistence context");
    }
    state.check_permitted()?;
    state.start_future(session, context, out)
}

pub(in crate::api) fn complete_context(
    state: &mut State,
    session: xr::Session,
    future: xr::FutureEXT,
    mut out: Out<xr::CreateSpatialContextCompletionEXT>,
) -> Outcome {
    let (out, slot) = (out.get()?, state.slot);
    let context: SpatialContext = state.finish_future(session, future)?;
    context.kinds.iter().for_each(|kind| (kind.start)(state));
    out.future_result = XrResult::SUCCESS;
    out.spatial_context = state.objects_mut()?.insert(slot, context);
    state.recommend_discovery(out.spatial_context);
    SUCCESS
}

pub(in crate::api) fn destroy_context(state: &mut State, handle: xr::SpatialContextEXT) -> Outcome {
    state.objects_mut::<xr::SpatialEntityEXT>()?.retain(|entity| entity.0 != handle);
    state.objects_mut::<xr::SpatialSnapshotEXT>()?.retain(|snapshot| snapshot.context != handle);
    crate::api::storage::destroy(state, handle)
}

pub(in crate::api) fn create_entity(
    state: &mut State,
    context: xr::SpatialContextEXT,
    info: In<xr::SpatialEntityFromIdCreateInfoEXT>,
    out: Out<xr::SpatialEntityEXT>,
) -> Outcome {
    let id = info.get()?.entity_id;
    state.object(context)?.thing(id)?;
    state.create_object(out, (context, id))
}
