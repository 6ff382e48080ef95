//! The runtime's models of controllers and hands.

use super::answer;
use crate::support::*;

fn start(headset: Headset) -> (Rig, Arc<dyn XRModels>) {
    let (rig, _) = start_with_actions(Setup::new(headset));
    let models = rig.xr.feature::<dyn XRModels>().unwrap();
    models.set_tracking(true);
    (rig, models)
}

fn wait_for(rig: &mut Rig, hands: &[Hand]) -> Vec<DeviceModel> {
    let mut models = Vec::new();
    rig.run_until(&format!("there are models for {hands:?}"), |rig| {
        models = rig.run_until_frame().data::<DeviceModels>().map_or(Vec::new(), |it| it.to_vec());
        models.sort_by_key(|it| it.hand.map(|hand| hand as usize));
        models.iter().map(|it| it.hand).eq(hands.iter().copied().map(Some))
    });
    models
}

#[test]
fn models_come_and_go_with_their_controllers_and_outlive_a_loss() {
    for headset in [Headset::steamvr(), Headset::quest2()] {
        let (mut rig, _) = start(headset);
        let file = wait_for(&mut rig, &Hand::BOTH).remove(1).file;
        assert!(file.gltf.starts_with(b"glTF"));
        rig.sim.set_connected(SimHand::Left, false);
        assert!(
            Arc::ptr_eq(&wait_for(&mut rig, &[Hand::Right])[0].file, &file),
            "it is fetched again"
        );
        rig.sim.set_connected(SimHand::Left, true);
        wait_for(&mut rig, &Hand::BOTH);
        rig.sim.lose_session(Loss::Sudden);
        wait_for(&mut rig, &[]);
        wait_for(&mut rig, &Hand::BOTH);
        rig.sim.set_focused(false);
        wait_for(&mut rig, &[]);
    }
}

#[test]
fn a_model_is_located_in_the_world_and_its_trigger_moves() {
    let (mut rig, _) = start(Headset::steamvr());
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::at([1.0, 0.0, 0.0]), scale: 1.0 }).unwrap();
    rig.sim.set_value(SimHand::Right, Button::Trigger, 0.5);
    let models = wait_for(&mut rig, &Hand::BOTH);
    assert_near(models[1].location.unwrap().pose.position, [1.2, 1.3, -0.45]);
    assert_eq!(models[1].file.nodes[0], "trigger");
    let [resting, pulled] = [0, 1].map(|hand| models[hand].nodes[0].unwrap());
    assert_near([resting.distance(pulled)], [0.006]);
}

#[test]
fn a_slow_file_holds_up_no_frame() {
    let (mut rig, _) = start(Headset::quest2());
    let gate = Gate::at(&rig.sim, Call::LoadRenderModelFB);
    rig.run_until("the file is being loaded", |_| gate.is_reached());
    assert!(rig.run_until_shown().data::<DeviceModels>().unwrap().is_empty());
    drop(gate);
}

#[test]
fn a_hands_mesh_lies_about_its_joints_where_the_runtime_has_one() {
    let (mut rig, models) = start(Headset::quest2());
    let mesh = answer(models.hand_mesh(Hand::Left), &mut rig).unwrap();
    assert!(mesh.bind_poses[HandJoint::ThumbTip as usize].position[0] > 0.05, "it is a right hand");
    assert!(mesh.indices.len() > 300);
    for vertex in mesh.vertices {
        let joint = mesh.bind_poses[vertex.joints[0] as usize];
        assert!(joint.distance(Pose::at(vertex.position)) < 0.021);
    }

    let (mut rig, models) = start(Headset::index());
    let refusal = answer(models.hand_mesh(Hand::Left), &mut rig);
    assert_eq!(ResultCode::of(&refusal), ResultCode::Unimplemented);
    assert_eq!(models.availability(), Availability::Unsupported);
}
