//! Tests of the whole subsystem on the simulator and on Monado.
