use xr_interface::{
    ActionValue, DroppedBinding, Hand, HandJoints, Location, ReferenceSpace, Result, Time,
    Vibration, View,
};

/// An action of the committed map, by its indices there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActionSource {
    /// The set, in the map.
    pub set: usize,
    /// The action, in the set.
    pub action: usize,
    /// The user, in the action, or all of them.
    pub user: Option<usize>,
}

/// A session's actions.
pub trait Input: Send {
    /// Samples the sets that are `true` in `active_sets`. `false` means that there is no focus.
    fn sync(&mut self, active_sets: &[bool]) -> Result<bool>;

    /// An action's value at the last sync, or `None` if it is not active. A pose's value is zero.
    fn read(&mut self, source: ActionSource) -> Result<Option<ActionValue>>;

    /// Sets one value for each of `sources`, as [`read`](Self::read) would, and says whether any
    /// has changed. Unless `are_new`, they are those of the last call.
    #[doc(hidden)]
    fn read_all(
        &mut self,
        sources: &[ActionSource],
        _are_new: bool,
        values: &mut [Option<ActionValue>],
    ) -> Result<bool> {
        let mut changed = false;
        for (&source, value) in sources.iter().zip(values) {
            let read = self.read(source)?;
            changed |= std::mem::replace(value, read) != read;
        }
        Ok(changed)
    }

    /// Starts a vibration, or with `None` ends it.
    fn vibrate(&mut self, source: ActionSource, vibration: Option<Vibration>) -> Result<()>;

    /// The map's bindings that are not in use.
    fn dropped_bindings(&self) -> Vec<DroppedBinding> {
        Vec::new()
    }

    /// The interaction profile of a user path.
    fn interaction_profile(&mut self, _user: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// The display names of the inputs that an action is bound to.
    fn bound_input_names(&mut self, _source: ActionSource) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The paths of those inputs.
    fn bound_input_paths(&mut self, _source: ActionSource) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// Something to locate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// An offered reference space.
    Reference(ReferenceSpace),
    /// A pose action.
    Action(ActionSource),
}

/// Which parts of the views' poses belong to the time that was asked for. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewTracking {
    /// The positions.
    pub position_valid: bool,
    /// The orientations.
    pub orientation_valid: bool,
}

impl ViewTracking {
    /// The whole of every pose.
    pub const VALID: Self = Self { position_valid: true, orientation_valid: true };
}

/// The space that a session locates everything in. Results are passed on unchecked, in metres.
pub trait Space: Send {
    /// Fills one location for each of `targets`, of which there is at least one. They come
    /// in as not valid, and those that it has filled count even after an error.
    fn locate(&mut self, targets: &[Target], time: Time, locations: &mut [Location]) -> Result<()>;

    /// Fills the pose and the field of view of each of the device's views.
    fn locate_views(&mut self, time: Time, views: &mut [View]) -> Result<ViewTracking>;

    /// A hand's joints, if the hand is seen.
    fn locate_hand(&mut self, _hand: Hand, _time: Time) -> Result<Option<HandJoints>> {
        Ok(None)
    }

    /// The play area's width and depth.
    fn play_area(&mut self) -> Result<Option<[f32; 2]>> {
        Ok(None)
    }
}
