//! `strew audit`: which blocks are at risk today.

mod findings;
mod pairs;
mod paths;
mod stop;
mod tally;

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use crate::fleet::Fleet;
use crate::fsck::{self, Block, File, Visitor};
use crate::input::Source;
use crate::layout::Layout;
use crate::node::{Admin, Node};
use crate::output::{Formats, Verdict};
use findings::Findings;
use paths::Paths;
use stop::Stop;
use tally::Tally;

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
    layout: Layout,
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
    let rules = arguments.layout.rules()?;
    let mut source = Source::open(&arguments.fsck)?;
    // The rule depends on what the cluster has, so every node must be known before the first block.
    let nodes = match arguments.layout.reported()? {
        Some(nodes) => nodes,
        None => {
            let mut survey = Survey::default();
            source
                .preview("Finding DataNodes", |lines| fsck::read(lines, &mut survey))
                .with_context(name)?;
            survey.nodes
        }
    };
    let fleet = Fleet::new(nodes, &rules)?;
    fleet.require_mapped(&rules)?;
    let mut audit = Audit {
        fleet: &fleet,
        by_address: fleet.nodes.iter().enumerate().map(|(at, node)| (&*node.address, at)).collect(),
        tally: Tally::new(&fleet),
        stop: (!arguments.stop.is_empty())
            .then(|| Stop::new(&fleet, &arguments.stop))
            .transpose()?,
        paths: arguments.paths.then(|| Paths::new(arguments.dirs, arguments.null)),
    };
    let coverage = fsck::read(source.lines("Auditing")?, &mut audit).with_context(name)?;
    let Audit { tally, stop, paths, .. } = audit;
    if let Some(stop) = &stop {
        stop.require_whole(&coverage).with_context(name)?;
    }
    let findings = Findings::new(&fleet, &tally, &coverage, stop.as_ref());
    let page = findings.page();
    arguments.formats.save(&page, || Some(findings::map(&fleet, &tally, stop.as_ref())))?;
    match paths {
        Some(paths) => {
            paths.finish()?;
            findings.remarks().iter().for_each(|remark| crate::output::remark(remark));
            Ok(page.verdict)
        }
        None => arguments.formats.print(&page, &findings),
    }
}

/// Collects the DataNodes that hold a block.
#[derive(Default)]
struct Survey {
    nodes: Vec<Node>,
    by_address: HashMap<String, usize>,
}

impl Visitor for Survey {
    fn node(&mut self, node: Node) -> Result<usize> {
        let at = *self.by_address.entry(node.address.clone()).or_insert(self.nodes.len());
        match self.nodes.get_mut(at) {
            Some(known) if node.admin != Admin::InService => known.admin = node.admin,
            Some(_) => {}
            None => self.nodes.push(node),
        }
        Ok(at)
    }

    fn block(&mut self, _: &File, _: &Block) -> Result<()> {
        Ok(())
    }
}

struct Audit<'a> {
    fleet: &'a Fleet,
    by_address: HashMap<&'a str, usize>,
    tally: Tally<'a>,
    stop: Option<Stop>,
    paths: Option<Paths>,
}

impl Visitor for Audit<'_> {
    fn node(&mut self, node: Node) -> Result<usize> {
        let Some(&at) = self.by_address.get(&*node.address) else {
            bail!(
                "the report does not list the DataNode {}; save the output of fsck and of \
                 hdfs dfsadmin -report again, one after the other",
                node.address
            );
        };
        let known = &self.fleet.nodes[at].location;
        ensure!(
            *known == node.location,
            "the DataNode {} is in {:?} here and in {known:?} in the report or an earlier \
             line; save the output again now that it has moved",
            node.address,
            node.location
        );
        Ok(at)
    }

    fn block(&mut self, file: &File, block: &Block) -> Result<()> {
        let mut listed = self.tally.add(file, block);
        if let Some(stop) = &mut self.stop {
            listed = stop.add(file, block, &self.tally)?;
        }
        match &mut self.paths {
            Some(paths) if listed => paths.add(&file.path),
            _ => Ok(()),
        }
    }
}
