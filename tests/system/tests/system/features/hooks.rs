//! A user's feature: markers that a service places, and that the engine tracks as spaces.

use super::{HEAP, Journal, panics};
use crate::support::*;
use openxr_common::{Check, Extension, Locator, RawSession, sys, xr_pose};
use parking_lot::Mutex;
use std::ffi::CStr;
use sys::Handle;
use xr_core::{Context, Feature, backend::Services};
use xr_interface::provider::Completer;

const MARKER: Pose = Pose::at([0.5, 1.0, -2.0]);

trait MarkerService: Send {
    fn locate(&self, time: Time, location: &mut [Location]) -> Result<()>;
}

struct RuntimeMarker(Locator, sys::Space);

impl MarkerService for RuntimeMarker {
    fn locate(&self, time: Time, location: &mut [Location]) -> Result<()> {
        // SAFETY: a service is dropped before its session, and the space goes with that.
        unsafe { self.0.locate(&[self.1], time, location) }
    }
}

/// Serves one marker, at this place on the local floor.
struct MarkerExtension(Pose);

// SAFETY: it chains nothing, and only its service keeps a handle.
unsafe impl Extension for MarkerExtension {
    fn names(&self) -> &[&'static CStr] {
        &[]
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let info = sys::ReferenceSpaceCreateInfo {
            ty: sys::ReferenceSpaceCreateInfo::TYPE,
            next: std::ptr::null(),
            reference_space_type: sys::ReferenceSpaceType::LOCAL_FLOOR_EXT,
            pose_in_reference_space: xr_pose(self.0),
        };
        let (create, mut space) =
            (session.system.instance.core().create_reference_space, sys::Space::NULL);
        // SAFETY: the session is live, and both pointers are to locals.
        unsafe { create(session.handle, &info, &mut space) }.check("xrCreateReferenceSpace")?;
        out.insert::<dyn MarkerService>(Box::new(RuntimeMarker(session.locator(), space)));
        Ok(())
    }
}

type Hook = fn() -> Result<()>;

/// The API, and the test's hold on the feature.
#[derive(Default)]
struct Markers {
    journal: Journal,
    request: Mutex<Option<Completer<u8>>>,
    on_sample: Mutex<Option<Hook>>,
}

struct MarkerFeature(Arc<Markers>);

#[derive(Clone, Debug, PartialEq)]
struct Sampled(FrameId);

#[derive(Debug, PartialEq)]
struct Started;

impl Feature for MarkerFeature {
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.0.journal.note("start");
        assert!(context.is_running() && context.service::<dyn MarkerService>().is_some());
        context.send(Started);
        Ok(())
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Result<()> {
        let has_service = context.service::<dyn MarkerService>().is_some();
        self.0.journal.note(if has_service { "poll" } else { "poll alone" });
        Ok(())
    }

    fn sample(&mut self, _: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        self.0.journal.note("sample");
        let on_sample = *self.0.on_sample.lock();
        on_sample.map_or(Ok(()), |hook| hook())?;
        frame.set_data(Sampled(frame.id));
        Ok(())
    }

    fn locate(
        &mut self,
        context: &mut Context<'_>,
        keys: &[u64],
        time: Time,
        locations: &mut [Location],
    ) -> Result<()> {
        self.0.journal.note("locate");
        for (key, location) in keys.iter().zip(locations.chunks_mut(1)) {
            match key {
                1 => context.service::<dyn MarkerService>().unwrap().locate(time, location)?,
                _ => location[0] = Location::tracked_at(Pose::at([f32::NAN; 3])),
            }
        }
        Ok(())
    }

    fn session_ended(&mut self) {
        self.0.journal.note("session ended");
        *self.0.request.lock() = None;
    }
}

fn rig() -> (Rig, Arc<Markers>) {
    let api = Arc::new(Markers::default());
    let rig = quest2().build_with(
        |factory| {
            factory
                .with_extension(|| MarkerExtension(MARKER))
                .with_extension(|| MarkerExtension(Pose::IDENTITY))
        },
        |xr| xr.with_feature(api.clone(), MarkerFeature(api)),
    );
    let api = rig.xr.feature::<Markers>().unwrap();
    (rig, api)
}

fn marker(rig: &Rig, key: u64) -> SpaceId {
    rig.xr.create_space(SpaceDescriptor::Feature(FeatureSpace::new::<Markers>(key))).unwrap()
}

#[test]
fn a_feature_is_polled_without_frames_and_started_after_each_sleep_and_loss() {
    let (mut rig, markers) = rig();
    rig.poll();
    assert_eq!(markers.journal.take(), "poll alone");
    marker(&rig, 1);
    rig.start();
    assert_eq!(markers.journal.take(), "poll, start, locate, sample");

    rig.sim.take_off();
    rig.run_until_state(SessionState::Idle);
    markers.journal.take();
    rig.turns(2);
    assert_eq!(markers.journal.take(), "poll");
    rig.sim.put_on();
    rig.run_until_shown();
    assert_eq!(markers.journal.take(), "poll, start, locate, sample");

    let (completer, mut pending) = Pending::new();
    *markers.request.lock() = Some(completer);
    rig.sim.lose_instance(Loss::Sudden);
    rig.run_until_shown();
    assert_eq!(markers.journal.take(), "poll, session ended, poll alone, start, locate, sample");
    assert_eq!(ResultCode::of(&pending.take().unwrap()), ResultCode::SessionLost);
    assert_eq!(
        rig.count_events(|event| matches!(event, Event::Feature(it) if it.get() == Some(&Started))),
        3
    );
}

#[test]
fn a_features_space_is_like_any_other_and_comes_from_the_first_service() {
    let (mut rig, _) = rig();
    let (broken, space) = (marker(&rig, 2), marker(&rig, 1));
    let above =
        rig.xr.create_space(SpaceDescriptor::Offset(space, Pose::at([0.0, 1.0, 0.0]))).unwrap();
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::at([10.0, 0.0, 0.0]), scale: 2.0 }).unwrap();
    rig.renderer.latch = Some(LatchMargin::default());
    rig.start();
    for loss in [Simulator::lose_session, Simulator::lose_instance] {
        loss(&rig.sim, Loss::Sudden);
        let frame = rig.run_until_shown();
        assert!(frame.space(space).is_valid() && !frame.space(broken).is_valid());
        assert_near(frame.space(above).pose.position, [11.0, 4.0, -4.0]);
        assert_near(
            rig.xr.locate_space(space, frame.display_time).unwrap().pose.position,
            [11.0, 2.0, -4.0],
        );
    }
    assert!(rig.xr.feature::<str>().is_none());
    assert!(rig.xr.create_space(SpaceDescriptor::Feature(FeatureSpace::new::<str>(1))).is_err());
}

#[test]
fn frame_data_follows_a_late_latch_and_a_steady_frame_allocates_nothing() {
    let (mut rig, _) = rig();
    marker(&rig, 1);
    rig.xr.set_passthrough(true);
    rig.xr.request_refresh_rate(90.0).unwrap();
    rig.renderer.latch = Some(LatchMargin::default());
    rig.start();
    rig.turns(10);
    rig.xr.request_refresh_rate(90.0).unwrap();
    rig.frame();
    let (before, locates) = (HEAP.count(), rig.sim.call_count(Call::LocateViews));
    for _ in 0..10 {
        rig.xr.request_refresh_rate(90.0).unwrap();
        let frame = rig.frame();
        assert_eq!(frame.data(), Some(&Sampled(frame.id)));
    }
    assert_eq!((HEAP.count() - before, rig.sim.call_count(Call::LocateViews) - locates), (0, 20));
}

#[test]
fn a_features_error_is_logged_once_and_its_loss_starts_recovery() {
    let (mut rig, markers) = rig();
    rig.start();
    *markers.on_sample.lock() = Some(|| Err(Error::new(ResultCode::Fail, "no markers")));
    assert_one_mentions(&logged_by(|| rig.turns(40)), "no markers");
    let frame = rig.frame();
    assert!(rig.was_shown(&frame) && frame.data::<Sampled>().is_none());

    *markers.on_sample.lock() = Some(|| Err(Error::new(ResultCode::SessionLost, "gone")));
    rig.turn();
    *markers.on_sample.lock() = None;
    rig.run_until_shown();
    assert_eq!(rig.count_events(is_lost), 1);
}

#[test]
fn a_panic_between_the_runtimes_wait_and_the_token_does_not_block_the_next_wait() {
    let (mut rig, markers) = rig();
    rig.sim.set_quirks(|quirks| quirks.deadlock_after = Duration::from_millis(100));
    rig.start();
    *markers.on_sample.lock() = Some(|| panic!("as it was told to"));
    assert!(panics(|| rig.turns(1)));
    *markers.on_sample.lock() = None;
    rig.run_until_shown();
}
