//! Imports run one way, so that a module can be read and changed knowing only those before it.

use std::{collections::BTreeSet, fs, path::Path};

/// A module may import from those in earlier rows.
const ORDER: &[&[&str]] = &[
    &["convert"],
    &["raw"],
    &["bindings", "graphics", "runtime"],
    &["hooks"],
    &["extensions", "owners"],
    &["environment_depth", "input", "swapchain"],
    &["composition", "space"],
    &["session"],
    &["device"],
    &["instance"],
    &["factory"],
];

fn row(module: &str) -> usize {
    let row = ORDER.iter().position(|row| row.contains(&module));
    row.unwrap_or_else(|| panic!("{module} has no place in the order"))
}

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The first name of each path that starts with `prefix`, through one level of braces.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let word =
        |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        names.extend(word(rest));
        let mut depth = 0;
        for (index, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, '{' | ',') => names.extend(word(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_module_imports_only_from_those_before_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = source(&folder.join("lib.rs"));
    let exports = |module: &&&str| names_after(&format!("pub use {module}::"), &root);
    let mut imports = BTreeSet::new();
    for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let code: String =
            source(&path).lines().filter(|line| !line.trim().starts_with("//")).collect();
        for name in names_after("crate::", &code) {
            let exporter = ORDER.iter().copied().flatten().find(|it| exports(it).contains(&name));
            imports.insert((module.clone(), exporter.map_or(name, |it| it).to_owned()));
        }
    }
    assert!(imports.contains(&("factory".into(), "hooks".into())), "no imports were found");
    imports.retain(|(from, to)| from != to && row(from) <= row(to));
    assert_eq!(imports, BTreeSet::new());
}
