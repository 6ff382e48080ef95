//! The submitting half: the GPU device, replacing it, and the way out of XR.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use xr_interface::{Event, GraphicsNeed, SessionState, WaitedFrame, XRSystemInterface};

use crate::{Destination, Failure, FrameToDraw, Graphics, Launch, Signals, Waiter};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// The run fails once this many devices in a row are lost, or cannot be made, with no frame drawn.
const MOST_LOSSES: u32 = 5;
/// How long the runtime has to play its part in the exit sequence.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// Holds an engine's [`Graphics`], and replaces them when the device is lost or XR needs another.
///
/// On one thread a turn is [`wait`](Self::wait), then [`turn`](Self::turn). On two, a [`Waiter`]
/// does the waiting. An engine that begins and ends frames itself calls
/// [`maintain`](Self::maintain), [`recover`](Self::recover) and [`count_frame`](Self::count_frame)
/// in place of `turn`.
///
/// An error from any method ends the run. Dropping the driver does as
/// [`shut_down`](Self::shut_down) does.
pub struct Driver<G: Graphics> {
    /// `None` only while they are being replaced, or once that has failed.
    graphics: Option<G>,
    config: G::Config,
    waiter: Waiter,
    frames: u64,
    frame_limit: Option<u64>,
    replays: bool,
    losses: u32,
    refusal: Option<Refusal>,
}

/// The last failure to make a device that XR accepts.
struct Refusal {
    reason: String,
    at: Instant,
    retry_after: Duration,
}

impl<G: Graphics> Driver<G> {
    /// Makes the first device: for the headset if `xr` has one that takes it, and otherwise flat.
    ///
    /// Call [`initialize_system`](XRSystemInterface::initialize_system) and declare actions first.
    /// The end of XR ends the run, unless [`signals`](Self::signals) says that it outlives XR.
    pub fn new(xr: Option<Arc<dyn XRSystemInterface>>, config: G::Config) -> Result<Self> {
        Self::open(Waiter::new(xr), config)
    }

    /// As [`new`](Self::new), after [`Launch::start_xr`]. The driver then follows the launch's
    /// signals, and quits after `--frames`.
    pub fn for_launch(launch: &Launch, config: G::Config) -> Result<Self> {
        let mut driver = Self::open(Waiter::for_launch(launch), config)?;
        driver.frame_limit = launch.options.frames;
        driver.replays = launch.options.replay.is_some();
        Ok(driver)
    }

    fn open(waiter: Waiter, config: G::Config) -> Result<Self> {
        let mut driver = Self {
            graphics: None,
            config,
            waiter,
            frames: 0,
            frame_limit: None,
            replays: false,
            losses: 0,
            refusal: None,
        };
        driver.rebuild().map_err(Failure::into_error)?;
        Ok(driver)
    }

    /// Does [`Waiter::wait`].
    pub fn wait(&mut self, on_event: impl FnMut(Event)) -> Option<WaitedFrame> {
        self.waiter.wait(on_event)
    }

    /// How far to step the world after the last [`wait`](Self::wait).
    pub fn delta(&self) -> Duration {
        self.waiter.delta()
    }

    /// Begins `frame`, has it drawn, ends it, and then does [`maintain`](Self::maintain).
    ///
    /// `draw` is given the frame if its [`Destination`] is the headset, and `None` to draw flat. It
    /// is not called when nobody would see the picture. It returns whether it drew one.
    pub fn turn(
        &mut self,
        frame: Option<WaitedFrame>,
        draw: impl FnOnce(&mut G, Option<FrameToDraw<'_>>) -> Result<bool, Failure>,
    ) -> Result<()> {
        self.draw(frame, draw).or_else(|failure| self.recover(failure))?;
        self.maintain().map(drop)
    }

    fn draw(
        &mut self,
        frame: Option<WaitedFrame>,
        draw: impl FnOnce(&mut G, Option<FrameToDraw<'_>>) -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        let Some(graphics) = &mut self.graphics else { return Ok(()) };
        let destination = self.waiter.destination(frame.as_ref());
        let drawn = match (self.waiter.xr.as_deref().zip(frame), destination) {
            (Some((xr, frame)), Destination::Headset) => {
                let mut frame = xr.begin_frame(frame)?;
                let drawn = draw(graphics, Some((xr, &mut frame)))?;
                xr.end_frame(frame)?;
                drawn
            }
            (unseen, _) => {
                if let Some((xr, frame)) = unseen {
                    xr.end_frame(xr.begin_frame(frame)?)?;
                }
                destination != Destination::Nowhere && draw(graphics, None)?
            }
        };
        if drawn {
            graphics.present()?;
            if destination != Destination::WindowOnly {
                self.count_frame();
            }
        }
        Ok(())
    }

    /// The work between frames, for every turn with or without one: gives retiring images back,
    /// lets XR begin, end and remake its session, and makes a new device if XR needs one.
    pub fn maintain(&mut self) -> Result<&mut G> {
        let released = self.graphics.as_mut().map_or(Ok(()), G::release_retiring_images);
        released.or_else(|failure| self.recover(failure))?;

        let need = self.waiter.xr.as_ref().map_or(GraphicsNeed::Keep, |xr| xr.maintain());
        let is_waiting = |refusal: &Refusal| refusal.at.elapsed() < refusal.retry_after;
        // A run that is ending keeps its device, which may hold the picture to capture.
        if need != GraphicsNeed::Keep
            && !self.refusal.as_ref().is_some_and(is_waiting)
            && !self.should_quit()
        {
            log::info!("XR needs another GPU device");
            match self.rebuild() {
                Err(Failure::DeviceLost) => self.replace_lost_device()?,
                outcome => outcome.map_err(Failure::into_error)?,
            }
        }
        self.graphics.as_mut().context("no GPU device could be made")
    }

    /// Gets over a failure to draw, if it can be got over. Drop the frame's token first.
    #[cold]
    pub fn recover(&mut self, failure: Failure) -> Result<()> {
        match failure {
            Failure::Frame(_) => Ok(()),
            Failure::DeviceLost => self.replace_lost_device(),
            Failure::Fatal(error) => Err(error),
        }
    }

    /// Counts a frame that was drawn. That also shows the device to work, after a loss.
    pub fn count_frame(&mut self) {
        self.frames += 1;
        self.losses = 0;
        if self.frame_limit == Some(self.frames) {
            self.waiter.signals.quit();
        }
    }

    /// How many frames have been counted.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Whether the run may end after the next frame, which `--capture` must then keep. Without a
    /// frame limit, or with a recording that may run out, that is every frame.
    pub fn may_be_last_frame(&self) -> bool {
        let is_reached = |limit| self.frames + 1 >= limit;
        self.should_quit() || self.replays || self.frame_limit.is_none_or(is_reached)
    }

    /// Whether XR has ended, the frame limit is reached, or the launch was told to quit.
    pub fn should_quit(&self) -> bool {
        self.waiter.signals.should_quit()
    }

    /// The way to ask it to quit, to pause it, or to have it outlive XR.
    pub fn signals(&self) -> &Arc<Signals> {
        self.waiter.signals()
    }

    /// The current graphics. There are none only after an error.
    pub fn graphics_mut(&mut self) -> Option<&mut G> {
        self.graphics.as_mut()
    }

    /// What later devices are made from.
    pub fn config_mut(&mut self) -> &mut G::Config {
        &mut self.config
    }

    /// Leaves XR through the runtime's exit sequence, and destroys the device. No other thread may
    /// still wait for frames.
    pub fn shut_down(mut self) -> Result<()> {
        self.close()
    }

    fn close(&mut self) -> Result<()> {
        let Some(xr) = self.waiter.xr.take() else { return Ok(()) };
        if !thread::panicking() {
            self.leave_xr(&*xr);
        }
        destroy(&mut self.graphics, Some(&*xr))
    }

    /// Runs empty frames until the runtime has stopped the session and XR has destroyed it.
    fn leave_xr(&mut self, xr: &dyn XRSystemInterface) {
        xr.exit_xr();
        let start = Instant::now();
        loop {
            let had_events = std::iter::from_fn(|| xr.poll_event()).count() > 0;
            if self.graphics.as_mut().is_some_and(|it| it.release_retiring_images().is_err()) {
                return;
            }
            xr.maintain();
            if xr.session_state() == SessionState::Off {
                return;
            }
            if start.elapsed() > EXIT_PATIENCE {
                return log::warn!("the runtime did not end the session in {EXIT_PATIENCE:?}");
            }
            match xr.wait_frame() {
                Ok(Some(frame)) => drop(xr.begin_frame(frame).and_then(|it| xr.end_frame(it))),
                _ if had_events => {}
                _ => thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    #[cold]
    fn replace_lost_device(&mut self) -> Result<()> {
        log::warn!("the GPU device was lost: making a new one");
        loop {
            self.losses += 1;
            ensure!(self.losses <= MOST_LOSSES, "the GPU device is lost again and again");
            match self.rebuild() {
                // A GPU driver that is still resetting refuses new devices.
                Err(_) if self.losses < MOST_LOSSES => thread::sleep(FIRST_RETRY * self.losses),
                outcome => return outcome.map_err(Failure::into_error),
            }
        }
    }

    /// Makes a device for the headset if there is one that takes it, and otherwise a flat one.
    #[cold]
    fn rebuild(&mut self) -> Result<(), Failure> {
        let xr = self.waiter.xr.clone();
        destroy(&mut self.graphics, xr.as_deref()).map_err(Failure::Fatal)?;
        let with_headset = xr.as_deref().filter(|xr| xr.system_info().is_some());
        self.graphics = Some(match G::create(&mut self.config, with_headset) {
            Err(failure) if with_headset.is_some() => {
                destroy(&mut self.graphics, with_headset).map_err(Failure::Fatal)?;
                // If this fails too, the fault is not XR's, and one message is enough.
                let flat = G::create(&mut self.config, None)?;
                self.note_refusal(failure.to_string());
                flat
            }
            outcome => {
                self.refusal = None;
                outcome?
            }
        });
        Ok(())
    }

    fn note_refusal(&mut self, reason: String) {
        let previous = self.refusal.take();
        if previous.as_ref().is_none_or(|previous| previous.reason != reason) {
            log::warn!("running flat, since no GPU device could be made for XR: {reason}");
        }
        let retry_after = previous.map_or(FIRST_RETRY, |it| LONGEST_RETRY.min(it.retry_after * 2));
        self.refusal = Some(Refusal { reason, at: Instant::now(), retry_after });
    }
}

/// XR gets its images back, and then lets go of the device.
fn destroy<G>(graphics: &mut Option<G>, xr: Option<&dyn XRSystemInterface>) -> Result<()> {
    *graphics = None;
    xr.map_or(Ok(()), |xr| xr.release_graphics()).context("XR cannot let go of the GPU device")
}

impl<G: Graphics> Drop for Driver<G> {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            log::warn!("{error:#}");
        }
    }
}

impl<G: Graphics> fmt::Debug for Driver<G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Driver").field("frames", &self.frames).finish_non_exhaustive()
    }
}
