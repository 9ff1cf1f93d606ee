//! `strew reload`: has every NameNode apply the `strew.*` keys of its site files.

use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};

use super::Nameservice;
use super::name_nodes;
use super::session::{self, Session};
use crate::output::{Verdict, plain, remark, unless_closed};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only check the files, and print what would change
    #[arg(long)]
    dry_run: bool,
    /// Leave out these NameNodes, such as one that is down; each reads the keys when it starts
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    skip: Vec<String>,
    #[command(flatten)]
    nameservice: Nameservice,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut session = Session::open(&arguments.nameservice)?;
    let mut members = session.members()?;
    let ids = Vec::from_iter(members.iter().map(|member| member.id.clone()));
    if let Some(unknown) = arguments.skip.iter().find(|id| !ids.contains(id)) {
        bail!("--skip names {unknown:?}, but the NameNodes are {}", ids.join(", "));
    }
    session::active(&members)?;
    members.retain(|member| !arguments.skip.contains(&member.id));
    for member in &members {
        ensure!(
            member.runs_strew(),
            "nothing was changed: {}. To go on without it, add --skip {}",
            member.condition(),
            member.id
        );
    }
    // Every NameNode checks its files before any applies them.
    let mut checked = Vec::new();
    for member in &members {
        let changes = session.run(member, &["check"]);
        checked.push(changes.with_context(|| format!("nothing was changed: {member}"))?);
    }
    for (at, (member, checked)) in members.iter().zip(checked).enumerate() {
        let changes = match arguments.dry_run {
            true => checked,
            false => session.run(member, &["reload"]).with_context(|| {
                format!("{member} failed after {at} others had reloaded; run strew reload again")
            })?,
        };
        let heading = match (changes.is_empty(), arguments.dry_run) {
            (true, _) => "has nothing to change.",
            (false, true) => "would apply:",
            (false, false) => "has applied:",
        };
        let lines = changes.split_terminator('\t').map(|line| format!("\n  {}", plain(line)));
        let name = plain(&member.to_string());
        unless_closed(writeln!(io::stdout(), "{name} {heading}{}", String::from_iter(lines)))?;
    }
    if !arguments.dry_run {
        name_nodes::warnings(&session.members()?).iter().for_each(|warning| remark(warning));
    }
    Ok(Verdict::None)
}
