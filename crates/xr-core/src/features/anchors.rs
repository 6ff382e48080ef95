use super::{
    Context, Feature,
    switch::{Retry, Switch},
};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    task::Poll,
};
use xr_interface::{
    Anchor, AnchorUuid, Availability, Error, FrameId, FrameState, Location, Pending, Pose, Result,
    ResultCode, Time, XRAnchors, provider::Completer,
};

/// A session's anchors, each under the key of its [`Anchor`].
pub trait AnchorService: Send {
    /// Takes an operation as far as it goes without waiting. It is called again on each frame
    /// until it is ready or fails. `progress` is the operation's own, and starts as `None`.
    ///
    /// Persisting gives an id. [`ResultCode::NotReady`] from loading has it tried again later.
    fn advance(
        &mut self,
        operation: AnchorOperation,
        progress: &mut Option<u64>,
        now: Time,
    ) -> Result<Poll<Option<AnchorUuid>>>;

    /// Fills the location of each of `keys` that is tracked.
    fn locate(&mut self, keys: &[u64], time: Time, locations: &mut [Location]) -> Result<()>;
}

/// Something to do with an anchor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AnchorOperation {
    /// Make this key's anchor at a pose in the session's space, as of a time.
    Create(u64, Pose, Time),
    /// Make this key's anchor from a persisted one.
    Load(u64, AnchorUuid),
    /// Persist this key's anchor.
    Persist(u64),
    /// Forget a persisted anchor.
    Erase(AnchorUuid),
    /// Stop tracking this key's anchor.
    Destroy(u64),
}

/// Who awaits an operation.
enum Caller {
    Anchor(Completer<Anchor>),
    Uuid(Completer<AnchorUuid>),
    Done(Completer<()>),
    Nobody,
}

struct Request {
    operation: AnchorOperation,
    caller: Caller,
    /// The frame that a pose is from.
    frame: Option<FrameId>,
    progress: Option<u64>,
    retry: Retry,
}

impl Request {
    fn new(operation: AnchorOperation, caller: Caller) -> Self {
        Self { operation, caller, frame: None, progress: None, retry: Retry::default() }
    }
}

#[derive(Default)]
pub(super) struct Api {
    /// On while there are new requests.
    switch: Switch,
    requests: Mutex<Vec<Request>>,
    last_key: AtomicU64,
}

impl Api {
    fn new_key(&self) -> u64 {
        self.last_key.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn push(&self, request: Request) {
        let mut requests = self.requests.lock();
        requests.push(request);
        self.switch.set(true);
    }

    fn ask<T>(&self, operation: AnchorOperation, caller: fn(Completer<T>) -> Caller) -> Pending<T> {
        let (completer, pending) = Pending::new();
        self.push(Request::new(operation, caller(completer)));
        pending
    }
}

impl XRAnchors for Api {
    fn availability(&self) -> Availability {
        self.switch.availability()
    }

    fn create(&self, frame: &FrameState, pose: Pose) -> Pending<Anchor> {
        let (completer, pending) = Pending::new();
        match crate::system::unit_pose("creating an anchor", pose) {
            Ok(pose) => {
                let pose = frame.runtime_origin.to_tracking(pose);
                let create = AnchorOperation::Create(self.new_key(), pose, frame.display_time);
                let request = Request::new(create, Caller::Anchor(completer));
                self.push(Request { frame: Some(frame.id), ..request });
            }
            Err(error) => drop(completer.complete(Err(error))),
        }
        pending
    }

    fn persist(&self, anchor: Anchor) -> Pending<AnchorUuid> {
        self.ask(AnchorOperation::Persist(anchor.key()), Caller::Uuid)
    }

    fn load(&self, uuid: AnchorUuid) -> Pending<Anchor> {
        self.ask(AnchorOperation::Load(self.new_key(), uuid), Caller::Anchor)
    }

    fn erase(&self, uuid: AnchorUuid) -> Pending<()> {
        self.ask(AnchorOperation::Erase(uuid), Caller::Done)
    }

    fn destroy(&self, anchor: Anchor) {
        self.push(Request::new(AnchorOperation::Destroy(anchor.key()), Caller::Nobody));
    }
}

#[derive(Default)]
pub(super) struct Anchors {
    pub(super) api: Arc<Api>,
    requests: Vec<Request>,
    /// The anchors of this session.
    live: Vec<u64>,
    /// The anchors that each later session loads again.
    persisted: Vec<(u64, AnchorUuid)>,
    first_frame: Option<FrameId>,
}

impl Anchors {
    #[inline(never)]
    fn advance(&mut self, context: &mut Context<'_>, now: Time) -> Result<()> {
        {
            let mut new = self.api.requests.lock();
            self.api.switch.set(false);
            self.requests.append(&mut new);
        }
        let mut index = 0;
        while let Some(request) = self.requests.get_mut(index) {
            if !request.retry.is_due() {
                index += 1;
                continue;
            }
            let result = self.try_once(index, context, now);
            let request = &mut self.requests[index];
            let is_reload = matches!(
                (request.operation, &request.caller),
                (AnchorOperation::Load(..), Caller::Nobody)
            );
            match result {
                Ok(Poll::Pending) => index += 1,
                Ok(Poll::Ready(uuid)) => self.finish(index, Ok(uuid)),
                Err(error) => match error.code() {
                    ResultCode::SessionLost | ResultCode::InstanceLost => return Err(error),
                    code if code == ResultCode::NotReady
                        || is_reload && code != ResultCode::NotFound =>
                    {
                        request.progress = None;
                        request.retry.failed();
                        index += 1;
                    }
                    _ => self.finish(index, Err(error)),
                },
            }
        }
        Ok(())
    }

    fn try_once(
        &mut self,
        index: usize,
        context: &mut Context<'_>,
        now: Time,
    ) -> Result<Poll<Option<AnchorUuid>>> {
        let request = &mut self.requests[index];
        let service = context.service::<dyn AnchorService>();
        let service = service.ok_or_else(|| Error::unimplemented("anchors"))?;
        match request.operation {
            AnchorOperation::Create(..) if request.frame < self.first_frame => {
                return Err(Error::new(ResultCode::Stale, "the pose is from an earlier session"));
            }
            AnchorOperation::Persist(key) if !self.live.contains(&key) => {
                let known = self.persisted.iter().find(|(other, _)| *other == key);
                return known.map(|(_, uuid)| Poll::Ready(Some(*uuid))).ok_or_else(|| {
                    Error::new(ResultCode::Stale, "the anchor was destroyed, or its session lost")
                });
            }
            _ => {}
        }
        let result = service.advance(request.operation, &mut request.progress, now);
        // The others may fail for lack of persistence alone.
        let is_create = matches!(request.operation, AnchorOperation::Create(..));
        if is_create || ResultCode::of(&result) == ResultCode::PermissionDenied {
            self.api.switch.note(&result);
        }
        result
    }

    fn finish(&mut self, index: usize, result: Result<Option<AnchorUuid>>) {
        let Request { operation, caller, .. } = self.requests.remove(index);
        let mut anchor = Anchor::new(0);
        match (operation, &result) {
            (AnchorOperation::Create(key, ..), Ok(_)) => {
                self.live.push(key);
                anchor = Anchor::new(key);
            }
            (AnchorOperation::Load(key, uuid), Ok(_)) => {
                self.live.push(key);
                self.remember(key, uuid);
                anchor = Anchor::new(key);
            }
            (AnchorOperation::Persist(key), &Ok(Some(uuid))) if self.live.contains(&key) => {
                self.remember(key, uuid);
            }
            (AnchorOperation::Erase(uuid), Ok(_)) => self.persisted.retain(|it| it.1 != uuid),
            (AnchorOperation::Destroy(key), _) | (AnchorOperation::Load(key, _), Err(_)) => {
                self.live.retain(|other| *other != key);
                self.persisted.retain(|it| it.0 != key);
                // It may be on its way back from a lost session.
                self.requests.retain(
                    |it| !matches!(it.operation, AnchorOperation::Load(other, _) if other == key),
                );
            }
            _ => {}
        }
        match caller {
            Caller::Anchor(completer) => {
                if let Some(unwanted) = completer.complete(result.map(|_| anchor)) {
                    self.api.destroy(unwanted);
                }
            }
            Caller::Uuid(completer) => {
                let no_id = || Error::new(ResultCode::Fail, "the anchor was given no id");
                completer.complete(result.and_then(|uuid| uuid.ok_or_else(no_id)));
            }
            Caller::Done(completer) => drop(completer.complete(result.map(drop))),
            Caller::Nobody => {}
        }
    }

    fn remember(&mut self, key: u64, uuid: AnchorUuid) {
        if !self.persisted.contains(&(key, uuid)) {
            self.persisted.push((key, uuid));
        }
    }
}

impl Feature for Anchors {
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.api.switch.start::<dyn AnchorService>(context);
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        self.first_frame.get_or_insert(frame.id);
        if self.requests.is_empty() && !self.api.switch.is_wanted() {
            return Ok(());
        }
        self.advance(context, frame.display_time)
    }

    fn locate(
        &mut self,
        context: &mut Context<'_>,
        keys: &[u64],
        time: Time,
        locations: &mut [Location],
    ) -> Result<()> {
        let service = context.service::<dyn AnchorService>();
        service.map_or(Ok(()), |service| service.locate(keys, time, locations))
    }

    fn session_ended(&mut self) {
        self.first_frame = None;
        self.live.clear();
        // What names a persisted anchor by its id can start again. Creating cannot.
        self.requests.retain(|request| match request.operation {
            AnchorOperation::Create(..) => false,
            AnchorOperation::Load(..) => !matches!(request.caller, Caller::Nobody),
            _ => true,
        });
        self.requests.iter_mut().for_each(|request| request.progress = None);
        let reload = |&(key, uuid)| Request::new(AnchorOperation::Load(key, uuid), Caller::Nobody);
        self.requests.extend(self.persisted.iter().map(reload));
    }
}
