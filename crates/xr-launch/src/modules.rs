use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use openxr_common::{Extension, OpenXrFactory, Runtime};
use xr_core::{Config, Feature, Registry, XRSystem};
use xr_driver::{BadInput, Launch};

/// The extensions and features that a program adds, to the installed runtime and the simulator alike.
#[derive(Default)]
pub struct Modules {
    extensions: Vec<Box<dyn Fn(Factories) -> Factories + Send>>,
    features: Vec<Box<dyn FnOnce(XRSystem) -> XRSystem + Send>>,
}

struct Factories {
    #[cfg(windows)]
    dx12: OpenXrFactory<openxr_dx12::D3D12>,
    vulkan: OpenXrFactory<openxr_vk::Vulkan>,
}

impl Modules {
    /// Adds an OpenXR extension. `make` is called for each instance, so again after a runtime was
    /// lost.
    pub fn add_extension<E: Extension>(&mut self, make: impl Fn() -> E + Send + Sync + 'static) {
        let make = Arc::new(make);
        self.extensions.push(Box::new(move |factories| {
            let shared = || {
                let make = make.clone();
                move || make()
            };
            Factories {
                #[cfg(windows)]
                dx12: factories.dx12.with_extension(shared()),
                vulkan: factories.vulkan.with_extension(shared()),
            }
        }));
    }

    /// Adds a feature, whose `api` the engine then gets from `XRSystemInterface::feature::<T>`.
    pub fn add_feature<T: ?Sized + Send + Sync + 'static>(
        &mut self,
        api: Arc<T>,
        feature: impl Feature,
    ) {
        self.features.push(Box::new(move |system| system.with_feature(api, feature)));
    }

    /// Registers a factory for each graphics API under `name`. The engine's API picks among them.
    pub(crate) fn register(&self, registry: &mut Registry, name: &str, runtime: Runtime) {
        let mut factories = Factories {
            #[cfg(windows)]
            dx12: openxr_dx12::factory(name, runtime.clone()),
            vulkan: openxr_vk::factory(name, runtime),
        };
        for add in &self.extensions {
            factories = add(factories);
        }
        registry.register(factories.vulkan);
        #[cfg(windows)]
        registry.register(factories.dx12);
    }

    pub(crate) fn into_system(self, registry: Registry, launch: &Launch) -> Result<Arc<XRSystem>> {
        let options = &launch.options;
        let mut config = Config::default();
        config.record = options.record.clone();
        let prepare_thread = launch.prepare_thread.clone();
        config.set_thread_setup(move || prepare_thread());
        self.into_system_with(registry, &options.xr, config)
    }

    pub(crate) fn into_system_with(
        self,
        registry: Registry,
        backend: &str,
        config: Config,
    ) -> Result<Arc<XRSystem>> {
        let system = XRSystem::new(registry, backend, config).map_err(BadInput::error)?;
        Ok(Arc::new(self.features.into_iter().fold(system, |system, add| add(system))))
    }
}

impl fmt::Debug for Modules {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Modules").finish_non_exhaustive()
    }
}
