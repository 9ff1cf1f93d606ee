//! The `strew` command: answers an operator's questions from a running NameNode, or from files
//! that Hadoop prints.

#![forbid(unsafe_code)]

mod audit;
mod check_map;
mod cluster_options;
mod fsck;
mod input;
mod live;
mod output;
mod report;
mod simulate;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use output::Verdict;

/// Shows how safely HDFS blocks lie on hosts, racks and zones.
#[derive(Parser)]
#[command(name = "strew", version)]
#[command(after_help = "Exit status: 0 when safe, 1 when at risk, 2 when there is no answer.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Ask the running cluster whether it is safe, and what each NameNode believes
    Status(live::status::Arguments),
    /// Ask the running cluster whether every file stays readable without some hosts
    CanStop(live::can_stop::Arguments),
    /// Group the running cluster's hosts into rounds that can each be stopped
    Waves(live::waves::Arguments),
    /// Apply changed strew.* keys on every NameNode
    Reload(live::reload::Arguments),
    /// Find the blocks at risk in the output of hdfs fsck
    Audit(audit::Arguments),
    /// Compare the policies by placing blocks with the plugin's own engine
    Simulate(simulate::Arguments),
    /// Validate a host map, and compare it with the cluster
    CheckMap(check_map::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Ok(Verdict::AtRisk) => ExitCode::from(1),
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            output::remark(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> Result<Verdict> {
    match command {
        Command::Status(arguments) => live::status::run(&arguments),
        Command::CanStop(arguments) => live::can_stop::run(&arguments),
        Command::Waves(arguments) => live::waves::run(&arguments),
        Command::Reload(arguments) => live::reload::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::CheckMap(arguments) => check_map::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "strew", &mut script);
            output::unless_closed(io::stdout().write_all(&script))?;
            Ok(Verdict::None)
        }
    }
}
