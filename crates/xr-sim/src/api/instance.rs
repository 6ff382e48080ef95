//! Instances.

use std::ffi::c_char;

use super::actions::{Action, ActionSet};
use super::args::{array, field_text, write_field};
use super::bindings::Suggestion;
use super::events::Queue;
use super::extensions::{PROMOTED, VERSION_1_1, debug_utils};
use super::paths::Paths;
use super::prelude::*;
use super::session::Health;
use super::storage::Storage;
use super::table::Table;
use crate::{Loss, slots};

pub(crate) struct Instance {
    pub(super) handle: xr::Instance,
    pub(super) health: Health,
    pub extensions: Vec<String>,
    /// A bit for each [`Extension`] that is enabled.
    pub(super) enabled: u64,
    pub events: Queue,
    pub(super) paths: Paths,
    pub action_sets: Table<xr::ActionSet, ActionSet>,
    pub actions: Table<xr::Action, Action>,
    pub(super) suggestions: Vec<Suggestion>,
    /// The system that `xrGetSystem` gave.
    pub(super) system: Option<xr::SystemId>,
    pub storage: Storage,
}

impl State {
    pub(super) fn instance(&self) -> Checked<&Instance> {
        self.instance.as_ref().ok_or_else(destroyed_meanwhile)
    }

    pub(super) fn instance_mut(&mut self) -> Checked<&mut Instance> {
        self.instance.as_mut().ok_or_else(destroyed_meanwhile)
    }

    pub(super) fn has(&self, extension: Extension) -> bool {
        self.instance.as_ref().is_some_and(|it| it.enabled & 1 << extension as u32 != 0)
    }

    /// For an extension that OpenXR 1.1 made core.
    pub(super) fn has_or_core(&self, extension: Extension) -> bool {
        self.has(extension) || self.has(Extension::Version1_1)
    }

    pub(super) fn require_extension(&self, extension: Extension, result: XrResult) -> Checked {
        if self.has(extension) {
            return Ok(());
        }
        Err(super::Refusal::violation(result, format_args!("{} is not enabled", extension.name)))
    }

    pub(crate) fn lose_instance(&mut self, loss: Loss) {
        let notice = self.quirks.loss_notice.as_nanos().try_into().unwrap_or(i64::MAX);
        let time = self.clock.now().saturating_add(notice);
        let Some(instance) = &mut self.instance else { return };
        if loss == Loss::Sudden {
            instance.health = Health::Lost;
        } else if instance.health == Health::Good {
            instance.health = Health::LossPending;
            self.send(Event::InstanceLoss { time });
        }
    }

    fn offered_extensions(&self) -> impl Iterator<Item = &str> {
        let names =
            self.headset.extensions.iter().map(String::as_str).filter(|&it| it != VERSION_1_1);
        names.filter(|name| Extension::named(name).is_none_or(|it| it.exists_here))
    }

    fn check_runtime_available(&self) -> Checked {
        require!(
            !self.quirks.needs_loader_init || self.conditions.loader_initialized,
            ERROR_INITIALIZATION_FAILED,
            "xrInitializeLoaderKHR must be called first"
        );
        if self.conditions.runtime_up {
            Ok(())
        } else {
            Err(XrResult::ERROR_RUNTIME_UNAVAILABLE.into())
        }
    }
}

pub(super) fn destroyed_meanwhile() -> super::Refusal {
    violation!(ERROR_HANDLE_INVALID, "a handle was destroyed while this call was using it")
}

pub(super) fn enumerate_extensions(
    state: &State,
    layer: In<c_char>,
    out: Buffer<xr::ExtensionProperties>,
) -> Outcome {
    state.check_runtime_available()?;
    if !layer.is_null() {
        return Err(XrResult::ERROR_API_LAYER_NOT_PRESENT.into());
    }
    let names: Vec<_> = state.offered_extensions().collect();
    out.fill(names.len(), |index, mut item| {
        let item = item.get()?;
        write_field(&mut item.extension_name, names[index]);
        item.extension_version = Extension::named(names[index]).map_or(1, |it| it.version);
        Ok(())
    })
}

pub(super) fn create(
    state: &mut State,
    create_info: In<xr::InstanceCreateInfo>,
    mut out: Out<xr::Instance>,
) -> Outcome {
    let (info, out) = (create_info.get()?, out.place()?);
    state.check_runtime_available()?;
    if state.quirks.fails_without_headset && !state.conditions.plugged_in {
        return Err(XrResult::ERROR_RUNTIME_FAILURE.into());
    }
    require!(state.instance.is_none(), ERROR_LIMIT_REACHED, "an earlier instance is still alive");
    require!(info.create_flags.is_empty(), ERROR_VALIDATION_FAILURE, "`createFlags` must be 0");
    let application = &info.application_info;
    field_text(&application.engine_name, "engineName")?;
    let name = field_text(&application.application_name, "applicationName")?;
    require!(!name.is_empty(), ERROR_NAME_INVALID, "the application's name is empty");
    let version = application.api_version;
    let offers_1_1 = state.headset.extensions.iter().any(|name| name == VERSION_1_1);
    let is_1_1 = match (version.major(), version.minor()) {
        (1, 0) => false,
        (1, 1) if state.quirks.pretends_1_1 => false,
        (1, 1) if offers_1_1 => true,
        _ => return Err(XrResult::ERROR_API_VERSION_UNSUPPORTED.into()),
    };
    // API layers are the loader's business, and it passes their names on to the runtime.
    let extensions = requested_extensions(state, info, is_1_1)?;
    let known = extensions.iter().filter_map(|name| Extension::named(name));
    let known = known.chain(is_1_1.then_some(Extension::Version1_1));
    let enabled = known.fold(0, |bits, extension| bits | 1 << extension as u32);
    let mut storage = Storage::default();
    if enabled & 1 << Extension::DebugUtils as u32 != 0 {
        debug_utils::keep_chained_messenger(&create_info, &mut storage)?;
    }
    *out = xr::Instance::from_raw(slots::new_handle(state.slot));
    state.instance = Some(Instance {
        handle: *out,
        health: Health::Good,
        extensions,
        enabled,
        events: Queue::new(),
        paths: Paths::new(*out),
        action_sets: Table::default(),
        actions: Table::default(),
        suggestions: Vec::new(),
        system: None,
        storage,
    });
    SUCCESS
}

fn requested_extensions(
    state: &State,
    info: &xr::InstanceCreateInfo,
    is_1_1: bool,
) -> Checked<Vec<String>> {
    let mut names = Vec::new();
    // SAFETY: the array and its count come from the call's structure.
    for &name in unsafe { array(info.enabled_extension_names, info.enabled_extension_count) }? {
        // SAFETY: so does each name.
        let name = unsafe { In::member(name) }.text()?.to_owned();
        let offered = state.offered_extensions().any(|it| it == name);
        require!(offered, ERROR_EXTENSION_NOT_PRESENT, "{name} was not offered");
        names.push(name);
    }
    for extension in names.iter().filter_map(|name| Extension::named(name)) {
        if let Some(needed) = extension.needs.map(|it| it.name) {
            require!(
                names.iter().any(|name| name == needed) || is_1_1 && PROMOTED.contains(&needed),
                ERROR_EXTENSION_DEPENDENCY_NOT_ENABLED,
                "{} needs {needed}",
                extension.name
            );
        }
    }
    Ok(names)
}

pub(super) fn destroy(state: &mut State, _: xr::Instance) -> Outcome {
    state.record_frame();
    state.session = None;
    state.instance = None;
    SUCCESS
}

pub(super) fn properties(
    _: &State,
    _: xr::Instance,
    mut out: Out<xr::InstanceProperties>,
) -> Outcome {
    let out = out.get()?;
    let part = |text: &str| text.parse().unwrap_or(0);
    out.runtime_version = xr::Version::new(
        part(env!("CARGO_PKG_VERSION_MAJOR")),
        part(env!("CARGO_PKG_VERSION_MINOR")),
        part(env!("CARGO_PKG_VERSION_PATCH")).into(),
    );
    write_field(&mut out.runtime_name, "xr-sim");
    SUCCESS
}

/// The bindings print a value that they do not know as its number.
fn write_name(out: Out<c_char>, prefix: &str, unknown: &str, name: &str) -> Outcome {
    let prefix = if name.parse::<i32>().is_ok() { unknown } else { prefix };
    // SAFETY: XR_MAX_RESULT_STRING_SIZE and XR_MAX_STRUCTURE_NAME_SIZE are both 64.
    let mut out = unsafe { out.cast::<[c_char; 64]>() };
    write_field(out.place()?, &format!("{prefix}{name}"));
    SUCCESS
}

pub(super) fn result_to_string(
    _: &State,
    _: xr::Instance,
    value: XrResult,
    out: Out<c_char>,
) -> Outcome {
    let unknown = if value.into_raw() < 0 { "XR_UNKNOWN_FAILURE_" } else { "XR_UNKNOWN_SUCCESS_" };
    write_name(out, "XR_", unknown, &format!("{value:?}"))
}

pub(super) fn structure_type_to_string(
    _: &State,
    _: xr::Instance,
    value: xr::StructureType,
    out: Out<c_char>,
) -> Outcome {
    write_name(out, "XR_TYPE_", "XR_UNKNOWN_STRUCTURE_TYPE_", &format!("{value:?}"))
}
