//! Lists the files under `templates/`, for `cargo xr new` to embed.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn list(folder: &Path, prefix: &str, rows: &mut String) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            list(&entry.path(), &format!("{name}/"), rows)?;
        } else {
            let file = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", {name:?})"#);
            writeln!(rows, "({name:?}, include_bytes!({file})),").map_err(io::Error::other)?;
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=templates");
    let mut rows = String::new();
    list(Path::new("templates"), "", &mut rows)?;
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("templates.rs"), format!("&[\n{rows}]"))
}
