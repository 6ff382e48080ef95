//! Spaces, and locating things in them.

use xr::{SpaceLocationFlags as Located, SpaceVelocityFlags as Moving};

use super::bindings::Source;
use super::extensions::eye_gaze;
use super::paths::User;
use super::prelude::*;
use crate::headset::MAX_VIEWS;
use crate::pose::xr_vector;
use crate::world::Motion;
use crate::{Call, Device, Pose, Reference, Tracking};

const REFERENCES: [Reference; 4] =
    [Reference::View, Reference::Local, Reference::Stage, Reference::LocalFloor];

pub(crate) struct Space {
    anchor: Anchor,
    offset: Pose,
}

#[derive(Clone, Copy)]
enum Anchor {
    Reference(Reference),
    Action(xr::Action, Option<User>),
    /// What an action was reading when it was destroyed.
    Source(Source),
    Model(xr::RenderModelEXT),
}

impl Space {
    pub(super) fn reference(&self) -> Option<Reference> {
        match self.anchor {
            Anchor::Reference(reference) => Some(reference),
            Anchor::Action(..) | Anchor::Source(_) | Anchor::Model(_) => None,
        }
    }
}

pub(super) fn reference_type(reference: Reference) -> xr::ReferenceSpaceType {
    match reference {
        Reference::View => xr::ReferenceSpaceType::VIEW,
        Reference::Local => xr::ReferenceSpaceType::LOCAL,
        Reference::LocalFloor => xr::ReferenceSpaceType::LOCAL_FLOOR,
        Reference::Stage => xr::ReferenceSpaceType::STAGE,
    }
}

pub(super) fn checked_pose(pose: xr::Posef) -> Checked<Pose> {
    let pose = Pose::from_xr(pose);
    require!(pose.is_valid(), ERROR_POSE_INVALID, "{pose:?} is not finite with a unit quaternion");
    Ok(pose)
}

/// A motion as the application is told it. What is not valid is zero, so that using it shows.
impl Motion {
    pub(super) fn location(self) -> (Located, xr::Posef) {
        let valid = Located::ORIENTATION_VALID | Located::POSITION_VALID;
        let all = valid | Located::ORIENTATION_TRACKED | Located::POSITION_TRACKED;
        match self.tracking {
            Tracking::Tracked => (all, self.pose.to_xr()),
            Tracking::Inferred => (valid, self.pose.to_xr()),
            Tracking::OrientationOnly => (
                Located::ORIENTATION_VALID | Located::ORIENTATION_TRACKED,
                Pose { position: [0.0; 3], ..self.pose }.to_xr(),
            ),
            Tracking::Lost => (Located::EMPTY, xr::Posef::default()),
            Tracking::Garbage { pose, claims_valid } => {
                (if claims_valid { all } else { Located::EMPTY }, pose.to_xr())
            }
        }
    }

    pub(super) fn velocity(self) -> (Moving, xr::Vector3f, xr::Vector3f) {
        let (linear, angular) = (xr_vector(self.linear), xr_vector(self.angular));
        let zero = xr::Vector3f::default();
        match self.tracking {
            Tracking::Tracked | Tracking::Inferred => {
                (Moving::LINEAR_VALID | Moving::ANGULAR_VALID, linear, angular)
            }
            Tracking::OrientationOnly => (Moving::ANGULAR_VALID, zero, angular),
            Tracking::Lost | Tracking::Garbage { .. } => (Moving::EMPTY, zero, zero),
        }
    }
}

impl State {
    pub(super) fn offers(&self, reference: Reference) -> bool {
        match reference {
            Reference::View | Reference::Local => true,
            Reference::LocalFloor => self.has_or_core(Extension::LocalFloor),
            Reference::Stage => self.headset.stage,
        }
    }

    fn reference(&self, kind: xr::ReferenceSpaceType) -> Checked<Reference> {
        let found =
            REFERENCES.into_iter().find(|&it| reference_type(it) == kind && self.offers(it));
        found.ok_or_else(|| {
            violation!(ERROR_REFERENCE_SPACE_UNSUPPORTED, "{kind:?} was not offered")
        })
    }

    /// A space outlives its action.
    pub(super) fn detach_spaces(&mut self, is_going: impl Fn(xr::Action, xr::ActionSet) -> bool) {
        let (Some(instance), Some(session)) = (&self.instance, &mut self.session) else { return };
        for space in session.spaces.values_mut() {
            if let Anchor::Action(handle, user) = space.anchor
                && let Some(action) = instance.actions.find(handle)
                && let Some(source) =
                    action.state(user).source.filter(|_| is_going(handle, action.set))
            {
                space.anchor = Anchor::Source(source);
            }
        }
    }

    /// Where a space is in the room.
    pub(super) fn locate(&self, space: xr::Space, time: i64) -> Checked<Motion> {
        let space = self.session()?.spaces.get(space)?;
        let anchor = match space.anchor {
            Anchor::Reference(reference) => self.world.reference(reference, time),
            Anchor::Action(action, user) => self.locate_action(action, user, time)?,
            Anchor::Source(source) => self.locate_source(Some(source), None, time),
            Anchor::Model(model) => self.locate_model(model, time)?,
        };
        Ok(anchor.offset(space.offset))
    }

    /// Where a space is in another. Two that share a reference are known even if it is not.
    pub(super) fn relate(&self, space: xr::Space, base: xr::Space, time: i64) -> Checked<Motion> {
        let spaces = &self.session()?.spaces;
        let (from, to) = (spaces.get(space)?, spaces.get(base)?);
        if from.reference().is_some() && from.reference() == to.reference() {
            return Ok(Motion { pose: to.offset.inverse() * from.offset, ..Motion::default() });
        }
        Ok(self.locate(space, time)?.relative_to(self.locate(base, time)?))
    }
}

pub(super) fn enumerate(
    state: &State,
    _: xr::Session,
    out: Buffer<xr::ReferenceSpaceType>,
) -> Outcome {
    let offered = REFERENCES.into_iter().filter(|&reference| state.offers(reference));
    out.copy(&offered.map(reference_type).collect::<Vec<_>>())
}

fn create(
    state: &mut State,
    anchor: Anchor,
    offset: xr::Posef,
    mut out: Out<xr::Space>,
) -> Outcome {
    let (offset, slot) = (checked_pose(offset)?, state.slot);
    let out = out.place()?;
    let offset = Pose::new(offset.translation(), offset.rotation().normalize());
    *out = state.session_mut()?.spaces.insert(slot, Space { anchor, offset });
    SUCCESS
}

pub(super) fn create_reference(
    state: &mut State,
    _: xr::Session,
    info: In<xr::ReferenceSpaceCreateInfo>,
    out: Out<xr::Space>,
) -> Outcome {
    let info = info.get()?;
    let anchor = Anchor::Reference(state.reference(info.reference_space_type)?);
    create(state, anchor, info.pose_in_reference_space, out)
}

pub(super) fn create_for_action(
    state: &mut State,
    _: xr::Session,
    info: In<xr::ActionSpaceCreateInfo>,
    out: Out<xr::Space>,
) -> Outcome {
    let info = info.get()?;
    let (_, user) =
        state.instance()?.action(info.action, xr::ActionType::POSE_INPUT, info.subaction_path)?;
    create(state, Anchor::Action(info.action, user), info.pose_in_action_space, out)
}

pub(super) fn create_for_model(
    state: &mut State,
    model: xr::RenderModelEXT,
    out: Out<xr::Space>,
) -> Outcome {
    create(state, Anchor::Model(model), Pose::IDENTITY.to_xr(), out)
}

pub(super) fn destroy(state: &mut State, space: xr::Space) -> Outcome {
    state.session_mut()?.spaces.remove(space)?;
    SUCCESS
}

pub(super) fn bounds(
    cx: &Context,
    _: xr::Session,
    kind: xr::ReferenceSpaceType,
    out: Out<xr::Extent2Df>,
) -> Outcome {
    let known = cx.reference(kind)? == Reference::Stage
        && cx.injected != Some(XrResult::SPACE_BOUNDS_UNAVAILABLE);
    match cx.headset.play_area.filter(|_| known) {
        Some([width, height]) => out.set(xr::Extent2Df { width, height }),
        None => out.set(xr::Extent2Df::default()).and(Ok(XrResult::SPACE_BOUNDS_UNAVAILABLE)),
    }
}

pub(super) fn locate(
    state: &State,
    space: xr::Space,
    base: xr::Space,
    time: xr::Time,
    mut out: Out<xr::SpaceLocation>,
) -> Outcome {
    let location = out.get()?;
    let motion = state.relate(space, base, state.check_time(time)?)?;
    (location.location_flags, location.pose) = motion.location();
    if let Some(it) = out.chained::<xr::SpaceVelocity>()? {
        (it.velocity_flags, it.linear_velocity, it.angular_velocity) = motion.velocity();
    }
    eye_gaze::write_sample_time(&mut out, time)?;
    SUCCESS
}

pub(super) fn locate_views(
    state: &mut State,
    _: xr::Session,
    info: In<xr::ViewLocateInfo>,
    mut view_state: Out<xr::ViewState>,
    out: Buffer<xr::View>,
) -> Outcome {
    let (info, view_state) = (info.get()?, view_state.get()?);
    let time = state.check_time(info.display_time)?;
    let configuration = info.view_configuration_type;
    state.views(configuration)?;
    let begun = Some(state.session()?).filter(|it| it.running).map(|it| it.view_configuration);
    if let Some(begun) = begun.filter(|&it| it != configuration) {
        let why = format!("the session was begun with {begun:?}, not {configuration:?}");
        state.tolerate(Call::LocateViews, why);
    }
    let (views, session) = (state.views(configuration)?, state.session()?);
    let head = match session.spaces.get(info.space)? {
        Space { anchor: Anchor::Reference(Reference::View), offset } => {
            Motion { pose: offset.inverse(), ..Motion::default() }
        }
        _ => state.world.device(Device::Head, time).relative_to(state.locate(info.space, time)?),
    };
    // The two kinds of flags have the same bits.
    view_state.view_state_flags = xr::ViewStateFlags::from_raw(head.location().0.into_raw());
    let mut poses = None;
    out.fill(views.len(), |index, mut item| {
        let item = item.get()?;
        item.pose = head.offset(views[index].pose).location().1;
        item.fov = views[index].fov.to_xr();
        poses.get_or_insert([Pose::IDENTITY; MAX_VIEWS])[index] = Pose::from_xr(item.pose);
        Ok(())
    })?;
    if let Some(poses) = poses {
        state.session_mut()?.frames.note_located(time, poses);
    }
    SUCCESS
}
