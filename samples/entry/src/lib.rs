//! The entry point of the samples.
