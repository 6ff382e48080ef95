//! Monado's own list of clients is the witness that the extension took effect.
#![cfg(unix)]

use anyhow::Result;
use xr_lab::{Monado, MonadoOptions, Process, validation};

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn monado_sees_an_overlay_before_and_after_a_crash() -> Result<()> {
    let mut monado = Monado::start(MonadoOptions::default())?;
    let mut command = monado.command(env!("CARGO_BIN_EXE_custom-extension"));
    // OpenXR's layer refuses every overlay: it wants a creation flag, and the extension has none.
    command.args(["-xr=openxr", "--placement", "7", "--inset"]).envs(validation::VULKAN);
    let mut overlay = Process::spawn(&mut command)?;

    for crash in [false, true] {
        if crash {
            monado.restart()?;
        }
        overlay.wait_until("an overlay among Monado's clients", |_| {
            let clients = Process::run(&mut monado.command("monado-ctl"))?;
            let is_ours = |line: &str| line.contains("ovly: 1") && line.contains("z: 7");
            Ok(clients.lines().any(is_ours).then_some(()))
        })?;
    }
    overlay.interrupt()?;
    let output = overlay.finish()?;
    assert_eq!(output.matches("an overlay session has begun").count(), 2, "{output}");
    validation::ensure_clean(&output)
}
