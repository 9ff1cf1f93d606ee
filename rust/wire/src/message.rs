//! The bytes of a letter and of its answer.

use strew_core::{NodeSpec, Service, Space, StorageType};

use crate::Fault;
use crate::layout::*;
use crate::words::amount;

/// Takes values off the front of a letter.
#[derive(Debug)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// A number.
    pub fn number(&mut self) -> Result<i64, Fault> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(Fault::Malformed("letter"))?;
        self.0 = rest;
        Ok(i64::from_be_bytes(*bytes))
    }

    /// Bytes, after their length.
    pub fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.number()? as usize;
        self.0.split_off(..length).ok_or(Fault::Malformed("letter"))
    }

    /// Text, after its length.
    pub fn text(&mut self) -> Result<&'a str, Fault> {
        str::from_utf8(self.bytes()?).map_err(|_| Fault::Malformed("text"))
    }

    pub(crate) fn node(&mut self) -> Result<NodeSpec<'a>, Fault> {
        let mut node = NodeSpec {
            name: self.text()?,
            address: self.text()?,
            port: self.number()?.try_into().unwrap_or(0),
            location: self.text()?,
            upgrade_domain: Some(self.text()?).filter(|name| !name.is_empty()),
            service: match self.number()? {
                SERVICE_NORMAL => Service::Normal,
                SERVICE_DECOMMISSIONING => Service::Decommissioning,
                SERVICE_MAINTENANCE => Service::Maintenance,
                _ => return Err(Fault::Malformed("service state")),
            },
            ..NodeSpec::default()
        };
        let types = self.number()?;
        for ordinal in (0..StorageType::COUNT).filter(|ordinal| types >> ordinal & 1 != 0) {
            let (capacity, free) = (amount(self.number()?), amount(self.number()?));
            node.space[ordinal] = Some(Space { capacity, free });
        }
        Ok(node)
    }

    pub(crate) fn nodes(&mut self) -> Result<Vec<NodeSpec<'a>>, Fault> {
        let count = self.number()?;
        if count > MAX_NODES as i64 {
            let cause =
                format!("There are {count} DataNodes, and Strew serves at most {MAX_NODES}.");
            return Err(Fault::Refused(cause.into()));
        }
        // Each takes more bytes than this, so a false count cannot reserve much.
        let mut nodes = Vec::with_capacity((count as usize).min(self.0.len() / 32));
        for _ in 0..count {
            nodes.push(self.node()?);
        }
        Ok(nodes)
    }
}

/// Appends values to a letter.
#[derive(Debug, Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    /// A number.
    pub fn number(&mut self, number: i64) -> &mut Self {
        self.0.extend(number.to_be_bytes());
        self
    }

    /// Text, after its length.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as i64).0.extend(text.as_bytes());
        self
    }
}
