use crate::{
    Device, Error, Format, ImageUsage, Rect, Result, Shape, TextureDescriptor, TextureKind,
    ViewDescriptor,
    backend::{Raw, State},
    format::Texels,
    lifetime::Owned,
};
use std::{
    ops::Range,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU8, Ordering},
    },
};
use xr_interface::{AcquiredImage, ImageChain, ImageDescriptor, ImageState};

const MAX_LAYERS: u32 = 256;
const TARGET: ImageUsage = ImageUsage::COLOR_TARGET.union(ImageUsage::DEPTH_TARGET);

#[derive(Clone, Debug)]
pub(crate) struct ImageInfo {
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) extent: [u32; 2],
    pub(crate) usage: ImageUsage,
    pub(crate) layers: u32,
    pub(crate) mips: u32,
    pub(crate) samples: u32,
    pub(crate) kind: TextureKind,
    pub(crate) subsampled: bool,
}

impl ImageInfo {
    pub(crate) fn new(descriptor: &TextureDescriptor) -> Self {
        let TextureDescriptor { name, format, extent, usage, layers, mips, samples, kind, .. } =
            *descriptor;
        let (name, subsampled) = (name.to_owned(), descriptor.subsampled);
        Self { name, format, extent, usage, layers, mips, samples, kind, subsampled }
    }

    pub(crate) fn mip_extent(&self, mip: u32) -> [u32; 2] {
        self.extent.map(|side| (side >> mip).max(1))
    }
}

/// The state that the encoder brings an image back to, and when.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RestingState {
    None,
    /// Ready to be sampled, before each pass that does not attach it.
    Sampled,
    /// As its owner wants it, at the end of each submission.
    Lent(State),
}

/// Who decides when an image may be used.
pub(crate) enum Lender {
    None,
    /// XR, through the first loan of the image that the encoder saw.
    XR {
        loan: OnceLock<AcquiredImage>,
        _lease: Owned,
    },
    /// A window, from acquiring the image to presenting it.
    Window {
        is_acquired: AtomicBool,
    },
}

/// The memory behind one or more textures. All of it is in one state.
pub(crate) struct Image {
    pub(crate) raw: Owned,
    pub(crate) lender: Lender,
    pub(crate) info: ImageInfo,
    pub(crate) resting: RestingState,
    /// Only the encoder uses it. It takes no lock, since setting a bind group reads it.
    state: AtomicU8,
}

impl Image {
    #[inline]
    pub(crate) fn state(&self) -> State {
        bytemuck::checked::cast(self.state.load(Ordering::Relaxed))
    }

    /// Checks that its lender lets commands use it now.
    #[inline]
    pub(crate) fn check_lent(&self, device: &Device) -> Result<()> {
        match &self.lender {
            Lender::None => Ok(()),
            Lender::XR { loan, .. } => loan.get().map_or(Ok(()), |loan| device.check_loan(loan)),
            Lender::Window { is_acquired } => {
                let is_acquired = is_acquired.load(Ordering::Relaxed);
                ensure!(is_acquired, "this image of the window was presented; acquire the next");
                Ok(())
            }
        }
    }

    pub(crate) fn set_state(&self, state: State) {
        self.state.store(state as u8, Ordering::Relaxed);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Subresources {
    pub(crate) layers: Range<u32>,
    pub(crate) mips: Range<u32>,
    pub(crate) shape: Shape,
}

pub(crate) struct View {
    pub(crate) raw: Owned,
    pub(crate) image: Arc<Image>,
    pub(crate) range: Subresources,
    device: Device,
}

/// An image, or some of its layers and mip levels. Clones are equal.
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<View>);

debug_by_name!(Texture, name());

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Texture {}

impl Texture {
    /// Whether it is [subsampled](TextureDescriptor::subsampled).
    pub fn is_subsampled(&self) -> bool {
        self.0.image.info.subsampled
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.0.image.info.format
    }

    /// The width and height of its first mip level.
    pub fn extent(&self) -> [u32; 2] {
        self.0.image.info.mip_extent(self.0.range.mips.start)
    }

    /// Its array layers.
    pub fn layers(&self) -> u32 {
        self.0.range.layers.end - self.0.range.layers.start
    }

    /// Its mip levels.
    pub fn mips(&self) -> u32 {
        self.0.range.mips.end - self.0.range.mips.start
    }

    /// Its samples per pixel.
    pub fn samples(&self) -> u32 {
        self.0.image.info.samples
    }

    /// How it may be used.
    pub fn usage(&self) -> ImageUsage {
        self.0.image.info.usage
    }

    /// How it is sampled.
    pub fn shape(&self) -> Shape {
        self.0.range.shape
    }

    /// Its special purpose.
    pub fn kind(&self) -> TextureKind {
        self.0.image.info.kind
    }

    /// Another texture on the same memory. No pass may draw to one while it samples the other.
    pub fn view(&self, descriptor: &ViewDescriptor) -> Result<Self> {
        let part = |asked: &Option<Range<u32>>, whole: &Range<u32>, what| {
            let (count, name) = (whole.end - whole.start, self.name());
            let asked = asked.clone().unwrap_or(0..count);
            let fits = !asked.is_empty() && asked.end <= count;
            ensure!(fits, "`{name}` has {what} 0..{count}, and not {asked:?}");
            Ok(whole.start + asked.start..whole.start + asked.end)
        };
        let layers = part(&descriptor.layers, &self.0.range.layers, "layers")?;
        let mips = part(&descriptor.mips, &self.0.range.mips, "mip levels")?;
        self.0.device.create_view(self.0.image.clone(), layers, mips, descriptor.shape)
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.image.info.name
    }

    pub(crate) fn rect(&self) -> Rect {
        Rect { offset: [0; 2], extent: self.extent() }
    }

    /// Checks that a command of the device can use the texture in this way now.
    pub(crate) fn check(&self, device: &Device, usage: ImageUsage) -> Result<()> {
        self.check_made_for(device, usage)?;
        self.0.image.check_lent(device)
    }

    /// Checks that the texture is the device's, and allows `usage`.
    pub(crate) fn check_made_for(&self, device: &Device, usage: ImageUsage) -> Result<()> {
        device.check_owns(&self.0.raw, self.name())?;
        ensure!(self.usage().contains(usage), "`{}` was not made with {usage:?}", self.name());
        Ok(())
    }

    pub(crate) fn check_holds(&self, rect: Rect) -> Result<()> {
        let extent = self.extent();
        let holds = |axis: usize| {
            rect.extent[axis] > 0
                && rect.offset[axis].saturating_add(rect.extent[axis]) <= extent[axis]
        };
        ensure!(holds(0) && holds(1), "{rect:?} is empty or leaves `{}`, {extent:?}", self.name());
        Ok(())
    }
}

impl Device {
    /// Makes a texture.
    pub fn create_texture(&self, descriptor: &TextureDescriptor) -> Result<Texture> {
        self.check_texture(descriptor)?;
        let info = ImageInfo::new(descriptor);
        let raw = self.attempt(|| self.0.raw.create_image(&info))?;
        let resting = if info.usage.contains(ImageUsage::SAMPLED) {
            RestingState::Sampled
        } else {
            RestingState::None
        };
        let texture = self.wrap_image(raw, info, resting, Lender::None, descriptor.shape)?;
        if resting == RestingState::Sampled {
            self.0.new_images.lock().push(Arc::downgrade(&texture.0.image));
        }
        Ok(texture)
    }

    /// Wraps an image that someone else owns. Each submission leaves it in its release state. For
    /// XR's images use [`Encoder::xr_texture`](crate::Encoder::xr_texture).
    ///
    /// # Safety
    /// `image` describes an image of this device, which is in its release state whenever a
    /// submission uses it, and lives until the GPU has finished with the texture.
    pub unsafe fn adopt(&self, image: &ImageDescriptor) -> Result<Texture> {
        // SAFETY: The caller's promise.
        unsafe { self.adopt_leased("adopted image", image, None) }
    }

    /// # Safety
    /// As for [`Self::adopt`].
    pub(crate) unsafe fn adopt_leased(
        &self,
        name: &str,
        image: &ImageDescriptor,
        lease: Option<ImageChain>,
    ) -> Result<Texture> {
        ensure!(image.handle.0 != 0, "`{name}` has a null handle");
        Texels::of(image.format)?;
        let (state, kind) = match image.release_state {
            ImageState::ColorTarget => (State::ColorTarget, TextureKind::Plain),
            ImageState::DepthTarget => (State::DepthTarget, TextureKind::Plain),
            ImageState::Sampled => (State::Sampled, TextureKind::Plain),
            ImageState::DensityMap => (State::DensityMap, TextureKind::DensityMap),
            other => {
                return Err(Error::Unsupported(format!(
                    "rhi cannot hand `{name}` back as {other:?}"
                )));
            }
        };
        let usage = if image.subsampled { image.usage & TARGET } else { image.usage };
        let mut descriptor = TextureDescriptor::new(name, image.format, image.extent, usage);
        descriptor.subsampled = image.subsampled;
        let info =
            ImageInfo::new(&descriptor.layers(image.layers).samples(image.samples).kind(kind));
        // SAFETY: The caller's promise.
        let raw = unsafe { self.0.raw.adopt_image(image.handle, &info, state) };
        let lender = lease.map_or(Lender::None, |lease| Lender::XR {
            loan: OnceLock::new(),
            _lease: self.0.deletions.own(Box::new(lease)),
        });
        self.wrap_image(raw, info, RestingState::Lent(state), lender, None)
    }

    pub(crate) fn wrap_image(
        &self,
        raw: Raw,
        info: ImageInfo,
        resting: RestingState,
        lender: Lender,
        shape: Option<Shape>,
    ) -> Result<Texture> {
        let (layers, mips) = (0..info.layers, 0..info.mips);
        let state = if let RestingState::Lent(state) = resting { state } else { State::Undefined };
        let image = Image {
            raw: self.0.deletions.own(raw),
            lender,
            info,
            resting,
            state: AtomicU8::new(state as u8),
        };
        self.create_view(Arc::new(image), layers, mips, shape)
    }

    fn create_view(
        &self,
        image: Arc<Image>,
        layers: Range<u32>,
        mips: Range<u32>,
        shape: Option<Shape>,
    ) -> Result<Texture> {
        let ImageInfo { name, extent: [width, height], samples, .. } = &image.info;
        let count = layers.len();
        let shape = shape.unwrap_or(if count == 1 { Shape::Flat } else { Shape::Array });
        let fits = match shape {
            Shape::Flat => count == 1,
            Shape::Array => true,
            Shape::Cube => count == 6 && layers.start == 0 && width == height && *samples == 1,
        };
        ensure!(fits, "{count} layers of `{name}`, {width}x{height}, cannot be {shape:?}");
        let range = Subresources { layers, mips, shape };
        let raw = self.make(|device| device.create_view(&image, &range))?;
        Ok(Texture(Arc::new(View { raw, image, range, device: self.clone() })))
    }

    fn check_texture(&self, descriptor: &TextureDescriptor) -> Result<()> {
        let TextureDescriptor { name, format, extent, usage, layers, mips, samples, kind, .. } =
            *descriptor;
        let capabilities = self.capabilities();
        ensure!(!extent.contains(&0) && layers > 0, "the texture `{name}` is empty");
        ensure!(!usage.is_empty(), "the texture `{name}` has no usage");
        ensure!(
            extent.iter().all(|&side| side <= capabilities.max_extent) && layers <= MAX_LAYERS,
            Unsupported,
            "`{name}` is {extent:?} by {layers}; the most is {} a side and {MAX_LAYERS} layers",
            capabilities.max_extent
        );
        let most = if samples > 1 { 1 } else { descriptor.all_mips().mips };
        ensure!((1..=most).contains(&mips), "`{name}` can have 1 to {most} mip levels, not {mips}");
        ensure!(
            samples == 1 || usage.intersects(TARGET),
            "`{name}` is multisampled, so it must be a target"
        );
        if descriptor.subsampled {
            ensure!(capabilities.density_map, Unsupported, "this device cannot subsample `{name}`");
            ensure!(
                TARGET.contains(usage) && mips == 1,
                "the subsampled `{name}` can only be a target"
            );
        }
        match kind {
            TextureKind::Plain => {}
            TextureKind::Transient => {
                ensure!(TARGET.contains(usage), "the transient `{name}` can only be a target");
            }
            TextureKind::ShadingRate => {
                let offered = capabilities.shading_rate_texel.is_some();
                ensure!(offered, Unsupported, "this device has no shading rates for `{name}`");
                ensure!(format == Format::R8Uint, "the shading rates of `{name}` must be R8Uint");
            }
            TextureKind::DensityMap => {
                let offered = capabilities.density_map;
                ensure!(offered, Unsupported, "this device has no density maps for `{name}`");
                ensure!(format == Format::Rg8Unorm, "the density map `{name}` must be Rg8Unorm");
            }
        }
        ensure!(
            self.supports(format, usage, samples),
            Unsupported,
            "this device cannot make `{name}`: {format:?} with {samples} samples for {usage:?}"
        );
        Ok(())
    }
}
