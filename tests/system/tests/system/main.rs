//! The whole subsystem, driven through its interface on the simulator.

mod conformance;
mod display;
mod features;
mod frames;
mod hangs;
mod images;
mod input;
mod interleaving;
mod latching;
mod layers;
mod lifecycle;
mod locks;
mod oddities;
mod poses;
mod recovery;
mod refusals;
mod repeats;
mod replay;
mod spaces;
mod start_up;
mod support;
mod sweep;
mod threads;
mod times;
