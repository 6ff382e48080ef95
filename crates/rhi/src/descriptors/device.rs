use xr_interface::GraphicsApi;

/// The device to [`open`](crate::open).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DeviceDescriptor<'a> {
    /// The name that the driver and its tools see.
    pub application_name: &'a str,
    /// The graphics API.
    pub api: GraphicsApi,
    /// Turn on Vulkan validation with its synchronisation checks, or the Direct3D 12 debug layer,
    /// where installed. See [`Validation`](crate::Validation). It implies `debug_names`, but
    /// for the labels of Direct3D 12's passes, which its debug layer refuses.
    pub validation: bool,
    /// Give names and labels to tools such as RenderDoc.
    pub debug_names: bool,
    /// The device will show a [`Surface`](crate::Surface).
    pub window: bool,
    /// Hold a Vulkan device to version 1.1 and to features that a Quest 2 has.
    pub quest2_floor: bool,
    pub(crate) checks_shaders: bool,
}

impl<'a> DeviceDescriptor<'a> {
    /// A device with every switch off.
    pub fn new(application_name: &'a str, api: GraphicsApi) -> Self {
        Self {
            application_name,
            api,
            validation: false,
            debug_names: false,
            window: false,
            quest2_floor: false,
            checks_shaders: true,
        }
    }

    setters!(validation: bool, debug_names: bool, window: bool, quest2_floor: bool);

    /// Does without the checks that the GPU makes: Vulkan's `robustBufferAccess`, and the clamped
    /// indices, bounded loops and guarded integer division that are compiled into each shader. The
    /// `shader_checks` example of `rpi` measures what that gains on a GPU.
    ///
    /// # Safety
    /// On this device no index buffer names a vertex beyond its buffers, and no shader reads or
    /// writes out of bounds, loops for ever, or divides an integer by zero or with overflow. The
    /// built-in passes of `rpi` keep to this.
    #[must_use]
    pub unsafe fn trust_shaders(mut self) -> Self {
        self.checks_shaders = false;
        self
    }
}

/// What a device can do beyond the floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The most views in one pass. It is 1 where multiview cannot work.
    pub max_views: u32,
    /// The longest side of a texture.
    pub max_extent: u32,
    /// A pass can resolve sample zero of its depth.
    pub depth_resolve: bool,
    /// Shaders can `enable f16`.
    pub f16: bool,
    /// [`Profiling`](crate::Profiling) measures time.
    pub timestamps: bool,
    /// [`Profiling`](crate::Profiling) counts fragment invocations.
    pub fragment_statistics: bool,
    /// The side in pixels of the square that one texel of a [`TextureKind::ShadingRate`] covers,
    /// where there are such textures.
    ///
    /// [`TextureKind::ShadingRate`]: crate::TextureKind::ShadingRate
    pub shading_rate_texel: Option<u32>,
    /// A shading-rate texture can have a layer for each view. Otherwise it has one for all.
    pub layered_shading_rate: bool,
    /// A pass can take the runtime's density map. A device never has both this and shading rates.
    pub density_map: bool,
    /// The GPU is emulated on the CPU.
    pub software: bool,
}

/// Whether a window sets the pace of the loop that draws to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pacing {
    /// Wait for the display, as a flat game does.
    Display,
    /// Never wait, and skip the frames that the window is not ready for, as a mirror must.
    Never,
}
