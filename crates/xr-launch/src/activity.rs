//! The life of an Android activity, free of Android's own types so that it can be tested anywhere.
//!
//! Android stops an app that leaves its queues unserved for five seconds. So the activity's thread
//! does nothing else, and the engine, which loads and waits for frames, runs on another.

use std::path::{Component, Path};
use std::time::Duration;
use std::{panic, thread};

use anyhow::Result;
use xr_driver::Signals;

/// How soon the activity notices that the engine has returned.
const POLL_PERIOD: Duration = Duration::from_millis(100);

/// What Android tells an activity, as far as it matters here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "hidden, and so no promise")]
pub enum Lifecycle {
    /// The app is in the foreground.
    Resume,
    /// The app is in the background.
    Pause,
    /// The activity is ending, and Android waits for that.
    Destroy,
}

/// An activity's looper and input queue.
pub trait Activity {
    /// Waits at most `timeout` for something to happen, reports it, and empties the input queue.
    fn serve_queues(&mut self, timeout: Duration, report: &mut dyn FnMut(Lifecycle));
}

/// A program's arguments on a headset: the defaults there, then the words of its system property.
pub fn arguments(property: &str) -> impl Iterator<Item = &str> {
    ["-xr=openxr", "--no-window", "--profile=quest"].into_iter().chain(property.split_whitespace())
}

/// The name in the APK of the file at `path`, when `folder` was packed as its assets.
pub fn asset_name(folder: &str, path: &Path) -> Option<String> {
    // An APK is an archive, which knows neither `.` nor `..`.
    fn names(path: &Path) -> Option<Vec<&str>> {
        let mut names = Vec::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if names.last().is_some_and(|&last| last != "..") => {
                    names.pop();
                }
                other => names.push(other.as_os_str().to_str()?),
            }
        }
        Some(names)
    }
    Some(names(path)?.strip_prefix(&names(Path::new(folder))?[..])?.join("/"))
}

/// Serves `activity` until `engine` returns. The caller then finishes the activity.
///
/// `engine` must own the XR system, so that nothing is left for a second launch in this process.
pub fn serve(
    activity: &mut impl Activity,
    signals: &Signals,
    engine: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    signals.set_paused(true);
    thread::scope(|scope| {
        let engine = thread::Builder::new().name("frames".into()).spawn_scoped(scope, engine)?;
        while !engine.is_finished() {
            activity.serve_queues(POLL_PERIOD, &mut |event| match event {
                Lifecycle::Resume => signals.set_paused(false),
                Lifecycle::Pause => signals.set_paused(true),
                Lifecycle::Destroy => signals.quit(),
            });
        }
        engine.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_under_the_packed_folder_names_its_asset() {
        for (folder, path, name) in [
            ("assets", "assets/fox.glb", Some("fox.glb")),
            ("./game/data/", "game/data/models/fox.glb", Some("models/fox.glb")),
            ("assets", "./assets/models/../fur.png", Some("fur.png")),
            ("../shared", "../shared/fox.glb", Some("fox.glb")),
            ("assets", "assets2/fox.glb", None),
            ("assets", "assets/../fox.glb", None),
        ] {
            assert_eq!(asset_name(folder, Path::new(path)).as_deref(), name, "{path}");
        }
    }
}
