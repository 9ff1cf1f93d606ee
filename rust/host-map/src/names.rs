//! The spellings of names, addresses and weights.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv6Addr};

use crate::error::MapFault;

/// One spelling of a name or address: lower case, no final dot, IPv6 compressed and unbracketed.
pub fn canonical(text: &str) -> Cow<'_, str> {
    if let Some(address) = ipv6(text) {
        return address.to_canonical().to_string().into();
    }
    let text = text.strip_suffix('.').unwrap_or(text);
    if text.bytes().any(|b| b.is_ascii_uppercase() || !b.is_ascii()) {
        text.to_lowercase().into()
    } else {
        text.into()
    }
}

/// The first label of a qualified name. A short name or an address has none.
pub fn short(name: &str) -> Option<&str> {
    let (label, _) = name.split_once('.')?;
    (!label.is_empty() && !is_numeric(name)).then_some(label)
}

fn ipv6(text: &str) -> Option<Ipv6Addr> {
    if !text.contains(':') {
        return None;
    }
    let bare = text.trim_start_matches('[').trim_end_matches(']');
    bare.split('%').next()?.parse().ok()
}

pub(crate) fn is_numeric(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_digit() || b == b'.')
}

/// What kubectl, OpenStack, databases and people write for "not known".
pub(crate) fn is_placeholder(text: &str) -> bool {
    const WORDS: [&str; 8] = ["none", "null", "nil", "n/a", "#n/a", "na", "unknown", "tbd"];
    text.chars().all(|c| matches!(c, '-' | '.' | '?' | '–' | '—'))
        || (text.starts_with('<') && text.ends_with('>'))
        || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Splits a node into its canonical name and its port.
pub(crate) fn node(text: &str) -> Result<(Cow<'_, str>, Option<u16>), MapFault> {
    require_text(text)?;
    let bad = || MapFault::BadNode(text.into());
    let (name, port) = match text.rsplit_once(':') {
        Some((name, port)) if ipv6(text).is_none() => {
            (name, Some(port.parse().map_err(|_| bad())?))
        }
        _ => (text, None),
    };
    let name = canonical(name);
    // Patterns, ranges, networks and mistyped addresses would match nothing, in silence.
    let must_be_address = name.contains([':', '/', '*', '[', '{', '"', ',', ';', '='])
        || name.is_empty()
        || is_cut_short(text)
        || (is_numeric(&name) && name.contains('.'));
    if must_be_address && name.parse::<IpAddr>().is_err() {
        return Err(bad());
    }
    Ok((name, port))
}

/// Whether `text` is an IP address, with or without a port.
pub(crate) fn is_address(text: &str) -> bool {
    node(text).is_ok_and(|(name, _)| name.parse::<IpAddr>().is_ok())
}

/// Refuses control characters, and bytes that were not in the file's encoding.
fn require_text(text: &str) -> Result<(), MapFault> {
    match text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) {
        true => Err(MapFault::NotText(text.into())),
        false => Ok(()),
    }
}

fn is_cut_short(text: &str) -> bool {
    text.ends_with("...") || text.ends_with('…')
}

/// A host's canonical name; `None` for a placeholder.
pub(crate) fn host(text: &str) -> Result<Option<Cow<'_, str>>, MapFault> {
    require_text(text)?;
    if is_placeholder(text) {
        Ok(None)
    } else if is_cut_short(text) || text.ends_with('-') {
        Err(MapFault::CutShort(text.into()))
    } else if text.contains('=') {
        Err(MapFault::KeyValue(text.into()))
    } else if text.contains(['.', ',']) && text.replace(',', ".").parse::<f64>().is_ok() {
        Err(MapFault::HostOrWeight(text.into()))
    } else if text.contains([',', ';', '|']) {
        Err(MapFault::MixedSeparators(text.into()))
    } else {
        Ok(Some(canonical(text)))
    }
}

pub(crate) fn weight(text: &str) -> Result<f64, MapFault> {
    if is_placeholder(text) {
        return Ok(1.0);
    }
    let number = text.replace(',', ".").parse::<f64>().ok();
    let number = number.filter(|n| n.is_finite() && *n >= 0.0);
    let number = number.ok_or_else(|| MapFault::BadWeight(text.into()))?;
    if may_be_thousands(text, ',') {
        return Err(MapFault::UnclearWeight(text.into()));
    }
    Ok(number.abs())
}

fn may_be_thousands(weight: &str, mark: char) -> bool {
    weight.split_once(mark).is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0")
}

/// Notices a weight such as `1.200` in a file whose other weights have decimal commas.
#[derive(Default)]
pub(crate) struct DecimalMarks {
    comma: bool,
    point: Option<String>,
}

impl DecimalMarks {
    pub fn check(&mut self, weight: &str) -> Result<(), MapFault> {
        self.comma |= weight.contains(',');
        if self.point.is_none() && may_be_thousands(weight, '.') {
            self.point = Some(weight.into());
        }
        match self.point.as_deref() {
            Some(weight) if self.comma => Err(MapFault::UnclearWeight(weight.into())),
            _ => Ok(()),
        }
    }
}

/// The addresses in free text, such as OpenStack's `private=10.0.0.5, fd00::5`.
pub(crate) fn addresses(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "=,;'\"[]{}".contains(c))
        .filter(|word| word.parse::<IpAddr>().is_ok())
}
