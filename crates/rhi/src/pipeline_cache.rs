//! The driver's pipeline cache, in a file. Drivers have crashed on data that was damaged or was
//! another version's, so they get only what has their identity and its checksum.

use crate::{Device, Error, Result};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};
use xr_interface::OutputFile;

/// Then the CRC-32 of the rest, the driver's identity, and its data.
const MAGIC: &[u8] = b"rhi pipeline cache 1\n";
const SIZE_LIMIT: u64 = 256 << 20;

fn wrap(identity: &[u8], data: &[u8]) -> Vec<u8> {
    let rest = [identity, data].concat();
    [MAGIC, &crc32fast::hash(&rest).to_le_bytes(), &rest].concat()
}

fn unwrap<'a>(identity: &[u8], file: &'a [u8]) -> Option<&'a [u8]> {
    let (checksum, rest) = file.strip_prefix(MAGIC)?.split_first_chunk()?;
    rest.strip_prefix(identity).filter(|_| crc32fast::hash(rest).to_le_bytes() == *checksum)
}

/// Up to `most` bytes. A file that is not there is empty, and one that is no cache is an error.
fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let failed = |why: &dyn std::fmt::Display| Error::Invalid(format!("{}: {why}", path.display()));
    match File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed(&error)),
        _ if bytes.iter().zip(MAGIC).all(|(a, b)| a == b) => Ok(bytes),
        _ => Err(failed(&"it is not a pipeline cache")),
    }
}

impl Device {
    /// Lets later pipelines take what [`save_pipeline_cache`](Self::save_pipeline_cache) wrote, and
    /// returns whether there was any. A cache that is damaged or another driver's is passed over.
    /// Direct3D 12 leaves caching to the driver.
    ///
    /// The checks find accidents and not forgeries, and the driver trusts the rest. So trust the file
    /// as you do the program's own code, and load none that was downloaded.
    pub fn load_pipeline_cache(&self, path: &Path) -> Result<bool> {
        let Some(cache) = self.0.raw.pipeline_cache() else { return Ok(false) };
        let file = read(path, SIZE_LIMIT)?;
        let Some(data) = unwrap(&cache.identity(), &file) else { return Ok(false) };
        self.attempt(|| cache.replace(data)).map(|()| true)
    }

    /// Writes what the driver has compiled. It replaces no file but a pipeline cache.
    pub fn save_pipeline_cache(&self, path: &Path) -> Result<()> {
        let Some(cache) = self.0.raw.pipeline_cache() else { return Ok(()) };
        read(path, MAGIC.len() as u64)?;
        let file = wrap(&cache.identity(), &self.attempt(|| cache.data())?);
        OutputFile::save(path, &file)
            .map_err(|error| Error::Failed(format!("cannot write {}: {error}", path.display())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_changed_cut_or_foreign_file_reaches_the_driver() {
        let file = wrap(b"driver", b"its data");
        assert_eq!(unwrap(b"driver", &file), Some(&b"its data"[..]));
        assert_eq!(unwrap(b"Driver", &file), None);
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 4;
            assert_eq!([&changed[..], &file[..at]].map(|it| unwrap(b"driver", it)), [None; 2]);
        }
    }
}
