//! One question in progress.

use std::sync::Arc;

use strew_audit::{AdminState, Audit, Block, IdSet, StopCheck, StopTargets, TargetError, Topology};
use strew_core::{Level, Topic};

use crate::messages::{Answer, DataNode, Question, Report};
use crate::waves::WavePlanner;

/// Takes the blocks that a [`Question`] depends on, in one or more passes, and answers it.
#[derive(Debug)]
pub struct Inquiry {
    topology: Arc<Topology>,
    work: Work,
}

#[derive(Debug)]
enum Work {
    Status { audit: Box<Audit>, files: IdSet },
    CanStop(Box<StopCheck>),
    Waves(Box<WavePlanner>),
}

impl Inquiry {
    /// Starts on a question about blocks on these nodes.
    pub fn new(question: &Question, topology: Arc<Topology>) -> Result<Self, TargetError> {
        let shared = Arc::clone(&topology);
        let work = match question {
            Question::Status => {
                Work::Status { audit: Audit::new(shared).into(), files: IdSet::default() }
            }
            Question::CanStop { names, .. } => {
                let targets = StopTargets::resolve(&topology, names)?;
                Work::CanStop(StopCheck::new(shared, targets).into())
            }
            Question::Waves { split_racks } => {
                Work::Waves(WavePlanner::new(shared, *split_racks).into())
            }
        };
        Ok(Self { topology, work })
    }

    /// The nodes that it was started on.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The nodes whose blocks it needs, or `None` if it needs all blocks.
    pub fn only_nodes(&self) -> Option<Vec<usize>> {
        match &self.work {
            Work::CanStop(check) => Some(check.stopped_nodes().collect()),
            Work::Status { .. } | Work::Waves(_) => None,
        }
    }

    /// Takes a block. One that `is_repeat` may have been added before: it can still turn the answer
    /// to no, but is not counted.
    #[inline]
    pub fn add(&mut self, block: &Block, is_repeat: bool) {
        match &mut self.work {
            Work::CanStop(check) if is_repeat => _ = check.add_again(block),
            Work::CanStop(check) => _ = check.add(block),
            Work::Status { .. } if is_repeat => {}
            Work::Status { audit, files } => {
                files.insert(block.file);
                audit.add(block);
            }
            Work::Waves(planner) => planner.add(block),
        }
    }

    /// Ends a pass over the blocks, and says whether another is needed.
    pub fn end_pass(&mut self) -> bool {
        match &mut self.work {
            Work::Waves(planner) => planner.end_pass(),
            Work::Status { .. } | Work::CanStop(_) => false,
        }
    }

    /// The files whose paths the answer needs.
    pub fn files_to_name(&self) -> Vec<u64> {
        match &self.work {
            Work::Status { .. } => Vec::new(),
            Work::CanStop(check) => check.first_unreadable_files().to_vec(),
            Work::Waves(planner) => planner.files_to_name(),
        }
    }

    /// The answer. `paths` are those of the [`files_to_name`](Self::files_to_name).
    pub fn answer(&self, paths: Vec<String>) -> Answer {
        let (report, notes) = match &self.work {
            Work::Status { audit, files } => {
                let mut findings = Box::new(audit.findings(files.count()));
                let notes = std::mem::take(&mut findings.notes);
                (Report::Status { findings, datanodes: self.datanodes() }, notes)
            }
            Work::CanStop(check) => (Report::CanStop(check.outcome(paths)), self.topology.notes()),
            Work::Waves(planner) => (Report::Waves(planner.waves(paths)), self.topology.notes()),
        };
        Answer { report, doubt: self.doubt(), notes }
    }

    fn doubt(&self) -> Option<String> {
        let topology = &self.topology;
        let misfit = topology.advice().iter().find(|advice| advice.topic == Topic::Misfit);
        let maps_none =
            !topology.nodes().is_empty() && topology.unmapped().count() == topology.nodes().len();
        let maps_none = maps_none.then_some("The host map gives a host for none of the DataNodes.");
        (topology.wrong_map().or(misfit.map(|advice| &*advice.message)).or(maps_none))
            .map(String::from)
    }

    fn datanodes(&self) -> Vec<DataNode> {
        let topology = &self.topology;
        let mut has_host = vec![topology.cluster().knows(Level::Host); topology.nodes().len()];
        topology.unmapped().for_each(|node| has_host[node] = false);
        let described = topology.nodes().iter().enumerate().map(|(at, node)| {
            let admin = match node.admin {
                AdminState::InService => "in service",
                AdminState::Decommissioning => "decommissioning",
                AdminState::Decommissioned => "decommissioned",
                AdminState::EnteringMaintenance => "entering maintenance",
                AdminState::InMaintenance => "in maintenance",
            };
            DataNode {
                name: node.label(),
                address: node.address(),
                host: has_host[at].then(|| topology.hosts().name_of(at).into()),
                rack: topology.racks().name_of(at).into(),
                zone: topology.zones().map(|zones| zones.name_of(at).into()),
                upgrade_domain: node.upgrade_domain.clone(),
                state: match (node.alive, node.admin) {
                    (true, _) => admin.into(),
                    (false, AdminState::InService) => "dead".into(),
                    (false, _) => format!("dead, {admin}"),
                },
            }
        });
        let mut all = Vec::from_iter(described);
        all.sort_by(|a, b| (&a.rack, &a.host, &a.name).cmp(&(&b.rack, &b.host, &b.name)));
        all
    }
}
