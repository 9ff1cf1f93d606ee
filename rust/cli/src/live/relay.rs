//! Runs `hdfs strew.Admin`, which carries requests to NameNodes with the cluster's own
//! configuration and credentials.
//!
//! A request is a line of fields with tabs between them, on its standard input, so no name ever
//! passes through a shell. A reply is a line on its standard output: [`MARK`], a word and a text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Error, Result, anyhow, ensure};

/// Tells a reply from what Hadoop's scripts and the JVM print.
const MARK: &str = "strew-reply\t";

pub struct Relay {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    /// Its standard error, which is shown only if it fails.
    errors: File,
}

/// What came of a request.
pub enum Reply {
    Done(String),
    /// The job's id, and how many blocks it has read of how many.
    Running(String),
    /// The NameNode has never run Strew.
    Absent,
    Unreachable(String),
    /// Asking again will not help.
    Refused(String),
    /// The NameNode cannot answer now, as in a failover.
    Unavailable(String),
}

impl Relay {
    pub fn start() -> Result<Self> {
        let home = std::env::var_os("HADOOP_HOME").filter(|home| !home.is_empty());
        let in_home = home.map(|home| Path::new(&home).join("bin/hdfs"));
        let program = in_home.filter(|path| path.exists()).unwrap_or(PathBuf::from("hdfs"));
        let errors = tempfile::tempfile().context("cannot make a temporary file; set TMPDIR")?;
        let mut child = Command::new(&program)
            .arg("strew.Admin")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?)
            .spawn()
            .with_context(|| {
                format!(
                    "cannot run {}; set HADOOP_HOME to the folder that has bin/hdfs, or put hdfs \
                     on the PATH",
                    program.display()
                )
            })?;
        let requests = child.stdin.take().context("hdfs has no standard input")?;
        let replies = BufReader::new(child.stdout.take().context("hdfs has no standard output")?);
        Ok(Self { child, requests, replies, errors })
    }

    pub fn send(&mut self, fields: &[&str]) -> Result<Reply> {
        for field in fields {
            ensure!(!field.contains(['\t', '\n', '\r']), "{field:?} has a tab or a line break");
        }
        if self.requests.write_all((fields.join("\t") + "\n").as_bytes()).is_err() {
            return Err(self.failure());
        }
        loop {
            let mut line = Vec::new();
            if self.replies.read_until(b'\n', &mut line)? == 0 || line.pop() != Some(b'\n') {
                return Err(self.failure());
            }
            let line = String::from_utf8_lossy(&line);
            let Some((_, reply)) = line.split_once(MARK) else { continue };
            let (word, text) = reply.split_once('\t').unwrap_or((reply, ""));
            return Ok(match word {
                "done" => Reply::Done(text.into()),
                "running" => Reply::Running(text.into()),
                "absent" => Reply::Absent,
                "unreachable" => Reply::Unreachable(text.replace('\t', " ")),
                "unavailable" => Reply::Unavailable(text.replace('\t', " ")),
                _ => Reply::Refused(text.replace('\t', " ")),
            });
        }
    }

    /// Why it has ended.
    fn failure(&mut self) -> Error {
        let status = self.child.wait().map_or_else(|error| error.to_string(), |it| it.to_string());
        let mut errors = Vec::new();
        let _ = self.errors.rewind().and_then(|()| self.errors.read_to_end(&mut errors));
        let errors = String::from_utf8_lossy(&errors);
        if errors.contains("main class strew.Admin") {
            return anyhow!(
                "hdfs cannot find the class strew.Admin; copy Strew's jar into share/hadoop/common \
                 on this machine, or add it to HADOOP_CLASSPATH"
            );
        }
        // The lines of a Java stack start with a tab.
        let lines = Vec::from_iter(errors.lines().filter(|line| !line.starts_with('\t')));
        let last = &lines[lines.len().saturating_sub(5)..];
        anyhow!("hdfs strew.Admin ended without an answer ({status}): {}", last.join(" "))
    }
}

impl Drop for Relay {
    /// It holds nothing that needs an orderly end. Where `hdfs` is a wrapper around another
    /// process, that ends when its input closes.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
