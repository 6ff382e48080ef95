//! Control from outside the process, by lines of JSON from a script or a socket.

mod answers;
mod command;
mod controller;
mod lines;
mod resident;
pub(crate) mod script;
#[cfg(unix)]
pub(crate) mod socket;
