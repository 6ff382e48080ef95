use crate::{Error, Result, ResultCode};
use std::sync::mpsc;

/// The result of a request that the runtime answers later. Ask it once a frame.
#[derive(Debug)]
#[must_use = "the result is lost with it"]
#[doc(alias = "XrFutureEXT")]
pub struct Pending<T>(parking_lot::Mutex<Option<mpsc::Receiver<Result<T>>>>);

/// The answering side of a [`Pending`]. Dropping it answers [`ResultCode::SessionLost`].
#[derive(Debug)]
pub struct Completer<T>(mpsc::SyncSender<Result<T>>);

impl<T> Pending<T> {
    /// For implementations: a request that has no answer yet.
    pub fn new() -> (Completer<T>, Self) {
        let (answer, result) = mpsc::sync_channel(1);
        (Completer(answer), Self(Some(result).into()))
    }

    /// The result, once: before it has come, and after it was taken, there is `None`.
    pub fn take(&mut self) -> Option<Result<T>> {
        let waiting = self.0.get_mut();
        let result = match waiting.as_ref()?.try_recv() {
            Ok(result) => result,
            Err(mpsc::TryRecvError::Empty) => return None,
            Err(mpsc::TryRecvError::Disconnected) => {
                Err(Error::new(ResultCode::SessionLost, "the session ended before it answered"))
            }
        };
        *waiting = None;
        Some(result)
    }
}

impl<T> Completer<T> {
    /// Answers the request. A value that nobody awaits comes back, to be destroyed.
    pub fn complete(self, result: Result<T>) -> Option<T> {
        self.0.send(result).err()?.0.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_taken_once() {
        let (completer, mut pending) = Pending::new();
        assert_eq!(pending.take(), None);
        assert_eq!(completer.complete(Ok(7)), None);
        assert_eq!([pending.take(), pending.take()], [Some(Ok(7)), None]);
    }

    #[test]
    fn each_side_learns_that_the_other_has_gone() {
        let (completer, _) = Pending::new();
        assert_eq!(completer.complete(Ok(7)), Some(7));
        let (_, mut pending) = Pending::<u8>::new();
        assert_eq!(ResultCode::of(&pending.take().unwrap()), ResultCode::SessionLost);
    }
}
