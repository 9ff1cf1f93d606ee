//! Reads an `ADMIN_DESCRIBE` request. Empty text stands for none.

use strew_live::{NameNode, RepairProgress};

use crate::Fault;
use crate::message::Reader;

pub(super) fn read(message: &mut Reader<'_>) -> Result<NameNode, Fault> {
    Ok(NameNode {
        state: message.text()?.into(),
        safe_mode: message.number()? != 0,
        version: env!("CARGO_PKG_VERSION").into(),
        replicated_policy: message.text()?.into(),
        erasure_coded_policy: optional(message)?,
        settings: (0..message.number()?)
            .map(|_| Ok((message.text()?.into(), message.text()?.into())))
            .collect::<Result<_, Fault>>()?,
        host_map_checksum: optional(message)?,
        host_map_refused: optional(message)?,
        repair: (message.number()? != 0).then(|| progress(message)).transpose()?,
    })
}

fn progress(message: &mut Reader<'_>) -> Result<RepairProgress, Fault> {
    Ok(RepairProgress {
        blocks_at_risk: message.number()? as u64,
        blocks_held_back: message.number()? as u64,
        unrepairable: (0..message.number()?)
            .map(|_| Ok((message.text()?.into(), message.number()? as u64)))
            .collect::<Result<_, Fault>>()?,
        copies_in_flight: message.number()? as u64,
        copies_per_second: f64::from_bits(message.number()? as u64),
    })
}

fn optional(message: &mut Reader<'_>) -> Result<Option<String>, Fault> {
    Ok(Some(message.text()?).filter(|text| !text.is_empty()).map(String::from))
}
