//! Finds a nameservice's NameNodes, and asks them.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::DeserializeOwned;
use strew_live::{Answer, Question};

use super::Nameservice;
use super::name_nodes::{Member, NO_STREW};
use super::relay::{Relay, Reply};

/// A failure that may pass, such as safe mode or a failover.
#[derive(Debug)]
pub struct Unavailable(pub String);

impl std::fmt::Display for Unavailable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unavailable {}

pub struct Session {
    relay: Relay,
    /// Each NameNode's id and address.
    addresses: Vec<(String, String)>,
    /// The nameservices that are not being asked, with commas between them.
    other_nameservices: String,
}

impl Session {
    pub fn open(choice: &Nameservice) -> Result<Self> {
        let mut relay = Relay::start()?;
        let found =
            match relay.send(&["find", choice.nameservice.as_deref().unwrap_or_default()])? {
                Reply::Done(found) => found,
                Reply::Refused(cause) => bail!(cause),
                _ => bail!("strew.Admin is of another version than this command"),
            };
        let fields = Vec::from_iter(found.split('\t'));
        let addresses = fields[1..].chunks_exact(2).map(|pair| (pair[0].into(), pair[1].into()));
        Ok(Self { relay, addresses: addresses.collect(), other_nameservices: fields[0].into() })
    }

    /// What each NameNode says about itself now.
    pub fn members(&mut self) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for (id, address) in self.addresses.clone() {
            let (facts, problem) = match self.relay.send(&["call", &address, "describe"])? {
                Reply::Done(json) => (Some(parse(&json)?), None),
                Reply::Absent => (None, Some(NO_STREW.into())),
                Reply::Unreachable(cause) | Reply::Unavailable(cause) => {
                    (None, Some(format!("cannot be reached ({cause})")))
                }
                Reply::Refused(cause) | Reply::Running(cause) => bail!(cause),
            };
            members.push(Member { id, address, facts, problem });
        }
        Ok(members)
    }

    /// Asks the active one of these NameNodes.
    pub fn ask(&mut self, members: &[Member], question: &Question) -> Result<Answer> {
        let active = active(members)?;
        let mut answer: Answer =
            parse(&self.run(active, &["ask", &serde_json::to_string(question)?])?)?;
        if let Some(cause) = active.facts.as_ref().and_then(|it| it.host_map_refused.as_ref()) {
            answer.doubt.get_or_insert(format!(
                "The NameNode refused the host map's file and uses an older one: {cause}. Mend the \
                 file."
            ));
        }
        if !self.other_nameservices.is_empty() {
            answer.notes.push(format!(
                "This covers one nameservice. If they share its DataNodes, also ask: {}.",
                self.other_nameservices
            ));
        }
        Ok(answer)
    }

    /// Starts a job on a NameNode, and polls for its result.
    pub fn run(&mut self, member: &Member, request: &[&str]) -> Result<String> {
        let start = Instant::now();
        // It draws nothing unless standard error is a terminal.
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear).with_style(
            ProgressStyle::with_template("Reading blocks {wide_bar} {human_pos} of {human_len}")?,
        );
        let mut reply = self.relay.send(&[&["call", &member.address], request].concat())?;
        loop {
            let progress = match reply {
                Reply::Done(result) => return Ok(result),
                Reply::Running(progress) => progress,
                Reply::Refused(cause) => bail!(cause),
                Reply::Absent => bail!(Unavailable(format!("{member} {NO_STREW}"))),
                Reply::Unavailable(cause) => bail!(Unavailable(format!("{member} {cause}"))),
                Reply::Unreachable(cause) => {
                    bail!(Unavailable(format!("{member} cannot be reached ({cause})")))
                }
            };
            let [job, read, total] = progress.split('\t').collect::<Vec<_>>()[..] else {
                bail!("{member} sent {progress:?} as its progress");
            };
            if total != "0" {
                bar.set_length(total.parse()?);
                bar.set_position(read.parse()?);
            }
            // Hadoop logs each poll, so they thin out as the job goes on.
            let pause = start.elapsed() / 8;
            std::thread::sleep(pause.clamp(Duration::from_millis(20), Duration::from_secs(2)));
            reply = self.relay.send(&["call", &member.address, "poll", job])?;
        }
    }
}

/// The NameNode that can answer for the blocks.
pub fn active(members: &[Member]) -> Result<&Member> {
    let mut all = members.iter().filter_map(|member| Some((member, member.facts.as_ref()?)));
    let Some((active, facts)) = all.find(|(_, facts)| facts.state == "active") else {
        let states = Vec::from_iter(members.iter().map(Member::condition)).join("; ");
        let fix = match members.iter().all(Member::lacks_strew) {
            true => bail!("{states}"),
            false => "Start it or make it active, or check the site files in HADOOP_CONF_DIR",
        };
        bail!(Unavailable(format!("found no active NameNode that runs Strew: {states}. {fix}")));
    };
    if let Some((second, _)) = all.find(|(_, facts)| facts.state == "active") {
        bail!(Unavailable(format!(
            "{active} and {second} both claim to be active; try again after the failover"
        )));
    }
    ensure!(!active.lacks_strew(), "{active} {NO_STREW}");
    ensure!(
        !facts.safe_mode,
        Unavailable(format!(
            "{active} is in safe mode, and may not know all replicas; wait for it with: hdfs \
             dfsadmin -safemode wait"
        ))
    );
    Ok(active)
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .context("cannot read the NameNode's answer; use the strew command of its version")
}
