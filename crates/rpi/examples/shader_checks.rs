//! Measures what `DeviceDescriptor::trust_shaders` gains on this machine's GPU.
//!
//! `cargo run --release -p rpi --example shader_checks [PIXELS A SIDE] [FRAMES]`

use rhi::{DeviceDescriptor, Encoder, GraphicsApi};
use rpi::{
    Assets, Emitter, FrameOptions, Material, Mesh, Object, Pipeline, PointLight, Renderer, Scene,
    Settings,
};
use std::{error::Error, time::Duration};
use xr_interface::{Fov, Pose, View};

fn main() -> Result<(), Box<dyn Error>> {
    let number =
        |place, default| std::env::args().nth(place).map_or(Ok(default), |word| word.parse());
    let (side, frames): (u32, u32) = (number(1, 2880)?, number(2, 500)?.max(1));
    let api = if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
    let checked = DeviceDescriptor::new("shader checks", api);
    // SAFETY: Only the built-in passes run.
    let trusted = unsafe { checked.trust_shaders() };
    let scene = scene()?;

    for (name, pipeline) in [("desktop", Pipeline::desktop()), ("mobile", Pipeline::mobile())] {
        let mut runs = [Run::new(&checked, &pipeline)?, Run::new(&trusted, &pipeline)?];
        // In turns, so that both see the same clocks and heat.
        for _ in 0..frames {
            runs.iter_mut().try_for_each(|run| run.measure(&scene, side))?;
        }
        let gpu = runs[0].encoder.device().adapter_name().to_owned();
        let [checked, trusted] = runs.map(Run::median_milliseconds);
        let gain = 100.0 * (1.0 - trusted / checked);
        println!(
            "{name}, {side} x {side} on {gpu}: checked {checked:.3} ms, trusted {trusted:.3} ms, gain {gain:.1}%"
        );
    }
    Ok(())
}

struct Run {
    renderer: Renderer,
    encoder: Encoder,
    times: Vec<Duration>,
}

impl Run {
    fn new(device: &DeviceDescriptor, pipeline: &Pipeline) -> rpi::Result<Self> {
        let (device, encoder) = rhi::open(device, None)?;
        let mut settings = Settings::default();
        settings.measure = true;
        Ok(Self {
            renderer: Renderer::new(&device, pipeline, settings)?,
            encoder,
            times: Vec::new(),
        })
    }

    fn measure(&mut self, scene: &Scene, side: u32) -> Result<(), Box<dyn Error>> {
        let Self { renderer, encoder, times } = self;
        let view = View::new(Pose::at([0.0, 1.6, 0.0]), Fov::default());
        renderer.render_flat(encoder, scene, view, [side; 2], FrameOptions::default())?;
        renderer.finish(encoder)?;
        times.push(renderer.stats().gpu_time.ok_or("this GPU has no timestamps")?);
        Ok(())
    }

    fn median_milliseconds(mut self) -> f64 {
        self.times.sort();
        self.times[self.times.len() / 2].as_secs_f64() * 1e3
    }
}

/// 400 balls on a floor, under the sun, clouds, every point light and sparks.
fn scene() -> rpi::Result<Scene> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let floor = assets.add(Mesh::plane([60.0; 2])?, Material::default())?;
    let ball = assets.add(Mesh::sphere(0.3)?, Material::new([0.8, 0.3, 0.1], 0.5, 0.3))?;
    scene.objects.push(Object::new(floor, Pose::IDENTITY.matrix()));
    scene.objects.extend((0..400).map(|index| {
        let place =
            [(index % 20) as f32 - 9.5, 0.3 + (index % 7) as f32 / 2.0, -2.0 - (index / 20) as f32];
        Object::new(ball, Pose::at(place).matrix())
    }));
    let light = |index| PointLight::new([index as f32 - 3.5, 1.0, -3.0], [1.0; 3], 6.0);
    scene.lights.extend((0..PointLight::MAX).map(light));
    scene.emitters.push(Emitter::new([0.0, 1.0, -2.0], 10_000));
    scene.assets = assets.into();
    Ok(scene)
}
