//! A red square on blue, and a sign that is red above and green below.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result};
use xr_driver::{Driver, Options};
use xr_interface::{
    GraphicsApi, LayerDescriptor, LayerId, LayerPlacement, LayerShape, Pose, XRSystemInterface,
};
use xr_sim::{Headset, Simulator};
use xr_wgpu::Validation;

use super::version::{Config, Gpu, GpuDescriptor, Graphics, Layout, Target, wgpu};

pub(super) const API: GraphicsApi =
    if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
pub(super) const SQUARE: [f32; 3] = [0.0, 1.5, -2.0];
/// Half of linear red, encoded once.
pub(super) const RED: [u8; 3] = [188, 0, 0];
pub(super) const GREEN: [u8; 3] = [0, 255, 0];
pub(super) const BLUE: [u8; 3] = [0, 0, 255];

pub(super) fn descriptor() -> GpuDescriptor {
    let mut descriptor = GpuDescriptor::new(API);
    if cfg!(windows) {
        // Wine cannot compile the shader with which wgpu checks indirect draws.
        descriptor.flags -= wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    }
    descriptor
}

#[track_caller]
pub(super) fn assert_color(found: Option<[u8; 3]>, wanted: [u8; 3]) {
    let is_near =
        |found: [u8; 3]| (0..3).all(|channel| found[channel].abs_diff(wanted[channel]) < 3);
    assert!(found.is_some_and(is_near), "{found:?} is not {wanted:?}");
}

#[derive(Default)]
pub(super) struct Renderer(HashMap<Layout, (wgpu::RenderPipeline, wgpu::BindGroup)>);

impl Renderer {
    pub(super) fn draw(&mut self, target: &mut Target) {
        let (device, resource) = (target.gpu.device(), target.cameras.as_entire_binding());
        let (pipeline, cameras) = self.0.entry(target.layout).or_insert_with(|| {
            let pipeline = target.layout.create_pipeline(device, include_str!("scene.wgsl"), &[]);
            let cameras = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
            });
            (pipeline, cameras)
        });
        let (background, vertices) = match target.layer {
            Some(_) => (wgpu::Color::GREEN, 6..12),
            None => (wgpu::Color::BLUE, 0..6),
        };
        let mut pass = target.begin_pass(background);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*cameras, &[]);
        pass.draw(vertices, 0..1);
    }
}

/// An XR system that has found a simulated headset.
pub(super) struct Connection {
    pub(super) xr: Arc<dyn XRSystemInterface>,
    pub(super) sim: Simulator,
    pub(super) descriptor: GpuDescriptor,
}

impl Connection {
    pub(super) fn to(headset: Headset) -> Result<Self> {
        let mut options = Options::default();
        (options.rhi, options.no_window) = (API, true);
        let (launch, sim) = xr_launch::connect("test", options)?;
        let sim = sim.context("no simulator")?;
        sim.set_headset(|own| *own = headset.scaled(0.08));
        sim.set_quirks(|quirks| quirks.shuffles_images = true);
        sim.keep_pictures(true);
        let mut descriptor = descriptor();
        descriptor.validation = (API == GraphicsApi::Vulkan).then(Validation::default);
        Ok(Self {
            xr: launch.start_xr_with(|system| system.max_views = 4)?.context("no XR")?,
            sim,
            descriptor,
        })
    }

    /// Call it once the device is gone.
    pub(super) fn finish(self) {
        drop(self.xr);
        self.sim.assert_no_violations();
        assert_eq!(self.sim.live_handles().total(), 0);
        assert_eq!(self.descriptor.validation.map_or(0, |it| it.count()), 0, "validation");
    }
}

pub(super) struct Rig {
    pub(super) driver: Driver<Graphics<Renderer>>,
    pub(super) sim: Simulator,
    sign: LayerId,
    devices: Arc<AtomicU32>,
    pub(super) connection: Connection,
}

impl Rig {
    /// Runs until the picture is right.
    pub(super) fn start(
        headset: Headset,
        adjust: impl FnOnce(&mut Config<Renderer>),
    ) -> Result<Self> {
        env_logger::builder().is_test(true).try_init().ok();
        let connection = Connection::to(headset)?;
        let quad = LayerShape::Quad { size: [0.4, 0.4] };
        let placement = LayerPlacement::new(quad, Pose::at([0.0, 1.9, -2.0]));
        let sign = connection.xr.create_layer(&LayerDescriptor::new([32, 32], placement))?;

        let devices = Arc::new(AtomicU32::new(0));
        let counter = devices.clone();
        let mut config = Config::new(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(Renderer::default())
        });
        config.gpu = connection.descriptor.clone();
        adjust(&mut config);
        let driver = Driver::new(Some(connection.xr.clone()), config)?;
        let mut rig = Self { driver, sim: connection.sim.clone(), sign, devices, connection };
        rig.check_picture()?;
        Ok(rig)
    }

    pub(super) fn gpu(&mut self) -> Gpu {
        self.driver.graphics_mut().expect("there is a device").gpu().clone()
    }

    /// How many devices have been made.
    pub(super) fn devices(&self) -> u32 {
        self.devices.load(Ordering::Relaxed)
    }

    /// One turn, in which `also` sees each target once it has been recorded.
    pub(super) fn turn(&mut self, mut also: impl FnMut(&mut Target)) -> Result<()> {
        let mut draw = |renderer: &mut Renderer, target: &mut Target| {
            renderer.draw(target);
            also(target);
        };
        let frame = self.driver.wait(drop);
        self.driver.turn(frame, |graphics, frame| {
            let Some((xr, frame)) = frame else { return Ok(false) };
            if xr.layer_needs_content(self.sign) {
                graphics.draw_layer((xr, frame), self.sign, &mut draw)?;
            }
            graphics.draw_views((xr, frame), draw)
        })
    }

    pub(super) fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> Result<()> {
        xr_lab::wait_until(what, || self.turn(|_| ()).map(|()| holds(self).then_some(())))
    }

    /// Draws more frames than a swapchain has images, and checks the last in every view.
    pub(super) fn check_picture(&mut self) -> Result<()> {
        let enough = self.driver.frames() + 5;
        self.until("new frames", |rig| rig.driver.frames() >= enough)?;
        for picture in self.sim.pictures()? {
            assert_color(picture.color_toward(SQUARE), RED);
            assert_color(picture.color_toward([0.25, 1.5, -2.0]), BLUE);
            assert_color(picture.color_toward([-0.25, 1.5, -2.0]), BLUE);
            assert_color(picture.color_toward([0.0, 2.0, -2.0]), RED);
            assert_color(picture.color_toward([0.0, 1.8, -2.0]), GREEN);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.driver.shut_down()?;
        self.connection.finish();
        Ok(())
    }
}
