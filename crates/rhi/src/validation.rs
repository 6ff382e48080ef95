use parking_lot::Mutex;
use std::sync::Arc;

/// One fault tends to repeat in every frame, so only the first messages are kept.
const KEPT_MESSAGES: usize = 32;

#[derive(Debug, Default)]
struct Findings {
    active: bool,
    count: usize,
    messages: Vec<String>,
}

/// The warnings and errors of a device's validation, which also go to [`log`].
///
/// It outlives the device, so that a test can check destruction too.
#[derive(Clone, Debug, Default)]
pub struct Validation(Arc<Mutex<Findings>>);

impl Validation {
    /// Whether anything is checking: Vulkan's validation layer, the Direct3D 12 debug layer, or the
    /// resource-state checks that debug builds make on Direct3D 12.
    pub fn is_active(&self) -> bool {
        self.0.lock().active
    }

    /// How many messages there have been.
    pub fn count(&self) -> usize {
        self.0.lock().count
    }

    /// The first 32 messages.
    pub fn messages(&self) -> Vec<String> {
        self.0.lock().messages.clone()
    }

    pub(crate) fn activate(&self) {
        self.0.lock().active = true;
    }

    pub(crate) fn report(&self, level: log::Level, message: &str) {
        log::log!(level, "{message}");
        let mut findings = self.0.lock();
        findings.count += 1;
        if findings.messages.len() < KEPT_MESSAGES {
            findings.messages.push(message.to_owned());
        }
    }
}
