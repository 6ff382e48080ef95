use xr_interface::Result;

/// Uses that go by before a handle that was refused is asked for again.
const USES_BETWEEN_TRIES: u8 = 64;

/// A handle that is made when first used. A refusal is not repeated on every frame.
#[derive(Clone, Copy)]
pub(crate) enum Retried<T> {
    Made(T),
    DueIn(u8),
}

impl<T: Copy> Retried<T> {
    pub(crate) const NEW: Self = Self::DueIn(0);

    #[inline]
    pub(crate) fn get(&mut self, make: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        match self {
            Self::Made(handle) => return Ok(Some(*handle)),
            Self::DueIn(0) => {}
            Self::DueIn(uses) => {
                *uses -= 1;
                return Ok(None);
            }
        }
        *self = Self::DueIn(USES_BETWEEN_TRIES);
        let made = make()?;
        *self = Self::Made(made);
        Ok(Some(made))
    }
}
