//! Splits a page of Markdown into what can be remembered apart: its bullets and paragraphs.

/// Under a heading with one of these words, a bullet alone would say the wrong thing.
const QUALIFIERS: &[&str] = &[
    "avoid",
    "deprecated",
    "don't",
    "donts",
    "failed",
    "ideas",
    "never",
    "not",
    "obsolete",
    "old",
    "outdated",
    "rejected",
    "todo",
];
/// A bullet of fewer words needs its heading too.
const MIN_WORDS: usize = 3;

/// A bullet with all that is indented under it, a paragraph, or a block of code.
#[derive(Debug, Default)]
pub(in crate::import) struct Item {
    /// The last `#` heading above it, and the last of any level.
    pub chapter: String,
    pub heading: String,
    pub text: String,
    is_bullet: bool,
    /// The HTML comments in it and just above it.
    pub comments: Vec<String>,
}

impl Item {
    /// What it says, fit to stand alone. Code, a table or an empty form field says nothing.
    pub fn statement(&self) -> Option<String> {
        let (text, heading) = (&self.text, self.heading.to_lowercase());
        if fence(text).is_some()
            || text.starts_with('|')
            || text.trim_end_matches('*').ends_with(':')
        {
            return None;
        }
        let mut words = heading.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let is_short = text.is_ascii() && text.split_whitespace().count() < MIN_WORDS;
        let needs_heading = is_short || words.any(|word| QUALIFIERS.contains(&word));
        Some(match needs_heading && !heading.is_empty() {
            true => format!("{}: {text}", self.heading.trim_end_matches(':')),
            false => text.clone(),
        })
    }
}

pub(in crate::import) fn items(text: &str) -> Vec<Item> {
    let (mut all, mut comments) = (Vec::<Item>::new(), Vec::new());
    let (mut chapter, mut heading) = (String::new(), String::new());
    let (mut open_fence, mut is_in_comment) = (None, false);
    // Whether the last item may go on, and whether a blank line came after it.
    let (mut is_open, mut is_after_gap) = (false, false);
    for raw in text.lines() {
        if let (Some(mark), Some(last)) = (open_fence, all.last_mut()) {
            last.text.extend(["\n", raw]);
            open_fence = open_fence.filter(|_| !raw.trim_start().starts_with(mark));
            is_after_gap = open_fence.is_none();
            continue;
        }
        let line = without_comments(raw, &mut is_in_comment, &mut comments);
        let (words, is_indented) = (line.trim(), line.starts_with("  ") || line.starts_with('\t'));
        open_fence = fence(words);
        let title = line.trim_start_matches('#');
        if open_fence.is_none() && !words.contains(char::is_alphanumeric) && !words.starts_with('|')
        {
            is_after_gap = true;
            continue;
        } else if title.len() < line.len() && title.starts_with(' ') {
            heading = title.trim().into();
            if line.starts_with("# ") {
                chapter = heading.clone();
            }
            (is_open, comments) = (false, Vec::new());
            continue;
        }
        let bullet = bullet(words);
        let goes_on = |last: &&mut Item| match (open_fence, bullet) {
            _ if !is_open => false,
            _ if is_indented && last.is_bullet => true,
            (Some(_), _) => last.text.ends_with(':'),
            // A line that ends in a colon opens its list.
            (_, Some(_)) => {
                !last.is_bullet && last.text.lines().next().is_some_and(|it| it.ends_with(':'))
            }
            _ => !is_after_gap,
        };
        if let Some(last) = all.last_mut().filter(goes_on) {
            last.text.extend(["\n", line.trim_end()]);
            last.comments.append(&mut comments);
        } else {
            all.push(Item {
                chapter: chapter.clone(),
                heading: heading.clone(),
                text: bullet.unwrap_or(words).into(),
                is_bullet: bullet.is_some(),
                comments: std::mem::take(&mut comments),
            });
        }
        (is_open, is_after_gap) = (true, false);
    }
    all
}

fn fence(line: &str) -> Option<&'static str> {
    let first = line.lines().next()?;
    ["```", "~~~"]
        .into_iter()
        .find(|mark| first.starts_with(mark) && first.matches(mark).count() == 1)
}

/// The words after its marker.
fn bullet(line: &str) -> Option<&str> {
    let (marker, rest) = line.split_once(' ')?;
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok());
    (is_number || matches!(marker, "-" | "*" | "+")).then(|| rest.trim_start())
}

fn without_comments(mut rest: &str, is_open: &mut bool, comments: &mut Vec<String>) -> String {
    let mut kept = String::new();
    while let Some((before, after)) = rest.split_once(if *is_open { "-->" } else { "<!--" }) {
        // In code, it is text.
        if !*is_open && before.ends_with('`') {
            kept.extend([before, "<!--"]);
        } else {
            if *is_open {
                comments.push(before.into())
            } else {
                kept.push_str(before)
            }
            *is_open = !*is_open;
        }
        rest = after;
    }
    if *is_open {
        comments.push(rest.into())
    } else {
        kept.push_str(rest)
    }
    kept
}
