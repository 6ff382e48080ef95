use super::{BUTTON_INPUT, BUTTONS, FrameLoop, HANDS, POSES, PROFILE, TRIGGER_INPUT, TRIGGERS};
use anyhow::{Context, Result, anyhow, ensure};
use openxr::{self as xr, sys};
use std::{hint::black_box, mem::zeroed, ptr};
use xr_sim::Simulator;

const STEREO: xr::ViewConfigurationType = xr::ViewConfigurationType::PRIMARY_STEREO;
const SIZE: u32 = 1024;
/// Of eight spaces, one is the base and needs no locating.
const LOCATED: usize = 7;

/// The frame as bare calls. The `openxr` crate sets up, and is used in the frame only where its
/// wrapper is the call and nothing more.
pub(super) struct RawLoop {
    instance: xr::Instance,
    session: xr::Session<xr::Vulkan>,
    waiter: xr::FrameWaiter,
    stream: xr::FrameStream<xr::Vulkan>,
    swapchain: xr::Swapchain<xr::Vulkan>,
    events: xr::EventDataBuffer,
    set: xr::ActionSet,
    hands: [xr::Path; 2],
    poses: Vec<xr::Action<xr::Posef>>,
    buttons: Vec<xr::Action<bool>>,
    triggers: Vec<xr::Action<f32>>,
    base: xr::Space,
    spaces: Vec<xr::Space>,
    running: bool,
}

impl RawLoop {
    pub(super) fn new(sim: &Simulator) -> Result<Self> {
        // SAFETY: it is the simulator's entry point.
        let entry = unsafe { xr::Entry::from_get_instance_proc_addr(sim.entry_point(), &()) }?;
        let mut extensions = xr::ExtensionSet::default();
        (extensions.khr_vulkan_enable2, extensions.khr_locate_spaces, extensions.ext_local_floor) =
            (true, true, true);
        let application = xr::ApplicationInfo { application_name: "raw", ..Default::default() };
        let instance = entry.create_instance(&application, &extensions, &[], &())?;
        let (session, waiter, stream) = create_session(&instance)?;

        let hands = [instance.string_to_path(HANDS[0])?, instance.string_to_path(HANDS[1])?];
        let set = instance.create_action_set("play", "play", 0)?;
        let poses = create_actions(&set, &hands, POSES.map(String::from))?;
        let buttons =
            create_actions(&set, &hands, (0..BUTTONS).map(|index| format!("button{index}")))?;
        let triggers =
            create_actions(&set, &hands, (0..TRIGGERS).map(|index| format!("trigger{index}")))?;
        let mut bindings = Vec::new();
        for hand in HANDS {
            let input = |input: &str| instance.string_to_path(&format!("{hand}/{input}"));
            for (action, name) in poses.iter().zip(POSES) {
                bindings.push(xr::Binding::new(action, input(&format!("input/{name}/pose"))?));
            }
            let (button, trigger) = (input(BUTTON_INPUT)?, input(TRIGGER_INPUT)?);
            bindings.extend(buttons.iter().map(|action| xr::Binding::new(action, button)));
            bindings.extend(triggers.iter().map(|action| xr::Binding::new(action, trigger)));
        }
        instance
            .suggest_interaction_profile_bindings(instance.string_to_path(PROFILE)?, &bindings)?;
        session.attach_action_sets(&[&set])?;

        use xr::ReferenceSpaceType as Kind;
        let reference = |kind| session.create_reference_space(kind, xr::Posef::IDENTITY);
        let held = poses.iter().flat_map(|pose| {
            hands.map(|hand| pose.create_space(&session, hand, xr::Posef::IDENTITY))
        });
        let spaces = [Kind::VIEW, Kind::LOCAL, Kind::STAGE]
            .map(reference)
            .into_iter()
            .chain(held)
            .collect::<Result<_, _>>()?;
        let base = reference(Kind::LOCAL_FLOOR)?;
        let swapchain = session.create_swapchain(&xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags: xr::SwapchainUsageFlags::COLOR_ATTACHMENT,
            format: session.enumerate_swapchain_formats()?[0],
            sample_count: 1,
            width: SIZE,
            height: SIZE,
            face_count: 1,
            array_size: 2,
            mip_count: 1,
        })?;
        let events = xr::EventDataBuffer::new();
        Ok(Self {
            instance,
            session,
            waiter,
            stream,
            swapchain,
            events,
            set,
            hands,
            poses,
            buttons,
            triggers,
            base,
            spaces,
            running: false,
        })
    }

    fn read_actions(&self) -> Result<()> {
        self.session.sync_actions(&[(&self.set).into()])?;
        for hand in self.hands {
            self.poses.iter().try_for_each(|pose| {
                pose.is_active(&self.session, hand).map(|on| _ = black_box(on))
            })?;
            self.buttons.iter().try_for_each(|button| {
                button.state(&self.session, hand).map(|on| _ = black_box(on))
            })?;
            self.triggers.iter().try_for_each(|trigger| {
                trigger.state(&self.session, hand).map(|by| _ = black_box(by))
            })?;
        }
        Ok(())
    }

    fn locate(&self, time: xr::Time) -> Result<[sys::View; 2]> {
        let locate_spaces = self
            .instance
            .exts()
            .khr_locate_spaces
            .context("no XR_KHR_locate_spaces")?
            .locate_spaces;
        let handles: [_; LOCATED] = std::array::from_fn(|index| self.spaces[index].as_raw());
        let (session, space, count) = (self.session.as_raw(), self.base.as_raw(), LOCATED as u32);
        // SAFETY: these structures may be all zero, the handles are live, and each list has the stated length.
        unsafe {
            let (mut places, mut motions): ([_; LOCATED], [_; LOCATED]) = zeroed();
            let mut velocities =
                sys::SpaceVelocities { ty: sys::SpaceVelocities::TYPE, ..zeroed() };
            (velocities.velocity_count, velocities.velocities) = (count, motions.as_mut_ptr());
            let mut locations = sys::SpaceLocations {
                ty: sys::SpaceLocations::TYPE,
                next: (&raw mut velocities).cast(),
                ..zeroed()
            };
            (locations.location_count, locations.locations) = (count, places.as_mut_ptr());
            let mut info = sys::SpacesLocateInfo {
                ty: sys::SpacesLocateInfo::TYPE,
                base_space: space,
                time,
                ..zeroed()
            };
            (info.space_count, info.spaces) = (count, handles.as_ptr());
            ensure!(locate_spaces(session, &info, &mut locations) == sys::Result::SUCCESS);

            let mut info = sys::ViewLocateInfo {
                ty: sys::ViewLocateInfo::TYPE,
                display_time: time,
                space,
                ..zeroed()
            };
            info.view_configuration_type = STEREO;
            let mut state = sys::ViewState { ty: sys::ViewState::TYPE, ..zeroed() };
            let mut views = [sys::View { ty: sys::View::TYPE, ..zeroed() }; 2];
            let result = (self.instance.fp().locate_views)(
                session,
                &info,
                &mut state,
                2,
                &mut 0,
                views.as_mut_ptr(),
            );
            ensure!(result == sys::Result::SUCCESS);
            Ok(views)
        }
    }
}

impl FrameLoop for RawLoop {
    fn frame(&mut self) -> Result<()> {
        while let Some(event) = self.instance.poll_event(&mut self.events)? {
            if matches!(event, xr::Event::SessionStateChanged(change) if change.state() == xr::SessionState::READY)
            {
                self.session.begin(STEREO)?;
                self.running = true;
            }
        }
        if !self.running {
            return Ok(());
        }
        let time = self.waiter.wait()?.predicted_display_time;
        self.read_actions()?;
        let located = self.locate(time)?;
        self.stream.begin()?;
        black_box(self.swapchain.acquire_image()?);
        self.swapchain.wait_image(xr::Duration::INFINITE)?;
        self.swapchain.release_image()?;

        let rect = xr::Rect2Di {
            offset: Default::default(),
            extent: xr::Extent2Di { width: SIZE as i32, height: SIZE as i32 },
        };
        let views = [0, 1].map(|eye| {
            let image = xr::SwapchainSubImage::new()
                .swapchain(&self.swapchain)
                .image_array_index(eye as u32)
                .image_rect(rect);
            xr::CompositionLayerProjectionView::new()
                .pose(located[eye].pose)
                .fov(located[eye].fov)
                .sub_image(image)
        });
        let layer = xr::CompositionLayerProjection::new().space(&self.base).views(&views);
        Ok(self.stream.end(time, xr::EnvironmentBlendMode::OPAQUE, &[&layer])?)
    }
}

fn create_actions<T: xr::ActionTy>(
    set: &xr::ActionSet,
    hands: &[xr::Path],
    names: impl IntoIterator<Item = String>,
) -> xr::Result<Vec<xr::Action<T>>> {
    names.into_iter().map(|name| set.create_action(&name, &name, hands)).collect()
}

fn create_session(
    instance: &xr::Instance,
) -> Result<(xr::Session<xr::Vulkan>, xr::FrameWaiter, xr::FrameStream<xr::Vulkan>)> {
    extern "system" fn no_loader(
        _: sys::platform::VkInstance,
        _: *const std::ffi::c_char,
    ) -> Option<unsafe extern "system" fn()> {
        None
    }
    let system = instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY)?;
    instance.graphics_requirements::<xr::Vulkan>(system)?;
    let failed = |result| anyhow!("VkResult {result}");
    // SAFETY: a simulator with no GPU makes up its handles, and looks at no loader or create info.
    unsafe {
        let vulkan =
            instance.create_vulkan_instance(system, no_loader, ptr::null())?.map_err(failed)?;
        let physical_device = instance.vulkan_graphics_device(system, vulkan)?;
        let device = instance
            .create_vulkan_device(system, no_loader, physical_device, ptr::null())?
            .map_err(failed)?;
        let info = xr::vulkan::SessionCreateInfo {
            instance: vulkan,
            physical_device,
            device,
            queue_family_index: 0,
            queue_index: 0,
        };
        Ok(instance.create_session(system, &info)?)
    }
}
