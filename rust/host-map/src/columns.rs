//! Decides which cell is the node, the host and the weight: by a header row, else by position.

use std::borrow::Cow;

use super::cells::{self, Line, value};
use super::error::{Cause, MapError};
use super::names;

/// How many rows of title may stand above the first header.
const TITLE_ROWS: usize = 20;

/// One node, as one line gives it.
pub struct Row<'a> {
    pub line: u32,
    pub node: Cow<'a, str>,
    pub port: Option<u16>,
    pub host: Option<Cow<'a, str>>,
    pub weight: f64,
}

/// Passes each node of the text to `add`.
pub fn read<'a>(text: &'a str, mut add: impl FnMut(Row<'a>)) -> Result<(), MapError> {
    let first_header = cells::lines(text)
        .take(TITLE_ROWS + 1)
        .find_map(|(number, line)| Header::of(&line.ok()?).map(|_| number));
    let mut header = None;
    let mut marks = names::DecimalMarks::default();
    for (number, line) in cells::lines(text) {
        if first_header.is_some_and(|first| number < first) {
            // A title, unless it reads as an entry, as when two files are joined.
            let rows = line.and_then(|line| by_position(&line)?.rows(number));
            let is_machine =
                |row: &Row| row.node.contains(|c: char| c.is_ascii_digit() || ".-".contains(c));
            rows.into_iter().flatten().filter(is_machine).for_each(&mut add);
            continue;
        }
        let line = line.map_err(|cause| cause.at(number))?;
        if let Some(found) = Header::of(&line) {
            header = Some(found);
            continue;
        }
        let fields =
            header.as_ref().map_or_else(|| by_position(&line), |header| header.fields(&line));
        let rows = fields.and_then(|fields| {
            marks.check(fields.weight)?;
            fields.rows(number)
        });
        rows.map_err(|cause| cause.at(number))?.into_iter().for_each(&mut add);
    }
    Ok(())
}

struct Fields<'a> {
    nodes: Vec<&'a str>,
    host: &'a str,
    weight: &'a str,
}

impl<'a> Fields<'a> {
    fn rows(self, line: u32) -> Result<Vec<Row<'a>>, Cause> {
        let mut texts = self.nodes.iter().chain(std::iter::once(&self.host));
        if let Some(&text) = texts.find(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Cause::NotText(text.into()));
        }
        let (host, weight) = (names::host(self.host)?, names::weight(self.weight)?);
        // A pod that has not started has no address yet.
        let nodes = self.nodes.into_iter().filter(|node| !names::is_placeholder(node));
        nodes
            .map(|node| {
                let (node, port) = names::node(node)?;
                Ok(Row { line, node, port, host: host.clone(), weight })
            })
            .collect()
    }
}

fn by_position<'a>(line: &Line<'a>) -> Result<Fields<'a>, Cause> {
    let is_two = |cell: &str| value(cell) == cell && cell.contains(char::is_whitespace);
    let mut cells = line.cells();
    let blank_second = cells.get(1).is_some_and(|cell| cell.is_empty());
    // Tabs may only align, and the comma in `dn1 esx1 1,5` separates nothing.
    let spaced = line.separator == Some('\t') || cells.first().is_some_and(|cell| is_two(cell));
    if spaced
        && line.separator != Some('\t')
        && cells.len() > 2
        && cells[1..].iter().all(|cell| cell.is_empty())
    {
        // A spreadsheet's title, with no header under it to say so.
        return Err(Cause::UnclearHeader);
    } else if spaced {
        cells = line.words();
    }
    while cells.len() > 3 && cells.last().is_some_and(|cell| value(cell).is_empty()) {
        cells.pop();
    }
    let (node, host, weight) = match cells[..] {
        [] => return Err(Cause::NoNode),
        [node] => return Err(Cause::NoHost(node.into())),
        [node, host] => (node, host, ""),
        [node, host, weight] => (node, host, weight),
        _ => return Err(Cause::TooManyFields(cells.len())),
    };
    if value(node).is_empty() {
        Err(Cause::NoNode)
    } else if Column::named(node) != Column::Other {
        Err(Cause::UnclearHeader)
    } else if spaced && blank_second && weight.is_empty() && host.parse::<u64>().is_ok() {
        Err(Cause::HostOrWeight(host.into()))
    } else if is_two(host) {
        Err(Cause::MixedSeparators(host.into()))
    } else {
        Ok(Fields { nodes: vec![value(node)], host: value(host), weight: value(weight) })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// A node or a host. The one that ranks highest is the host: Kubernetes calls a host a node, so
    /// `NODE` is the host beside `POD` and the node beside `HOST`.
    Machine(u8),
    /// Free text that holds a node's addresses.
    Addresses,
    Weight,
    Other,
}

impl Column {
    fn named(cell: &str) -> Self {
        if cell.len() > 48 || cell.contains(|c: char| c.is_ascii_digit()) {
            return Self::Other;
        }
        let word = cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        match word.strip_suffix("name").unwrap_or(&word) {
            "" if !word.is_empty() => Self::Machine(0),
            "datanode" | "dn" | "vm" | "pod" | "instance" | "guest" | "fqdn" | "ip" | "podip"
            | "nodeip" | "address" | "ipaddress" | "virtualmachine" => Self::Machine(0),
            "server" | "machine" => Self::Machine(1),
            "host" if word == "hostname" => Self::Machine(2),
            "node" => Self::Machine(3),
            "host" => Self::Machine(4),
            "hypervisor" | "hypervisorhost" | "physicalhost" | "vmhost" | "esxhost"
            | "esxihost" | "computehost" => Self::Machine(5),
            "networks" => Self::Addresses,
            "weight" => Self::Weight,
            _ => Self::Other,
        }
    }
}

struct Header {
    columns: Vec<Column>,
    host: usize,
}

impl Header {
    fn of(line: &Line) -> Option<Self> {
        if let Some(separator) = line.separator {
            let cells = line.cells();
            let tabs_align = separator == '\t' && !cells[0].is_empty();
            return Self::from(&if tabs_align { line.aligned() } else { cells });
        }
        // A title such as "DataNode to host map" has the words of a header, and others.
        let plain =
            || Self::from(&line.words()).filter(|header| !header.columns.contains(&Column::Other));
        Self::from(&line.aligned()).or_else(plain)
    }

    fn from(cells: &[&str]) -> Option<Self> {
        let width = cells.iter().rposition(|cell| !value(cell).is_empty())? + 1;
        let columns: Vec<_> = cells[..width].iter().map(|cell| Column::named(cell)).collect();
        let ranks = columns.iter().enumerate().filter_map(|(at, column)| match column {
            Column::Machine(rank) => Some((*rank, at)),
            Column::Addresses => Some((0, at)),
            _ => None,
        });
        let (rank, host) = ranks.clone().max()?;
        // `NODE HOSTNAME` could be meant either way round, and so could two columns of one name.
        let is_clear = rank > 0
            && ranks.clone().filter(|other| other.0 == rank).count() == 1
            && ranks.clone().any(|other| other.0 < rank && (rank != 3 || other.0 == 0));
        is_clear.then_some(Self { columns, host })
    }

    fn fields<'a>(&self, line: &Line<'a>) -> Result<Fields<'a>, Cause> {
        let wanted = self.columns.len();
        let weight = self.columns.iter().position(|&column| column == Column::Weight);
        // The weight is optional, in the header and in a row.
        let weight = weight.or((wanted == 2).then_some(2));
        let (least, most) = match weight {
            Some(at) if at + 1 >= wanted => (at, at + 1),
            _ => (wanted, wanted),
        };
        let fits = |cells: &Vec<&str>| {
            cells.len() >= least && cells.iter().skip(most).all(|cell| value(cell).is_empty())
        };
        let found = line.cells();
        let is_weight = |cell: &&str| names::weight(value(cell)).is_ok();
        let readings = match line.separator {
            None => {
                [Some(line.aligned()).filter(|cells| cells.len() == wanted), Some(found.clone())]
            }
            // Two tabs hold a blank cell, or only align.
            Some('\t') => {
                let blanks_fit = weight.and_then(|at| found.get(at)).is_none_or(is_weight);
                [(found.len() == wanted && blanks_fit).then(|| found.clone()), Some(line.aligned())]
            }
            // The comma in `dn1 esx1 1,5` separates nothing.
            _ => {
                let is_decimal = |words: &Vec<&str>| {
                    let last = words.last().filter(|last| last.contains(','));
                    last.is_some_and(is_weight) && weight == Some(words.len() - 1)
                };
                [Some(line.words()).filter(is_decimal), Some(found.clone())]
            }
        };
        let found = found.len();
        let cells = readings
            .into_iter()
            .flatten()
            .find(fits)
            .ok_or(Cause::UnlikeHeader { found, wanted })?;
        let cell = |at: usize| cells.get(at).map_or("", |cell| value(cell));
        let mut nodes = Vec::new();
        for (at, column) in self.columns.iter().enumerate() {
            match column {
                Column::Machine(_) if at != self.host => nodes.push(cell(at)),
                Column::Addresses => nodes.extend(names::addresses(cell(at))),
                _ => {}
            }
        }
        Ok(Fields { nodes, host: cell(self.host), weight: weight.map_or("", cell) })
    }
}
