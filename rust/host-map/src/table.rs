//! A table under a header. The header decides, once, how its rows are cut into cells.

use std::io::{Cursor, SeekFrom};

use csv::{Position, ReaderBuilder, StringRecord};

use crate::aligned::Alignment;
use crate::cells::{self, SEPARATORS, without_border, without_comment};
use crate::columns::{Columns, Fields, Heading};
use crate::error::MapFault;
use crate::names;

enum Form<'t> {
    /// CSV and its kin. A quoted cell may span lines, so the reader sees the whole text.
    Delimited { separator: char, reader: Box<csv::Reader<Cursor<&'t str>>> },
    /// Lined up with spaces.
    Aligned(Alignment),
    /// Parted by white space, and not lined up.
    Spaced,
}

pub struct Table<'t> {
    /// The header's line.
    pub header: &'t str,
    columns: Columns,
    form: Form<'t>,
    /// The row in hand, of a delimited table.
    record: StringRecord,
}

impl<'t> Table<'t> {
    /// The table that `header` starts, if it is a header. `below` is the part of `text` under it.
    pub fn under(header: &'t str, below: &str, text: &'t str) -> Option<Self> {
        // Spares most rows the work below.
        let mut words = header.split(|c: char| !c.is_alphanumeric());
        words.find(|word| Heading::of(word) != Heading::Other)?;
        // `Network #1` and `VM,# CPUs` are headings, and `host # remark` and `host #1` are not.
        let mut hashes = header.match_indices('#').map(|(at, _)| header.split_at(at));
        let remark = hashes.find(|(before, rest)| {
            let is_number = rest[1..].starts_with(|c: char| c.is_ascii_digit());
            let more_follow = rest.contains(SEPARATORS) || rest.trim_end().contains("  ");
            before.ends_with([' ', '\t']) && !(is_number && more_follow)
        });
        let found = remark.and_then(|(before, _)| Self::form(before, below, text));
        let (columns, form) = found.or_else(|| Self::form(header, below, text))?;
        Some(Self { header, columns, form, record: StringRecord::new() })
    }

    fn form(header: &str, below: &str, text: &'t str) -> Option<(Columns, Form<'t>)> {
        for separator in SEPARATORS {
            // Two tabs between headings only line them up.
            if separator == '\t' && header.trim().contains("\t\t") {
                continue;
            }
            if let Some(columns) = Columns::of(&cells::between(without_border(header), separator)) {
                let mut builder = ReaderBuilder::new();
                builder.delimiter(separator as u8).has_headers(false).flexible(true);
                // Each row is read from its own start, which empties the buffer.
                let reader = builder.buffer_capacity(256).from_reader(Cursor::new(text));
                return Some((columns, Form::Delimited { separator, reader: reader.into() }));
            }
        }
        let aligned = || {
            let alignment = (!header.contains('\t')).then(|| Alignment::of(header, below))?;
            Some((Columns::of(&alignment.cut(header)?)?, Form::Aligned(alignment)))
        };
        let spaced = |columns| (columns, Form::Spaced);
        // A title such as "DataNode to host map" has the words of a header, and others.
        let words = Columns::of(&cells::words(header)).filter(Columns::are_all_needed).map(spaced);
        if words.is_some() && !header.trim().contains("  ") && !below.starts_with('-') {
            return words;
        }
        aligned().or_else(|| Columns::of(&cells::between_gaps(header)).map(spaced)).or(words)
    }

    /// Reads the row that starts with `line`, which ends at byte `end` of the text. Returns where
    /// the row ends, which is further on if a quoted cell holds a line break.
    pub fn load(&mut self, line: &str, end: usize) -> Result<usize, MapFault> {
        let Form::Delimited { reader, .. } = &mut self.form else { return Ok(end) };
        let has_border = without_border(self.header) != self.header;
        let start = end - if has_border { without_border(line) } else { line }.len();
        let read = reader
            .seek_raw(SeekFrom::Start(start as u64), Position::new())
            .and_then(|()| reader.read_record(&mut self.record));
        read.map_err(|_| MapFault::NotText(line.into()))?;
        let row = &reader.get_ref().get_ref()[start..][..reader.position().byte() as usize];
        let row = row.trim_end_matches('\n');
        if start + row.len() > end && row.matches('"').count() % 2 == 1 {
            return Err(MapFault::OpenQuote);
        }
        Ok(end.max(start + row.len()))
    }

    /// The needed cells of the row that was loaded last, whose first line is `line`.
    pub fn fields<'a>(&'a self, line: &'a str) -> Result<Fields<'a>, MapFault> {
        let typed = without_comment(line);
        let cut = match &self.form {
            Form::Delimited { .. } => Some(Vec::from_iter(&self.record)),
            Form::Aligned(alignment) => alignment.cut(line).or_else(|| alignment.cut(typed)),
            Form::Spaced => None,
        };
        let is_certain = |fields: &Fields| match self.form {
            // A row that is not lined up may seem to be, by chance.
            Form::Aligned(_) => {
                let has_gap = |cell: &&str| without_comment(cell).contains("  ");
                is_plain(fields) && !line.contains('\t') && !cut.iter().flatten().any(has_gap)
            }
            // So may a typed row whose comment holds the separator.
            Form::Delimited { .. } | Form::Spaced => {
                names::weight(fields.weight).is_ok()
                    && !fields.nodes.iter().chain([&fields.host]).any(|cell| cell.contains(" #"))
            }
        };
        match cut.as_ref().and_then(|cells| self.columns.fields(cells, true)) {
            Some(fields) if is_certain(&fields) => Ok(fields),
            doubtful => {
                let found = cut.as_ref().map_or_else(|| cells::typed(typed).len(), Vec::len);
                let by_hand = self.by_hand(typed);
                (by_hand.clone().find(is_plain).or(doubtful).or_else(|| by_hand.into_iter().next()))
                    .ok_or(MapFault::UnlikeHeader { found, wanted: self.columns.width() })
            }
        }
    }

    /// The ways to read a row that does not fit the table's form, and may have been added by hand.
    fn by_hand<'a>(&self, line: &'a str) -> impl Iterator<Item = Fields<'a>> + Clone {
        let readings = [cells::between_gaps(line), cells::between(line, '\t'), cells::typed(line)];
        let is_node = |text: &&str| names::is_placeholder(text) || names::node(text).is_ok();
        (readings.into_iter().filter_map(|cells| self.columns.fields(&cells, false))).filter(
            move |fields| names::host(fields.host).is_ok() && fields.nodes.iter().all(is_node),
        )
    }

    /// Whether the row carries on the host's name from the row above, as happens when a table is
    /// squeezed into a terminal's width.
    pub fn is_wrapped(&self, line: &str, fields: &Fields) -> bool {
        let starts_blank = match self.form {
            Form::Delimited { separator: '|', .. } => {
                self.record.get(0).is_some_and(|cell| cell.trim().is_empty())
            }
            Form::Aligned(_) => line.starts_with(' '),
            Form::Delimited { .. } | Form::Spaced => false,
        };
        let is_name = |node: &&str| !node.is_empty() && names::addresses(node).next().is_none();
        starts_blank
            && !names::is_placeholder(fields.host)
            && !fields.nodes.iter().any(is_name)
            && fields.nodes.contains(&"")
    }
}

/// Whether no cell looks like two, as it would if the row had been cut in the wrong places.
fn is_plain(fields: &Fields) -> bool {
    let is_two = |cell: &&str| cell.contains(' ') || cell.contains(SEPARATORS);
    names::weight(fields.weight).is_ok() && !fields.nodes.iter().chain([&fields.host]).any(is_two)
}
