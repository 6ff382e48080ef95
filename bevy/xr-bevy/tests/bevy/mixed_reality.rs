use anyhow::Result;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use xr_bevy::prelude::*;
use xr_launch::xr_sim::{Device, Furniture, Label, Pose, Room};

use crate::support::*;

#[test]
fn a_real_box_hides_what_is_behind_it_until_that_is_switched_off() -> Result<()> {
    const HIDDEN: [f32; 3] = [-0.4, 1.5, -1.0];
    const IN_FRONT: Vec3 = Vec3::new(-0.2, 1.3, -0.6);
    let mut game = start("quest3", |app| {
        spawn(app, Cuboid::new(9.0, 9.0, 0.1), unlit(GREEN), Vec3::Z * -2.0);
        spawn(app, Sphere::new(0.05), unlit(RED), IN_FRONT);
        app.insert_resource(XROcclusion::ON);
    })?;
    let mut room = Room::furnished();
    room.furniture = vec![Furniture::new(Label::Other, [-0.3, 1.3, -1.0], [0.6, 0.8, 0.2])];
    room.furniture[0].color = [0, 0, 255];
    game.sim.set_room(&room);
    game.app.world().resource::<XRSystem>().get().expect("no XR").set_passthrough(true);
    game.step(6)?;
    game.sim.set_pose(Device::Head, Pose::at([0.03, 1.6, 0.0]).facing(0.3, 0.0));
    game.step(1)?;
    keep(&game, "occlusion")?;
    for eye in game.sim.pictures()? {
        for (channel, point) in [IN_FRONT.into(), [0.15, 1.5, -1.0], HIDDEN].into_iter().enumerate()
        {
            let color = eye.color_toward(point).expect("it is in view");
            assert!(is_mostly(channel, color), "{point:?} is {color:?}");
        }
    }
    game.app.insert_resource(XROcclusion::OFF);
    game.step(1)?;
    assert!(is_mostly(1, game.color_toward(HIDDEN)?));
    game.quit()
}

#[test]
fn motion_vectors_lead_each_pixel_back_when_a_thing_or_the_head_has_moved() -> Result<()> {
    let mut board = Entity::PLACEHOLDER;
    let mut game = start_with("quest3", XRPlugin::with_space_warp, |app| {
        let texels =
            (0..64u8).flat_map(|it| [it % 8 * 36, it / 8 * 36, it % 2 * 255, 255]).collect();
        let (size, format) =
            (Extent3d { width: 8, height: 8, ..default() }, TextureFormat::Rgba8Unorm);
        let mut pattern = Image::new(size, TextureDimension::D2, texels, format, default());
        pattern.sampler = ImageSampler::nearest();
        let base_color_texture = Some(app.world_mut().add_asset(pattern));
        let paint = StandardMaterial { base_color_texture, ..unlit(Color::WHITE) };
        board = spawn(app, Rectangle::new(2.0, 2.0), paint, Vec3::new(0.0, 1.6, -1.5));
    })?;
    for (moves_head, samples) in [(false, Msaa::Off), (true, Msaa::Sample4)] {
        the::<MainCamera>(&mut game.app).insert(samples);
        game.step(3)?;
        match moves_head {
            true => game.sim.set_pose(Device::Head, Pose::at([0.1, 1.6, 0.0]).facing(0.1, 0.15)),
            false => {
                _ = game
                    .app
                    .world_mut()
                    .entity_mut(board)
                    .insert(Transform::from_xyz(0.2, 1.9, -1.6))
            }
        }
        game.step(1)?;
        let errors = [game.sim.motion_error(0)?, game.sim.motion_error(1)?];
        assert!(errors.iter().all(|&error| error < 0.03), "{samples:?}: {errors:?}");
    }
    game.quit()
}
