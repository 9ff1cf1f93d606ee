//! `strew waves`: which hosts may go down together, to patch them all in few rounds.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde::Serialize;
use strew_live::{BlockedHost, Question, Report, Waves};

use super::Nameservice;
use super::session::Session;
use crate::output::words::{count, several, some_of};
use crate::output::{Formats, Page, Table, Verdict, plain, remark, unless_closed};

#[derive(clap::Args)]
pub struct Arguments {
    /// Group single hosts, not whole racks; with many small racks this can take fewer rounds
    #[arg(long)]
    split_racks: bool,
    /// Print only a line for each wave, as can-stop takes it
    #[arg(long, conflicts_with = "json")]
    list: bool,
    #[command(flatten)]
    nameservice: Nameservice,
    #[command(flatten)]
    formats: Formats,
}

#[derive(Serialize)]
struct Plan<'a> {
    #[serde(flatten)]
    waves: &'a Waves,
    notes: &'a [String],
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut session = Session::open(&arguments.nameservice)?;
    let members = session.members()?;
    let answer = session.ask(&members, &Question::Waves { split_racks: arguments.split_racks })?;
    if let Some(doubt) = answer.doubt {
        bail!("cannot call any wave safe: {doubt}");
    }
    let Report::Waves(waves) = answer.report else {
        bail!("the NameNode answered another question");
    };
    let page = Page { notes: answer.notes, ..page(&waves) };
    arguments.formats.save(&page, || None)?;
    if !arguments.list {
        return arguments.formats.print(&page, &Plan { waves: &waves, notes: &page.notes });
    }
    for wave in &waves.waves {
        unless_closed(writeln!(io::stdout(), "{}", plain(&wave.hosts.join(","))))?;
    }
    for blocked in &waves.blocked {
        remark(&format!("{} cannot go down: {}", blocked.host, reason(blocked)));
    }
    page.notes.iter().for_each(|note| remark(note));
    Ok(page.verdict)
}

fn page(plan: &Waves) -> Page {
    let hosts = plan.waves.iter().map(|wave| wave.hosts.len()).sum::<usize>();
    let rounds = format!("{} in {}", several(hosts, "host"), several(plan.waves.len(), "wave"));
    let headline = match plan.blocked.len() {
        0 => format!("Every host can go down: {rounds}."),
        blocked => format!("{} CANNOT go down. The rest: {rounds}.", several(blocked, "host")),
    };
    let waves = plan.waves.iter().zip(1..).map(|(wave, number)| {
        let racks =
            if wave.whole_racks.is_empty() { "-".into() } else { some_of(&wave.whole_racks) };
        vec![count(number), racks, wave.hosts.join(",")]
    });
    let blocked =
        plan.blocked.iter().map(|it| vec![it.host.clone(), reason(it), it.example.clone()]);
    Page {
        verdict: Verdict::of(plan.blocked.is_empty()),
        headline,
        summary: vec!["Blocks move, so run strew can-stop --wait before each wave.".into()],
        tables: vec![
            Table::new(&["Wave", "Whole racks", "Hosts"], waves).all_words(),
            Table::new(&["Cannot go down", "Holds", "Such as"], blocked).all_words(),
        ],
        notes: Vec::new(),
    }
}

fn reason(blocked: &BlockedHost) -> String {
    let causes = [
        (blocked.single_copies, "with replication 1"),
        (blocked.too_few_elsewhere, "with too few copies on other hosts"),
        (blocked.unreadable_now, "that cannot be read even now"),
    ];
    let causes = causes.into_iter().filter(|cause| cause.0 > 0);
    Vec::from_iter(causes.map(|(blocks, cause)| format!("{} {cause}", several(blocks, "block"))))
        .join("; ")
}
