use std::{path::PathBuf, time::Duration};

/// How patient the system is. The defaults suit a real headset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The first pause between attempts to get XR back. The default is 50 ms.
    pub retry_delay: Duration,
    /// The longest pause between looks for a runtime or headset. The default is 1 s. An idle
    /// session is checked for life as often, and one that keeps failing is retried up to ten times
    /// less often.
    pub max_retry_delay: Duration,
    /// How long the runtime gets to finish its exit sequence, and then to shut down. The default is 2 s.
    pub exit_timeout: Duration,
    /// Hold frames that are not drawn to the display's pace, which some runtimes fail to do. The
    /// default is `true`; turn it off on a virtual clock.
    pub throttle_idle_frames: bool,
    /// A file to save every frame's tracking and input in, for the simulator to replay. It is
    /// replaced when the system is made. Unlike a steady frame, recording allocates.
    pub record: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            retry_delay: Duration::from_millis(50),
            max_retry_delay: Duration::from_secs(1),
            exit_timeout: Duration::from_secs(2),
            throttle_idle_frames: true,
            record: None,
        }
    }
}
