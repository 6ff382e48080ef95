//! `XR_EXT_render_model` with `XR_EXT_interaction_render_model`, and `XR_FB_render_model`. Both
//! controllers have the same model.

use crate::api::args::{array, array_mut, write_field};
use crate::api::paths::User;
use crate::api::prelude::*;
use crate::world::Motion;
use crate::{Hand, models};

pub(super) const EXTENSION: Descriptor =
    Descriptor { needs: Some(Extension::Uuid), ..Descriptor::new("XR_EXT_render_model", 1) };
pub(super) const INTERACTION: Descriptor = Descriptor {
    needs: Some(Extension::RenderModel),
    synced,
    ..Descriptor::new("XR_EXT_interaction_render_model", 1)
};
pub(super) const META: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_FB_render_model", 4) };

const HANDS: [Hand; 2] = [Hand::Left, Hand::Right];
const CACHE_ID: [u8; 16] = *b"xr-sim handle #1";
const META_PATHS: [&str; 2] = ["/model_fb/controller/left", "/model_fb/controller/right"];

typed! {
    InteractionRenderModelIdsEnumerateInfoEXT InteractionRenderModelSubactionPathInfoEXT
    InteractionRenderModelTopLevelUserPathGetInfoEXT RenderModelAssetCreateInfoEXT
    RenderModelAssetDataEXT RenderModelAssetDataGetInfoEXT RenderModelAssetPropertiesEXT
    RenderModelAssetPropertiesGetInfoEXT RenderModelBufferFB RenderModelCreateInfoEXT
    RenderModelLoadInfoFB RenderModelPathInfoFB RenderModelPropertiesEXT RenderModelPropertiesFB
    RenderModelPropertiesGetInfoEXT RenderModelSpaceCreateInfoEXT RenderModelStateEXT
    RenderModelStateGetInfoEXT SystemRenderModelPropertiesFB
}

#[derive(Default)]
struct Listed {
    /// Each controller's id as of the last sync. One that comes back gets a new one.
    ids: [Option<u64>; 2],
    has_listed_meta_paths: bool,
}

impl Stored for Listed {}

/// Each holds its id.
impl HandleKind for xr::RenderModelEXT {
    type Object = u64;
}

impl HandleKind for xr::RenderModelAssetEXT {
    type Object = ();
}

impl State {
    fn holds_controller(&self, hand: Hand) -> bool {
        let controller = &self.world.controllers[hand as usize];
        !controller.switched_off && !controller.is_put_down
    }

    fn holder(&self, id: u64) -> Option<Hand> {
        let ids = self.session.as_ref()?.storage.get::<Listed>()?.ids;
        HANDS.into_iter().find(|&hand| ids[hand as usize] == Some(id))
    }

    pub(in crate::api) fn locate_model(
        &self,
        model: xr::RenderModelEXT,
        time: i64,
    ) -> Checked<Motion> {
        let id = self.objects().and_then(|all| all.find(model));
        let hand =
            id.and_then(|&id| self.holder(id)).filter(|_| self.is_focused(None).unwrap_or(false));
        Ok(hand.map_or(Motion::lost(), |hand| self.world.device(hand.into(), time)))
    }
}

fn synced(state: &mut State) {
    let (held, slot) = (HANDS.map(|hand| state.holds_controller(hand)), state.slot);
    let Some(session) = &mut state.session else { return };
    let ids = &mut session.storage.get_or_default::<Listed>().ids;
    let before = *ids;
    for (id, is_held) in ids.iter_mut().zip(held) {
        *id = is_held.then(|| id.unwrap_or_else(|| crate::slots::new_handle(slot)));
    }
    if *ids != before {
        state.send(Event::structure(event!(EventDataInteractionRenderModelsChangedEXT {})));
    }
}

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemRenderModelPropertiesFB>()? {
        it.supports_render_model_loading = state.senses(Extension::MetaRenderModel).into();
    }
    Ok(())
}

fn check_node_count(count: u32) -> Checked {
    let expected = models::MOVING.len();
    require!(count as usize == expected, ERROR_VALIDATION_FAILURE, "{count} nodes, not {expected}");
    Ok(())
}

pub(in crate::api) fn ids(
    state: &State,
    _: xr::Session,
    info: In<xr::InteractionRenderModelIdsEnumerateInfoEXT>,
    out: Buffer<xr::RenderModelIdEXT>,
) -> Outcome {
    info.optional()?;
    let ids = state.session()?.storage.get::<Listed>().into_iter().flat_map(|it| it.ids).flatten();
    out.copy(&ids.map(xr::RenderModelIdEXT::from_raw).collect::<Vec<_>>())
}

pub(in crate::api) fn create(
    state: &mut State,
    _: xr::Session,
    info: In<xr::RenderModelCreateInfoEXT>,
    out: Out<xr::RenderModelEXT>,
) -> Outcome {
    let id = info.get()?.render_model_id.into_raw();
    require!(
        state.holder(id).is_some(),
        ERROR_RENDER_MODEL_ID_INVALID_EXT,
        "{id:#x} is not listed"
    );
    state.create_object(out, id)
}

pub(in crate::api) fn properties(
    _: &State,
    _: xr::RenderModelEXT,
    info: In<xr::RenderModelPropertiesGetInfoEXT>,
    mut out: Out<xr::RenderModelPropertiesEXT>,
) -> Outcome {
    let (_, out) = (info.optional()?, out.get()?);
    (out.cache_id.data, out.animatable_node_count) = (CACHE_ID, models::MOVING.len() as u32);
    SUCCESS
}

pub(in crate::api) fn create_space(
    state: &mut State,
    _: xr::Session,
    info: In<xr::RenderModelSpaceCreateInfoEXT>,
    out: Out<xr::Space>,
) -> Outcome {
    let model = info.get()?.render_model;
    state.object(model)?;
    crate::api::space::create_for_model(state, model, out)
}

pub(in crate::api) fn create_asset(
    state: &mut State,
    _: xr::Session,
    info: In<xr::RenderModelAssetCreateInfoEXT>,
    out: Out<xr::RenderModelAssetEXT>,
) -> Outcome {
    let is_known = info.get()?.cache_id.data == CACHE_ID;
    require!(is_known, ERROR_RENDER_MODEL_ASSET_UNAVAILABLE_EXT, "no model has that cache id");
    state.create_object(out, ())
}

pub(in crate::api) fn asset_data(
    _: &State,
    _: xr::RenderModelAssetEXT,
    info: In<xr::RenderModelAssetDataGetInfoEXT>,
    mut out: Out<xr::RenderModelAssetDataEXT>,
) -> Outcome {
    let (_, it) = (info.optional()?, out.get()?);
    // SAFETY: the three come from the call's structure.
    unsafe { Buffer::member(it.buffer_capacity_input, &mut it.buffer_count_output, it.buffer) }
        .copy(&models::controller())
}

pub(in crate::api) fn asset_properties(
    _: &State,
    _: xr::RenderModelAssetEXT,
    info: In<xr::RenderModelAssetPropertiesGetInfoEXT>,
    mut out: Out<xr::RenderModelAssetPropertiesEXT>,
) -> Outcome {
    let (_, out) = (info.optional()?, out.get()?);
    check_node_count(out.node_property_count)?;
    // SAFETY: the array and its count come from the call's structure.
    let nodes = unsafe { array_mut(out.node_properties, out.node_property_count) }?;
    nodes
        .iter_mut()
        .zip(models::MOVING)
        .for_each(|(node, it)| write_field(&mut node.unique_name, it.0));
    SUCCESS
}

pub(in crate::api) fn node_states(
    state: &State,
    model: xr::RenderModelEXT,
    info: In<xr::RenderModelStateGetInfoEXT>,
    mut out: Out<xr::RenderModelStateEXT>,
) -> Outcome {
    let (out, hand) = (out.get()?, state.holder(*state.object(model)?));
    state.check_time(info.get()?.display_time)?;
    check_node_count(out.node_state_count)?;
    let poses = models::moving_poses(&state.world.controllers[hand.map_or(0, |it| it as usize)]);
    // SAFETY: the array and its count come from the call's structure.
    let nodes = unsafe { array_mut(out.node_states, out.node_state_count) }?;
    for (node, pose) in nodes.iter_mut().zip(poses) {
        (node.node_pose, node.is_visible) = (pose.to_xr(), hand.is_some().into());
    }
    SUCCESS
}

fn holders_path(state: &mut State, model: xr::RenderModelEXT) -> Checked<Option<xr::Path>> {
    let hand = state.holder(*state.object(model)?);
    let paths = &mut state.instance_mut()?.paths;
    Ok(hand.map(|hand| paths.intern(User::ALL[hand as usize].path())))
}

pub(in crate::api) fn subaction_paths(
    state: &mut State,
    model: xr::RenderModelEXT,
    info: In<xr::InteractionRenderModelSubactionPathInfoEXT>,
    out: Buffer<xr::Path>,
) -> Outcome {
    info.optional()?;
    out.copy(holders_path(state, model)?.as_slice())
}

pub(in crate::api) fn user_path(
    state: &mut State,
    model: xr::RenderModelEXT,
    info: In<xr::InteractionRenderModelTopLevelUserPathGetInfoEXT>,
    out: Out<xr::Path>,
) -> Outcome {
    let info = info.get()?;
    // SAFETY: the array and its count come from the call's structure.
    let asked = unsafe { array(info.top_level_user_paths, info.top_level_user_path_count) }?;
    out.set(holders_path(state, model)?.filter(|it| asked.contains(it)).unwrap_or(xr::Path::NULL))
}

pub(in crate::api) fn meta_paths(
    state: &mut State,
    _: xr::Session,
    out: Buffer<xr::RenderModelPathInfoFB>,
) -> Outcome {
    state.session_mut()?.storage.get_or_default::<Listed>().has_listed_meta_paths = true;
    let paths = &mut state.instance_mut()?.paths;
    out.fill(META_PATHS.len(), |index, mut item| {
        item.get()?.path = paths.intern(META_PATHS[index]);
        Ok(())
    })
}

pub(in crate::api) fn meta_properties(
    state: &State,
    _: xr::Session,
    path: xr::Path,
    mut out: Out<xr::RenderModelPropertiesFB>,
) -> Outcome {
    let (out, path) = (out.get()?, state.instance()?.paths.text(path)?);
    let has_listed =
        state.session()?.storage.get::<Listed>().is_some_and(|it| it.has_listed_meta_paths);
    require!(has_listed, ERROR_CALL_ORDER_INVALID, "the paths have not been enumerated");
    let Some(index) = META_PATHS.iter().position(|it| *it == path) else {
        return Err(violation!(ERROR_PATH_INVALID, "{path} was not enumerated"));
    };
    if !state.holds_controller(HANDS[index]) {
        out.model_key = xr::RenderModelKeyFB::from_raw(0);
        return Ok(XrResult::RENDER_MODEL_UNAVAILABLE_FB);
    }
    write_field(&mut out.model_name, "Simulated controller");
    out.model_key = xr::RenderModelKeyFB::from_raw(index as u64 + 1);
    (out.vendor_id, out.model_version) = (0, 1);
    out.flags = xr::RenderModelFlagsFB::SUPPORTS_GLTF_2_0_SUBSET_2;
    SUCCESS
}

pub(in crate::api) fn meta_load(
    _: &State,
    _: xr::Session,
    info: In<xr::RenderModelLoadInfoFB>,
    mut out: Out<xr::RenderModelBufferFB>,
) -> Outcome {
    let (key, it) = (info.get()?.model_key.into_raw(), out.get()?);
    require!(matches!(key, 1 | 2), ERROR_RENDER_MODEL_KEY_INVALID_FB, "{key} is no model's key");
    // SAFETY: the three come from the call's structure.
    unsafe { Buffer::member(it.buffer_capacity_input, &mut it.buffer_count_output, it.buffer) }
        .copy(&models::controller())
}
