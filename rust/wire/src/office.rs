//! Answers letters: everything that is not on the placement path.

use std::fmt::Display;
use std::sync::Arc;

use strew_core::host_map::HostMap;
use strew_core::{Balance, Cluster, MapChange, Settings, Topic};

use crate::choose::client_word;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::letter::{Reader, Writer};
use crate::{Desk, Fault, registry, words};

/// Answers one letter about the mirror with this id. `desk` is the thread's, if it has one.
pub fn answer(
    subject: i64,
    mirror: i64,
    letter: &[u8],
    desk: Option<&mut Desk>,
) -> Result<Writer, Fault> {
    let (mut letter, mut reply) = (Reader(letter), Writer::default());
    let desk = desk.ok_or(Fault::Malformed("letter for a thread without a desk"));
    match subject {
        FETCH_LOG => {}
        CONFIGURE => configure(&mut letter, &mut reply)?,
        BUILD => build(&*registry::find(mirror)?, &mut letter, &mut reply)?,
        RETIRE => registry::remove(mirror),
        LOCATE => {
            faults::reach(Stage::Locate);
            reply.number(client_word(registry::find(mirror)?.locate(&letter.node()?)));
        }
        INTRODUCE => desk?.introduce(mirror, &letter.nodes()?)?,
        SHORTAGE => {
            reply.text(&desk?.shortage().ok_or(Fault::Malformed("question"))?);
        }
        COMPARE => compare(&*registry::find(mirror)?, &mut letter)?,
        ADVISE => advise(&*registry::find(mirror)?, letter.number()? != 0, &mut reply),
        _ => return Err(Fault::Malformed("letter")),
    }
    Ok(reply)
}

fn refused(cause: impl Display) -> Fault {
    Fault::Refused(cause.to_string().into())
}

fn configure(letter: &mut Reader<'_>, reply: &mut Writer) -> Result<(), Fault> {
    faults::reach(Stage::Configure);
    let mut settings =
        Settings { upgrade_domains: words::count(letter.number()?), ..Settings::default() };
    for _ in 0..letter.number()? {
        settings.set(letter.text()?, letter.text()?).map_err(refused)?;
    }
    let map = match letter.number()? {
        0 => HostMap::default(),
        _ => HostMap::parse(letter.bytes()?).map_err(refused)?,
    };
    let id = registry::add(Arc::new(Cluster::new(&settings, &Arc::new(map), &[])));
    reply.number(id).number((settings.balance == Balance::Space).into());
    Ok(())
}

fn build(base: &Cluster, letter: &mut Reader<'_>, reply: &mut Writer) -> Result<(), Fault> {
    let cluster = Arc::new(base.with_nodes(&letter.nodes()?));
    faults::reach(Stage::Build);
    reply.number(registry::add(Arc::clone(&cluster)));
    reply.number(cluster.heap_bytes() as i64).number(cluster.unmapped().len() as i64);
    for node in cluster.nodes() {
        reply.number(cluster.source(node) as i64);
    }
    Ok(())
}

fn compare(current: &Cluster, letter: &mut Reader<'_>) -> Result<(), Fault> {
    faults::reach(Stage::Compare);
    let next = registry::find(letter.number()?)?;
    match current.map_change(&next, &letter.nodes()?) {
        MapChange::None => log::info!("The host map was reloaded. No DataNode has moved."),
        MapChange::Moved(message) => log::warn!("{message}"),
        MapChange::Refused(cause) => return Err(refused(cause)),
    }
    Ok(())
}

fn advise(cluster: &Cluster, stock_erasure_coding: bool, reply: &mut Writer) {
    faults::reach(Stage::Advise);
    let all = cluster.advice(stock_erasure_coding);
    reply.number(all.len() as i64);
    for advice in all {
        let level = if advice.topic == Topic::Misfit { LOG_ERROR } else { LOG_WARN };
        reply.number(advice.topic as i64).number(level).text(&advice.message);
    }
}
