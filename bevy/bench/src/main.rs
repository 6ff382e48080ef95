//! Prints the CPU and GPU time of a frame of one scene, through xr-bevy or through two plain cameras.
//!
//! ```sh
//! xr-bevy-bench --headset headset.toml [--no-shadows] [--no-msaa] [--no-depth]
//! xr-bevy-bench --plain -xr=none [--no-shadows] [--no-msaa]
//! ```

mod measure;
mod scene;

use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use xr_bevy::prelude::*;

#[derive(clap::Args)]
struct Flags {
    /// Draw with two offscreen cameras, and no XR
    #[arg(long)]
    plain: bool,
    /// The sun casts no shadows
    #[arg(long)]
    no_shadows: bool,
    /// One sample a pixel, and not four
    #[arg(long)]
    no_msaa: bool,
    /// Submit no depth
    #[arg(long)]
    no_depth: bool,
}

xr_launch::main!("xr-bevy-bench", run);

fn run(launch: Launch, flags: Flags) -> anyhow::Result<()> {
    let mut app = App::new();
    if flags.plain {
        app.add_plugins((DefaultPlugins, ScheduleRunnerPlugin::default()));
        app.add_systems(Startup, scene::add_plain_cameras);
    } else {
        let xr = XRPlugin::new(launch).with_config(move |config| {
            config.swapchains.depth_formats.retain(|_| !flags.no_depth);
        });
        app.add_plugins(xr.add_to(DefaultPlugins)?);
        app.world_mut().spawn(XRRig);
        app.world_mut().spawn(Camera3d::default());
    }
    scene::add(&mut app, !flags.no_shadows, !flags.no_msaa);
    measure::add(&mut app);
    if !flags.plain {
        return xr_bevy::run(app);
    }
    anyhow::ensure!(app.run().is_success(), "the app failed");
    Ok(())
}
