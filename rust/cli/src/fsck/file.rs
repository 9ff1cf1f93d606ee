//! A file's line: `/a/b 12 bytes, replicated: replication=3, 1 block(s):  OK`.

use anyhow::{Context, Result};
use memchr::{memchr, memrchr};
use strew_audit::Scheme;

use super::{COMMAND, number};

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
