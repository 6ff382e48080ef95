use super::{ActionPlan, ActionTable, action_table::magnitude_squared, gestures::Gestures};
use crate::{
    backend::{ActionSource, Input, Session},
    lifecycle::Shared,
};
use std::hint::cold_path;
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
    /// The sources of those `reads` whose sets are active.
    wanted: Vec<ActionSource>,
    /// What the runtime last said of `wanted`.
    answers: Vec<Option<ActionValue>>,
    values: Vec<Option<ActionValue>>,
    pub(super) gestures: Gestures,
    /// As of the last sync.
    active_sets: Vec<bool>,
    synced: bool,
    /// `values` hold `answers`, and nothing else.
    values_are_answers: bool,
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
        let reads: Vec<_> = sources.iter().enumerate().filter_map(read).collect();
        let values = vec![None; sources.len()];
        let dropped = input.as_ref().map(|input| input.dropped_bindings()).unwrap_or_default();
        Ok(Self {
            gestures: Gestures::new(&map, sources.iter().flatten().copied(), &dropped),
            input,
            sources,
            wanted: Vec::with_capacity(reads.len()),
            answers: Vec::with_capacity(reads.len()),
            reads,
            values,
            active_sets: vec![false; map.sets.len()],
            synced: false,
            values_are_answers: false,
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
        if self.values_changed || self.changed_last_frame {
            self.advance(table);
        }
        has_focus
    }

    #[inline(never)]
    fn advance(&mut self, table: &mut ActionTable) {
        self.changed_last_frame = std::mem::take(&mut self.values_changed);
        if !self.changed_last_frame {
            return table.advance(&self.values);
        }
        self.combine_users();
        table.advance(&self.values);
        table.inherit_presses(
            self.reads.iter().filter_map(|read| Some((read.slot, read.combined?))),
        );
    }

    pub(super) fn is_pose_active(&mut self, source: ActionSource, shared: &Shared) -> bool {
        let input = self.input.as_mut().filter(|_| self.synced);
        input.is_some_and(|input| matches!(shared.optional_call(input.read(source)), Ok(Some(_))))
    }

    /// Where a bare hand puts a pose action that the runtime does not locate.
    #[inline(never)]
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
        let are_new = self.active_sets != active_sets;
        if are_new {
            cold_path();
            self.active_sets.copy_from_slice(active_sets);
            self.wanted.clear();
            let sources = self.reads.iter().map(|read| read.source);
            self.wanted.extend(sources.filter(|source| active_sets[source.set]));
            self.answers.resize(self.wanted.len(), None);
        }
        // A call that fails may have changed some of the answers.
        let were_answers = std::mem::take(&mut self.values_are_answers);
        let changed = input.read_all(&self.wanted, are_new, &mut self.answers)?;
        let sees_a_hand = self.gestures.sees_a_hand();
        if changed || are_new || sees_a_hand || !were_answers {
            self.take_answers();
        }
        self.values_are_answers = !sees_a_hand;
        Ok(true)
    }

    #[inline(never)]
    fn take_answers(&mut self) {
        let (mut answers, sees_a_hand) = (self.answers.iter(), self.gestures.sees_a_hand());
        for read in &self.reads {
            let answer = self.active_sets[read.source.set].then(|| answers.next()).flatten();
            let stand_in = || sees_a_hand.then(|| self.gestures.value(read.source)).flatten();
            let value = answer.and_then(|answer| answer.or_else(stand_in));
            let value = value.filter(|&it| magnitude_squared(it).is_finite());
            self.values_changed |= std::mem::replace(&mut self.values[read.slot], value) != value;
        }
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

    #[cold]
    fn clear(&mut self) {
        (self.synced, self.values_are_answers) = (false, false);
        self.values.fill(None);
        self.values_changed = true;
    }
}
