//! Set-up, the test lab, packaging and benchmarks.

fn main() {}
