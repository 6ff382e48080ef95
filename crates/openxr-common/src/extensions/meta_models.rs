//! Meta's models of its controllers, whose parts do not move here, and its mesh of a hand.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_render_model>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_hand_tracking_mesh>

use super::hand_tracking::create_tracker;
use crate::{
    Check, Extension, RawEvent, RawSession, RawSystem, convert, enumerate,
    raw::{Background, Blank, MAX_COUNT, enumerate_file},
};
use openxr::{
    raw,
    sys::{self, RenderModelFlagsFB as Subset},
};
use std::{
    ffi::CStr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use xr_core::backend::{HandMeshService, ModelService, RuntimeEvent, Services};
use xr_interface::{
    Capabilities, DeviceModel, Error, Hand, HandJoint, HandMesh, HandVertex, ModelFile, Result,
    ResultCode, Time,
};

#[derive(Default)]
pub(super) struct ControllerModels {
    is_supported: bool,
    has_changed: Arc<AtomicBool>,
}

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for ControllerModels {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_render_model"]
    }

    fn system_found(&mut self, system: RawSystem<'_>, _: &mut Capabilities) -> Result<()> {
        let properties: sys::SystemRenderModelPropertiesFB = system.extension_properties()?;
        self.is_supported = properties.supports_render_model_loading.into();
        Ok(())
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let instance = session.system.instance;
        if let Some(functions) = instance.extensions().fb_render_model.filter(|_| self.is_supported)
        {
            self.has_changed.store(true, Relaxed);
            let string_to_path = instance.core().string_to_path;
            out.insert::<dyn ModelService>(Box::new(Controllers {
                calls: Calls {
                    instance: instance.handle(),
                    session: session.handle,
                    string_to_path,
                    functions,
                },
                has_changed: self.has_changed.clone(),
                fetching: None,
                known: Vec::new(),
                models: Vec::new(),
            }));
        }
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let is_change = event.structure_type() == sys::EventDataInteractionProfileChanged::TYPE;
        self.has_changed.fetch_or(is_change, Relaxed);
        None
    }
}

type Known = Vec<(Hand, sys::RenderModelKeyFB, Arc<ModelFile>)>;

struct Controllers {
    calls: Calls,
    has_changed: Arc<AtomicBool>,
    fetching: Option<Background<Known>>,
    known: Known,
    models: Vec<DeviceModel>,
}

impl ModelService for Controllers {
    fn models(&mut self, _: Time) -> Result<&[DeviceModel]> {
        if let Some(known) = self.fetching.as_mut().and_then(Background::take) {
            self.fetching = None;
            self.known = known.inspect_err(|_| self.has_changed.store(true, Relaxed))?;
            self.models =
                self.known.iter().map(|it| DeviceModel::new(it.2.clone(), Some(it.0))).collect();
        }
        if self.fetching.is_none() && self.has_changed.swap(false, Relaxed) {
            let (calls, known) = (self.calls, self.known.clone());
            self.fetching = Some(Background::start(move || calls.fetch(&known))?);
        }
        Ok(&self.models)
    }
}

/// Its instance and its session are live while a call runs.
#[derive(Clone, Copy)]
struct Calls {
    instance: sys::Instance,
    session: sys::Session,
    string_to_path: sys::pfn::StringToPath,
    functions: raw::RenderModelFB,
}

impl Calls {
    /// The models of the controllers that are connected, reusing the files of `known`.
    fn fetch(self, known: &Known) -> Result<Known> {
        let Self { instance, session, string_to_path, functions } = self;
        let blank = sys::RenderModelPathInfoFB::blank();
        // SAFETY: the session is live, and `enumerate` passes a buffer of that capacity.
        let offered = enumerate("xrEnumerateRenderModelPathsFB", blank, |a, b, c| unsafe {
            (functions.enumerate_render_model_paths)(session, a, b, c)
        })?;
        let mut found = Known::new();
        let names = [c"/model_fb/controller/left", c"/model_fb/controller/right"];
        for (hand, name) in Hand::BOTH.into_iter().zip(names) {
            let mut path = sys::Path::NULL;
            // SAFETY: the instance is live, and the name is terminated.
            unsafe { string_to_path(instance, name.as_ptr(), &mut path) }
                .check("xrStringToPath")?;
            let flags = Subset::SUPPORTS_GLTF_2_0_SUBSET_1 | Subset::SUPPORTS_GLTF_2_0_SUBSET_2;
            let mut request = sys::RenderModelCapabilitiesRequestFB { flags, ..Blank::blank() };
            let mut properties =
                sys::RenderModelPropertiesFB { next: (&raw mut request).cast(), ..Blank::blank() };
            if offered.iter().any(|it| it.path == path) {
                // SAFETY: the session is live, and the chain is of locals.
                unsafe { (functions.get_render_model_properties)(session, path, &mut properties) }
                    .check("xrGetRenderModelPropertiesFB")?;
            }
            let key = properties.model_key;
            if key.into_raw() != 0 {
                let file = known.iter().find(|it| it.1 == key).map(|it| Ok(it.2.clone()));
                let file = file.unwrap_or_else(|| self.load(key))?;
                found.extend((!file.gltf.is_empty()).then_some((hand, key, file)));
            }
        }
        Ok(found)
    }

    fn load(self, model_key: sys::RenderModelKeyFB) -> Result<Arc<ModelFile>> {
        let info = sys::RenderModelLoadInfoFB { model_key, ..Blank::blank() };
        let mut file = ModelFile::default();
        file.gltf =
            enumerate_file("xrLoadRenderModelFB", |buffer_capacity_input, count, buffer| {
                let mut data =
                    sys::RenderModelBufferFB { buffer_capacity_input, buffer, ..Blank::blank() };
                // SAFETY: the session is live, and `enumerate_file` passes a buffer of that capacity.
                let result =
                    unsafe { (self.functions.load_render_model)(self.session, &info, &mut data) };
                *count = data.buffer_count_output;
                result
            })?;
        Ok(Arc::new(file))
    }
}

/// Holds whether the headset tracks hands.
#[derive(Default)]
pub(super) struct HandMeshes(bool);

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for HandMeshes {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_hand_tracking", c"XR_FB_hand_tracking_mesh"]
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        self.0 = capabilities.hand_tracking;
        Ok(())
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let tables = session.system.instance.extensions();
        let tables = tables.ext_hand_tracking.zip(tables.fb_hand_tracking_mesh);
        if let Some((trackers, functions)) = tables.filter(|_| self.0) {
            out.insert::<dyn HandMeshService>(Box::new(Meshes {
                session: session.handle,
                trackers,
                functions,
            }));
        }
        Ok(())
    }
}

struct Meshes {
    session: sys::Session,
    trackers: raw::HandTrackingEXT,
    functions: raw::HandTrackingMeshFB,
}

impl HandMeshService for Meshes {
    fn mesh(&mut self, hand: Hand) -> Result<HandMesh> {
        let tracker = create_tracker(self.trackers, self.session, hand, false)?;
        let mesh = self.read(tracker);
        // SAFETY: it is live, and is not used again.
        unsafe { (self.trackers.destroy_hand_tracker)(tracker) }
            .log_failure("xrDestroyHandTrackerEXT");
        mesh
    }
}

impl Meshes {
    fn read(&self, tracker: sys::HandTrackerEXT) -> Result<HandMesh> {
        const CALL: &str = "xrGetHandMeshFB";
        let mut sizes = sys::HandTrackingMeshFB::blank();
        // SAFETY: the tracker is live, and every capacity is zero.
        unsafe { (self.functions.get_hand_mesh)(tracker, &mut sizes) }.check(CALL)?;
        let count = sizes.vertex_count_output.min(MAX_COUNT);
        let mut poses = [sys::Posef::default(); HandJoint::COUNT];
        let (mut radii, mut parents) =
            ([0.0; HandJoint::COUNT], [sys::HandJointEXT::PALM; HandJoint::COUNT]);
        let [mut positions, mut normals] =
            [(); 2].map(|()| vec![sys::Vector3f::default(); count as usize]);
        let mut uvs = vec![sys::Vector2f::default(); count as usize];
        let mut joints = vec![sys::Vector4sFB::default(); count as usize];
        let mut weights = vec![sys::Vector4f::default(); count as usize];
        let mut indices = vec![0; sizes.index_count_output.min(8 * MAX_COUNT) as usize];
        let mut answer = sys::HandTrackingMeshFB {
            joint_capacity_input: HandJoint::COUNT as u32,
            joint_bind_poses: poses.as_mut_ptr(),
            joint_radii: radii.as_mut_ptr(),
            joint_parents: parents.as_mut_ptr(),
            vertex_capacity_input: count,
            vertex_positions: positions.as_mut_ptr(),
            vertex_normals: normals.as_mut_ptr(),
            vertex_u_vs: uvs.as_mut_ptr(),
            vertex_blend_indices: joints.as_mut_ptr(),
            vertex_blend_weights: weights.as_mut_ptr(),
            index_capacity_input: indices.len() as u32,
            indices: indices.as_mut_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the tracker is live, and each array has its capacity.
        unsafe { (self.functions.get_hand_mesh)(tracker, &mut answer) }.check(CALL)?;

        let mut mesh = HandMesh::default();
        mesh.bind_poses = poses.map(convert::pose);
        mesh.indices = indices.into_iter().map(|index| index.cast_unsigned().into()).collect();
        for index in 0..count as usize {
            let (vertex, joint, share) =
                (mesh.vertices.push_mut(HandVertex::default()), joints[index], weights[index]);
            [vertex.position, vertex.normal] =
                [positions[index], normals[index]].map(|it| [it.x, it.y, it.z]);
            vertex.uv = [uvs[index].x, uvs[index].y];
            // A joint that has no share may be given as -1.
            vertex.joints = [joint.x, joint.y, joint.z, joint.w].map(|it| it.max(0) as u32);
            vertex.weights = [share.x, share.y, share.z, share.w];
        }
        let is_sound = !mesh.indices.is_empty()
            && mesh.indices.iter().all(|&index| index < count)
            && mesh
                .vertices
                .iter()
                .flat_map(|it| it.joints)
                .all(|it| (it as usize) < HandJoint::COUNT);
        is_sound
            .then_some(mesh)
            .ok_or_else(|| Error::new(ResultCode::Fail, format!("{CALL} gave no sound mesh")))
    }
}
