//! Reads a header and then commands, one to a line.

use std::io::{self, BufRead, Read};

use serde::Deserialize;

use super::command::Command;

const VERSION: u64 = 1;
const MAX_LINE: u64 = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    version: u64,
}

pub(super) struct Line {
    pub number: u64,
    /// `None` for the header.
    pub command: Result<Option<Command>, String>,
}

pub(super) struct Lines<R> {
    input: R,
    number: u64,
    has_header: bool,
    is_in_long_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, number: 0, has_header: false, is_in_long_line: false }
    }

    /// The next line that is not blank.
    pub(super) fn read(&mut self) -> io::Result<Option<Line>> {
        // Only now, so that a line with no end is refused too.
        if std::mem::take(&mut self.is_in_long_line) {
            self.input.skip_until(b'\n')?;
        }
        loop {
            let mut bytes = Vec::new();
            if self.input.by_ref().take(MAX_LINE + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            self.is_in_long_line = bytes.len() as u64 > MAX_LINE && !bytes.ends_with(b"\n");
            let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_end();
            let command = match text {
                _ if self.is_in_long_line => Err("a line may have up to 64 KiB".to_owned()),
                [] => continue,
                _ if self.has_header => serde_json::from_slice(text).map(Some).map_err(describe),
                _ => self.accept_header(text).map(|()| None),
            };
            return Ok(Some(Line { number: self.number, command }));
        }
    }

    fn accept_header(&mut self, text: &[u8]) -> Result<(), String> {
        match serde_json::from_slice(text) {
            Ok(Header { version: VERSION }) => self.has_header = true,
            Ok(Header { version }) => {
                return Err(format!("this simulator speaks version {VERSION}, and not {version}"));
            }
            Err(_) => return Err(format!(r#"the first line must be {{"version":{VERSION}}}"#)),
        }
        Ok(())
    }
}

/// The parser sees one line at a time, so its line number is always 1.
fn describe(error: serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column", " at column")
}
