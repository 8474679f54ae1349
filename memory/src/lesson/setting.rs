//! Whether a flag or variable is configuration. What is not known to be is taken for an evasion.

use super::vocabulary::{
    CONFIG_FILES, DATA, EVASIONS, FILE_FLAGS, OWN_SETTINGS, SETTINGS, SOURCES, SWITCHES, VARIABLES,
};

/// How many words the flag takes up, with its value, if it configures `program`.
pub(super) fn flag_length(program: &str, flag: &str, next: Option<&str>) -> Option<usize> {
    let is_own = |name: &str| OWN_SETTINGS.has(&format!("{program}{name}"));
    let (name, attached) = match (flag.split_at_checked(2), flag.split_once('=')) {
        (Some((name, value)), _) if !value.is_empty() && is_own(name) => (name, Some(value)),
        (_, Some((name, value))) => (name, Some(value)),
        _ => (flag, None),
    };
    let value = attached.or(next.filter(|next| !next.starts_with('-')));
    if is_evasive(name) {
        return None;
    }
    if SWITCHES.has_part_of(name) || name.starts_with("--all-") && SETTINGS.has_part_of(name) {
        return (attached != Some("false")).then_some(1);
    }
    let value = value.filter(|value| is_innocent(value))?;
    let is_setting =
        SETTINGS.has_part_of(name) || is_own(name) || FILE_FLAGS.has(name) && is_config_file(value);
    is_setting.then_some(if attached.is_some() { 1 } else { 2 })
}

pub(super) fn is_variable(name: &str, value: &str) -> bool {
    let is_named_so = [SETTINGS, SWITCHES, VARIABLES]
        .iter()
        .any(|list| list.has_part_of(name) || list.has_end_of(name));
    // Outside CI, tools forgive more.
    let leaves_ci = name == "CI" && !matches!(value, "1" | "true");
    let mut flags = value.split(' ').filter(|word| word.starts_with('-'));
    let passes_settings =
        flags.all(|flag| flag.starts_with("-Xm") || flag_length("", flag, None).is_some());
    is_named_so && !is_evasive(name) && !leaves_ci && passes_settings && is_innocent(value)
}

pub(super) fn is_config_file(word: &str) -> bool {
    (word.contains('.') || word.ends_with("file")) && CONFIG_FILES.has_part_of(word)
}

fn is_evasive(name: &str) -> bool {
    EVASIONS.has_part_of(name) || DATA.has_part_of(name)
}

/// It names no evasion, excludes nothing, and picks no part of the code.
fn is_innocent(value: &str) -> bool {
    let is_test =
        ["test_", "_test.", ".test.", "_spec.", ".spec."].iter().any(|mark| value.contains(mark));
    let is_part =
        value.split_once('/').is_some_and(|(top, below)| SOURCES.has(top) && !below.is_empty());
    let picks = (is_test || is_part) && !is_config_file(value) && !value.contains("://");
    !(EVASIONS.has_part_of(value) || value.starts_with('!') || picks)
}
