//! Opens what the user names, and reads it a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use strew_audit::Node;
use strew_host_map::HostMap;

/// Well above Hadoop's longest line: 512 replicas, or a path of 8,000 characters.
const MAX_LINE: u64 = 1 << 20;

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn host_map(path: &Path) -> Result<HostMap> {
    let mut bytes = Vec::new();
    let mut file = open(path)?.take(HostMap::MAX_BYTES as u64 + 1);
    let context = || format!("host map {}", path.display());
    file.read_to_end(&mut bytes).with_context(context)?;
    HostMap::parse(&bytes).with_context(context)
}

/// A node at `ip:port`, as Hadoop's tools print it.
pub fn node_at(address: &str, location: &str) -> Result<Node> {
    let parts = address.rsplit_once(':').and_then(|(ip, port)| Some((ip, port.parse().ok()?)));
    let (ip, port) =
        parts.with_context(|| format!("{address:?} is not a DataNode's address:port"))?;
    Ok(Node::new(ip, port, location))
}

/// A bar on standard error, drawn only on a terminal.
pub fn progress(length: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Input that may be far larger than memory.
pub enum Source {
    File(File),
    Pipe(Box<dyn Read>),
}

impl Source {
    /// Opens `path`; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Pipe(Box::new(io::stdin())));
        }
        let file = open(path)?;
        Ok(if file.metadata()?.is_file() { Self::File(file) } else { Self::Pipe(Box::new(file)) })
    }

    /// Reads from the start, with a progress bar.
    pub fn lines(&mut self, task: &'static str) -> Result<Lines<'_>> {
        Ok(match self {
            Self::File(file) => {
                file.rewind()?;
                let bar = progress(
                    Some(file.metadata()?.len()),
                    "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left",
                );
                Lines::new(bar.with_message(task).wrap_read(file))
            }
            Self::Pipe(pipe) => {
                let bar = progress(None, "{msg} {spinner} {bytes}, {bytes_per_sec}");
                Lines::new(bar.with_message(task).wrap_read(pipe))
            }
        })
    }

    /// Whether `text` is in the first few megabytes. The input is left ready to be read.
    pub fn mentions_early(&mut self, text: &str) -> Result<bool> {
        const BEGINNING: u64 = 4 << 20;
        let mut bytes = Vec::new();
        match self {
            Self::File(file) => drop(file.take(BEGINNING).read_to_end(&mut bytes)?),
            Self::Pipe(pipe) => {
                pipe.take(BEGINNING).read_to_end(&mut bytes)?;
                let rest = std::mem::replace(pipe, Box::new(io::empty()));
                *pipe = Box::new(io::Cursor::new(bytes.clone()).chain(rest));
            }
        }
        let mut decoded = Vec::new();
        decode(&bytes[..]).read_to_end(&mut decoded)?;
        Ok(memchr::memmem::find(&decoded, text.as_bytes()).is_some())
    }

    /// Lets `first` read the input and leaves it ready to be read again. A pipe is copied to a
    /// temporary file on the way.
    pub fn preview<T>(
        &mut self,
        task: &'static str,
        first: impl FnOnce(Lines) -> Result<T>,
    ) -> Result<T> {
        let Self::Pipe(pipe) = self else {
            return first(self.lines(task)?);
        };
        let copy = tempfile::tempfile().context(NO_COPY)?;
        let from = std::mem::replace(pipe, Box::new(io::empty()));
        *pipe = Box::new(Tee { from, to: copy.try_clone()? });
        let result = first(self.lines(task)?);
        *self = Self::File(copy);
        result
    }
}

const NO_COPY: &str = "cannot copy the input to a temporary file; set TMPDIR, or name a file";

fn decode(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

struct Tee {
    from: Box<dyn Read>,
    to: File,
}

impl Read for Tee {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.from.read(buffer)?;
        io::Write::write_all(&mut self.to, &buffer[..length])
            .map_err(|error| io::Error::other(format!("{NO_COPY}: {error}")))?;
        Ok(length)
    }
}

/// Lines without their endings.
pub struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
}

impl<'a> Lines<'a> {
    pub fn new(reader: impl Read + 'a) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 17, Box::new(decode(reader))),
            line: Vec::new(),
        }
    }

    /// Calls `each` with every line, and adds the line's number to its errors.
    pub fn for_each(mut self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        for number in 1u64.. {
            self.line.clear();
            let length = (&mut self.reader).take(MAX_LINE).read_until(b'\n', &mut self.line)?;
            if length == 0 {
                break;
            }
            ensure!(
                (length as u64) < MAX_LINE,
                "line {number} is over 1 MB, so this is not text that Hadoop printed"
            );
            let only_line = number == 1 && !self.line.ends_with(b"\n");
            ensure!(
                !(only_line && self.line.trim_ascii().contains(&b'\r')),
                "its lines end in CR alone; save it with LF or CRLF"
            );
            let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
            each(line.strip_suffix(b"\r").unwrap_or(line))
                .with_context(|| format!("line {number}"))?;
        }
        Ok(())
    }
}
