//! A cube for each XR space.

fn main() {}
