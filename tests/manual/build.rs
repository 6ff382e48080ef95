//! Turns each block of Rust in the manual into a macro, named after its page and heading.
//!
//! The pages so need no hidden lines, which a git host would show: the tests supply what surrounds
//! each block. A block that no test uses is an unused macro, and fails the build.

use std::{collections::HashMap, env, fs, io, path::PathBuf};

#[path = "tests/manual/pages.rs"]
mod pages;

/// The crates whose first page has a frame loop, which is run as well as compiled.
const CRATES_WITH_LOOPS: [&str; 2] = ["xr-driver", "xr-interface"];

/// A crate's first page as its reader sees it, under the heading "page".
fn crate_page(source: &str) -> String {
    let lines = source.lines().filter_map(|line| line.strip_prefix("//! "));
    let shown = lines.filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    format!("# page\n{}", shown.replace("```no_run", "```rust"))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../README.md");
    println!("cargo::rerun-if-changed=../../docs");
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let mut macros = String::new();
    let mut seen = HashMap::new();
    let mut texts = Vec::new();
    for page in pages::all()? {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        // That page's code is compiled by xr-bevy's doctests.
        if stem != "bevy" {
            texts.push((stem, fs::read_to_string(&page)?));
        }
    }
    for name in CRATES_WITH_LOOPS {
        let source = pages::root().join("crates").join(name).join("src/lib.rs");
        println!("cargo::rerun-if-changed={}", source.display());
        texts.push((name.to_owned(), crate_page(&fs::read_to_string(source)?)));
    }
    for (stem, text) in texts {
        for (heading, code) in pages::blocks(&text, "rust") {
            let mut name = format!("{stem}_{heading}").replace('-', "_");
            let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                name += &format!("_{count}");
            }
            let file = output.join(format!("{name}.rs"));
            // `include!` takes items or one expression.
            let is_items = code.contains("#[test]") || code.contains("main!(");
            fs::write(&file, if is_items { code } else { format!("{{\n{code}}}") })?;
            macros += &format!("macro_rules! {name} {{ () => {{ include!{{ {file:?} }} }} }}\n");
        }
    }
    fs::write(output.join("blocks.rs"), macros)
}
