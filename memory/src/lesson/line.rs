//! A shell line, cut into steps, the stages of their pipes, and words.

/// Redirections that write no file.
const MUTINGS: [&str; 7] = [
    "2>&1",
    "2>/dev/null",
    "2> /dev/null",
    "&>/dev/null",
    "&> /dev/null",
    ">/dev/null",
    "> /dev/null",
];

#[derive(Clone, PartialEq)]
pub(super) struct Word {
    /// With its quotes, so that it can be run again.
    pub typed: String,
    /// As the program gets it.
    pub text: String,
}

impl Word {
    pub fn bare(text: &str) -> Self {
        Self { typed: text.into(), text: text.into() }
    }
}

pub(super) type Stage = Vec<Word>;

pub(super) struct Line {
    /// No step and no stage is empty.
    pub steps: Vec<Vec<Stage>>,
    /// Only `&&` joins the steps, so any failure is the line's.
    pub is_chain: bool,
}

impl Line {
    /// Nothing for a line that redirects, substitutes or detaches, since it may do anything.
    pub fn parse(line: &str) -> Option<Self> {
        let line =
            MUTINGS.iter().fold(line.trim().to_owned(), |line, muting| line.replace(muting, ""));
        let outline = outline(&line);
        let is_chain = !outline.contains([';', '\n']) && !outline.contains("||");
        let outline = outline.replace("&&", "; ").replace("||", "; ").replace('\n', ";");
        if outline.contains(['<', '>', '(', '&', '#']) || line.contains('`') || line.contains("$(")
        {
            return None;
        }
        let word = |(typed, _): Piece| {
            Some(Word { typed: typed.into(), text: shlex::split(typed)?.pop()? })
        };
        let stage = |stage| cut(stage, &[' ', '\t']).map(word).collect::<Option<Stage>>();
        let step = |step| cut(step, &['|']).map(stage).collect::<Option<Vec<_>>>();
        let steps: Vec<_> = cut((&line, &outline), &[';']).map(step).collect::<Option<_>>()?;
        steps.iter().all(|step| !step.is_empty()).then_some(Self { steps, is_chain })
    }
}

/// Some of a line, and the same bytes of its outline.
type Piece<'a> = (&'a str, &'a str);

/// `line` with whatever is quoted or escaped blotted out, byte for byte.
fn outline(line: &str) -> String {
    let (mut outline, mut quote, mut is_escaped) = (String::new(), None, false);
    for c in line.chars() {
        if quote.is_some() || is_escaped {
            outline.extend(std::iter::repeat_n('_', c.len_utf8()));
        } else {
            outline.push(c);
        }
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' if quote != Some('\'') => is_escaped = true,
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
    }
    outline
}

/// Splits at the ASCII `marks` that are not quoted.
fn cut<'a>((text, outline): Piece<'a>, marks: &'a [char]) -> impl Iterator<Item = Piece<'a>> {
    let pieces = outline.split(marks).scan(0, move |next, piece| {
        let start = std::mem::replace(next, *next + piece.len() + 1);
        Some((&text[start..start + piece.len()], piece))
    });
    pieces.filter(|(_, piece)| !piece.trim().is_empty())
}
