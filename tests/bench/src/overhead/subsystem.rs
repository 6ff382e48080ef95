use super::{BUTTON_INPUT, BUTTONS, FrameLoop, HANDS, POSES, PROFILE, TRIGGER_INPUT, TRIGGERS};
use anyhow::{Result, bail, ensure};
use std::{hint::black_box, ptr, sync::Arc};
use xr_core::{Config, Registry, XRSystem};
use xr_interface::{
    Action, ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor, Adapter, BegunFrame,
    DepthRange, Format, GraphicsApi, GraphicsBindingDescriptor, Haptic, LatchMargin, LayerId,
    NativeHandle, Pose, ReferenceSpace, SpaceId, SwapchainRequest, SystemDescriptor, VulkanBinding,
    XRSystemInterface,
};
use xr_sim::Simulator;

/// The frame through the interface.
pub(super) struct SubsystemLoop {
    xr: Box<dyn XRSystemInterface>,
    spaces: Vec<SpaceId>,
    buttons: Vec<Action<bool>>,
    triggers: Vec<Action<f32>>,
    extras: Option<(LayerId, Action<Haptic>)>,
}

impl SubsystemLoop {
    pub(super) fn new(sim: &Simulator) -> Result<Self> {
        // SAFETY: it is the simulator's entry point, and the simulator is kept alive.
        let runtime =
            unsafe { openxr_vk::Runtime::in_process(sim.entry_point()) }.keep_alive(sim.clone());
        let mut registry = Registry::default();
        registry.register(openxr_vk::factory("sim", runtime));
        let xr: Box<dyn XRSystemInterface> =
            Box::new(XRSystem::new(registry, "sim", Config::default())?);
        xr.initialize_system(&SystemDescriptor::new("overhead", GraphicsApi::Vulkan))?;

        let poses =
            POSES.map(|name| (name.to_owned(), ActionKind::Pose, format!("input/{name}/pose")));
        let buttons = (0..BUTTONS)
            .map(|index| (format!("button{index}"), ActionKind::Bool, BUTTON_INPUT.into()));
        let triggers = (0..TRIGGERS)
            .map(|index| (format!("trigger{index}"), ActionKind::Float, TRIGGER_INPUT.into()));
        let wanted: Vec<_> = poses.into_iter().chain(buttons).chain(triggers).collect();
        let (mut map, mut set) = (ActionMap::default(), ActionSetDescriptor::new("play"));
        for (name, kind, input) in &wanted {
            set.actions.push(ActionDescriptor::new(name, *kind).per_hand());
            map = map.bind(
                PROFILE,
                &format!("play/{name}"),
                HANDS.map(|hand| format!("{hand}/{input}")),
            );
        }
        let actions = xr.declare_actions(&map.with_set(set))?;

        let mut frames = Self {
            xr,
            spaces: Vec::new(),
            buttons: Vec::new(),
            triggers: Vec::new(),
            extras: None,
        };
        for space in [
            ReferenceSpace::View,
            ReferenceSpace::Local,
            ReferenceSpace::LocalFloor,
            ReferenceSpace::Stage,
        ] {
            frames.spaces.push(frames.xr.create_space(space.into())?);
        }
        for ((name, kind, _), hand) in
            wanted.iter().flat_map(|action| HANDS.map(|hand| (action, hand)))
        {
            let name = format!("play/{name}");
            match kind {
                ActionKind::Pose => frames
                    .spaces
                    .push(frames.xr.create_space(actions.get_for::<Pose>(&name, hand)?.into())?),
                ActionKind::Bool => frames.buttons.push(actions.get_for(&name, hand)?),
                _ => frames.triggers.push(actions.get_for(&name, hand)?),
            }
        }
        frames.bind_graphics()?;
        Ok(frames)
    }

    fn bind_graphics(&self) -> Result<()> {
        let (xr, loader) = (&self.xr, NativeHandle::default());
        let mut request = SwapchainRequest::default();
        request.depth_formats = vec![Format::Depth32Float];
        // SAFETY: a simulator with no GPU makes up its handles, and looks at no loader or create info.
        unsafe {
            xr.instance_descriptor()?;
            let instance = xr.create_vulkan_instance(loader, ptr::null())?;
            let Adapter::Vulkan(physical_device) = xr.device_descriptor(Some(instance))?.adapter
            else {
                bail!("the adapter is not Vulkan's");
            };
            let device = xr.create_vulkan_device(loader, physical_device, ptr::null())?;
            let binding = VulkanBinding::new(instance, physical_device, device, 0);
            Ok(xr.initialize_session(
                GraphicsBindingDescriptor::Vulkan(binding),
                Arc::new(()),
                &request,
            )?)
        }
    }

    #[cfg(test)]
    pub(super) fn use_every_feature(&mut self) -> Result<()> {
        use xr_interface::{LayerDescriptor, LayerPlacement, LayerShape};
        let placement =
            LayerPlacement::new(LayerShape::Quad { size: [1.0; 2] }, Pose::at([0.0, 1.0, -2.0]));
        let layer = self.xr.create_layer(&LayerDescriptor::new([64; 2], placement))?;
        self.extras =
            Some((layer, self.xr.declare_actions(&ActionMap::standard())?.get("standard/haptic")?));
        self.xr.set_hand_tracking(true);
        Ok(())
    }

    fn use_extras(&self, frame: &mut BegunFrame) -> Result<()> {
        let Some((layer, haptic)) = self.extras.filter(|_| frame.should_render) else {
            return Ok(());
        };
        frame.submit_depth(DepthRange::infinite_reversed(0.1))?;
        self.xr.stop_vibration(haptic)?;
        self.xr.begin_layer(frame, layer)?;
        self.xr.end_layer(frame, layer)?;
        ensure!(self.xr.late_latch(frame, LatchMargin::default()), "the frame was not latched");
        Ok(())
    }
}

impl FrameLoop for SubsystemLoop {
    fn frame(&mut self) -> Result<()> {
        while self.xr.poll_event().is_some() {}
        self.xr.maintain();
        let Some(frame) = self.xr.wait_frame()? else { return Ok(()) };
        self.spaces.iter().for_each(|&space| _ = black_box(frame.space(space)));
        self.buttons.iter().for_each(|&button| _ = black_box(frame.action(button)));
        self.triggers.iter().for_each(|&trigger| _ = black_box(frame.action(trigger)));
        let mut frame = self.xr.begin_frame(frame)?;
        self.use_extras(&mut frame)?;
        if black_box(self.xr.begin_xr_view(&mut frame, 0)?).is_some() {
            self.xr.end_xr_view(&mut frame, 0)?;
        }
        Ok(self.xr.end_frame(frame)?)
    }
}
