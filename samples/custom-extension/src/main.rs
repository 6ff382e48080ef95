//! Runs raw-ash on top of another application. Only this entry point sees OpenXR: the engine is
//! unchanged.

use custom_extension::{XROverlay, add_overlay};
use xr_interface::Pose;
use xr_launch::Launch;

#[derive(clap::Args)]
struct Flags {
    /// Among overlays, higher is in front
    #[arg(long, default_value_t = 1)]
    placement: u32,
    /// Also show the left eye's picture on a quad
    #[arg(long)]
    inset: bool,
}

fn run(launch: Launch, flags: Flags) -> anyhow::Result<()> {
    if let Some(overlay) = launch.xr.as_deref().and_then(|xr| xr.feature::<dyn XROverlay>()) {
        overlay.place_inset(flags.inset.then_some(Pose::at([0.3, 1.4, -0.8])));
    }
    raw_ash::run(&launch)
}

xr_launch::main!("custom-extension", run, |modules, flags: &Flags| {
    add_overlay(modules, flags.placement);
});
