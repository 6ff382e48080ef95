use super::FrameKey;
use parking_lot::Mutex;
use std::collections::VecDeque;

/// Carries something of each frame, such as its token or its snapshot, from one thread to another
/// by [`FrameKey`]. A key gives what was put under it or nothing, never another frame's. It holds
/// eight values; one more drops the oldest.
///
/// See [`FrameKeys`](crate::FrameKeys) for an example.
#[derive(Debug)]
pub struct FrameHandOver<T>(Mutex<Held<T>>);

#[derive(Debug)]
struct Held<T> {
    /// Oldest first.
    values: VecDeque<(FrameKey, T)>,
    latest: Option<FrameKey>,
}

impl<T> FrameHandOver<T> {
    const CAPACITY: usize = 8;

    /// Whether `key` is later than every key so far. A host that meets a frame several times asks
    /// this before it waits for a new one.
    pub fn is_new(&self, key: FrameKey) -> bool {
        Some(key) > self.0.lock().latest
    }

    /// Holds `value` under a key that [is new](Self::is_new), or else gives it back.
    pub fn put(&self, key: FrameKey, value: T) -> Result<(), T> {
        let mut held = self.0.lock();
        if Some(key) <= held.latest {
            return Err(value);
        }
        if held.values.len() == Self::CAPACITY {
            held.values.pop_front();
        }
        held.values.push_back((key, value));
        held.latest = Some(key);
        Ok(())
    }

    /// Takes what is held under `key`. Older values are dropped even if there is none, which
    /// skips the frames whose tokens they are.
    pub fn take(&self, key: FrameKey) -> Option<T> {
        let values = &mut self.0.lock().values;
        values.retain(|(held, _)| *held >= key);
        values.pop_front_if(|(held, _)| *held == key).map(|(_, value)| value)
    }

    /// A copy of what is held under `key`, for a frame that is read several times.
    pub fn get(&self, key: FrameKey) -> Option<T>
    where
        T: Clone,
    {
        let held = self.0.lock();
        held.values.iter().find(|(held, _)| *held == key).map(|(_, value)| value.clone())
    }
}

impl<T> Default for FrameHandOver<T> {
    fn default() -> Self {
        Self(Mutex::new(Held { values: VecDeque::with_capacity(Self::CAPACITY), latest: None }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(keys: impl IntoIterator<Item = u64>) -> FrameHandOver<u64> {
        let frames = FrameHandOver::default();
        keys.into_iter().for_each(|key| frames.put(FrameKey(key), key).unwrap());
        frames
    }

    #[test]
    fn a_key_whose_value_was_pushed_out_gives_nothing() {
        let frames = holding(0..9);
        assert_eq!([0, 1, 8].map(|key| frames.get(FrameKey(key))), [None, Some(1), Some(8)]);
    }

    #[test]
    fn a_key_is_used_once_even_after_its_value_was_taken() {
        let frames = holding([5]);
        assert_eq!(frames.take(FrameKey(5)), Some(5));
        assert_eq!([4, 5, 6].map(|key| frames.is_new(FrameKey(key))), [false, false, true]);
        assert_eq!(frames.put(FrameKey(5), 99), Err(99));
    }

    #[test]
    fn taking_a_missing_key_drops_the_older_values_and_keeps_the_later() {
        let frames = holding([1, 3]);
        assert_eq!([2, 1, 3].map(|key| frames.take(FrameKey(key))), [None, None, Some(3)]);
    }
}
