//! The mask changes no pixel that can be seen, and spares the others.

use crate::{
    gpu::{self, settings},
    pictures::{difference, keep},
    rig::{Rig, small},
    scenes::{everything, one_cube},
};
use glam::Vec2;
use image::RgbaImage;
use rpi::{Pipeline, Scene, Stereo};
use xr_sim::{Fov, Headset, HiddenArea, Mesh};

/// Whether the middle of each pixel of a view is hidden, worked out without the GPU.
fn hidden_pixels(view: &xr_sim::View) -> impl Fn(i32, i32) -> bool {
    let (mesh, [left, right, down, up]) = (view.hidden.hidden_mesh(view.fov), view.fov.tangents());
    let [width, height] = view.size.map(|side| side as i32);
    let step = Vec2::new((right - left) / width as f32, (down - up) / height as f32);
    let corner = |index: u32| Vec2::from(mesh.vertices[index as usize]);
    let triangles: Vec<_> =
        mesh.indices.chunks(3).map(|t| [t[0], t[1], t[2]].map(corner)).collect();
    let hidden = (0..width * height).map(|index| {
        let pixel = Vec2::new((index % width) as f32, (index / width) as f32);
        let point = Vec2::new(left, up) + step * (pixel + 0.5);
        triangles.iter().any(|&[a, b, c]| {
            let sides = [
                (b - a).perp_dot(point - a),
                (c - b).perp_dot(point - b),
                (a - c).perp_dot(point - c),
            ];
            sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
        })
    });
    let hidden: Vec<bool> = hidden.collect();
    move |x, y| hidden[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
}

/// Draws with the mask off and on, and compares all but a one-pixel rim. Returns the hidden share.
fn check(rig: &mut Rig, scene: &Scene) -> f32 {
    let [plain, masked]: [RgbaImage; 2] = [false, true].map(|enabled| {
        rig.renderer.set_hidden_area(enabled);
        rig.draw(scene)
    });
    let (mut left, mut count) = (0, 0);
    for view in &rig.sim.headset().views {
        let is_hidden = hidden_pixels(view);
        for (x, y) in (0..view.size[0]).flat_map(|x| (0..view.size[1]).map(move |y| (x, y))) {
            let around = (0..9).filter(|i| is_hidden(x as i32 + i % 3 - 1, y as i32 + i / 3 - 1));
            let (off, on) = (plain.get_pixel(left + x, y), masked.get_pixel(left + x, y));
            match around.count() {
                0 if is_edge(view.size, x, y) => {}
                0 => assert_eq!(difference(off, on), 0, "({x}, {y}) is visible"),
                9 => assert_eq!(on.0, [0, 0, 0, 255], "({x}, {y}) is hidden"),
                _ => {}
            }
            assert_ne!(off.0, [0, 0, 0, 255], "({x}, {y}) is black with no mask");
            count += u32::from(is_hidden(x as i32, y as i32));
        }
        left += view.size[0];
    }
    count as f32 / plain.pixels().len() as f32
}

/// Along the image's edge a mask may be a sliver that covers no pixel's middle.
fn is_edge([width, height]: [u32; 2], x: u32, y: u32) -> bool {
    x == 0 || y == 0 || x + 1 == width || y + 1 == height
}

#[test]
fn visible_pixels_are_unchanged_and_hidden_ones_black() {
    let cases = [
        (Pipeline::cubes(), one_cube(), Stereo::Multiview),
        (Pipeline::desktop(), everything(), Stereo::Multiview),
        (Pipeline::mobile(), everything(), Stereo::PerView),
    ];
    for (pipeline, scene, stereo) in cases {
        let settings = settings(|s| (s.stereo, s.submit_depth) = (stereo, true));
        let share = check(&mut Rig::new(small(Headset::index()), &pipeline, settings), &scene);
        assert!((share - 0.25).abs() < 0.01, "{share}");
    }
}

#[test]
fn a_mask_that_changes_is_fetched_again_whatever_its_winding_and_for_one_eye_alone() {
    let mut rig = Rig::new(small(Headset::quest3()), &Pipeline::cubes(), settings(|_| {}));
    check(&mut rig, &one_cube());
    for (masked_eye, indices) in [(0, [0, 1, 2]), (1, [2, 1, 0])] {
        rig.sim.set_headset(|headset| {
            headset.views[1 - masked_eye].hidden = HiddenArea::Mesh(Mesh::default());
            let vertices = vec![[-0.5, 0.8], [0.6, 0.7], [0.1, -0.2]];
            headset.views[masked_eye].hidden =
                HiddenArea::Mesh(Mesh { vertices, indices: indices.into() });
        });
        assert!(check(&mut rig, &one_cube()) > 0.03);
    }
}

/// The Index's measured mesh, from the JSON file that `HIDDEN_AREA_JSON` names. For `left` and
/// `right` it holds `tangents` and a list of the `triangles`' corners.
#[test]
#[ignore = "needs a measured mesh"]
fn by_hand_a_measured_mesh_masks_as_well() {
    let text = std::fs::read_to_string(std::env::var("HIDDEN_AREA_JSON").unwrap()).unwrap();
    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    let mut headset = Headset::index().scaled(0.15);
    for (view, eye) in headset.views.iter_mut().zip(["left", "right"]) {
        let [left, right, down, up] = ["left", "right", "down", "up"]
            .map(|edge| json[eye]["tangents"][edge].as_f64().unwrap().atan() as f32);
        let vertices: Vec<[f32; 2]> =
            serde_json::from_value(json[eye]["triangles"].clone()).unwrap();
        view.hidden =
            HiddenArea::Mesh(Mesh { indices: (0..vertices.len() as u32).collect(), vertices });
        (view.fov, view.pose.orientation) = (Fov { left, right, down, up }, [0.0, 0.0, 0.0, 1.0]);
    }
    let mut rig = Rig::new(headset, &Pipeline::desktop(), settings(|_| {}));
    println!("hidden: {:.2}%", 100.0 * check(&mut rig, &everything()));
    keep(&rig.draw(&everything()), "masked");
}

#[test]
#[ignore = "needs a GPU"]
fn by_hand_fragment_invocations_fall_by_the_hidden_share() {
    // A floor and a sky, which cover each pixel once.
    let mut scene = everything();
    let floor = scene.objects[0];
    scene.clear();
    scene.objects.push(floor);
    for (name, pipeline) in [("desktop", Pipeline::desktop()), ("mobile", Pipeline::mobile())] {
        let mut rig =
            Rig::custom(Headset::index(), &gpu::descriptor(), &pipeline, |_| settings(|_| {}));
        let [before, after] = [false, true].map(|enabled| {
            rig.renderer.set_hidden_area(enabled);
            rig.draw(&scene);
            rig.renderer.stats().fragment_invocations.unwrap() as f32
        });
        println!("{name}: {before} fragments, and {after} with the mask");
        assert!(1.0 - after / before >= 0.9 * 0.2488);
    }
}
