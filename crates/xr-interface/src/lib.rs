//! The interface between an engine and its XR subsystem.
