//! One answer in three forms: text, JSON and a web page.

mod map;
mod page;
mod text;
pub mod words;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use askama::Template;
use serde::Serialize;

pub use map::{Map, Shade, Tile};
pub use page::{Page, Table, Verdict};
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
