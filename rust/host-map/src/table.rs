//! A table under a header. The header decides, once, how its rows are cut into cells.

use std::io::{Cursor, SeekFrom};

use csv::{Position, ReaderBuilder, StringRecord};

use crate::aligned::Alignment;
use crate::by_hand::{self, Fit};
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

/// Whether a row really has its table's form.
enum Trust {
    Certain,
    /// It makes sense in that form, and says something else as a row that was typed by hand.
    Unclear,
    /// It is read so only if it makes no sense as a row that was typed by hand.
    Doubtful,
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
        let spaced = |columns| (columns, Form::Spaced);
        let by_gaps = || Columns::of(&cells::between_gaps(header)).map(spaced);
        // A title such as "DataNode to host map" has the words of a header, and others.
        let words = Columns::of(&cells::words(header)).filter(Columns::are_all_needed).map(spaced);
        let is_underlined = below.starts_with('-');
        let only_words_fit = words.is_some() && !is_underlined && by_gaps().is_none();
        let aligned = || {
            let alignment = (!header.contains('\t')).then(|| match only_words_fit {
                true => Alignment::of_words(header),
                false => Alignment::of(header, below),
            })?;
            Some((Columns::of(&alignment.cut(header)?)?, Form::Aligned(alignment)))
        };
        if header.trim().contains("  ") || is_underlined {
            return aligned().or_else(by_gaps).or(words);
        }
        // With no gap and no underline, nothing shows that two words are one heading.
        let is_parted = |(columns, _): &(Columns, Form)| {
            header.contains('\t') || columns.width() == cells::words(header).len()
        };
        words.or_else(|| aligned().or_else(by_gaps).filter(is_parted))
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
        let found = cut.as_ref().map_or_else(|| cells::typed(typed).len(), Vec::len);
        let unlike = match self.columns.width() {
            wanted if wanted != found => MapFault::UnlikeHeader { found, wanted },
            _ => MapFault::UnclearRow,
        };
        let by_hand = || by_hand::read(&self.columns, typed);
        let Some((cut, cells)) =
            cut.and_then(|cells| Some((self.columns.fields(&cells, true)?, cells)))
        else {
            return by_hand()?.map(|reading| reading.fields).ok_or(unlike);
        };
        match self.trust(line, &cells, &cut) {
            Trust::Certain => Ok(cut),
            Trust::Unclear => Err(MapFault::UnclearRow),
            Trust::Doubtful => match by_hand()?.filter(|reading| reading.fit < Fit::Poor) {
                Some(reading) => Ok(reading.fields),
                None if cut.is_filled() && !is_in_wrong_column(&cut) => Ok(cut),
                None => Err(MapFault::UnclearRow),
            },
        }
    }

    /// How far to believe `cells`, which the table's form cut from `line`.
    fn trust(&self, line: &str, cells: &[&str], fields: &Fields) -> Trust {
        // The separator may have been found in a comment, or in a row that has another.
        let is_miscut = |cell: &str| cell.contains(" #") || cell.contains(SEPARATORS);
        if names::weight(fields.weight).is_err() || fields.names().any(is_miscut) {
            return Trust::Doubtful;
        }
        let (typed, width) = (without_comment(line), self.columns.width());
        match &self.form {
            Form::Aligned(alignment) => self.trust_aligned(alignment, typed, cells, fields),
            // Two tabs may only line the cells up.
            Form::Delimited { separator: '\t', .. }
                if cells.len() != width && typed.trim().contains("\t\t") =>
            {
                let filled = cells::between_gaps(typed);
                let could_be_host =
                    |cell: &&str| !names::is_placeholder(cell) && !fields.nodes.contains(cell);
                if filled.len() == width {
                    Trust::Doubtful
                } else if cells.len() > width
                    && !fields.is_filled()
                    && filled.iter().any(could_be_host)
                {
                    Trust::Unclear
                } else {
                    Trust::Certain
                }
            }
            // The comma in `dn1 esx1 1,5` separates nothing.
            Form::Delimited { separator: ',', .. } if !fields.is_plain() => {
                let is_decimal =
                    |word: &&str| word.contains(',') && names::weight(cells::value(word)).is_ok();
                match cells::words(typed).iter().any(is_decimal) {
                    true => Trust::Doubtful,
                    false => Trust::Certain,
                }
            }
            Form::Delimited { .. } | Form::Spaced => Trust::Certain,
        }
    }

    /// A row that is not lined up may seem to be, by chance. `line` has no comment.
    fn trust_aligned(
        &self,
        alignment: &Alignment,
        line: &str,
        cells: &[&str],
        fields: &Fields,
    ) -> Trust {
        let has_gap = |text: &str| without_comment(text).trim_end().contains("  ");
        let (is_plain, is_filled) = (fields.is_plain(), fields.is_filled());
        let unclear_if = |is_unclear| if is_unclear { Trust::Unclear } else { Trust::Certain };
        let is_separated = !has_gap(line) && cells[0].ends_with(SEPARATORS);
        if is_separated || line.contains('\t') || cells.iter().any(|cell| has_gap(cell)) {
            Trust::Doubtful
        } else if is_plain && is_filled {
            unclear_if(
                cells.contains(&"")
                    && (alignment.has_text_on_right(line) || self.columns.has_bad_address(cells))
                    && by_hand::may_hide_blank(&self.columns, line, fields),
            )
        } else if !has_gap(line) {
            Trust::Doubtful
        } else if is_plain {
            let has_name = fields.names().any(|name| !name.is_empty());
            unclear_if(
                (has_name && alignment.has_text_on_right(line))
                    || by_hand::may_hide_blank(&self.columns, line, fields),
            )
        } else if is_filled && fields.host.parse::<u64>().is_err() {
            // A name with a space in it could be two cells.
            let by_hand = by_hand::read(&self.columns, line);
            unclear_if(by_hand.is_ok_and(|other| other.is_some_and(|it| it.fit == Fit::Exact)))
        } else {
            Trust::Doubtful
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

/// Whether a name has swallowed the next cell or a comment, or is really a weight.
fn is_in_wrong_column(fields: &Fields) -> bool {
    let is_decimal = |name: &str| name.contains(',') && names::weight(name).is_ok();
    fields.host.contains(" #") || fields.names().any(|name| name.contains("  ") || is_decimal(name))
}
