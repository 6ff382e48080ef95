use crate::{
    Extension, Graphics, Runtime, extensions,
    hooks::Hooks,
    instance::{ExtensionChoice, InstanceRequest, OpenXrInstance},
};
use parking_lot::Mutex;
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};
use xr_core::backend::{Factory, Instance};
use xr_interface::{GraphicsApi, Result, SystemDescriptor};

type ExtensionMaker = Box<dyn Fn() -> Box<dyn Extension> + Send + Sync>;

/// The OpenXR backend on one graphics API, to be registered with `xr_core::Registry`.
/// `openxr_vk::factory` and `openxr_dx12::factory` make one.
pub struct OpenXrFactory<G> {
    name: String,
    runtime: Mutex<Runtime>,
    graphics: Arc<G>,
    extensions: Vec<ExtensionMaker>,
    choice: ExtensionChoice,
    instances_made: AtomicU64,
}

impl<G: Graphics> OpenXrFactory<G> {
    /// The backend that `-xr=name` picks. Programs call their graphics binding's `factory`.
    #[doc(hidden)]
    pub fn new(name: &str, runtime: Runtime, graphics: G) -> Self {
        Self {
            name: name.into(),
            runtime: Mutex::new(runtime),
            graphics: Arc::new(graphics),
            extensions: Vec::new(),
            choice: ExtensionChoice::default(),
            instances_made: AtomicU64::new(0),
        }
    }

    /// Adds an extension. `make` is called for each instance, so again after a runtime was lost.
    #[must_use]
    pub fn with_extension<E: Extension>(
        mut self,
        make: impl Fn() -> E + Send + Sync + 'static,
    ) -> Self {
        self.extensions.push(Box::new(move || Box::new(make())));
        self
    }

    /// Enables an extension that needs no code, such as a new controller's, where it is offered. A
    /// user can list more in `XR_ENABLE_EXTENSIONS`.
    #[must_use]
    pub fn enable_extension(mut self, name: impl Into<String>) -> Self {
        self.choice.enabled.push(name.into());
        self
    }

    /// Acts as if the runtime did not offer an extension. A user can list more in
    /// `XR_DENY_EXTENSIONS`.
    #[must_use]
    pub fn deny_extension(mut self, name: impl Into<String>) -> Self {
        self.choice.denied.push(name.into());
        self
    }
}

impl<G> std::fmt::Debug for OpenXrFactory<G> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("OpenXrFactory").field("name", &self.name).finish_non_exhaustive()
    }
}

impl<G: Graphics> Factory for OpenXrFactory<G> {
    fn name(&self) -> &str {
        &self.name
    }

    fn graphics_api(&self) -> GraphicsApi {
        G::API
    }

    fn create_instance(&self, descriptor: &SystemDescriptor) -> Result<Box<dyn Instance>> {
        let (entry, runtime) = {
            let mut runtime = self.runtime.lock();
            (runtime.entry()?, runtime.clone())
        };
        let added = self.extensions.iter().map(|make| make());
        let mut hooks = Hooks::new(extensions::built_in(descriptor), added);
        // Ours acts without being asked, and would undo what theirs has set.
        hooks.yield_to_added(extensions::color_space::NAME);
        let request = InstanceRequest {
            runtime,
            entry,
            descriptor,
            hooks,
            choice: self.choice.clone().with_environment(),
        };
        let serial = self.instances_made.fetch_add(1, Ordering::Relaxed);
        Ok(Box::new(OpenXrInstance::new(request, self.graphics.clone(), serial)?))
    }
}
