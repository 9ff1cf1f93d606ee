//! The commands that ask a running cluster: `status`, `can-stop`, `waves` and `reload`.

pub mod can_stop;
mod name_nodes;
mod relay;
pub mod reload;
mod session;
pub mod status;
pub mod waves;

#[derive(clap::Args)]
#[command(next_help_heading = "The cluster")]
pub struct Nameservice {
    /// Which nameservice to ask, where the site files have several
    #[arg(long, value_name = "ID")]
    nameservice: Option<String>,
}
