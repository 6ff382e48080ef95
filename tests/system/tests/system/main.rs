//! The whole subsystem, driven through its interface on the simulator.

mod lifecycle;
