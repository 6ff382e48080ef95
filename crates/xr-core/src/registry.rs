use crate::backend::Factory;
use std::{ffi::OsStr, fmt, sync::Arc};
use xr_interface::{Error, GraphicsApi, Result, ResultCode};

/// The backends that a program was built with.
#[derive(Clone, Default)]
pub struct Registry {
    factories: Vec<Arc<dyn Factory>>,
}

impl Registry {
    /// Adds a backend. Of two with the same name and graphics API, the later is used.
    pub fn register(&mut self, factory: impl Factory) {
        self.factories.push(Arc::new(factory));
    }

    /// The backends that `-xr=name` means: one for each graphics API.
    pub(crate) fn named(mut self, name: &str) -> Result<Self> {
        let mut known: Vec<_> =
            self.factories.iter().map(|f| format!("-xr={}", f.name())).collect();
        self.factories.retain(|factory| factory.name().eq_ignore_ascii_case(name));
        if self.factories.is_empty() {
            known.sort();
            known.dedup();
            known.push("-xr=none".into());
            return Err(Error::invalid_argument(format!(
                "there is no XR backend called {name:?}; use one of {}",
                known.join(", ")
            )));
        }
        Ok(self)
    }

    pub(crate) fn for_api(&self, api: GraphicsApi) -> Result<Arc<dyn Factory>> {
        let found = self.factories.iter().rfind(|factory| factory.graphics_api() == api);
        found.cloned().ok_or_else(|| {
            let offered: Vec<_> =
                self.factories.iter().map(|f| f.graphics_api().to_string()).collect();
            let message =
                format!("this XR backend does not run on {api}; use {}", offered.join(" or "));
            Error::new(ResultCode::Unimplemented, message)
        })
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backends = self.factories.iter().map(|it| (it.name(), it.graphics_api()));
        formatter.debug_list().entries(backends).finish()
    }
}

/// The backend that a command line asks for, in lower case. `None` means that XR is off.
///
/// It reads `-xr=NAME`, `--xr=NAME` and `--xr NAME` in any letter case, and ignores every other
/// argument and all that follows `--`. The last one counts, and `none` switches XR off.
pub fn backend_from_args(
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<Option<String>> {
    let lowered = args.into_iter().map(|arg| arg.as_ref().to_string_lossy().to_lowercase());
    let mut args = lowered.take_while(|arg| arg != "--");
    let mut chosen = None;
    while let Some(arg) = args.next() {
        let value = match arg.split_once('=') {
            Some(("-xr" | "--xr", value)) => Some(value.to_owned()),
            None if arg == "-xr" || arg == "--xr" => args.next(),
            _ => continue,
        };
        let value = value.filter(|value| !value.is_empty() && !value.starts_with('-'));
        let missing = || Error::invalid_argument("-xr needs a backend's name, as in -xr=openxr");
        chosen = Some(value.ok_or_else(missing)?);
    }
    Ok(chosen.filter(|name| name != "none"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Option<String>> {
        backend_from_args(line.split(' '))
    }

    #[test]
    fn every_spelling_of_the_flag_is_found_among_other_arguments() {
        for line in
            ["game -xr=openxr", "-v --XR=OpenXR -x", "--xr openxr --xray", "-xr=sim -Xr=openxr"]
        {
            assert_eq!(parse(line), Ok(Some("openxr".into())), "{line}");
        }
    }

    #[test]
    fn xr_is_off_unless_asked_for() {
        for line in ["game", "game -xr=none", "game --xray=on", "game -- -xr=openxr"] {
            assert_eq!(parse(line), Ok(None), "{line}");
        }
    }

    #[test]
    fn the_flag_needs_a_value() {
        for line in ["-xr=", "--xr", "--xr --frames"] {
            assert_eq!(ResultCode::of(&parse(line)), ResultCode::InvalidArgument, "{line}");
        }
    }
}
