//! The unedited template survives all that cubes does.

game_sweep::template_tests! {
    stand = [0.0, 1.25, -0.5];
    type Flags = xr_launch::NoFlags;
    const FIRST_SEED: u64 = 300;
    const PROGRAM: &str = env!("CARGO_BIN_EXE_template-wgpu");
}
