//! Sessions, and their state machine.

use xr::SessionState as Stage;

use super::bindings::Current;
use super::extensions::vulkan;
use super::frame::Frames;
use super::instance::destroyed_meanwhile;
use super::prelude::*;
use super::space::Space;
use super::storage::Storage;
use super::swapchain::Swapchain;
use super::table::Table;
use crate::gpu::Gpu;
use crate::hostile::Trouble;
use crate::{Loss, TakeOff, slots};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Health {
    Good,
    /// The loss has been announced, and happens when the application polls that event.
    LossPending,
    Lost,
}

pub(crate) struct Session {
    pub handle: xr::Session,
    pub(super) health: Health,
    pub state: Stage,
    /// From a successful `xrBeginSession` to `xrEndSession`.
    pub(super) running: bool,
    pub exit_requested: bool,
    pub(super) view_configuration: xr::ViewConfigurationType,
    pub(super) view_count: usize,
    pub(super) frames: Frames,
    pub(super) attached_sets: Vec<xr::ActionSet>,
    pub(super) profiles: Current,
    pub spaces: Table<xr::Space, Space>,
    pub swapchains: Table<xr::Swapchain, Swapchain>,
    pub storage: Storage,
    pub(super) gpu: Box<dyn Gpu>,
}

impl State {
    pub(super) fn session(&self) -> Checked<&Session> {
        self.session.as_ref().ok_or_else(destroyed_meanwhile)
    }

    pub(super) fn session_mut(&mut self) -> Checked<&mut Session> {
        self.session.as_mut().ok_or_else(destroyed_meanwhile)
    }

    pub(super) fn running_session(&mut self) -> Checked<&mut Session> {
        let session = self.session_mut()?;
        let state = session.state;
        require!(session.running, ERROR_SESSION_NOT_RUNNING, "the session is {state:?}, not begun");
        Ok(session)
    }

    /// Whether a session has been begun, and neither ended nor lost.
    pub(crate) fn is_running(&self) -> bool {
        self.session.as_ref().is_some_and(|it| it.running) && self.check_not_lost(true).is_ok()
    }

    fn enter(&mut self, state: Stage) {
        if let Some(session) = &mut self.session {
            session.state = state;
            self.send(Event::State { state, time: self.clock.now() });
        }
    }

    /// Takes every step that the conditions call for.
    pub(crate) fn advance_session(&mut self) {
        while let Some(next) = self.next_session_state() {
            self.enter(next);
        }
    }

    fn next_session_state(&self) -> Option<Stage> {
        let session = self.session.as_ref().filter(|session| session.health == Health::Good)?;
        let conditions = &self.conditions;
        let engaged = conditions.worn || self.headset.take_off == TakeOff::CarryOn;
        let held = conditions.held_idle || session.running && self.is_troubled_by(Trouble::Stop);
        let should_run = engaged && !held && !session.exit_requested;
        let visible = should_run && conditions.visible && !self.is_troubled_by(Trouble::Hidden);
        let focused = visible && conditions.focused && !self.is_troubled_by(Trouble::NoFocus);
        let in_step = session.frames.ended >= self.quirks.frames_to_synchronize;
        Some(match session.state {
            Stage::IDLE if session.exit_requested => Stage::EXITING,
            Stage::IDLE if should_run => Stage::READY,
            Stage::READY if session.running && (in_step || !should_run) => Stage::SYNCHRONIZED,
            Stage::SYNCHRONIZED if !should_run => Stage::STOPPING,
            Stage::SYNCHRONIZED if visible => Stage::VISIBLE,
            Stage::VISIBLE if !visible => Stage::SYNCHRONIZED,
            Stage::VISIBLE if focused => Stage::FOCUSED,
            Stage::FOCUSED if !focused => Stage::VISIBLE,
            Stage::STOPPING if !session.running => Stage::IDLE,
            _ => return None,
        })
    }

    pub(crate) fn lose_session(&mut self, loss: Loss) {
        let Some(session) = &mut self.session else { return };
        if loss == Loss::Sudden {
            session.health = Health::Lost;
        } else if session.health == Health::Good {
            session.health = Health::LossPending;
            self.enter(Stage::LOSS_PENDING);
        }
    }
}

fn bind_graphics(state: &State, info: &In<xr::SessionCreateInfo>) -> Checked<Box<dyn Gpu>> {
    if let Some(binding) = info.chained()?
        && (state.has(Extension::VulkanEnable) || state.has(Extension::VulkanEnable2))
    {
        return vulkan::bind(state, binding);
    }
    #[cfg(windows)]
    if let Some(binding) = info.chained()?
        && state.has(Extension::D3d12Enable)
    {
        return super::extensions::d3d12::bind(state, binding);
    }
    Err(violation!(ERROR_GRAPHICS_DEVICE_INVALID, "no graphics binding of an enabled extension"))
}

pub(super) fn create(
    state: &mut State,
    _: xr::Instance,
    create_info: In<xr::SessionCreateInfo>,
    mut out: Out<xr::Session>,
) -> Outcome {
    let (info, out) = (create_info.get()?, out.place()?);
    require!(info.create_flags.is_empty(), ERROR_VALIDATION_FAILURE, "`createFlags` must be 0");
    state.check_system(info.system_id)?;
    require!(state.session.is_none(), ERROR_LIMIT_REACHED, "an earlier session is still alive");
    let &(view_configuration, view_count) =
        state.view_configurations().first().ok_or(XrResult::ERROR_INITIALIZATION_FAILED)?;
    let gpu = bind_graphics(state, &create_info)?;
    *out = xr::Session::from_raw(slots::new_handle(state.slot));
    state.session = Some(Session {
        handle: *out,
        health: Health::Good,
        state: Stage::UNKNOWN,
        running: false,
        exit_requested: false,
        view_configuration,
        view_count,
        frames: Frames::default(),
        attached_sets: Vec::new(),
        profiles: Current::default(),
        spaces: Table::default(),
        swapchains: Table::default(),
        storage: Storage::default(),
        gpu,
    });
    state.enter(Stage::IDLE);
    state.advance_session();
    SUCCESS
}

pub(super) fn destroy(state: &mut State, _: xr::Session) -> Outcome {
    state.record_frame();
    state.session = None;
    state.instance_mut()?.events.forget_session();
    SUCCESS
}

pub(super) fn begin(state: &mut State, _: xr::Session, info: In<xr::SessionBeginInfo>) -> Outcome {
    let configuration = info.get()?.primary_view_configuration_type;
    let view_count = state.views(configuration)?.len();
    let session = state.session_mut()?;
    require!(!session.running, ERROR_SESSION_RUNNING, "the session has already begun");
    // The application cannot know of a loss that it has not polled yet.
    let ready = session.state == Stage::READY || session.health == Health::LossPending;
    require!(ready, ERROR_SESSION_NOT_READY, "the session is {:?}, not READY", session.state);
    session.running = true;
    session.view_configuration = configuration;
    session.view_count = view_count;
    session.frames.restart();
    state.end_trouble();
    state.report_worn();
    state.advance_session();
    SUCCESS
}

pub(super) fn end(state: &mut State, _: xr::Session) -> Outcome {
    let session = state.running_session()?;
    // The specification has every call end the session, and the conformance suite forbids it here.
    let stopping = session.state == Stage::STOPPING || session.health == Health::LossPending;
    require!(stopping, ERROR_SESSION_NOT_STOPPING, "the session is {:?}", session.state);
    session.running = false;
    state.record_frame();
    state.advance_session();
    SUCCESS
}

pub(super) fn request_exit(state: &mut State, _: xr::Session) -> Outcome {
    state.running_session()?.exit_requested = true;
    state.advance_session();
    SUCCESS
}
