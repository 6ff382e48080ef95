use super::{
    Context, Feature,
    switch::{Sampler, Switch},
};
use crate::tracking::{Pool, checked};
use parking_lot::Mutex;
use std::sync::Arc;
use xr_interface::{
    Availability, DeviceModel, DeviceModels, Error, FrameState, Hand, HandMesh, Pending, Result,
    ResultCode, Time, XRModels, provider::Completer,
};

/// A session's models of devices.
pub trait ModelService: Send {
    /// The models that have been fetched, unchecked, in metres in the session's space. It starts
    /// fetching the rest, and does not wait for them.
    fn models(&mut self, time: Time) -> Result<&[DeviceModel]>;
}

/// A session's meshes of hands.
pub trait HandMeshService: Send {
    /// The mesh of a hand.
    fn mesh(&mut self, hand: Hand) -> Result<HandMesh>;
}

pub(super) struct Api {
    switch: Arc<Switch>,
    has_requests: Switch,
    requests: Mutex<Vec<(Hand, Completer<HandMesh>)>>,
}

impl XRModels for Api {
    fn availability(&self) -> Availability {
        self.switch.availability()
    }

    fn set_tracking(&self, enabled: bool) {
        self.switch.set(enabled);
    }

    fn hand_mesh(&self, hand: Hand) -> Pending<HandMesh> {
        let (completer, pending) = Pending::new();
        self.requests.lock().push((hand, completer));
        self.has_requests.set(true);
        pending
    }
}

pub(super) struct Models {
    pub(super) api: Arc<Api>,
    sampler: Sampler,
    lists: Pool<Vec<DeviceModel>>,
}

impl Default for Models {
    fn default() -> Self {
        let (sampler, has_requests, requests): (Sampler, _, _) = Default::default();
        let api = Arc::new(Api { switch: sampler.switch.clone(), has_requests, requests });
        Self { api, sampler, lists: Pool::default() }
    }
}

impl Models {
    #[cold]
    fn fetch_meshes(&self, context: &mut Context<'_>) -> Result<()> {
        self.api.has_requests.set(false);
        let mut requests = std::mem::take(&mut *self.api.requests.lock());
        while let Some((hand, completer)) = requests.pop() {
            let service = context.service::<dyn HandMeshService>();
            let service = service.ok_or_else(|| Error::unimplemented("hand meshes"));
            match service.and_then(|service| service.mesh(hand)) {
                Err(loss)
                    if matches!(
                        loss.code(),
                        ResultCode::SessionLost | ResultCode::InstanceLost
                    ) =>
                {
                    // The next session can answer them.
                    self.api
                        .requests
                        .lock()
                        .extend(requests.into_iter().chain([(hand, completer)]));
                    self.api.has_requests.set(true);
                    return Err(loss);
                }
                result => drop(completer.complete(result)),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn locate_models(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let read = |service: &mut (dyn ModelService + 'static)| {
            let models = service.models(frame.display_time)?;
            let list = self.lists.fill(|list| {
                models.clone_into(list);
                for model in list {
                    model.location = model.location.map(checked).map(|mut location| {
                        (location.linear_velocity, location.angular_velocity) = (None, None);
                        location.pose = frame.runtime_origin.to_world(location.pose);
                        location
                    });
                    model.nodes.iter_mut().for_each(|node| *node = node.filter(|it| it.is_sound()));
                }
            });
            frame.set_data(DeviceModels::new(list));
            Ok(())
        };
        self.sampler.sample(context, read, |_| Ok(())).map(drop)
    }
}

impl Feature for Models {
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.api.switch.start::<dyn ModelService>(context);
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        if self.api.has_requests.is_wanted() {
            self.fetch_meshes(context)?;
        }
        // Without focus the runtime draws the controllers itself.
        if self.sampler.is_idle() || !frame.focused {
            return Ok(());
        }
        self.locate_models(context, frame)
    }
}
