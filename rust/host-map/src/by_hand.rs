//! Rows that do not fit their table's form, such as those that somebody added by hand.

use crate::cells::{self, SEPARATORS};
use crate::columns::{Columns, Fields};
use crate::error::MapFault;
use crate::names;

/// White space that may have been put between all cells, blank ones included.
const GAPS: [&str; 6] = ["\t", "\t\t", " ", "  ", "   ", "    "];

/// How well one way of cutting a row fits the header, best first. A reading is plain if no needed
/// cell looks like two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Plain, with a cell for each heading.
    Exact,
    /// Plain, and the last cells are left off.
    Short,
    /// A cell for each heading, but a name holds a space.
    SpacedName,
    /// Plain, and text runs on after the last column.
    Long,
    Poor,
}

pub struct Reading<'a> {
    pub fit: Fit,
    pub fields: Fields<'a>,
}

/// The best way to read `line`, which has no comment. An error if it could well be read in two.
pub fn read<'a>(columns: &Columns, line: &'a str) -> Result<Option<Reading<'a>>, MapFault> {
    // A bar at the start is a border, or else follows a blank cell.
    let rows = [(cells::without_border(line), '|')].into_iter();
    let rows = rows.chain(SEPARATORS.map(|separator| (line, separator)));
    let separated = rows.filter_map(|(row, separator)| {
        let mut cells = cells::between(row, separator);
        if separator == '\t' {
            // Any other count of tabs may only line the cells up.
            (cells.len() == columns.width()).then_some(())?;
        }
        while cells.len() > columns.width() && cells.last() == Some(&"") {
            cells.pop();
        }
        // Only white space is likely to be found within a last cell.
        reading(columns, &cells).filter(|reading| reading.fit != Fit::Long)
    });
    let separated = separated.min_by_key(|reading| reading.fit);
    let (phrases, words) = (cells::between_gaps(line), cells::words(line));
    let by_gaps = reading(columns, &phrases);
    let mut by_words = reading(columns, &words);
    // The row has wide gaps, so a single space may lie within a cell.
    if phrases.len() > 1 && phrases.len() < words.len() {
        let tabs_fit =
            line.contains('\t') && by_gaps.as_ref().is_some_and(|it| it.fit <= Fit::Short);
        by_words = by_words.filter(|_| !tabs_fit && !columns.has_bad_address(&words));
    }
    let differ = by_gaps.as_ref().zip(by_words.as_ref()).is_some_and(|(gaps, words)| {
        (gaps.fit, words.fit) == (Fit::Short, Fit::Exact) && gaps.fields.host != words.fields.host
    });
    let Some(spaced) = by_gaps.into_iter().chain(by_words).min_by_key(|reading| reading.fit) else {
        return Ok(separated);
    };
    if separated.as_ref().is_some_and(|separated| separated.fit <= spaced.fit) {
        Ok(separated)
    } else if differ
        || may_hide_blank(columns, line, &spaced.fields)
        || may_end_with_weight(columns, line, &spaced)
    {
        Err(MapFault::UnclearRow)
    } else {
        Ok(Some(spaced))
    }
}

fn reading<'a>(columns: &Columns, cells: &[&'a str]) -> Option<Reading<'a>> {
    let fields = columns.fields(cells, false)?;
    let is_node = |text: &&str| names::is_placeholder(text) || names::node(text).is_ok();
    if names::host(fields.host).is_err() || !fields.nodes.iter().all(is_node) {
        return None;
    }
    let is_full = (columns.width()..=columns.width_with_weight()).contains(&cells.len());
    let fit = match fields.is_plain() {
        true if is_full => Fit::Exact,
        true if cells.len() < columns.width() => Fit::Short,
        true => Fit::Long,
        false if is_full && names::weight(fields.weight).is_ok() => Fit::SpacedName,
        false => Fit::Poor,
    };
    Some(Reading { fit, fields })
}

/// Whether a wide gap could be a blank cell, so that the cells after it mean something else.
pub fn may_hide_blank(columns: &Columns, line: &str, fields: &Fields) -> bool {
    GAPS.into_iter().any(|gap| {
        let cells = cells::between_each(line.trim_end(), gap);
        cells.contains(&"")
            && !cells.iter().any(|cell| cell.contains("  "))
            && reading(columns, &cells).is_some_and(|other| {
                other.fit <= Fit::Short
                    && other.fields.is_filled()
                    && !other.fields.agrees_with(fields)
            })
    })
}

/// Whether a padded row that seems to leave off its weight could lack another cell instead.
fn may_end_with_weight(columns: &Columns, line: &str, reading: &Reading) -> bool {
    let line = line.trim_end();
    let last = cells::value(line.split_whitespace().next_back().unwrap_or_default());
    reading.fit == Fit::Short
        && columns.width() > 3
        && columns.ends_with_weight()
        && line.contains("   ")
        && !names::is_placeholder(last)
        && names::weight(last).is_ok()
}
