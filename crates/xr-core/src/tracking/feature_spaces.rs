use super::{TrackedSession, spaces::checked};
use crate::{features::Features, lifecycle::Shared};
use xr_interface::{FeatureSpace, Location, Time};

/// The spaces that features locate, sorted so that each feature is asked once.
#[derive(Default)]
pub(super) struct FeatureSpaces {
    spaces: Vec<FeatureSpace>,
    keys: Vec<u64>,
    locations: Vec<Location>,
}

impl FeatureSpaces {
    pub(super) fn new(spaces: impl Iterator<Item = FeatureSpace>) -> Self {
        let mut spaces: Vec<_> = spaces.collect();
        spaces.sort_unstable();
        spaces.dedup();
        let keys = spaces.iter().map(|space| space.key()).collect();
        Self { locations: vec![Location::default(); spaces.len()], keys, spaces }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.spaces.is_empty()
    }

    pub(super) fn index(&self, space: FeatureSpace) -> Option<usize> {
        self.spaces.binary_search(&space).ok()
    }

    pub(super) fn location(&self, index: usize) -> &Location {
        &self.locations[index]
    }

    #[inline(never)]
    pub(super) fn locate(
        &mut self,
        features: &mut Features,
        tracked: &mut TrackedSession,
        time: Option<Time>,
        shared: &Shared,
    ) {
        self.locations.fill(Location::default());
        let Some(time) = time else { return };
        let mut start = 0;
        for own in self.spaces.chunk_by(|a, b| a.api() == b.api()) {
            let range = start..start + own.len();
            start = range.end;
            let spaces = (own[0].api(), &self.keys[range.clone()]);
            features.locate(&mut tracked.context(shared), spaces, time, &mut self.locations[range]);
        }
        self.locations.iter_mut().for_each(|location| *location = checked(*location));
    }
}
