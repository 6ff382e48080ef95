//! Apps on the simulator, judged by what its runtime is given. An app takes seconds to compile its
//! shaders, so each test asks several things of one.

mod input;
mod losses;
mod mixed_reality;
mod pictures;
mod support;
