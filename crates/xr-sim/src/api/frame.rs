//! The frame loop.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::args::array;
use super::layers;
use super::prelude::*;
use super::system::blend_mode_type;
use crate::compositor::{Capture, Eye};
use crate::headset::MAX_VIEWS;
use crate::hostile::Trouble;
use crate::replay::Replay;
use crate::{Device, Frame, FrameTiming, Place, Pose, Shape, SubImage};

/// How many answers of `xrLocateViews` are remembered.
const LOCATIONS_KEPT: usize = 16;

const LONGEST_WAIT: Duration = Duration::from_secs(86_400);

#[derive(Default)]
pub(super) struct Frames {
    /// Whether a thread is inside `xrWaitFrame`.
    waiting: bool,
    waited: Option<FrameTiming>,
    begun: Option<FrameTiming>,
    /// Since the session was last begun.
    pub ended: u64,
    /// The latest time that was handed out although it is not valid.
    bad_time: Option<i64>,
    located: VecDeque<(i64, [Pose; MAX_VIEWS])>,
    /// Swapped with the last frame when a new one is accepted, so that neither allocates.
    spare: Frame,
}

impl Frames {
    pub(super) fn restart(&mut self) {
        (self.waited, self.begun, self.ended) = (None, None, 0);
        self.located.reserve(LOCATIONS_KEPT - self.located.len());
    }

    /// The display time of the last frame that was waited for, until it is ended.
    pub(super) fn latest_time(&self) -> Option<i64> {
        self.waited.or(self.begun).map(|timing| timing.display_time)
    }

    pub(super) fn is_begun(&self) -> bool {
        self.begun.is_some()
    }

    pub(super) fn note_located(&mut self, time: i64, poses: [Pose; MAX_VIEWS]) {
        self.located.truncate(LOCATIONS_KEPT - 1);
        self.located.push_front((time, poses));
    }

    pub(super) fn was_located(&self, time: i64, view: usize, pose: Pose) -> bool {
        self.located.iter().any(|(at, poses)| *at == time && poses[view] == pose)
    }
}

impl State {
    pub(super) fn check_time(&self, time: xr::Time) -> Checked<i64> {
        let time = time.as_nanos();
        if time > 0 {
            return Ok(time);
        }
        if self.session()?.frames.bad_time.is_some_and(|bad| time != 0 || bad == 0) {
            return Err(XrResult::ERROR_TIME_INVALID.into());
        }
        Err(violation!(ERROR_TIME_INVALID, "{time} is not a valid time"))
    }
}

pub(super) fn wait(
    cx: &mut Context,
    handle: xr::Session,
    info: In<xr::FrameWaitInfo>,
    mut out: Out<xr::FrameState>,
) -> Outcome {
    info.optional()?;
    let out = out.get()?;
    let frames = &mut cx.running_session()?.frames;
    require!(!frames.waiting, ERROR_VALIDATION_FAILURE, "another thread is in xrWaitFrame");
    frames.waiting = true;
    cx.record_frame();
    let tick = throttle(cx, handle);
    if let Some(session) = cx.session.as_mut().filter(|session| session.handle == handle) {
        session.frames.waiting = false;
    }

    let tick = tick?;
    cx.make_trouble();
    let period = cx.period();
    let mut timing = FrameTiming {
        index: cx.seen.frames_waited,
        display_time: tick.saturating_add(period),
        period,
        should_render: matches!(
            cx.session()?.state,
            xr::SessionState::VISIBLE | xr::SessionState::FOCUSED
        ),
    };
    timing.should_render &= !cx.is_troubled_by(Trouble::NoRendering);
    cx.quirks.garble(&mut timing);
    cx.play_frame(&mut timing);
    if let Some(rewrite) = cx.frame_rewrite.clone() {
        let timing = &mut timing;
        cx.locked.unlocked(move || rewrite.try_lock().map(|mut rewrite| rewrite(timing)));
        if cx.session()?.handle != handle {
            return Err(super::instance::destroyed_meanwhile());
        }
    }
    cx.seen.frames_waited += 1;
    let is_focused = cx.is_focused(None)?;
    cx.recorder.iter_mut().for_each(|recorder| recorder.unwritten = Some((timing, is_focused)));
    let frames = &mut cx.session_mut()?.frames;
    frames.waited = Some(timing);
    if timing.display_time <= 0 {
        frames.bad_time = Some(timing.display_time);
    }
    out.predicted_display_time = xr::Time::from_nanos(timing.display_time);
    out.predicted_display_period = xr::Duration::from_nanos(timing.period);
    out.should_render = timing.should_render.into();
    SUCCESS
}

/// Blocks until the frame limit allows another, the previous frame has begun and the next refresh has come. Returns its time.
fn throttle(cx: &mut Context, handle: xr::Session) -> Checked<i64> {
    let still_running = |cx: &mut Context| {
        if cx.session()?.handle != handle {
            return Err(super::instance::destroyed_meanwhile());
        }
        cx.check_not_lost(true)?;
        cx.running_session().map(drop)
    };
    while cx.has_reached_frame_limit() {
        cx.held_waits += 1;
        cx.locked.wait_for_change(Instant::now() + LONGEST_WAIT);
        cx.held_waits -= 1;
        still_running(cx)?;
    }
    let mut deadline = None;
    while cx.session()?.frames.waited.is_some() {
        let patience = cx.quirks.deadlock_after.min(LONGEST_WAIT);
        require!(
            cx.locked.wait_for_change(*deadline.get_or_insert_with(|| Instant::now() + patience)),
            ERROR_RUNTIME_FAILURE,
            "deadlock: the previous frame was not begun within {patience:?}"
        );
        still_running(cx)?;
    }
    let step = cx.replay.as_ref().and_then(Replay::step).unwrap_or(cx.period());
    let (tick, sleep) = cx.clock.next_tick(step);
    if !sleep.is_zero() {
        cx.locked.unlocked(|| std::thread::sleep(sleep));
        still_running(cx)?;
    }
    Ok(tick)
}

pub(super) fn begin(state: &mut State, _: xr::Session, info: In<xr::FrameBeginInfo>) -> Outcome {
    info.optional()?;
    let frames = &mut state.running_session()?.frames;
    require!(frames.waited.is_some(), ERROR_CALL_ORDER_INVALID, "no frame has been waited for");
    let discarded = std::mem::replace(&mut frames.begun, frames.waited.take());
    Ok(if discarded.is_some() { XrResult::FRAME_DISCARDED } else { XrResult::SUCCESS })
}

pub(super) fn end(state: &mut State, _: xr::Session, info: In<xr::FrameEndInfo>) -> Outcome {
    let (given, info) = (&info, info.get()?);
    let Some(timing) = state.running_session()?.frames.begun else {
        return Err(violation!(ERROR_CALL_ORDER_INVALID, "no frame has been begun"));
    };
    let display_time = state.check_time(info.display_time)?;
    let mode = info.environment_blend_mode;
    require!((1..=3).contains(&mode.into_raw()), ERROR_VALIDATION_FAILURE, "{mode:?} is no mode");
    let Some(&blend_mode) =
        state.headset.blend_modes.iter().find(|it| blend_mode_type(**it) == mode)
    else {
        return Err(violation!(
            ERROR_ENVIRONMENT_BLEND_MODE_UNSUPPORTED,
            "{mode:?} was not offered"
        ));
    };
    let (count, most) = (info.layer_count, state.quirks.max_layers);
    require!(count <= most, ERROR_LAYER_LIMIT_EXCEEDED, "{count} layers, and the limit is {most}");
    require!(count == 0 || !info.layers.is_null(), ERROR_LAYER_INVALID, "`layers` is null");

    let Frame { mut layers, mut structures, .. } =
        std::mem::take(&mut state.session_mut()?.frames.spare);
    layers.clear();
    structures.clear();
    layers::keep_chained(state, given, Place::OnFrame, &mut structures)?;
    layers.reserve(most.min(64) as usize);
    // SAFETY: the array and its count come from the call's structure.
    for (index, &layer) in unsafe { array(info.layers, count) }?.iter().enumerate() {
        // SAFETY: so does each layer.
        let given = unsafe { In::member(layer) };
        let within = |refusal: super::Refusal| refusal.within(format_args!("layer {index}"));
        layers.push(layers::read(state, &given, display_time).map_err(within)?);
        layers::keep_structures(state, &given, index, &mut structures).map_err(within)?;
    }
    let (index, predicted_time) = (timing.index, timing.display_time);
    accept(state, Frame { index, display_time, predicted_time, blend_mode, layers, structures })
}

fn accept(state: &mut State, frame: Frame) -> Outcome {
    if state.seen.keeps_pictures || state.seen.preview_rows.is_some() {
        let capture = Arc::new(capture(state, &frame)?);
        state.seen.capture_before = state.seen.capture.replace(capture);
    }
    if let Some(log) = &mut state.seen.frame_log {
        log.push(frame.clone());
    }
    state.seen.frames_ended += 1;
    let previous = std::mem::replace(&mut state.seen.last_frame, frame);
    let frames = &mut state.session_mut()?.frames;
    frames.spare = previous;
    frames.begun = None;
    frames.ended += 1;
    state.advance_session();
    SUCCESS
}

fn images_of(shape: &Shape) -> Vec<SubImage> {
    match *shape {
        Shape::Projection(views) => {
            let pairs = views.iter().map(|view| [Some(view.image), view.depth.map(|it| it.image)]);
            let motion = views.iter().filter_map(|view| view.motion);
            pairs
                .flatten()
                .flatten()
                .chain(motion.flat_map(|it| [it.image, it.depth.image]))
                .collect()
        }
        Shape::Cube { faces, .. } => faces.into(),
        Shape::Quad { image, .. }
        | Shape::Cylinder { image, .. }
        | Shape::Equirect { image, .. } => {
            vec![image]
        }
        _ => Vec::new(),
    }
}

fn capture(state: &State, frame: &Frame) -> Checked<Capture> {
    let session = state.session()?;
    let head = state.world.device(Device::Head, frame.display_time).pose;
    let views = state.headset.views.iter().take(session.view_count);
    let eyes = views.map(|view| Eye { pose: head * view.pose, fov: view.fov, size: view.size });
    let mut images = Vec::new();
    let preview_rows = state.seen.preview_rows.filter(|_| !state.seen.keeps_pictures);
    for crate::Layer { shape, .. } in &frame.layers {
        let (wanted, rows) = match (shape, preview_rows) {
            (Shape::Projection(views), Some(_)) => {
                (views.iter().map(|it| it.image).collect(), preview_rows)
            }
            _ => (images_of(shape), None),
        };
        for image in wanted {
            let swapchain = session.swapchains.get(xr::Swapchain::from_raw(image.swapchain))?;
            images.push((image, swapchain.read(image, rows)));
        }
    }
    let (surroundings, room) = (state.world.surroundings, state.world.room.clone());
    Ok(Capture { frame: frame.clone(), eyes: eyes.collect(), images, surroundings, room })
}
