use crate::{
    Check, Locator, convert,
    extensions::{hand_tracking::Hands, locate_spaces::Batch},
    input::ActionHandles,
    owners::{ComposingSpaces, SessionOwner},
    raw::{Blank, Retried, is_loss},
};
use openxr::sys::{self as sys, Handle};
use std::{hint::cold_path, sync::Arc};
use xr_core::backend::{Space, Target, ViewTracking};
use xr_interface::{
    Capabilities, Error, Hand, HandJoints, Location, MAX_VIEWS, ReferenceSpace, Result, ResultCode,
    Time, View,
};

pub(crate) struct OpenXrSpace {
    base: sys::Space,
    /// Every space asked for so far.
    made: Vec<(Target, Retried<sys::Space>)>,
    /// The handles of the targets that are being located.
    handles: Vec<sys::Space>,
    /// Those targets, once each has a handle.
    planned: Vec<Target>,
    locator: Locator,
    batch: Option<Batch>,
    hands: Option<Hands>,
    actions: Option<Arc<ActionHandles>>,
    session: Arc<SessionOwner>,
}

impl OpenXrSpace {
    pub(crate) fn new(
        session: Arc<SessionOwner>,
        actions: Option<Arc<ActionHandles>>,
        base: ReferenceSpace,
        capabilities: &Capabilities,
    ) -> Result<Self> {
        let spaces = ComposingSpaces {
            base: create_reference(&session, base)?,
            view: create_reference(&session, ReferenceSpace::View)?,
        };
        let _ = session.spaces.set(spaces);
        Ok(Self {
            base: spaces.base,
            made: vec![(Target::Reference(ReferenceSpace::View), Retried::Made(spaces.view))],
            handles: Vec::new(),
            planned: Vec::new(),
            locator: session.raw().locator(),
            batch: Batch::new(&session.instance.raw),
            hands: Hands::new(&session.instance.raw, capabilities),
            actions,
            session,
        })
    }

    #[cold]
    fn plan(&mut self, targets: &[Target]) -> Result<()> {
        self.planned.clear();
        self.handles.clear();
        for &target in targets {
            let handle = self.handle(target)?;
            self.handles.push(handle);
        }
        if !self.handles.contains(&sys::Space::NULL) {
            self.planned.extend_from_slice(targets);
        }
        Ok(())
    }

    /// A target's space, or null while the runtime will not make it.
    fn handle(&mut self, target: Target) -> Result<sys::Space> {
        let known = self.made.iter().position(|(made, _)| *made == target);
        let index = known.unwrap_or_else(|| {
            self.made.push((target, Retried::NEW));
            self.made.len() - 1
        });
        let mut space = self.made[index].1;
        let handle = space.get(|| self.create(target));
        self.made[index].1 = space;
        match handle {
            Err(error) if !is_loss(&error) => {
                if known.is_none() {
                    log::warn!("{target:?} cannot be tracked: {error}");
                }
                Ok(sys::Space::NULL)
            }
            handle => Ok(handle?.unwrap_or(sys::Space::NULL)),
        }
    }

    fn create(&self, target: Target) -> Result<sys::Space> {
        let (action, subaction_path) = match (target, &self.actions) {
            (Target::Reference(space), _) => return create_reference(&self.session, space),
            (Target::Action(source), Some(actions)) => match actions.get(source) {
                Some(found) => (found.handle, found.user),
                None => return Ok(sys::Space::NULL),
            },
            _ => return Ok(sys::Space::NULL),
        };
        let info = sys::ActionSpaceCreateInfo {
            action,
            subaction_path,
            pose_in_action_space: sys::Posef::IDENTITY,
            ..Blank::blank()
        };
        let mut space = sys::Space::NULL;
        // SAFETY: the session and the action are live, and both pointers are to locals.
        unsafe {
            (self.session.core().create_action_space)(self.session.handle, &info, &mut space)
        }
        .check("xrCreateActionSpace")?;
        Ok(space)
    }
}

fn create_reference(session: &SessionOwner, space: ReferenceSpace) -> Result<sys::Space> {
    let kind = convert::to_xr(&convert::REFERENCE_SPACES, space);
    let info = sys::ReferenceSpaceCreateInfo {
        reference_space_type: kind.ok_or_else(|| Error::unimplemented("this reference space"))?,
        pose_in_reference_space: sys::Posef::IDENTITY,
        ..Blank::blank()
    };
    let mut handle = sys::Space::NULL;
    // SAFETY: the session is live, and both pointers are to locals.
    unsafe { (session.core().create_reference_space)(session.handle, &info, &mut handle) }
        .check("xrCreateReferenceSpace")?;
    Ok(handle)
}

impl Space for OpenXrSpace {
    fn locate(&mut self, targets: &[Target], time: Time, locations: &mut [Location]) -> Result<()> {
        if self.planned != targets {
            self.plan(targets)?;
        }
        let batch = self.batch.as_mut().filter(|_| !self.planned.is_empty());
        let locate_all = |batch: &mut Batch| {
            batch.locate(
                self.session.handle,
                self.base,
                &self.handles,
                convert::xr_time(time),
                locations,
            )
        };
        let refusal = match batch.map(locate_all) {
            Some(Err(error)) if !is_loss(&error) => Some(error),
            Some(result) => return result,
            None => None,
        };
        // SAFETY: every space lives as long as the session, which `self` holds.
        unsafe { self.locator.locate(&self.handles, time, locations) }?;
        // Only now is it clear that the batch was at fault, and not the time or a space.
        if let Some(error) = refusal {
            cold_path();
            log::warn!("spaces are located one by one from now on: {error}");
            self.batch = None;
        }
        Ok(())
    }

    fn locate_views(&mut self, time: Time, views: &mut [View]) -> Result<ViewTracking> {
        let info = sys::ViewLocateInfo {
            view_configuration_type: self.session.view_configuration,
            display_time: convert::xr_time(time),
            space: self.base,
            ..Blank::blank()
        };
        let (mut state, mut count) = (sys::ViewState::blank(), 0);
        let mut located = [sys::View::blank(); MAX_VIEWS];
        let capacity = views.len().min(MAX_VIEWS) as u32;
        // SAFETY: the session is live, and `located` has at least that capacity.
        unsafe {
            (self.session.core().locate_views)(
                self.session.handle,
                &info,
                &mut state,
                capacity,
                &mut count,
                located.as_mut_ptr(),
            )
        }
        .check("xrLocateViews")?;
        if count as usize != views.len() {
            return Err(Error::new(
                ResultCode::Fail,
                format!("xrLocateViews gave {count} views, not {}", views.len()),
            ));
        }
        for (view, located) in views.iter_mut().zip(&located) {
            *view = View::new(convert::pose(located.pose), convert::fov(located.fov));
        }
        let (flags, mut tracking) = (state.view_state_flags, ViewTracking::default());
        tracking.position_valid = flags.contains(sys::ViewStateFlags::POSITION_VALID);
        tracking.orientation_valid = flags.contains(sys::ViewStateFlags::ORIENTATION_VALID);
        Ok(tracking)
    }

    fn locate_hand(&mut self, hand: Hand, time: Time) -> Result<Option<HandJoints>> {
        let Some(hands) = &mut self.hands else { return Ok(None) };
        hands.locate(self.session.handle, self.base, hand, convert::xr_time(time))
    }

    fn play_area(&mut self) -> Result<Option<[f32; 2]>> {
        let mut bounds = sys::Extent2Df::default();
        let stage = sys::ReferenceSpaceType::STAGE;
        // SAFETY: the session is live, and `bounds` is a local.
        let result = unsafe {
            (self.session.core().get_reference_space_bounds_rect)(
                self.session.handle,
                stage,
                &mut bounds,
            )
        };
        let known =
            result.check("xrGetReferenceSpaceBoundsRect")? != sys::Result::SPACE_BOUNDS_UNAVAILABLE;
        Ok(known.then_some([bounds.width, bounds.height]))
    }
}
