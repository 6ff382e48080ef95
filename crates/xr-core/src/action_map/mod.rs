//! Action maps: their TOML form, and the rules that every map must meet.

mod document;
mod rules;
#[cfg(test)]
mod tests;
mod writer;

use std::{fs::File, io::Read, path::Path};
use xr_interface::{ActionMap, Error, Result, ResultCode};

const MAX_FILE_BYTES: u64 = 1 << 20;
const TOO_LARGE: &str = "an action map may be at most 1 MiB, and this is larger";

/// Reads an action map from a TOML file of up to 1 MiB.
///
/// A mistake gives [`ResultCode::BadFile`] with the file, the line and what would be right. Binding
/// paths and profiles are judged later, when the runtime is known: a bad one costs only itself.
pub fn read_action_map(path: &Path) -> Result<ActionMap> {
    let file = path.display().to_string();
    let bad_file = |cause: String| Error::new(ResultCode::BadFile, format!("{file}: {cause}"));

    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|opened| opened.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| bad_file(format!("cannot read the action map: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(bad_file(TOO_LARGE.into()));
    }
    let text = String::from_utf8(bytes)
        .map_err(|error| bad_file(format!("an action map must be saved as UTF-8: {error}")))?;
    document::parse(&file, &text)
}

/// Reads an action map from the text of such a file. Errors and warnings name it as `origin`.
pub fn parse_action_map(text: &str, origin: &str) -> Result<ActionMap> {
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::new(ResultCode::BadFile, format!("{origin}: {TOO_LARGE}")));
    }
    document::parse(origin, text)
}

/// The text of a file that reads back as an [equivalent](ActionMap::is_equivalent) map.
///
/// A map that breaks a rule, or would be too large to read, gives [`ResultCode::InvalidArgument`].
pub fn write_action_map(map: &ActionMap) -> Result<String> {
    validate(map)?;
    let text = toml::to_string_pretty(&writer::document(map))
        .map_err(|error| Error::invalid_argument(error.to_string()))?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::invalid_argument(TOO_LARGE));
    }
    Ok(text)
}

/// Checks a map that was made in code.
pub(crate) fn validate(map: &ActionMap) -> Result<()> {
    rules::check(map).map_err(|mistake| Error::invalid_argument(mistake.cause))
}

/// The candidate that takes the fewest edits to reach from `wrong`.
fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The search is quadratic, and no legal name is longer than this.
    let wrong: String = wrong.to_lowercase().chars().take(127).collect();
    candidates.into_iter().min_by_key(|candidate| strsim::osa_distance(&wrong, candidate))
}
