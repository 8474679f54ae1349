//! The text of the HTML that Google writes for an answer.

use html_escape::decode_html_entities;

const BLOCKS: &[&str] =
    &["blockquote", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "ol", "p", "table", "ul"];

/// Paragraphs, lists, tables and code keep their shape, as in Markdown.
pub fn text(html: &str) -> String {
    let (mut text, mut rest, mut is_code) = (String::new(), html, false);
    while !rest.is_empty() {
        let (words, tag, after) = next_tag(rest);
        rest = after;
        let words = decode_html_entities(words).replace('\u{a0}', " ");
        if is_code {
            text.push_str(&words.replace("\r\n", "\n"));
        } else {
            flow(&mut text, &words);
        }
        let name = tag.split(|c: char| c.is_whitespace()).next().unwrap_or_default();
        match name.trim_end_matches('/').to_ascii_lowercase().as_str() {
            "br" => text.push('\n'),
            "li" => break_line(&mut text, 1).push_str("- "),
            "tr" => _ = break_line(&mut text, 1),
            "td" | "th" if !text.is_empty() && !text.ends_with('\n') => flow(&mut text, " | "),
            "pre" => (is_code, ()) = (true, break_line(&mut text, 2).push_str("```\n")),
            "/pre" => (is_code, ()) = (false, break_line(&mut text, 1).push_str("```\n\n")),
            "code" | "/code" if !is_code => text.push('`'),
            name @ ("script" | "style") => {
                rest = rest.find(&format!("</{name}")).map_or("", |end| &rest[end..]);
            }
            name if BLOCKS.contains(&name.trim_start_matches('/')) && !text.ends_with("- ") => {
                break_line(&mut text, 2);
            }
            _ => {}
        }
    }
    text.trim().into()
}

/// What is before the next tag, inside its brackets, and after it.
fn next_tag(html: &str) -> (&str, &str, &str) {
    let opens_tag = |&at: &usize| {
        html[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '!')
    };
    let Some(start) = html.match_indices('<').map(|(at, _)| at).find(opens_tag) else {
        return (html, "", "");
    };
    let (tag, after) = html[start + 1..].split_once('>').unwrap_or_default();
    (&html[..start], tag, after)
}

fn flow(text: &mut String, words: &str) {
    for c in words.chars() {
        if !c.is_ascii_whitespace() {
            text.push(c);
        } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
            text.push(' ');
        }
    }
}

fn break_line(text: &mut String, count: usize) -> &mut String {
    text.truncate(text.trim_end().len());
    text.push_str(&"\n\n"[..count]);
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_answer_keeps_its_shape() {
        let html = "<h2>Plan</h2>\n<p>Use <code>a&lt;b</code> &amp; 1 < 2&hellip;</p><style>p{}</style>\
            <ul>\n<li><p>One</p></li>\n<li>Two</li></ul><pre><code>if a {\n  b\n}\n</code></pre>\
            <table><tr><th>A</th>\n<th>B</th></tr><tr><td>1</td><td>2</td></tr></table>";
        let text =
            "Plan\n\nUse `a<b` & 1 < 2…\n- One\n- Two\n\n```\nif a {\n  b\n}\n```\nA | B\n1 | 2";
        assert_eq!(super::text(html), text);
    }
}
