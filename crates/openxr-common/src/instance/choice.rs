use std::ffi::{CStr, CString};

/// The extensions that a program or its user has asked for or against, by name.
#[derive(Clone, Default)]
pub(crate) struct ExtensionChoice {
    pub(crate) enabled: Vec<String>,
    pub(crate) denied: Vec<String>,
}

impl ExtensionChoice {
    /// Adds the user's, with which a program that has shipped can be made to work on a new runtime.
    pub(crate) fn with_environment(mut self) -> Self {
        for (names, variable) in
            [(&mut self.enabled, "XR_ENABLE_EXTENSIONS"), (&mut self.denied, "XR_DENY_EXTENSIONS")]
        {
            let list = std::env::var(variable).unwrap_or_default();
            names.extend(
                list.split([',', ';', ' ']).filter(|name| !name.is_empty()).map(String::from),
            );
        }
        self
    }

    pub(super) fn wanted(&self) -> impl Iterator<Item = CString> {
        self.enabled.iter().filter_map(|name| CString::new(name.as_str()).ok())
    }

    pub(super) fn allows(&self, name: &CStr) -> bool {
        let is_denied = self.denied.iter().any(|denied| denied.as_bytes() == name.to_bytes());
        if is_denied {
            log::info!("doing without {name:?}, which was denied");
        }
        !is_denied
    }
}
