use std::sync::Arc;

/// An engine that keeps more snapshots than this pays an allocation for each further one.
const MAX_POOLED: usize = 32;

/// What frames hand out, reused once the engine has dropped them.
#[derive(Default)]
pub(crate) struct Pool<T> {
    states: Vec<Arc<T>>,
}

impl<T: Default> Pool<T> {
    /// `write` gets a state that still holds some earlier frame.
    pub(crate) fn fill(&mut self, write: impl FnOnce(&mut T)) -> Arc<T> {
        for pooled in &mut self.states {
            if let Some(state) = Arc::get_mut(pooled) {
                write(state);
                return pooled.clone();
            }
        }
        self.grow(write)
    }

    #[cold]
    fn grow(&mut self, write: impl FnOnce(&mut T)) -> Arc<T> {
        let mut state = T::default();
        write(&mut state);
        let state = Arc::new(state);
        if self.states.len() < MAX_POOLED {
            self.states.push(state.clone());
        }
        state
    }
}
