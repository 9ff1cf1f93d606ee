//! Walks through a file: plain lines of `node host [weight]`, or tables under their headers.

use std::borrow::Cow;

use crate::cells::{self, value};
use crate::columns::{Fields, Heading};
use crate::error::{MAX_LINE, MapError, MapFault};
use crate::map::HostMap;
use crate::map::builder::{Builder, Row};
use crate::names;
use crate::table::Table;

/// How many lines of title may stand above the first header.
const TITLE_LINES: usize = 20;

impl HostMap {
    /// Reads a map from the bytes of its file.
    pub fn parse(bytes: &[u8]) -> Result<Self, MapError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(MapError::too_large());
        }
        let (mut text, _, _) = encoding_rs::UTF_8.decode(bytes);
        for (from, to) in [("\r\n", "\n"), ("\r", "\n"), ("│", "|"), ("┃", "|"), ("║", "|")] {
            if text.contains(from) {
                text = text.replace(from, to).into();
            }
        }
        let first_header = (Lines::new(&text).take(TITLE_LINES + 1))
            .find(|line| line.as_header(&text).is_some())
            .map(|line| line.number);
        let mut reader = Reader::default();
        let (mut lines, mut table) = (Lines::new(&text), None::<Table>);
        while let Some(line) = lines.next() {
            let at_line = |cause: MapFault| cause.at(line.number);
            if line.text.len() > MAX_LINE {
                return Err(at_line(MapFault::LongLine));
            }
            if table.as_ref().is_some_and(|table| table.header == line.text) {
                continue;
            }
            // Files may be joined, so another header may follow. A row that happens to hold the
            // words of one still has a number somewhere.
            let may_be_header = first_header == Some(line.number)
                || !line.text.contains(|c: char| c.is_ascii_digit());
            if may_be_header && let Some(next) = line.as_header(&text) {
                table = Some(next);
            } else if let Some(table) = &mut table {
                lines.skip_to(table.load(line.text, line.end).map_err(at_line)?);
                reader.table_row(table, &line).map_err(at_line)?;
            } else if first_header.is_some() {
                reader.title(&line).map_err(at_line)?;
            } else {
                reader.plain_line(&line).map_err(at_line)?;
            }
        }
        reader.builder.finish()
    }
}

struct Line<'t> {
    /// Counted from 1.
    number: u32,
    text: &'t str,
    /// Where it ends in the whole text.
    end: usize,
}

impl<'t> Line<'t> {
    fn as_header(&self, whole: &'t str) -> Option<Table<'t>> {
        let below = whole.get(self.end + 1..).unwrap_or_default();
        // The rows that are sampled must not be long either.
        let below = &below[..(0..=MAX_LINE).rfind(|&at| below.is_char_boundary(at))?];
        (self.text.len() <= MAX_LINE).then(|| Table::under(self.text, below, whole))?
    }
}

/// The lines that hold something.
struct Lines<'t> {
    text: &'t str,
    /// The number of the last line, and where the next one starts.
    number: u32,
    next: usize,
}

impl<'t> Lines<'t> {
    fn new(text: &'t str) -> Self {
        Self { text, number: 0, next: 0 }
    }

    /// Goes on after the line that ends at `end`.
    fn skip_to(&mut self, end: usize) {
        self.number += self.text[self.next - 1..end].matches('\n').count() as u32;
        self.next = end + 1;
    }
}

impl<'t> Iterator for Lines<'t> {
    type Item = Line<'t>;

    fn next(&mut self) -> Option<Line<'t>> {
        loop {
            let text = self.text.get(self.next..)?.split('\n').next()?;
            let end = self.next + text.len();
            (self.number, self.next) = (self.number + 1, end + 1);
            if !cells::holds_nothing(text) {
                return Some(Line { number: self.number, text, end });
            }
        }
    }
}

#[derive(Default)]
struct Reader {
    builder: Builder,
    marks: names::DecimalMarks,
}

impl Reader {
    /// Without a header every line is meant for Strew, so any fault refuses the file.
    fn plain_line(&mut self, line: &Line) -> Result<(), MapFault> {
        let fields = by_position(line.text)?;
        self.marks.check(fields.weight)?;
        match plain_row(&fields, line.number)? {
            Some(row) => self.builder.add(row),
            None => Ok(()),
        }
    }

    /// A line above the header is a title, unless it reads as an entry, as when files are joined.
    fn title(&mut self, line: &Line) -> Result<(), MapFault> {
        let row = by_position(line.text).and_then(|fields| plain_row(&fields, line.number));
        let is_machine =
            |name: &str| name.contains(|c: char| c.is_ascii_digit() || ".-".contains(c));
        match row {
            Ok(Some(row)) if is_machine(&row.node) => self.builder.add(row),
            _ => Ok(()),
        }
    }

    /// An inventory lists other machines too, so a row that cannot be read is only left out. If
    /// it was a DataNode's, that node is reported as unmapped.
    fn table_row(&mut self, table: &Table, line: &Line) -> Result<(), MapFault> {
        let read =
            table.fields(line.text).and_then(|fields| Ok((names::host(fields.host)?, fields)));
        let (host, fields) = match read {
            Ok(read) => read,
            Err(cause) => {
                // Colour codes, say, upset the columns and are the real cause.
                let cause = if has_control_codes(line.text) {
                    MapFault::NotText(line.text.into())
                } else {
                    cause
                };
                self.builder.leave_out(cause.at(line.number));
                return Ok(());
            }
        };
        if table.is_wrapped(line.text, &fields) {
            return Err(MapFault::CutShort(fields.host.into()));
        }
        // Only Strew's own tables have weights, so a bad one is no other machine's.
        self.marks.check(fields.weight)?;
        let weight = names::weight(fields.weight)?;
        let (mut listed, mut fault) = (false, None);
        for text in fields.nodes.iter().filter(|node| !names::is_placeholder(node)) {
            match names::node(text) {
                Ok((node, port)) => {
                    let (line, host) = (line.number, host.as_deref().map(Cow::from));
                    self.builder.add(Row { line, node, port, host, weight, in_table: true })?;
                    listed = true;
                }
                Err(cause) => fault = Some(cause),
            }
        }
        if let Some(cause) = fault.filter(|_| !listed) {
            self.builder.leave_out(cause.at(line.number));
        }
        Ok(())
    }
}

/// `None` where the node is a placeholder, as for a pod that has no address yet.
fn plain_row<'a>(fields: &Fields<'a>, line: u32) -> Result<Option<Row<'a>>, MapFault> {
    let (host, weight) = (names::host(fields.host)?, names::weight(fields.weight)?);
    if fields.nodes.iter().all(|node| names::is_placeholder(node)) {
        return Ok(None);
    }
    let (node, port) = names::node(fields.nodes[0])?;
    Ok(Some(Row { line, node, port, host, weight, in_table: false }))
}

fn has_control_codes(line: &str) -> bool {
    line.contains(|c: char| c.is_control() && !c.is_whitespace())
}

/// Reads `node host [weight]`.
fn by_position(line: &str) -> Result<Fields<'_>, MapFault> {
    let line = cells::without_comment(line).trim();
    if has_control_codes(line) {
        return Err(MapFault::NotText(line.into()));
    }
    let after_bracket = line.strip_prefix('[').map(str::trim_start);
    if line.starts_with('{')
        || after_bracket.is_some_and(|rest| rest.is_empty() || rest.starts_with('{'))
    {
        return Err(MapFault::Json);
    }
    if line.matches('"').count() % 2 == 1 {
        return Err(MapFault::OpenQuote);
    }
    let mut cells = cells::typed(line);
    // A spreadsheet's title, with no header under it to say so.
    let is_title = [",,", ";;"].iter().any(|end| line.ends_with(end))
        && cells.last().is_some_and(|cell| !cell.is_empty());
    while cells.len() > 3 && cells.last().is_some_and(|cell| value(cell).is_empty()) {
        cells.pop();
    }
    let (node, host, weight) = match cells[..] {
        _ if is_title => return Err(MapFault::UnclearHeader),
        // Only a comment follows some empty cells.
        _ if cells.iter().all(|cell| cell.is_empty()) => ("-", "", ""),
        [node] => return Err(MapFault::NoHost(node.into())),
        [node, host] => (node, host, ""),
        [node, host, weight] => (node, host, weight),
        _ => return Err(MapFault::TooManyFields(cells.len())),
    };
    if value(node).is_empty() {
        Err(MapFault::NoNode)
    } else if Heading::of(node) != Heading::Other {
        Err(MapFault::UnclearHeader)
    } else if line.contains("\t\t") && weight.is_empty() && host.parse::<u64>().is_ok() {
        Err(MapFault::HostOrWeight(host.into()))
    } else if value(host) == host && host.contains(char::is_whitespace) {
        Err(MapFault::MixedSeparators(host.into()))
    } else {
        Ok(Fields { nodes: vec![value(node)], host: value(host), weight: value(weight) })
    }
}
