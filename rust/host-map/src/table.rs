//! A table under a header. The header decides, once, how its rows are cut into cells.

use std::io::{Cursor, SeekFrom};

use csv::{Position, ReaderBuilder, StringRecord};

use crate::aligned::Alignment;
use crate::cells::{self, SEPARATORS, without_border, without_comment};
use crate::columns::{Columns, Fields, Heading};
use crate::error::Cause;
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
        // `Network #1` and `VM,# CPUs` are headings, and `host # remark` is not.
        let remark = (header.match_indices('#').map(|(at, _)| header.split_at(at))).find(
            |(before, rest)| {
                before.ends_with([' ', '\t'])
                    && !rest[1..].starts_with(|c: char| c.is_ascii_digit())
            },
        );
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
        let alignment = Alignment::of(header, below);
        if !header.contains('\t')
            && let Some(columns) = alignment.cut(header).and_then(|cells| Columns::of(&cells))
        {
            return Some((columns, Form::Aligned(alignment)));
        }
        // A title such as "DataNode to host map" has the words of a header, and others.
        let plain = || Columns::of(&cells::words(header)).filter(Columns::are_all_needed);
        Some((Columns::of(&cells::between_gaps(header)).or_else(plain)?, Form::Spaced))
    }

    /// Reads the row that starts with `line`, which ends at byte `end` of the text. Returns where
    /// the row ends, which is further on if a quoted cell holds a line break.
    pub fn load(&mut self, line: &str, end: usize) -> Result<usize, Cause> {
        let Form::Delimited { reader, .. } = &mut self.form else { return Ok(end) };
        let start = end - without_border(line).len();
        let read = reader
            .seek_raw(SeekFrom::Start(start as u64), Position::new())
            .and_then(|()| reader.read_record(&mut self.record));
        read.map_err(|_| Cause::NotText(line.into()))?;
        let row = &reader.get_ref().get_ref()[start..][..reader.position().byte() as usize];
        let row = row.trim_end_matches('\n');
        if start + row.len() > end && row.matches('"').count() % 2 == 1 {
            return Err(Cause::OpenQuote);
        }
        Ok(end.max(start + row.len()))
    }

    /// The needed cells of the row that was loaded last, whose first line is `line`.
    pub fn fields<'a>(&'a self, line: &'a str) -> Result<Fields<'a>, Cause> {
        let typed = without_comment(line);
        let cut = match &self.form {
            Form::Delimited { .. } => Some(Vec::from_iter(&self.record)),
            Form::Aligned(alignment) => alignment.cut(line).or_else(|| alignment.cut(typed)),
            Form::Spaced => None,
        };
        let as_cut = cut.as_ref().and_then(|cells| self.columns.fields(cells, true));
        let is_aligned = matches!(self.form, Form::Aligned(_));
        let is_sound = |fields: &Fields| {
            // `dn1 a` may fit under one heading by chance.
            names::weight(fields.weight).is_ok()
                && !(is_aligned && fields.nodes.iter().any(|node| node.contains(' ')))
        };
        let as_cut = match as_cut {
            Some(fields) if is_sound(&fields) => return Ok(fields),
            doubtful => doubtful,
        };
        // A row that does not fit the table's form may have been added by hand.
        let by_hand = [cells::between_gaps(typed), cells::typed(typed)];
        let found = cut.as_ref().map_or(by_hand[1].len(), Vec::len);
        let readings = by_hand.iter().filter_map(|cells| self.columns.fields(cells, false));
        let mut readings = Vec::from_iter(readings.filter(|each| names::host(each.host).is_ok()));
        match readings.iter().position(is_sound) {
            Some(at) => Ok(readings.swap_remove(at)),
            None => (as_cut.or(readings.into_iter().next()))
                .ok_or(Cause::UnlikeHeader { found, wanted: self.columns.width() }),
        }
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
