//! Generates config files in the many ways that people and programs save them.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

/// A file's text, or `None` for no file.
type Layout = BoxedStrategy<Option<String>>;

pub fn hooks_file() -> Layout {
    let other = json!({ "hooks": [{ "type": "command", "command": "notify 'crosslore hook claude' || true" }] });
    json_file(vec![
        (
            "hooks",
            vec![
                json!({}),
                json!({ "Stop": [] }),
                json!({ "Stop": [other, other], "PreCompact": [{ "hooks": [] }] }),
            ],
        ),
        (
            "permissions",
            vec![
                json!({}),
                json!({ "allow": [] }),
                json!({ "allow": ["Bash(ls)"], "deny": [] }),
                json!({ "allow": ["mcp__crosslore"] }),
            ],
        ),
        ("env", vec![json!({ "TOKEN": "hunter2 // é}" })]),
    ])
}

pub fn servers_file(table: &'static str) -> Layout {
    json_file(vec![
        ("$schema", vec![json!("https://opencode.ai/config.json")]),
        (
            table,
            vec![
                json!({}),
                json!({ "other": { "command": "crosslore-notes", "env": { "KEY": "hunter2" } } }),
            ],
        ),
        ("theme", vec![json!("数据"), json!(null), json!([1.5, {}])]),
    ])
}

pub fn toml_file() -> Layout {
    let servers = select(vec![
        "",
        "mcp_servers = {}",
        "mcp_servers = { }  # none yet",
        "mcp_servers = {other={command=\"x\"}}",
        "mcp_servers = { other.command = \"x\", more = { command = 'y' } }",
        "mcp_servers = {\n  other = { command = \"x\" }, # why\n}",
        "mcp_servers.other.command = \"x\"",
        "\"mcp_servers\" . other = { command = \"x\" }",
        "[mcp_servers]",
        "[mcp_servers]\nother = { command = \"x\" }",
        "[mcp_servers.other]\n\tcommand = \"x\"\n\n[mcp_servers.other.env]\nKEY = \"hunter2\"",
    ]);
    let before = vec![
        "# [mcp_servers.crosslore]",
        "model = 'é' # é",
        "",
        "note = \"\"\"\n[mcp_servers.crosslore]\n\"\"\"",
    ];
    let after =
        vec!["", "[projects.\"/a b\"]\nsince = 2026-01-02", "[[profiles]]", "# the end", "  ", ""];
    let lines = (subsequence(before, 0..=4), servers, subsequence(after, 0..=6));
    saved(
        lines.prop_map(|(before, servers, after)| {
            [before, vec![servers], after].concat().join("\n")
        }),
    )
}

fn json_file(choices: Vec<(&'static str, Vec<Value>)>) -> Layout {
    let field = |(key, values): (&'static str, Vec<Value>)| {
        prop::option::of(select(values).prop_map(move |value| (key, value)))
    };
    let fields: Vec<_> = choices.into_iter().map(field).collect();
    let gaps = prop_oneof![
        Just(vec![""]),
        prop::collection::vec(
            select(vec!["", "", "", " ", "\n", "\n\n\t", " // a, } \n", "/* ] */", "/*\n*/ "]),
            1..12
        ),
    ];
    let document =
        (fields, select(vec![None, Some("  "), Some("    "), Some("\t")]), gaps, any::<bool>())
            .prop_map(|(fields, step, gaps, trailing_commas)| {
                let value = fields.into_iter().flatten().collect();
                let mut writer = Writer { step, gaps: gaps.into_iter().cycle(), trailing_commas };
                format!("{}{}{}", writer.gap(), writer.write(&value, 0), writer.gap())
            });
    saved(
        prop_oneof![8 => document, 1 => select(vec!["", " \n", "// nothing yet", "/* {} */"]).prop_map(String::from)],
    )
}

/// With or without a final newline, carriage returns and a byte order mark.
fn saved(text: impl Strategy<Value = String> + 'static) -> Layout {
    let style =
        (select(vec!["", "\n"]), select(vec!["\n", "\r\n"]), select(vec!["", "", "\u{feff}"]));
    let file = (text, style)
        .prop_map(|(text, (end, newline, bom))| format!("{bom}{text}{end}").replace('\n', newline));
    prop::option::weighted(0.9, file).boxed()
}

struct Writer<Gaps> {
    step: Option<&'static str>,
    /// What stands between tokens.
    gaps: Gaps,
    trailing_commas: bool,
}

impl<Gaps: Iterator<Item = &'static str>> Writer<Gaps> {
    fn gap(&mut self) -> &'static str {
        self.gaps.next().unwrap()
    }

    fn line(&self, depth: usize) -> String {
        self.step.map_or(String::new(), |step| format!("\n{}", step.repeat(depth)))
    }

    fn write(&mut self, value: &Value, depth: usize) -> String {
        let (open, members, close): (_, Vec<_>, _) = match value {
            Value::Object(fields) => {
                ('{', fields.iter().map(|(key, value)| (format!("{key:?}:"), value)).collect(), '}')
            }
            Value::Array(items) => {
                ('[', items.iter().map(|item| (String::new(), item)).collect(), ']')
            }
            _ => return value.to_string(),
        };
        let mut text = format!("{open}{}", self.gap());
        for (index, (label, member)) in members.iter().enumerate() {
            let comma = if self.trailing_commas || index + 1 < members.len() { "," } else { "" };
            let (line, member) = (self.line(depth + 1), self.write(member, depth + 1));
            text +=
                &format!("{line}{label}{}{member}{}{comma}{}", self.gap(), self.gap(), self.gap());
        }
        format!(
            "{text}{}{close}",
            if members.is_empty() { String::new() } else { self.line(depth) }
        )
    }
}
