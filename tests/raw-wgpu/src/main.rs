//! The steady frame of the wgpu template with none of our crates: the same input, blocks, depth,
//! late latching and layer. The layer is never drawn, and no loss is survived.

mod gpu;
mod scene;

use std::hint::black_box;

use anyhow::Result;
use openxr as xr;

use gpu::{Gpu, Swapchain};
use scene::{NEAR, Scene};

const STEREO: xr::ViewConfigurationType = xr::ViewConfigurationType::PRIMARY_STEREO;
const HANDS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];

fn main() -> Result<()> {
    // SAFETY: Khronos's loader is sound to load.
    let entry = unsafe { xr::Entry::load(&()) }?;
    let mut extensions = xr::ExtensionSet::default();
    (extensions.khr_vulkan_enable2, extensions.khr_composition_layer_depth) = (true, true);
    let application = xr::ApplicationInfo { application_name: "raw-wgpu", ..Default::default() };
    let instance = entry.create_instance(&application, &extensions, &[], &())?;
    let system = instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY)?;
    let gpu = Gpu::new(&instance, system)?;
    // SAFETY: the device is never destroyed, and only this thread uses its queue.
    let (session, mut waiter, mut stream) =
        unsafe { instance.create_session::<xr::Vulkan>(system, &gpu.binding) }?;

    let path = |text: &str| instance.string_to_path(text);
    let (set, hands) =
        (instance.create_action_set("game", "Game", 0)?, [path(HANDS[0])?, path(HANDS[1])?]);
    let grab = set.create_action::<f32>("grab", "Grab", &hands)?;
    let grip = set.create_action::<xr::Posef>("grip", "Hand", &hands)?;
    let mut bindings = Vec::new();
    for hand in HANDS {
        bindings.push(xr::Binding::new(&grab, path(&format!("{hand}/input/select/click"))?));
        bindings.push(xr::Binding::new(&grip, path(&format!("{hand}/input/grip/pose"))?));
    }
    instance.suggest_interaction_profile_bindings(
        path("/interaction_profiles/khr/simple_controller")?,
        &bindings,
    )?;
    session.attach_action_sets(&[&set])?;
    let [left, right] = hands.map(|hand| grip.create_space(&session, hand, xr::Posef::IDENTITY));
    let (grips, stage) = (
        [left?, right?],
        session.create_reference_space(xr::ReferenceSpaceType::STAGE, xr::Posef::IDENTITY)?,
    );

    let eye = instance.enumerate_view_configuration_views(system, STEREO)?[0];
    let size = [eye.recommended_image_rect_width, eye.recommended_image_rect_height, 2];
    let mut color = Swapchain::new(&gpu, &session, Swapchain::COLOR, size)?;
    let mut depth = Swapchain::new(&gpu, &session, Swapchain::DEPTH, size)?;
    let mut sign = Swapchain::new(&gpu, &session, Swapchain::COLOR, [360, 180, 1])?;
    let (scene, mut events, mut is_running) = (Scene::new(&gpu), xr::EventDataBuffer::new(), false);
    loop {
        while let Some(event) = instance.poll_event(&mut events)? {
            match event {
                xr::Event::SessionStateChanged(it) if it.state() == xr::SessionState::READY => {
                    session.begin(STEREO)?;
                    sign.acquire()?;
                    sign.release()?;
                    is_running = true;
                }
                xr::Event::SessionStateChanged(it) if it.state() == xr::SessionState::STOPPING => {
                    gpu.device.poll(wgpu_30::PollType::wait_indefinitely())?;
                    return Ok(session.end().map(drop)?);
                }
                _ => {}
            }
        }
        if !is_running {
            continue;
        }
        let time = waiter.wait()?.predicted_display_time;
        session.sync_actions(&[(&set).into()])?;
        let mut held = Vec::new();
        for (hand, space) in hands.into_iter().zip(&grips) {
            black_box(grab.state(&session, hand)?);
            let location = space.locate(&stage, time)?;
            let is_valid = location.location_flags.contains(xr::SpaceLocationFlags::POSITION_VALID);
            held.extend(is_valid.then_some(location.pose));
        }
        black_box(session.locate_views(STEREO, time, &stage)?);
        stream.begin()?;
        let commands = scene.record(&gpu, [color.acquire()?, depth.acquire()?], &held);
        let (_, views) = session.locate_views(STEREO, time, &stage)?;
        scene.look_through(&gpu, &views);
        gpu.queue.submit([commands]);
        color.release()?;
        depth.release()?;

        let depths = [0, 1].map(|eye| xr::sys::CompositionLayerDepthInfoKHR {
            ty: xr::sys::CompositionLayerDepthInfoKHR::TYPE,
            next: std::ptr::null(),
            sub_image: depth.layer(eye).into_raw(),
            min_depth: 0.0,
            max_depth: 1.0,
            near_z: f32::INFINITY,
            far_z: NEAR,
        });
        let eyes = [0, 1].map(|eye| {
            let view =
                xr::CompositionLayerProjectionView::new().pose(views[eye].pose).fov(views[eye].fov);
            let mut view = view.sub_image(color.layer(eye)).into_raw();
            view.next = (&raw const depths[eye]).cast();
            // SAFETY: the swapchains and `depths` outlive it.
            unsafe { xr::CompositionLayerProjectionView::from_raw(view) }
        });
        let projection = xr::CompositionLayerProjection::new().space(&stage).views(&eyes);
        let pose =
            xr::Posef { position: xr::Vector3f { x: 0.0, y: 1.8, z: -2.0 }, ..xr::Posef::IDENTITY };
        let quad =
            xr::CompositionLayerQuad::new().space(&stage).sub_image(sign.layer(0)).pose(pose);
        let quad = quad.size(xr::Extent2Df { width: 0.8, height: 0.4 });
        stream.end(time, xr::EnvironmentBlendMode::OPAQUE, &[&projection, &quad])?;
    }
}
