//! The simulator for users of the `openxr` crate.

use crate::{Simulator, XrResult};

impl Simulator {
    /// This simulator for the `openxr` crate, in place of `Entry::load`. Keep the simulator for as
    /// long as instances are to be created through it. It needs the feature `openxr`.
    pub fn openxr_entry(&self) -> Result<openxr::Entry, XrResult> {
        // SAFETY: the entry point is a static function, and implements the specification.
        unsafe { openxr::Entry::from_get_instance_proc_addr(self.entry_point(), &()) }
    }
}
