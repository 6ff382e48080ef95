//! Carries commands out.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use xr_sim::{Call, Fault, Pose, Room, SessionState, Simulator};

use super::answers;
use super::command::{Command, Goal};
use super::lines::Line;
use crate::{Result, picture};

const DEFAULT_TIMEOUT: f64 = 30.0;
const MAX_SECONDS: f64 = 3600.0;
/// How long a step waits for a frame that the program ends on another thread, or never.
const END_OF_FRAME: Duration = Duration::from_secs(1);

/// Holds the program between frames, for as long as it lives.
pub(super) struct Controller(pub(super) Simulator);

impl Drop for Controller {
    fn drop(&mut self) {
        self.let_run();
    }
}

impl Controller {
    pub(super) fn new(sim: &Simulator) -> Self {
        sim.limit_frames(Some(sim.frames_waited()));
        Self(sim.clone())
    }

    fn let_run(&self) {
        self.0.keep_pictures(false);
        self.0.limit_frames(None);
    }

    pub(super) fn answer(&self, line: Line) -> Value {
        let perform = |it: Option<_>| it.map_or(Ok(Value::Null), |command| self.perform(command));
        match line.command.map_err(Into::into).and_then(perform) {
            Ok(value) => json!({ "line": line.number, "ok": value }),
            Err(error) => json!({ "line": line.number, "error": error.to_string() }),
        }
    }

    fn perform(&self, command: Command) -> Result<Value> {
        use Command::*;
        let sim = &self.0;
        match command {
            Step { frames, timeout } => self.step(frames.unwrap_or(1), timeout)?,
            StepUntil { goal, timeout } => self.step_until(goal, timeout)?,
            Run {} => self.let_run(),
            Sleep { seconds } => thread::sleep(duration(seconds)?),
            SkipTime { seconds } => sim.skip_time(duration(seconds)?),

            SetPose { device, position, orientation } => {
                sim.set_pose(device, pose(position, orientation)?);
            }
            SetVelocity { device, linear, angular } => {
                sim.set_velocity(device, linear, angular.unwrap_or_default());
            }
            SetTracking { device, tracking } => sim.set_tracking(device, tracking.into()),
            Press { hand, button, value } => {
                let [value] = within([value.unwrap_or(1.0)], 0.0)?;
                sim.set_value(hand.into(), button.into(), value);
            }
            Release { hand, button } => sim.release(hand.into(), button.into()),
            SetTouched { hand, button, value } => {
                sim.set_touched(hand.into(), button.into(), value);
            }
            SetThumbstick { hand, axes } => sim.set_thumbstick(hand.into(), within(axes, -1.0)?),
            SetTrackpad { hand, axes } => sim.set_trackpad(hand.into(), within(axes, -1.0)?),
            SetFingers { hand, curls } => {
                sim.set_fingers(hand.into(), curls.map(|it| within(it, 0.0)).transpose()?);
            }
            SetBare { hand, value } => sim.set_bare(hand.into(), value),
            SetConnected { hand, value } => sim.set_connected(hand.into(), value),
            SetTracker { role, position, orientation } => {
                let roles: Vec<_> = Simulator::tracker_roles().collect();
                if !roles.contains(&role.as_str()) {
                    return Err(format!("{role:?} is not one of {}", roles.join(", ")).into());
                }
                sim.set_tracker(&role, position.map(|it| pose(it, orientation)).transpose()?);
            }
            SetRoom { file } => sim.set_room(&Room::load(file)?),
            SetPermitted { value } => sim.set_permitted(value),
            Recenter {} => sim.recenter(),
            TakeOff {} => sim.take_off(),
            PutOn {} => sim.put_on(),
            SetFocused { value } => sim.set_focused(value),
            SetVisible { value } => sim.set_visible(value),
            RequestExit {} => sim.request_exit(),

            LoseSession { loss } => sim.lose_session(loss.into()),
            LoseInstance { loss } => sim.lose_instance(loss.into()),
            Unplug { loss } => sim.unplug(loss.into()),
            PlugIn {} => sim.plug_in(),
            KillRuntime { loss } => sim.kill_runtime(loss.into()),
            StartRuntime {} => sim.start_runtime(),
            LoseEvents {} => sim.lose_events(),
            HoldIdle { value } => sim.hold_idle(value),
            Inject { call, result, after_calls, times } => {
                let fault = fault(call_named(&call)?, &result)?;
                sim.inject(fault.after_calls(after_calls.unwrap_or(0)).times(times.unwrap_or(1)));
            }
            ClearFaults {} => sim.clear_faults(),
            TurnHostile { seed } => sim.turn_hostile(seed),
            CalmDown {} => return Ok(sim.calm_down().into()),

            Status {} => return Ok(answers::status(sim)),
            CallCount { call } => return Ok(sim.call_count(call_named(&call)?).into()),
            Layers {} => return Ok(answers::layers(sim)),
            TakeHaptics {} => return Ok(answers::haptics(sim)),
            TakeViolations {} => return Ok(answers::violations(sim)),
            ColorToward { point, view } => {
                self.check_stepped()?;
                let color = sim.picture(view.unwrap_or(0))?.color_toward(point);
                return Ok(json!(color.ok_or_else(|| format!("{point:?} is out of view"))?));
            }
            SavePicture { file } => {
                self.check_stepped()?;
                picture::save(sim, &file)?;
            }
        }
        Ok(Value::Null)
    }

    fn check_stepped(&self) -> Result<()> {
        match self.0.depth(usize::MAX) {
            Err(xr_sim::PictureError::NotKept) => Err("there is no picture before a step".into()),
            _ => Ok(()),
        }
    }

    fn allow_frames(&self, count: u64) {
        self.0.keep_pictures(true);
        self.0.limit_frames(Some(self.0.frames_waited().saturating_add(count)));
    }

    fn step(&self, frames: u64, timeout: Option<f64>) -> Result<()> {
        self.allow_frames(frames);
        self.wait("the end of the step", timeout, || self.is_between_frames())
    }

    /// Whether the program is held, after giving it time to end the frame that it was handed last.
    fn is_between_frames(&self) -> bool {
        let sim = &self.0;
        let has_ended = || sim.last_frame().map_or(0, |it| it.index + 1) == sim.frames_waited();
        let is_held = sim.is_at_frame_limit();
        if is_held {
            poll(END_OF_FRAME, has_ended);
        }
        is_held
    }

    fn step_until(&self, goal: Goal, timeout: Option<f64>) -> Result<()> {
        let (sim, first) = (&self.0, self.0.frames_waited());
        let name = match goal {
            Goal::Shown => "a frame shown with focus",
            Goal::Idle => "an idle session",
            Goal::NoSession => "the session to be destroyed",
        };
        self.allow_frames(0);
        self.wait(name, timeout, || {
            let is_held = self.is_between_frames();
            let is_new = |frame: xr_sim::Frame| frame.index >= first && !frame.layers.is_empty();
            let is_done = match (goal, sim.session_state()) {
                (Goal::Shown, Some(SessionState::FOCUSED)) => {
                    is_held && sim.last_frame().is_some_and(is_new)
                }
                (Goal::Idle, Some(SessionState::IDLE)) | (Goal::NoSession, None) => true,
                _ => false,
            };
            if is_held && !is_done {
                self.allow_frames(1);
            }
            is_done
        })
    }

    fn wait(&self, goal: &str, timeout: Option<f64>, is_done: impl Fn() -> bool) -> Result<()> {
        let seconds = timeout.unwrap_or(DEFAULT_TIMEOUT);
        if poll(duration(seconds)?, is_done) {
            return Ok(());
        }
        let session = answers::session(&self.0).unwrap_or_else(|| "gone".into());
        Err(format!("waited {seconds} s for {goal}; the session is {session}").into())
    }
}

fn poll(limit: Duration, is_done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(Duration::from_micros(500));
    }
    true
}

fn duration(seconds: f64) -> Result<Duration> {
    if !(0.0..=MAX_SECONDS).contains(&seconds) {
        return Err(format!("{seconds} is not a time from 0 to {MAX_SECONDS} seconds").into());
    }
    Ok(Duration::from_secs_f64(seconds))
}

fn within<const N: usize>(values: [f32; N], lowest: f32) -> Result<[f32; N]> {
    match values.iter().find(|value| !(lowest..=1.0).contains(value)) {
        Some(value) => Err(format!("{value} is not from {lowest} to 1").into()),
        None => Ok(values),
    }
}

fn pose(position: [f32; 3], orientation: Option<[f32; 4]>) -> Result<Pose> {
    let orientation = orientation.unwrap_or(Pose::IDENTITY.orientation);
    let length = orientation.iter().map(|it| it * it).sum::<f32>().sqrt();
    if (length - 1.0).abs() > 0.01 {
        return Err(format!("{orientation:?} is not a quaternion of length 1").into());
    }
    Ok(Pose { position, orientation: orientation.map(|it| it / length) })
}

fn call_named(name: &str) -> Result<Call> {
    let call = Call::ALL.iter().copied().find(|call| call.name() == name);
    Ok(call.ok_or_else(|| format!("{name:?} is not a call of the simulator, like xrEndFrame"))?)
}

fn fault(call: Call, result: &str) -> Result<Fault> {
    let named: Vec<_> = call.allowed_results().map(|it| (format!("XR_{it:?}"), it)).collect();
    let Some(&(_, result)) = named.iter().find(|(name, _)| name == result) else {
        let names: Vec<_> = named.iter().map(|(name, _)| name.as_str()).collect();
        return Err(format!("{call} cannot return {result:?}, only {}", names.join(", ")).into());
    };
    Ok(Fault::result(call, result))
}
