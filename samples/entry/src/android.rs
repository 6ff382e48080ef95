//! A sample as an Android app, on android-activity. The logic is in [`crate::activity`].

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

pub use android_activity::AndroidApp;
use android_activity::{InputStatus, MainEvent, PollEvent};
use android_system_properties::AndroidSystemProperties;
use anyhow::{Result, bail, ensure};
use jni::JavaVM;
use sample_launch::{Launch, Options, parse_arguments};
use xr_core::{Config, Registry, XRSystem};
use xr_interface::XRSystemInterface;

use crate::activity::{self, Activity, Lifecycle};

/// Says that on Android a sample is an app, and not a program.
pub fn main<A: clap::Args>(name: &str, _: impl FnOnce(Launch, A) -> Result<()>) -> ExitCode {
    eprintln!(
        "error: {name} needs an activity: install it with `cargo xtask apk {name} --install`"
    );
    ExitCode::FAILURE
}

/// The body of `android_main`. android-activity finishes the activity when it returns.
pub fn run_app<A: clap::Args + Send>(
    mut app: AndroidApp,
    name: &'static str,
    run: impl FnOnce(Launch, A) -> Result<()> + Send,
) {
    let log = android_logger::Config::default().with_tag(name);
    android_logger::init_once(log.with_max_level(log::LevelFilter::Info));
    if let Err(error) = launch(&mut app, name, run) {
        log::error!("{error:#}");
    }
}

fn launch<A: clap::Args + Send>(
    app: &mut AndroidApp,
    name: &'static str,
    run: impl FnOnce(Launch, A) -> Result<()> + Send,
) -> Result<()> {
    let property = AndroidSystemProperties::new().get(&format!("debug.{name}.args"));
    let (options, own) = parse_arguments(name, activity::arguments(&property.unwrap_or_default()))?;
    // Relative paths then name the one folder that both the app and adb can use.
    if let Some(folder) = app.external_data_path()
        && let Err(error) = std::env::set_current_dir(&folder)
    {
        log::warn!("cannot work in {}: {error}", folder.display());
    }

    // SAFETY: android-activity gives the process's one VM, which is never destroyed.
    let vm = unsafe { JavaVM::from_raw(app.vm_as_ptr().cast()) };
    let mut launch = Launch::new(name, options);
    launch.prepare_thread = Arc::new(move || attach_thread(&vm));
    let (signals, handles) = (launch.signals.clone(), app.clone());
    activity::serve(app, &signals, move || {
        (launch.prepare_thread)();
        launch.xr = xr_system(handles, &launch.options)?;
        run(launch, own)
    })
}

/// Runtimes call into Java from frame calls. The thread stays attached until it ends.
fn attach_thread(vm: &JavaVM) {
    if let Err(error) = vm.attach_current_thread(|_| jni::errors::Result::Ok(())) {
        log::warn!("cannot attach a frame thread to the Java VM: {error}");
    }
}

fn xr_system(app: AndroidApp, options: &Options) -> Result<Option<Arc<dyn XRSystemInterface>>> {
    ensure!(options.replay.is_none(), "--replay needs the simulator, which runs on a desktop");
    match options.xr.as_str() {
        "none" => return Ok(None),
        "openxr" => {}
        _ => bail!("the simulator runs on a desktop: use -xr=openxr"),
    }
    // SAFETY: these are the VM and a global reference to the activity, which `app` keeps valid.
    let runtime = unsafe { openxr_vk::Runtime::android(app.vm_as_ptr(), app.activity_as_ptr()) };
    let mut registry = Registry::default();
    registry.register(openxr_vk::factory("openxr", runtime.keep_alive(app)));
    let mut config = Config::default();
    config.record = options.record.clone();
    Ok(Some(Arc::new(XRSystem::new(registry, "openxr", config)?)))
}

impl Activity for AndroidApp {
    fn serve_queues(&mut self, timeout: Duration, report: &mut dyn FnMut(Lifecycle)) {
        self.poll_events(Some(timeout), |event| match event {
            PollEvent::Main(MainEvent::Resume { .. }) => report(Lifecycle::Resume),
            PollEvent::Main(MainEvent::Pause) => report(Lifecycle::Pause),
            PollEvent::Main(MainEvent::Destroy) => report(Lifecycle::Destroy),
            _ => {}
        });
        // Input comes through OpenXR, but Android still wants each of its events answered.
        if let Ok(mut input) = self.input_events_iter() {
            while input.next(|_| InputStatus::Unhandled) {}
        }
    }
}
