//! The models of the devices that actions are bound to, with their moving parts.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_render_model>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_interaction_render_model>

use crate::{
    Check, Extension, Locator, RawEvent, RawSession, convert, enumerate,
    raw::{Background, Blank, MAX_COUNT, enumerate_file, text},
};
use openxr::{
    raw,
    sys::{self, Handle, pfn},
};
use std::{
    ffi::CStr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use xr_core::backend::{ModelService, RuntimeEvent, Services};
use xr_interface::{DeviceModel, Hand, Location, ModelFile, Result, Time};

/// Holds whether the models, or the hands that hold them, have changed.
#[derive(Default)]
pub(super) struct RenderModels(Arc<AtomicBool>);

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for RenderModels {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_uuid", c"XR_EXT_render_model", c"XR_EXT_interaction_render_model"]
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let instance = session.system.instance;
        let tables = instance.extensions();
        if let Some((functions, interaction)) =
            tables.ext_render_model.zip(tables.ext_interaction_render_model)
        {
            self.0.store(true, Relaxed);
            out.insert::<dyn ModelService>(Box::new(Models {
                instance: instance.handle(),
                session: session.handle,
                string_to_path: instance.core().string_to_path,
                destroy_space: instance.core().destroy_space,
                functions,
                interaction,
                locator: session.locator(),
                has_changed: self.0.clone(),
                devices: Vec::new(),
                models: Vec::new(),
            }));
        }
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let changes = [
            sys::EventDataInteractionRenderModelsChangedEXT::TYPE,
            sys::EventDataInteractionProfileChanged::TYPE,
        ];
        self.0.fetch_or(changes.contains(&event.structure_type()), Relaxed);
        None
    }
}

struct Device {
    id: sys::RenderModelIdEXT,
    handle: sys::RenderModelEXT,
    space: sys::Space,
    hand: Option<Hand>,
    fetching: Option<Background<ModelFile>>,
    file: Option<Arc<ModelFile>>,
    states: Vec<sys::RenderModelNodeStateEXT>,
}

struct Models {
    instance: sys::Instance,
    session: sys::Session,
    string_to_path: pfn::StringToPath,
    destroy_space: pfn::DestroySpace,
    functions: raw::RenderModelEXT,
    interaction: raw::InteractionRenderModelEXT,
    locator: Locator,
    has_changed: Arc<AtomicBool>,
    devices: Vec<Device>,
    models: Vec<DeviceModel>,
}

impl Models {
    #[cold]
    fn list(&mut self) -> Result<()> {
        let Self { session, functions, interaction, .. } = *self;
        let info = sys::InteractionRenderModelIdsEnumerateInfoEXT::blank();
        let none = sys::RenderModelIdEXT::from_raw(0);
        // SAFETY: the session is live, and `enumerate` passes a buffer of that capacity.
        let ids = enumerate("xrEnumerateInteractionRenderModelIdsEXT", none, |a, b, c| unsafe {
            (interaction.enumerate_interaction_render_model_ids)(session, &info, a, b, c)
        })?;
        for Device { fetching, handle, space, .. } in
            self.devices.extract_if(.., |it| !ids.contains(&it.id))
        {
            drop(fetching);
            // SAFETY: each is live if it is not null, and is not used again.
            unsafe {
                (space != sys::Space::NULL)
                    .then(|| (self.destroy_space)(space).log_failure("xrDestroySpace"));
                (functions.destroy_render_model)(handle).log_failure("xrDestroyRenderModelEXT");
            }
        }
        for id in ids {
            if self.devices.iter().all(|device| device.id != id) {
                let info = sys::RenderModelCreateInfoEXT { render_model_id: id, ..Blank::blank() };
                let mut handle = sys::RenderModelEXT::NULL;
                // SAFETY: the session is live, and both pointers are to locals.
                unsafe { (functions.create_render_model)(session, &info, &mut handle) }
                    .check("xrCreateRenderModelEXT")?;
                let (hand, fetching, file, states) = Default::default();
                self.devices.push(Device {
                    id,
                    handle,
                    space: sys::Space::NULL,
                    hand,
                    fetching,
                    file,
                    states,
                });
            }
        }
        let mut hands = [sys::Path::NULL; 2];
        for (path, text) in hands.iter_mut().zip([c"/user/hand/left", c"/user/hand/right"]) {
            // SAFETY: the instance is live, and the text is terminated.
            unsafe { (self.string_to_path)(self.instance, text.as_ptr(), path) }
                .check("xrStringToPath")?;
        }
        for device in &mut self.devices {
            let info = sys::InteractionRenderModelTopLevelUserPathGetInfoEXT {
                top_level_user_path_count: 2,
                top_level_user_paths: hands.as_ptr(),
                ..Blank::blank()
            };
            let mut holder = sys::Path::NULL;
            // SAFETY: the model is live, and every pointer is to a local.
            unsafe {
                (interaction.get_render_model_pose_top_level_user_path)(
                    device.handle,
                    &info,
                    &mut holder,
                )
            }
            .check("xrGetRenderModelPoseTopLevelUserPathEXT")?;
            device.hand = Hand::BOTH.into_iter().find(|&hand| hands[hand as usize] == holder);
            if device.space == sys::Space::NULL {
                let info = sys::RenderModelSpaceCreateInfoEXT {
                    render_model: device.handle,
                    ..Blank::blank()
                };
                // SAFETY: the session and the model are live.
                unsafe { (functions.create_render_model_space)(session, &info, &mut device.space) }
                    .check("xrCreateRenderModelSpaceEXT")?;
            }
        }
        Ok(())
    }
}

impl ModelService for Models {
    fn models(&mut self, time: Time) -> Result<&[DeviceModel]> {
        if self.has_changed.swap(false, Relaxed) {
            self.list().inspect_err(|_| self.has_changed.store(true, Relaxed))?;
        }
        let (session, functions, mut count) = (self.session, self.functions, 0);
        for device in &mut self.devices {
            let handle = device.handle;
            if device.file.is_none() && device.fetching.is_none() {
                device.fetching =
                    Some(Background::start(move || fetch(session, functions, handle))?);
            }
            if let Some(file) = device.fetching.as_mut().and_then(Background::take) {
                device.fetching = None;
                let file = device.file.insert(Arc::new(file?));
                device.states.resize(file.nodes.len(), Default::default());
            }
            let Some(file) = &device.file else { continue };
            let mut location = [Location::default()];
            // SAFETY: the session and the space are live.
            unsafe { self.locator.locate(&[device.space], time, &mut location) }?;
            if !device.states.is_empty() {
                let display_time = convert::xr_time(time);
                let info = sys::RenderModelStateGetInfoEXT { display_time, ..Blank::blank() };
                let mut answer = sys::RenderModelStateEXT {
                    node_state_count: device.states.len() as u32,
                    node_states: device.states.as_mut_ptr(),
                    ..Blank::blank()
                };
                // SAFETY: the model is live, and `states` has that count.
                unsafe { (functions.get_render_model_state)(handle, &info, &mut answer) }
                    .check("xrGetRenderModelStateEXT")?;
            }
            if self.models.len() == count {
                self.models.push(DeviceModel::new(file.clone(), None));
            }
            let model = &mut self.models[count];
            (model.file, model.hand, model.location) =
                (file.clone(), device.hand, Some(location[0]));
            model.nodes.clear();
            let shown = |it: &sys::RenderModelNodeStateEXT| {
                bool::from(it.is_visible).then(|| convert::pose(it.node_pose))
            };
            model.nodes.extend(device.states.iter().map(shown));
            count += 1;
        }
        self.models.truncate(count);
        Ok(&self.models)
    }
}

/// The session and the model are live until it returns.
fn fetch(
    session: sys::Session,
    functions: raw::RenderModelEXT,
    model: sys::RenderModelEXT,
) -> Result<ModelFile> {
    let mut properties = sys::RenderModelPropertiesEXT::blank();
    // SAFETY: the model is live, and both pointers are to locals.
    unsafe { (functions.get_render_model_properties)(model, &Blank::blank(), &mut properties) }
        .check("xrGetRenderModelPropertiesEXT")?;
    let info =
        sys::RenderModelAssetCreateInfoEXT { cache_id: properties.cache_id, ..Blank::blank() };
    let mut asset = sys::RenderModelAssetEXT::NULL;
    // SAFETY: the session is live, and both pointers are to locals.
    unsafe { (functions.create_render_model_asset)(session, &info, &mut asset) }
        .check("xrCreateRenderModelAssetEXT")?;
    let read = || {
        let mut file = ModelFile::default();
        file.gltf = enumerate_file(
            "xrGetRenderModelAssetDataEXT",
            |buffer_capacity_input, count, buffer| {
                let mut data = sys::RenderModelAssetDataEXT {
                    buffer_capacity_input,
                    buffer,
                    ..Blank::blank()
                };
                // SAFETY: the asset is live, and `enumerate_file` passes a buffer of that capacity.
                let result = unsafe {
                    (functions.get_render_model_asset_data)(asset, &Blank::blank(), &mut data)
                };
                *count = data.buffer_count_output;
                result
            },
        )?;
        let count = properties.animatable_node_count.min(MAX_COUNT);
        let mut nodes =
            vec![sys::RenderModelAssetNodePropertiesEXT { unique_name: [0; _] }; count as usize];
        let mut answer = sys::RenderModelAssetPropertiesEXT {
            node_property_count: count,
            node_properties: nodes.as_mut_ptr(),
            ..Blank::blank()
        };
        if count > 0 {
            // SAFETY: the asset is live, and `nodes` has that count.
            unsafe {
                (functions.get_render_model_asset_properties)(asset, &Blank::blank(), &mut answer)
            }
            .check("xrGetRenderModelAssetPropertiesEXT")?;
        }
        file.nodes = nodes.iter().map(|node| text(&node.unique_name)).collect();
        Ok(file)
    };
    let file = read();
    // SAFETY: it is live, and is not used again.
    unsafe { (functions.destroy_render_model_asset)(asset) }
        .log_failure("xrDestroyRenderModelAssetEXT");
    file
}
