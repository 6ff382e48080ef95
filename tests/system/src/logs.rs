use std::cell::RefCell;

thread_local! {
    static LINES: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

struct Collector;

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Info
    }

    fn log(&self, record: &log::Record<'_>) {
        LINES.with_borrow_mut(|lines| {
            if let Some(lines) = lines {
                lines.push(record.args().to_string());
            }
        });
    }

    fn flush(&self) {}
}

/// The lines, from `info` up, that this thread logs while `work` runs.
pub fn logged_by(work: impl FnOnce()) -> Vec<String> {
    // Only the first call in a process sets it, and that one serves every thread.
    let _ = log::set_logger(&Collector);
    log::set_max_level(log::LevelFilter::Info);
    LINES.set(Some(Vec::new()));
    work();
    LINES.take().unwrap_or_default()
}
