//! Prints the paths at risk as they are found.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::num::NonZeroUsize;

use anyhow::Result;
use memchr::memchr_iter;

use crate::output::{plain, remark, unless_closed, words};

pub struct Paths {
    out: BufWriter<StdoutLock<'static>>,
    depth: Option<NonZeroUsize>,
    null: bool,
    /// fsck walks the tree depth first, so a repeat can only be of the last path.
    last: Vec<u8>,
    escaped: u64,
}

impl Paths {
    pub fn new(depth: Option<NonZeroUsize>, null: bool) -> Self {
        Self { out: BufWriter::new(io::stdout().lock()), depth, null, last: Vec::new(), escaped: 0 }
    }

    pub fn add(&mut self, path: &[u8]) -> Result<()> {
        let end = self.depth.and_then(|depth| memchr_iter(b'/', path).nth(depth.get()));
        let path = &path[..end.unwrap_or(path.len())];
        if path == self.last {
            return Ok(());
        }
        path.clone_into(&mut self.last);
        unless_closed(if self.null {
            self.out.write_all(path).and_then(|()| self.out.write_all(b"\0"))
        } else {
            let shown = plain(&String::from_utf8_lossy(path));
            self.escaped += u64::from(shown.as_bytes() != path);
            writeln!(self.out, "{shown}")
        })
    }

    pub fn finish(mut self) -> Result<()> {
        if self.escaped > 0 {
            remark(&format!(
                "{} had characters that a line cannot hold, which are escaped; -0 prints them \
                 exactly",
                words::several(self.escaped, "path")
            ));
        }
        unless_closed(self.out.flush())
    }
}
