//! Making calls go wrong.

use std::sync::Arc;
use std::time::Duration;

use crate::{Call, Simulator, XrResult};

/// Something that happens at a chosen OpenXR call. Hand it to [`Simulator::inject`].
///
/// A fault strikes once, at the next matching call, unless told otherwise. Each constructor takes
/// a [`Call`], or `None` for any call.
///
/// ```
/// # use xr_sim::{Call, Fault, Headset, Simulator, XrResult};
/// let sim = Simulator::without_gpu(Headset::quest2());
/// sim.inject(Fault::result(Call::GetSystem, XrResult::ERROR_FORM_FACTOR_UNAVAILABLE).times(3));
/// sim.inject(Fault::result(None, XrResult::ERROR_INSTANCE_LOST).after_calls(200));
/// sim.inject(Fault::run(Call::BeginFrame, |sim| sim.take_off()).at_frame(10));
/// ```
#[derive(Clone, Debug)]
#[must_use = "a fault does nothing until it is injected"]
pub struct Fault {
    call: Option<Call>,
    effect: Effect,
    handle: Option<u64>,
    from_frame: u64,
    calls_to_skip: u64,
    strikes_left: u64,
}

#[derive(Clone)]
pub(crate) enum Effect {
    Result(XrResult),
    Delay(Duration),
    Run(Arc<dyn Fn(&Simulator) + Send + Sync>),
}

impl Effect {
    pub(crate) fn result(&self) -> Option<XrResult> {
        if let Self::Result(result) = self { Some(*result) } else { None }
    }
}

impl std::fmt::Debug for Effect {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Result(result) => result.fmt(formatter),
            Self::Delay(duration) => duration.fmt(formatter),
            Self::Run(_) => formatter.write_str("a closure"),
        }
    }
}

impl Fault {
    fn new(call: Option<Call>, effect: Effect) -> Self {
        Self { call, effect, handle: None, from_frame: 0, calls_to_skip: 0, strikes_left: 1 }
    }

    /// The call returns `result`, and the runtime behaves as that result says.
    ///
    /// A failed call does nothing, except that a handle is still destroyed and `xrEndSession`
    /// still ends the session. A lost session or instance stays lost. After a timeout the image is
    /// not yet waited for. With `None` for the call, only calls that the registry allows to return
    /// `result` match.
    pub fn result(call: impl Into<Option<Call>>, result: XrResult) -> Self {
        Self::new(call.into(), Effect::Result(result))
    }

    /// The call takes this much longer. Other threads' calls carry on, and a call that may use
    /// the queue holds it meanwhile: see [`Simulator::use_queue`].
    pub fn delay(call: impl Into<Option<Call>>, duration: Duration) -> Self {
        Self::new(call.into(), Effect::Delay(duration))
    }

    /// `action` runs on the calling thread as the call begins. It may use the simulator, and block.
    /// If it owns a clone of the simulator, that simulator lives until the fault is spent or cleared.
    pub fn run(
        call: impl Into<Option<Call>>,
        action: impl Fn(&Simulator) + Send + Sync + 'static,
    ) -> Self {
        Self::new(call.into(), Effect::Run(Arc::new(action)))
    }

    /// Lets this many matching calls pass first.
    pub fn after_calls(self, count: u64) -> Self {
        Self { calls_to_skip: count, ..self }
    }

    /// Matches only once [`Simulator::frames_waited`] has reached `frame`.
    pub fn at_frame(self, frame: u64) -> Self {
        Self { from_frame: frame, ..self }
    }

    /// Matches only calls whose first argument is this handle, such as one swapchain's.
    pub fn on_handle(self, handle: u64) -> Self {
        Self { handle: Some(handle), ..self }
    }

    /// Strikes this many matching calls in a row.
    pub fn times(self, count: u64) -> Self {
        Self { strikes_left: count, ..self }
    }

    /// Strikes every matching call until [`Simulator::clear_faults`].
    pub fn forever(self) -> Self {
        self.times(u64::MAX)
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.strikes_left == 0
    }

    fn matches(&self, call: Call, handle: u64, frame: u64) -> bool {
        let call_matches = match (self.call, &self.effect) {
            (Some(wanted), _) => wanted == call,
            (None, Effect::Result(result)) => call.allowed_results().any(|it| it == *result),
            (None, _) => true,
        };
        call_matches && frame >= self.from_frame && self.handle.is_none_or(|it| it == handle)
    }
}

#[derive(Default)]
pub(crate) struct Faults {
    pub armed: Vec<Fault>,
    pub strikes: u64,
}

impl Faults {
    /// What happens at this call. It allocates only when a fault strikes.
    pub(crate) fn strike(&mut self, call: Call, handle: u64, frame: u64) -> Vec<Effect> {
        let mut effects = Vec::new();
        self.armed.retain_mut(|fault| {
            if fault.matches(call, handle, frame) {
                if fault.calls_to_skip > 0 {
                    fault.calls_to_skip -= 1;
                } else {
                    fault.strikes_left -= 1;
                    effects.push(fault.effect.clone());
                }
            }
            !fault.is_spent()
        });
        self.strikes += effects.len() as u64;
        effects
    }
}
