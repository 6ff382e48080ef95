//! What Mesa's driver for Adreno makes of the mobile pipeline.
#![cfg(target_os = "linux")]

use anyhow::Result;
use xr_lab::adreno;

const PROGRAM: &str = env!("CARGO_BIN_EXE_showcase");

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn its_shaders_are_short_and_all_compiled_at_once_and_the_eyes_stay_in_tiles() -> Result<()> {
    let run = adreno::run(PROGRAM, &[])?;
    let (plain, sky) = (run.shader(r#"forward [("FEATURES", 0.0)]"#)?, run.shader("sky")?);
    assert!(plain.instructions <= 350 && plain.waves >= 8, "{plain:?}");
    assert!(sky.instructions <= 150, "{sky:?}");
    assert_eq!(run.report["late_pipelines"], 0);
    run.ensure_eyes_stay_in_tiles(false)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_pipeline_cache_spares_the_compiler_and_a_bad_one_does_no_harm() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("cache");
    let compiles = || {
        let run = adreno::run(PROGRAM, &["--pipeline-cache", &file.to_string_lossy()])?;
        anyhow::Ok(run.shader("sky").is_ok())
    };
    assert_eq!([compiles()?, compiles()?], [true, false]);

    let mut damaged = std::fs::read(&file)?;
    damaged[5000] ^= 1;
    std::fs::write(&file, &damaged)?;
    assert!(compiles()? && std::fs::read(&file)? != damaged);

    std::fs::write(&file, "the user's own")?;
    assert!(compiles()?);
    assert_eq!(std::fs::read_to_string(&file)?, "the user's own");
    Ok(())
}
