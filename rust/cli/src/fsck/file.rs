//! A file's line: `/a/b 12 bytes, replicated: replication=3, 1 block(s):  OK`.

use anyhow::{Context, Result};
use memchr::{memchr, memrchr};

use super::{COMMAND, number};

/// How a file's blocks are made redundant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Replicated(usize),
    ErasureCoded { data: usize, parity: usize, cell: u64 },
}

impl Default for Scheme {
    fn default() -> Self {
        Self::Replicated(1)
    }
}

impl Scheme {
    /// Reads a name such as `RS-6-3-1024k` or `RS-LEGACY-6-3-1024k`.
    pub fn of_policy(name: &str) -> Option<Self> {
        let mut parts = name
            .strip_suffix(['k', 'K'])?
            .rsplit('-')
            .map(|part| part.parse::<u16>().ok().filter(|&n| n > 0));
        let (cell, parity, data) = (parts.next()??, parts.next()??.into(), parts.next()??.into());
        // A block's id has four bits for its place in the group.
        (data + parity <= 16).then_some(Self::ErasureCoded {
            data,
            parity,
            cell: u64::from(cell) << 10,
        })
    }

    pub fn is_erasure_coded(self) -> bool {
        matches!(self, Self::ErasureCoded { .. })
    }

    /// How many copies it takes to read a block. A short group has fewer data pieces.
    pub fn needed(self, length: u64) -> usize {
        match self {
            Self::Replicated(_) => 1,
            Self::ErasureCoded { data, cell, .. } => {
                length.div_ceil(cell).clamp(1, data as u64) as usize
            }
        }
    }

    /// How many copies a block should have.
    pub fn wanted(self, length: u64) -> usize {
        match self {
            Self::Replicated(replicas) => replicas,
            Self::ErasureCoded { parity, .. } => self.needed(length) + parity,
        }
    }

    /// The size of a block's largest copy.
    pub fn copy_bytes(self, length: u64) -> u64 {
        match self {
            Self::Replicated(_) => length,
            Self::ErasureCoded { data, cell, .. } => {
                let stripe = cell * data as u64;
                length / stripe * cell + (length % stripe).min(cell)
            }
        }
    }
}

#[derive(Default)]
pub struct File {
    /// Counts up from 1 through the output.
    pub number: u64,
    pub path: Vec<u8>,
    pub scheme: Scheme,
    pub blocks: u64,
    pub open: bool,
    pub in_snapshot: bool,
    /// fsck called one of its blocks corrupt.
    pub corrupt: bool,
}

impl File {
    /// Becomes the next file, in the same buffer.
    pub(super) fn start(&mut self, first_lines: &[u8], head: Head) {
        self.number += 1;
        self.path.clear();
        self.path.extend_from_slice(first_lines);
        self.path.extend_from_slice(head.path);
        self.in_snapshot = self.path.split(|&b| b == b'/').any(|part| part == b".snapshot");
        (self.scheme, self.blocks, self.open, self.corrupt) =
            (head.scheme, head.blocks, head.open, false);
    }
}

pub(super) struct Head<'a> {
    path: &'a [u8],
    scheme: Scheme,
    blocks: u64,
    open: bool,
}

impl<'a> Head<'a> {
    /// Reads the two sides of a line's first colon. `None` for a line of another kind.
    pub fn parse(before: &'a [u8], after: &[u8]) -> Result<Option<Self>> {
        let sized = before
            .strip_suffix(b" bytes, replicated")
            .or_else(|| before.strip_suffix(b" bytes, erasure-coded"));
        let head = |sized| {
            Self::of(sized, after)
                .with_context(|| format!("this file's line is cut off or damaged; run: {COMMAND}"))
        };
        sized.map(head).transpose()
    }

    fn of(sized: &'a [u8], after: &[u8]) -> Option<Self> {
        let (scheme, rest) = after.split_at(memchr(b',', after)?);
        let scheme = match scheme.strip_prefix(b" replication=") {
            Some(count) => Scheme::Replicated(u16::try_from(number(count)?.0).ok()?.into()),
            None => Scheme::of_policy(str::from_utf8(scheme.strip_prefix(b" policy=")?).ok()?)?,
        };
        let (blocks, rest) = number(rest.strip_prefix(b", ")?)?;
        let open = rest.strip_prefix(b" block(s)")?.starts_with(b", OPENFORWRITE");
        Some(Self { path: &sized[..memrchr(b' ', sized)?], scheme, blocks, open })
    }
}
