//! The sample in the test's own process, a frame at a time, with the test as the player.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Result, anyhow};
use glam::Vec3;
use rpi::{Object, Scene};
use showcase::{Options, Showcase};
use xr_host::{App, Tick};
use xr_interface::Pose;
use xr_sim::Simulator;

use crate::RHI;

/// What one frame held.
#[derive(Default)]
pub(crate) struct Seen {
    pub(crate) objects: Vec<Object>,
    /// Between the eyes, in the world.
    pub(crate) head: Pose,
    /// By the sample's own step.
    pub(crate) allocations: u64,
}

/// Keeps the scene from the renderer, so that hundreds of frames cost little.
struct Stepped {
    showcase: Showcase,
    scene: Scene,
    seen: Sender<Seen>,
    go_on: Receiver<()>,
}

#[global_allocator]
static HEAP: xr_lab::CountingAllocator = xr_lab::CountingAllocator;

impl App for Stepped {
    fn update(&mut self, tick: &Tick, _: &mut Scene) {
        let before = HEAP.count();
        self.showcase.update(tick, &mut self.scene);
        let allocations = HEAP.count() - before;
        let Some(frame) = tick.frame.as_ref().filter(|_| !tick.flat) else { return };
        let [left, right] = [0, 1].map(|eye| frame.views[eye].pose);
        let between = Vec3::from(left.position).midpoint(right.position.into());
        let head = Pose::new(between, left.orientation);
        self.seen.send(Seen { objects: self.scene.objects.clone(), head, allocations }).ok();
        if self.go_on.recv().is_err() {
            tick.quit();
        }
    }
}

pub(crate) struct Visit {
    pub(crate) sim: Simulator,
    pub(crate) seen: Seen,
    frames: Receiver<Seen>,
    go_on: Sender<()>,
}

impl Visit {
    /// Runs `play` once the session has focus.
    pub(crate) fn run(flags: &str, play: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let words = [RHI, "--no-window", "--render-scale", "0.02", "--msaa", "1"];
        let words = words.into_iter().chain(flags.split_whitespace());
        let (shared, options): (_, Options) = xr_launch::parse_arguments("showcase", words)?;
        let (launch, sim) = xr_launch::connect("showcase", shared)?;
        let sim = sim.ok_or_else(|| anyhow!("these flags make no simulator"))?;
        let ((seen, frames), (go_on, told_to_go_on)) = (mpsc::channel(), mpsc::channel());
        let engine = thread::spawn(move || {
            xr_host::run(launch, options.host, move |setup| {
                let showcase = Showcase::new(&options.content, setup)?;
                setup.pipeline = rpi::Pipeline::cubes();
                Ok(Stepped { showcase, scene: Scene::default(), seen, go_on: told_to_go_on })
            })
        });

        let played = frames.recv().map_err(Into::into).and_then(|seen| {
            let mut visit = Self { sim: sim.clone(), seen, frames, go_on };
            visit.step(3)?;
            play(&mut visit)
        });
        engine.join().map_err(|_| anyhow!("the sample panicked"))??;
        sim.assert_no_violations();
        played
    }

    pub(crate) fn step(&mut self, frames: u32) -> Result<()> {
        for _ in 0..frames {
            self.go_on.send(())?;
            self.seen = self.frames.recv()?;
        }
        Ok(())
    }

    /// The object whose origin is within 2 cm of `place`.
    pub(crate) fn object_at(&self, place: Vec3) -> Option<Object> {
        self.seen.objects.iter().find(|object| position(object).distance(place) < 0.02).copied()
    }

    /// Where the only object with the model of `earlier` is now.
    pub(crate) fn follow(&self, earlier: Object) -> Vec3 {
        position(self.seen.objects.iter().find(|object| object.model == earlier.model).unwrap())
    }
}

pub(crate) fn position(object: &Object) -> Vec3 {
    Vec3::from_slice(&object.transform[3])
}
