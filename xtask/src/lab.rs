//! The lab: Debian 13 systems in the user's cache, for the programs that older hosts lack.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::shell::{self, HandOver, Run, announce};
use crate::{cargo, host};

const SUITE: &str = "trixie";
const COMMON_PACKAGES: &[&str] = &["iproute2", "mesa-vulkan-drivers", "xvfb"];

/// A Debian system, and the packages that set it apart.
#[derive(Hash)]
pub(crate) struct Root {
    pub(crate) name: &'static str,
    pub(crate) packages: &'static [&'static str],
    /// Packages of the suite's backports, which are only unpacked, into [`xr_lab::BACKPORTS`].
    pub(crate) backports: &'static [&'static str],
}

pub(crate) const MONADO: Root = Root {
    name: "monado",
    packages: &[
        "libopenxr-loader1",
        "libopenxr-utils",
        "libopenxr1-monado",
        "libxcursor1",
        "libxi6",
        "libxkbcommon-x11-0",
        "monado-cli",
        "monado-service",
        "openxr-layer-corevalidation",
        "vulkan-validationlayers",
        "xdotool",
    ],
    backports: &["libdisplay-info2", "mesa-drm-shim", "mesa-vulkan-drivers"],
};

/// Swaps the system's programs and libraries for those of the root in `$0`, and leaves every other
/// path as it is. Programs built on the host run on the newer libraries unchanged.
const ENTER: &str = r#"
    mount --rbind /usr/local "$0/usr/local"
    mount --rbind /usr/src "$0/usr/src"
    mount --rbind "$0/usr" /usr
    mount --bind "$0/etc" /etc
    /usr/sbin/ip link set lo up
    exec "$@"
"#;

const ADD_BACKPORTS: &str = r#"cd "$1/etc/apt" && sed -n 's/ trixie main/ trixie-backports main/p' sources.list > sources.list.d/backports.list"#;

impl Root {
    fn backport_hooks(&self) -> Vec<String> {
        if self.backports.is_empty() {
            return Vec::new();
        }
        let (folder, packages) = (xr_lab::BACKPORTS, self.backports.join(" "));
        let unpack = [
            &format!(r#"mkdir "$1{folder}" && cd "$1{folder}""#),
            "export APT_CONFIG=$MMDEBSTRAP_APT_CONFIG",
            &format!("apt-get download -qq -t {SUITE}-backports {packages}"),
            r#"for file in *.deb; do dpkg -x "$file" . && rm "$file" || exit; done"#,
        ];
        let unpack = unpack.join(" && ");
        vec![format!("--setup-hook={ADD_BACKPORTS}"), format!("--customize-hook={unpack}")]
    }

    /// The root's folder, which is made if it is not there.
    pub(crate) fn folder(&self) -> Result<PathBuf> {
        ensure!(host::has_apt(), "the lab needs Debian or Ubuntu, natively or in a container");
        host::cached(self.name, (SUITE, COMMON_PACKAGES, self), |folder| {
            host::install(
                "the tools that make the lab",
                &["mmdebstrap", "debian-archive-keyring"],
            )?;
            announce(format!(
                "making a Debian 13 system for {} in {}",
                self.name,
                folder.display()
            ));
            // In a mount namespace, an interrupted run leaves nothing mounted.
            host::as_root("unshare")
                .args(["--mount", "mmdebstrap", "--quiet", "--variant=minbase"])
                .arg("--dpkgopt=force-unsafe-io")
                .arg(format!("--include={}", [COMMON_PACKAGES, self.packages].concat().join(",")))
                .args(self.backport_hooks())
                .arg(SUITE)
                .arg(folder)
                .run()
        })
    }

    /// A command that runs its arguments in this root, with no network but its own loopback.
    pub(crate) fn enter(&self) -> Result<Command> {
        let mut command = Command::new("unshare");
        command.args((!host::is_root()).then_some("--map-root-user"));
        command.args(["--mount", "--net", "sh", "-ec", ENTER]).arg(self.folder()?);
        command.env(xr_lab::LAB_MARKER, self.name);
        Ok(command)
    }
}

/// A cargo that builds on the host, and runs what it built in the lab.
pub(crate) fn cargo() -> Result<Command> {
    MONADO.folder()?;
    cargo::with_runner("unix", "lab")
}

/// `cargo xtask lab`.
pub(crate) fn run(words: &[OsString]) -> Result<ExitCode> {
    match words {
        [program, arguments @ ..] if program == "cargo" => cargo()?.args(arguments).hand_over(),
        _ if xr_lab::inside_lab() => shell::command(words)?.hand_over(),
        _ => MONADO.enter()?.args(words).hand_over(),
    }
}
