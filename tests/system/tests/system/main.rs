//! The whole subsystem, driven through its interface on the simulator.

mod conformance;
mod first_test;
mod lifecycle;
mod replay;
