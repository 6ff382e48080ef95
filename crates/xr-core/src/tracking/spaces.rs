use super::{TrackedSession, feature_spaces::FeatureSpaces, views::unit_orientation};
use crate::{
    backend::{Session, Space, Target},
    features::Features,
    lifecycle::Shared,
};
use glam::{Quat, Vec3};
use xr_interface::{
    ActionId, Error, FeatureSpace, FrameState, Location, Pose, ReferenceSpace, Result, ResultCode,
    SpaceId, Time, WorldOrigin,
};

/// The floor's height in the local space until it has been measured: a standing user's eyes.
const GUESSED_FLOOR: f32 = -1.6;

/// A session's space, and how its reference spaces stand in for those that it lacks.
pub(crate) struct SpaceLocator {
    pub(crate) space: Box<dyn Space>,
    offered: Vec<ReferenceSpace>,
    base: Resolved,
    floor: f32,
}

/// An offered reference space, perhaps lowered to the emulated floor.
#[derive(Clone, Copy)]
struct Resolved {
    space: ReferenceSpace,
    on_floor: bool,
}

fn resolve(wanted: ReferenceSpace, offered: &[ReferenceSpace]) -> Resolved {
    match wanted {
        ReferenceSpace::Stage if !offered.contains(&wanted) => {
            resolve(ReferenceSpace::LocalFloor, offered)
        }
        ReferenceSpace::LocalFloor if !offered.contains(&wanted) => {
            Resolved { space: ReferenceSpace::Local, on_floor: true }
        }
        space => Resolved { space, on_floor: false },
    }
}

impl SpaceLocator {
    pub(crate) fn new(session: &dyn Session, tracking_space: ReferenceSpace) -> Result<Self> {
        let offered = session.reference_spaces()?;
        let base = resolve(tracking_space, &offered);
        Ok(Self { space: session.create_space(base.space)?, offered, base, floor: GUESSED_FLOOR })
    }

    pub(crate) fn runtime_origin(&self, origin: WorldOrigin) -> WorldOrigin {
        if !self.base.on_floor {
            return origin;
        }
        WorldOrigin { pose: origin.to_world(Pose::at([0.0, -self.floor, 0.0])), ..origin }
    }

    pub(crate) fn tracking_space(&self) -> ReferenceSpace {
        if self.base.on_floor { ReferenceSpace::LocalFloor } else { self.base.space }
    }

    /// A move of the runtime's space, as a move of the tracking space. A floor stays at its height.
    pub(super) fn tracking_shift(&self, mut shift: Pose) -> Pose {
        if self.base.on_floor {
            shift.position[1] = 0.0;
        }
        shift
    }

    pub(crate) fn play_area(&mut self) -> Result<Option<[f32; 2]>> {
        if self.offered.contains(&ReferenceSpace::Stage) {
            self.space.play_area()
        } else {
            Ok(None)
        }
    }

    /// Where a standing user's head is in the runtime's space.
    pub(super) fn guessed_head(&self) -> Pose {
        Pose::at([
            0.0,
            if self.base.space == ReferenceSpace::Local { 0.0 } else { -GUESSED_FLOOR },
            0.0,
        ])
    }

    pub(super) fn is_base(&self, space: ReferenceSpace) -> bool {
        self.base.space == space
    }
}

/// What a space follows, before its offset.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Root {
    Reference(ReferenceSpace),
    Action(ActionId),
    Feature(FeatureSpace),
}

/// Where a root's location comes from in the current session.
#[derive(Clone, Copy)]
enum Lookup {
    Nowhere,
    Base,
    Target(usize),
    Feature(usize),
}

#[derive(Clone, Copy)]
struct Entry {
    id: SpaceId,
    root: Root,
    offset: Option<Pose>,
    lookup: Lookup,
    on_floor: bool,
    /// The root's last good pose, in the runtime's space.
    last_good: Pose,
}

/// The engine's spaces. Offsets are applied here, so the runtime locates each root only once.
#[derive(Default)]
pub(crate) struct SpaceTable {
    entries: Vec<Option<Entry>>,
    spaces_made: u32,
    planned: bool,
    targets: Vec<Target>,
    locations: Vec<Location>,
    of_features: FeatureSpaces,
    constants: Constants,
    /// Where to find the stage and the local space, while the floor is emulated.
    floor_lookups: Option<[Lookup; 2]>,
}

impl SpaceTable {
    pub(crate) fn add_reference(&mut self, space: ReferenceSpace) -> SpaceId {
        self.add(Root::Reference(space), None)
    }

    pub(crate) fn add_action(&mut self, action: ActionId) -> SpaceId {
        self.add(Root::Action(action), None)
    }

    pub(crate) fn add_feature(&mut self, space: FeatureSpace) -> SpaceId {
        self.add(Root::Feature(space), None)
    }

    pub(crate) fn add_offset(&mut self, parent: SpaceId, offset: Pose) -> Result<SpaceId> {
        let parent = self.entry(parent)?;
        Ok(self.add(parent.root, Some(parent.offset.unwrap_or_default() * offset)))
    }

    pub(crate) fn remove(&mut self, id: SpaceId) {
        if self.entry(id).is_ok() {
            self.entries[id.index()] = None;
            self.invalidate_plan();
        }
    }

    pub(super) fn invalidate_plan(&mut self) {
        self.planned = false;
    }

    /// Asks the runtime where every root is. With no time, none is valid.
    pub(crate) fn locate(
        &mut self,
        tracked: &mut TrackedSession,
        features: &mut Features,
        time: Option<Time>,
        shared: &Shared,
    ) {
        if !self.planned {
            self.plan(tracked);
        }
        self.locations.fill(Location::default());
        if let Some(time) = time.filter(|_| !self.targets.is_empty()) {
            let _ = shared.optional_call(tracked.locator.space.locate(
                &self.targets,
                time,
                &mut self.locations,
            ));
        }
        for (target, location) in self.targets.iter().zip(&mut self.locations) {
            // Some runtimes flag a controller as tracked while it is put down, or without focus.
            let believable = match *target {
                Target::Action(source) => {
                    location.orientation_valid && tracked.actions.is_pose_active(source, shared)
                }
                Target::Reference(_) => true,
            };
            if let (false, Target::Action(source)) = (believable, *target) {
                *location = tracked.actions.gesture_location(source);
            }
            if !is_plainly_sound(location) {
                *location = checked(*location);
            }
        }
        if !self.of_features.is_empty() {
            self.of_features.locate(features, tracked, time, shared);
        }
    }

    /// Runs on every frame, since runtimes learn the floor late and recentring moves it.
    pub(super) fn measure_floor(&self, locator: &mut SpaceLocator) {
        let Some([stage, local]) =
            self.floor_lookups.map(|pair| pair.map(|lookup| self.look_up(lookup)))
        else {
            return;
        };
        let floor = stage.pose.position[1] - local.pose.position[1];
        // A floor at eye height is a runtime that has not found it. Even a headset that lies on
        // the floor has its eyes higher than this.
        if stage.position_valid && local.position_valid && floor.abs() > 0.02 {
            locator.floor = floor;
        }
    }

    pub(super) fn write_all(&mut self, locator: &SpaceLocator, frame: &mut FrameState) {
        let (mut entries, origin) = (std::mem::take(&mut self.entries), frame.runtime_origin);
        let is_moved = origin != WorldOrigin::default();
        frame.spaces.resize(entries.len(), None);
        for (slot, entry) in frame.spaces.iter_mut().zip(&mut entries) {
            let Some(entry) = entry else {
                *slot = None;
                continue;
            };
            // Worked on where it lies: moving a value that was just written stalls the CPU.
            let root = self.look_up(entry.lookup);
            let (_, location) = slot.insert((entry.id, *root));
            entry.follow(root, location, locator);
            if is_moved {
                move_to_world(location, origin);
            }
        }
        self.entries = entries;
    }

    /// Replaces the frame's valid locations with newer valid ones, and leaves the rest.
    pub(super) fn rewrite_known(&self, locator: &SpaceLocator, frame: &mut FrameState) {
        for (id, location) in frame.spaces.iter_mut().flatten() {
            if let Ok(later) = self.location(*id, locator, frame.runtime_origin)
                && later.is_valid()
                && location.is_valid()
            {
                *location = later;
            }
        }
    }

    /// One space, as of the last [`locate`](Self::locate).
    pub(crate) fn location(
        &self,
        id: SpaceId,
        locator: &SpaceLocator,
        origin: WorldOrigin,
    ) -> Result<Location> {
        Ok(self.world_location(&mut self.entry(id)?, locator, origin))
    }

    /// Each root once, in the tracking space, as of the last [`locate`](Self::locate).
    pub(crate) fn roots(&self, locator: &SpaceLocator) -> Vec<(Root, Location)> {
        let origin = locator.runtime_origin(WorldOrigin::default());
        let mut roots: Vec<(Root, Location)> = Vec::new();
        for entry in self.entries.iter().flatten() {
            if roots.iter().all(|(root, _)| *root != entry.root) {
                let mut bare = Entry { offset: None, ..*entry };
                roots.push((entry.root, self.world_location(&mut bare, locator, origin)));
            }
        }
        roots
    }

    fn add(&mut self, root: Root, offset: Option<Pose>) -> SpaceId {
        let index = self.entries.iter().position(Option::is_none).unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() - 1
        });
        self.spaces_made = self.spaces_made.wrapping_add(1);
        let id = SpaceId::new(index as u32, self.spaces_made);
        let (lookup, last_good) = (Lookup::Nowhere, Pose::IDENTITY);
        self.entries[index] = Some(Entry { id, root, offset, lookup, on_floor: false, last_good });
        self.invalidate_plan();
        id
    }

    fn entry(&self, id: SpaceId) -> Result<Entry> {
        let entry = self.entries.get(id.index()).copied().flatten().filter(|entry| entry.id == id);
        entry.ok_or_else(|| Error::new(ResultCode::Stale, format!("{id:?} has been destroyed")))
    }

    #[cold]
    fn plan(&mut self, tracked: &TrackedSession) {
        self.of_features =
            FeatureSpaces::new(self.entries.iter().flatten().filter_map(
                |entry| match entry.root {
                    Root::Feature(space) => Some(space),
                    _ => None,
                },
            ));
        let locator = &tracked.locator;
        let targets = &mut self.targets;
        targets.clear();
        let mut lookup = |target| match target {
            Target::Reference(space) if locator.is_base(space) => Lookup::Base,
            _ => Lookup::Target(targets.iter().position(|&known| known == target).unwrap_or_else(
                || {
                    targets.push(target);
                    targets.len() - 1
                },
            )),
        };
        let mut needs_floor = locator.base.on_floor;
        for entry in self.entries.iter_mut().flatten() {
            (entry.lookup, entry.on_floor) = match entry.root {
                Root::Reference(space) => {
                    let resolved = resolve(space, &locator.offered);
                    (lookup(Target::Reference(resolved.space)), resolved.on_floor)
                }
                Root::Action(action) => {
                    let source = tracked.actions.source(action);
                    (source.map_or(Lookup::Nowhere, |source| lookup(Target::Action(source))), false)
                }
                Root::Feature(space) => {
                    (self.of_features.index(space).map_or(Lookup::Nowhere, Lookup::Feature), false)
                }
            };
            needs_floor |= entry.on_floor;
            if entry.root == Root::Reference(ReferenceSpace::View)
                && entry.last_good == Pose::IDENTITY
            {
                entry.last_good = locator.guessed_head();
            }
        }
        self.floor_lookups = (needs_floor && locator.offered.contains(&ReferenceSpace::Stage))
            .then(|| {
                [ReferenceSpace::Stage, ReferenceSpace::Local]
                    .map(|space| lookup(Target::Reference(space)))
            });
        self.locations.resize(self.targets.len(), Location::default());
        self.planned = true;
    }

    #[inline]
    fn look_up(&self, lookup: Lookup) -> &Location {
        match lookup {
            Lookup::Nowhere => &self.constants.nowhere,
            Lookup::Base => &self.constants.base,
            Lookup::Target(index) => &self.locations[index],
            Lookup::Feature(index) => self.of_features.location(index),
        }
    }

    fn world_location(
        &self,
        entry: &mut Entry,
        locator: &SpaceLocator,
        origin: WorldOrigin,
    ) -> Location {
        let root = self.look_up(entry.lookup);
        let mut location = *root;
        entry.follow(root, &mut location, locator);
        if origin != WorldOrigin::default() {
            move_to_world(&mut location, origin);
        }
        location
    }
}

impl Entry {
    /// Turns `location`, which is a copy of `root`, into its own, in the runtime's space.
    #[inline]
    fn follow(&mut self, root: &Location, location: &mut Location, locator: &SpaceLocator) {
        if root.position_valid {
            self.last_good.position = root.pose.position;
        } else {
            location.pose.position = self.last_good.position;
        }
        if root.orientation_valid {
            self.last_good.orientation = root.pose.orientation;
        } else {
            location.pose.orientation = self.last_good.orientation;
        }
        if self.on_floor {
            location.pose.position[1] += locator.floor;
        }
        if let Some(offset) = self.offset {
            let arm = Vec3::from(location.pose.rotate(offset.position));
            let swing =
                location.angular_velocity.map_or(Vec3::ZERO, |spin| Vec3::from(spin).cross(arm));
            location.linear_velocity =
                location.linear_velocity.map(|linear| (Vec3::from(linear) + swing).into());
            location.pose = location.pose * offset;
        }
    }
}

/// The locations that need no locating.
struct Constants {
    nowhere: Location,
    base: Location,
}

impl Default for Constants {
    fn default() -> Self {
        let mut base = Location::tracked_at(Pose::IDENTITY);
        (base.linear_velocity, base.angular_velocity) = (Some([0.0; 3]), Some([0.0; 3]));
        Self { nowhere: Location::default(), base }
    }
}

#[inline(never)]
fn move_to_world(location: &mut Location, origin: WorldOrigin) {
    location.pose = origin.to_world(location.pose);
    location.linear_velocity = location
        .linear_velocity
        .map(|linear| origin.pose.rotate(linear).map(|axis| axis * origin.scale));
    location.angular_velocity = location.angular_velocity.map(|spin| origin.pose.rotate(spin));
}

/// Whether [`checked`] has nothing to change. A sum is finite only if all its terms are.
#[inline]
fn is_plainly_sound(location: &Location) -> bool {
    let sum = |vector: &[f32; 3]| vector[0] + vector[1] + vector[2];
    let velocities = location.linear_velocity.as_ref().map_or(0.0, sum)
        + location.angular_velocity.as_ref().map_or(0.0, sum);
    location.is_valid()
        && Quat::from_array(location.pose.orientation).is_normalized()
        && (sum(&location.pose.position) + velocities).is_finite()
}

/// A location with every claim withdrawn that its numbers do not bear out.
#[inline(never)]
pub(crate) fn checked(mut location: Location) -> Location {
    let finite = |vector: &[f32; 3]| Vec3::from(*vector).is_finite();
    let orientation = unit_orientation(location.pose.orientation);
    // One part that is flagged valid and is not shows that the other cannot be trusted either.
    if (location.orientation_valid && orientation.is_none())
        || (location.position_valid && !finite(&location.pose.position))
    {
        return Location::default();
    }
    location.pose.orientation = orientation.unwrap_or(Pose::IDENTITY.orientation);
    location.position_tracked &= location.position_valid;
    location.orientation_tracked &= location.orientation_valid;
    location.linear_velocity = location.linear_velocity.filter(finite);
    location.angular_velocity = location.angular_velocity.filter(finite);
    location
}
