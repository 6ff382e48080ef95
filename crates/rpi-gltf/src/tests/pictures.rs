//! Models as the renderer draws them.

use image::RgbaImage;
use rpi::{FrameOptions, Pipeline, Renderer, Scene, Settings};
use xr_interface::{Fov, GraphicsApi, Pose, View};

use super::*;

const SIDE: u32 = 128;

/// A renderer whose scenes have no light but the model's own.
struct Studio(Renderer, rhi::Encoder);

impl Studio {
    fn new() -> Result<Self> {
        let api = if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
        let descriptor = rhi::DeviceDescriptor::new("glTF", api).validation(true);
        let (device, encoder) = rhi::open(&descriptor, None)?;
        Ok(Self(Renderer::new(&device, &Pipeline::mobile(), Settings::default())?, encoder))
    }

    fn shoot(&mut self, draft: &Draft, time: f32) -> Result<Shot> {
        let (mut assets, mut scene) = (Assets::default(), Scene::default());
        let mut model = Model::from_bytes(&draft.glb(), &mut assets)?;
        (scene.assets, scene.time, scene.sky.clouds) = (assets.into(), time, 0.0);
        [scene.sun.color, scene.sky.zenith, scene.sky.horizon, scene.sky.ground] = [[0.0; 3]; 4];
        // As if another model came first.
        scene.joints.push([[f32::NAN; 4]; 4]);
        scene.morph_weights.push(f32::NAN);
        model.draw(IDENTITY, &mut scene);

        let (Self(renderer, encoder), mut options) = (self, FrameOptions::default());
        options.capture = true;
        let camera = View::new(Pose::at([0.0, 0.0, 1.0]), Fov::default());
        renderer.render_flat(encoder, &scene, camera, [SIDE; 2], options)?;
        let rgba = renderer.capture(encoder)?.unwrap().rgba;
        assert_eq!(encoder.device().validation().messages(), [""; 0]);
        Ok(Shot(RgbaImage::from_raw(SIDE, SIDE, rgba).unwrap()))
    }
}

/// The square from -1 to 1 of the plane z = 0.
struct Shot(RgbaImage);

impl Shot {
    /// Which of red, green and blue are bright at a point.
    fn at(&self, point: [f32; 2]) -> &'static str {
        let [x, y] = [point[0], -point[1]].map(|along| ((along + 1.0) / 2.0 * SIDE as f32) as u32);
        let bits = (0..3).map(|channel| usize::from(self.0[(x, y)][channel] > 100) << channel);
        ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"][bits.sum::<usize>()]
    }
}

#[test]
fn a_textured_and_skinned_model_from_bytes_is_drawn_as_its_animation_has_it() -> Result<()> {
    let mut draft = Draft::full();
    draft.json["images"][0]["bufferView"] = draft.view(&png_of(&[[0, 255, 0]])).into();
    draft.json["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    let places = [[0.2, 0.7], [-0.3, 0.4]];
    let mut studio = Studio::new()?;
    let (start, later) = (studio.shoot(&draft, 0.0)?, studio.shoot(&draft, 1.0)?);
    assert_eq!(places.map(|place| start.at(place)), ["green", "black"]);
    assert_eq!(places.map(|place| later.at(place)), ["black", "green"]);
    Ok(())
}

/// A white square from -0.75 to 0.75, over which the texture coordinate u runs from 0 to 3.
fn square(unlit: bool) -> Draft {
    let mut draft = Draft::triangle();
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let attributes = json!({
        "POSITION": draft.floats("VEC3", &corners.map(|[x, y]| [0.75 * x, 0.75 * y, 0.0])),
        "TEXCOORD_0": draft.floats("VEC2", &corners.map(|[x, _]| [1.5 + 1.5 * x, 0.5])),
    });
    *draft.primitive() = json!({ "attributes": attributes, "mode": 6, "material": 0 });
    let extensions = if unlit { json!({ "KHR_materials_unlit": {} }) } else { json!({}) };
    draft.json["materials"] =
        json!([{ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": extensions }]);
    draft
}

#[test]
fn a_sampler_repeats_mirrors_clamps_and_filters_as_it_says() -> Result<()> {
    let (mut draft, mut studio) = (square(true), Studio::new()?);
    draft.json["images"] =
        json!([{ "bufferView": draft.view(&png_of(&[[255, 0, 0], [0, 0, 255]])) }]);
    draft.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    draft.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    for (sampler, expected) in [
        (json!({}), ["magenta", "red", "blue", "red"]),
        (json!({ "magFilter": 9728 }), ["red", "red", "blue", "red"]),
        (json!({ "magFilter": 9728, "wrapS": 33648 }), ["red", "blue", "red", "red"]),
        (json!({ "magFilter": 9728, "wrapS": 33071 }), ["red", "blue", "blue", "blue"]),
    ] {
        draft.json["samplers"] = json!([sampler]);
        let shot = studio.shoot(&draft, 0.0)?;
        assert_eq!(
            [0.44, 1.25, 1.75, 2.25].map(|u| shot.at([u / 2.0 - 0.75, 0.0])),
            expected,
            "{sampler}"
        );
    }
    Ok(())
}

#[test]
fn point_spot_and_directional_lights_shine_where_they_should() -> Result<()> {
    let mut studio = Studio::new()?;
    let spot = json!({ "innerConeAngle": 0.3, "outerConeAngle": 0.4 });
    for (light, expected) in [
        (json!({ "type": "point", "intensity": 0 }), ["black"; 3]),
        (json!({ "type": "point", "intensity": 5, "color": [1, 0, 0] }), ["red"; 3]),
        (json!({ "type": "point", "intensity": 5, "range": 0.9 }), ["white", "white", "black"]),
        (json!({ "type": "spot", "intensity": 5, "spot": spot }), ["white", "black", "black"]),
        (json!({ "type": "directional", "intensity": 2, "color": [0, 1, 0] }), ["green"; 3]),
    ] {
        let mut draft = square(false);
        draft.add_light(light.clone(), json!([-0.4, 0, 0.5]));
        let shot = studio.shoot(&draft, 0.0)?;
        assert_eq!([-0.4, -0.1, 0.5].map(|x| shot.at([x, 0.0])), expected, "{light}");
    }
    Ok(())
}

#[test]
fn blended_alpha_is_coverage_and_takes_the_highlight_with_it() -> Result<()> {
    let (mut draft, mut studio) = (square(false), Studio::new()?);
    draft.add_light(json!({ "type": "point", "intensity": 50 }), json!([0, 0, 1]));
    draft.json["materials"][0]["alphaMode"] = "BLEND".into();
    for (alpha, expected) in [(0.0, 0), (0.5, 188), (1.0, 255)] {
        let factors = json!({ "baseColorFactor": [1, 1, 1, alpha], "metallicFactor": 0, "roughnessFactor": 0.3 });
        draft.json["materials"][0]["pbrMetallicRoughness"] = factors;
        let found = studio.shoot(&draft, 0.0)?.0[(SIDE / 2, SIDE / 2)][0];
        assert!(found.abs_diff(expected) <= 3, "{found} at an alpha of {alpha}");
    }
    Ok(())
}

#[test]
fn points_and_lines_with_no_normals_show_their_colours_unlit() -> Result<()> {
    let (mut draft, mut studio) = (Draft::triangle(), Studio::new()?);
    // The middle of a pixel.
    let edge = 65.0 / SIDE as f32;
    let corners = [[-edge, -edge], [edge, -edge], [edge, edge], [-edge, edge]];
    let attributes = json!({
        "POSITION": draft.floats("VEC3", &corners.map(|[x, y]| [x, y, 0.0])),
        "COLOR_0": draft.floats("VEC3", &[[0.0, 1.0, 0.0]; 4]),
    });
    for (mode, expected) in [
        (0, [false; 4]),
        (1, [true, false, true, false]),
        (2, [true; 4]),
        (3, [true, true, true, false]),
    ] {
        *draft.primitive() = json!({ "attributes": attributes, "mode": mode });
        let shot = studio.shoot(&draft, 0.0)?;
        let sides = [[0.0, -edge], [edge, 0.0], [0.0, edge], [-edge, 0.0]];
        assert_eq!(sides.map(|place| shot.at(place) == "green"), expected, "mode {mode}");
        assert_eq!(shot.at([0.0, 0.0]), "black");
        assert!(mode != 0 || corners.map(|place| shot.at(place)) == ["green"; 4]);
    }
    Ok(())
}

#[test]
fn morph_targets_follow_the_meshs_weights_then_the_nodes_then_the_animations() -> Result<()> {
    let (mut draft, mut studio) = (square(true), Studio::new()?);
    // It starts out of view, so that culling must know of the targets.
    draft.json["nodes"][0] =
        json!({ "mesh": 0, "translation": [-5, 0, 0], "scale": [0.25, 0.25, 0.25] });
    let targets =
        [[20.0, 0.0, 0.0], [0.0, 2.0, 0.0]].map(|delta| draft.floats("VEC3", &[delta; 4]));
    draft.primitive()["targets"] =
        targets.map(|target| json!({ "POSITION": target })).into_iter().collect();
    let mut heights = |draft: &Draft, time| {
        studio.shoot(draft, time).map(|shot| [-0.5, 0.0, 0.5].map(|y| shot.at([0.0, y])))
    };
    assert_eq!(heights(&draft, 0.0)?, ["black"; 3]);
    draft.json["meshes"][0]["weights"] = json!([1, 0]);
    assert_eq!(heights(&draft, 0.0)?, ["black", "white", "black"]);
    draft.json["nodes"][0]["weights"] = json!([1, 1]);
    assert_eq!(heights(&draft, 0.0)?, ["black", "black", "white"]);
    assert!((draft.load()?.bounds()?[1][1] - 0.6875).abs() < 1e-4);
    let output = draft.floats("SCALAR", &[[1.0], [0.0], [1.0], [-2.0]]);
    draft.json["animations"] = json!([draft.animation(0, "weights", "LINEAR", output)]);
    assert_eq!(heights(&draft, 1.0)?, ["white", "black", "black"]);
    Ok(())
}

#[test]
fn eight_joints_move_a_vertex_after_its_morph_target_has() -> Result<()> {
    let (mut draft, mut studio) = (square(true), Studio::new()?);
    for (set, joints) in [[0, 1, 2, 3], [4, 5, 6, 7]].into_iter().enumerate() {
        let (joints, weights) =
            (draft.bytes("VEC4", &[joints; 4]), draft.floats("VEC4", &[[0.125; 4]; 4]));
        draft.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        draft.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }
    draft.primitive()["targets"] =
        json!([{ "POSITION": draft.floats("VEC3", &[[0.0, 2.0, 0.0]; 4]) }]);
    draft.json["nodes"][0] = json!({ "mesh": 0, "skin": 0, "weights": [1] });
    for x in [0, 0, 0, 0, 0, 0, 0, 4] {
        draft.push("nodes", json!({ "translation": [x, 0, 0], "scale": [0.25, 0.25, 0.25] }));
    }
    draft.json["skins"] = json!([{ "joints": [1, 2, 3, 4, 5, 6, 7, 8] }]);
    let shot = studio.shoot(&draft, 0.0)?;
    let places = [[0.35, 0.35], [0.65, 0.65], [0.25, 0.5], [0.5, 0.25], [0.75, 0.5]];
    assert_eq!(places.map(|place| shot.at(place)), ["white", "white", "black", "black", "black"]);
    Ok(())
}

/// A picture of one row.
fn png_of(pixels: &[[u8; 3]]) -> Vec<u8> {
    let row = image::RgbImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    row.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}
