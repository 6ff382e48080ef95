//! Plain data that says what to make. Each has a `new` for what it needs and a setter for the rest.

/// Gives a descriptor a chainable setter for each listed field.
macro_rules! setters {
    ($($field:ident: $type:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

mod device;
mod pass;
mod pipeline;
mod resource;

pub use {device::*, pass::*, pipeline::*, resource::*};
