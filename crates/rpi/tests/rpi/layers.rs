//! Layers, and holes that show what is behind the views, as the simulator composes them.

use crate::{
    gpu::settings,
    pictures::{hue, keep},
    rig::{Rig, small},
    scenes::{self, glowing, placed},
};
use image::RgbaImage;
use rpi::{
    Assets, FrameOptions, LayerSource, Material, Mesh, Pipeline, Result, Scene, Sign, Texture,
};
use std::sync::Arc;
use xr_interface::{
    Fov, LayerDescriptor, LayerId, LayerPlacement, LayerShape, Pose, View, XRDisplay, XRLayers,
};
use xr_sim::{Headset, Picture};

/// A layer one metre square, 1.5 m in front of the user.
fn add_layer(rig: &Rig, [x, y]: [f32; 2], change: impl FnOnce(&mut LayerDescriptor)) -> LayerId {
    let placement =
        LayerPlacement::new(LayerShape::Quad { size: [1.0; 2] }, Pose::at([x, y, -1.5]));
    let mut descriptor = LayerDescriptor::new([128; 2], placement);
    change(&mut descriptor);
    rig.xr.create_layer(&descriptor).unwrap()
}

/// Draws frames in which the first layer comes before the views and the others after them.
fn show(
    rig: &mut Rig,
    scene: &Scene,
    layers: &[(LayerId, LayerSource<'_>)],
    name: &str,
) -> Picture {
    rig.draw(scene);
    for _ in 0..2 {
        let drawn = rig.turn(|Rig { renderer, xr, gpu, .. }, frame| {
            let mut drawn = false;
            for (index, &(layer, source)) in layers.iter().enumerate() {
                let image = xr.begin_layer(frame, layer).unwrap().unwrap();
                renderer.render_layer(&mut gpu.encoder, &image, source).unwrap();
                xr.end_layer(frame, layer).unwrap();
                if index == 0 {
                    let options = FrameOptions::default();
                    drawn =
                        renderer.render_xr(&mut gpu.encoder, xr, frame, scene, options).unwrap();
                }
            }
            drawn
        });
        assert!(drawn.is_some());
    }
    let picture = rig.sim.picture(0).unwrap();
    let rgba = picture.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]);
    keep(&RgbaImage::from_raw(picture.width, picture.height, rgba.collect()).unwrap(), name);
    picture
}

fn at(picture: &Picture, [x, y]: [f32; 2]) -> [u8; 4] {
    let [red, green, blue] = picture.color_toward([x, y, -1.5]).unwrap();
    [red, green, blue, 255]
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{found:?}");
}

#[test]
fn a_picture_is_upright_blends_by_its_alpha_and_shrinks_without_aliasing() -> Result<()> {
    let mut rig = Rig::new(small(Headset::quest3()), &Pipeline::cubes(), settings(|_| {}));
    let quarters = [[200, 30, 10, 255], [255, 255, 255, 0], [255, 0, 0, 128], [0, 90, 0, 255]];
    let texels = (0..256).flat_map(|index| quarters[index / 128 * 2 + index % 16 / 8]);
    let quarters = Texture::srgb([16; 2], texels.collect())?;
    // One column in eight is white. A plain blit would see none of them.
    let texels =
        (0..256 * 256).flat_map(|index| if index % 8 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let stripes = Texture::srgb([256; 2], texels.collect())?;
    let layers = [
        (
            add_layer(&rig, [-0.6, 1.6], |it| it.placement.transparent = true),
            LayerSource::Picture(&quarters),
        ),
        (add_layer(&rig, [0.6, 1.6], |it| it.extent = [32; 2]), LayerSource::Picture(&stripes)),
    ];
    let mut scene = Scene::default();
    scene.background = [0.0, 0.0, 1.0];

    let picture = show(&mut rig, &scene, &layers, "pictures");
    assert_near(at(&picture, [-0.85, 1.85]), [200, 30, 10]);
    assert_near(at(&picture, [-0.35, 1.85]), [0, 0, 255]);
    assert_near(at(&picture, [-0.85, 1.35]), [188, 0, 187]);
    assert_near(at(&picture, [-0.35, 1.35]), [0, 90, 0]);
    assert_near(at(&picture, [0.6, 1.6]), [99; 3]);
    Ok(())
}

#[test]
fn a_sign_is_upright_and_as_large_as_fits() {
    let mut rig = Rig::new(Headset::quest3().scaled(0.25), &Pipeline::cubes(), settings(|_| {}));
    let mut sign = Sign::new("L");
    (sign.color, sign.background) = ([1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]);
    let words = Sign::new("Pick up\nthe ball");
    let layers = [
        (add_layer(&rig, [-0.6, 1.6], |_| {}), LayerSource::Sign(&sign)),
        (add_layer(&rig, [0.6, 1.6], |it| it.extent = [512; 2]), LayerSource::Sign(&words)),
    ];
    let picture = show(&mut rig, &Scene::default(), &layers, "signs");

    let places =
        (0..2500).map(|index| [index % 50, index / 50].map(|step| step as f32 * 0.018 - 0.44));
    let ink: Vec<_> =
        places.filter(|[x, y]| hue(at(&picture, [x - 0.6, y + 1.6])) == Some(0)).collect();
    let inked = |right: bool, up: bool| {
        ink.iter().any(|&[x, y]| (x > 0.03) == right && if up { y > 0.12 } else { y < -0.12 })
    };
    assert_eq!(
        [inked(false, true), inked(false, false), inked(true, false), inked(true, true)],
        [true, true, true, false]
    );
    assert_near(at(&picture, [-1.03, 2.03]), [0, 0, 255]);
}

/// A square that glows in front of the user, and one of another colour behind them.
fn two_squares(front: [f32; 3], behind: [f32; 3]) -> Result<Scene> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    for (color, z) in [(front, -3.0), (behind, 3.0)] {
        scene.objects.push(placed(
            assets.add(scenes::square(), glowing(color))?,
            [0.0, 1.6, z],
            1.0,
        ));
    }
    scene.assets = Arc::new(assets);
    Ok(scene)
}

#[test]
fn scenes_on_layers_have_their_own_cameras_and_assets_and_leave_the_views_alone() -> Result<()> {
    let main = two_squares([1.0, 0.0, 0.0], [0.0, 1.0, 0.0])?;
    let mut other = two_squares([0.0, 0.0, 1.0], [0.0; 3])?;
    other.objects.push(other.objects[0]);
    let camera = |z| View::new(Pose::at([0.0, 1.6, z]), Fov::default());
    for (name, pipeline) in [("desktop", Pipeline::desktop()), ("mobile", Pipeline::mobile())] {
        let mut rig = Rig::new(small(Headset::quest3()), &pipeline, settings(|_| {}));
        rig.draw(&main);
        let alone = rig.sim.picture(0).unwrap();
        let layers = [
            (add_layer(&rig, [-0.9, 1.6], |_| {}), LayerSource::Scene(&main, camera(4.0))),
            (
                add_layer(&rig, [0.9, 1.6], |it| it.placement.transparent = true),
                LayerSource::Foreground(&other, camera(-2.0)),
            ),
        ];
        let picture = show(&mut rig, &main, &layers, name);

        let middles = [0.0, -0.9, 0.9].map(|x| hue(at(&picture, [x, 1.6])));
        assert_eq!(middles, [0, 1, 2].map(Some), "{name}");
        assert_eq!(at(&picture, [0.55, 2.0]), at(&alone, [0.55, 2.0]), "{name}: it has no sky");
        assert_eq!(rig.renderer.stats().views.len(), 2);
        assert_eq!(rig.renderer.stats().visible_objects, 1);
    }
    Ok(())
}

#[test]
fn a_hole_shows_an_underlay_or_the_room_and_nearer_things_cover_it() -> Result<()> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let hole = assets.add(Mesh::quad([1.0; 2])?, Material::hole())?;
    let red = assets.add(scenes::square(), glowing([1.0, 0.0, 0.0]))?;
    scene.objects.extend([
        placed(hole, [-0.7, 1.6, -1.5], 1.0),
        placed(hole, [0.7, 1.6, -1.5], 1.0),
        placed(red, [0.0, 0.6, -4.0], 8.0 / 3.0),
        placed(red, [-0.47, 1.8, -1.0], 0.15),
    ]);
    (scene.assets, scene.opaque_background) = (Arc::new(assets), true);
    let blue = Texture::srgb([1, 1], vec![0, 0, 200, 255])?;

    for (name, pipeline) in [("desktop", Pipeline::desktop()), ("mobile", Pipeline::mobile())] {
        let mut rig = Rig::new(small(Headset::quest3()), &pipeline, settings(|_| {}));
        rig.sim.set_surroundings([10, 200, 90]);
        rig.xr.set_passthrough(true);
        let underlay = add_layer(&rig, [-0.7, 1.6], |it| it.placement.order = -1);
        let picture = show(&mut rig, &scene, &[(underlay, LayerSource::Picture(&blue))], name);

        assert_near(at(&picture, [-0.35, 1.4]), [0, 0, 200]);
        assert_near(at(&picture, [0.35, 1.4]), [10, 200, 90]);
        assert_eq!([[0.0, 1.4], [-0.7, 1.9]].map(|place| hue(at(&picture, place))), [Some(0); 2]);
        assert!(at(&picture, [0.0, 2.4])[2] > 150, "{name}: the sky stays");
    }
    Ok(())
}

#[test]
fn a_cube_layer_shows_each_face_in_its_direction() {
    let mut rig = Rig::new(small(Headset::quest2()), &Pipeline::cubes(), settings(|_| {}));
    let placement = LayerPlacement::new(LayerShape::Cube, Pose::IDENTITY);
    let cube = rig.xr.create_layer(&LayerDescriptor::new([16; 2], placement)).unwrap();
    let colors =
        [[255, 0, 0], [0, 255, 255], [0, 255, 0], [255, 0, 255], [0, 0, 255], [255, 255, 0]];
    let faces = colors.map(|[r, g, b]| Texture::srgb([1; 2], vec![r, g, b, 255]).unwrap());
    show(&mut rig, &Scene::default(), &[(cube, LayerSource::Faces(&faces))], "cube");
    let quarter = std::f32::consts::FRAC_PI_2;
    let looks = [
        (-quarter, 0.0),
        (quarter, 0.0),
        (0.0, quarter),
        (0.0, -quarter),
        (2.0 * quarter, 0.0),
        (0.0, 0.0),
    ];
    let seen = looks.map(|(yaw, pitch)| {
        rig.sim
            .set_pose(xr_sim::Device::Head, xr_sim::Pose::at([0.0, 1.6, 0.0]).facing(yaw, pitch));
        rig.draw(&Scene::default());
        rig.sim.picture(0).unwrap().pixel(75, 75)
    });
    assert_eq!(seen, colors);
    let quad = LayerPlacement::new(LayerShape::Quad { size: [1.0; 2] }, Pose::IDENTITY);
    assert!(rig.xr.place_layer(cube, &quad).is_err());
}
