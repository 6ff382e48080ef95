//! `cargo xr new`: a copy of a template, with the game's name and the place of our crates filled in.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::announce;

/// Each file under `templates/`, and its content.
const TEMPLATES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));
/// Cargo would leave a folder with a Cargo.toml out of our package.
const MANIFEST: &str = "Cargo.toml.in";

/// What a template calls its package and its library, and where it wants one of our crates.
const PACKAGE: &str = "my-game";
const LIBRARY: &str = "my_game";
const SOURCE: &str = "SOURCE";

/// Rust's keywords and own crates, cargo's folders, and Windows's devices.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield alloc core proc_macro std test build deps examples incremental aux con nul \
    prn com1 com2 com3 com4 com5 com6 com7 com8 com9 lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9";

/// The flags of `cargo xr new`.
#[derive(clap::Args)]
pub struct Options {
    /// The name of the game's package, and of the folder to make
    name: String,
    /// What draws the game
    #[arg(long, value_enum, default_value = "reference")]
    engine: Engine,
    /// Where the XR crates are: their repository's git URL, or the folder of a checkout
    #[arg(long, value_name = "URL|PATH")]
    source: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// Our renderer, with models, layers and things to pick up
    Reference,
    /// A renderer of the game's own, on wgpu
    Wgpu,
    /// Bevy 0.20
    Bevy,
}

enum Source<'a> {
    Git(&'a str),
    Checkout(PathBuf),
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Result<Self> {
        if text.contains("://") {
            return Ok(Self::Git(text));
        }
        let checkout = Path::new(text);
        ensure!(
            checkout.join("crates/xr-interface/Cargo.toml").is_file(),
            "--source {text} is neither a checkout of the XR crates (it has no crates/xr-interface) \
             nor a git URL, which starts with https://, ssh:// or file://"
        );
        // On Windows a canonical path has a form that many tools refuse.
        let full =
            if cfg!(windows) { std::path::absolute(checkout) } else { checkout.canonicalize() };
        Ok(Self::Checkout(full?))
    }

    /// The key and value that give `package` in a dependency's table.
    fn entry(&self, package: &str) -> Result<String> {
        Ok(match self {
            Self::Git(url) => format!("git = {}", toml::Value::from(*url)),
            Self::Checkout(root) => {
                let folder = folder_of(root, package);
                ensure!(folder.is_dir(), "{} has no {package}: update it", root.display());
                format!("path = {}", toml::Value::try_from(folder)?)
            }
        })
    }

    fn has(&self, package: &str) -> bool {
        matches!(self, Self::Checkout(root) if folder_of(root, package).exists())
    }
}

fn folder_of(checkout: &Path, package: &str) -> PathBuf {
    checkout.join(if package == "xr-bevy" { "bevy" } else { "crates" }).join(package)
}

/// Writes the game. It writes nothing unless all of it can be made.
pub fn run(options: &Options) -> Result<()> {
    let name = &options.name;
    check_name(name)?;
    let source = Source::new(&options.source)?;
    ensure!(!source.has(name), "one of the XR crates is called {name}: choose another name");
    let files = files(name, options.engine, &source)?;

    let folder = Path::new(name);
    let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    let is_free = is_empty || folder.symlink_metadata().is_err();
    ensure!(is_free, "{name} already exists here: choose another name, or move it away");
    for (file, content) in files {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(&content))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    announce(format!(
        "made {name}. In its folder:
  cargo run                    plays it on a simulated headset
  cargo run -- -xr=openxr      plays it on a PC headset
  cargo test                   tests it
  cargo xr apk --install       starts it on a standalone headset"
    ));
    Ok(())
}

fn check_name(name: &str) -> Result<()> {
    let is_allowed = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_');
    let starts_well = name.starts_with(|letter: char| letter.is_ascii_lowercase());
    ensure!(
        starts_well && name.chars().all(is_allowed) && name.len() <= 64,
        "{name:?} cannot name a package: start with a letter, and use up to 64 of a-z, 0-9, - and _, \
         as in {PACKAGE}. The name that players see is `label` in its Cargo.toml"
    );
    let library = name.replace('-', "_");
    let is_reserved = RESERVED.split(' ').any(|word| word == library);
    ensure!(!is_reserved, "Rust, cargo or Windows reserves the name {name}: choose another");
    Ok(())
}

fn files(name: &str, engine: Engine, source: &Source) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let prefix = match engine {
        Engine::Reference => "reference/",
        Engine::Wgpu => "wgpu/",
        Engine::Bevy => "bevy/",
    };
    let mut files = vec![(".gitignore", include_bytes!("../templates/gitignore").to_vec())];
    for &(file, content) in TEMPLATES {
        let Some(file) = file.strip_prefix(prefix) else { continue };
        files.push(match str::from_utf8(content) {
            Ok(text) if file == MANIFEST => ("Cargo.toml", manifest(text, name, source)?.into()),
            Ok(text) => (file, rename(text, name).into()),
            Err(_) => (file, content.to_vec()),
        });
    }
    Ok(files)
}

/// In one pass, since the name may itself hold one of the template's.
fn rename(text: &str, name: &str) -> String {
    let library = name.replace('-', "_");
    text.split(PACKAGE).map(|part| part.replace(LIBRARY, &library)).collect::<Vec<_>>().join(name)
}

fn manifest(template: &str, name: &str, source: &Source) -> Result<String> {
    let mut text = String::new();
    for line in rename(template, name).lines() {
        text += &match line.split_once(" = ") {
            Some((package, rest)) if rest.contains(SOURCE) => {
                line.replacen(SOURCE, &source.entry(package)?, 1)
            }
            _ => line.to_owned(),
        };
        text.push('\n');
    }
    text += "\n# The game builds by itself, also inside another workspace's folder.\n[workspace]\n";

    let parsed: toml::Table = text.parse()?;
    let tables = ["dependencies", "dev-dependencies"].map(|key| parsed.get(key)?.as_table());
    let mut used = tables.into_iter().flatten().flat_map(toml::Table::keys);
    let clash = used.any(|package| package.replace('-', "_") == name.replace('-', "_"));
    ensure!(!clash, "the game depends on a crate called {name}: choose another name");
    Ok(text)
}
