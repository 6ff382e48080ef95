//! What a recording holds and the application or the headset cannot use.

use std::collections::BTreeSet;

use super::Recording;
use crate::state::State;

/// So that a file of nonsense cannot flood the log, or take long to look through.
const MOST_WARNINGS: usize = 32;

impl State {
    pub(super) fn mismatches(&self, recording: &Recording) -> Vec<String> {
        let declared: Vec<_> = self.instance.iter().flat_map(|it| it.declared_actions()).collect();
        let actions = || recording.frames.iter().flat_map(|frame| &frame.actions);
        let recorded: BTreeSet<_> = actions().map(|it| (&it.action, it.user.as_deref())).collect();
        let undeclared = recorded.into_iter().filter_map(|(action, user)| {
            let Some((_, users)) = declared.iter().find(|it| it.0 == *action) else {
                let start: String = action.chars().take(128).collect();
                let nearest = declared.iter().min_by_key(|it| strsim::levenshtein(&it.0, &start));
                let cure = nearest.map(|it| format!("; the nearest is {:?}", it.0));
                return Some(format!(
                    "no action {action:?} is declared{}",
                    cure.unwrap_or_default()
                ));
            };
            let user = user.filter(|user| !users.is_empty() && !users.contains(user))?;
            Some(format!("the action {action:?} is not declared for {user:?}"))
        });
        let mut warnings: Vec<_> = undeclared.take(MOST_WARNINGS).collect();
        warnings.dedup();

        let mut named = BTreeSet::new();
        let beyond =
            actions().filter(|it| it.value != it.bounded_value() && named.insert(&it.action));
        warnings.extend(beyond.take(MOST_WARNINGS).map(|it| {
            format!("the value {:?} of {:?} is held within -1 and 1", it.value, it.action)
        }));

        let has_hands = recording.frames.iter().any(|it| it.hands.iter().any(Option::is_some));
        if has_hands && !self.headset.extensions.iter().any(|it| it == "XR_EXT_hand_tracking") {
            warnings.push("this headset does not track hands, so their joints are left out".into());
        }
        let recorded = recording.frames.iter().map(|frame| frame.views.len()).max().unwrap_or(0);
        let views = self.headset.views.len();
        if recorded > 0 && recorded != views {
            warnings.push(format!("it has {recorded} views, and this headset has {views}"));
        }
        warnings
    }
}
