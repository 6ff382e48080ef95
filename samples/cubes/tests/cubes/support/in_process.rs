//! The sample on a thread of the test's process, where the test holds the simulator.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cubes::Cubes;
use glam::Affine3A;
use xr_driver::Signals;
use xr_host::{App, Launch, Options, Tick};
use xr_interface::Event;
use xr_lab::picture::{self, RgbaImage};
use xr_lab::wait_until;
use xr_launch::parse_arguments;
use xr_sim::{Button, Device, Hand, OriginChange, Pose, Simulator};

use super::{Eye, RHI, Room};

/// What the sample has been through.
#[derive(Default)]
pub(crate) struct Seen {
    pub(crate) headset_steps: u64,
    pub(crate) flat_steps: u64,
    pub(crate) events: Vec<Event>,
    pub(crate) devices_made: u32,
    pub(crate) device: Option<rhi::Device>,
}

struct Watched(Cubes, Arc<Mutex<Seen>>);

impl App for Watched {
    const STANDARD_ACTIONS: Option<&[&str]> = Cubes::STANDARD_ACTIONS;

    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene) {
        self.0.update(tick, scene);
        let mut seen = self.1.lock().unwrap();
        seen.headset_steps += u64::from(!tick.flat);
        seen.flat_steps += u64::from(tick.flat);
        seen.events.extend_from_slice(tick.events);
        drop(seen);
        // The virtual clock would let the loop take a whole core from the other tests.
        thread::sleep(Duration::from_millis(5));
    }
}

/// A run that has yet to start, so that the simulator can be set up.
pub(crate) struct Prepared {
    pub(crate) launch: Launch,
    pub(crate) options: Options,
    pub(crate) sim: Simulator,
}

impl Prepared {
    /// A validated run on the simulator, with pictures about 250 pixels high.
    pub(crate) fn new(flags: &str) -> Result<Self> {
        let common = [RHI, "--no-window", "--validate"];
        Self::from_arguments(common.into_iter().chain(flags.split_whitespace()))
    }

    pub(crate) fn from_arguments<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let (shared, options) = parse_arguments("cubes", words)?;
        let (launch, sim) = xr_launch::connect("cubes", shared)?;
        let sim = sim.context("these flags make no simulator")?;
        sim.set_headset(|headset| {
            *headset = headset.clone().scaled(250.0 / headset.views[0].size[1] as f32);
        });
        Ok(Self { launch, options, sim })
    }

    pub(crate) fn start(self) -> Running {
        self.start_within(|engine| engine())
    }

    /// Starts `outer` on a new thread, and hands it the engine to run.
    pub(crate) fn start_within(
        self,
        outer: impl FnOnce(Box<dyn FnOnce() -> Result<()> + Send>) -> Result<()> + Send + 'static,
    ) -> Running {
        let Self { launch, options, sim } = self;
        let (signals, seen) = (launch.signals.clone(), Arc::<Mutex<Seen>>::default());
        let (for_sample, for_devices) = (seen.clone(), seen.clone());
        let engine = Box::new(move || {
            xr_host::run(launch, options, move |setup| {
                setup.on_device = Box::new(move |device| {
                    let mut seen = for_devices.lock().unwrap();
                    seen.devices_made += 1;
                    seen.device = Some(device.clone());
                });
                Ok(Watched(Cubes::new(setup)?, for_sample))
            })
        });
        Running { sim, signals, seen, thread: Some(thread::spawn(move || outer(engine))) }
    }
}

pub(crate) struct Running {
    pub(crate) sim: Simulator,
    signals: Arc<Signals>,
    seen: Arc<Mutex<Seen>>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Running {
    /// Starts a run, and waits until it draws for the headset.
    pub(crate) fn start(flags: &str) -> Result<Self> {
        let mut running = Prepared::new(flags)?.start();
        running.run_headset_frames(3)?;
        Ok(running)
    }

    /// Like [`Running::start`], with a flag that takes a file.
    pub(crate) fn start_with(flag: &str, file: &Path) -> Result<Self> {
        let words = [RHI, "--no-window", "--validate", flag, file.to_str().context("odd path")?];
        let mut running = Prepared::from_arguments(words)?.start();
        running.run_headset_frames(3)?;
        Ok(running)
    }

    pub(crate) fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }

    /// Waits for `condition`, and fails if the sample ends first.
    pub(crate) fn wait(&mut self, what: &str, condition: impl Fn(&Self) -> bool) -> Result<()> {
        wait_until(what, || {
            if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
                bail!("the sample ended before {what}: {:?}", thread.join());
            }
            Ok(condition(self).then_some(()))
        })
    }

    pub(crate) fn run_headset_frames(&mut self, count: u64) -> Result<()> {
        let goal = self.seen().headset_steps + count;
        self.wait("frames in the headset", |run| run.seen().headset_steps >= goal)
    }

    pub(crate) fn run_flat_frames(&mut self, count: u64) -> Result<()> {
        let goal = self.seen().flat_steps + count;
        self.wait("flat frames", |run| run.seen().flat_steps >= goal)
    }

    /// Arranges the room, and returns what the simulator then shows in each view.
    pub(crate) fn look(&mut self, room: &Room) -> Result<Vec<RgbaImage>> {
        let pose = |affine: Affine3A| {
            let (_, rotation, position) = affine.to_scale_rotation_translation();
            Pose { position: position.into(), orientation: rotation.into() }
        };
        self.sim.move_origin(OriginChange::local(pose(room.local)));
        self.sim.set_pose(Device::Head, pose(room.head));
        for hand in [Hand::Left, Hand::Right] {
            self.sim.set_pose(hand, pose(room.hands[hand as usize]));
            self.sim.set_value(hand, Button::Squeeze, room.squeeze[hand as usize]);
        }
        self.sim.keep_pictures(true);
        // Two frames may be under way, and an emulated floor takes a few more to follow.
        self.run_headset_frames(8)?;
        self.sim.keep_pictures(false);

        let convert = |view: &xr_sim::Picture| {
            let rgba = view.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]);
            RgbaImage::from_vec(view.width, view.height, rgba.collect()).context("a ragged picture")
        };
        self.sim.pictures()?.iter().map(convert).collect()
    }

    /// Fails unless both eyes show all six cubes in their places, and any insets agree.
    pub(crate) fn check_every_cube(&mut self, room: &Room) -> Result<Vec<RgbaImage>> {
        let (pictures, eyes) = (self.look(room)?, Eye::all_of(&self.sim.headset()));
        ensure!(pictures.len() == eyes.len(), "{} of {} views", pictures.len(), eyes.len());
        for (view, (picture, eye)) in pictures.iter().zip(eyes).enumerate() {
            let checked = match view {
                0 | 1 => room.check_every_cube(picture, eye),
                _ => room.check(picture, eye).map(drop),
            };
            checked
                .with_context(|| format!("view {view}: {:?}", picture::keep(picture, "cubes")))?;
        }
        Ok(pictures)
    }

    /// Waits for the sample to end by itself, having broken no rule and left nothing behind.
    pub(crate) fn ends(mut self) -> Result<()> {
        self.seen().device = None;
        let thread = self.thread.take().context("the sample has already failed")?;
        wait_until("the sample to end", || Ok(thread.is_finished().then_some(())))?;
        thread.join().map_err(|_| anyhow!("the sample panicked"))??;
        self.sim.assert_no_violations();
        ensure!(self.sim.live_handles().total() == 0, "{:?}", self.sim.live_handles());
        Ok(())
    }

    pub(crate) fn quit(self) -> Result<()> {
        self.seen().device = None;
        self.signals.quit();
        self.ends()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.signals.quit();
    }
}
