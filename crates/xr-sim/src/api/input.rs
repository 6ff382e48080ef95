//! Reading actions, and haptics.

use xr::ActionType;

use super::Instance;
use super::actions::Action;
use super::args::array;
use super::bindings::{Input, Source};
use super::extensions::conformance_automation::{Automation, Plugged};
use super::extensions::dpad;
use super::paths::User;
use super::prelude::*;
use crate::controller::PRESS_THRESHOLD;
use crate::replay::Replay;
use crate::state::HISTORY_LIMIT;
use crate::world::{Motion, World};
use crate::{Device, Haptic, Tracking};

/// An action as of the last sync.
#[derive(Clone, Copy, Default)]
pub(super) struct ActionState {
    active: bool,
    /// The source that gave the value, unless it came from a recording.
    pub source: Option<Source>,
    value: [f32; 2],
    changed: bool,
    changed_at: i64,
}

impl ActionState {
    /// Several sources combine by taking the one that is pushed furthest.
    fn offer(&mut self, source: Source, value: [f32; 2]) {
        let length = |[x, y]: [f32; 2]| x * x + y * y;
        if !self.active || length(value) > length(self.value) {
            (self.active, self.source, self.value) = (true, Some(source), value);
        }
    }

    fn follow(&mut self, before: &Self, now: i64) {
        let stays_active = self.active && before.active;
        self.changed = stays_active && self.value != before.value;
        self.changed_at = match self.active {
            false => 0,
            true if stays_active && !self.changed => before.changed_at,
            true => now,
        };
    }
}

fn read(
    world: &World,
    automation: Option<&Automation>,
    source: Source,
    kind: ActionType,
) -> [f32; 2] {
    let value = match (automation.and_then(|it| it.value(source)), source.input, source.user.hand())
    {
        (Some(value), ..) => value,
        (None, Input::Control(button, reading), Some(hand)) => {
            world.controllers[hand as usize].read(button, reading)
        }
        _ => [0.0; 2],
    };
    match kind {
        ActionType::BOOLEAN_INPUT => [f32::from(value[0].abs() >= PRESS_THRESHOLD), 0.0],
        _ => value,
    }
}

impl Instance {
    fn sample_actions(
        &mut self,
        world: &World,
        automation: Option<&Automation>,
        replay: Option<&Replay>,
        now: i64,
    ) -> Checked {
        // Each input goes to the active sets of the highest priority that bind it.
        let mut claims = [[0; Input::CONTESTED]; User::ALL.len()];
        for action in self.actions.values() {
            let set = self.action_sets.get(action.set)?;
            for source in action.sources.iter().filter(|it| set.active[it.user.index()]) {
                if let Some(input) = source.input.contested_index() {
                    let claim = &mut claims[source.user.index()][input];
                    *claim = set.priority.max(*claim);
                }
            }
        }
        for action in self.actions.values_mut() {
            let set = self.action_sets.get(action.set)?;
            let mut states = [ActionState::default(); User::ALL.len() + 1];
            for &source in &action.sources {
                let user = source.user.index();
                let claim = source.input.contested_index().map_or(0, |input| claims[user][input]);
                if set.active[user] && set.priority >= claim {
                    let value = match source.input {
                        Input::Dpad(button, region) => {
                            let place = (action.set, source.user, button);
                            [f32::from(dpad::is_on(&self.storage, place, region)), 0.0]
                        }
                        _ => read(world, automation, source, action.kind),
                    };
                    states[user].offer(source, value);
                    states[User::ALL.len()].offer(source, value);
                }
            }
            if let Some(replay) = replay.filter(|_| action.kind != ActionType::VIBRATION_OUTPUT) {
                let users = User::ALL.map(|user| Some(user.path())).into_iter().chain([None]);
                for (state, user) in states.iter_mut().zip(users) {
                    let value = replay.value(&set.names.name, &action.names.name, user);
                    let value = value.filter(|_| set.active.contains(&true));
                    let (active, value) = (value.is_some(), value.unwrap_or_default());
                    *state = ActionState { active, value, ..ActionState::default() };
                }
            }
            for (state, before) in states.iter_mut().zip(&action.states) {
                state.follow(before, now);
            }
            // The conformance suite has a space stay with a controller that it switches off.
            let is_off = |user| automation.is_some_and(|it| it.device(user) == Some(Plugged::Off));
            let together = &mut states[User::ALL.len()].source;
            if action.chosen.is_some_and(is_off) {
                *together = None;
            }
            action.chosen = together.map(|source| source.user).or(action.chosen);
            action.states = states;
        }
        Ok(())
    }
}

/// An action of one user, or of all together, as the application can read it.
pub(crate) struct ActiveAction {
    pub name: String,
    pub user: Option<&'static str>,
    pub value: [f32; 2],
    pub motion: Option<Motion>,
}

impl State {
    pub(crate) fn active_actions(&self, time: i64) -> Vec<ActiveAction> {
        let (mut found, inputs_read) = (Vec::new(), self.seen.inputs_read.get());
        let Some(instance) = &self.instance else { return found };
        for (handle, action) in instance.actions.iter() {
            let set = instance.action_sets.find(action.set);
            let Some(set) = set.filter(|_| action.kind != ActionType::VIBRATION_OUTPUT) else {
                continue;
            };
            let users = action.users.iter().copied().map(Some).chain([None]);
            found.extend(users.filter(|&user| action.state(user).active).map(|user| {
                ActiveAction {
                    name: format!("{}/{}", set.names.name, action.names.name),
                    user: user.map(User::path),
                    value: action.state(user).value,
                    motion: (action.kind == ActionType::POSE_INPUT)
                        .then(|| self.locate_action(handle, user, time).unwrap_or(Motion::lost())),
                }
            }));
        }
        // It was not the application that read them.
        self.seen.inputs_read.set(inputs_read);
        found
    }

    /// A fault can make a call behave as if focus were gone.
    pub(super) fn is_focused(&self, injected: Option<XrResult>) -> Checked<bool> {
        let session = self.session()?;
        let live = session.state == xr::SessionState::FOCUSED;
        Ok(session.running
            && self.replay.as_ref().map_or(live, Replay::is_focused)
            && injected != Some(XrResult::SESSION_NOT_FOCUSED))
    }

    fn attached_action(
        &self,
        handle: xr::Action,
        kind: ActionType,
        subaction: xr::Path,
    ) -> Checked<(&Action, Option<User>)> {
        let instance = self.instance()?;
        self.check_attached(instance.actions.get(handle)?.set)?;
        instance.action(handle, kind, subaction)
    }

    fn action_state(
        &self,
        info: &In<xr::ActionStateGetInfo>,
        kind: ActionType,
    ) -> Checked<ActionState> {
        let info = info.get()?;
        let (action, user) = self.attached_action(info.action, kind, info.subaction_path)?;
        Ok(*action.state(user))
    }

    /// Where a pose action is in the room. It is nowhere unless it was active at the last sync.
    pub(super) fn locate_action(
        &self,
        action: xr::Action,
        user: Option<User>,
        time: i64,
    ) -> Checked<Motion> {
        let attached = &self.session()?.attached_sets;
        let action = self.instance()?.actions.find(action).filter(|it| attached.contains(&it.set));
        if let Some((replay, action)) = self.replay.as_ref().zip(action) {
            let set = &self.instance()?.action_sets.get(action.set)?.names.name;
            return Ok(replay.locate(set, &action.names.name, user.map(User::path), time));
        }
        Ok(self.locate_source(action.and_then(|action| action.state(user).source), user, time))
    }

    pub(super) fn locate_source(
        &self,
        source: Option<Source>,
        user: Option<User>,
        time: i64,
    ) -> Motion {
        let source = source.filter(|it| self.automated_device(it.user) != Some(Plugged::Off));
        let device = match source.map(|source| source.user).or(user) {
            Some(User::Eyes) => Some(Device::Gaze),
            user => user.and_then(User::hand).map(Device::Hand),
        };
        let motion = match source.map(|source| source.user) {
            Some(User::Tracker(role)) => self.tracker(role).map(Motion::still),
            _ => device.map(|device| self.world.device(device, time)),
        };
        let motion = motion.unwrap_or(Motion::lost());
        match (source, motion.tracking) {
            (Some(source), _) if source.input != Input::Untouched => {
                self.seen.inputs_read.update(|count| count + 1);
                motion.offset(source.offset(&self.world))
            }
            (_, Tracking::Garbage { .. }) => motion,
            _ => Motion::lost(),
        }
    }
}

pub(super) fn sync(cx: &mut Context, _: xr::Session, info: In<xr::ActionsSyncInfo>) -> Outcome {
    let info = info.get()?;
    // SAFETY: the array and its count come from the call's structure.
    let wanted = unsafe { array(info.active_action_sets, info.count_active_action_sets) }?;
    for active in wanted {
        cx.check_attached(active.action_set)?;
        let instance = cx.instance()?;
        if let Some(user) = instance.paths.subaction(active.subaction_path)? {
            let declared = instance.action_sets.get(active.action_set)?.declared[user.index()];
            let path = user.path();
            require!(declared, ERROR_PATH_UNSUPPORTED, "no action of the set is for {path}");
        }
    }
    let focused = cx.is_focused(cx.injected)?;
    let instance = cx.instance_mut()?;
    instance.action_sets.values_mut().for_each(|set| set.active = [false; _]);
    for active in wanted.iter().filter(|_| focused) {
        let set = instance.action_sets.get_mut(active.action_set)?;
        match instance.paths.subaction(active.subaction_path)? {
            Some(user) => set.active[user.index()] = true,
            None => set.active = [true; _],
        }
    }
    if focused {
        cx.update_profiles()?;
        cx.enabled().for_each(|extension| (extension.synced)(cx));
    }
    let State { instance: Some(instance), session: Some(session), world, clock, replay, .. } =
        &mut **cx
    else {
        return Err(super::instance::destroyed_meanwhile());
    };
    instance.sample_actions(world, session.storage.get(), replay.as_ref(), clock.now())?;
    Ok(if focused { XrResult::SUCCESS } else { XrResult::SESSION_NOT_FOCUSED })
}

/// The three kinds of value differ only in their structure and in how the value is converted.
macro_rules! getter {
    ($name:ident, $structure:ident, $kind:ident, |$value:pat_param| $converted:expr) => {
        pub(super) fn $name(
            state: &State,
            _: xr::Session,
            info: In<xr::ActionStateGetInfo>,
            mut out: Out<xr::$structure>,
        ) -> Outcome {
            let inputs_read = &state.seen.inputs_read;
            let (out, state) = (out.get()?, state.action_state(&info, ActionType::$kind)?);
            inputs_read.update(|count| count + u64::from(state.active));
            let $value = state.value;
            out.current_state = $converted;
            out.changed_since_last_sync = state.changed.into();
            out.last_change_time = xr::Time::from_nanos(state.changed_at);
            out.is_active = state.active.into();
            SUCCESS
        }
    };
}

getter!(boolean, ActionStateBoolean, BOOLEAN_INPUT, |[x, _]| (x != 0.0).into());
getter!(float, ActionStateFloat, FLOAT_INPUT, |[x, _]| x);
getter!(vector, ActionStateVector2f, VECTOR2F_INPUT, |[x, y]| xr::Vector2f { x, y });

pub(super) fn pose(
    state: &State,
    _: xr::Session,
    info: In<xr::ActionStateGetInfo>,
    mut out: Out<xr::ActionStatePose>,
) -> Outcome {
    out.get()?.is_active = state.action_state(&info, ActionType::POSE_INPUT)?.active.into();
    SUCCESS
}

#[derive(Clone, Copy)]
pub(super) struct Vibration {
    amplitude: f32,
    frequency: f32,
    duration: i64,
}

impl Vibration {
    pub(super) fn read(feedback: &In<xr::HapticBaseHeader>) -> Checked<Self> {
        let xr::HapticVibration { amplitude, frequency, duration, .. } =
            *feedback.downcast().get()?;
        let duration = duration.as_nanos();
        require!(
            (0.0..=1.0).contains(&amplitude) && frequency >= 0.0 && duration >= -1,
            ERROR_VALIDATION_FAILURE,
            "amplitude {amplitude}, frequency {frequency} or duration {duration} is out of range"
        );
        Ok(Self { amplitude, frequency, duration })
    }
}

impl State {
    pub(super) fn vibrate(&mut self, hand: crate::Hand, vibration: Vibration) {
        let (Vibration { amplitude, frequency, duration }, time) = (vibration, self.clock.now());
        let haptics = &mut self.seen.haptics;
        if haptics.len() == HISTORY_LIMIT {
            haptics.pop_front();
        }
        haptics.push_back(Haptic { hand, amplitude, frequency, duration, time, stopped: false });
    }
}

/// The hands that a haptic action reaches, or `None` without focus.
fn haptic_hands(
    cx: &Context,
    info: &In<xr::HapticActionInfo>,
) -> Checked<Option<[Option<crate::Hand>; 2]>> {
    let info = info.get()?;
    let (action, wanted) =
        cx.attached_action(info.action, ActionType::VIBRATION_OUTPUT, info.subaction_path)?;
    let reaches = |user| wanted.is_none_or(|it| it == user) && action.state(Some(user)).active;
    let hands = [User::Left, User::Right].map(|user| user.hand().filter(|_| reaches(user)));
    Ok(cx.is_focused(cx.injected)?.then_some(hands))
}

pub(super) fn apply_haptic(
    cx: &mut Context,
    _: xr::Session,
    info: In<xr::HapticActionInfo>,
    feedback: In<xr::HapticBaseHeader>,
) -> Outcome {
    let vibration = Vibration::read(&feedback)?;
    let Some(hands) = haptic_hands(cx, &info)? else { return Ok(XrResult::SESSION_NOT_FOCUSED) };
    hands.into_iter().flatten().for_each(|hand| cx.vibrate(hand, vibration));
    SUCCESS
}

pub(super) fn stop_haptic(
    cx: &mut Context,
    _: xr::Session,
    info: In<xr::HapticActionInfo>,
) -> Outcome {
    let Some(hands) = haptic_hands(cx, &info)? else { return Ok(XrResult::SESSION_NOT_FOCUSED) };
    let now = cx.clock.now();
    for hand in hands.into_iter().flatten() {
        if let Some(latest) = cx.seen.haptics.iter_mut().rfind(|haptic| haptic.hand == hand) {
            latest.stopped |= now - latest.time <= latest.duration;
        }
    }
    SUCCESS
}
