//! `strew audit`: which blocks are at risk today.

mod feed;
pub mod page;
mod paths;
mod stop;
mod survey;

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::cluster_options::ClusterOptions;
use crate::fsck;
use crate::input::Source;
use crate::output::{Formats, Verdict, remark};
use feed::Feed;
use paths::Paths;
use stop::Stop;

#[derive(clap::Args)]
#[command(after_help = format!(
    "Make the input with:\n  {} > fsck.txt\n  hdfs dfsadmin -report > report.txt",
    fsck::COMMAND
))]
pub struct Arguments {
    /// The output of hdfs fsck, or - for standard input
    #[arg(value_name = "FSCK_OUTPUT", default_value = "-")]
    fsck: PathBuf,
    /// Ask whether these hosts, racks, zones or DataNodes can be taken down now
    #[arg(long, value_name = "HOST,...", value_delimiter = ',')]
    stop: Vec<String>,
    /// Print only the files at risk; with --stop, those that would be unreadable
    #[arg(long, conflicts_with = "json")]
    paths: bool,
    /// With --paths, print their directories, cut at this depth [default: 2]
    #[arg(long, requires = "paths", value_name = "DEPTH")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "2")]
    dirs: Option<NonZeroUsize>,
    /// With --paths, end each path with NUL, for xargs -0
    #[arg(short = '0', long, requires = "paths")]
    null: bool,
    #[command(flatten)]
    cluster: ClusterOptions,
    #[command(flatten)]
    formats: Formats,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let from_stdin = arguments.fsck == Path::new("-");
    ensure!(
        !(from_stdin && std::io::stdin().is_terminal()),
        "name a file, or pipe in the output of: {}",
        fsck::COMMAND
    );
    let name =
        || if from_stdin { "standard input".into() } else { arguments.fsck.display().to_string() };
    let config = arguments.cluster.config()?;
    let mut source = Source::open(&arguments.fsck)?;
    let nodes = survey::nodes(&mut source, arguments.cluster.reported()?).with_context(name)?;
    let topology = Arc::new(config.topology(nodes)?);
    config.require_mapped(&topology)?;
    let stop = (!arguments.stop.is_empty()).then(|| Stop::new(&topology, &arguments.stop));
    let paths = arguments.paths.then(|| Paths::new(arguments.dirs, arguments.null));
    let mut feed = Feed::new(Arc::clone(&topology), stop.transpose()?, paths);
    let coverage = fsck::read(source.lines("Auditing")?, &mut feed).with_context(name)?;
    let mut findings = feed.findings(&coverage).with_context(name)?;
    findings.notes.extend(config.rows_left_out());
    if findings.safe {
        config.require_trusted(&topology).context("cannot call this safe")?;
    }
    let page = page::page(&findings);
    arguments.formats.save(&page, || Some(page::map(&findings)))?;
    let Some(paths) = feed.paths else {
        return arguments.formats.print(&page, &findings);
    };
    paths.finish()?;
    std::iter::once(&page.headline)
        .chain(&page.summary)
        .chain(&page.notes)
        .for_each(|line| remark(line));
    Ok(page.verdict)
}
