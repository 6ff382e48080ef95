use super::{
    Context, Feature,
    switch::{Sampler, Switch},
};
use crate::tracking::checked;
use xr_interface::{Availability, BodyJoints, FrameState, Result, Time, XRBody};

/// A session's body tracker.
pub trait BodyService: Send {
    /// Starts tracking if need be, and gives the joints, unchecked, in metres in the session's
    /// space.
    fn locate(&mut self, time: Time) -> Result<Option<BodyJoints>>;

    /// Stops tracking.
    fn stop(&mut self) -> Result<()>;
}

impl XRBody for Switch {
    fn availability(&self) -> Availability {
        self.availability()
    }

    fn set_tracking(&self, enabled: bool) {
        self.set(enabled);
    }
}

#[derive(Default)]
pub(super) struct BodyTracking {
    pub(super) sampler: Sampler,
}

impl Feature for BodyTracking {
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.sampler.switch.start::<dyn BodyService>(context);
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        if self.sampler.is_idle() || !frame.focused {
            return Ok(());
        }
        self.locate_body(context, frame)
    }
}

impl BodyTracking {
    #[inline(never)]
    fn locate_body(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let read = |service: &mut (dyn BodyService + 'static)| service.locate(frame.display_time);
        let Some(mut body) = self.sampler.sample(context, read, BodyService::stop)?.flatten()
        else {
            return Ok(());
        };
        for joint in body.locations_mut() {
            *joint = checked(*joint);
            joint.pose = frame.runtime_origin.to_world(joint.pose);
        }
        if body.locations().iter().any(|joint| joint.position_valid) {
            frame.set_data(body);
        }
        Ok(())
    }
}
