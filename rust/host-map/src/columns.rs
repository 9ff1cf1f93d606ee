//! Finds the node, host and weight columns of a table by their headings.

use crate::cells::{SEPARATORS, value, without_comment};
use crate::names;

/// What a heading says that its column holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    /// Nothing that Strew needs.
    Other,
    Weight,
    /// Hyper-V's word for the host. It is read only where no other column could be the host.
    ComputerName,
    /// Free text that holds a node's addresses.
    Networks,
    /// A node's IP address.
    Ip,
    /// Always a node.
    Guest,
    // Of the headings from here on, the last that a table has is the host and the others are
    // nodes. Kubernetes calls a host a node, so `Node` is the host beside `Pod`, but not `Host`.
    Server,
    Hostname,
    Node,
    Host,
    Hypervisor,
}

impl Heading {
    pub fn of(cell: &str) -> Self {
        if cell.len() > 48 || cell.contains(|c: char| c.is_ascii_digit()) {
            return Self::Other;
        }
        let word = cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        // nova prints `OS-EXT-SRV-ATTR: Host`.
        let word = word.strip_prefix("osextsrvattr").unwrap_or(&word);
        match (word, word.strip_suffix("name").unwrap_or(word)) {
            ("name" | "dnsname", _) => Self::Guest,
            (_, "ip" | "podip" | "nodeip" | "ipaddress" | "primaryipaddress") => Self::Ip,
            ("hostname", _) => Self::Hostname,
            ("computername", _) => Self::ComputerName,
            (_, "datanode" | "dn" | "vm" | "pod" | "instance" | "guest" | "virtualmachine")
            | (_, "fqdn" | "address") => Self::Guest,
            (_, "server" | "machine") => Self::Server,
            (_, "node") => Self::Node,
            (_, "host") => Self::Host,
            (_, "hypervisor" | "hypervisorhost" | "physicalhost" | "computehost")
            | (_, "vmhost" | "esxhost" | "esxihost") => Self::Hypervisor,
            (_, "networks") => Self::Networks,
            (_, "weight") => Self::Weight,
            _ => Self::Other,
        }
    }
}

/// The cells of one row that Strew needs.
pub struct Fields<'a> {
    /// The node's names and addresses.
    pub nodes: Vec<&'a str>,
    pub host: &'a str,
    pub weight: &'a str,
}

impl Fields<'_> {
    /// The nodes and the host.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().copied().chain([self.host])
    }

    /// Whether no cell looks like two, as it would if the row had been cut in the wrong places.
    pub fn is_plain(&self) -> bool {
        let is_two = |cell: &str| cell.contains(' ') || cell.contains(SEPARATORS);
        names::weight(self.weight).is_ok() && !self.names().any(is_two)
    }

    /// Whether both would add the same to the map.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let known = |name: &&str| !names::is_placeholder(name);
        self.names().filter(known).eq(other.names().filter(known))
            && known(&self.host) == known(&other.host)
            && names::weight(self.weight).ok() == names::weight(other.weight).ok()
    }

    /// Whether there is text for the host and for a node.
    pub fn is_filled(&self) -> bool {
        !self.host.is_empty() && self.nodes.iter().any(|node| !node.is_empty())
    }
}

/// Where a table keeps what Strew needs.
pub struct Columns {
    headings: Vec<Heading>,
    host: usize,
    weight: Option<usize>,
}

impl Columns {
    /// `None` unless the cells name a node column and exactly one host column.
    pub fn of(cells: &[impl AsRef<str>]) -> Option<Self> {
        let width = cells.iter().rposition(|cell| !value(cell.as_ref()).is_empty())? + 1;
        let headings = Vec::from_iter(cells[..width].iter().map(|cell| Heading::of(cell.as_ref())));
        let has = |heading| headings.iter().filter(|&&each| each == heading).count();
        let last = headings.iter().copied().max()?;
        let host = if last >= Heading::Server { last } else { Heading::ComputerName };
        // `NODE HOSTNAME` could be meant either way round.
        let most = if host == Heading::Node { Heading::Guest } else { Heading::Hypervisor };
        let is_node = |&each: &Heading| each != host && (Heading::Networks..=most).contains(&each);
        if has(host) != 1 || !headings.iter().any(is_node) {
            return None;
        }
        let column = |heading| headings.iter().position(|&each| each == heading);
        // Under `node host`, a row may still add a weight.
        let weight = column(Heading::Weight).or((width == 2).then_some(2));
        Some(Self { host: column(host)?, weight, headings })
    }

    pub fn width(&self) -> usize {
        self.headings.len()
    }

    /// The width, and one more if a row may add a weight that has no heading.
    pub fn width_with_weight(&self) -> usize {
        self.width() + usize::from(self.weight == Some(self.width()))
    }

    pub fn ends_with_weight(&self) -> bool {
        self.headings.last() == Some(&Heading::Weight)
    }

    /// Whether a cell that should be a node's address, beside its name, is something else.
    pub fn has_bad_address(&self, cells: &[&str]) -> bool {
        let is_bad = |cell| !names::is_placeholder(cell) && !names::is_address(cell);
        let mut cells = self.headings.iter().zip(cells);
        (0..self.width()).filter(|&at| self.is_node(at)).count() > 1
            && cells.any(|(&heading, cell)| heading == Heading::Ip && is_bad(value(cell)))
    }

    /// Whether Strew needs every column.
    pub fn are_all_needed(&self) -> bool {
        (0..self.width()).all(|at| self.is_needed(at))
    }

    fn is_needed(&self, at: usize) -> bool {
        self.is_node(at) || at == self.host || Some(at) == self.weight
    }

    fn is_node(&self, at: usize) -> bool {
        at != self.host && self.headings.get(at).is_some_and(|&each| each >= Heading::Networks)
    }

    /// Picks the needed cells from a row. `None` if the row has too few or too many cells to tell
    /// which is which. `keeps_blanks` says that a blank cell would be among `cells`.
    pub fn fields<'a>(&self, cells: &[&'a str], keeps_blanks: bool) -> Option<Fields<'a>> {
        let width = self.width();
        let required = (0..width).rfind(|&at| self.is_node(at) || at == self.host)? + 1;
        let mut cells = cells.to_vec();
        let starts_comment = |&at: &usize| {
            (self.is_needed(at) || at >= width) && without_comment(cells[at]) != cells[at]
        };
        if let Some(at) = (required - 1..cells.len()).find(starts_comment) {
            cells.truncate(at + 1);
            cells[at] = without_comment(cells[at]);
        }
        // Where the unneeded columns all come last, nothing in them can shift a needed cell.
        let needed = (0..width).filter(|&at| self.is_needed(at)).count();
        let tail_is_free = needed < width
            && (0..needed).all(|at| self.is_needed(at))
            && (keeps_blanks || required == 2);
        let (least, most) = match self.weight {
            _ if tail_is_free => (required, usize::MAX),
            Some(at) if at + 1 >= width => (at, at + 1),
            _ => (width, width),
        };
        let cell = |at: usize| cells.get(at).map_or("", |cell| value(cell));
        let weight = self.weight.map_or("", cell);
        if cells.len() < least
            || (most..cells.len()).any(|at| !cell(at).is_empty())
            || (self.weight == Some(width) && names::weight(weight).is_err())
        {
            return None;
        }
        let mut nodes = Vec::new();
        for at in (0..width).filter(|&at| self.is_node(at)) {
            match self.headings[at] {
                Heading::Networks => nodes.extend(names::addresses(cell(at))),
                _ => nodes.push(cell(at)),
            }
        }
        Some(Fields { nodes, host: cell(self.host), weight })
    }
}
