//! Gives a word or phrase its classes.
//!
//! The lists beside this file become a hash table at compile time, so a hook pays nothing to load
//! them. In a list, `[CLASS OTHER]` starts a section, `#` a comment, and `_` joins a phrase's
//! words.

pub mod class;
mod table;

use class::*;
pub use table::Key;

/// Words that turn a reading, and are long enough to be recognised with one slip.
const PIVOTAL: [&str; 7] =
    ["remember", "because", "always", "prefer", "should", "instead", "decided"];

/// The classes of a lower-case word, inflected or not. An unknown word has at most a guessed form.
pub fn classes_of(word: &str) -> Class {
    let listed = listed(word);
    if listed.has(GRAMMAR | VERB | NOUN | TOOL) {
        return listed;
    }
    let known = listed | inflected(word);
    if known != Class::NONE {
        return known;
    }
    derived(word).or_else(|| misspelt(word)).unwrap_or_else(|| guessed(word))
}

pub fn listed(word: &str) -> Class {
    Key::EMPTY.then(word).classes()
}

/// The bare form of a past verb: "force-push" for "force-pushed".
pub fn plain_verb(past: &str) -> Option<String> {
    const IRREGULAR: &str = "ran:run wrote:write rewrote:rewrite written:write made:make built:build \
                             rebuilt:rebuild kept:keep left:leave sent:send took:take reran:rerun";
    let (prefix, verb) = past.split_at(past.rfind('-').map_or(0, |at| at + 1));
    let irregular =
        IRREGULAR.split(' ').find_map(|pair| pair.strip_prefix(verb)?.strip_prefix(':'));
    let cut = |length: usize| verb.get(..verb.len().checked_sub(length)?).map(String::from);
    let stems = match verb.strip_suffix("ed") {
        Some(stem) => {
            vec![cut(1), cut(2), stem.strip_suffix('i').map(|stem| format!("{stem}y")), cut(3)]
        }
        None => vec![irregular.map(String::from), cut(0)],
    };
    let stem = stems.into_iter().flatten().find(|stem| classes_of(stem).has(VERB))?;
    Some(format!("{prefix}{stem}"))
}

fn inflected(word: &str) -> Class {
    let stem = |suffix: &str, ending: &str| {
        word.strip_suffix(suffix)
            .filter(|stem| stem.len() > 1)
            .map(|stem| Key::EMPTY.then(stem).then(ending).classes())
    };
    let undoubled = |suffix: &str| match word.strip_suffix(suffix)?.as_bytes() {
        [.., a, b] if a == b && b.is_ascii() => {
            Some(listed(&word[..word.len() - suffix.len() - 1]))
        }
        _ => None,
    };
    let first = |stems: &[Option<Class>], wanted: Class| {
        let stem = stems.iter().flatten().find(|stem| stem.has(wanted))?;
        Some(stem.without(GRAMMAR | VERB | PAST | FILLER | REMEMBER | ASIDE | PROGRAM | SUBCOMMAND))
    };
    if let Some(stem) = [stem("s", ""), stem("es", ""), stem("ies", "y")]
        .into_iter()
        .flatten()
        .find(|s| s.has(VERB | NOUN))
    {
        let third = if stem.has(VERB) { THIRD } else { Class::NONE };
        let plural = if stem.has(NOUN) { PLURAL } else { Class::NONE };
        return first(&[Some(stem)], VERB | NOUN).unwrap_or_default() | third | plural;
    }
    let past = first(&[stem("ed", "e"), stem("ed", ""), stem("ied", "y"), undoubled("ed")], VERB)
        .map(|stem| stem | PAST);
    let ing = || {
        first(&[stem("ing", "e"), stem("ing", ""), undoubled("ing")], VERB).map(|stem| stem | ING)
    };
    past.or_else(ing).unwrap_or_default().without(NOUN | TOOL | HEADING)
}

/// "force-pushed" and "reseeds" behave like "pushed" and "seeds".
fn derived(word: &str) -> Option<Class> {
    let last_part = word.rsplit_once('-').map(|(_, last)| last);
    let unprefixed = ["re", "un", "auto", "pre", "over", "de"]
        .iter()
        .filter_map(|prefix| word.strip_prefix(prefix));
    let roots = last_part.into_iter().chain(unprefixed.filter(|root| root.len() > 2));
    let class = roots
        .map(|root| listed(root) | inflected(root))
        .find(|class| class.has(VERB | THIRD | PAST | ING))?;
    Some(class.only(VERB | THIRD | PAST | ING | NOUN | PLURAL | PROCESS))
}

fn misspelt(word: &str) -> Option<Class> {
    PIVOTAL
        .into_iter()
        .find(|pivotal| one_slip_apart(word.as_bytes(), pivotal.as_bytes()))
        .map(classes_of)
}

fn one_slip_apart(typed: &[u8], meant: &[u8]) -> bool {
    let same = typed.iter().zip(meant).take_while(|(a, b)| a == b).count();
    match (&typed[same..], &meant[same..]) {
        _ if same == 0 => false,
        ([a, b, rest @ ..], [c, d, other @ ..]) if (a, b) == (d, c) && rest == other => true,
        ([_, rest @ ..], other) | (other, [_, rest @ ..]) if rest == other => true,
        ([_, rest @ ..], [_, other @ ..]) => rest == other,
        _ => false,
    }
}

fn guessed(word: &str) -> Class {
    let ends = |suffix: &str| word.len() > suffix.len() + 2 && word.ends_with(suffix);
    match () {
        () if ends("ly") => ADVERB,
        () if ends("ed") && !ends("eed") => PAST,
        () if ends("ing") => ING,
        () if word.len() > 2
            && word.ends_with('s')
            && !["ss", "us", "is", "'s"].iter().any(|end| word.ends_with(end)) =>
        {
            PLURAL
        }
        () => Class::NONE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_keep_the_meaning_of_their_stem() {
        for (word, form) in [
            ("stores", THIRD),
            ("stored", PAST),
            ("pinned", PAST),
            ("using", ING),
            ("relies", THIRD),
        ] {
            assert!(classes_of(word).has(form) && classes_of(word).has(ARRANGE), "{word}");
        }
    }

    #[test]
    fn a_pivotal_word_survives_one_slip() {
        for (word, class) in
            [("remeber", REMEMBER), ("becuase", REASON), ("allways", ALWAYS), ("shoukd", SHOULD)]
        {
            assert!(classes_of(word).has(class), "{word}");
        }
        assert!(!classes_of("member").has(REMEMBER));
    }
}
