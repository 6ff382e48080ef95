//! How large a model may be. A small file can describe a vast one, so each is checked before
//! anything is allocated for it.

use std::cell::Cell;

use crate::error::{Result, bail};

const MIB: u64 = 1 << 20;

/// An amount that loading uses up.
pub(crate) struct Allowance {
    left: Cell<u64>,
    limit: &'static str,
}

impl Allowance {
    fn new(amount: u64, limit: &'static str) -> Self {
        Self { left: Cell::new(amount), limit }
    }

    pub(crate) fn spend(&self, amount: u64) -> Result<()> {
        let Some(left) = self.left.get().checked_sub(amount) else {
            bail!(TooLarge, "a model may have at most {}", self.limit);
        };
        self.left.set(left);
        Ok(())
    }

    /// Spends the bytes of `count` values.
    pub(crate) fn spend_on<T>(&self, count: usize) -> Result<()> {
        self.spend((count as u64).saturating_mul(size_of::<T>() as u64))
    }
}

pub(crate) struct Limits {
    pub(crate) file_bytes: Allowance,
    pub(crate) json_values: Allowance,
    pub(crate) decoded_bytes: Allowance,
    pub(crate) parts: Allowance,
    pub(crate) drawn_vertices: Allowance,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: Allowance::new(256 * MIB, "256 MiB of files"),
            json_values: Allowance::new(2_000_000, "2,000,000 JSON values"),
            decoded_bytes: Allowance::new(1024 * MIB, "1 GiB of decoded geometry and pictures"),
            parts: Allowance::new(100_000, "100,000 placed primitives"),
            drawn_vertices: Allowance::new(30_000_000, "30,000,000 drawn vertices"),
        }
    }
}
