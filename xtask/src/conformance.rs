//! Runs Khronos's conformance suite on the simulator.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::shell::{Run, announce, step};
use crate::{cargo, host, lab};

const PACKAGES: &[&str] = &[
    "cmake",
    "g++",
    "glslang-tools",
    "libvulkan-dev",
    "libx11-dev",
    "libxcb-glx0-dev",
    "libxrandr-dev",
    "libxxf86vm-dev",
    "ninja-build",
    "python3-jinja2",
];
/// Those that need no user, and those for which `XR_EXT_conformance_automation` can be the user.
const TESTS: &str = "~[interactive]~[.],[actions][interactive]~[no_auto]";
const HEADSET: &str = "xtask/conformance-headset.toml";
/// The status does not tell this from a failure.
const SKIPPED: &str = "test cases: 1 | 1 skipped";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A checkout of KhronosGroup/OpenXR-CTS, which is left as it is
    checkout: PathBuf,
    /// The graphics bindings
    #[arg(long, value_delimiter = ',', default_value = "Vulkan,Vulkan2")]
    graphics: Vec<String>,
    /// The versions of OpenXR
    #[arg(long, value_delimiter = ',', default_value = "1.0,1.1")]
    versions: Vec<String>,
    /// Which tests, in Catch2's syntax
    #[arg(long, default_value = TESTS)]
    tests: String,
    /// How many run at once. Most of a test's time is waiting
    #[arg(long, default_value_t = 4)]
    jobs: usize,
}

struct Suite {
    build: PathBuf,
    runtime: PathBuf,
}

impl Suite {
    fn build(checkout: &Path) -> Result<Self> {
        let is_suite = checkout.join("src/conformance").is_dir();
        ensure!(is_suite, "{} is not a checkout of OpenXR-CTS", checkout.display());
        host::install("the suite's build tools", PACKAGES)?;
        let build = cargo::output_folder("conformance")?;
        Command::new("cmake")
            .args(["-GNinja", "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-O0 -w"])
            .args(["-DPRESENTATION_BACKEND=xlib", "-DBUILD_TESTS=OFF", "-DBUILD_API_LAYERS=OFF"])
            .arg("-DCMAKE_DISABLE_FIND_PACKAGE_OpenGL=ON")
            .arg("-S")
            .arg(checkout)
            .arg("-B")
            .arg(&build)
            .read()?;
        let targets = ["conformance_cli", "XrApiLayer_runtime_conformance"];
        Command::new("ninja").arg("-C").arg(&build).args(targets).read()?;

        let library =
            cargo::artifact(cargo::cargo().args(["build", "-p", "xr-sim-runtime"]), ".so")?;
        let manifest =
            json!({ "file_format_version": "1.0.0", "runtime": { "library_path": library } });
        let runtime = build.join("runtime.json");
        fs::write(&runtime, manifest.to_string())?;
        Ok(Self { build, runtime })
    }

    fn command(&self, tests: &str) -> Result<Command> {
        let folder = self.build.join("src/conformance/conformance_cli");
        let libraries = std::env::join_paths([&folder, &self.build.join("src/loader")])?;
        let mut command = lab::MONADO.enter()?;
        command
            .args(["timeout", "--signal=KILL", "300", "./conformance_cli", tests])
            .current_dir(&folder);
        command.env("LD_LIBRARY_PATH", libraries).env("XR_API_LAYER_PATH", &folder);
        command.env("XR_RUNTIME_JSON", &self.runtime);
        command.env("XR_SIM_HEADSET", cargo::workspace().join(HEADSET));
        Ok(command)
    }

    fn list(&self, tests: &str) -> Result<Vec<String>> {
        let text = self.command(tests)?.args(["--list-tests", "-r", "xml"]).read()?;
        let names =
            text.lines().filter_map(|it| it.trim().strip_prefix("<Name>")?.strip_suffix("</Name>"));
        Ok(names.map(str::to_owned).collect())
    }

    /// Each has a process of its own, so that a crash takes no other with it.
    fn run(&self, test: &str, graphics: &str, version: &str) -> Result<&'static str> {
        let log = self.build.join(format!("{test}-{graphics}-{version}.log"));
        let output = File::create(&log)?;
        let status = self
            .command(test)?
            .args(["-G", graphics, "--apiVersion", version])
            .args(["-L", "XR_APILAYER_KHRONOS_runtime_conformance"])
            .args(["-E", "XR_EXT_conformance_automation"])
            .stdout(output.try_clone()?)
            .stderr(output)
            .status()?;
        Ok(match status.code() {
            Some(0) => "passed",
            _ if fs::read_to_string(&log).is_ok_and(|text| text.contains(SKIPPED)) => "skipped",
            _ => {
                announce(format_args!("{test} failed ({status}): see {}", log.display()));
                "FAILED"
            }
        })
    }
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let suite = step("building the suite", || Suite::build(&options.checkout))?;
    let tests = suite.list(&options.tests)?;
    ensure!(!tests.is_empty(), "no test matches {}", options.tests);
    let mut has_failed = false;
    for version in &options.versions {
        for graphics in &options.graphics {
            let queue = Mutex::new(tests.iter());
            let next = || queue.lock().ok()?.next();
            let work = || -> Result<Vec<_>> {
                let outcome =
                    |test: &String| Ok((suite.run(test, graphics, version)?, test.clone()));
                std::iter::from_fn(next).map(outcome).collect()
            };
            let outcomes = thread::scope(|scope| {
                let workers: Vec<_> = (0..options.jobs.max(1)).map(|_| scope.spawn(work)).collect();
                let outcomes =
                    workers.into_iter().map(|it| it.join().ok().context("a worker panicked")?);
                outcomes.collect::<Result<Vec<_>>>()
            })?;
            println!("OpenXR {version}, {graphics}");
            for outcome in ["passed", "skipped", "FAILED"] {
                let matching = outcomes.iter().flatten().filter(|it| it.0 == outcome);
                let mut names: Vec<_> = matching.map(|it| it.1.as_str()).collect();
                names.sort_unstable();
                println!("  {} {outcome}: {}", names.len(), names.join(" "));
                has_failed |= outcome == "FAILED" && !names.is_empty();
            }
        }
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
