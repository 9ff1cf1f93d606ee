//! Splits one line as a person would type it: comments, quotes and separators.

/// What may stand between cells, besides white space. A table's header is tried with each in this
/// order, since a boxed table's cell may hold the others and a comma may be a decimal mark.
pub const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];

/// Whether the line is blank, a comment, an empty row or one of a table's rules.
pub fn holds_nothing(line: &str) -> bool {
    // A spreadsheet quotes a comment that holds its separator.
    let start = line.trim_start_matches(|c| is_blank(c) || c == '"');
    let is_rule = |c| is_blank(c) || "+-=:|;,\"".contains(c) || ('─'..='╿').contains(&c);
    ["#", "//", "sep="].iter().any(|mark| start.starts_with(mark)) || start.chars().all(is_rule)
}

/// The text before its comment, if it has one.
pub fn without_comment(text: &str) -> &str {
    let starts_comment = |&(at, c): &(usize, char)| {
        c == '#'
            && text[..at].chars().next_back().is_none_or(|c| is_blank(c) || SEPARATORS.contains(&c))
            && !text[at..].starts_with("#N/A")
    };
    unquoted(text).find(starts_comment).map_or(text, |(at, _)| &text[..at])
}

/// The line without a boxed table's left border.
pub fn without_border(line: &str) -> &str {
    line.trim_start_matches(is_blank).strip_prefix('|').unwrap_or(line)
}

/// The cells of a typed line. Whatever follows the first cell separates the others too, so the
/// comma in `dn1 esx1 1,5` is a decimal mark.
pub fn typed(line: &str) -> Vec<&str> {
    let line = without_border(line).trim_matches(is_blank);
    let end_of_first = unquoted(line).find(|&(_, c)| c.is_whitespace() || SEPARATORS.contains(&c));
    match end_of_first.and_then(|(at, _)| line[at..].trim_start().chars().next()) {
        Some(separator) if SEPARATORS.contains(&separator) => between(line, separator),
        _ => words(line),
    }
}

/// The cells between separators, blank ones included.
pub fn between(line: &str, separator: char) -> Vec<&str> {
    split(line, |_, c| c == separator).collect()
}

/// The cells between repeats of `gap`, so that twice the gap holds a blank cell.
pub fn between_each<'a>(line: &'a str, gap: &str) -> Vec<&'a str> {
    let (mut cells, mut start) = (Vec::new(), 0);
    for (at, _) in unquoted(line) {
        if at >= start && line[at..].starts_with(gap) {
            cells.push(line[start..at].trim());
            start = at + gap.len();
        }
    }
    cells.push(line[start..].trim());
    cells
}

/// The cells between runs of white space.
pub fn words(line: &str) -> Vec<&str> {
    split(line, |_, c| c.is_whitespace()).filter(|cell| !cell.is_empty()).collect()
}

/// The cells between tabs or runs of two spaces. One space lies within a cell.
pub fn between_gaps(line: &str) -> Vec<&str> {
    let cells = split(line, |at, c| c == '\t' || line[at..].starts_with("  "));
    cells.filter(|cell| !cell.is_empty()).collect()
}

/// A cell without the space and quotes around it.
pub fn value(cell: &str) -> &str {
    let cell = cell.trim_matches(is_blank).trim_end_matches([',', ';']);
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

fn split(text: &str, ends_cell: impl Fn(usize, char) -> bool) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = unquoted(text).filter(move |&(at, c)| ends_cell(at, c)).chain([(text.len(), ' ')]);
    ends.map(move |(at, c)| {
        let cell = &text[start..at];
        start = at + c.len_utf8();
        cell.trim_matches(is_blank).trim_end_matches([',', ';'])
    })
}
