//! Answers the control requests behind `strew status`, `can-stop` and `waves`.

mod blocks;
mod name_node;

use std::cell::RefCell;
use std::sync::Arc;

use serde::Serialize;
use strew_audit::{AdminState, Node, Topology};
use strew_core::Cluster;
use strew_live::{Inquiry, Question};

use crate::layout::*;
use crate::message::{Reader, Writer};
use crate::{Fault, registry};

thread_local! {
    /// Each question has a thread of its own, so its memory is freed however it ends.
    static INQUIRY: RefCell<Option<Inquiry>> = const { RefCell::new(None) };
}

pub(crate) fn answer(
    kind: i64,
    snapshot: i64,
    message: &mut Reader<'_>,
    reply: &mut Writer,
) -> Result<(), Fault> {
    match kind {
        ADMIN_DESCRIBE => json(&name_node::read(message)?, reply),
        ADMIN_BEGIN => {
            INQUIRY.set(Some(begin(&registry::find(snapshot)?.cluster, message, reply)?));
            Ok(())
        }
        _ => INQUIRY.with_borrow_mut(|inquiry| {
            let inquiry = inquiry.as_mut().ok_or(Fault::Malformed("step before its question"))?;
            match kind {
                ADMIN_BLOCKS => blocks::feed(message.bytes()?, inquiry),
                ADMIN_END_PASS => {
                    reply.number(inquiry.end_pass().into());
                    list(inquiry.files_to_name().into_iter().map(|file| file as i64), reply);
                    Ok(())
                }
                _ => {
                    let mut answer = inquiry.answer(texts(message)?);
                    answer.notes.extend(texts(message)?);
                    json(&answer, reply)
                }
            }
        }),
    }
}

fn begin(base: &Cluster, message: &mut Reader<'_>, reply: &mut Writer) -> Result<Inquiry, Fault> {
    let question: Question = serde_json::from_str(message.text()?).map_err(|cause| {
        let version = env!("CARGO_PKG_VERSION");
        let fix = "use the strew command of that version";
        Fault::Refused(format!("Strew {version} cannot read the question ({cause}); {fix}").into())
    })?;
    let topology = Topology::new(nodes(message)?, base.settings(), base.host_map());
    let inquiry = Inquiry::new(&question, Arc::new(topology))
        .map_err(|cause| Fault::Refused(cause.to_string().into()))?;
    reply.number(match question {
        Question::Status => TRUST_UNLESS_STALE,
        Question::CanStop { await_heartbeats: true, .. } => TRUST_AFTER_HEARTBEAT,
        Question::CanStop { .. } | Question::Waves { .. } => TRUST_UNLESS_LATE,
    });
    let only = inquiry.only_nodes();
    reply.number(only.is_some().into());
    list(only.unwrap_or_default().into_iter().map(|node| node as i64), reply);
    Ok(inquiry)
}

fn nodes(message: &mut Reader<'_>) -> Result<Vec<Node>, Fault> {
    let nodes = message.nodes()?.into_iter().map(|spec| {
        Ok(Node {
            name: spec.name.into(),
            upgrade_domain: spec.upgrade_domain.map(String::from),
            space: spec.space,
            admin: match message.number()? {
                ADMIN_STATE_NORMAL => AdminState::InService,
                ADMIN_STATE_DECOMMISSION_INPROGRESS => AdminState::Decommissioning,
                ADMIN_STATE_DECOMMISSIONED => AdminState::Decommissioned,
                ADMIN_STATE_ENTERING_MAINTENANCE => AdminState::EnteringMaintenance,
                ADMIN_STATE_IN_MAINTENANCE => AdminState::InMaintenance,
                _ => return Err(Fault::Malformed("admin state")),
            },
            alive: message.number()? != 0,
            ..Node::new(spec.address, spec.port, spec.location)
        })
    });
    nodes.collect()
}

fn texts(message: &mut Reader<'_>) -> Result<Vec<String>, Fault> {
    (0..message.number()?).map(|_| message.text().map(String::from)).collect()
}

fn list(numbers: impl ExactSizeIterator<Item = i64>, reply: &mut Writer) {
    reply.number(numbers.len() as i64);
    numbers.for_each(|number| _ = reply.number(number));
}

fn json(value: &impl Serialize, reply: &mut Writer) -> Result<(), Fault> {
    reply.text(&serde_json::to_string(value).map_err(|_| Fault::Malformed("answer"))?);
    Ok(())
}
