//! A file's line: `/a/b 12 bytes, replicated: replication=3, 1 block(s):  OK`. Hadoop 2 leaves
//! out the replication: `/a/b 12 bytes, 1 block(s):  OK`.

use anyhow::{Context, Result};
use memchr::{memchr, memmem, memrchr};
use strew_audit::Scheme;

use super::text::{COMMAND, number};

#[derive(Default)]
pub struct File {
    /// Counts up from 1 through the output.
    pub number: u64,
    pub path: Vec<u8>,
    /// `None` from Hadoop 2, unless fsck complains that the file is under-replicated.
    pub scheme: Option<Scheme>,
    pub is_from_hadoop_2: bool,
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
        self.is_from_hadoop_2 = head.scheme.is_none();
    }

    /// Takes the replication from a complaint in `text`, if the file's line did not give it.
    pub(super) fn note_replication(&mut self, text: &[u8]) {
        const LABEL: &[u8] = b". Target Replicas is ";
        self.scheme = self.scheme.or_else(|| {
            let (count, _) = number(&text[memmem::find(text, LABEL)? + LABEL.len()..])?;
            Some(Scheme::Replicated(u16::try_from(count).ok()?.into()))
        });
    }
}

pub(super) struct Head<'a> {
    path: &'a [u8],
    scheme: Option<Scheme>,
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
        Ok(sized.map(head).transpose()?.or_else(|| Self::of_hadoop_2(before)))
    }

    fn of_hadoop_2(before: &'a [u8]) -> Option<Self> {
        let open = before.strip_suffix(b", OPENFORWRITE");
        let counted = open.unwrap_or(before).strip_suffix(b" block(s)")?;
        let space = memrchr(b' ', counted)?;
        let (blocks, _) = number(&counted[space + 1..])?;
        let sized = counted[..space].strip_suffix(b" bytes,")?;
        let path = &sized[..memrchr(b' ', sized)?];
        Some(Self { path, scheme: None, blocks, open: open.is_some() })
    }

    fn of(sized: &'a [u8], after: &[u8]) -> Option<Self> {
        let (scheme, rest) = after.split_at(memchr(b',', after)?);
        let scheme = match scheme.strip_prefix(b" replication=") {
            Some(count) => Scheme::Replicated(u16::try_from(number(count)?.0).ok()?.into()),
            None => Scheme::of_policy(str::from_utf8(scheme.strip_prefix(b" policy=")?).ok()?)?,
        };
        let (blocks, rest) = number(rest.strip_prefix(b", ")?)?;
        let open = rest.strip_prefix(b" block(s)")?.starts_with(b", OPENFORWRITE");
        Some(Self { path: &sized[..memrchr(b' ', sized)?], scheme: Some(scheme), blocks, open })
    }
}
