//! The XR system: backend selection, lifecycle, recovery, frame order and action maps.
