//! The game on a desktop.

xr_launch::main!("my-game", my_game::run);
