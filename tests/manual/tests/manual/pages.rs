//! Reading the manual's Markdown.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn all() -> io::Result<Vec<PathBuf>> {
    let mut pages = vec![root().join("README.md")];
    for entry in fs::read_dir(root().join("docs"))? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    Ok(pages)
}

/// The name by which a link finds this line, if it is a heading.
pub(crate) fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
    let words = title.to_lowercase().replace(' ', "-");
    Some(words.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect())
}

/// A page's code blocks in one language, each after the anchor of its heading.
pub(crate) fn blocks(page: &str, language: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    let mut heading = String::new();
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        if let Some(tag) = line.strip_prefix("```") {
            let code = lines.by_ref().take_while(|&line| line != "```");
            let code = code.flat_map(|line| [line, "\n"]).collect();
            if tag.starts_with(language) {
                blocks.push((heading.clone(), code));
            }
        } else if let Some(anchor) = anchor(line) {
            heading = anchor;
        }
    }
    blocks
}
