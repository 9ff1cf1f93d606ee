//! Tables whose columns are lined up with spaces, as kubectl and PowerShell print them.

use std::ops::Range;

use crate::columns::Heading;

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

/// Where each heading stands.
pub struct Alignment(Vec<Span>);

impl Alignment {
    /// Two spaces always part headings. One space does where the table's underline starts again
    /// after it or, with no underline, where most rows do: it parts `Name VMHost`, and not
    /// `NOMINATED NODE`. `below` is the text under the header.
    pub fn of(header: &str, below: &str) -> Self {
        let mut sample = Vec::from_iter(below.lines().take(SAMPLE_LINES).filter(|l| !l.is_empty()));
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
            sample.iter().filter(starts_there).count() * 2 > sample.len()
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
            match &mut cells[at] {
                Some(cell) => cell.extend_to(&word),
                empty if is_lined_up => *empty = Some(word),
                _ => return None,
            }
        }
        Some(cells.into_iter().map(|cell| cell.map_or("", |cell| &line[cell.bytes])).collect())
    }
}
