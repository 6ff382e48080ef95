//! The submitting half: every call in which the runtime may touch the queue.

mod backoff;
mod composer;
mod environment;
mod layers;
mod layout;
mod queue;
mod swapchain;
mod view_chains;

pub(crate) use layers::{LayerTable, check_style};
pub(crate) use layout::Layout;
pub(crate) use queue::{OnQueue, Queue};
pub(crate) use swapchain::LeasedSwapchain;
pub(crate) use view_chains::{ViewChains, ViewImages};

use crate::backend::{Session, Swapchain, SwapchainDescriptor};
use backoff::OptionalLayerBackoff;
use std::sync::Arc;
use xr_interface::{
    Error, Format, GraphicsBindingDescriptor, LayerId, Result, ResultCode, SwapchainRequest,
    SystemInfo,
};

/// What the engine gave XR to make sessions from.
pub(crate) struct Graphics {
    pub(crate) binding: GraphicsBindingDescriptor,
    pub(crate) queue: Queue,
    pub(crate) request: SwapchainRequest,
    /// The runtime would not make the last session on it, although it seemed to fit.
    pub(crate) was_refused: bool,
}

/// A session and all its swapchains. Fields drop in order, children first.
pub(crate) struct SubmittingSession {
    pub(crate) views: ViewChains,
    /// Those that `views` replaced, kept to be shown until it has been drawn.
    replaced_views: Option<ViewChains>,
    pub(crate) layers: Vec<(LayerId, LeasedSwapchain)>,
    pub(crate) environment: environment::Environment,
    /// Swapchains that wait for the engine to let go of them.
    retiring: Vec<LeasedSwapchain>,
    backoff: OptionalLayerBackoff,
    pub(crate) factory: SwapchainFactory,
    pub(crate) thread_registered: bool,
}

/// What it takes to make a session's swapchains.
pub(crate) struct SwapchainFactory {
    pub(crate) session: Arc<dyn Session>,
    pub(crate) binding: GraphicsBindingDescriptor,
    pub(crate) queue: Queue,
    pub(crate) info: Arc<SystemInfo>,
    pub(crate) formats: Vec<Format>,
    /// The last generation given out, by this session or an earlier one.
    pub(crate) generation: u64,
}

/// The submitting half's state.
#[derive(Default)]
pub(crate) struct Submitter {
    pub(crate) session: Option<SubmittingSession>,
    pub(crate) graphics: Option<Graphics>,
    /// Carries [`SwapchainFactory::generation`] from one session to the next.
    pub(crate) generation: u64,
}

/// Whether a runtime that would not make a swapchain may make another. They refuse with any code.
pub(crate) fn is_refusal(error: &Error) -> bool {
    matches!(error.code(), ResultCode::Unimplemented | ResultCode::Fail)
}

impl SwapchainFactory {
    /// The formats of `wanted` that are on offer, in the order to try them.
    pub(crate) fn rank(&self, wanted: &[Format]) -> Vec<Format> {
        let mut ranked: Vec<_> =
            wanted.iter().copied().filter(|format| self.formats.contains(format)).collect();
        // The sRGB formats differ only in channel order, so the runtime's preference decides.
        let mut srgb =
            self.formats.iter().filter(|format| format.is_srgb() && wanted.contains(format));
        for format in ranked.iter_mut().filter(|format| format.is_srgb()) {
            *format = srgb.next().copied().unwrap_or(*format);
        }
        ranked
    }

    /// A swapchain in the first of `formats` that the runtime will make one in.
    pub(crate) fn make(
        &mut self,
        formats: &[Format],
        describe: impl Fn(Format) -> SwapchainDescriptor,
    ) -> Result<LeasedSwapchain> {
        let mut refusal = None;
        for format in self.rank(formats) {
            match self.queue.run(|| self.session.create_swapchain(&describe(format))) {
                Ok(swapchain) => return Ok(self.lend(swapchain)),
                Err(error) if is_refusal(&error) => refusal = Some(error),
                Err(error) => return Err(error),
            }
        }
        Err(refusal.unwrap_or_else(|| self.no_common_format(formats)))
    }

    pub(crate) fn no_common_format(&self, wanted: &[Format]) -> Error {
        Error::invalid_argument(format!(
            "the runtime offers none of the formats {wanted:?}; ask for one of {:?}",
            self.formats
        ))
    }

    fn lend(&mut self, swapchain: Box<dyn Swapchain>) -> LeasedSwapchain {
        LeasedSwapchain::new(swapchain, self.binding, || {
            self.generation += 1;
            self.generation
        })
    }
}

impl SubmittingSession {
    pub(crate) fn new(factory: SwapchainFactory, views: ViewChains) -> Self {
        Self {
            views,
            replaced_views: None,
            layers: Vec::new(),
            environment: Default::default(),
            retiring: Vec::new(),
            backoff: OptionalLayerBackoff::default(),
            factory,
            thread_registered: false,
        }
    }

    /// Says whether there was anything to retire.
    pub(crate) fn retire(&mut self, chains: impl IntoIterator<Item = LeasedSwapchain>) -> bool {
        let before = self.retiring.len();
        self.retiring.extend(chains.into_iter().inspect(LeasedSwapchain::retire));
        self.retiring.len() > before
    }

    pub(crate) fn replace_views(&mut self, views: ViewChains) {
        let old = std::mem::replace(&mut self.views, views);
        old.retire();
        let unused = if old.has_picture() { self.replaced_views.replace(old) } else { Some(old) };
        self.retire(unused.into_iter().flat_map(ViewChains::into_chains));
    }

    #[cold]
    fn drop_replaced_views(&mut self) {
        let replaced = self.replaced_views.take();
        self.retire(replaced.into_iter().flat_map(ViewChains::into_chains));
    }

    pub(crate) fn retire_all(&mut self) -> bool {
        self.drop_replaced_views();
        let views = std::mem::take(&mut self.views).into_chains();
        let layers = std::mem::take(&mut self.layers).into_iter().map(|(_, chain)| chain);
        let environment = self.environment.stop();
        self.retire(views.chain(layers).chain(environment))
    }

    /// Destroys the retiring swapchains that the engine has let go of, and says whether that was all.
    #[inline]
    pub(crate) fn destroy_returned(&mut self) -> bool {
        if !self.retiring.is_empty() {
            std::hint::cold_path();
            for chain in self.retiring.extract_if(.., |chain| !chain.is_lent()) {
                self.factory.queue.destroy(chain);
            }
        }
        self.retiring.is_empty()
    }

    /// Leaves each swapchain that is still lent, and the device under it, to its last lease.
    pub(crate) fn leave_to_last_lease(&mut self) {
        for chain in self.retiring.drain(..) {
            chain.leave_to_last_lease(self.factory.session.clone(), &self.factory.queue);
        }
    }
}
