//! Body joints, and trackers.

use crate::support::*;

fn start(headset: Headset) -> (Rig, Arc<dyn XRBody>) {
    let rig = Setup::new(headset).start();
    let body = rig.xr.feature::<dyn XRBody>().unwrap();
    body.set_tracking(true);
    (rig, body)
}

#[test]
fn both_vendors_skeletons_give_the_same_joints_and_outlive_a_loss() {
    use BodyJoint::*;
    let pico = Headset::pico4().with_extension("XR_BD_body_tracking");
    let [meta, pico] = [Headset::quest3(), pico].map(|headset| {
        let (mut rig, _) = start(headset);
        rig.xr
            .set_world_origin(WorldOrigin { pose: Pose::at([1.0, 0.0, 0.0]), scale: 1.0 })
            .unwrap();
        rig.sim.lose_session(Loss::Sudden);
        rig.run_until("the loss is seen", |rig| rig.count_events(is_lost) == 1);
        *rig.run_until_focused().data::<BodyJoints>().unwrap()
    });
    for (meta, pico) in meta.locations().iter().zip(pico.locations()) {
        assert!(meta.is_valid() && pico.is_valid());
        assert_same_pose(meta.pose, pico.pose);
    }
    assert_near(meta[Head].pose.position, [1.0, 1.6, 0.0]);
    assert_near(meta[LeftWrist].pose.position, [0.8, 1.3, -0.4]);
    let down = [Head, Neck, Chest, Spine, Hips, RightHip, RightKnee, RightAnkle, RightFoot];
    assert!(down.is_sorted_by(|&a, &b| meta[a].pose.position[1] > meta[b].pose.position[1]));
    let across = [LeftShoulder, LeftKnee, Hips, RightKnee, RightElbow];
    assert!(across.is_sorted_by(|&a, &b| meta[a].pose.position[0] < meta[b].pose.position[0]));
}

#[test]
fn what_is_not_tracked_is_left_out() {
    let (mut rig, body) =
        start(Headset::quest2().without_extension("XR_META_body_tracking_full_body"));
    let joints = *rig.frame().data::<BodyJoints>().unwrap();
    assert!(joints[BodyJoint::Hips].is_valid() && !joints[BodyJoint::LeftKnee].is_valid());
    rig.sim.set_body_seen(false);
    assert!(rig.frame().data::<BodyJoints>().is_none());
    body.set_tracking(false);
    rig.frame();
    assert_eq!(rig.sim.call_count(Call::DestroyBodyTrackerFB), 1);

    let (mut rig, body) = start(Headset::index());
    assert!(rig.frame().data::<BodyJoints>().is_none());
    assert_eq!(body.availability(), Availability::Unsupported);
}

#[test]
fn a_tracker_is_valid_while_it_is_on_and_never_where_the_runtime_has_none() {
    for (headset, has_trackers) in [(Headset::steamvr(), true), (Headset::quest2(), false)] {
        let mut rig = Setup::new(headset).build();
        let spaces = [TrackerRole::Waist, TrackerRole::LeftFoot]
            .map(|role| rig.xr.create_space(SpaceDescriptor::Tracker(role)).unwrap());
        rig.start();
        let look = |rig: &mut Rig| {
            let frame = rig.run_until_focused();
            spaces.map(|it| frame.space(it)).map(|it| it.is_valid().then_some(it.pose.position[1]))
        };
        assert_eq!(look(&mut rig), [None; 2]);
        rig.sim.set_tracker("left_foot", Some(RoomPose::at([0.0, 0.25, 0.0])));
        assert_eq!(look(&mut rig), [None, has_trackers.then_some(0.25)]);
        rig.sim.set_tracker("left_foot", None);
        rig.sim.set_tracker("waist", Some(RoomPose::at([0.0, 1.0, 0.0])));
        rig.sim.lose_instance(Loss::Sudden);
        rig.run_until("the loss is seen", |rig| rig.count_events(is_lost) == 1);
        assert_eq!(look(&mut rig), [has_trackers.then_some(1.0), None]);
    }
}
