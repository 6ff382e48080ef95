//! Draws each model that is named into `NAME.png` in the current folder, and prints its warnings.
//!
//! `cargo run -p rpi-gltf --example view -- fox.glb`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::{Mat4, Vec3};
use rpi::{Assets, FrameOptions, Pipeline, Renderer, Scene, Settings};
use xr_interface::{Fov, GraphicsApi, Pose, View};

const SIDE: u32 = 384;

fn main() -> Result<()> {
    let api = if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
    let (device, mut encoder) = rhi::open(&rhi::DeviceDescriptor::new("view", api), None)?;
    let mut renderer = Renderer::new(&device, &Pipeline::mobile(), Settings::default())?;
    let mut failures = 0;
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        if let Err(error) = draw(&path, &mut renderer, &mut encoder) {
            eprintln!("{error:#}");
            failures += 1;
        }
    }
    ensure!(failures == 0, "{failures} of the models were not drawn");
    Ok(())
}

fn draw(path: &Path, renderer: &mut Renderer, encoder: &mut rhi::Encoder) -> Result<()> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let mut model = rpi_gltf::Model::load(path, &mut assets)?;
    model.warnings().iter().for_each(|warning| println!("{}: {warning}", path.display()));
    let [low, high] = model.bounds().with_context(|| path.display().to_string())?.map(Vec3::from);
    let placement = Mat4::from_rotation_x(0.3)
        * Mat4::from_rotation_y(-0.5)
        * Mat4::from_scale(Vec3::splat(2.0 / low.distance(high)))
        * Mat4::from_translation(-low.midpoint(high));
    (scene.assets, scene.time) = (assets.into(), 0.5);
    model.draw(placement.to_cols_array_2d(), &mut scene);

    let mut options = FrameOptions::default();
    options.capture = true;
    let camera = View::new(Pose::at([0.0, 0.0, 1.3]), Fov::default());
    renderer.render_flat(encoder, &scene, camera, [SIDE; 2], options)?;
    let picture = renderer.capture(encoder)?.context("nothing was captured")?;
    let name = Path::new(path.file_name().unwrap_or_default()).with_extension("png");
    let mut file = std::fs::File::create_new(&name).with_context(|| name.display().to_string())?;
    let picture =
        image::RgbaImage::from_raw(SIDE, SIDE, picture.rgba).context("it has another size")?;
    Ok(picture.write_to(&mut file, image::ImageFormat::Png)?)
}
