//! What every call has in common.

use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::extensions::debug_utils;
use super::prelude::*;
use super::session::Health;
use super::table::invalid_handle;
use super::{Call, Refusal};
use crate::fault::Effect;
use crate::gpu::Api;
use crate::slots::{self, Locked};
use crate::{LoggedCall, Loss, Simulator};

/// A call in progress, with its simulator locked.
pub(super) struct Context {
    pub locked: Locked,
    pub call: Call,
    /// A success code that a fault is about to put in place of the call's own.
    pub injected: Option<XrResult>,
}

impl Deref for Context {
    type Target = State;

    fn deref(&self) -> &State {
        &self.locked
    }
}

impl DerefMut for Context {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.locked
    }
}

/// A kind of handle that a call can be made on.
pub(super) trait Target: Handle {
    const IN_SESSION: bool;

    fn is_live(self, state: &State) -> bool;
}

macro_rules! targets {
    ($($kind:ident: $in_session:literal, $owner:ident $(.$table:ident)?;)*) => {$(
        impl Target for xr::$kind {
            const IN_SESSION: bool = $in_session;

            fn is_live(self, state: &State) -> bool {
                state.$owner.as_ref().is_some_and(|owner| targets!(@has owner $($table)?, self))
            }
        }
    )*};
    (@has $owner:ident, $handle:ident) => { $owner.handle == $handle };
    (@has $owner:ident $table:ident, $handle:ident) => { $owner.$table.find($handle).is_some() };
}

targets! {
    Instance: false, instance;
    ActionSet: false, instance.action_sets;
    Action: false, instance.actions;
    Session: true, session;
    Space: true, session.spaces;
    Swapchain: true, session.swapchains;
}

impl<H: HandleKind> Target for H {
    const IN_SESSION: bool = <H as HandleKind>::IN_SESSION;

    fn is_live(self, state: &State) -> bool {
        state.objects().is_some_and(|objects| objects.find(self).is_some())
    }
}

type Body<'a> = &'a mut dyn FnMut(&mut Context) -> Outcome;

/// The handle that a call was made on, with its type erased.
struct Subject {
    raw: u64,
    in_session: bool,
    check: fn(u64, &State) -> Checked,
}

/// Runs a call whose first argument is a handle.
pub(super) fn on_handle<H: Target>(call: Call, handle: H, body: Body) -> XrResult {
    let check = |raw, state: &State| {
        let handle = H::from_raw(raw);
        if handle.is_live(state) { Ok(()) } else { Err(invalid_handle(handle)) }
    };
    let subject = Subject { raw: handle.into_raw(), in_session: H::IN_SESSION, check };
    let result = slots::slot_of(subject.raw).and_then(|slot| run(slot, call, Some(&subject), body));
    result.unwrap_or_else(|| {
        log::error!(
            "{call} was given {:#x}, which belongs to no simulator that can answer",
            subject.raw
        );
        XrResult::ERROR_HANDLE_INVALID
    })
}

/// Runs a call that needs no instance.
pub(super) fn on_slot(call: Call, slot: usize, body: Body) -> XrResult {
    run(slot, call, None, body).unwrap_or_else(|| {
        log::error!("{call} was called through the entry point of a simulator that was dropped");
        XrResult::ERROR_RUNTIME_UNAVAILABLE
    })
}

fn run(slot: usize, call: Call, subject: Option<&Subject>, body: Body) -> Option<XrResult> {
    let mut cx = Context { locked: slots::lock(slot)?, call, injected: None };
    cx.seen.call_counts[call as usize] += 1;
    let handle = subject.map_or(0, |subject| subject.raw);
    if call.may_use_queue() && cx.session.as_ref().is_some_and(|it| it.gpu.api() == Api::Vulkan) {
        cx.take_queue();
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let injected = cx.apply_faults(handle);
        cx.perform(subject, injected, body)
    }));
    if let Some(place) = cx.queue.runtime.iter().position(|&user| user == call) {
        cx.queue.runtime.swap_remove(place);
    }
    let result = outcome.unwrap_or_else(|panic| Err(refusal_for(&*panic)));
    let result = result.unwrap_or_else(|Refusal { result, violation, gpu_error }| {
        if let Some(error) = gpu_error {
            cx.locked.unlocked(|| log::error!("the simulator's GPU work failed: {error}"));
        }
        if let Some(explanation) = violation {
            debug_utils::report_violation(&mut cx, &explanation);
            cx.keep_violation(call, result, explanation);
        }
        result
    });
    let frame = cx.seen.frames_waited;
    if let Some(log) = &mut cx.seen.call_log {
        log.push(LoggedCall { call, handle, result, frame, thread: std::thread::current().id() });
    }
    cx.locked.finish();
    Some(result)
}

/// Kept as a violation, so that a failed assertion in a fault's closure still fails its test.
fn refusal_for(panic: &(dyn std::any::Any + Send)) -> Refusal {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    violation!(ERROR_RUNTIME_FAILURE, "a panic inside the call: {text}")
}

impl Context {
    fn take_queue(&mut self) {
        let call = self.call;
        let rival = self.queue.runtime.first().map(|call| call.name());
        if let Some(rival) = rival.or((self.queue.application > 0).then_some("the application")) {
            self.keep_violation(call, XrResult::SUCCESS, format!("{rival} was using the queue"));
        }
        self.queue.runtime.push(call);
    }

    /// Returns the result that a fault demands.
    fn apply_faults(&mut self, handle: u64) -> Option<XrResult> {
        if self.faults.armed.is_empty() {
            return None;
        }
        let (call, frame) = (self.call, self.seen.frames_waited);
        let effects = self.faults.strike(call, handle, frame);
        let injected = effects.iter().find_map(Effect::result);
        if effects.iter().any(|effect| effect.result().is_none()) {
            let simulator = self.lease.upgrade().map(Simulator);
            // All of it is dropped in here too, even after a panic: a drop may use the simulator.
            self.locked.unlocked(move || {
                for effect in &effects {
                    match (effect, &simulator) {
                        (Effect::Delay(duration), _) => std::thread::sleep(*duration),
                        (Effect::Run(action), Some(simulator)) => action(simulator),
                        _ => {}
                    }
                }
            });
        }
        match injected? {
            XrResult::ERROR_INSTANCE_LOST => self.lose_instance(Loss::Sudden),
            XrResult::ERROR_SESSION_LOST => self.lose_session(Loss::Sudden),
            XrResult::SESSION_LOSS_PENDING => self.lose_session(Loss::Announced),
            _ => {}
        }
        injected
    }

    fn perform(
        &mut self,
        subject: Option<&Subject>,
        injected: Option<XrResult>,
        body: Body,
    ) -> Outcome {
        let call = self.call;
        if let Some(subject) = subject {
            (subject.check)(subject.raw, self)?;
            if let Some(extension) = call.extension() {
                self.require_extension(extension, XrResult::ERROR_FUNCTION_UNSUPPORTED)?;
            }
            if !call.destroys() && call != Call::GetInstanceProcAddr {
                self.check_not_lost(subject.in_session)?;
            }
        }
        let result = match injected {
            // Any other call that succeeds must write its outputs, which the application will use.
            Some(none @ XrResult::EVENT_UNAVAILABLE) if call == Call::PollEvent => none,
            Some(error) if error.into_raw() < 0 => {
                if call.destroys() || call == Call::EndSession {
                    body(self)?;
                }
                return Err(error.into());
            }
            _ => {
                self.injected = injected;
                match body(self)? {
                    XrResult::SUCCESS => injected.unwrap_or(XrResult::SUCCESS),
                    meaningful => meaningful,
                }
            }
        };
        let warns_of_loss = result == XrResult::SUCCESS
            && self.session.as_ref().is_some_and(|it| it.health == Health::LossPending)
            && call.allowed_results().any(|it| it == XrResult::SESSION_LOSS_PENDING);
        Ok(if warns_of_loss { XrResult::SESSION_LOSS_PENDING } else { result })
    }
}

impl State {
    pub(super) fn check_not_lost(&self, in_session: bool) -> Checked {
        if self.instance()?.health == Health::Lost {
            Err(XrResult::ERROR_INSTANCE_LOST.into())
        } else if in_session && self.session()?.health == Health::Lost {
            Err(XrResult::ERROR_SESSION_LOST.into())
        } else {
            Ok(())
        }
    }
}
