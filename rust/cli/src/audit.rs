//! `strew audit`: which blocks are at risk today.

pub mod page;
mod paths;
mod stop;

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use strew_audit::{AdminState, Audit, Findings, Node, Topology};

use crate::cluster_options::ClusterOptions;
use crate::fsck::{self, Coverage, File, ListedBlock, Visitor};
use crate::input::Source;
use crate::output::words::several;
use crate::output::{Formats, Verdict, remark};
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
    // The rule depends on what the cluster has, so every node must be known before the first block.
    let nodes = match arguments.cluster.reported()? {
        Some(nodes) => nodes,
        None => {
            let mut survey = Survey::default();
            source
                .preview("Finding DataNodes", |lines| fsck::read(lines, &mut survey))
                .with_context(name)?;
            survey.nodes
        }
    };
    let topology = Arc::new(config.topology(nodes)?);
    config.require_mapped(&topology)?;
    let mut feed = Feed::new(&topology, arguments)?;
    let coverage = fsck::read(source.lines("Auditing")?, &mut feed).with_context(name)?;
    let findings = feed.findings(&coverage).with_context(name)?;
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

/// Collects the DataNodes that hold a block.
#[derive(Default)]
struct Survey {
    nodes: Vec<Node>,
    by_address: HashMap<String, usize>,
}

impl Visitor for Survey {
    fn node(&mut self, node: Node) -> Result<usize> {
        let at = *self.by_address.entry(node.address()).or_insert(self.nodes.len());
        match self.nodes.get_mut(at) {
            Some(known) if node.admin != AdminState::InService => known.admin = node.admin,
            Some(_) => {}
            None => self.nodes.push(node),
        }
        Ok(at)
    }

    fn block(&mut self, _: &File, _: &ListedBlock) -> Result<()> {
        Ok(())
    }
}

/// Passes each block that fsck lists to the audit.
struct Feed {
    by_address: HashMap<String, usize>,
    audit: Audit,
    stop: Option<Stop>,
    paths: Option<Paths>,
}

impl Feed {
    fn new(topology: &Arc<Topology>, arguments: &Arguments) -> Result<Self> {
        let stop = (!arguments.stop.is_empty()).then(|| Stop::new(topology, &arguments.stop));
        Ok(Self {
            by_address: topology.nodes().iter().map(Node::address).zip(0..).collect(),
            audit: Audit::new(Arc::clone(topology)),
            stop: stop.transpose()?,
            paths: arguments.paths.then(|| Paths::new(arguments.dirs, arguments.null)),
        })
    }

    /// The audit's findings, with notes on what fsck's output leaves out.
    fn findings(&self, coverage: &Coverage) -> Result<Findings> {
        let mut findings = match &self.stop {
            Some(stop) => stop.findings(&self.audit, coverage)?,
            None => self.audit.findings(coverage.files),
        };
        let notes = &mut findings.notes;
        if !coverage.roots.iter().any(|root| root == "/") {
            notes.push(format!(
                "This covers only the files under {}.",
                coverage.roots.join(" and ")
            ));
        }
        if coverage.unlisted_open_files > 0 {
            let files = several(coverage.unlisted_open_files, "open file");
            notes.push(format!("fsck left out {files}; add -openforwrite."));
        }
        Ok(findings)
    }
}

impl Visitor for Feed {
    fn node(&mut self, node: Node) -> Result<usize> {
        let address = node.address();
        let Some(&at) = self.by_address.get(&address) else {
            bail!(
                "the report does not list the DataNode {address}; save the output of fsck and of \
                 hdfs dfsadmin -report again, one after the other"
            );
        };
        let known = &self.audit.topology().nodes()[at].location;
        ensure!(
            *known == node.location,
            "the DataNode {address} is in {:?} here and in {known:?} in the report or an earlier \
             line; save the output again now that it has moved",
            node.location
        );
        Ok(at)
    }

    fn block(&mut self, file: &File, block: &ListedBlock) -> Result<()> {
        let mut listed = self.audit.add(&block.of(file));
        if let Some(stop) = &mut self.stop {
            listed = stop.add(file, block)?;
        }
        match &mut self.paths {
            Some(paths) if listed => paths.add(&file.path),
            _ => Ok(()),
        }
    }
}
