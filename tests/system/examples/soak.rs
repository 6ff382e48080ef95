//! Runs a million frames and a thousand losses, and fails if anything grows: `cargo xtask soak`.

use anyhow::{Result, ensure};
use clap::Parser;
use std::{
    alloc::{GlobalAlloc, Layout, System},
    fs,
    sync::atomic::{AtomicUsize, Ordering},
    time::Instant,
};
use system_tests::{Game, Rig, Setup};
use xr_interface::{Event, SessionState};
use xr_sim::{Headset, Loss};

/// Each phase is measured this many times, and once before it starts.
const CHECKPOINTS: u64 = 10;
/// Room for a search thread that is still on its way out. One byte kept for each frame, or one
/// handle's worth for each loss, passes it.
const HEAP_SLACK: usize = 4096;

#[derive(Parser)]
struct Options {
    /// Steady frames to run
    #[arg(long, default_value_t = 1_000_000)]
    frames: u64,
    /// Losses to recover from
    #[arg(long, default_value_t = 1000)]
    losses: u64,
}

struct CountingAllocator;

static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller gives the same promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller gives the same promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[derive(Clone, Copy, Debug)]
struct Usage {
    heap_bytes: usize,
    handles: usize,
    /// `None` where there is no `/proc`, like `threads`.
    files: Option<usize>,
    threads: Option<usize>,
}

impl Usage {
    fn of(rig: &mut Rig) -> Self {
        (rig.events, rig.renderer.rebuilds) = Default::default();
        // A search thread that has found its headset ends by itself.
        std::thread::sleep(std::time::Duration::from_millis(100));
        let count = |folder| fs::read_dir(folder).ok().map(Iterator::count);
        Self {
            heap_bytes: HEAP_BYTES.load(Ordering::Relaxed),
            handles: rig.sim.live_handles().total(),
            files: count("/proc/self/fd"),
            threads: count("/proc/self/task"),
        }
    }

    fn is_within(self, first: Self) -> bool {
        self.heap_bytes <= first.heap_bytes + HEAP_SLACK
            && (self.handles, self.files, self.threads)
                == (first.handles, first.files, first.threads)
    }
}

fn soak(name: &str, count: u64, rig: &mut Rig, mut step: impl FnMut(&mut Rig, u64)) -> Result<()> {
    println!("{name:>10} {:>12} {:>8} {:>6} {:>8}", "heap bytes", "handles", "files", "threads");
    (0..20).for_each(|index| step(rig, index));
    let (start, mut done, mut first) = (Instant::now(), 0, None);
    for checkpoint in 0..=CHECKPOINTS {
        let goal = count * checkpoint / CHECKPOINTS;
        (done..goal).for_each(|index| step(rig, index));
        done = goal;
        let usage = Usage::of(rig);
        let [files, threads] =
            [usage.files, usage.threads].map(|count| count.map_or("-".into(), |it| it.to_string()));
        println!(
            "{done:>10} {:>12} {:>8} {files:>6} {threads:>8}",
            usage.heap_bytes, usage.handles
        );
        let first = *first.get_or_insert(usage);
        ensure!(usage.is_within(first), "{usage:?} after {done} {name}, from {first:?}");
    }
    println!("flat over {count} {name}, in {:.0?}\n", start.elapsed());
    Ok(())
}

/// Each kind of loss in turn, with and without notice.
fn lose(rig: &mut Rig, index: u64) {
    let loss = if index.is_multiple_of(2) { Loss::Announced } else { Loss::Sudden };
    match index / 2 % 5 {
        0 => rig.sim.lose_session(loss),
        1 => rig.sim.lose_instance(loss),
        2 => rig.sim.unplug(loss),
        3 => rig.sim.kill_runtime(loss),
        _ => rig.sim.request_exit(),
    }
    let closing = Event::StateChanged(SessionState::Closing);
    rig.run_until("the session is gone", |rig| rig.events.contains(&closing));
    rig.turns(3);
    rig.sim.plug_in();
    rig.sim.start_runtime();
    rig.xr.enter_xr();
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut rig = Setup::new(Headset::quest2()).with_every_image().build();
    let game = Game::new(&mut rig);
    rig.start();
    soak("frames", options.frames, &mut rig, |rig, _| assert!(rig.frame().should_render))?;
    soak("losses", options.losses, &mut rig, |rig, index| {
        rig.events.clear();
        lose(rig, index);
        game.run_until_working(rig);
        game.ask_everything(rig);
    })
}
