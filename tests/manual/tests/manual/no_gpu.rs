//! The test that docs/testing.md shows for a machine with no GPU.

testing_with_no_gpu!();
