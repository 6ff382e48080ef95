//! Anchors: making, finding, keeping and losing them.

use super::answer;
use crate::support::*;
use xr_sim::OriginChange;

const SPOT: Pose = Pose::at([0.3, 0.75, -1.2]);

fn anchors(rig: &Rig) -> Arc<dyn XRAnchors> {
    rig.xr.feature().unwrap()
}

fn create(rig: &mut Rig, pose: Pose) -> Result<Anchor> {
    let frame = rig.frame();
    answer(anchors(rig).create(&frame, pose), rig)
}

fn locate(rig: &mut Rig, anchor: Anchor) -> Pose {
    let space = rig.xr.create_space(anchor.into()).unwrap();
    rig.run_until("the anchor is located", |rig| rig.run_until_frame().space(space).is_valid());
    rig.frame().space(space).pose
}

#[test]
fn an_anchor_stays_in_the_room_when_the_user_recentres_and_follows_the_world_origin() {
    let mut rig = quest2().start();
    let origin = WorldOrigin { pose: Pose::new([5.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]), scale: 2.0 };
    rig.xr.set_world_origin(origin).unwrap();
    let anchor = create(&mut rig, origin.to_world(SPOT)).unwrap();
    assert_same_pose(locate(&mut rig, anchor), origin.to_world(SPOT));

    rig.xr.set_world_origin(WorldOrigin::default()).unwrap();
    rig.sim.move_origin(OriginChange::local(RoomPose::at([1.0, 1.6, 0.0])));
    rig.turns(3);
    assert_near(locate(&mut rig, anchor).position, [-0.7, 0.75, -1.2]);
}

#[test]
fn a_later_run_loads_a_persisted_anchor_by_the_text_of_its_id_until_it_is_erased() {
    let mut rig = quest2().start();
    let anchor = create(&mut rig, SPOT).unwrap();
    let saved = answer(anchors(&rig).persist(anchor), &mut rig).unwrap().to_string();
    let sim = rig.sim.clone();
    drop(rig);

    sim.move_origin(OriginChange::local(RoomPose::at([0.0, 1.6, 1.0])));
    let mut rig = quest2().build_on(sim);
    let uuid: AnchorUuid = saved.parse().unwrap();
    // Asked before there is a session, as a game does while it loads.
    let loading = anchors(&rig).load(uuid);
    rig.start();
    let anchor = answer(loading, &mut rig).unwrap();
    assert_near(locate(&mut rig, anchor).position, [0.3, 0.75, -2.2]);

    answer(anchors(&rig).erase(uuid), &mut rig).unwrap();
    assert_eq!(rig.sim.persisted_anchors(), []);
    assert_eq!(ResultCode::of(&answer(anchors(&rig).load(uuid), &mut rig)), ResultCode::NotFound);
    assert_eq!(ResultCode::of(&answer(anchors(&rig).erase(uuid), &mut rig)), ResultCode::NotFound);
    assert!(saved[1..].parse::<AnchorUuid>().unwrap_err().to_string().contains("32 hex"));
}

#[test]
fn only_persisted_anchors_come_back_after_a_loss() {
    for lose in [Simulator::lose_session, Simulator::lose_instance] {
        let mut rig = quest2().start();
        let all = [(); 3].map(|()| create(&mut rig, SPOT).unwrap());
        let [kept, passing, destroyed] = all.map(|it| rig.xr.create_space(it.into()).unwrap());
        for anchor in [all[0], all[2]] {
            answer(anchors(&rig).persist(anchor), &mut rig).unwrap();
        }
        let old_frame = rig.frame();
        lose(&rig.sim, Loss::Sudden);
        rig.run_until("the loss is seen", |rig| rig.count_events(is_lost) == 1);
        anchors(&rig).destroy(all[2]);
        rig.run_until("the anchor is back", |rig| rig.run_until_frame().space(kept).is_valid());
        rig.turns(10);

        let frame = rig.frame();
        assert_same_pose(frame.space(kept).pose, SPOT);
        assert!(!frame.space(passing).is_valid() && !frame.space(destroyed).is_valid());
        let from_old_frame = answer(anchors(&rig).create(&old_frame, SPOT), &mut rig);
        assert_eq!(ResultCode::of(&from_old_frame), ResultCode::Stale);
        let lost = answer(anchors(&rig).persist(all[1]), &mut rig);
        assert_eq!(ResultCode::of(&lost), ResultCode::Stale);
    }
}

#[test]
fn an_anchor_is_not_valid_and_cannot_be_persisted_while_the_room_is_not_recognised() {
    let mut rig = quest2().start();
    let anchor = create(&mut rig, SPOT).unwrap();
    let space = rig.xr.create_space(anchor.into()).unwrap();
    assert!(rig.frame().space(space).is_valid());
    rig.sim.set_room_recognized(false);
    let location = rig.frame().space(space);
    assert!(!location.is_valid() && location.pose.distance(SPOT) < 1e-5);
    let refusal = answer(anchors(&rig).persist(anchor), &mut rig).unwrap_err();
    assert!(refusal.to_string().contains("NOT_TRACKING"), "{refusal}");
}

#[test]
fn what_is_lacking_denied_or_wrong_is_told_apart() {
    let mut rig = Setup::new(Headset::index()).start();
    assert_eq!(anchors(&rig).availability(), Availability::Unsupported);
    assert_eq!(ResultCode::of(&create(&mut rig, SPOT)), ResultCode::Unimplemented);

    let unstored = Headset::quest2().without_extension("XR_EXT_spatial_persistence_operations");
    let mut rig = Setup::new(unstored).start();
    let anchor = create(&mut rig, SPOT).unwrap();
    let persisted = answer(anchors(&rig).persist(anchor), &mut rig);
    assert_eq!(ResultCode::of(&persisted), ResultCode::Unimplemented);
    assert_eq!(anchors(&rig).availability(), Availability::Available);

    let mut rig = quest2().start();
    rig.sim.set_permitted(false);
    assert_eq!(ResultCode::of(&create(&mut rig, SPOT)), ResultCode::PermissionDenied);
    assert_eq!(anchors(&rig).availability(), Availability::Denied);
    rig.sim.set_permitted(true);
    let anchor = create(&mut rig, SPOT).unwrap();
    answer(anchors(&rig).persist(anchor), &mut rig).unwrap();
    let nowhere = create(&mut rig, Pose::at([f32::NAN; 3]));
    assert_eq!(ResultCode::of(&nowhere), ResultCode::InvalidArgument);
}

#[test]
fn an_anchor_that_nobody_awaits_is_destroyed() {
    let mut rig = quest2().start();
    let frame = rig.frame();
    drop(anchors(&rig).create(&frame, SPOT));
    rig.run_until("it goes", |rig| rig.sim.call_count(Call::DestroySpatialEntityEXT) == 1);
}
