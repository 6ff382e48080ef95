//! An Android app, on android-activity. The logic of its life is in [`crate::activity`].

use std::ffi::CString;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

pub use android_activity::AndroidApp;
use android_activity::{InputStatus, MainEvent, PollEvent};
use android_system_properties::AndroidSystemProperties;
use anyhow::{Result, bail, ensure};
use jni::JavaVM;
use jni::objects::JObject;
use xr_core::{Registry, XRSystem};
use xr_driver::Launch;

use crate::activity::{self, Activity, Lifecycle};
use crate::{Modules, parse_arguments, permissions};

/// Says that on Android a game is an app, and not a program.
pub fn run_main<A: clap::Args>(
    name: &str,
    _: impl FnOnce(Launch, A) -> Result<()>,
    _: impl FnOnce(&mut Modules, &A),
) -> ExitCode {
    eprintln!("error: {name} needs an activity: install it with `cargo xr apk --install`");
    ExitCode::FAILURE
}

/// The body of `android_main`. android-activity finishes the activity when it returns.
pub fn run_app<A: clap::Args + Send>(
    mut app: AndroidApp,
    name: &'static str,
    asset_folder: Option<&'static str>,
    run: impl FnOnce(Launch, A) -> Result<()> + Send,
    add_modules: impl FnOnce(&mut Modules, &A),
) {
    let log = android_logger::Config::default().with_tag(name);
    android_logger::init_once(log.with_max_level(log::LevelFilter::Info));
    if let Err(error) = launch(&mut app, name, asset_folder.unwrap_or("assets"), run, add_modules) {
        log::error!("{error:#}");
    }
}

fn launch<A: clap::Args + Send>(
    app: &mut AndroidApp,
    name: &'static str,
    asset_folder: &'static str,
    run: impl FnOnce(Launch, A) -> Result<()> + Send,
    add_modules: impl FnOnce(&mut Modules, &A),
) -> Result<()> {
    let property = AndroidSystemProperties::new().get(&format!("debug.{name}.args"));
    let property = property.unwrap_or_default();
    let arguments: Vec<_> = activity::arguments(&property).collect();
    // The property outlives the app, so the flags may be those of an earlier session.
    log::info!("flags, with those of debug.{name}.args: {}", arguments.join(" "));
    let (options, own) = parse_arguments(name, arguments)?;
    // Relative paths then name the one folder that both the app and adb can use.
    if let Some(folder) = app.external_data_path()
        && let Err(error) = std::env::set_current_dir(&folder)
    {
        log::warn!("cannot work in {}: {error}", folder.display());
    }

    // SAFETY: android-activity gives the process's one VM, which is never destroyed.
    let vm = unsafe { JavaVM::from_raw(app.vm_as_ptr().cast()) };
    request_permissions(&vm, app);
    let mut modules = Modules::default();
    add_modules(&mut modules, &own);
    let mut launch = crate::flags::new_launch(name, options)?;
    let for_assets = app.clone();
    launch.read_packed = Arc::new(move |path| read_asset(&for_assets, asset_folder, path));
    launch.data_folder = app.internal_data_path().unwrap_or_default();
    launch.prepare_thread = Arc::new(move || attach_thread(&vm));
    let (signals, handles) = (launch.signals.clone(), app.clone());
    activity::serve(app, &signals, move || {
        (launch.prepare_thread)();
        let system = xr_system(handles, &launch, modules)?;
        launch.xr = system.clone().map(|system| system as _);
        run(launch, own)?;
        Ok(system.map_or(Ok(()), |system| system.finish_recording())?)
    })
}

fn request_permissions(vm: &JavaVM, app: &AndroidApp) {
    let requested = vm.attach_current_thread(|env| {
        let activity = app.activity_as_ptr().cast();
        // SAFETY: this is a global reference to the activity, which `app` keeps valid.
        let activity = unsafe { env.as_cast_raw::<JObject>(&activity) }?;
        permissions::request_missing(env, &activity)
    });
    if let Err(error) = requested {
        log::warn!("cannot ask for the app's permissions: {error}");
    }
}

fn read_asset(app: &AndroidApp, folder: &str, path: &Path) -> io::Result<Vec<u8>> {
    let name = activity::asset_name(folder, path).ok_or(io::ErrorKind::NotFound)?;
    let asset = app.asset_manager().open(&CString::new(name)?);
    let mut bytes = Vec::new();
    asset.ok_or(io::ErrorKind::NotFound)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Runtimes call into Java from frame calls. The thread stays attached until it ends.
fn attach_thread(vm: &JavaVM) {
    if let Err(error) = vm.attach_current_thread(|_| jni::errors::Result::Ok(())) {
        log::warn!("cannot attach a frame thread to the Java VM: {error}");
    }
}

fn xr_system(app: AndroidApp, launch: &Launch, modules: Modules) -> Result<Option<Arc<XRSystem>>> {
    let options = &launch.options;
    ensure!(options.replay.is_none(), "--replay needs the simulator, which runs on a desktop");
    match options.xr.as_str() {
        "none" => return Ok(None),
        "openxr" => {}
        _ => bail!("the simulator runs on a desktop: use -xr=openxr"),
    }
    // SAFETY: these are the VM and a global reference to the activity, which `app` keeps valid.
    let runtime = unsafe { openxr_vk::Runtime::android(app.vm_as_ptr(), app.activity_as_ptr()) };
    let mut registry = Registry::default();
    modules.register(&mut registry, "openxr", runtime.keep_alive(app));
    modules.into_system(registry, launch).map(Some)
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
