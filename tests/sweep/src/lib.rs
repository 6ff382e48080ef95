//! The losses and faults that a whole game must survive, whatever draws it.
//!
//! A game is run unedited, and judged by what the runtime sees. Implement [`Game`], and call
//! [`tests!`]. On Windows the games draw with Direct3D 12.

#[cfg(target_os = "linux")]
pub mod monado;
pub mod simulated;
pub mod template;

use anyhow::{Context, Result};
use xr_launch::xr_sim::Simulator;
use xr_launch::{Launch, Playtest};

/// The flag for this platform's own graphics API.
pub const RHI: &str = if cfg!(windows) { "-rhi=dx12" } else { "-rhi=vulkan" };

/// A game under test.
pub trait Game: 'static {
    /// Its own flags.
    type Flags: clap::Args + Send;

    /// The path of its program.
    const PROGRAM: &str;
    /// The sets of flags under which it must survive each trouble, as for one thread and for two.
    const VARIANTS: &[&str] = &[""];

    /// The first of its seeds for a hostile runtime, so that the games try different ones.
    const FIRST_SEED: u64;
    /// The most seeds to try, for a game that is slow to draw. Each is on the next preset.
    const MOST_SEEDS: usize = usize::MAX;

    /// What its `main` calls.
    fn run(launch: Launch, flags: Self::Flags) -> Result<()>;

    /// Fails unless it shows what it should, and follows the hands and their buttons.
    fn check(game: &mut Playtest) -> Result<()>;

    /// Waits until Monado's compositor shows what it should. Each round must look different, so
    /// that a picture from an earlier one cannot pass.
    #[cfg(target_os = "linux")]
    fn check_on_monado(run: &mut monado::Run, round: u32) -> Result<()>;
}

/// Starts a game under validation, on a simulator that `prepare` has set up.
fn spawn<G: Game>(flags: &str, prepare: impl FnOnce(&Simulator)) -> Result<Playtest> {
    let words = [RHI, "--no-window", "--validate"].into_iter().chain(flags.split_whitespace());
    let (options, own) = xr_launch::parse_arguments("game", words)?;
    let (launch, sim) = xr_launch::connect("game", options)?;
    let sim = sim.context("these flags make no simulator")?;
    prepare(&sim);
    Playtest::spawn(launch, sim, |launch| G::run(launch, own))
}

/// Writes every test of the sweep for a [`Game`].
#[macro_export]
macro_rules! tests {
    ($game:ty) => {
        $crate::tests! { $game:
            simulated::a_lost_session_comes_back_on_the_same_device,
            simulated::it_comes_back_with_a_runtime_that_was_down,
            simulated::a_headset_on_a_gpu_that_does_not_exist_is_taken_once_that_is_mended,
            simulated::with_no_headset_it_says_so_once_and_takes_one_that_comes_late,
            simulated::it_waits_while_the_headset_is_off_and_goes_on_when_it_is_back,
            simulated::a_failed_frame_call_costs_that_frame_alone,
            simulated::it_outlasts_a_hostile_runtime_on_every_preset,
            simulated::it_can_quit_in_every_state,
            simulated::it_ends_cleanly_when_the_runtime_asks_it_to,
            simulated::a_frame_limit_is_reached_although_the_runtime_never_returns,
            #[cfg(target_os = "linux")]
            #[ignore = "needs the lab: cargo xtask test --all"]
            simulated::a_headset_that_comes_back_on_another_gpu_gets_a_device_there,
            #[cfg(target_os = "linux")]
            #[ignore = "needs the lab: cargo xtask test --all"]
            monado::the_picture_is_back_after_each_of_five_restarts,
        }
    };
    ($game:ty: $($(#[$attribute:meta])* $module:ident::$name:ident,)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() -> ::anyhow::Result<()> {
            $crate::$module::$name::<$game>()
        }
    )*};
}
