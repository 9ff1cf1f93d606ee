//! Answers control requests: everything that is not on the placement path.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use strew_core::{Balance, Cluster, Level, MapChange, Settings, Topic};
use strew_host_map::HostMap;

use crate::choose::client_word;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::message::{Reader, Writer};
use crate::{CallContext, Fault, admin, registry, words};

/// Answers one request about the snapshot with this id. `context` is the thread's, if it has one.
pub fn answer(
    kind: i64,
    snapshot: i64,
    message: &[u8],
    context: Option<&mut CallContext>,
) -> Result<Writer, Fault> {
    let (mut message, mut reply) = (Reader(message), Writer::default());
    let context = context.ok_or(Fault::Malformed("request from a thread without a context"));
    match kind {
        FETCH_LOG => {}
        CONFIGURE => configure(&mut message, &mut reply)?,
        BUILD => add(registry::find(snapshot)?.cluster.successor(&message.nodes()?), &mut reply),
        EXCERPT => add(registry::find(snapshot)?.cluster.with_nodes(&message.nodes()?), &mut reply),
        RETIRE => registry::remove(snapshot),
        LOCATE => {
            faults::reach(Stage::Locate);
            reply.number(client_word(registry::find(snapshot)?.cluster.locate(&message.node()?)));
        }
        INTRODUCE => _ = reply.number(context?.introduce(snapshot, &message.nodes()?)? as i64),
        SHORTAGE => {
            reply.text(&context?.shortage().ok_or(Fault::Malformed("question"))?);
        }
        OBSTACLES => {
            let all = context?.obstacles();
            reply.number(all.len() as i64);
            for text in &all {
                reply.text(text);
            }
        }
        COMPARE => compare(&registry::find(snapshot)?.cluster, &mut message, &mut reply)?,
        ADVISE => advise(&registry::find(snapshot)?.cluster, &mut reply),
        HOSTS => hosts(&registry::find(snapshot)?.cluster, &mut reply),
        ADMIN_FIRST..=ADMIN_LAST => admin::answer(kind, snapshot, &mut message, &mut reply)?,
        #[cfg(feature = "faults")]
        ECHO => _ = reply.text(&message.nodes()?.iter().map(echo).collect::<String>()),
        _ => return Err(Fault::Malformed("request")),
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
    let map = match (message.number()?, message.bytes()?) {
        (0, _) => HostMap::default(),
        (_, bytes) => HostMap::parse(bytes).map_err(refused)?,
    };
    let (hosts, values) = (map.host_count(), settings.named_values());
    let id = registry::add(Cluster::new(&settings, &Arc::new(map), &[]));
    reply.number(id).number((settings.balance == Balance::Space).into());
    reply.number(hosts as i64).number(values.len() as i64);
    for (key, value) in values {
        reply.text(key).text(value);
    }
    Ok(())
}

fn add(cluster: Cluster, reply: &mut Writer) {
    faults::reach(Stage::Build);
    reply.number(cluster.heap_bytes() as i64).number(cluster.unmapped().len() as i64);
    for node in cluster.nodes() {
        reply.number(cluster.source(node) as i64);
    }
    reply.number(registry::add(cluster));
}

fn compare(current: &Cluster, message: &mut Reader<'_>, reply: &mut Writer) -> Result<(), Fault> {
    faults::reach(Stage::Compare);
    let next = registry::find(message.number()?)?;
    match current.map_change(&next.cluster, &message.nodes()?) {
        MapChange::None => reply.text(""),
        MapChange::Moved(message) => reply.text(&message),
        MapChange::Refused(cause) => return Err(refused(cause)),
    };
    Ok(())
}

fn advise(cluster: &Cluster, reply: &mut Writer) {
    faults::reach(Stage::Advise);
    let all = cluster.warnings();
    reply.number(all.len() as i64);
    for advice in all {
        let level = if advice.topic == Topic::Misfit { LOG_ERROR } else { LOG_WARN };
        reply.number(advice.topic as i64).number(level).text(&advice.message);
    }
}

fn hosts(cluster: &Cluster, reply: &mut Writer) {
    let mut first_on = HashMap::new();
    for node in cluster.nodes() {
        let host = cluster.domain(cluster.record(node), Level::Host);
        reply.number(first_on.entry(host).or_insert(node).0.into());
    }
}

/// Names each storage type, so that a test sees which one Rust takes an ordinal for.
#[cfg(feature = "faults")]
fn echo(node: &strew_core::NodeSpec<'_>) -> String {
    let types = strew_core::StorageType::ALL.map(|storage| storage.to_string());
    let spaces = types.iter().zip(node.space).filter_map(|(name, space)| Some((name, space?)));
    format!("{node:?} {:?}", spaces.collect::<Vec<_>>())
}
