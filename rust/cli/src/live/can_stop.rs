//! `strew can-stop`: whether every file would stay readable without some hosts.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;
use strew_audit::StopOutcome;
use strew_live::{Question, Report};

use super::Nameservice;
use super::session::{Session, Unavailable};
use crate::audit::page::stop_page;
use crate::output::{Formats, Page, Verdict, remark};

/// The least time between two checks. After a slow one it is longer, to spare the NameNode.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Arguments {
    /// The hosts, racks, zones or DataNodes to be stopped together
    #[arg(value_name = "NAME,...", value_delimiter = ',', required = true)]
    names: Vec<String>,
    /// Ask again until the answer is yes, through safe mode and failovers too
    #[arg(long)]
    wait: bool,
    /// With --wait, give the last answer after this long
    #[arg(long, requires = "wait", value_name = "SECONDS")]
    timeout: Option<u64>,
    #[command(flatten)]
    nameservice: Nameservice,
    #[command(flatten)]
    formats: Formats,
}

#[derive(Serialize)]
struct CanStop {
    safe: bool,
    stop: StopOutcome,
    notes: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let start = Instant::now();
    let limit = arguments.timeout.map_or(Duration::MAX, Duration::from_secs);
    let mut session = Session::open(&arguments.nameservice)?;
    let mut last_reason = String::new();
    loop {
        let asked = Instant::now();
        let outcome = check(&mut session, arguments);
        let may_wait = arguments.wait && start.elapsed() < limit;
        let reason = match outcome {
            Ok(answer) if may_wait && !answer.safe => stop_page(&answer.stop).headline,
            Err(error) if may_wait && error.is::<Unavailable>() => error.to_string(),
            outcome => {
                let answer = outcome?;
                let page = Page { notes: answer.notes.clone(), ..stop_page(&answer.stop) };
                arguments.formats.save(&page, || None)?;
                return arguments.formats.print(&page, &answer);
            }
        };
        if reason != last_reason {
            remark(&format!("waiting: {reason}"));
        }
        last_reason = reason;
        let pause = asked.elapsed().max(PAUSE);
        std::thread::sleep(pause.min(limit.saturating_sub(start.elapsed())));
    }
}

fn check(session: &mut Session, arguments: &Arguments) -> Result<CanStop> {
    let members = session.members()?;
    let question =
        Question::CanStop { names: arguments.names.clone(), await_heartbeats: arguments.wait };
    let answer = session.ask(&members, &question)?;
    let Report::CanStop(stop) = answer.report else {
        bail!("the NameNode answered another question");
    };
    if let Some(doubt) = answer.doubt.filter(|_| stop.is_safe()) {
        bail!("cannot call this safe: {doubt}");
    }
    Ok(CanStop { safe: stop.is_safe(), stop, notes: answer.notes })
}
