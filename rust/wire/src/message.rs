//! The bytes of a control request and of its response.

use strew_core::{NodeSpec, Service, Space, StorageType};

use crate::Fault;
use crate::layout::*;
use crate::words::amount;

/// Takes values off the front of a message.
#[derive(Debug)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// A number.
    pub fn number(&mut self) -> Result<i64, Fault> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(Fault::Malformed("request"))?;
        self.0 = rest;
        Ok(i64::from_be_bytes(*bytes))
    }

    /// Bytes, after their length.
    pub fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.number()? as usize;
        self.0.split_off(..length).ok_or(Fault::Malformed("request"))
    }

    /// Text, after its length.
    pub fn text(&mut self) -> Result<&'a str, Fault> {
        str::from_utf8(self.bytes()?).map_err(|_| Fault::Malformed("text"))
    }

    /// A node. This is Rust's only decoding of one, and Java's `ControlRequest.node` its only
    /// encoding.
    pub fn node(&mut self) -> Result<NodeSpec<'a>, Fault> {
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
            reported: self.number()? != 0,
            space: Default::default(),
        };
        let types = self.number()?;
        for ordinal in (0..StorageType::COUNT).filter(|ordinal| types >> ordinal & 1 != 0) {
            let (capacity, free) = (amount(self.number()?), amount(self.number()?));
            node.space[ordinal] = Some(Space { capacity, free });
        }
        Ok(node)
    }

    /// A list of nodes.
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

/// Appends values to a message.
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

    /// A node, for tests that stand in for Java.
    pub fn node(&mut self, node: &NodeSpec<'_>) -> &mut Self {
        // No `..`, so that a new field cannot be forgotten.
        let NodeSpec { name, address, port, location, upgrade_domain, service, space, reported } =
            *node;
        self.text(name).text(address).number(port.into()).text(location);
        self.text(upgrade_domain.unwrap_or_default()).number(match service {
            Service::Normal => SERVICE_NORMAL,
            Service::Decommissioning => SERVICE_DECOMMISSIONING,
            Service::Maintenance => SERVICE_MAINTENANCE,
        });
        let types =
            space.iter().rev().fold(0, |bits, space| bits << 1 | i64::from(space.is_some()));
        self.number(reported.into()).number(types);
        for Space { capacity, free } in space.into_iter().flatten() {
            self.number(capacity as i64).number(free as i64);
        }
        self
    }
}
