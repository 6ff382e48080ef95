use super::{ImageUse, Plan};
use crate::Scope;
use std::fmt;

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stage in &self.stages {
            let scope = if stage.scope == Scope::Frame { "frame" } else { "view" };
            write!(formatter, "{scope}: {}", stage.name)?;
            for &ImageUse { image, clear, continued } in stage.color.iter().chain(&stage.depth) {
                let load = if clear { "clear" } else { "load" };
                let store = match (self.images[image].is_depth(), stage.multisampled) {
                    _ if continued => "store",
                    (false, true) => "resolve",
                    (true, _) if !self.is_sampled(image) => "discard",
                    _ => "store",
                };
                write!(formatter, " | {}: {load}, {store}", self.images[image].name)?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}
