//! `XR_EXT_debug_utils`. Messengers hear of violations, and messages get their names and labels.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::ptr;

use xr::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};

use crate::Call;
use crate::api::args::array;
use crate::api::prelude::*;
use crate::api::storage::Storage;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_EXT_debug_utils", 5);

typed! {
    DebugUtilsLabelEXT DebugUtilsMessengerCallbackDataEXT DebugUtilsMessengerCreateInfoEXT
    DebugUtilsObjectNameInfoEXT
}

#[derive(Clone, Copy)]
pub(in crate::api) struct Messenger {
    severities: Severity,
    kinds: Kind,
    callback: xr::pfn::DebugUtilsMessengerCallbackEXT,
    user_data: *mut c_void,
}

// SAFETY: the extension lets a runtime call back, with the user's pointer, from any thread.
unsafe impl Send for Messenger {}

impl Messenger {
    fn new(info: &xr::DebugUtilsMessengerCreateInfoEXT) -> Checked<Self> {
        let (severities, kinds) = (info.message_severities, info.message_types);
        match info.user_callback {
            Some(callback) if !severities.is_empty() && !kinds.is_empty() => {
                Ok(Self { severities, kinds, callback, user_data: info.user_data })
            }
            _ => Err(violation!(
                ERROR_VALIDATION_FAILURE,
                "a messenger needs a callback, severities and types"
            )),
        }
    }
}

impl HandleKind for xr::DebugUtilsMessengerEXT {
    type Object = Messenger;
    const IN_SESSION: bool = false;
}

/// The messenger that was chained to `xrCreateInstance`.
#[derive(Default)]
struct Chained(Option<Messenger>);

impl Stored for Chained {}

#[derive(Default)]
struct Names(HashMap<(i32, u64), CString>);

impl Stored for Names {}

/// A session's open regions, oldest first, and the label that was inserted since the last change.
#[derive(Default)]
struct Labels {
    regions: Vec<CString>,
    inserted: Option<CString>,
}

impl Stored for Labels {}

/// # Safety
/// `text` must be from a structure that this call was given.
unsafe fn copy(text: *const c_char) -> Checked<CString> {
    // SAFETY: the caller's promise.
    Ok(CString::new(unsafe { In::member(text) }.text()?).unwrap_or_default())
}

pub(in crate::api) fn keep_chained_messenger(
    info: &In<xr::InstanceCreateInfo>,
    storage: &mut Storage,
) -> Checked {
    storage.get_or_default::<Chained>().0 = info.chained()?.map(Messenger::new).transpose()?;
    Ok(())
}

fn broadcast(
    cx: &mut Context,
    severity: Severity,
    kind: Kind,
    data: &xr::DebugUtilsMessengerCallbackDataEXT,
) {
    let Some(instance) = &cx.instance else { return };
    let created = cx.objects::<xr::DebugUtilsMessengerEXT>().into_iter().flat_map(|it| it.values());
    let chained = instance.storage.get::<Chained>().and_then(|it| it.0.as_ref());
    let messengers = created.chain(chained).copied();
    let listeners: Vec<_> = messengers
        .filter(|it| it.severities.intersects(severity) && it.kinds.intersects(kind))
        .collect();
    cx.locked.unlocked(|| {
        for listener in listeners {
            // SAFETY: the application gave this callback for this use, and `data` outlives it.
            unsafe { (listener.callback)(severity, kind, data, listener.user_data) };
        }
    });
}

pub(in crate::api) fn report_violation(cx: &mut Context, explanation: &str) {
    let text = |text: &str| CString::new(text).unwrap_or_default();
    let (function, message) = (text(cx.call.name()), text(explanation));
    let data = xr::DebugUtilsMessengerCallbackDataEXT {
        ty: xr::DebugUtilsMessengerCallbackDataEXT::TYPE,
        next: ptr::null(),
        message_id: c"xr-sim".as_ptr(),
        function_name: function.as_ptr(),
        message: message.as_ptr(),
        object_count: 0,
        objects: ptr::null_mut(),
        session_label_count: 0,
        session_labels: ptr::null_mut(),
    };
    broadcast(cx, Severity::ERROR, Kind::VALIDATION, &data);
}

pub(in crate::api) fn create(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::DebugUtilsMessengerCreateInfoEXT>,
    out: Out<xr::DebugUtilsMessengerEXT>,
) -> Outcome {
    state.create_object(out, Messenger::new(info.get()?)?)
}

pub(in crate::api) fn name_object(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::DebugUtilsObjectNameInfoEXT>,
) -> Outcome {
    use crate::api::dispatch::Target;

    let xr::DebugUtilsObjectNameInfoEXT { object_type, object_handle: raw, object_name, .. } =
        *info.get()?;
    let is_live = match object_type {
        xr::ObjectType::INSTANCE => xr::Instance::from_raw(raw).is_live(state),
        xr::ObjectType::SESSION => xr::Session::from_raw(raw).is_live(state),
        xr::ObjectType::SWAPCHAIN => xr::Swapchain::from_raw(raw).is_live(state),
        xr::ObjectType::SPACE => xr::Space::from_raw(raw).is_live(state),
        xr::ObjectType::ACTION_SET => xr::ActionSet::from_raw(raw).is_live(state),
        xr::ObjectType::ACTION => xr::Action::from_raw(raw).is_live(state),
        _ => raw != 0,
    };
    require!(is_live, ERROR_HANDLE_INVALID, "{raw:#x} is not a live {object_type:?}");
    // SAFETY: the name comes from the call's structure.
    let name = (!object_name.is_null()).then(|| unsafe { copy(object_name) }).transpose()?;
    let names = &mut state.instance_mut()?.storage.get_or_default::<Names>().0;
    match name.filter(|name| !name.is_empty()) {
        Some(name) => names.insert((object_type.into_raw(), raw), name),
        None => names.remove(&(object_type.into_raw(), raw)),
    };
    SUCCESS
}

pub(in crate::api) fn submit(
    cx: &mut Context,
    _: xr::Instance,
    severity: Severity,
    kind: Kind,
    data: In<xr::DebugUtilsMessengerCallbackDataEXT>,
) -> Outcome {
    let mut data = *data.get()?;
    // SAFETY: the array and its count come from the call's structure.
    let mut objects = unsafe { array(data.objects.cast_const(), data.object_count) }?.to_vec();
    // Copies, since a callback may change the originals.
    let mut names = Vec::new();
    for object in &mut objects {
        let key = (object.object_type.into_raw(), object.object_handle);
        if let Some(name) = cx.instance()?.storage.get::<Names>().and_then(|it| it.0.get(&key)) {
            object.object_name = names.push_mut(name.clone()).as_ptr();
        }
    }
    let is_named = |session: &&crate::api::Session| {
        let handle = session.handle.into_raw();
        objects
            .iter()
            .any(|it| it.object_type == xr::ObjectType::SESSION && it.object_handle == handle)
    };
    let kept = cx.session.as_ref().filter(is_named).and_then(|it| it.storage.get::<Labels>());
    let texts: Vec<_> =
        kept.iter().flat_map(|it| it.regions.iter().chain(&it.inserted)).cloned().collect();
    let label = |text: &CString| xr::DebugUtilsLabelEXT {
        ty: xr::DebugUtilsLabelEXT::TYPE,
        next: ptr::null(),
        label_name: text.as_ptr(),
    };
    let mut labels: Vec<_> = texts.iter().rev().map(label).collect();
    if !objects.is_empty() {
        data.objects = objects.as_mut_ptr();
    }
    if !labels.is_empty() {
        (data.session_label_count, data.session_labels) =
            (labels.len() as u32, labels.as_mut_ptr());
    }
    broadcast(cx, severity, kind, &data);
    SUCCESS
}

pub(in crate::api) fn begin_region(
    state: &mut State,
    session: xr::Session,
    label: In<xr::DebugUtilsLabelEXT>,
) -> Outcome {
    insert_label(state, session, label)?;
    let labels = state.session_mut()?.storage.get_or_default::<Labels>();
    labels.regions.extend(labels.inserted.take());
    SUCCESS
}

pub(in crate::api) fn end_region(state: &mut State, _: xr::Session) -> Outcome {
    let labels = state.session_mut()?.storage.get_or_default::<Labels>();
    labels.inserted = None;
    if labels.regions.pop().is_none() {
        state.tolerate(Call::SessionEndDebugUtilsLabelRegionEXT, "no label region is open".into());
    }
    SUCCESS
}

pub(in crate::api) fn insert_label(
    state: &mut State,
    _: xr::Session,
    label: In<xr::DebugUtilsLabelEXT>,
) -> Outcome {
    // SAFETY: the name comes from the call's structure.
    let text = unsafe { copy(label.get()?.label_name) }?;
    state.session_mut()?.storage.get_or_default::<Labels>().inserted = Some(text);
    SUCCESS
}
