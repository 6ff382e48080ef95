//! The unedited template survives all that cubes does.

game_sweep::template_tests! {
    stand = [0.0, 1.2, -0.6];
    type Flags = xr_launch::NoFlags;
    const FIRST_SEED: u64 = 500;
    const MOST_SEEDS: usize = 3;
    const PROGRAM: &str = env!("CARGO_BIN_EXE_template-bevy");
}
