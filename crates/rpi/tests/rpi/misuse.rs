//! Safe code that does the wrong thing gets an error or a picture, and validation finds nothing.

use crate::{
    gpu::{Gpu, settings},
    pictures::{assert_alike, hue, toward},
    rig::{Rig, small},
    scenes::{self, glowing, placed},
};
use rhi::{Attachment, Encoder, Load, RenderPassDescriptor, Texture};
use rpi::{Assets, Label, Pipeline, Result, Scene};
use xr_interface::{Pose, XRFrames};
use xr_sim::Headset;

fn running_rig() -> Rig {
    let mut rig = Rig::new(small(Headset::quest3()), &Pipeline::cubes(), settings(|_| {}));
    rig.draw(&scenes::one_cube());
    rig
}

fn clear(encoder: &mut Encoder, texture: &Texture) -> rhi::Result<()> {
    let target = Attachment::new(texture, Load::Clear([1.0; 4]));
    encoder.render_pass(&RenderPassDescriptor::new("clear").color(target)).map(drop)
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(outcome: rhi::Result<T>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn an_image_of_another_device_or_one_that_was_handed_back_is_refused() {
    let (mut rig, mut other) = (running_rig(), Gpu::new());
    let before = rig.draw(&scenes::one_cube());
    let turned = rig.turn(|Rig { xr, gpu, .. }, frame| {
        let image = xr.begin_xr_view(frame, 0).unwrap().unwrap().color;
        assert_says(other.encoder.xr_texture(&image), "not made on this GPU device");
        let texture = gpu.encoder.xr_texture(&image).unwrap();
        clear(&mut gpu.encoder, &texture).unwrap();
        gpu.encoder.submit().unwrap();
        xr.end_xr_view(frame, 0).unwrap();
        assert_says(gpu.encoder.xr_texture(&image), "handed back");
        assert_says(clear(&mut gpu.encoder, &texture), "handed back");
        true
    });
    assert!(turned.is_some());
    assert_alike(&before, &rig.draw(&scenes::one_cube()), 0, 0.0);
}

#[test]
fn commands_for_an_image_that_was_handed_back_since_are_never_submitted() {
    let mut rig = running_rig();
    let turned = rig.turn(|Rig { xr, gpu, .. }, frame| {
        let image = xr.begin_xr_view(frame, 0).unwrap().unwrap().color;
        let texture = gpu.encoder.xr_texture(&image).unwrap();
        clear(&mut gpu.encoder, &texture).unwrap();
        xr.end_xr_view(frame, 0).unwrap();
        let submits = gpu.encoder.counters().submits;
        assert_says(gpu.encoder.submit(), "handed back");
        assert_eq!(gpu.encoder.counters().submits, submits);
        true
    });
    assert!(turned.is_some() && rig.gpu.device.is_lost());
}

#[test]
fn ids_joints_and_numbers_that_make_no_sense_cost_only_their_own_objects() -> Result<()> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let red = assets.add(scenes::skinned_square(), glowing([1.0, 0.0, 0.0]))?;
    let unknown = assets.clone().add(scenes::ball(), glowing([1.0; 3]))?;
    scene.objects.push(placed(unknown, [0.0, 1.6, -1.0], 1.0));
    scene.objects.extend([f32::NAN, f32::INFINITY].map(|size| placed(red, [size; 3], size)));
    for (x, first_joint) in [(-1.0, 1), (1.0, u32::MAX)] {
        scene.objects.push_mut(placed(red, [x, 1.6, -2.0], 1.0)).first_joint = Some(first_joint);
    }
    scene.joints = vec![[[f32::NAN; 4]; 4]; 2];
    scene.labels.push(Label::new("lost", Pose::at([f32::NAN; 3]), f32::INFINITY).in_scene());
    scene.assets = assets.into();

    let mut gpu = Gpu::new();
    let picture = gpu.draw(&mut gpu.renderer(&Pipeline::mobile()), &scene);
    let hues = [-1.0, 0.0, 1.0].map(|x| hue(toward(&picture, [x, 1.6, -2.0])));
    assert_eq!(hues, [Some(0), None, Some(0)]);
    Ok(())
}
