//! A window that shows what the eyes see, and whose mouse and keys act as the user.

mod canvas;

use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use xr_driver::{Launch, Options};
use xr_sim::{SessionState, Simulator};
use xr_window::Window;

use crate::{logger, resident};
use canvas::Canvas;

/// With no frame for this long, the window is drawn and its keys are followed all the same.
const STALL: Duration = Duration::from_millis(500);

/// A script, a client or a recording is the user instead, unless `is_user`.
pub(crate) fn open(sim: &Simulator, is_user: bool) -> crate::Result<()> {
    let program = std::env::current_exe()?;
    let name = program.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut options = Options::default();
    options.xr = "sim".into();
    let mut launch = Launch::new(name.leak(), options);
    launch.user = is_user.then(|| Arc::new(sim.clone()) as _);
    let sim = sim.clone();
    resident::spawn("xr-sim window", move || {
        let show = |window: Option<_>| window.map_or(Ok(()), |it| show(&sim, &launch, it));
        if let Err(error) = xr_window::open(&launch, show) {
            logger::report(format_args!("the window is gone: {error:#}"));
        }
    })
}

fn show(sim: &Simulator, launch: &Launch, window: Arc<Window>) -> Result<()> {
    let context = softbuffer::Context::new(window.clone()).map_err(describe)?;
    let mut surface = softbuffer::Surface::new(&context, window.clone()).map_err(describe)?;
    if launch.user.is_some() {
        // Once a frame, just before the program samples it. The hook must not keep the window open.
        let (window, launch) = (Arc::downgrade(&window), launch.clone());
        sim.rewrite_frames(move |_| {
            window.upgrade().map(|window| window.follow_input(&launch));
        });
    }
    let (mut shown, mut rate) = (sim.frames_ended(), Rate::new());
    while !launch.should_quit() {
        let extent = window.extent();
        let start = Instant::now();
        while sim.frames_ended() == shown && start.elapsed() < STALL {
            thread::sleep(Duration::from_micros(500));
        }
        let is_stalled = std::mem::replace(&mut shown, sim.frames_ended()) == shown;
        if is_stalled {
            window.follow_input(launch);
        }
        let Some(size @ [width, height]) = extent else { continue };
        let (Some(columns), Some(rows)) = (NonZero::new(width), NonZero::new(height)) else {
            continue;
        };
        surface.resize(columns, rows).map_err(describe)?;
        let mut buffer = surface.buffer_mut().map_err(describe)?;
        let mut canvas = Canvas::cleared(&mut buffer, width as usize);

        let state = sim.session_state();
        let is_shown = matches!(state, Some(SessionState::VISIBLE | SessionState::FOCUSED));
        let mut status = match state {
            Some(state) => format!("{state:?}, {:.0} frames a second", rate.count(!is_stalled)),
            None => "no session".into(),
        };
        match sim.pictures_to_fit(if window.shows_one_view() { 1 } else { 2 }, size) {
            Ok(pictures) if is_shown => canvas.draw_side_by_side(&pictures),
            Err(error @ xr_sim::PictureError::Unreadable(_)) => status = error.to_string(),
            _ => {}
        }
        let keys = if launch.user.is_some() { window.caption() } else { "[Esc] quit" };
        canvas.write_at_foot(&format!("{status}\n{keys}"));
        buffer.present().map_err(describe)?;
    }
    sim.request_exit();
    Ok(())
}

/// Its errors cannot go to another thread.
fn describe(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("{error}")
}

/// How many of the program's frames the window has shown in a second.
struct Rate {
    since: Instant,
    frames: u32,
    latest: f32,
}

impl Rate {
    fn new() -> Self {
        Self { since: Instant::now(), frames: 0, latest: 0.0 }
    }

    fn count(&mut self, is_new: bool) -> f32 {
        self.frames += u32::from(is_new);
        let seconds = self.since.elapsed().as_secs_f32();
        if seconds >= 1.0 {
            *self = Self { latest: self.frames as f32 / seconds, ..Self::new() };
        }
        self.latest
    }
}
