//! What is slow to make, kept in the user's cache folder.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::shell::setting;

pub(crate) const CACHE: Cache = Cache("cargo-xr");

/// A folder in the user's cache. All of it can be deleted, and is made again on demand.
pub struct Cache(pub &'static str);

impl Cache {
    fn folder(&self) -> Result<PathBuf> {
        let cache = match setting("XDG_CACHE_HOME") {
            Some(folder) => PathBuf::from(folder),
            None => std::env::home_dir().context("there is no home folder")?.join(".cache"),
        };
        let folder = std::path::absolute(cache.join(self.0))?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }

    /// The folder that `make` creates from `recipe`. Another recipe gives another folder, an
    /// interrupted attempt is never taken for a finished one, and concurrent callers share one attempt.
    pub fn get(
        &self,
        name: &str,
        recipe: impl Hash,
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        recipe.hash(&mut hasher);
        let folder = self.folder()?.join(format!("{name}-{:08x}", hasher.finish() as u32));
        let lock = File::create(folder.with_extension("lock"))?;
        lock.lock()?;
        if !folder.exists() {
            let partial = folder.with_extension("partial");
            // What root has left there is for `make` to remove.
            fs::remove_dir_all(&partial).ok();
            make(&partial)?;
            fs::rename(&partial, &folder)?;
        }
        Ok(folder)
    }
}
