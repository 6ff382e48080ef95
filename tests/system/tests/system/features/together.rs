//! Every feature with an API of its own, at once: its cost, its recording, and its faults.

use super::{HEAP, answer};
use crate::support::*;
use std::collections::BTreeSet;
use xr_sim::Recording;

const SPOT: Pose = Pose::at([0.3, 0.75, -1.2]);

/// Between them these make every call of the features.
fn setups() -> [Setup; 2] {
    let meta = ["XR_FB_body_tracking", "XR_META_body_tracking_full_body", "XR_FB_render_model"];
    let others = [
        "XR_BD_body_tracking",
        "XR_EXT_uuid",
        "XR_EXT_render_model",
        "XR_EXT_interaction_render_model",
    ];
    let other = meta.into_iter().fold(Headset::quest2(), Headset::without_extension);
    [Headset::quest3(), others.into_iter().fold(other, Headset::with_extension)]
        .map(|headset| Setup::new(headset).with(|it| it.descriptor.joint_sources = true))
}

fn start(setup: &Setup) -> Rig {
    let mut rig = setup.clone().build();
    rig.xr.declare_actions(&Game::action_map()).unwrap();
    rig.start();
    rig
}

fn switch(rig: &Rig, on: bool) {
    let xr = &rig.xr;
    xr.feature::<dyn XRRoom>().unwrap().set_tracking(on);
    xr.feature::<dyn XRBody>().unwrap().set_tracking(on);
    xr.feature::<dyn XRModels>().unwrap().set_tracking(on);
    let health = xr.feature::<dyn XRHealth>().unwrap();
    health.set_counters(on);
    health.set_recommended_extent(on);
    xr.set_hand_tracking(on);
    rig.sim.set_bare(SimHand::Right, true);
    rig.sim.set_counter("gpu_frametime", 7.5);
    rig.sim.set_recommended_size(Some([100, 110]));
}

fn run_until_all_work(rig: &mut Rig) {
    rig.run_until("every feature gives its data", |rig| {
        let frame = rig.run_until_frame();
        frame.data::<Room>().is_some_and(|room| room.surfaces().count() == 8)
            && frame.data::<BodyJoints>().is_some()
            && frame.data::<Counters>().is_some_and(|counters| counters.len() == 1)
            && frame.data::<RecommendedExtent>().is_some()
            && frame.data::<DeviceModels>().is_some_and(|models| !models.is_empty())
    });
}

/// Makes, persists and loads an anchor, and gives up at the first failure.
fn place(rig: &mut Rig) -> Result<(AnchorUuid, SpaceId)> {
    let anchors = rig.xr.feature::<dyn XRAnchors>().unwrap();
    let frame = rig.run_until_frame();
    let made = answer(anchors.create(&frame, SPOT), rig)?;
    let uuid = answer(anchors.persist(made), rig);
    anchors.destroy(made);
    let uuid = uuid?;
    let loaded = answer(anchors.load(uuid), rig)?;
    Ok((uuid, rig.xr.create_space(loaded.into())?))
}

/// It ends only if everything works, whatever failed on the way.
fn life(rig: &mut Rig) {
    switch(rig, true);
    let (uuid, space) = (0..4).find_map(|_| place(rig).ok()).expect("an anchor can be placed");
    rig.run_until("the anchor is located", |rig| rig.run_until_frame().space(space).is_valid());
    run_until_all_work(rig);
    if rig.xr.system_info().is_some_and(|info| info.capabilities.environment_depth) {
        drop(super::environment_depth::wait_for_depth(rig));
    }
    let models = rig.xr.feature::<dyn XRModels>().unwrap();
    assert!((0..4).any(|_| answer(models.hand_mesh(Hand::Left), rig).is_ok()));
    rig.sim.set_connected(SimHand::Left, false);
    rig.turns(2);
    // Whether it worked cannot be known after a fault.
    let _ = answer(rig.xr.feature::<dyn XRAnchors>().unwrap().erase(uuid), rig);
    switch(rig, false);
    // Declaring more actions ends the session, and all that it holds.
    rig.turns(2);
    rig.xr.create_space(SpaceDescriptor::EyeGaze).unwrap();
    rig.run_until_focused();
}

/// The calls that the features add to a run.
fn calls_of(setup: &Setup) -> Vec<(Call, u64)> {
    let mut rig = start(setup);
    let before: Vec<_> = Call::ALL.iter().map(|&call| (call, rig.sim.call_count(call))).collect();
    life(&mut rig);
    let new = before.into_iter().filter(|it| it.1 == 0).map(|it| (it.0, rig.sim.call_count(it.0)));
    new.filter(|it| it.1 > 0).collect()
}

pub(crate) fn swept_calls() -> BTreeSet<Call> {
    setups().iter().flat_map(calls_of).map(|it| it.0).collect()
}

#[test]
#[cfg_attr(windows, ignore = "slow under Wine, and the same code")]
fn any_failure_of_any_call_once_or_for_a_while_is_survived() {
    let (mut swept, mut cases) = (BTreeSet::new(), 0);
    for setup in setups() {
        for (call, count) in calls_of(&setup).into_iter().filter(|it| swept.insert(it.0)) {
            for result in call.allowed_results().skip(1) {
                // Later calls only repeat a steady frame's.
                for position in (0..count.min(4)).map(Some).chain([None]) {
                    println!("{result:?} from {call}, at {position:?}");
                    let mut rig = start(&setup);
                    let fault = Fault::result(call, result);
                    rig.sim.inject(match position {
                        Some(position) => fault.after_calls(position),
                        None => fault.times(3),
                    });
                    life(&mut rig);
                    // How many frames a life has depends on the thread that fetches models.
                    assert!(rig.sim.faults_struck() > 0 || position > Some(0));
                    cases += 1;
                }
            }
        }
    }
    assert!(cases > 1000, "only {cases} cases were tried");
}

#[test]
fn a_steady_frame_with_all_of_them_allocates_nothing_and_without_them_calls_none() {
    let mut rig = setups()[0].clone().build();
    rig.xr.declare_actions(&ActionMap::standard()).unwrap();
    rig.start();
    rig.turns(20);
    let made: Vec<_> = swept_calls().into_iter().filter(|&it| rig.sim.call_count(it) > 0).collect();
    assert_eq!(made, []);

    switch(&rig, true);
    rig.xr.set_view_style(LayerStyle::faded_to([0.0; 3], 0.5)).unwrap();
    rig.renderer.latch = Some(LatchMargin::default());
    place(&mut rig).unwrap();
    run_until_all_work(&mut rig);
    rig.turns(20);
    let before = HEAP.count();
    rig.turns(50);
    assert_eq!(HEAP.count(), before);
}

#[test]
fn a_replay_has_the_recorded_room_body_and_bare_hands() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let look = |rig: &mut Rig| {
        let frame = rig.frame();
        let room = frame.data::<Room>().into_iter().flat_map(Room::surfaces);
        let room: Vec<_> = room.map(|it| (it.label, it.size, it.pose.position)).collect();
        let head = frame.data::<BodyJoints>().map(|body| body[BodyJoint::Head].pose.position);
        format!("{room:.3?} {head:.3?} {:?}", frame.hands.map(|it| it.map(|it| it.source)))
    };
    let mut rig = setups()[0].clone().with(|it| it.config.record = Some(path.clone())).build();
    let mut room = xr_sim::Room::furnished();
    room.size[0] = 7.0;
    rig.sim.set_room(&room);
    rig.sim.set_pose(Device::Head, RoomPose::at([0.5, 1.5, 0.0]));
    switch(&rig, true);
    rig.start();
    rig.turns(20);
    room.furniture.clear();
    rig.sim.set_room(&room);
    rig.turns(5);
    let (recorded, count) = (look(&mut rig), rig.sim.frames_waited());
    assert!(recorded.contains("7.000") && recorded.contains("Camera"), "{recorded}");
    drop(rig);

    let mut rig = setups()[0].clone().build();
    switch(&rig, true);
    rig.sim.set_bare(SimHand::Right, false);
    rig.xr.declare_actions(&Game::action_map()).unwrap();
    rig.sim.replay(Recording::load(&path).unwrap());
    rig.start();
    rig.run_until("the last frame is next", |rig| rig.sim.frames_waited() == count - 1);
    assert_eq!(look(&mut rig), recorded);
}
