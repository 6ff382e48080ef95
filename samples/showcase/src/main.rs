//! The XR render pipeline on a full scene.

fn main() {}
