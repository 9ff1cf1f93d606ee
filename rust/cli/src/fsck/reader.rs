//! Follows fsck's output from line to line, and proves that no file or block is left out.

use anyhow::{Result, bail, ensure};
use memchr::memmem;

use super::block::{self, Visitor};
use super::file::{File, Head};
use super::text::{COMMAND, first_colon, number};
use crate::input::Lines;

/// What the output covers.
#[derive(Default)]
pub struct Coverage {
    /// The path of each run.
    pub roots: Vec<String>,
    pub files: u64,
    /// Open files that fsck counted and did not list.
    pub unlisted_open_files: u64,
    /// Replicas on nodes in maintenance, by fsck's own count.
    pub replicas_in_maintenance: u64,
    /// Open files whose last block is not listed. Hadoop 2 never lists an unfinished block.
    pub unlisted_open_blocks: u64,
    /// Whether snapshots were listed, where the output shows that.
    pub includes_snapshots: Option<bool>,
}

impl Coverage {
    /// Whether fsck was run on the whole file system.
    pub fn is_from_root(&self) -> bool {
        self.roots.iter().any(|root| root == "/")
    }
}

/// Passes every block to `visitor`.
pub fn read(lines: Lines, visitor: &mut impl Visitor) -> Result<Coverage> {
    let mut reader = Reader::default();
    let (mut number, mut first_mark) = (0u64, None);
    let read = lines.for_each(|line| {
        number += 1;
        first_mark = first_mark.or_else(|| Some((number, foreign_mark(line)?)));
        reader.line(line, visitor)
    });
    read.and_then(|()| reader.finish()).map_err(|error| match first_mark {
        Some((number, mark)) => error.context(format!(
            "line {number} holds {mark}, which fsck does not print; redirect its output straight \
             to a file"
        )),
        None => error,
    })
}

/// What a terminal or pasting has added to the line. A path may really hold these, so they cannot
/// be removed, and are only named if the output is refused.
fn foreign_mark(line: &[u8]) -> Option<&'static str> {
    let mut marks = memchr::memchr2_iter(0x1b, 0xc2, line).take_while(|_| !line.starts_with(b"/"));
    marks.find_map(|at| match line[at..] {
        [0x1b, b'[', ..] => Some("colour codes"),
        [0xc2, 0xa0, ..] => Some("non-breaking spaces"),
        _ => None,
    })
}

const CUT_OFF: &str =
    "the output was cut off before fsck's last line, \"The filesystem under path ... is ...\"";

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Between,
    Listing,
    Summary,
    /// fsck ended without a summary. Its next line says why.
    Failed,
}

#[derive(Default, PartialEq)]
struct Totals {
    files: u64,
    blocks: u64,
}

#[derive(Default)]
struct Reader {
    stage: Stage,
    coverage: Coverage,
    listed: Totals,
    claimed: Totals,
    file: File,
    blocks_read: u64,
    /// The first lines of a path that holds line breaks.
    broken_path: Vec<u8>,
    blocks: block::Parser,
}

impl Reader {
    fn finish(self) -> Result<Coverage> {
        match self.stage {
            Stage::Between if self.coverage.roots.is_empty() => {
                bail!(
                    "it has no line \"FSCK started by\", so it is not fsck's output or its start \
                     is lost; run: {COMMAND}"
                )
            }
            Stage::Between => Ok(self.coverage),
            Stage::Failed => bail!("fsck failed before it finished; run: {COMMAND}"),
            Stage::Listing | Stage::Summary => bail!("{CUT_OFF}; run: {COMMAND}"),
        }
    }

    fn line(&mut self, line: &[u8], visitor: &mut impl Visitor) -> Result<()> {
        if line.starts_with(b"FSCK started by ")
            && line.contains(&b':')
            && self.broken_path.is_empty()
        {
            ensure!(self.stage == Stage::Between, "{CUT_OFF}; run: {COMMAND}");
            self.stage = Stage::Listing;
            return Ok(());
        }
        match self.stage {
            Stage::Between => {
                self.preamble(&String::from_utf8_lossy(line));
                Ok(())
            }
            Stage::Failed if line.trim_ascii().is_empty() => Ok(()),
            Stage::Failed => bail!(
                "fsck failed with {:?}; fix that, then as the HDFS superuser run: {COMMAND}",
                String::from_utf8_lossy(line)
            ),
            Stage::Listing => self.listing(line, visitor),
            Stage::Summary => self.summary(String::from_utf8_lossy(line).trim()),
        }
    }

    /// The client prints its request on standard error, which may have been saved too.
    fn preamble(&mut self, line: &str) {
        if line.starts_with("Connecting to namenode via ") && line.contains("&replicadetails=1") {
            self.coverage.includes_snapshots = Some(line.contains("&includeSnapshots=1"));
        }
    }

    fn saw_snapshot(&mut self) {
        self.coverage.includes_snapshots = Some(true);
    }

    fn listing(&mut self, line: &[u8], visitor: &mut impl Visitor) -> Result<()> {
        let Some(colon) = first_colon(line) else {
            return self.remark(line);
        };
        let (before, after) = (&line[..colon], &line[colon + 1..]);
        if after.starts_with(b"blk_") && block::is_numbered(before) {
            let block = self.blocks.parse(after, &self.file, visitor)?;
            self.blocks_read += 1;
            ensure!(
                self.blocks_read <= self.file.blocks + u64::from(self.file.open),
                "this block belongs to no file, so lines are lost; run: {COMMAND}"
            );
            // Hadoop 2.7 calls a block missing until it is complete.
            let is_last = self.file.open && self.blocks_read == self.file.blocks;
            if is_last && self.file.is_from_hadoop_2 && block.replicas.is_empty() {
                self.coverage.unlisted_open_blocks += 1;
            } else {
                visitor.block(&self.file, block)?;
            }
        } else if let Some(head) = Head::parse(before, after)? {
            self.end_file()?;
            self.file.start(&self.broken_path, head);
            self.listed.files += 1;
            self.listed.blocks = self.listed.blocks.saturating_add(self.file.blocks);
            if self.file.in_snapshot {
                self.saw_snapshot();
            }
            self.file.note_replication(after);
        } else if before.starts_with(b" Under replicated ") {
            self.file.note_replication(after);
        } else if after.starts_with(b" CORRUPT blockpool ") {
            self.file.corrupt = true;
        } else if before.strip_suffix(b"Status").is_some_and(|dots| dots.iter().all(|&b| b == b'.'))
        {
            // Without -files, Hadoop 2 prints a dot for each file on the same line.
            self.end_file()?;
            self.stage = Stage::Summary;
        } else if line.starts_with(b"FSCK ended at ") {
            self.stage = Stage::Failed;
        }
        self.broken_path.clear();
        Ok(())
    }

    /// A line with no colon: a directory, part of a path, or a word on the file above.
    fn remark(&mut self, line: &[u8]) -> Result<()> {
        if line.ends_with(b" <dir>") || line.ends_with(b" <symlink>") {
            if line.ends_with(b"/.snapshot <dir>") {
                self.saw_snapshot();
            }
            self.broken_path.clear();
        } else if line.starts_with(b"/") || !self.broken_path.is_empty() {
            self.broken_path.extend_from_slice(line);
            self.broken_path.push(b'\n');
            ensure!(self.broken_path.len() < 1 << 20, "this is not fsck's listing; run: {COMMAND}");
        } else if line.starts_with(b"Path '") && line.ends_with(b"' does not exist") {
            bail!("fsck was given a path that does not exist; run: {COMMAND}");
        }
        Ok(())
    }

    fn end_file(&mut self) -> Result<()> {
        // Even Hadoop 3 skips the last block of an open file if it is completed at that moment.
        ensure!(
            self.blocks_read + u64::from(self.file.open) >= self.file.blocks,
            "{:?} has {} block(s) and {} are listed, so the output was made without -blocks or \
             has lost lines; run: {COMMAND}",
            String::from_utf8_lossy(&self.file.path),
            self.file.blocks,
            self.blocks_read
        );
        self.coverage.unlisted_open_blocks += u64::from(self.blocks_read < self.file.blocks);
        (self.blocks_read, self.file.blocks, self.file.open) = (0, 0, false);
        Ok(())
    }

    fn summary(&mut self, line: &str) -> Result<()> {
        let add = |total: &mut u64, label: &str| {
            let count = memmem::find(line.as_bytes(), label.as_bytes())
                .and_then(|at| number(line[at + label.len()..].trim_start().as_bytes()));
            *total = total.saturating_add(count.map_or(0, |(count, _)| count));
        };
        add(&mut self.claimed.files, "Total files:");
        add(&mut self.claimed.blocks, "(validated):");
        add(&mut self.coverage.unlisted_open_files, "Files currently being written:");
        add(&mut self.coverage.replicas_in_maintenance, "InMaintenanceReplicas:");
        if line.starts_with("Fsck on path '") {
            bail!("fsck reports that it failed; see the NameNode's log, then run: {COMMAND}");
        }
        let last = line.strip_prefix("The filesystem under path '");
        let Some(root) = last.and_then(|last| {
            last.strip_suffix("' is HEALTHY").or(last.strip_suffix("' is CORRUPT"))
        }) else {
            return Ok(());
        };
        let (listed, claimed) = (&self.listed, &self.claimed);
        ensure!(
            listed == claimed,
            "fsck counts {} files of {} blocks and lists {} of {}, so the output was made \
             without -files or has lost lines; run: {COMMAND}",
            claimed.files,
            claimed.blocks,
            listed.files,
            listed.blocks
        );
        self.coverage.roots.push(root.into());
        self.coverage.files = listed.files;
        self.stage = Stage::Between;
        Ok(())
    }
}
