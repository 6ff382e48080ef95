//! What Mesa's driver for Adreno makes of a frame.
#![cfg(target_os = "linux")]

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn only_the_resolved_colour_and_submitted_depth_leave_the_tiles() -> anyhow::Result<()> {
    for (depth, is_submitted) in [("off", false), ("on", true)] {
        let run = xr_lab::adreno::run(env!("CARGO_BIN_EXE_cubes"), &["--depth", depth])?;
        assert_eq!(run.report["late_pipelines"], 0);
        assert_eq!(run.output.contains("subsampled images"), !is_submitted);
        run.ensure_eyes_stay_in_tiles(is_submitted)?;
    }
    Ok(())
}
