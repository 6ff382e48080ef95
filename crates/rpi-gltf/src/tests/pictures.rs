//! Models as the renderer draws them.

use image::RgbaImage;
use rpi::{FrameOptions, Pipeline, Renderer, Scene, Settings};
use xr_interface::{Fov, GraphicsApi, Pose, View};

use super::*;

const SIDE: u32 = 128;

/// The square from -1 to 1 of the plane z = 0, with no light but the model's own.
struct Shot(RgbaImage);

impl Shot {
    fn of(draft: &Draft, time: f32) -> Result<Self> {
        let (mut assets, mut scene) = (Assets::default(), Scene::default());
        let mut model = Model::from_bytes(&draft.glb(), &mut assets)?;
        (scene.assets, scene.time, scene.sky.clouds) = (assets.into(), time, 0.0);
        [scene.sun.color, scene.sky.zenith, scene.sky.horizon, scene.sky.ground] = [[0.0; 3]; 4];
        model.draw(IDENTITY, &mut scene);

        let api = if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
        let (device, mut encoder) =
            rhi::open(&rhi::DeviceDescriptor::new("glTF", api).validation(true), None)?;
        let mut renderer = Renderer::new(&device, &Pipeline::mobile(), Settings::default())?;
        let mut options = FrameOptions::default();
        options.capture = true;
        let camera = View::new(Pose::at([0.0, 0.0, 1.0]), Fov::default());
        renderer.render_flat(&mut encoder, &scene, camera, [SIDE; 2], options)?;
        let rgba = renderer.capture(&mut encoder)?.unwrap().rgba;
        assert_eq!(device.validation().messages(), [""; 0]);
        Ok(Self(RgbaImage::from_raw(SIDE, SIDE, rgba).unwrap()))
    }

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
    let (start, later) = (Shot::of(&draft, 0.0)?, Shot::of(&draft, 1.0)?);
    assert_eq!(places.map(|place| start.at(place)), ["green", "black"]);
    assert_eq!(places.map(|place| later.at(place)), ["black", "green"]);
    Ok(())
}

/// A picture of one row.
fn png_of(pixels: &[[u8; 3]]) -> Vec<u8> {
    let row = image::RgbImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    row.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}
