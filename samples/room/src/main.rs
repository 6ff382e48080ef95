//! The program for a PC. On a standalone headset, lib.rs is the app.

xr_launch::main!("room", room::run);
