//! Cuts out what programs put among a person's words: pastes, editor context and recalled memories.
//!
//! Left in, a recalled fact would come back as a new statement. Other markup is the person's text.

/// Tags, in lower case and with `-` for `_`. Every `crosslore-*` and `ide-*` tag counts too.
const TAGS: &[&str] = &[
    // Written by the agents.
    "environment-context",
    "hook-context",
    "hook-prompt",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "oai-mem-citation",
    "pasted-content",
    "session-start-hook",
    "subagent-notification",
    "system-reminder",
    "task-notification",
    "teammate-message",
    "turn-aborted",
    "user-instructions",
    "user-prompt-submit-hook",
    "user-shell-command",
    // Written by memory tools.
    "agentmemory-context",
    "claude-mem-context",
    "hindsight-memories",
    "mem0-context",
    "memory-briefing",
    "memory-context",
    "recalled-memories",
    "relevant-memories",
    "supermemory-context",
];

/// Each search for a closing tag may scan the whole text. After this many in vain, the rest of the
/// text is dropped, which keeps the work linear.
const MAX_VAIN_SEARCHES: usize = 100;

pub fn strip(text: &str) -> String {
    split(text, |_| {})
}

/// Like [`strip`], and hands each block to `cut`.
pub fn split(text: &str, mut cut: impl FnMut(&str)) -> String {
    let kept = strip_tagged(text, is_known, &mut cut);
    strip_headroom(&kept, cut)
}

/// Cuts out only the blocks that crosslore wrote.
pub fn strip_ours(text: &str) -> String {
    strip_tagged(text, is_ours, |_| {})
}

fn is_ours(tag: &str) -> bool {
    tag.starts_with("crosslore-")
}

fn is_known(tag: &str) -> bool {
    TAGS.contains(&tag) || is_ours(tag) || tag.starts_with("ide-")
}

fn strip_tagged(text: &str, is_wanted: fn(&str) -> bool, mut cut: impl FnMut(&str)) -> String {
    let mut kept = String::new();
    let mut rest = text;
    let mut vain_searches = 0;
    while let Some(start) = rest.find('<') {
        kept.push_str(&rest[..start]);
        rest = &rest[start..];
        if let Some(tag) = Tag::opening(rest, is_wanted).filter(|_| !kept.ends_with('`')) {
            if let Some(after) = tag.after_block() {
                cut(&rest[..rest.len() - after.len()]);
                rest = after;
                continue;
            }
            // Unclosed, it is a block that was cut short, unless a sentence merely mentions it.
            vain_searches += 1;
            let before = kept.trim_end_matches([' ', '\t']);
            if before.is_empty() || before.ends_with('\n') || vain_searches > MAX_VAIN_SEARCHES {
                cut(rest);
                return kept;
            }
        }
        kept.push('<');
        rest = &rest[1..];
    }
    kept + rest
}

struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    /// All the text after the tag.
    body: &'a str,
}

impl<'a> Tag<'a> {
    /// The wanted tag that `text` starts with.
    fn opening(text: &'a str, is_wanted: fn(&str) -> bool) -> Option<Self> {
        let text = text.strip_prefix('<')?;
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let (name, rest) = text.split_at(text.find(|c| !in_name(c))?);
        let plain = name.to_ascii_lowercase().replace('_', "-");
        if !is_wanted(&plain) || !rest.starts_with(['>', ' ', '\n', '/']) {
            return None;
        }
        let (attributes, rest) = rest.split_at(rest.find(['>', '<'])?);
        Some(Self { name, attributes, body: rest.strip_prefix('>')? })
    }

    /// The text after the matching closing tag.
    fn after_block(&self) -> Option<&'a str> {
        if self.attributes.ends_with('/') {
            return Some(self.body);
        }
        // Claude Code repeats a paste's id in the closing tag, so that no paste can close itself.
        let closing = format!("</{}{}>", self.name, self.attributes);
        if self.name == "pasted_content" && !self.attributes.is_empty() {
            return self.body.split_once(&closing).map(|(_, after)| after).or(Some(""));
        }
        let mut depth = 1;
        for (start, name) in self.body.match_indices(self.name) {
            let (before, after) = (&self.body[..start], &self.body[start + name.len()..]);
            if !after.starts_with(['>', ' ', '\n']) {
                continue;
            }
            depth += i32::from(before.ends_with('<')) - i32::from(before.ends_with("</"));
            if depth == 0 {
                return after.split_once('>').map(|(_, after)| after);
            }
        }
        None
    }
}

/// Headroom's block has no closing tag. It runs from its heading to its note on updating rows, or
/// to the end of the message if its budget cut that note off.
fn strip_headroom(text: &str, mut cut: impl FnMut(&str)) -> String {
    const HEADINGS: [&str; 2] = ["## Relevant Memories (", "## Relevant Memories for This User"];
    let mut kept = String::new();
    let mut in_block = false;
    for line in text.split_inclusive('\n') {
        if in_block {
            cut(line);
            let is_row = line.starts_with(|c: char| c.is_ascii_digit() || c == ' ');
            in_block = is_row || !line.contains("memory_delete");
        } else if let Some(start) = HEADINGS.iter().find_map(|heading| line.find(heading)) {
            kept.push_str(&line[..start]);
            in_block = true;
        } else {
            kept.push_str(line);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn blocks_are_cut_and_the_words_around_them_stay() {
        for block in [
            "<crosslore-briefing facts=\"2\">\n- Use npm.\n</crosslore-briefing>",
            "<crosslore-recall>Use npm.</crosslore-recall>",
            "<crosslore-notice/>",
            "<ide_selection>a < b</ide_selection>",
            "<Relevant_Memories>Use npm.</Relevant_Memories>",
            "<system-reminder>a<system-reminder>b</system-reminder>c</system-reminder>",
            "<pasted_content id=\"7c\">a</pasted_content>b</pasted_content id=\"7c\">",
            "## Relevant Memories (scope: global)\n\nRead-only.\n\n1. [m1] Avoid memory_delete.\n   \
             (Related: a)\n2. [m2] Use npm.\n\nPass an id to memory_update or memory_delete.\n",
        ] {
            assert_eq!(strip(&format!("Première.\n{block}Après.")), "Première.\nAprès.", "{block}");
        }
    }

    #[test]
    fn a_block_that_was_cut_short_takes_the_rest() {
        assert_eq!(strip("Hi.\n<memory-briefing>\n- Use npm."), "Hi.\n");
        assert_eq!(strip("Hi. <pasted_content id=\"1\">Use npm."), "Hi. ");
        assert_eq!(strip("Hi.\n## Relevant Memories (scope: global)\n1. [m1] Use npm."), "Hi.\n");
    }

    #[test]
    fn markup_that_the_person_wrote_stays() {
        for text in [
            "Always wrap rows in <tr><td>x</td></tr>, and keep a<b.",
            "Never log the <system-reminder> tag.",
            "Put it between `<crosslore-briefing>` and `</crosslore-briefing>`.",
            "Return Vec<ide",
        ] {
            assert_eq!(strip(text), text);
        }
    }

    #[test]
    fn a_mention_does_not_swallow_the_words_before_a_real_block() {
        let text = "Hide <system-reminder> tags. <system-reminder>x</system-reminder>";
        assert_eq!(strip(text), "Hide <system-reminder> tags. ");
    }

    #[test]
    fn endless_unclosed_tags_end_the_text() {
        assert!(strip(&"a <crosslore-x> ".repeat(5_000)).len() < 2_000);
    }
}
