//! Tables whose columns are lined up with spaces, as kubectl and PowerShell print them.

use std::ops::Range;

use crate::cells::{self, SEPARATORS};
use crate::columns::Heading;
use crate::names;

/// How many lines under a header show where its headings part.
const SAMPLE_LINES: usize = 20;

/// Where some words stand in a line.
#[derive(Clone)]
struct Span {
    /// Counted in characters, which is how a table is lined up.
    chars: Range<usize>,
    bytes: Range<usize>,
}

impl Span {
    fn extend_to(&mut self, next: &Self) {
        (self.chars.end, self.bytes.end) = (next.chars.end, next.bytes.end);
    }
}

fn words(line: &str) -> Vec<Span> {
    let mut words: Vec<Span> = Vec::new();
    for (column, (at, c)) in line.char_indices().enumerate() {
        let letter = Span { chars: column..column + 1, bytes: at..at + c.len_utf8() };
        match words.last_mut() {
            _ if c.is_whitespace() => {}
            Some(word) if word.chars.end == column => word.extend_to(&letter),
            _ => words.push(letter),
        }
    }
    words
}

/// False for an empty line, and for a row that was added with a separator.
fn may_be_lined_up(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let ends_at_separator = first_word.contains(SEPARATORS) && names::weight(first_word).is_err();
    !(line.trim().is_empty() || line.contains(['\t', '|']) || ends_at_separator)
}

/// Where each heading stands.
pub struct Alignment(Vec<Span>);

impl Alignment {
    /// Two spaces always part headings. One space does where the table's underline starts again
    /// after it or, with no underline, where most rows do, or some do and none runs across it: it
    /// parts `Name VMHost`, and not `NOMINATED NODE`. `below` is the text under the header.
    pub fn of(header: &str, below: &str) -> Self {
        let lines = below.lines().take(SAMPLE_LINES).map(cells::without_comment);
        let mut sample = Vec::from_iter(lines.filter(|line| may_be_lined_up(line)));
        if sample
            .first()
            .is_some_and(|line| line.contains("- ") && line.trim_matches(['-', ' ']).is_empty())
        {
            sample.truncate(1);
        }
        let sample = Vec::from_iter(sample.into_iter().map(words));
        let starts_column = |word: &Span| {
            let starts_there = |row: &&Vec<Span>| {
                row.binary_search_by_key(&word.chars.start, |each| each.chars.start).is_ok()
            };
            let runs_across = |row: &Vec<Span>| {
                let next = row.partition_point(|each| each.chars.end < word.chars.start);
                row.get(next).is_some_and(|each| each.chars.start < word.chars.start)
            };
            let starts = sample.iter().filter(starts_there).count();
            starts * 2 > sample.len() || (starts > 0 && !sample.iter().any(runs_across))
        };
        // Few rows may give a weight, and it must not be overlooked for that.
        let parts_weight = |last: &Span, word: &Span| {
            let [last, word] = [last, word].map(|span| Heading::of(&header[span.bytes.clone()]));
            last == Heading::Weight || (word == Heading::Weight && last != Heading::Other)
        };
        let mut headings: Vec<Span> = Vec::new();
        for word in words(header) {
            match headings.last_mut() {
                Some(last)
                    if last.chars.end + 1 == word.chars.start
                        && !header[last.bytes.clone()].ends_with('"')
                        && !starts_column(&word)
                        && !parts_weight(last, &word) =>
                {
                    last.extend_to(&word)
                }
                _ => headings.push(word),
            }
        }
        Self(headings)
    }

    /// For a header in which each word is a heading.
    pub fn of_words(header: &str) -> Self {
        Self(words(header))
    }

    /// Whether a word that is no number lines up only on the right, which is often by chance.
    pub fn has_text_on_right(&self, line: &str) -> bool {
        words(line).into_iter().any(|word| {
            let at = self.0.binary_search_by_key(&word.chars.end, |each| each.chars.end);
            at.is_ok_and(|at| self.0[at].chars.start != word.chars.start)
                && names::weight(&line[word.bytes]).is_err()
        })
    }

    /// The text under each heading. `None` if the line is not lined up with them.
    pub fn cut<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let headings = &self.0;
        let mut cells: Vec<Option<Span>> = vec![None; headings.len()];
        for word in words(line) {
            // The last heading that starts before the word ends.
            let at = headings
                .partition_point(|each| each.chars.start < word.chars.end)
                .checked_sub(1)?;
            let heading = &headings[at].chars;
            // Text is lined up on the left, and numbers may be on the right.
            let is_lined_up = word.chars.start == heading.start || word.chars.end == heading.end;
            // A word that runs under two headings lines up only by chance.
            if at > 0 && word.chars.start < headings[at - 1].chars.end {
                return None;
            }
            match &mut cells[at] {
                Some(cell) => cell.extend_to(&word),
                empty if is_lined_up => *empty = Some(word),
                _ => return None,
            }
        }
        Some(cells.into_iter().map(|cell| cell.map_or("", |cell| &line[cell.bytes])).collect())
    }
}
