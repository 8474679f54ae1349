//! "Remember that ..." in languages whose grammar the extractor does not read.

use std::ops::Range;

struct Language {
    /// What goes before the fact, longest first.
    before: &'static [&'static str],
    /// What follows the fact, longest first.
    after: &'static [&'static str],
    because: &'static [&'static str],
}

#[rustfmt::skip]
const LANGUAGES: &[Language] = &[
    // Spanish
    Language { before: &["recuerda que", "recuerde que", "recordá que", "recuerda", "acuérdate de que", "acuerdate de que", "ten en cuenta que", "no olvides que", "toma nota de que"], after: &[], because: &[" porque ", " ya que "] },
    // Portuguese
    Language { before: &["lembre-se de que", "lembre-se que", "lembra-te de que", "lembra-te que", "lembre que", "lembra que", "lembre-se", "não esqueça que", "não se esqueça de que", "nao esqueca que", "tenha em mente que"], after: &[], because: &[" porque ", " pois ", " já que "] },
    // French
    Language { before: &["souviens-toi que", "souviens-toi qu'", "souviens toi que", "souviens-toi", "souvenez-vous que", "souvenez-vous qu'", "rappelle-toi que", "rappelle-toi qu'", "rappelle toi que", "rappelle-toi", "rappelez-vous que", "retiens que", "retiens qu'", "retiens", "n'oublie pas que", "n'oublie pas qu'", "n'oubliez pas que", "n'oubliez pas qu'"], after: &[], because: &[" parce que ", " parce qu'", " car "] },
    // German
    Language { before: &["merk dir, dass", "merke dir, dass", "merk dir dass", "merke dir dass", "merk dir", "merke dir", "denk daran, dass", "denke daran, dass", "denk dran, dass", "denk daran", "denke daran", "denk dran", "vergiss nicht, dass", "vergiss nicht", "beachte, dass"], after: &[], because: &[" weil ", " denn "] },
    // Italian
    Language { before: &["ricordati che", "ricorda che", "ricordati", "ricorda", "tieni presente che", "tieni a mente che", "non dimenticare che"], after: &[], because: &[" perché ", " perche ", " poiché "] },
    // Dutch
    Language { before: &["onthoud dat", "onthoud", "vergeet niet dat"], after: &[], because: &[" omdat "] },
    // Polish
    Language { before: &["zapamiętaj, że", "zapamiętaj że", "zapamiętaj", "zapamietaj, ze", "zapamietaj", "pamiętaj, że", "pamiętaj że", "pamiętaj", "pamietaj, ze", "pamietaj ze", "pamietaj", "nie zapomnij, że"], after: &[], because: &[" ponieważ ", " bo "] },
    // Russian and Ukrainian
    Language { before: &["запомни, что", "запомни что", "запомни", "запомните, что", "запомните", "помни, что", "помни", "имей в виду, что", "не забывай, что", "не забудь, что", "учти, что", "запам'ятай, що", "запам'ятай"], after: &[], because: &[" потому что ", " так как ", " тому що "] },
    // Chinese
    Language { before: &["请记住", "請記住", "记住", "記住", "请记得", "請記得", "别忘了", "別忘了", "记一下"], after: &["请记住", "請記住", "记住"], because: &["因为", "因為"] },
    // Japanese
    Language { before: &["覚えておいてください", "覚えておいて", "覚えといて", "覚えてください", "覚えて", "忘れないでください", "忘れないで"], after: &["覚えておいてください", "覚えておいて下さい", "覚えておいてね", "覚えておいて", "覚えといて", "覚えてください", "覚えてて", "記憶して", "忘れないでください", "忘れないで"], because: &["なぜなら"] },
    // Korean
    Language { before: &["기억해 주세요", "기억해주세요", "기억하세요", "기억해 줘", "기억해줘", "기억해 둬", "기억해둬", "기억해", "잊지 마"], after: &["기억해 주세요", "기억해주세요", "기억하세요", "기억해 줘", "기억해줘", "기억해 둬", "기억해둬", "기억해", "잊지 마세요", "잊지 마"], because: &["왜냐하면"] },
];

const COURTESIES: [&str; 12] = [
    "por favor",
    "s'il te plaît",
    "bitte",
    "per favore",
    "proszę",
    "пожалуйста",
    "ok",
    "y",
    "e",
    "et",
    "und",
    "и",
];
/// What ties a Japanese or Korean clause to the "remember" after it.
const PARTICLES: [&str; 12] = [
    "ということを",
    "ってことを",
    "ことを",
    "って",
    "のを",
    "と",
    "を",
    "는 것을",
    "는 걸",
    "는 점을",
    "는 거",
    "을",
];

/// A fact and its reason, as spans of the sentence.
pub struct Dictation {
    pub text: Range<usize>,
    pub why: Option<Range<usize>>,
}

/// The fact in a sentence that asks for one to be remembered.
pub fn dictation(sentence: &str) -> Option<Dictation> {
    if sentence.ends_with(['?', '？', '吗', '嗎']) {
        return None;
    }
    let whole = sentence.trim_matches(is_edge);
    let whole = COURTESIES
        .iter()
        .find_map(|word| strip_opening(whole, word))
        .map_or(whole, |rest| rest.trim_matches(is_edge));
    let (fact, language) = LANGUAGES.iter().find_map(|language| {
        let before = language.before.iter().find_map(|marker| strip_opening(whole, marker));
        let after = || {
            language
                .after
                .iter()
                .find_map(|marker| whole.strip_suffix(marker))
                .map(without_particle)
        };
        Some((before.or_else(after)?.trim_matches(is_edge), language))
    })?;
    let span = |part: &str| {
        let start = part.as_ptr().addr() - sentence.as_ptr().addr();
        start..start + part.len()
    };
    let reasoned = language
        .because
        .iter()
        .find_map(|because| fact.split_once(because))
        .filter(|(text, why)| !text.is_empty() && !why.is_empty());
    let (text, why) = reasoned.map_or((fact, None), |(text, why)| {
        (text.trim_matches(is_edge), Some(why.trim_matches(is_edge)))
    });
    (text.chars().count() > 5).then(|| Dictation { text: span(text), why: why.map(span) })
}

fn is_edge(c: char) -> bool {
    c.is_whitespace() || ",:;!¡。、，：；！".contains(c)
}

fn without_particle(text: &str) -> &str {
    let text = text.trim_end_matches(is_edge);
    PARTICLES.iter().find_map(|particle| text.strip_suffix(particle)).unwrap_or(text)
}

/// The text after `marker`, if it opens the text as whole words, in any letter case.
fn strip_opening<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let mut chars = text.chars();
    let matches = marker.chars().all(|wanted| {
        chars.next().is_some_and(|c| c.to_lowercase().eq([wanted]) || (c, wanted) == ('’', '\''))
    });
    let needs_no_space = marker.ends_with(|c| c == '\'' || ('\u{3040}'..='\u{9fff}').contains(&c));
    (matches && (needs_no_space || chars.as_str().starts_with(is_edge))).then_some(chars.as_str())
}
