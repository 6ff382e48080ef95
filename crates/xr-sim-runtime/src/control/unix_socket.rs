//! A Unix socket that only its owner can open.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

/// The standard library sends with MSG_NOSIGNAL, so a closed socket raises no SIGPIPE.
pub(super) type Client = UnixStream;

pub(super) fn listen(path: &Path) -> io::Result<impl FnMut() -> io::Result<Client> + Send + use<>> {
    let listener = bind(path)?;
    Ok(move || {
        let (client, _) = listener.accept()?;
        client.set_write_timeout(Some(super::socket::PATIENCE))?;
        Ok(client)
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
