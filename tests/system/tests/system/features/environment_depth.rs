//! When the real world's depth is measured, lent and given up.

use crate::support::*;

/// Draws a frame that asks twice.
pub(super) fn ask(rig: &mut Rig) -> Result<Option<EnvironmentDepth>> {
    rig.poll();
    rig.renderer.maintain(&*rig.xr);
    let Ok(Some(frame)) = rig.xr.wait_frame() else { return Ok(None) };
    let mut frame = rig.xr.begin_frame(frame)?;
    let depth = rig.xr.environment_depth(&mut frame);
    let again = rig.xr.environment_depth(&mut frame);
    assert!(again.is_err() || again.map(|it| it.is_some()) == Ok(matches!(depth, Ok(Some(_)))));
    rig.renderer.draw(&*rig.xr, &mut frame)?;
    rig.xr.end_frame(frame).and(depth)
}

pub(super) fn wait_for_depth(rig: &mut Rig) -> EnvironmentDepth {
    let deadline = std::time::Instant::now() + PATIENCE;
    loop {
        if let Ok(Some(depth)) = ask(rig) {
            return depth;
        }
        assert!(std::time::Instant::now() < deadline, "there is no depth");
    }
}

#[test]
fn it_is_in_world_units_outlives_a_loss_and_stops_when_nobody_asks() {
    let mut rig = Setup::new(Headset::quest3()).start();
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::at([1.0, 0.0, 0.0]), scale: 2.0 }).unwrap();
    rig.sim.lose_session(Loss::Sudden);
    let depth = wait_for_depth(&mut rig);
    assert_near(depth.views[1].pose.position, [1.0683, 3.2, 0.0]);
    assert_eq!(depth.distances, [0.2, f32::INFINITY]);
    let GraphicsBindingDescriptor::Vulkan(binding) = depth.image.chain().binding().unwrap() else {
        panic!("it is not Vulkan's");
    };
    assert_eq!(ResultCode::of(&depth.image.check(binding.device)), ResultCode::Stale);

    let stops = |rig: &Rig| rig.sim.call_count(Call::DestroyEnvironmentDepthProviderMETA);
    let before = stops(&rig);
    rig.turns(70);
    assert!(depth.image.chain().is_retiring() && stops(&rig) == before, "a lease is out");
    drop(depth);
    rig.turn();
    assert_eq!(stops(&rig), before + 1);
}

#[test]
fn it_is_absent_where_it_is_lacking_and_comes_once_it_is_allowed() {
    assert!(ask(&mut quest2().start()).unwrap().is_none());
    let mut rig = Setup::new(Headset::quest3()).start();
    rig.sim.set_permitted(false);
    assert_eq!(ResultCode::of(&ask(&mut rig)), ResultCode::PermissionDenied);
    assert!(ask(&mut rig).unwrap().is_none());
    rig.sim.set_permitted(true);
    wait_for_depth(&mut rig);
}
