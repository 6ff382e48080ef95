use bevy_ecs::prelude::*;
use xr_interface::{
    Action, ActionMap, ActionType, Actions, Error, Hand, Haptic, Pose, Result, XRSystemInterface,
};

const SET: &str = "standard";
const SIMPLE_CONTROLLER: &str = "/interaction_profiles/khr/simple_controller";

/// Handles to the actions of [`ActionMap::standard`]. The default has none, for running flat.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct StandardControls {
    hands: [HandControls; 2],
    /// The handles of the engine's own map, if it gave one.
    pub custom: Option<Actions>,
}

/// One hand's actions. One is `None` when it was left out, or the engine's own `standard` set lacks it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HandControls {
    /// The pose for holding things.
    pub grip: Option<Action<Pose>>,
    /// The pose for pointing, along -Z.
    pub aim: Option<Action<Pose>>,
    /// The index finger's trigger.
    pub trigger: Option<Action<f32>>,
    /// The grip's trigger or button.
    pub squeeze: Option<Action<f32>>,
    /// The stick, or the trackpad.
    pub thumbstick: Option<Action<[f32; 2]>>,
    /// A or X.
    pub primary: Option<Action<bool>>,
    /// B or Y.
    pub secondary: Option<Action<bool>>,
    /// The menu button.
    pub menu: Option<Action<bool>>,
    /// The motor.
    pub haptic: Option<Action<Haptic>>,
}

impl StandardControls {
    /// Declares the standard actions, with the engine's own map if it has one. Call it before
    /// [`initialize_session`](xr_interface::XRGraphics::initialize_session).
    ///
    /// A set named `standard` in `custom` takes the place of the built-in one. Otherwise the
    /// built-in set is added, bound on the controllers that `custom` binds and on the simple one.
    pub fn declare(xr: &dyn XRSystemInterface, custom: Option<&ActionMap>) -> Result<Self> {
        Self::declare_wanted(xr, custom, ActionMap::standard(), &|_| true)
    }

    /// As [`declare`](Self::declare), with only the named standard actions, such as `"grip"`.
    ///
    /// The runtime updates every declared action on every frame, so leaving out the rest saves time.
    /// A `standard` set of `custom`'s own is declared whole.
    pub fn declare_only(
        xr: &dyn XRSystemInterface,
        custom: Option<&ActionMap>,
        names: &[&str],
    ) -> Result<Self> {
        let mut standard = ActionMap::standard();
        let known: Vec<_> = standard.sets[0].actions.iter().map(|action| &*action.name).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            let known = known.join(", ");
            let message = format!("`{name}` is no standard action; they are {known}");
            return Err(Error::invalid_argument(message));
        }
        let wanted: Wanted<'_> = &|name| names.contains(&name);
        standard.sets[0].actions.retain(|action| wanted(&action.name));
        standard.bindings.retain(|binding| binding.action.split('/').nth(1).is_some_and(wanted));
        Self::declare_wanted(xr, custom, standard, wanted)
    }

    /// Looks the standard actions up in a map that is already declared, with a warning for any
    /// that it lacks.
    pub fn from_actions(actions: &Actions) -> Self {
        Self::look_up(actions, &|_| true)
    }

    fn declare_wanted(
        xr: &dyn XRSystemInterface,
        custom: Option<&ActionMap>,
        standard: ActionMap,
        wanted: Wanted<'_>,
    ) -> Result<Self> {
        let map = match custom {
            Some(custom) => with_standard(custom, standard),
            None => standard,
        };
        let actions = xr.declare_actions(&map)?;
        let mut controls = Self::look_up(&actions, wanted);
        controls.custom = custom.map(|_| actions);
        Ok(controls)
    }

    fn look_up(actions: &Actions, wanted: Wanted<'_>) -> Self {
        let hands = Hand::BOTH.map(|hand| {
            let finder = Finder { actions, hand, wanted };
            HandControls {
                grip: finder.find("grip"),
                aim: finder.find("aim"),
                trigger: finder.find("trigger"),
                squeeze: finder.find("squeeze"),
                thumbstick: finder.find("thumbstick"),
                primary: finder.find("primary"),
                secondary: finder.find("secondary"),
                menu: finder.find("menu"),
                haptic: finder.find("haptic"),
            }
        });
        Self { hands, custom: None }
    }

    /// One hand's actions.
    pub fn hand(&self, hand: Hand) -> &HandControls {
        &self.hands[hand as usize]
    }
}

/// Whether the engine uses the standard action of this name.
type Wanted<'a> = &'a dyn Fn(&str) -> bool;

struct Finder<'a> {
    actions: &'a Actions,
    hand: Hand,
    wanted: Wanted<'a>,
}

impl Finder<'_> {
    fn find<T: ActionType>(&self, name: &str) -> Option<Action<T>> {
        let found = self.actions.get_for(&format!("{SET}/{name}"), self.hand);
        if let (Err(error), true) = (&found, (self.wanted)(name)) {
            log::warn!("{} has no {name}: {error}", self.hand.path());
        }
        found.ok()
    }
}

fn with_standard(custom: &ActionMap, mut standard: ActionMap) -> ActionMap {
    let mut map = custom.clone();
    if custom.sets.iter().any(|set| set.name == SET) {
        return map;
    }
    // A runtime picks one profile for all sets. Offering more than `custom` binds could make it
    // pick one in which the engine's own actions are dead.
    standard.bindings.retain(|ours| {
        ours.profile == SIMPLE_CONTROLLER
            || custom.bindings.iter().any(|theirs| theirs.profile == ours.profile)
    });
    for set in &mut standard.sets {
        while custom.sets.iter().any(|theirs| theirs.label == set.label) {
            set.label.push('+');
        }
    }
    map.sets.append(&mut standard.sets);
    map.bindings.append(&mut standard.bindings);
    map
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;
    use xr_interface::ActionSetDescriptor;

    #[test]
    fn the_standard_set_joins_a_map_only_on_its_controllers() {
        let touch = "/interaction_profiles/oculus/touch_controller";
        let set = ActionSetDescriptor::new("play").with_label("Standard");
        let custom = ActionMap::default().with_set(set).bind(touch, "play/any", ["/any"]);

        let map = with_standard(&custom, ActionMap::standard());

        let profiles: BTreeSet<_> = map.bindings.iter().map(|each| &*each.profile).collect();
        assert_eq!(profiles, BTreeSet::from([SIMPLE_CONTROLLER, touch]));
        assert_eq!(map.sets[1].name, SET);
        assert_ne!(map.sets[0].label, map.sets[1].label);
    }

    #[test]
    fn a_map_with_its_own_standard_set_is_left_alone() {
        let custom = ActionMap::default().with_set(ActionSetDescriptor::new(SET));
        assert_eq!(with_standard(&custom, ActionMap::standard()), custom);
    }
}
