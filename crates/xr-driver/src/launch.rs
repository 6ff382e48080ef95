//! What an entry point hands to its engine, and the flags' effects that need no renderer.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{fmt, fs, io};

use anyhow::{Context, Result};
use xr_interface::{
    ActionMap, OutputFile, PerformanceDomain, PerformanceLevel, ResultCode, SessionState,
    SystemDescriptor, XRSystemInterface,
};

use crate::files::{Files, cannot_write};
use crate::{Options, Profile, Signals, SimulatedUser};

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

/// Everything that an engine is started with.
#[derive(Clone)]
#[non_exhaustive]
pub struct Launch {
    /// The program's name.
    pub name: &'static str,
    /// The flags that every program takes.
    pub options: Options,
    /// The XR system, which [`start_xr`](Self::start_xr) initialises. `None` with `-xr=none`.
    pub xr: Option<Arc<dyn XRSystemInterface>>,
    /// The simulated user, where mouse and keyboard may act for one.
    pub user: Option<Arc<dyn SimulatedUser>>,
    /// Requests from outside the engine.
    pub signals: Arc<Signals>,
    /// Every thread that the engine starts to run frames calls this first. On Android it attaches
    /// the thread to the VM.
    pub prepare_thread: Arc<dyn Fn() + Send + Sync>,
    /// Reads a file that ships with the program, for [`read`](Self::read).
    pub read_packed: Arc<ReadFile>,
    /// What to join a saved file's name to: empty on a PC, for the working folder, and the app's own
    /// folder on Android.
    pub data_folder: PathBuf,
    files: Arc<Files>,
}

impl Launch {
    /// A launch with no XR.
    pub fn new(name: &'static str, options: Options) -> Self {
        Self {
            name,
            options,
            xr: None,
            user: None,
            signals: Arc::default(),
            prepare_thread: Arc::new(|| ()),
            read_packed: Arc::new(|path| fs::read(std::env::current_exe()?.with_file_name(path))),
            data_folder: PathBuf::new(),
            files: Arc::default(),
        }
    }

    /// Whether the engine has been asked to quit.
    pub fn should_quit(&self) -> bool {
        self.signals.should_quit()
    }

    /// Initialises XR, asks for the flags' refresh rate and performance levels, and returns the
    /// system. A missing runtime or headset is no error: it is logged, and XR keeps looking.
    pub fn start_xr(&self) -> Result<Option<Arc<dyn XRSystemInterface>>> {
        self.start_xr_with(|_| ())
    }

    /// As [`start_xr`](Self::start_xr), with changes to the descriptor.
    pub fn start_xr_with(
        &self,
        adjust: impl FnOnce(&mut SystemDescriptor),
    ) -> Result<Option<Arc<dyn XRSystemInterface>>> {
        let Some(xr) = &self.xr else { return Ok(None) };
        let mut descriptor = SystemDescriptor::new(self.name, self.options.rhi);
        adjust(&mut descriptor);
        if let Err(error) = xr.initialize_system(&descriptor) {
            if error.code() == ResultCode::InvalidArgument {
                return Err(error.into());
            }
            log::warn!("{error}");
            log::info!("running flat until XR can start");
        }

        let on_quest = self.options.profile == Profile::Quest;
        if let Some(hertz) = self.options.refresh_rate.or(on_quest.then_some(72.0))
            && let Err(error) = xr.request_refresh_rate(hertz)
        {
            log::warn!("the refresh rate stays as it is: {error}");
        }
        if on_quest {
            for domain in [PerformanceDomain::Cpu, PerformanceDomain::Gpu] {
                xr.set_performance_level(domain, PerformanceLevel::SustainedHigh);
            }
        }
        Ok(Some(xr.clone()))
    }

    /// Leaves XR and goes on flat, or enters it again.
    pub fn switch_xr(&self, on: bool) {
        match &self.xr {
            Some(xr) if on => xr.enter_xr(),
            Some(xr) if xr.session_state() != SessionState::Off => {
                self.signals.switching_xr_off.store(true, Ordering::Relaxed);
                xr.exit_xr();
            }
            _ => {}
        }
    }

    /// The action map that `--actions` names, or else the program's `own`, as TOML. There is none
    /// without XR.
    pub fn action_map(&self, own: Option<&str>) -> Result<Option<ActionMap>> {
        Ok(match (&self.xr, &self.options.actions, own) {
            (Some(xr), Some(path), _) => Some(xr.read_action_map(path).map_err(BadInput::error)?),
            (Some(xr), None, Some(text)) => Some(xr.parse_action_map(text, "the built-in map")?),
            _ => None,
        })
    }

    /// Reads a file, such as `assets/fox.glb`, by the same path everywhere: from the working
    /// folder if it is there, and otherwise from beside the program, or from its APK.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = path.as_ref();
        self.claim_input(path)?;
        let read = fs::read(path).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied if path.is_relative() => {
                (self.read_packed)(path).or(Err(error))
            }
            _ => Err(error),
        });
        read.with_context(|| format!("cannot read {}", path.display())).map_err(BadInput::error)
    }

    /// Says that the run reads this file, which no output may then name. The shared flags and
    /// [`read`](Self::read) do so themselves.
    pub fn claim_input(&self, path: &Path) -> Result<()> {
        self.files.add_input(path)
    }

    /// Says that the run will write the file that `flag` names. If that cannot be written, or is an
    /// input or another output, it is refused now and not after a long run. No file is changed.
    pub fn claim_output(&self, flag: &'static str, path: &Path) -> Result<()> {
        self.files.add_output(flag, path)
    }

    /// Saves a picture of 8-bit sRGB and alpha as the PNG file that `--capture` names, if any.
    pub fn save_capture(&self, [width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
        let Some(path) = &self.options.capture else { return Ok(()) };
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgba)?;
        writer.finish()?;
        OutputFile::save(path, &file).with_context(|| cannot_write(path))?;
        log::info!("wrote {}", path.display());
        Ok(())
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Launch");
        fields.field("name", &self.name).field("options", &self.options).finish_non_exhaustive()
    }
}

/// A mistake in a flag or in a file that the user gave, which ends a program with status 2.
#[derive(Debug)]
pub struct BadInput(String);

impl BadInput {
    /// Marks `cause` as the user's to mend.
    pub fn error(cause: impl fmt::Display) -> anyhow::Error {
        Self(format!("{cause:#}")).into()
    }
}

impl fmt::Display for BadInput {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}
