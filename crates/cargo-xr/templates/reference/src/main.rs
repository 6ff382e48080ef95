//! The program for a PC. On a standalone headset, lib.rs is the app.

xr_launch::main!("my-game", my_game::run);
