use super::{ActionPlan, ActionTable, action_table::magnitude_squared, gestures::Gestures};
use crate::{
    backend::{ActionSource, Input, Session},
    lifecycle::Shared,
};
use xr_interface::{ActionId, ActionKind, ActionValue, Location, Result};

/// One value to fetch on every frame.
struct Read {
    source: ActionSource,
    slot: usize,
    /// The slot of the same action for all users, which is worked out here and not fetched.
    combined: Option<usize>,
}

/// A session's committed actions.
pub(crate) struct ActionReader {
    /// `None` when there are no sets: a runtime refuses to attach none.
    pub(crate) input: Option<Box<dyn Input>>,
    sources: Vec<Option<ActionSource>>,
    reads: Vec<Read>,
    values: Vec<Option<ActionValue>>,
    pub(super) gestures: Gestures,
    /// As of the last sync in which a hand stood in.
    active_sets: Vec<bool>,
    synced: bool,
    values_changed: bool,
    /// The table may still show edges, which last one frame.
    changed_last_frame: bool,
    failed_last_frame: bool,
}

impl ActionReader {
    pub(crate) fn new(
        session: &dyn Session,
        ActionPlan { map, sources }: ActionPlan,
    ) -> Result<Self> {
        let input = (!map.sets.is_empty()).then(|| session.create_input(&map)).transpose()?;
        let read = |(slot, source): (usize, &Option<ActionSource>)| {
            let source = (*source)?;
            let action = &map.sets[source.set].actions[source.action];
            let has_value = !matches!(action.kind, ActionKind::Pose | ActionKind::Haptic);
            let whole = Some(ActionSource { user: None, ..source });
            let combined =
                source.user.and_then(|_| sources.iter().position(|&other| other == whole));
            (has_value && (source.user.is_some() || action.users.is_empty())).then_some(Read {
                source,
                slot,
                combined,
            })
        };
        let reads = sources.iter().enumerate().filter_map(read).collect();
        let values = vec![None; sources.len()];
        let dropped = input.as_ref().map(|input| input.dropped_bindings()).unwrap_or_default();
        Ok(Self {
            gestures: Gestures::new(&map, sources.iter().flatten().copied(), &dropped),
            input,
            sources,
            reads,
            values,
            active_sets: vec![false; map.sets.len()],
            synced: false,
            // The table holds the last session's values.
            values_changed: true,
            changed_last_frame: false,
            failed_last_frame: false,
        })
    }

    pub(crate) fn source(&self, action: ActionId) -> Option<ActionSource> {
        self.sources.get(action.index()).copied().flatten()
    }

    /// Samples input into `table`, and says whether the engine has focus.
    pub(super) fn update(
        &mut self,
        table: &mut ActionTable,
        focused: bool,
        shared: &Shared,
    ) -> bool {
        let active_sets = &table.active_sets()[..self.active_sets.len()];
        let has_focus = match shared.optional_call(self.fetch(active_sets, focused)) {
            Ok(has_focus) => {
                self.failed_last_frame = false;
                has_focus
            }
            Err(_) => {
                // One failure keeps the values, so that nothing held is dropped. More must not
                // leave a button stuck.
                if std::mem::replace(&mut self.failed_last_frame, true) {
                    self.clear();
                }
                focused
            }
        };
        let changed = std::mem::take(&mut self.values_changed);
        if changed {
            self.combine_users();
            table.advance(&self.values);
            table.inherit_presses(
                self.reads.iter().filter_map(|read| Some((read.slot, read.combined?))),
            );
        } else if self.changed_last_frame {
            table.advance(&self.values);
        }
        self.changed_last_frame = changed;
        has_focus
    }

    pub(super) fn is_pose_active(&mut self, source: ActionSource, shared: &Shared) -> bool {
        let input = self.input.as_mut().filter(|_| self.synced);
        input.is_some_and(|input| matches!(shared.optional_call(input.read(source)), Ok(Some(_))))
    }

    /// Where a bare hand puts a pose action that the runtime does not locate.
    pub(super) fn gesture_location(&self, source: ActionSource) -> Location {
        let is_active = self.synced && self.active_sets[source.set];
        is_active.then(|| self.gestures.location(source)).flatten().unwrap_or_default()
    }

    fn fetch(&mut self, active_sets: &[bool], focused: bool) -> Result<bool> {
        // With no active set too, since Virtual Desktop ends a vibration only in a sync.
        let Some(input) = self.input.as_mut().filter(|_| focused) else {
            self.clear();
            return Ok(focused);
        };
        if !input.sync(active_sets)? {
            self.clear();
            return Ok(false);
        }
        self.synced = true;
        let sees_a_hand = self.gestures.sees_a_hand();
        if sees_a_hand {
            self.active_sets.copy_from_slice(active_sets);
        }
        for read in &self.reads {
            let mut value = None;
            if active_sets[read.source.set] {
                // Matched where it lies: moving a result that was just written stalls the CPU.
                match input.read(read.source) {
                    Ok(Some(read)) => value = Some(read),
                    Ok(None) if sees_a_hand => value = self.gestures.value(read.source),
                    Ok(None) => {}
                    Err(error) => return Err(error),
                }
            }
            if self.values[read.slot] != value {
                self.values[read.slot] = value.filter(|&it| magnitude_squared(it).is_finite());
                self.values_changed = true;
            }
        }
        Ok(true)
    }

    fn combine_users(&mut self) {
        for combined in self.reads.iter().filter_map(|read| read.combined) {
            self.values[combined] = None;
        }
        for read in &self.reads {
            if let (Some(combined), Some(value)) = (read.combined, self.values[read.slot])
                && self.values[combined]
                    .is_none_or(|best| magnitude_squared(value) > magnitude_squared(best))
            {
                self.values[combined] = Some(value);
            }
        }
    }

    fn clear(&mut self) {
        self.synced = false;
        self.values.fill(None);
        self.values_changed = true;
    }
}
