use crate::{
    PATIENCE, Renderer, Rig,
    gpu::{self, Gpu},
};
use std::{sync::Arc, time::Duration};
use xr_core::{Config, Registry, XRSystem};
use xr_interface::{Format, GraphicsApi, QueueHost, SwapchainRequest, SystemDescriptor};
use xr_sim::{Headset, Simulator};

type VulkanFactory = openxr_vk::OpenXrFactory<openxr_vk::Vulkan>;

/// The way in which the engine's graphics are joined to OpenXR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// `XR_KHR_vulkan_enable2`.
    VulkanEnable2,
    /// `XR_KHR_vulkan_enable`.
    VulkanEnable,
    /// `XR_KHR_D3D12_enable`, always on a real device.
    D3D12,
}

impl Binding {
    /// Every binding that this platform has.
    pub const ALL: &[Self] = &[
        Self::VulkanEnable2,
        Self::VulkanEnable,
        #[cfg(windows)]
        Self::D3D12,
    ];
}

/// What a [`Rig`] is made from.
#[derive(Clone)]
pub struct Setup {
    /// The simulated headset.
    pub headset: Headset,
    /// What the engine says about itself.
    pub descriptor: SystemDescriptor,
    /// The images that it asks for.
    pub request: SwapchainRequest,
    /// The system's limits. Retries come at once, so that tests are quick.
    pub config: Config,
    /// Draw on a real device, under validation, so that there are pictures.
    pub has_gpu: bool,
    /// The engine's side of the queue, where there is no GPU.
    pub host: Arc<dyn QueueHost>,
}

impl Setup {
    /// A tenth of the headset's size, under `XR_KHR_vulkan_enable2`, with no GPU.
    pub fn new(headset: Headset) -> Self {
        let mut config = Config::default();
        config.retry_delay = Duration::from_micros(100);
        config.max_retry_delay = Duration::from_millis(2);
        config.exit_timeout = PATIENCE;
        config.throttle_idle_frames = false;
        Self {
            headset: headset.scaled(0.1),
            descriptor: SystemDescriptor::new("system tests", GraphicsApi::Vulkan),
            request: SwapchainRequest::default(),
            config,
            has_gpu: false,
            host: Arc::new(()),
        }
    }

    /// Under another binding.
    pub fn on(mut self, binding: Binding) -> Self {
        self.descriptor.prefer_keeping_device = binding == Binding::VulkanEnable;
        self.descriptor.graphics_api =
            if binding == Binding::D3D12 { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
        self.has_gpu |= binding == Binding::D3D12;
        self
    }

    /// On a real device.
    pub fn with_gpu(self) -> Self {
        Self { has_gpu: true, ..self }
    }

    /// Also asking for depth images and density maps.
    pub fn with_every_image(mut self) -> Self {
        self.request.depth_formats = vec![Format::Depth32Float, Format::Depth16Unorm];
        self.request.density_maps = !self.has_gpu;
        self
    }

    /// With any field changed.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// A rig that has not called the runtime yet: the time to arm faults and declare actions.
    pub fn build(self) -> Rig {
        self.build_with(|factory| factory, |system| system)
    }

    /// Like [`build`](Self::build), with extensions added to the Vulkan factory and features to the system.
    pub fn build_with(
        self,
        extend: impl FnOnce(VulkanFactory) -> VulkanFactory,
        add_features: impl FnOnce(XRSystem) -> XRSystem,
    ) -> Rig {
        let new = if self.has_gpu { Simulator::new } else { Simulator::without_gpu };
        let sim = new(self.headset.clone());
        sim.keep_pictures(self.has_gpu);
        sim.set_quirks(|quirks| quirks.deadlock_after = PATIENCE);
        self.assemble(sim, extend, add_features)
    }

    /// Like [`build`](Self::build), on a simulator that exists already.
    pub fn build_on(self, sim: Simulator) -> Rig {
        self.assemble(sim, |factory| factory, |system| system)
    }

    fn assemble(
        self,
        sim: Simulator,
        extend: impl FnOnce(VulkanFactory) -> VulkanFactory,
        add_features: impl FnOnce(XRSystem) -> XRSystem,
    ) -> Rig {
        // SAFETY: it is the simulator's own entry point, and the simulator is kept alive.
        let runtime = unsafe { openxr_vk::Runtime::in_process(sim.entry_point()) };
        let runtime = runtime.keep_alive(sim.clone());
        let mut registry = Registry::default();
        #[cfg(windows)]
        registry.register(openxr_dx12::factory("sim", runtime.clone()));
        registry.register(extend(openxr_vk::factory("sim", runtime)));
        let xr = Arc::new(add_features(
            XRSystem::new(registry, "sim", self.config).expect("it is registered"),
        ));
        let gpu: Box<dyn Gpu> = if self.has_gpu {
            Box::new(gpu::Real::new(self.descriptor.graphics_api))
        } else {
            Box::new(gpu::MadeUp::new(self.host))
        };
        Rig::new(sim, xr, self.descriptor, Renderer::new(gpu, self.request))
    }

    /// A rig that has focus and has shown a frame.
    #[track_caller]
    pub fn start(self) -> Rig {
        let mut rig = self.build();
        rig.start();
        rig
    }
}
