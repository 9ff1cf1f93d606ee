//! Splits the text into lines, and a line into cells.

use super::error::Cause;

/// Room for the widest listing of OpenStack; it bounds the work spent on a file of another kind.
pub const MAX_LINE: usize = 64 << 10;

/// Strongest first: a table's cell may hold the others, and a comma may be a decimal mark.
const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];

/// The lines that hold something, numbered from 1, without their comments.
pub fn lines(text: &str) -> impl Iterator<Item = (u32, Result<Line<'_>, Cause>)> {
    (1..)
        .zip(
            text.lines()
                .flat_map(|line| line.split_terminator('\r').chain(line.is_empty().then_some(""))),
        )
        .filter_map(|(number, text)| Some((number, Line::new(text).transpose()?)))
}

pub struct Line<'a> {
    text: &'a str,
    pub separator: Option<char>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str) -> Result<Option<Self>, Cause> {
        if text.len() > MAX_LINE {
            return Err(Cause::LongLine);
        }
        // A spreadsheet quotes a comment that holds its separator.
        let start = text.trim_start_matches(|c| is_blank(c) || c == '"');
        if start.starts_with('#') || start.starts_with("//") || start.starts_with("sep=") {
            return Ok(None);
        }
        let comment = unquoted(text).find(|&(at, c)| {
            c == '#'
                && text[..at].ends_with(|c| is_blank(c) || SEPARATORS.contains(&c))
                && !text[at..].starts_with("#N/A")
        });
        let text = comment.map_or(text, |(at, _)| &text[..at]);
        // Empty rows and the rules of a table.
        if text.chars().all(|c| is_blank(c) || "+-=:|;,\"".contains(c)) {
            return Ok(None);
        }
        if text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
            return Err(Cause::NotText(text.into()));
        }
        if text.matches('"').count() % 2 == 1 {
            return Err(Cause::OpenQuote);
        }
        let separator = SEPARATORS.into_iter().find(|&separator| {
            let text = if separator == '\t' { text.trim() } else { text };
            text.contains(separator) && unquoted(text).any(|(_, c)| c == separator)
        });
        Ok(Some(Self { text, separator }))
    }

    /// The cells between separators, blank ones included; with no separator, the words.
    pub fn cells(&self) -> Vec<&'a str> {
        let Some(separator) = self.separator else {
            return self.words();
        };
        let text = match separator {
            '|' => self.text.trim().strip_prefix('|').unwrap_or(self.text),
            _ => self.text,
        };
        split(text, |_, c| c == separator)
    }

    /// The cells between runs of white space.
    pub fn words(&self) -> Vec<&'a str> {
        self.filled(|_, c| c.is_whitespace())
    }

    /// The cells of aligned columns, where one space lies within a cell and two end it.
    pub fn aligned(&self) -> Vec<&'a str> {
        self.filled(|at, c| c == '\t' || self.text[at..].starts_with("  "))
    }

    fn filled(&self, ends_cell: impl Fn(usize, char) -> bool) -> Vec<&'a str> {
        let mut cells = split(self.text, ends_cell);
        cells.retain(|cell| !cell.is_empty());
        cells
    }
}

/// A cell without the quotes around it.
pub fn value(cell: &str) -> &str {
    let inner = |(open, close)| cell.strip_prefix(open)?.strip_suffix(close);
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    quotes.into_iter().find_map(inner).unwrap_or(cell).trim_matches(is_blank)
}

/// White space, and the invisible marks that joining files or pasting leaves behind.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted = false;
    text.char_indices().filter(move |&(_, c)| {
        quoted ^= c == '"';
        !quoted
    })
}

fn split(text: &str, ends_cell: impl Fn(usize, char) -> bool) -> Vec<&str> {
    let mut start = 0;
    unquoted(text)
        .filter(|&(at, c)| ends_cell(at, c))
        .chain([(text.len(), ' ')])
        .map(|(at, c)| {
            let cell = &text[start..at];
            start = at + c.len_utf8();
            cell.trim_matches(is_blank).trim_end_matches([',', ';'])
        })
        .collect()
}
