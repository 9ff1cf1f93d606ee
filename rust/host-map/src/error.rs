//! Why a host map was refused, and the limits on its size.

use std::fmt;

pub const MAX_BYTES: usize = 64 << 20;
/// Room for the widest listing of OpenStack; it bounds the work spent on a file of another kind.
pub const MAX_LINE: usize = 64 << 10;
/// Far more than one NameNode serves. Reading so many takes about 300 MB.
pub const MAX_NODES: usize = 500_000;

/// A refusal that names the line, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct MapError {
    line: Option<u32>,
    cause: MapFault,
}

impl MapError {
    pub(crate) fn too_large() -> Self {
        Self { line: None, cause: MapFault::TooLarge }
    }

    /// The line at fault, counted from 1, unless it is the whole file.
    pub fn line(&self) -> Option<u32> {
        self.line
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum MapFault {
    #[error(
        "the file is over {} MB; list only DataNodes and clients",
        MAX_BYTES >> 20
    )]
    TooLarge,
    #[error("the map lists over {MAX_NODES} names and addresses; list only DataNodes and clients")]
    TooManyNodes,
    #[error(
        "this is JSON, which is not read; export a table instead, such as with `-f csv` for \
         OpenStack or `-o custom-columns` for kubectl"
    )]
    Json,
    #[error(
        "the host {0} was cut short or wrapped to fit the table's width; export CSV instead, such \
         as with Export-Csv or `-f csv`"
    )]
    CutShort(Quoted),
    #[error("{0} is a key=value setting, not a host; write `node host [weight]`")]
    KeyValue(Quoted),
    #[error("the line is over {} bytes; write one `node host [weight]` a line", MAX_LINE)]
    LongLine,
    #[error("{0} is not readable text; save the file as plain text in UTF-8")]
    NotText(Quoted),
    #[error("a quote is never closed; close it, or remove it")]
    OpenQuote,
    #[error("{0} has no host; write `node host [weight]`, with <none> for an unknown host")]
    NoHost(Quoted),
    #[error("the node is blank; write `node host [weight]`, or name the columns in a header row")]
    NoNode,
    #[error(
        "found {0} fields, not `node host [weight]`; start a remark with #, or add a header row \
         that names a Node and a Host column"
    )]
    TooManyFields(usize),
    #[error(
        "found {found} fields where the header has {wanted}; quote a field that holds a \
         separator, and write <none> for a blank"
    )]
    UnlikeHeader { found: usize, wanted: usize },
    #[error(
        "the row is not clear about which field is in which column; lay it out as the header is, \
         write <none> for a blank, and quote a field that holds spaces"
    )]
    UnclearRow,
    #[error(
        "this looks like a header, but it does not name one node column and one host column; \
         call them Node and Host, or start a title with #"
    )]
    UnclearHeader,
    #[error(
        "{0} could be one field or two; use one separator on the line, and quote a name that \
         holds spaces"
    )]
    MixedSeparators(Quoted),
    #[error("{0} could be the host or the weight; write <none> for an unknown host")]
    HostOrWeight(Quoted),
    #[error(
        "{0} is not a name, an address or address:port; list each node in full, and write IPv6 \
         with a port as [::1]:9866"
    )]
    BadNode(Quoted),
    #[error(
        "the weight {0} is not a number of 0 or more; write `node host [weight]` with a weight \
         such as 1.5, or start a remark with #"
    )]
    BadWeight(Quoted),
    #[error("the weight {0} could hold thousands or decimals; write it as 1200 or as 1.2")]
    UnclearWeight(Quoted),
    #[error("{node} has another {what} on line {other}; keep one of the two lines")]
    Contradiction { node: Quoted, what: &'static str, other: u32 },
    #[error("the host {short} could be {first} or {second}; write it in full")]
    UnclearHost { short: Quoted, first: Quoted, second: Quoted },
}

impl MapFault {
    pub fn at(self, line: u32) -> MapError {
        MapError { line: Some(line), cause: self }
    }
}

/// Text from the file, cut short and escaped so that it cannot forge a log line.
#[derive(Debug)]
pub(crate) struct Quoted(String);

impl From<&str> for Quoted {
    fn from(text: &str) -> Self {
        Self(match text.char_indices().nth(80) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text.to_owned(),
        })
    }
}

impl fmt::Display for Quoted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
