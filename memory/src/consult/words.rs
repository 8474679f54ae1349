//! The classes of words that the checks rest on. The lists are English but for the negations, so
//! in other languages a claim has to keep closer to its quote.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::text::{is_cjk, terms};

pub(super) type Terms = HashSet<String>;

static PLEASANTRIES: LazyLock<Terms> = LazyLock::new(|| {
    terms_of(
        "thanks thank thx ty cheers ok okay yes yep yeah no nope sure fine good great nice cool perfect awesome \
         excellent lgtm looks sounds works done go ahead continue proceed try again hi hello hey bye sorry very much \
         lot all thats now right got noted understood welcome youre glad happy help let lets know anything else need \
         ill feel free ask job well danke merci gracias obrigado спасибо 谢 好 的 继 续 ありがとう",
    )
});
static GLUE: LazyLock<Terms> = LazyLock::new(|| {
    terms_of(
        "use project repo repository codebase prefer user person team run need require want keep instead rather than \
         avoid via due cause happen live located",
    )
});
static HEDGES: LazyLock<Terms> = LazyLock::new(|| {
    terms_of(
        "maybe perhaps probably possibly presumably likely might seems apparently guess suspect think believe \
         assume suppose unsure wonder hypothesis",
    )
});
static NEGATIONS: LazyLock<Terms> = LazyLock::new(|| {
    terms_of(
        "not avoid without nor neither none nothing nobody wasnt werent didnt hasnt havent couldnt wouldnt than \
         nicht nie niemals kein keine keinen ne jamais nunca não non не никогда 不 别 没 勿",
    )
});

pub(super) fn terms_of(text: &str) -> Terms {
    terms(text).into_iter().collect()
}

/// The terms that are more than politeness.
pub(super) fn substance(text: &str) -> Terms {
    &terms_of(text) - &PLEASANTRIES
}

/// The terms that a rewording cannot bring in by itself.
pub(super) fn content(text: &str) -> Terms {
    terms(text).into_iter().filter(|term| !is_glue(term) && !NEGATIONS.contains(term)).collect()
}

pub(super) fn is_glue(term: &str) -> bool {
    GLUE.contains(term)
}

pub(super) fn is_hedged(text: &str) -> bool {
    let lower_case = text.to_lowercase();
    terms(text).iter().any(|term| HEDGES.contains(term))
        || ["may be", "may have", "could be", "could have", "not sure", "appears to", "what if"]
            .iter()
            .any(|hedge| lower_case.contains(hedge))
}

/// Whether `terms` has `term` or a longer or shorter form of it, as "deployment" is of "deploy".
pub(super) fn has(terms: &Terms, term: &str) -> bool {
    const ENDINGS: &[&str] = &["ment", "ion", "ation", "er", "ly", "al"];
    let is_form_of = |long: &str, short: &str| {
        let ending = long.strip_prefix(short).filter(|_| short.len() >= 3);
        // The second case is a doubled consonant, as in "committed".
        ending.is_some_and(|ending| {
            ENDINGS.contains(&ending) || ending.len() == 1 && short.ends_with(ending)
        })
    };
    terms.contains(term)
        || !term.contains(|c: char| c.is_numeric() || is_cjk(c))
            && terms.iter().any(|known| is_form_of(known, term) || is_form_of(term, known))
}

/// The share of `part` that `whole` has.
pub(super) fn share(part: &Terms, whole: &Terms) -> f32 {
    part.iter().filter(|term| has(whole, term)).count() as f32 / part.len().max(1) as f32
}

/// The terms of a text, by whether a negation comes before them in their clause.
#[derive(Default)]
pub(super) struct Polarity {
    pub affirmed: Terms,
    pub denied: Terms,
}

impl Polarity {
    pub fn of(text: &str) -> Self {
        let mut text =
            text.to_lowercase().replace("instead of", "not").replace("stop using", "not");
        for joint in [". ", ": ", " - ", " but ", " because ", " since ", " so "] {
            text = text.replace(joint, ",");
        }
        let mut polarity = Self::default();
        for clause in text.split([',', ';', '\n', '(', ')', '—', '，', '。']) {
            let mut side = &mut polarity.affirmed;
            for term in terms(clause) {
                if NEGATIONS.contains(&term) {
                    side = &mut polarity.denied;
                } else {
                    side.insert(term);
                }
            }
        }
        polarity
    }
}
