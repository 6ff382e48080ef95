use std::sync::Arc;

use anyhow::{Context, Result};
use xr_driver::{Driver, Graphics as _};
use xr_interface::{DepthRange, Format, LatchMargin, Pose, ViewGrouping};
use xr_sim::{Device, Furniture, Headset, Label, Room, Simulator};

use super::rig::{API, BLUE, RED, Renderer, Rig, SQUARE, assert_color, descriptor};
use super::version::{Config, Gpu, GpuDescriptor, Graphics, wgpu};

fn check_depth(rig: &Rig) -> Result<()> {
    for (view, picture) in rig.sim.pictures()?.iter().enumerate() {
        let [x, y] = picture.project(SQUARE).context("the square is out of view")?;
        let metres = rig.sim.depth(view)?.metres[(y * picture.width + x) as usize];
        let expected = -picture.eye.inverse().transform_point(SQUARE)[2];
        assert!((metres - expected).abs() < 0.05, "the square is at {metres}, not {expected}");
    }
    Ok(())
}

fn most_layers(rig: &Rig) -> Option<u32> {
    rig.sim.swapchains().iter().map(|swapchain| swapchain.layers).max()
}

#[test]
fn views_share_a_pass_where_the_gpu_has_multiview_and_depth_is_submitted() -> Result<()> {
    let mut rig = Rig::start(Headset::index(), |_| ())?;
    let has_multiview = rig.gpu().adapter().features().contains(wgpu::Features::MULTIVIEW);
    assert!(has_multiview || cfg!(windows), "Vulkan 1.1 has multiview");
    assert_eq!(most_layers(&rig), Some(if has_multiview { 2 } else { 1 }));
    check_depth(&rig)?;
    rig.finish()
}

#[test]
fn each_view_can_have_its_own_pass_with_depth_that_is_not_reversed() -> Result<()> {
    let rig = Rig::start(Headset::index(), |config| {
        config.swapchains.grouping = ViewGrouping::PerView;
        config.swapchains.depth_formats = vec![Format::Depth24UnormStencil8, Format::Depth32Float];
        config.depth_range = DepthRange::new(0.1, 50.0);
    })?;
    assert_eq!(most_layers(&rig), Some(1));
    check_depth(&rig)?;
    rig.finish()
}

#[test]
fn a_capture_has_the_views_side_by_side_with_no_depth_and_with_four_views() -> Result<()> {
    check_capture(Headset::bare(), 2)?;
    check_capture(Headset::quad(), 4)
}

fn check_capture(headset: Headset, views: usize) -> Result<()> {
    let mut rig = Rig::start(headset, |config| config.captures = true)?;
    let ([width, height], pixels) = rig.driver.graphics_mut().context("no device")?.capture()?;
    assert_eq!(rig.sim.pictures()?.len(), views);
    let mut left = 0;
    for picture in rig.sim.pictures()? {
        // The sign is a layer, and so is not in the capture.
        for (point, color) in [(SQUARE, RED), ([0.25, 1.5, -2.0], BLUE), ([0.0, 1.8, -2.0], BLUE)] {
            let [x, y] = picture.project(point).context("out of view")?;
            assert_color(
                pixels[4 * (y * width + left + x) as usize..].first_chunk().copied(),
                color,
            );
        }
        assert!(height >= picture.height);
        left += picture.width;
    }
    assert_eq!(width, left);
    rig.finish()
}

/// Of the point between the eyes.
fn submitted_x(sim: &Simulator) -> f32 {
    let frame = sim.last_frame().expect("a frame was submitted");
    frame.views().iter().map(|view| view.pose.position[0]).sum::<f32>() / 2.0
}

#[test]
fn a_head_that_moves_during_recording_is_drawn_where_it_then_is() -> Result<()> {
    let margin = LatchMargin::new(1.0, 1.0);
    let mut rig = Rig::start(Headset::quest3(), |config| config.late_latch = Some(margin))?;
    let sim = rig.sim.clone();
    rig.turn(|_| sim.set_pose(Device::Head, xr_sim::Pose::at([0.5, 1.6, 0.0])))?;
    assert!((submitted_x(&sim) - 0.5).abs() < 1e-3, "the earlier pose was submitted");
    for picture in sim.pictures()? {
        assert_color(picture.color_toward(SQUARE), RED);
    }
    rig.finish()
}

#[test]
fn a_head_that_moves_beyond_the_margin_is_drawn_where_it_was() -> Result<()> {
    let margin = LatchMargin::new(0.01, 0.01);
    let mut rig = Rig::start(Headset::quest3(), |config| config.late_latch = Some(margin))?;
    let sim = rig.sim.clone();
    sim.set_pose(Device::Head, xr_sim::Pose::at([-0.8, 1.6, 0.0]));
    rig.turn(|_| sim.set_pose(Device::Head, xr_sim::Pose::at([-0.78, 1.6, 0.0])))?;
    assert!((submitted_x(&sim) + 0.8).abs() < 1e-3, "the later pose was submitted");
    for picture in sim.pictures()? {
        assert_color(picture.color_toward(SQUARE), RED);
    }
    rig.finish()
}

#[test]
#[cfg_attr(windows, ignore = "depth is measured only on Vulkan")]
fn a_real_box_hides_the_half_of_the_square_that_is_behind_it() -> Result<()> {
    let mut room = Room::furnished();
    // The first covers the square's left half, and the second is behind all of it.
    room.furniture = [([-0.3, 1.5, -1.7], 0.6), ([0.0, 1.5, -2.3], 0.9)]
        .map(|(at, side)| Furniture::new(Label::Other, at, [side, side, 0.1]))
        .into();
    room.furniture[0].color = [0, 255, 0];
    let ranges = [DepthRange::infinite_reversed(0.05), DepthRange::new(0.1, 50.0)];
    for (grouping, range) in
        [ViewGrouping::Multiview, ViewGrouping::PerView].into_iter().zip(ranges)
    {
        let mut rig = Rig::start(Headset::quest3(), |config| {
            (config.environment_depth, config.swapchains.grouping) = (true, grouping);
            config.depth_range = range;
        })?;
        rig.sim.set_room(&room);
        rig.connection.xr.set_passthrough(true);
        for session in 0..2 {
            let enough = rig.driver.frames() + 5;
            rig.until("new frames", |rig| rig.driver.frames() >= enough)?;
            rig.sim.set_pose(
                Device::Head,
                xr_sim::Pose::at([0.0, 1.6, 0.0]).facing(0.2 * session as f32, 0.0),
            );
            rig.turn(|_| ())?;
            for picture in rig.sim.pictures()? {
                let [red, green, _] =
                    picture.color_toward([-0.1, 1.5, -2.0]).context("not in view")?;
                assert!(red < 20 && green > 150, "{grouping:?}: the box is not in front");
                assert_color(picture.color_toward([0.1, 1.5, -2.0]), RED);
            }
            rig.sim.lose_session(xr_sim::Loss::Sudden);
        }
        rig.finish()?;
    }
    Ok(())
}

#[test]
fn motion_images_are_lent_and_submitted_where_the_runtime_has_space_warp() -> Result<()> {
    for (headset, expected) in [(Headset::quest3(), true), (Headset::index(), false)] {
        let formats = vec![Format::Depth24UnormStencil8, Format::Depth32Float];
        let mut rig =
            Rig::start(headset, |config| config.swapchains.motion_depth_formats = formats)?;
        rig.turn(|target| assert_eq!(target.motion.is_some(), expected))?;
        let frame = rig.sim.last_frame().context("no frame")?;
        assert!(frame.views().iter().all(|view| view.motion.is_some() == expected));
        rig.finish()?;
    }
    Ok(())
}

#[test]
fn the_flat_view_needs_no_xr() -> Result<()> {
    let mut config = Config::new(|_| Ok(Renderer::default()));
    (config.gpu, config.captures) = (descriptor(), true);
    let mut driver = Driver::<Graphics<_>>::new(None, config)?;
    let graphics = driver.graphics_mut().context("no device")?;
    assert!(graphics.capture().is_err_and(|error| error.to_string().contains("no frame")));

    graphics.draw_flat(Pose::at([0.0, 1.5, 0.0]), Renderer::draw)?;
    let ([width, height], pixels) = graphics.capture()?;
    let at = |x: u32, y: u32| pixels[4 * (y * width + x) as usize..].first_chunk().copied();
    let is_red = |color: &Option<[u8; 3]>| color.is_some_and(|[red, ..]| red > 100);
    assert_color(at(width / 2, height / 2), RED);
    assert_color(at(0, 0), BLUE);
    let across = (0..width).map(|x| at(x, height / 2)).filter(is_red).count();
    let down = (0..height).map(|y| at(width / 2, y)).filter(is_red).count();
    assert!(across.abs_diff(down) < 2, "the square is {across} by {down}");
    Ok(())
}

#[test]
fn what_cannot_be_had_is_refused_by_name() {
    let mut descriptor = GpuDescriptor::new(API);
    descriptor.device = Arc::new(|adapter| {
        let required_limits = wgpu::Limits { max_bind_groups: 1000, ..adapter.limits() };
        wgpu::DeviceDescriptor { required_limits, ..Default::default() }
    });
    assert!(
        Gpu::flat(&descriptor).is_err_and(|error| error.to_string().contains("max_bind_groups"))
    );

    let mut config = Config::new(|_| Ok(()));
    config.swapchains.samples = 4;
    assert!(
        Graphics::create(&mut config, None).is_err_and(|it| it.to_string().contains("samples"))
    );
}

#[test]
#[cfg(not(windows))]
fn validation_counts_a_wrong_call() -> Result<()> {
    let (mut descriptor, validation) = (GpuDescriptor::new(API), xr_wgpu::Validation::default());
    descriptor.validation = Some(validation.clone());
    let gpu = Gpu::flat(&descriptor)?;
    assert_eq!(validation.count(), 0);
    // SAFETY: the layer only reports that a buffer has no usage, and the buffer is never used.
    unsafe {
        let device = gpu.device().as_hal::<wgpu::hal::api::Vulkan>().context("not Vulkan")?;
        let info = ash::vk::BufferCreateInfo::default().size(4);
        if let Ok(buffer) = device.raw_device().create_buffer(&info, None) {
            device.raw_device().destroy_buffer(buffer, None);
        }
    }
    assert!(validation.count() > 0);
    Ok(())
}
