//! `XR_EXT_future`. A future is ready when it is polled for the third time.

use std::any::Any;

use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_EXT_future", 2);

typed! { FutureCancelInfoEXT FuturePollInfoEXT FuturePollResultEXT }

struct Future {
    id: u64,
    /// The handle that it was started on.
    owner: u64,
    polls_left: u8,
    work: Box<dyn Any + Send>,
}

/// In the session, since every call that starts one is made on it or on a child of it.
#[derive(Default)]
struct Futures(Vec<Future>);

impl Stored for Futures {}

impl State {
    pub(super) fn start_future(
        &mut self,
        owner: impl Handle,
        work: impl Any + Send,
        mut out: Out<xr::FutureEXT>,
    ) -> Outcome {
        let (out, id) = (out.place()?, crate::slots::new_handle(self.slot));
        let future = Future { id, owner: owner.into_raw(), polls_left: 3, work: Box::new(work) };
        self.session_mut()?.storage.get_or_default::<Futures>().0.push(future);
        *out = xr::FutureEXT::from_raw(id);
        SUCCESS
    }

    fn future(&mut self, future: xr::FutureEXT) -> Checked<(&mut Vec<Future>, usize)> {
        let all = self.session.as_mut().map(|it| &mut it.storage.get_or_default::<Futures>().0);
        let found = all.and_then(|all| {
            let index = all.iter().position(|it| it.id == future.into_raw())?;
            Some((all, index))
        });
        found.ok_or_else(|| violation!(ERROR_FUTURE_INVALID_EXT, "{future:?} has ended"))
    }

    /// Ends a future that is ready, and gives what it was started with.
    pub(super) fn finish_future<T: Any>(
        &mut self,
        owner: impl Handle,
        future: xr::FutureEXT,
    ) -> Checked<T> {
        let (all, index) = self.future(future)?;
        let it = &all[index];
        require!(it.owner == owner.into_raw(), ERROR_HANDLE_INVALID, "the future is another's");
        require!(it.work.is::<T>(), ERROR_FUTURE_INVALID_EXT, "the future is of another call");
        if it.polls_left > 0 {
            return Err(XrResult::ERROR_FUTURE_PENDING_EXT.into());
        }
        Ok(*all.swap_remove(index).work.downcast().expect("its type was checked"))
    }
}

pub(in crate::api) fn poll(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::FuturePollInfoEXT>,
    mut out: Out<xr::FuturePollResultEXT>,
) -> Outcome {
    let (out, (all, index)) = (out.get()?, state.future(info.get()?.future)?);
    let left = &mut all[index].polls_left;
    *left = left.saturating_sub(1);
    out.state = if *left == 0 { xr::FutureStateEXT::READY } else { xr::FutureStateEXT::PENDING };
    SUCCESS
}

pub(in crate::api) fn cancel(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::FutureCancelInfoEXT>,
) -> Outcome {
    let (all, index) = state.future(info.get()?.future)?;
    all.swap_remove(index);
    SUCCESS
}
