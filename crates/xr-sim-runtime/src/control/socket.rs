//! Serves one client at a time, on a local socket that only its owner can open.

use std::io::{self, BufReader, Write};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use xr_sim::Simulator;

use super::controller::Controller;
use super::lines::Lines;
use super::listener::{Client, listen};
use crate::{Result, logger, resident};

/// How long the program is held for a client that has not come, or does not read its answers.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn start(sim: &Simulator, path: &Path) -> Result<()> {
    let mut accept = listen(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let (sim, before_first) = (sim.clone(), Controller::new(sim));
    resident::spawn("xr-sim control", move || {
        let (sender, clients) = mpsc::sync_channel(0);
        thread::spawn(move || {
            std::iter::from_fn(|| accept().ok()).try_for_each(|it| sender.send(it))
        });
        match clients.recv_timeout(PATIENCE) {
            Ok(client) => serve(before_first, &client),
            Err(_) => {
                logger::report("no client has come to the socket, so the program runs by itself");
                drop(before_first);
            }
        }
        for client in clients {
            serve(Controller::new(&sim), &client);
        }
    })
}

fn serve(controller: Controller, client: &Client) {
    let converse = |mut client: &Client| {
        let mut lines = Lines::new(BufReader::new(client));
        while let Some(line) = lines.read()? {
            client.write_all(format!("{}\n", controller.answer(line)).as_bytes())?;
        }
        io::Result::Ok(())
    };
    if let Err(error) = converse(client) {
        logger::report(format_args!("the socket's client is gone: {error}"));
    }
}
