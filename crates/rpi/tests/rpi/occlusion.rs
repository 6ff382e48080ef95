//! Real things hiding the scene, by the runtime's measurement of their depth.

use crate::{
    gpu::settings,
    pictures::keep,
    rig::{Rig, small},
    scenes::{glowing, model, placed, square},
};
use rpi::{Assets, Pipeline, Scene, Stereo};
use std::sync::Arc;
use xr_interface::{Pose, WorldOrigin, XRDisplay, XRSpaces};
use xr_sim::{Device, Furniture, Headset, Label, Room};

const BOX: [f32; 3] = [-0.3, 1.3, -1.0];
const IN_FRONT: [f32; 3] = [-0.3, 1.2, -0.6];

#[test]
#[cfg_attr(windows, ignore = "the simulator measures depth only on Vulkan")]
fn a_real_box_hides_what_is_behind_it_and_not_what_is_in_front_while_the_head_turns() {
    // The world is twice the room's size.
    let mut assets = Assets::default();
    let [green, blue] =
        [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|it| model(&mut assets, square(), glowing(it)));
    let mut scene = Scene::default();
    scene.objects =
        vec![placed(green, [0.0, 3.2, -4.0], 20.0), placed(blue, IN_FRONT.map(|it| it * 2.0), 0.2)];
    scene.assets = Arc::new(assets);
    let mut room = Room::furnished();
    room.furniture = vec![Furniture::new(Label::Other, BOX, [0.5; 3])];
    room.furniture[0].color = [255, 0, 0];

    for (pipeline, stereo) in
        [(Pipeline::mobile(), Stereo::Multiview), (Pipeline::desktop(), Stereo::PerView)]
    {
        let settings = settings(|s| (s.environment_depth, s.stereo) = (true, stereo));
        let mut rig = Rig::new(small(Headset::quest3()), &pipeline, settings);
        rig.sim.set_room(&room);
        rig.xr.set_passthrough(true);
        rig.xr.set_world_origin(WorldOrigin { pose: Pose::IDENTITY, scale: 2.0 }).unwrap();
        for yaw in [0.0, 0.0, 0.3] {
            rig.sim
                .set_pose(Device::Head, xr_sim::Pose::at([yaw / 10.0, 1.6, 0.0]).facing(yaw, 0.0));
            keep(&rig.draw(&scene), "occlusion");
        }
        for eye in rig.sim.pictures().unwrap() {
            let strongest = |point| {
                let color = eye.color_toward(point).unwrap();
                (0..3).max_by_key(|&channel| color[channel]).unwrap()
            };
            let above_and_beside = [[-0.3, 1.7, -0.75], [0.1, 1.3, -0.75], [-0.7, 1.3, -0.75]];
            assert_eq!(above_and_beside.map(strongest), [1; 3]);
            assert_eq!(
                [[-0.12, 1.45, -0.75], [-0.48, 1.45, -0.75], IN_FRONT].map(strongest),
                [0, 0, 2]
            );
        }
    }
}
