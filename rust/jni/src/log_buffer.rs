//! Keeps each thread's log records until Java collects them for SLF4J. Rust never calls into Java.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};
use strew_wire::layout::{LOG_ERROR, LOG_INFO, LOG_WARN};
use strew_wire::message::Writer;

const _: () = assert!(
    Level::Error as i64 == LOG_ERROR
        && Level::Warn as i64 == LOG_WARN
        && Level::Info as i64 == LOG_INFO
);

/// Java collects after any call that can have logged. This bounds what the exceptions leave.
const MAX_RECORDS: usize = 64;

thread_local! {
    static RECORDS: RefCell<Vec<(Level, String)>> = const { RefCell::new(Vec::new()) };
}

struct LogBuffer;

impl Log for LogBuffer {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("strew")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let entry = (record.level(), record.args().to_string());
            // This runs inside the panic hook too, where a second panic would abort.
            _ = RECORDS.try_with(|records| match records.try_borrow_mut() {
                Ok(mut records) if records.len() < MAX_RECORDS => records.push(entry),
                _ => {}
            });
        }
    }

    fn flush(&self) {}
}

/// Takes over logging and panic messages, for this library alone.
pub(crate) fn install() {
    if log::set_logger(&LogBuffer).is_ok() {
        explain(false);
        std::panic::set_hook(Box::new(|panic| {
            log::error!("{}", panic.to_string().replace('\n', " "))
        }));
    }
}

/// Follows the NameNode's log level, so that no explanation is put together in vain.
#[inline]
pub(crate) fn explain(wanted: bool) {
    let level = if wanted { LevelFilter::Debug } else { LevelFilter::Info };
    // Writing only on a change keeps the cache line shared among the threads.
    if log::max_level() != level {
        log::set_max_level(level);
    }
}

/// Moves this thread's records to the front of a response.
pub(crate) fn hand_over(answer: &mut Writer) {
    let records = RECORDS.take();
    answer.number(records.len() as i64);
    for (level, text) in records {
        answer.number(level as i64).text(&text);
    }
}
