//! The sample on a thread of the test's process, where the test holds the simulator.

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};
use cubes::Cubes;
use glam::Affine3A;
use xr_host::{App, Launch, Options, Tick};
use xr_interface::Event;
use xr_lab::picture::{self, RgbaImage};
use xr_launch::{Playtest, parse_arguments};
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
    }
}

/// A run that has yet to start, so that the simulator can be set up.
pub(crate) struct Prepared {
    pub(crate) launch: Launch,
    pub(crate) options: Options,
    pub(crate) sim: Simulator,
}

impl Prepared {
    /// A validated run on the simulator.
    pub(crate) fn new(flags: &str) -> Result<Self> {
        let common = [RHI, "--no-window", "--validate"];
        Self::from_arguments(common.into_iter().chain(flags.split_whitespace()))
    }

    pub(crate) fn from_arguments<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let (shared, options) = parse_arguments("cubes", words)?;
        let (launch, sim) = xr_launch::connect("cubes", shared)?;
        let sim = sim.context("these flags make no simulator")?;
        Ok(Self { launch, options, sim })
    }

    pub(crate) fn start(self) -> Result<Running> {
        self.start_within(|engine| engine())
    }

    /// Starts `outer` on a new thread, and hands it the engine to run.
    pub(crate) fn start_within(
        self,
        outer: impl FnOnce(Box<dyn FnOnce() -> Result<()> + Send>) -> Result<()> + Send + 'static,
    ) -> Result<Running> {
        let Self { launch, options, sim } = self;
        let seen = Arc::<Mutex<Seen>>::default();
        let (for_sample, for_devices) = (seen.clone(), seen.clone());
        let engine = move |launch| {
            xr_host::run(launch, options, move |setup| {
                setup.on_device = Box::new(move |device| {
                    let mut seen = for_devices.lock().unwrap();
                    seen.devices_made += 1;
                    seen.device = Some(device.clone());
                });
                Ok(Watched(Cubes::new(setup)?, for_sample))
            })
        };
        let game = Playtest::spawn(launch, sim, |launch| outer(Box::new(|| engine(launch))))?;
        Ok(Running { game, seen })
    }
}

pub(crate) struct Running {
    game: Playtest,
    seen: Arc<Mutex<Seen>>,
}

impl Deref for Running {
    type Target = Playtest;

    fn deref(&self) -> &Playtest {
        &self.game
    }
}

impl DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Playtest {
        &mut self.game
    }
}

impl Running {
    /// Starts a run, and waits until it draws for the headset.
    pub(crate) fn start(flags: &str) -> Result<Self> {
        let mut running = Prepared::new(flags)?.start()?;
        running.run_headset_frames(3)?;
        Ok(running)
    }

    /// Like [`Running::start`], with a flag that takes a file.
    pub(crate) fn start_with(flag: &str, file: &Path) -> Result<Self> {
        let words = [RHI, "--no-window", "--validate", flag, file.to_str().context("odd path")?];
        let mut running = Prepared::from_arguments(words)?.start()?;
        running.run_headset_frames(3)?;
        Ok(running)
    }

    pub(crate) fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }

    pub(crate) fn wait(&mut self, what: &str, condition: impl Fn(&Seen) -> bool) -> Result<()> {
        self.game.step_until(what, |_| condition(&self.seen.lock().unwrap()))
    }

    pub(crate) fn run_headset_frames(&mut self, count: u64) -> Result<()> {
        let goal = self.seen().headset_steps + count;
        self.wait("frames in the headset", |seen| seen.headset_steps >= goal)
    }

    /// Waits for the sample to end by itself, having broken no rule and left nothing behind.
    pub(crate) fn ends(self) -> Result<()> {
        self.seen().device = None;
        self.game.finish()
    }

    pub(crate) fn quit(self) -> Result<()> {
        self.seen().device = None;
        self.game.quit()
    }
}

/// Arranges the room, and returns what the simulator then shows in each view.
pub(crate) fn look(game: &mut Playtest, room: &Room) -> Result<Vec<RgbaImage>> {
    let pose = |affine: Affine3A| {
        let (_, rotation, position) = affine.to_scale_rotation_translation();
        Pose { position: position.into(), orientation: rotation.into() }
    };
    game.sim.move_origin(OriginChange::local(pose(room.local)));
    game.sim.set_pose(Device::Head, pose(room.head));
    for hand in [Hand::Left, Hand::Right] {
        game.sim.set_pose(hand, pose(room.hands[hand as usize]));
        game.sim.set_value(hand, Button::Squeeze, room.squeeze[hand as usize]);
    }
    // Two frames may be under way, and an emulated floor takes a few more to follow.
    game.step(8)?;

    let convert = |view: &xr_sim::Picture| {
        let rgba = view.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]);
        RgbaImage::from_vec(view.width, view.height, rgba.collect()).context("a ragged picture")
    };
    game.sim.pictures()?.iter().map(convert).collect()
}

/// Fails unless both eyes show all six cubes in their places, and any insets agree.
pub(crate) fn check_every_cube(game: &mut Playtest, room: &Room) -> Result<Vec<RgbaImage>> {
    let (pictures, eyes) = (look(game, room)?, Eye::all_of(&game.sim.headset()));
    ensure!(pictures.len() == eyes.len(), "{} of {} views", pictures.len(), eyes.len());
    for (view, (picture, eye)) in pictures.iter().zip(eyes).enumerate() {
        let checked = match view {
            0 | 1 => room.check_every_cube(picture, eye),
            _ => room.check(picture, eye).map(drop),
        };
        checked.with_context(|| format!("view {view}: {:?}", picture::keep(picture, "cubes")))?;
    }
    Ok(pictures)
}
