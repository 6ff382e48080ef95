//! What a runtime tells only to a running session: angles, formats, rates and controllers.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use openxr::{self as xr, ReferenceSpaceType, SessionState, ViewStateFlags};
use xr_sim::{Format, Fov, Headset, HiddenArea, Mesh, Pose, View};

use super::vulkan::Gpu;
use crate::shell::announce;

const SIMPLE_CONTROLLER: &str = "/interaction_profiles/khr/simple_controller";
const HANDS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];

/// How many tracked frames a controller has to show up.
const CONTROLLER_FRAMES: u32 = 180;

pub(super) struct System {
    pub(super) instance: xr::Instance,
    pub(super) id: xr::SystemId,
    pub(super) configuration: xr::ViewConfigurationType,
    pub(super) blend_mode: xr::EnvironmentBlendMode,
}

type Session = xr::Session<xr::Vulkan>;
type Frames = (xr::FrameWaiter, xr::FrameStream<xr::Vulkan>);

/// What the last of a few empty frames said.
struct Sample {
    views: Vec<xr::View>,
    period: xr::Duration,
    controller: Option<String>,
}

/// The headset, but for its extensions and blend modes.
pub(super) fn measure(system: &System, name: String, patience: Duration) -> Result<Headset> {
    let System { instance, id, configuration, .. } = system;
    let (_gpu, binding) = Gpu::new(instance, *id).context("cannot make a Vulkan device")?;
    // SAFETY: the runtime made the device, which is dropped after all that holds the session.
    let (session, waiter, stream) = unsafe { instance.create_session::<xr::Vulkan>(*id, &binding) }
        .context("cannot make a session")?;
    let sample = run_frames(system, &session, (waiter, stream), patience)?;

    let sizes = instance.enumerate_view_configuration_views(*id, *configuration)?;
    let mut views = Vec::new();
    for (index, (located, sizes)) in (0..).zip(sample.views.iter().zip(sizes)) {
        let mut view = view(located, sizes);
        if instance.exts().khr_visibility_mask.is_some() {
            let kind = xr::VisibilityMaskTypeKHR::HIDDEN_TRIANGLE_MESH;
            let mask = session.get_visibility_mask_khr(*configuration, index, kind)?;
            if !mask.indices.is_empty() {
                let vertices = mask.vertices.iter().map(|point| [point.x, point.y]).collect();
                view.hidden = HiddenArea::Mesh(Mesh { vertices, indices: mask.indices });
            }
        }
        views.push(view);
    }

    let mut headset = Headset::new(name, views);
    let formats = session.enumerate_swapchain_formats()?.into_iter();
    (headset.depth_formats, headset.color_formats) = {
        let (depth, color): (Vec<_>, Vec<_>) = formats.partition(|&code| is_depth(code));
        let named =
            |codes: Vec<u32>| codes.into_iter().map(|it| Format::from_vulkan(it.into())).collect();
        (named(depth), named(color))
    };
    headset.refresh_rates = refresh_rates(&session, sample.period)?;
    headset.controllers = sample.controller.into_iter().chain([SIMPLE_CONTROLLER.into()]).collect();
    headset.controllers.dedup();
    headset.stage = session.enumerate_reference_spaces()?.contains(&ReferenceSpaceType::STAGE);
    let bounds = || session.reference_space_bounds_rect(ReferenceSpaceType::STAGE);
    let bounds = headset.stage.then(bounds).transpose()?.flatten();
    headset.play_area = bounds.map(|area| [area.width, area.height]);
    Ok(headset)
}

fn is_depth(format: u32) -> bool {
    use ash::vk::Format as Vk;
    (Vk::D16_UNORM..=Vk::D32_SFLOAT_S8_UINT).contains(&Vk::from_raw(format as i32))
}

fn view(located: &xr::View, sizes: xr::ViewConfigurationView) -> View {
    let xr::Posef { position: p, orientation: q } = located.pose;
    let pose = Pose { position: [p.x, p.y, p.z], orientation: [q.x, q.y, q.z, q.w] };
    let xr::Fovf { angle_left, angle_right, angle_down, angle_up } = located.fov;
    let fov = Fov { left: angle_left, right: angle_right, down: angle_down, up: angle_up };
    let size = [sizes.recommended_image_rect_width, sizes.recommended_image_rect_height];
    let mut view = View::new(pose, fov, size);
    view.max_size = [sizes.max_image_rect_width, sizes.max_image_rect_height];
    view
}

/// The current rate first, since the simulator starts at the first.
fn refresh_rates(session: &Session, period: xr::Duration) -> Result<Vec<f32>> {
    let mut rates = Vec::new();
    if session.instance().exts().fb_display_refresh_rate.is_some() {
        let current = session.get_display_refresh_rate()?;
        rates = session.enumerate_display_refresh_rates()?;
        rates.sort_by_key(|&rate| rate != current);
    }
    if rates.is_empty() {
        rates.push(((1e11 / period.as_nanos() as f64).round() / 100.0) as f32);
    }
    Ok(rates)
}

fn run_frames(
    system: &System,
    session: &Session,
    frames: Frames,
    patience: Duration,
) -> Result<Sample> {
    let (mut waiter, mut stream) = frames;
    let head = session.create_reference_space(ReferenceSpaceType::VIEW, xr::Posef::IDENTITY)?;
    let (actions, _grip) = bind_controllers(session)?;
    let (start, mut has_asked) = (Instant::now(), false);
    let (mut is_running, mut tracked_frames) = (false, 0);
    loop {
        is_running = follow_state(system, session, is_running)?;
        if is_running {
            let frame = waiter.wait()?;
            let time = frame.predicted_display_time;
            stream.begin()?;
            let (flags, views) = session.locate_views(system.configuration, time, &head)?;
            session.sync_actions(&[(&actions).into()])?;
            stream.end(time, system.blend_mode, &[])?;
            if flags.contains(ViewStateFlags::POSITION_VALID | ViewStateFlags::ORIENTATION_VALID) {
                tracked_frames += 1;
                let controller = controller(session)?;
                if controller.is_some() || tracked_frames == CONTROLLER_FRAMES {
                    return Ok(Sample {
                        views,
                        period: frame.predicted_display_period,
                        controller,
                    });
                }
                continue;
            }
        } else {
            sleep(Duration::from_millis(10));
        }
        ensure!(start.elapsed() < patience, "the headset is asleep or not tracking: put it on");
        if !has_asked && start.elapsed() > Duration::from_secs(2) {
            announce("waiting for the headset: put it on");
            has_asked = true;
        }
    }
}

/// Begins and ends the session as the runtime asks, and returns whether it runs.
fn follow_state(system: &System, session: &Session, mut is_running: bool) -> Result<bool> {
    let mut buffer = xr::EventDataBuffer::new();
    while let Some(event) = system.instance.poll_event(&mut buffer)? {
        let xr::Event::SessionStateChanged(change) = event else { continue };
        is_running = match change.state() {
            SessionState::READY => session.begin(system.configuration).map(|_| true)?,
            SessionState::STOPPING => session.end().map(|_| false)?,
            SessionState::EXITING | SessionState::LOSS_PENDING => {
                bail!("the runtime ended the session")
            }
            _ => is_running,
        };
    }
    Ok(is_running)
}

/// A runtime names a controller only by one of the profiles that it was given bindings for.
fn profiles(enabled: &xr::InstanceExtensions) -> impl Iterator<Item = String> {
    let pico = enabled.bd_controller_interaction.is_some();
    let profiles = [
        ("khr/simple", true),
        ("htc/vive", true),
        ("microsoft/motion", true),
        ("oculus/touch", true),
        ("valve/index", true),
        ("bytedance/pico4", pico),
        ("bytedance/pico_neo3", pico),
        ("hp/mixed_reality", enabled.ext_hp_mixed_reality_controller.is_some()),
        ("htc/vive_cosmos", enabled.htc_vive_cosmos_controller_interaction.is_some()),
        ("htc/vive_focus3", enabled.htc_vive_focus3_controller_interaction.is_some()),
    ];
    let known = profiles.into_iter().filter(|&(_, is_known)| is_known);
    known.map(|(name, _)| format!("/interaction_profiles/{name}_controller"))
}

fn bind_controllers(session: &Session) -> Result<(xr::ActionSet, xr::Action<xr::Posef>)> {
    let instance = session.instance();
    let set = instance.create_action_set("info", "Info", 0)?;
    let grip = set.create_action::<xr::Posef>("grip", "Grip", &[])?;
    let mut bindings = Vec::new();
    for hand in HANDS {
        let path = instance.string_to_path(&format!("{hand}/input/grip/pose"))?;
        bindings.push(xr::Binding::new(&grip, path));
    }
    for profile in profiles(instance.exts()) {
        let profile = instance.string_to_path(&profile)?;
        // A runtime may refuse a profile that it does not support.
        instance.suggest_interaction_profile_bindings(profile, &bindings).ok();
    }
    session.attach_action_sets(&[&set])?;
    Ok((set, grip))
}

fn controller(session: &Session) -> Result<Option<String>> {
    for hand in HANDS {
        let profile =
            session.current_interaction_profile(session.instance().string_to_path(hand)?)?;
        if profile != xr::Path::NULL {
            return Ok(Some(session.instance().path_to_string(profile)?));
        }
    }
    Ok(None)
}
