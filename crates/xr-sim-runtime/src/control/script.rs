//! Plays a file of commands.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use serde_json::{Value, json};
use xr_sim::Simulator;

use super::command::Command;
use super::controller::Controller;
use super::lines::{Line, Lines};
use crate::{Result, logger, resident};

const MAX_SIZE: u64 = 16 << 20;

struct Player {
    controller: Controller,
    answers: Option<File>,
}

impl Player {
    fn write(&mut self, answer: &Value) {
        match &mut self.answers {
            Some(file) => {
                if let Err(error) = file.write_all(format!("{answer}\n").as_bytes()) {
                    logger::report(format_args!("XR_SIM_ANSWERS: {error}"));
                }
            }
            None if answer["ok"].is_null() && answer["error"].is_null() => {}
            None => logger::report(answer),
        }
    }

    /// Returns whether the line succeeded.
    fn play(&mut self, line: Line) -> bool {
        let answer = self.controller.answer(line);
        self.write(&answer);
        answer["error"].is_null()
    }
}

/// A mistake in any line is found before the first is played. The lines before the first that takes
/// time are played at once, so that they are in place for the program's first call.
pub(crate) fn start(sim: &Simulator, file: &Path, answers: Option<File>) -> Result<()> {
    let mut lines = read(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let mut player = Player { controller: Controller::new(sim), answers };
    let is_at_once = |line: &mut Line| !line.command.iter().flatten().any(Command::takes_time);
    while let Some(line) = lines.pop_front_if(is_at_once) {
        let number = line.number;
        if !player.play(line) {
            return Err(format!("{}: line {number} failed", file.display()).into());
        }
    }
    resident::spawn("xr-sim control", move || {
        if lines.into_iter().all(|line| player.play(line)) {
            player.write(&json!({ "end": true }));
        } else {
            player.controller.0.request_exit();
        }
    })
}

fn read(file: &Path) -> Result<VecDeque<Line>> {
    let file = File::open(file)?;
    if file.metadata()?.len() > MAX_SIZE {
        return Err("a script may have up to 16 MiB".into());
    }
    let mut reader = Lines::new(BufReader::new(file.take(MAX_SIZE)));
    let mut lines = VecDeque::new();
    while let Some(line) = reader.read()? {
        if let Err(error) = &line.command {
            return Err(format!("line {}: {error}", line.number).into());
        }
        lines.push_back(line);
    }
    if lines.is_empty() {
        return Err("the script is empty".into());
    }
    Ok(lines)
}
