//! Adds `XR_EXTX_overlay`, which the subsystem does not wrap, so that raw-ash runs on top of
//! another application. Only this entry point sees OpenXR: the engine is unchanged.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use openxr_common::{ChainPoint, Extension, RawEvent, RawInstance, sys};
use openxr_vk::Runtime;
use xr_core::{Config, Registry, XRSystem, backend::RuntimeEvent};
use xr_driver::{BadInput, Launch};

/// The structure lives here because the runtime reads it after `chain` has returned.
struct Overlay(sys::SessionCreateInfoOverlayEXTX);

impl Overlay {
    fn new(placement: u32) -> Self {
        Self(sys::SessionCreateInfoOverlayEXTX {
            ty: sys::SessionCreateInfoOverlayEXTX::TYPE,
            next: std::ptr::null(),
            create_flags: Default::default(),
            session_layers_placement: placement,
        })
    }
}

// SAFETY: its one pointer is only passed back to the call that supplied it.
unsafe impl Send for Overlay {}

// SAFETY: the chained structure is valid, ends in `next`, and stays in `self`. No handle is kept.
unsafe impl Extension for Overlay {
    /// On a runtime without it, no other hook runs and the session is an ordinary one.
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXTX_overlay"]
    }

    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        let ChainPoint::Session = point else { return next };
        self.0.next = next;
        (&raw const self.0).cast()
    }

    fn session_created(&mut self, raw: &RawInstance, _: sys::Session) -> xr_interface::Result<()> {
        log::info!("an overlay session has begun on instance {}", raw.serial());
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        type Change = sys::EventDataMainSessionVisibilityChangedEXTX;
        // SAFETY: the structure is given with its own type.
        let change = unsafe { event.read::<Change>(Change::TYPE) }?;
        log::info!("the main application is visible: {}", bool::from(change.visible));
        None
    }
}

#[derive(clap::Args)]
struct Flags {
    /// Among overlays, higher is in front
    #[arg(long, default_value_t = 1)]
    placement: u32,
}

fn run(mut launch: Launch, Flags { placement }: Flags) -> anyhow::Result<()> {
    if launch.options.xr != "openxr" {
        return Err(BadInput::error("an overlay needs the installed runtime: use -xr=openxr"));
    }
    // The closure runs for each instance, so the extension comes back with the runtime.
    let factory = openxr_vk::factory("overlay", Runtime::installed())
        .with_extension(move || Overlay::new(placement));
    let mut registry = Registry::default();
    registry.register(factory);
    launch.xr = Some(Arc::new(XRSystem::new(registry, "overlay", Config::default())?));
    raw_ash::run(&launch)
}

xr_launch::main!("custom-extension", run);
