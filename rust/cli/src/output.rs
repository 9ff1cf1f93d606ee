//! One answer in three forms: text, JSON and a web page.

mod map;
mod text;
pub mod words;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use askama::Template;
use serde::Serialize;

pub use map::{Map, Shade, Tile};
pub use text::plain;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Formats {
    /// Print JSON instead of tables
    #[arg(long)]
    pub json: bool,
    /// Also write one self-contained page, with a map of racks and hosts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Verdict {
    /// The answer is not about safety.
    #[default]
    None,
    Safe,
    AtRisk,
}

impl Verdict {
    pub fn of(safe: bool) -> Self {
        if safe { Self::Safe } else { Self::AtRisk }
    }
}

/// An answer as people read it. Its text is raw: each form escapes it in its own way.
#[derive(Default)]
pub struct Page {
    pub verdict: Verdict,
    pub headline: String,
    pub summary: Vec<String>,
    pub tables: Vec<Table>,
    pub notes: Vec<String>,
}

pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// How many rows there are, with those that were not kept.
    total: u64,
    /// How many columns, from the left, hold words and not figures.
    words: usize,
    /// How many rows a terminal gets.
    brief: usize,
}

impl Table {
    pub fn new(header: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let header = header.iter().map(|cell| cell.as_ref().into()).collect();
        Self { header, total: rows.len() as u64, rows, words: 1, brief: usize::MAX }
    }

    /// Marks the rows as the first of `total`, of which a terminal gets `brief`.
    pub fn first_of(self, total: u64, brief: usize) -> Self {
        Self { total, brief, ..self }
    }

    pub fn all_words(self) -> Self {
        Self { words: self.header.len(), ..self }
    }

    /// The line under a table of which `shown` rows are shown.
    fn rest(&self, shown: usize) -> Option<String> {
        let rest = self.total - shown.min(self.rows.len()) as u64;
        (rest > 0).then(|| format!("and {} more", words::count(rest)))
    }
}

#[derive(Template)]
#[template(path = "page.html")]
struct Html<'a> {
    page: &'a Page,
    map: Option<Map>,
}

impl Formats {
    /// Writes the web page, if one was asked for.
    pub fn save(&self, page: &Page, map: impl FnOnce() -> Option<Map>) -> Result<()> {
        let Some(path) = &self.html else {
            return Ok(());
        };
        let html = Html { page, map: map() }.render()?;
        std::fs::write(path, html).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn print(&self, page: &Page, facts: &impl Serialize) -> Result<Verdict> {
        let text =
            if self.json { serde_json::to_string_pretty(facts)? } else { text::render(page) };
        unless_closed(writeln!(io::stdout(), "{text}"))?;
        Ok(page.verdict)
    }
}

/// A reader such as `head` may stop early. That is no fault, and the exit status still holds.
pub fn unless_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error.
pub fn remark(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "strew: {}", plain(text));
}
