//! An answer as people read it, before it is drawn as text or as a web page.

use super::words;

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
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
    /// How many rows there are, with those that were not kept.
    pub(super) total: u64,
    /// How many columns, from the left, hold words and not figures.
    pub(super) words: usize,
    /// How many rows a terminal gets.
    pub(super) brief: usize,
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
    pub(super) fn rest(&self, shown: usize) -> Option<String> {
        let rest = self.total - shown.min(self.rows.len()) as u64;
        (rest > 0).then(|| format!("and {} more", words::count(rest)))
    }
}
