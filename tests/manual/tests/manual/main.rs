//! The manual says what is true: its code compiles, its links lead somewhere and its files open.

#![deny(unused_macros)]

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));

mod compiled;
mod components;
mod first_game;
mod formats;
mod links;
mod loops;
mod no_gpu;
mod openxr_crate;
mod paddle;
mod pages;
mod wgpu;
