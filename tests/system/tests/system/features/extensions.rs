//! A user's extension.

use super::{Journal, panics};
use crate::support::*;
use openxr_common::{
    ChainPoint, Check, Compose, Extension, FrameBuilder, RawEvent, RawInstance, RawSession,
    RawSystem, sys,
};
use parking_lot::Mutex;
use std::{
    ffi::{CStr, c_void},
    ptr, thread,
};
use xr_core::backend::{RuntimeEvent, Services, Setting};

/// Notes each hook, and goes wrong once in the one that it is told to.
#[derive(Clone, Default)]
struct Witness {
    journal: Journal,
    fails_in: Option<&'static str>,
    panics_in: Arc<Mutex<Option<&'static str>>>,
}

impl Witness {
    fn hook(&self, name: &'static str) -> Result<()> {
        self.journal.note(name);
        assert_eq!(self.panics_in.lock().take_if(|hook| *hook == name), None, "as it was told to");
        if self.fails_in == Some(name) {
            Err(Error::new(ResultCode::Fail, "it went wrong"))
        } else {
            Ok(())
        }
    }

    fn rig(&self) -> Rig {
        let witness = self.clone();
        quest2().build_with(|factory| factory.with_extension(move || witness.clone()), |xr| xr)
    }
}

/// A composer or a service, which notes its end.
struct Child(Witness, &'static str);

impl Drop for Child {
    fn drop(&mut self) {
        self.0.journal.note(self.1);
    }
}

impl Compose for Child {
    fn compose(&mut self, _: &mut FrameBuilder<'_>) {
        self.0.hook("compose").unwrap();
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for Witness {
    fn names(&self) -> &[&'static CStr] {
        &[]
    }

    fn instance_created(&mut self, _: &RawInstance) -> Result<()> {
        self.hook("instance created")
    }

    fn instance_destroying(&mut self, _: &RawInstance) {
        self.journal.note("instance destroying");
    }

    fn system_found(&mut self, _: RawSystem<'_>, _: &mut Capabilities) -> Result<()> {
        self.hook("system found")
    }

    fn session_created(&mut self, _: &RawInstance, _: sys::Session) -> Result<()> {
        self.hook("session created")
    }

    fn composer(&mut self, _: RawSession<'_>) -> Option<Box<dyn Compose>> {
        self.hook("composer").ok()?;
        Some(Box::new(Child(self.clone(), "composer dropped")))
    }

    fn services(&mut self, _: RawSession<'_>, out: &mut Services) -> Result<()> {
        self.hook("services")?;
        out.insert(Box::new(Child(self.clone(), "service dropped")));
        Ok(())
    }

    fn session_destroying(&mut self, _: &RawInstance, _: sys::Session) {
        self.journal.note("session destroying");
    }

    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        let _ = self.hook(match point {
            ChainPoint::Instance => "instance chain",
            ChainPoint::Session => "session chain",
            ChainPoint::Swapchain(_) => "swapchain chain",
            ChainPoint::View(_) => "view chain",
            _ => "frame chain",
        });
        next
    }

    fn event(&mut self, _: &RawEvent<'_>) -> Option<RuntimeEvent> {
        self.hook("event").ok().and(None)
    }

    fn apply(&mut self, _: sys::Session, _: Setting) -> Result<()> {
        self.hook("apply")
    }
}

#[test]
fn every_hook_runs_in_order_at_the_start_and_after_either_loss() {
    const SESSION: &str = "system found, session chain, session created, composer, services, swapchain chain, \
                           event, apply, frame chain, compose, view chain";
    const END: &str = "service dropped, composer dropped, session destroying";
    let witness = Witness::default();
    let mut rig = witness.rig();
    rig.start();
    assert_eq!(witness.journal.take(), format!("instance chain, instance created, {SESSION}"));

    rig.sim.lose_session(Loss::Sudden);
    rig.run_until("the session is gone", |rig| rig.sim.live_handles().sessions == 0);
    rig.run_until_focused();
    assert_eq!(witness.journal.take(), format!("{END}, {SESSION}"));

    rig.sim.lose_instance(Loss::Sudden);
    rig.run_until_shown();
    let again = format!("{END}, instance destroying, instance chain, instance created, {SESSION}");
    assert_eq!(witness.journal.take(), again);
    drop(rig);
    assert_eq!(witness.journal.take(), format!("{END}, instance destroying"));
}

#[test]
fn an_error_from_a_hook_costs_neither_the_next_extension_nor_passthrough() {
    for hook in ["instance created", "system found", "session created", "services", "apply"] {
        let (first, second) =
            (Witness { fails_in: Some(hook), ..Witness::default() }, Witness::default());
        let journal = second.journal.clone();
        let mut rig = quest2().with(|setup| setup.config.connect_timeout = None).build_with(
            |factory| {
                factory.with_extension(move || first.clone()).with_extension(move || second.clone())
            },
            |xr| xr,
        );
        rig.xr.set_passthrough(true);
        let lines = logged_by(|| assert!(rig.start().see_through, "{hook}"));
        assert!(lines.iter().any(|line| line.contains("it went wrong")), "{hook}: {lines:?}");
        assert!(journal.take().contains(hook), "{hook}");
    }
}

#[test]
fn a_panic_while_searching_is_reported_and_the_search_goes_on() {
    for hook in ["instance chain", "instance created", "system found"] {
        let witness = Witness::default();
        let mut rig = witness.rig();
        rig.start();
        *witness.panics_in.lock() = Some(hook);
        rig.sim.lose_instance(Loss::Sudden);
        rig.run_until_shown();
        let is_report = |event: &Event| matches!(event, Event::Unavailable(it) if it.to_string().contains("panicked"));
        assert_eq!(rig.count_events(is_report), 1, "{hook}");
    }
}

#[test]
fn an_engine_that_catches_a_hooks_panic_gets_xr_back_with_nothing_leaked() {
    for hook in [
        "session created",
        "composer",
        "services",
        "swapchain chain",
        "event",
        "apply",
        "compose",
        "frame chain",
    ] {
        let witness = Witness::default();
        let mut rig = witness.rig();
        rig.sim.set_quirks(|quirks| quirks.deadlock_after = Duration::from_millis(100));
        rig.start();
        *witness.panics_in.lock() = Some(hook);
        rig.sim.lose_session(Loss::Sudden);
        assert!(
            panics(|| rig.run_until("it panics", |_| false)) && witness.panics_in.lock().is_none(),
            "{hook}"
        );
        rig.xr.exit_xr();
        rig.run_until_state(SessionState::Off);
        rig.xr.enter_xr();
        rig.run_until_focused();
    }
}

#[test]
fn events_are_polled_while_a_frame_is_being_ended() {
    let mut rig = Witness::default().rig();
    rig.start();
    let (frame, xr) = (rig.begin(), rig.xr.clone());
    let gate = Gate::at(&rig.sim, Call::EndFrame);
    let ending = thread::spawn(move || xr.end_frame(frame));
    gate.wait_until_reached();
    rig.sim.set_focused(false);
    rig.poll();
    assert_eq!((rig.xr.session_state(), ending.is_finished()), (SessionState::Visible, false));
    drop(gate);
    ending.join().unwrap().unwrap();
}

#[test]
fn a_structure_that_an_extension_chains_reaches_the_runtime() {
    struct Dimming(sys::LocalDimmingFrameEndInfoMETA);
    // SAFETY: its pointer is only passed back to the call that supplied it.
    unsafe impl Send for Dimming {}
    // SAFETY: the structure ends in `next`, and stays in `self`.
    unsafe impl Extension for Dimming {
        fn names(&self) -> &[&'static CStr] {
            &[]
        }

        fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
            let ChainPoint::Frame = point else { return next };
            self.0.next = next;
            ptr::from_ref(&self.0).cast()
        }
    }
    let ty = sys::LocalDimmingFrameEndInfoMETA::TYPE;
    let local_dimming_mode = sys::LocalDimmingModeMETA::ON;
    let make = move || {
        Dimming(sys::LocalDimmingFrameEndInfoMETA { ty, next: ptr::null(), local_dimming_mode })
    };
    let mut rig = quest2().build_with(|factory| factory.with_extension(make), |xr| xr);
    // SAFETY: that is the structure's size.
    unsafe { rig.sim.accept_structure(ty, size_of::<Dimming>()) };
    rig.start();
    assert_eq!(rig.sim.last_frame().unwrap().structures[0].place, xr_sim::Place::OnFrame);
}

#[test]
fn an_extension_has_its_table_without_loading_it() {
    struct Thermal(Arc<Mutex<f32>>);
    // SAFETY: it chains nothing and keeps no handle.
    unsafe impl Extension for Thermal {
        fn names(&self) -> &[&'static CStr] {
            &[c"XR_EXT_thermal_query"]
        }

        fn session_created(&mut self, instance: &RawInstance, session: sys::Session) -> Result<()> {
            let get =
                instance.extensions().ext_thermal_query.unwrap().thermal_get_temperature_trend;
            let (mut level, mut slope) = (sys::PerfSettingsNotificationLevelEXT::NORMAL, 0.0);
            let cpu = sys::PerfSettingsDomainEXT::CPU;
            // SAFETY: the session is live, and each pointer is to a value of its type.
            unsafe { get(session, cpu, &mut level, &mut *self.0.lock(), &mut slope) }
                .check("xrThermalGetTemperatureTrendEXT")
                .map(drop)
        }
    }
    unsafe extern "system" fn trend(
        _: sys::Session,
        _: sys::PerfSettingsDomainEXT,
        _: *mut sys::PerfSettingsNotificationLevelEXT,
        headroom: *mut f32,
        _: *mut f32,
    ) -> sys::Result {
        // SAFETY: the caller passes a place for it.
        unsafe { headroom.write(12.5) };
        sys::Result::SUCCESS
    }
    let headroom = Arc::new(Mutex::new(0.0));
    let shared = headroom.clone();
    let mut rig = quest2()
        .build_with(|factory| factory.with_extension(move || Thermal(shared.clone())), |xr| xr);
    // SAFETY: it has that function's signature.
    unsafe {
        let function = std::mem::transmute::<
            sys::pfn::ThermalGetTemperatureTrendEXT,
            sys::pfn::VoidFunction,
        >(trend);
        rig.sim.add_function("XR_EXT_thermal_query", "xrThermalGetTemperatureTrendEXT", function);
    }
    rig.start();
    assert_eq!(*headroom.lock(), 12.5);
}

#[test]
fn an_extension_that_is_listed_and_then_refused_is_named_and_costs_no_other() {
    const REFUSED: &str = "XR_KHR_visibility_mask";
    let mut expected = quest2().start().sim.enabled_extensions();
    expected.retain(|name| name != REFUSED);
    // On this thread, so that its log is seen.
    let mut rig = quest2().with(|setup| setup.config.connect_timeout = None).build();
    let withdraw =
        |sim: &Simulator| sim.set_headset(|it| *it = it.clone().without_extension(REFUSED));
    rig.sim.inject(Fault::run(Call::CreateInstance, withdraw));
    assert_one_mentions(&logged_by(|| drop(rig.start())), &format!("doing without [{REFUSED:?}]"));
    let mut enabled = rig.sim.enabled_extensions();
    enabled.sort();
    expected.sort();
    assert_eq!(enabled, expected);
    // The simulator takes asking for what it no longer lists for a mistake.
    assert!(rig.sim.take_violations().iter().all(|it| it.call == Call::CreateInstance));
}
