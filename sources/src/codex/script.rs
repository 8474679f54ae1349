//! Finds a plan in the JavaScript through which Codex's models call `update_plan`.
//!
//! The rollout records nothing else of such a call. The script is not run, so a plan that it
//! computes is not found.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

/// The text and the status of each step, in the last list of them that `script` spells out.
pub fn plan(script: &str) -> Option<Vec<(String, String)>> {
    let (mut plan, mut steps) = (None, Vec::new());
    let (mut step, mut status) = (None, None);
    // The latest name or string, and the field whose value comes next.
    let (mut word, mut field) = (String::new(), String::new());
    let mut chars = script.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '/' if chars.next_if_eq(&'/').is_some() => {
                while chars.next_if(|&c| c != '\n').is_some() {}
            }
            '"' | '\'' | '`' => {
                word = string(&mut chars, c)?;
                match mem::take(&mut field).as_str() {
                    "step" if c == '`' && word.contains("${") => return None,
                    "step" => step = Some(word.clone()),
                    "status" => status = Some(word.clone()),
                    _ => {}
                }
            }
            ':' => field = mem::take(&mut word),
            _ if c.is_whitespace() => {}
            _ if field == "step" => return None,
            _ if c.is_alphanumeric() || c == '_' => word.push(c),
            _ => {
                (word, field) = Default::default();
                if c == '}' {
                    steps.extend(step.take().zip(status.take()));
                } else if c == ']' && !steps.is_empty() {
                    plan = Some(mem::take(&mut steps));
                }
            }
        }
    }
    plan
}

/// The rest of a string that `quote` opened.
fn string(chars: &mut Peekable<Chars>, quote: char) -> Option<String> {
    let mut units = Vec::new();
    loop {
        let c = match chars.next()? {
            c if c == quote => return Some(String::from_utf16_lossy(&units)),
            '\\' => match chars.next()? {
                'n' | 'r' | 't' => ' ',
                'u' => {
                    let digits: String = chars.by_ref().take(4).collect();
                    units.push(u16::from_str_radix(&digits, 16).ok()?);
                    continue;
                }
                c => c,
            },
            c => c,
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
}

#[cfg(test)]
mod tests {
    use super::plan;

    #[test]
    fn a_plan_is_found_only_where_it_is_spelled_out() {
        let expected = Some(vec![("Café [a]: it's".to_owned(), "pending".to_owned())]);
        for script in [
            r#"tools.update_plan({"plan": [{"step": "Caf\u00e9 [a]: it's", "status": "pending"}]})"#,
            "// Let's plan.\nconst plan = [{status: `pending`, step: 'Café [a]: it\\'s'},];",
        ] {
            assert_eq!(plan(script), expected, "{script}");
        }
        assert_eq!(plan("[{step: 'a', status: 'pending'}, {step: b, status: 'pending'}]"), None);
        assert_eq!(plan("[{step: `Fix ${name}`, status: 'pending'}]"), None);
    }
}
