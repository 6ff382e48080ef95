//! Serves one client at a time, on a Unix socket that only its owner can open.

use std::fs::{self, Permissions};
use std::io::{self, BufReader, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use xr_sim::Simulator;

use super::controller::Controller;
use super::lines::Lines;
use super::resident;
use crate::{Result, logger};

/// How long the program is held for a client that has not come, or does not read its answers.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn start(sim: &Simulator, path: &Path) -> Result<()> {
    let listener = bind(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let (sim, before_first) = (sim.clone(), Controller::new(sim));
    resident::spawn(move || {
        let (sender, clients) = mpsc::sync_channel(0);
        thread::spawn(move || {
            listener.incoming().map_while(io::Result::ok).try_for_each(|it| sender.send(it))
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

/// The socket gets its mode inside a private folder, so that nobody can connect before that.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let is_socket = path.symlink_metadata().is_ok_and(|it| it.file_type().is_socket());
    let is_refused = |error: io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
    if is_socket && UnixStream::connect(path).is_err_and(is_refused) {
        fs::remove_file(path)?;
    }
    let folder = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(path.parent().unwrap_or(path))?;
    let hidden = folder.path().join("s");
    let listener = UnixListener::bind(&hidden)?;
    fs::set_permissions(&hidden, Permissions::from_mode(0o600))?;
    fs::hard_link(hidden, path)?;
    Ok(listener)
}

fn serve(controller: Controller, client: &UnixStream) {
    let converse = |mut client: &UnixStream| {
        client.set_write_timeout(Some(PATIENCE))?;
        let mut lines = Lines::new(BufReader::new(client));
        while let Some(line) = lines.read()? {
            // The standard library sends with MSG_NOSIGNAL, so a closed socket raises no SIGPIPE.
            client.write_all(format!("{}\n", controller.answer(line)).as_bytes())?;
        }
        io::Result::Ok(())
    };
    if let Err(error) = converse(client) {
        logger::report(format_args!("the socket's client is gone: {error}"));
    }
}
