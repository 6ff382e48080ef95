//! Control from outside the process, by lines of JSON from a script or a socket.

mod answers;
mod command;
mod controller;
mod lines;
#[cfg_attr(unix, path = "unix_socket.rs")]
#[cfg_attr(windows, path = "named_pipe.rs")]
mod listener;
pub(crate) mod script;
pub(crate) mod socket;
