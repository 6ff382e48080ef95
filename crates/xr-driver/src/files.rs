//! The files that a run reads and writes, so that no output takes the place of another of them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use parking_lot::Mutex;
use xr_interface::OutputFile;

use crate::BadInput;

#[derive(Default)]
pub(crate) struct Files(Mutex<Vec<Use>>);

#[derive(PartialEq)]
struct Use {
    file: PathBuf,
    /// The flag that names it as an output. `None` for an input.
    written_by: Option<&'static str>,
}

impl Files {
    pub(crate) fn add_input(&self, path: &Path) -> Result<()> {
        if path.is_file() { self.add(path, None) } else { Ok(()) }
    }

    pub(crate) fn add_output(&self, flag: &'static str, path: &Path) -> Result<()> {
        // Any number of outputs may go to a device, and opening a pipe now would end its reader.
        if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Ok(());
        }
        OutputFile::create(path)
            .map_err(|error| BadInput::error(format_args!("{}: {error}", cannot_write(path))))?;
        self.add(path, Some(flag))
    }

    fn add(&self, path: &Path, written_by: Option<&'static str>) -> Result<()> {
        let new = Use { file: OutputFile::resolve(path)?, written_by };
        let mut uses = self.0.lock();
        if uses.contains(&new) {
            return Ok(());
        }
        for known in uses.iter().filter(|known| is_same(&known.file, &new.file)) {
            let clash = match (known.written_by, written_by) {
                (Some(first), Some(second)) => format!("{first} and {second} both name"),
                (Some(flag), None) | (None, Some(flag)) => {
                    format!("{flag} would replace the input")
                }
                (None, None) => continue,
            };
            return Err(BadInput::error(format_args!("{clash} {}", path.display())));
        }
        uses.push(new);
        Ok(())
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    let ignores_case = cfg!(any(windows, target_os = "macos", target_os = "android"));
    one == other || (ignores_case && one.as_os_str().eq_ignore_ascii_case(other))
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
