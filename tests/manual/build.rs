//! Turns each block of Rust in the manual into a macro, named after its page and heading.
//!
//! The pages so need no hidden lines, which a git host would show: the tests supply what surrounds
//! each block. A block that no test uses is an unused macro, and fails the build.

use std::{collections::HashMap, env, fs, io, path::PathBuf};

#[path = "tests/manual/pages.rs"]
mod pages;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../README.md");
    println!("cargo::rerun-if-changed=../../docs");
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let mut macros = String::new();
    let mut seen = HashMap::new();
    for page in pages::all()? {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        for (heading, code) in pages::blocks(&fs::read_to_string(&page)?, "rust") {
            let mut name = format!("{stem}_{heading}").replace('-', "_");
            let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                name += &format!("_{count}");
            }
            let file = output.join(format!("{name}.rs"));
            // `include!` takes items or one expression.
            fs::write(
                &file,
                if code.contains("#[test]") { code } else { format!("{{\n{code}}}") },
            )?;
            macros += &format!("macro_rules! {name} {{ () => {{ include!{{ {file:?} }} }} }}\n");
        }
    }
    fs::write(output.join("blocks.rs"), macros)
}
