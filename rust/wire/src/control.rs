//! Answers letters: everything that is not on the placement path.

use std::fmt::Display;
use std::sync::Arc;

use strew_core::{Balance, Cluster, MapChange, Settings, Topic};
use strew_host_map::HostMap;

use crate::choose::client_word;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::message::{Reader, Writer};
use crate::{CallContext, Fault, registry, words};

/// Answers one letter about the mirror with this id. `desk` is the thread's, if it has one.
pub fn answer(
    subject: i64,
    mirror: i64,
    message: &[u8],
    context: Option<&mut CallContext>,
) -> Result<Writer, Fault> {
    let (mut message, mut reply) = (Reader(message), Writer::default());
    let context = context.ok_or(Fault::Malformed("letter for a thread without a desk"));
    match subject {
        FETCH_LOG => {}
        CONFIGURE => configure(&mut message, &mut reply)?,
        BUILD => build(&*registry::find(mirror)?, &mut message, &mut reply)?,
        RETIRE => registry::remove(mirror),
        LOCATE => {
            faults::reach(Stage::Locate);
            reply.number(client_word(registry::find(mirror)?.locate(&message.node()?)));
        }
        INTRODUCE => context?.introduce(mirror, &message.nodes()?)?,
        SHORTAGE => {
            reply.text(&context?.shortage().ok_or(Fault::Malformed("question"))?);
        }
        COMPARE => compare(&*registry::find(mirror)?, &mut message)?,
        ADVISE => advise(&*registry::find(mirror)?, message.number()? != 0, &mut reply),
        _ => return Err(Fault::Malformed("letter")),
    }
    Ok(reply)
}

fn refused(cause: impl Display) -> Fault {
    Fault::Refused(cause.to_string().into())
}

fn configure(message: &mut Reader<'_>, reply: &mut Writer) -> Result<(), Fault> {
    faults::reach(Stage::Configure);
    let mut settings =
        Settings { upgrade_domains: words::count(message.number()?), ..Settings::default() };
    for _ in 0..message.number()? {
        settings.set(message.text()?, message.text()?).map_err(refused)?;
    }
    let map = match message.number()? {
        0 => HostMap::default(),
        _ => HostMap::parse(message.bytes()?).map_err(refused)?,
    };
    let id = registry::add(Arc::new(Cluster::new(&settings, &Arc::new(map), &[])));
    reply.number(id).number((settings.balance == Balance::Space).into());
    Ok(())
}

fn build(base: &Cluster, message: &mut Reader<'_>, reply: &mut Writer) -> Result<(), Fault> {
    let cluster = Arc::new(base.with_nodes(&message.nodes()?));
    faults::reach(Stage::Build);
    reply.number(registry::add(Arc::clone(&cluster)));
    reply.number(cluster.heap_bytes() as i64).number(cluster.unmapped().len() as i64);
    for node in cluster.nodes() {
        reply.number(cluster.source(node) as i64);
    }
    Ok(())
}

fn compare(current: &Cluster, message: &mut Reader<'_>) -> Result<(), Fault> {
    faults::reach(Stage::Compare);
    let next = registry::find(message.number()?)?;
    match current.map_change(&next, &message.nodes()?) {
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
