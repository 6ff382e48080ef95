//! Test equipment: Monado, a virtual display and picture checks.
