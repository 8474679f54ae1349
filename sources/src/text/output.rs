//! Takes out of a tool's output the marks that would break up its sentences.

use std::borrow::Cow;

use crate::json::Json;

/// What agents, `cat -n` and `grep -n` put after a line's number.
const GUTTER_ENDS: [char; 4] = ['\t', '→', ':', '|'];

/// A script prints a tool's JSON as a string inside its own.
const MAX_ENCODINGS: usize = 2;

/// `output` without line numbers, or with its strings decoded if it is JSON with escapes.
pub fn plain(output: &str) -> String {
    without_gutters(&unescaped(output, MAX_ENCODINGS))
}

fn unescaped(output: &str, encodings: usize) -> Cow<'_, str> {
    let is_encoded = output.trim_start().starts_with(['{', '[', '"']) && output.contains('\\');
    match (is_encoded && encodings > 0).then(|| Json::parse(output)).flatten() {
        Some(json) => {
            let line = |(name, value): &(String, Cow<str>)| {
                let colon = if name.is_empty() { "" } else { ": " };
                format!("{name}{colon}{}\n", unescaped(value, encodings - 1))
            };
            json.leaves().iter().map(line).collect()
        }
        None => Cow::Borrowed(output),
    }
}

/// A number is a gutter only if the lines count up, so `8080: the proxy` stays whole.
fn without_gutters(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(|line| (line, gutter(line))).collect();
    let number = |index: usize| Some(lines.get(index)?.1?.0);
    let content = |index: usize| match lines[index] {
        (line, Some((own, rest)))
            if own == 1
                || number(index + 1) == Some(own + 1)
                || number(index.wrapping_sub(1)).is_some_and(|before| before + 1 == own)
                || (lines.len() == 1 && line.contains(['\t', '→'])) =>
        {
            rest
        }
        (line, _) => line,
    };
    (0..lines.len()).map(content).collect::<Vec<_>>().join("\n")
}

fn gutter(line: &str) -> Option<(u64, &str)> {
    let (number, rest) = line.trim_start_matches(' ').split_once(GUTTER_ENDS)?;
    Some((number.parse::<u32>().ok()?.into(), rest.strip_prefix(' ').unwrap_or(rest)))
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn line_numbers_go_and_other_numbers_stay() {
        for (output, text) in [
            ("     9→Always\n    10→deploy.", "Always\ndeploy."),
            ("<content>\n1: Always\n\n(End)", "<content>\nAlways\n\n(End)"),
            ("00041| Always\r\n00042| deploy.", "Always\ndeploy."),
            ("42\tAlways", "Always"),
            ("8080: the proxy\n5432: Postgres", "8080: the proxy\n5432: Postgres"),
        ] {
            assert_eq!(plain(output), text);
        }
    }

    #[test]
    fn escapes_in_json_are_decoded() {
        let output = r#"{"port": 80, "notes": [{"body": "D\u00e9ployez\nlundi"}]}"#;
        assert_eq!(plain(output), "port: 80\nbody: Déployez\nlundi");
        assert_eq!(plain(r#"{"text": "[\"a\\nb\"]"}"#).trim_end(), "text: a\nb");
        assert_eq!(plain(r"{ not \n JSON"), r"{ not \n JSON");
    }

    #[test]
    fn json_that_nests_too_deep_is_kept_as_it_is() {
        let output = format!(r#"{}"Always\n"{}"#, "[".repeat(5_000), "]".repeat(5_000));
        assert!(plain(&output).contains("Always"));
    }
}
