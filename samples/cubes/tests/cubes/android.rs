//! The Android lifecycle, with a scripted activity, against the simulator's Quest 2.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::{Context, Result};
use xr_launch::activity::{self, Activity, Lifecycle};
use xr_sim::openxr_sys::PerfSettingsLevelEXT;
use xr_sim::{Call, Fault, SessionState};

use crate::support::{Prepared, RHI, Room, Running, check_every_cube};

struct Scripted {
    events: Receiver<Lifecycle>,
    rounds: Arc<AtomicU64>,
}

impl Activity for Scripted {
    fn serve_queues(&mut self, timeout: Duration, report: &mut dyn FnMut(Lifecycle)) {
        self.events.recv_timeout(timeout).into_iter().for_each(report);
        self.rounds.fetch_add(1, Relaxed);
    }
}

struct App {
    run: Running,
    android: Sender<Lifecycle>,
    rounds: Arc<AtomicU64>,
}

impl App {
    /// As on a Quest, but for the simulator in place of the runtime.
    fn prepare(property: &str) -> Result<Prepared> {
        let property = format!("-xr=sim {RHI} --validate --quest2-floor {property}");
        Prepared::from_arguments(activity::arguments(&property))
    }

    fn launch(prepared: Prepared) -> Result<Self> {
        let (android, events) = mpsc::channel();
        let (rounds, signals) = (Arc::<AtomicU64>::default(), prepared.launch.signals.clone());
        let mut scripted = Scripted { events, rounds: rounds.clone() };
        let run = prepared
            .start_within(move |engine| activity::serve(&mut scripted, &signals, engine))?;
        Ok(Self { run, android, rounds })
    }

    fn wait_for_queues_to_be_served(&mut self) -> Result<()> {
        let goal = self.rounds.load(Relaxed) + 3;
        self.run.step_until("the queues to be served", |_| self.rounds.load(Relaxed) >= goal)
    }

    fn wait_for(&mut self, state: SessionState) -> Result<()> {
        self.run.step_until(&format!("{state:?}"), |sim| sim.session_state() == Some(state))
    }
}

#[test]
fn the_quest_defaults_draw_every_cube_on_the_quest_2_floor() -> Result<()> {
    let mut app = App::launch(App::prepare("")?)?;
    app.android.send(Lifecycle::Resume)?;
    check_every_cube(&mut app.run, &Room::with_every_cube_in_view())?;

    let sim = &app.run.sim;
    let swapchains = sim.swapchains();
    assert!(matches!(&swapchains[..], [colour] if colour.layers == 2), "{swapchains:?}");
    assert!(sim.last_frame().context("no frame")?.views()[0].depth.is_none());
    assert_eq!(sim.performance_levels(), [Some(PerfSettingsLevelEXT::SUSTAINED_HIGH); 2]);
    app.run.quit()
}

#[test]
fn the_property_overrides_the_defaults() -> Result<()> {
    let mut app = App::launch(App::prepare("--refresh-rate 90  --stereo per-view")?)?;
    app.run.run_headset_frames(3)?;
    assert_eq!(app.run.sim.refresh_rate(), 90.0);
    assert_eq!(app.run.sim.swapchains().len(), 2);
    app.run.quit()
}

#[test]
fn only_the_runtime_begins_and_stops_the_session_and_the_queues_are_always_served() -> Result<()> {
    let prepared = App::prepare("--pipelined")?;
    prepared.sim.take_off();
    let mut app = App::launch(prepared)?;
    app.android.send(Lifecycle::Resume)?;
    app.wait_for(SessionState::IDLE)?;
    app.wait_for_queues_to_be_served()?;
    assert_eq!(app.run.sim.call_count(Call::BeginSession), 0);

    for round in 1..=3 {
        app.run.sim.put_on();
        app.android.send(Lifecycle::Resume)?;
        app.run.run_headset_frames(3)?;
        app.android.send(Lifecycle::Pause)?;
        app.run.run_headset_frames(3)?;
        app.run.sim.take_off();
        app.wait_for(SessionState::IDLE)?;
        app.wait_for_queues_to_be_served()?;
        assert_eq!(app.run.sim.call_count(Call::EndSession), round);
    }
    app.android.send(Lifecycle::Destroy)?;
    app.run.ends()
}

#[test]
fn the_queues_are_served_while_the_runtime_blocks_the_engine() -> Result<()> {
    let (prepared, gate) = (App::prepare("")?, Arc::new(std::sync::Mutex::new(())));
    let (closed, in_runtime) = (gate.lock().unwrap(), gate.clone());
    prepared.sim.inject(Fault::run(Call::CreateSession, move |_| drop(in_runtime.lock())));
    let mut app = App::launch(prepared)?;
    app.run.step_until("the engine to block", |sim| sim.faults_struck() == 1)?;
    app.wait_for_queues_to_be_served()?;
    drop(closed);
    app.run.run_headset_frames(3)?;
    app.run.quit()
}

#[test]
fn the_activity_finishes_when_xr_exits_and_can_be_launched_again() -> Result<()> {
    for _ in 0..2 {
        let mut prepared = App::prepare("--pipelined")?;
        let attached = Arc::new(AtomicU64::new(0));
        let counter = attached.clone();
        prepared.launch.prepare_thread = Arc::new(move || _ = counter.fetch_add(1, Relaxed));
        let mut app = App::launch(prepared)?;
        app.android.send(Lifecycle::Resume)?;
        app.run.run_headset_frames(3)?;
        app.run.sim.request_exit();
        app.run.ends()?;
        assert_eq!(attached.load(Relaxed), 2, "each frame thread is attached once");
    }
    Ok(())
}
