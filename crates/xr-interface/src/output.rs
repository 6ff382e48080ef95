//! A file that is written without harm to the one that it replaces.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Shared by our crates, and no part of the API.
///
/// While a file with content is at the path, this one grows beside it as `NAME.partial`, and
/// [`finish`](Self::finish) moves it into place. Dropped unfinished, it leaves all as it was.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    /// What was made for it, until it is finished or kept.
    made: Option<PathBuf>,
    replaces: Option<PathBuf>,
}

impl OutputFile {
    /// It fails if `path` may not be written, and changes no existing file.
    pub fn create(path: &Path) -> io::Result<Self> {
        let create_new = |made: PathBuf, replaces| {
            let file = File::create_new(&made)?;
            io::Result::Ok(Self { file, made: Some(made), replaces })
        };
        let file = match OpenOptions::new().write(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return create_new(Self::resolve(path)?, None);
            }
            opened => opened?,
        };
        // An empty file has nothing to lose, nor has a pipe or a device.
        let Some(old) = file.metadata().ok().filter(|old| old.is_file() && old.len() > 0) else {
            return Ok(Self { file, made: None, replaces: None });
        };
        let target = Self::resolve(path)?;
        let mut partial = target.with_added_extension("partial");
        for number in 2.. {
            if partial.symlink_metadata().is_err() {
                break;
            }
            partial = target.with_added_extension(format!("{number}.partial"));
        }
        let output = create_new(partial, Some(target))?;
        // Some file systems have no permissions to set.
        output.file.set_permissions(old.permissions()).ok();
        Ok(output)
    }

    /// Writes a whole file.
    pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(bytes)?;
        file.finish()
    }

    /// The full path that a write to `path` would reach, through every link.
    pub fn resolve(path: &Path) -> io::Result<PathBuf> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let Ok(link) = fs::read_link(&path) else { break };
            path.pop();
            path.push(link);
        }
        path.canonicalize().or_else(|error| match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
            _ => Err(error),
        })
    }

    /// Whether finishing takes the place of an older file.
    pub fn replaces_a_file(&self) -> bool {
        self.replaces.is_some()
    }

    /// Puts the file, which is now whole, in its place.
    pub fn finish(mut self) -> io::Result<()> {
        if let (Some(made), Some(target)) = (&self.made, &self.replaces) {
            // A full disk or a network may tell of a failed write only now.
            self.file.sync_all()?;
            fs::rename(made, target)?;
        }
        self.made = None;
        Ok(())
    }

    /// Keeps what was written, and any older file too. It returns the partial file, if there is one.
    pub fn keep_unfinished(mut self) -> Option<PathBuf> {
        self.made.take().filter(|_| self.replaces.is_some())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        if let Some(made) = &self.made {
            fs::remove_file(made).ok();
        }
    }
}
