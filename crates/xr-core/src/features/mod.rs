//! Features: policy that lives as long as the system, over services that die with the session.

mod anchors;
mod body;
mod color_space;
mod context;
mod health;
mod models;
mod passthrough;
mod performance;
mod refresh_rate;
mod resend;
mod room;
mod switch;

pub use anchors::{AnchorOperation, AnchorService};
pub use body::BodyService;
pub use context::Context;
pub use health::{CounterService, ExtentService};
pub use models::{HandMeshService, ModelService};
pub(crate) use passthrough::Passthrough;
pub(crate) use room::RecordedRoom;
pub use room::RoomService;

use color_space::Primaries;
use performance::PerformanceLevels;
use refresh_rate::RefreshRate;
use std::{
    any::{Any, TypeId},
    sync::Arc,
};
use xr_interface::{
    FrameState, Location, Result, Time, XRAnchors, XRBody, XRHealth, XRModels, XRRoom,
};

/// The policy of one feature, added by [`XRSystem::with_feature`](crate::XRSystem::with_feature).
///
/// It outlives every session and holds no handle: its runtime calls are those of a
/// [service](Context::service). Its API records requests, behind a lock that is never held across a
/// runtime call, and the hooks carry them out.
///
/// Hooks run one at a time, on either half. They must neither touch the GPU queue nor call the XR
/// system. A loss that one returns starts recovery; any other error is logged once.
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Feature: Send + 'static {
    /// A session has begun, also after a sleep or a loss: the place to send settings again. It
    /// comes before any other hook sees that session running.
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        Ok(())
    }

    /// The runtime's events have been taken in. It runs with or without frames, or a session.
    fn poll(&mut self, context: &mut Context<'_>) -> Result<()> {
        Ok(())
    }

    /// The last step of `wait_frame`: the place to [set frame data](FrameState::set_data).
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        Ok(())
    }

    /// Fills one location for the key of each of its [spaces](xr_interface::FeatureSpace) that the
    /// engine tracks. They come in as not valid, are in metres in the session's space, and are
    /// checked afterwards.
    fn locate(
        &mut self,
        context: &mut Context<'_>,
        keys: &[u64],
        time: Time,
        locations: &mut [Location],
    ) -> Result<()> {
        Ok(())
    }

    /// The session was destroyed, and its services with it: the place to drop what awaits them.
    fn session_ended(&mut self) {}
}

/// Each feature's `Arc<T>`, by the id of `T`.
pub(crate) type Apis = Vec<(TypeId, Box<dyn Any + Send + Sync>)>;

/// Declares our features that have an API of their own, each with the path to it.
macro_rules! with_apis {
    ($($name:ident: $feature:ty, $api:ident in $($path:tt).+;)*) => {
        /// They are fields, so that an idle one costs no call. Each is `None` once a user's has its API.
        #[derive(Default)]
        struct WithApis {
            $($name: Option<$feature>,)*
        }

        impl WithApis {
            fn new(apis: &mut Apis) -> Self {
                $(
                    let $name = <$feature>::default();
                    let api: Arc<dyn $api> = $name.$($path).+.clone();
                    apis.push((TypeId::of::<dyn $api>(), Box::new(api)));
                )*
                Self { $($name: Some($name),)* }
            }

            fn remove(&mut self, api: TypeId) {
                $(self.$name.take_if(|_| api == TypeId::of::<dyn $api>());)*
            }

            #[inline(always)]
            fn for_each(&mut self, mut visit: impl FnMut(TypeId, &mut dyn Feature)) {
                $(if let Some(feature) = &mut self.$name {
                    visit(TypeId::of::<dyn $api>(), feature);
                })*
            }
        }
    };
}

with_apis! {
    models: models::Models, XRModels in api;
    anchors: anchors::Anchors, XRAnchors in api;
    room: room::RoomTracking, XRRoom in sampler.switch;
    body: body::BodyTracking, XRBody in sampler.switch;
}

/// Every feature of a system. Those that the interface's own methods or the runtime's events reach
/// are fields.
#[derive(Default)]
pub(crate) struct Features {
    pub(crate) color_space: Primaries,
    pub(crate) performance: PerformanceLevels,
    pub(crate) refresh_rate: RefreshRate,
    pub(crate) passthrough: Passthrough,
    pub(crate) health: health::Health,
    with_apis: WithApis,
    added: Vec<(TypeId, Box<dyn Feature>)>,
    start_is_due: bool,
}

impl Features {
    /// Adds our features that have an API of their own, and returns those.
    pub(crate) fn add_built_in(&mut self) -> Apis {
        let health: Arc<dyn XRHealth> = Arc::new(self.health.api());
        let mut apis: Apis = vec![(TypeId::of::<dyn XRHealth>(), Box::new(health))];
        self.with_apis = WithApis::new(&mut apis);
        apis
    }

    pub(crate) fn add(&mut self, api: TypeId, feature: Box<dyn Feature>) {
        self.with_apis.remove(api);
        self.added.retain(|(other, _)| *other != api);
        self.added.push((api, feature));
    }

    pub(crate) fn session_begun(&mut self) {
        self.start_is_due = true;
    }

    pub(crate) fn session_ended(&mut self) {
        self.start_is_due = false;
        self.for_each(|feature| feature.session_ended());
    }

    pub(crate) fn poll(&mut self, context: &mut Context<'_>) {
        self.run(context, |feature, context| feature.poll(context));
    }

    pub(crate) fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) {
        frame.clear_data();
        self.run(context, |feature, context| feature.sample(context, frame));
    }

    pub(crate) fn locate(
        &mut self,
        context: &mut Context<'_>,
        (api, keys): (TypeId, &[u64]),
        time: Time,
        locations: &mut [Location],
    ) {
        self.start_if_due(context);
        let mut locate = |other, feature: &mut dyn Feature| {
            if other == api {
                let result = feature.locate(context, keys, time, locations);
                context.report(result);
            }
        };
        self.with_apis.for_each(&mut locate);
        self.added.iter_mut().for_each(|(api, feature)| locate(*api, feature.as_mut()));
    }

    #[inline]
    fn run(
        &mut self,
        context: &mut Context<'_>,
        mut hook: impl FnMut(&mut dyn Feature, &mut Context<'_>) -> Result<()>,
    ) {
        self.start_if_due(context);
        self.for_each(|feature| {
            let result = hook(feature, context);
            context.report(result);
        });
    }

    #[inline]
    fn start_if_due(&mut self, context: &mut Context<'_>) {
        if self.start_is_due && context.is_running() {
            self.start(context);
        }
        context.awaits_start = self.start_is_due;
    }

    #[cold]
    fn start(&mut self, context: &mut Context<'_>) {
        self.start_is_due = false;
        self.for_each(|feature| {
            let result = feature.start(context);
            context.report(result);
        });
    }

    // Inlined, so that the calls to ours are direct and their empty hooks vanish.
    #[inline(always)]
    fn for_each(&mut self, mut visit: impl FnMut(&mut dyn Feature)) {
        visit(&mut self.color_space);
        visit(&mut self.performance);
        visit(&mut self.refresh_rate);
        visit(&mut self.passthrough);
        visit(&mut self.health);
        self.with_apis.for_each(
            #[inline(always)]
            |_, feature| visit(feature),
        );
        self.added.iter_mut().for_each(|(_, feature)| visit(feature.as_mut()));
    }
}
