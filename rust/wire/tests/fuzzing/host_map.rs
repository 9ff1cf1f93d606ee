//! Any file gives a map of sound entries, or an error that fits on one log line.

use strew_host_map::HostMap;

/// Returns whether the file was accepted.
pub fn check(file: &[u8]) -> bool {
    let map = match HostMap::parse(file) {
        Ok(map) => map,
        Err(error) => {
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
            return false;
        }
    };
    for error in map.left_out().0 {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
    assert!(map.nodes().all(|(name, _)| !name.is_empty()));
    assert!(map.host_count() <= map.len());
    for word in String::from_utf8_lossy(file).split([' ', '\t', ',', ';', '\r', '\n']) {
        if let Some(entry) = map.find(word, word, Some(9866)) {
            assert!(entry.weight.is_finite() && entry.weight >= 0.0, "{entry:?}");
            assert_ne!(entry.host, Some(""));
        }
    }
    true
}
