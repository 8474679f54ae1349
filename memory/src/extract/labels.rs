//! Gives a fact its kind and scope.

use super::clauses;
use super::lexicon::class::*;
use super::shape::{Shape, shape};
use super::tokens::{classes, tokenize};
use crate::{Kind, Scope};

/// Kind and scope for a text that is saved as it is.
pub fn classify(text: &str) -> (Kind, Scope) {
    label(text, Class::NONE, false)
}

/// `lead` holds the classes of the fact's lead-in, such as "my preferences:" or "watch out".
pub fn label(text: &str, lead: Class, has_reason: bool) -> (Kind, Scope) {
    let tokens = tokenize(text, 0..text.len());
    let first = clauses::split(&tokens).clauses.into_iter().next();
    let lead = lead | first.as_ref().map_or(Class::NONE, |clause| clause.lead);
    let shape = first.as_ref().map_or(Shape::Fragment, shape);
    let all = first.as_ref().map_or(Class::NONE, |clause| classes(clause.tokens));
    let whole = classes(&tokens);

    let is_instruction =
        matches!(shape, Shape::Rule | Shape::Prohibition | Shape::Method | Shape::Order);
    let is_mine = shape == Shape::Personal
        || all.has(I) && !all.has(WE) && shape != Shape::Decision
        || tokens.iter().any(|token| token.word == "my") && !all.has(GLOBAL);
    let is_my_machine =
        is_mine && all.has(MACHINE | TOOL) && !all.has(LIKING | ALWAYS | WANT) && !is_instruction;
    let is_taste = is_mine && !is_my_machine
        || is_instruction && all.has(ME | MANNER) && !all.has(PROCESS)
        || is_instruction && all.has(ME)
        || lead.has(LIKING);
    let opening = classes(&tokens[..tokens.len().min(4)]);
    let is_located = all.has(URL)
        || opening.has(MACHINE) && !opening.has(PROCESS)
        || all.has(TOOL | MACHINE | PROCESS)
            && tokens.iter().any(|token| token.is(NUMBER) && token.word.contains('.'))
        || all.has(TOOL | MACHINE) && all.has(NUMBER);
    let has_consequence = shape == Shape::Requirement && whole.has(OR) && !all.has(OR);
    let kind = match () {
        () if is_taste => Kind::Preference,
        () if shape == Shape::Decision => Kind::Decision,
        () if (whole | lead).has(TRAP)
            || has_consequence
            || !is_instruction && whole.has(TROUBLE) =>
        {
            Kind::Gotcha
        }
        () if all.has(COMMAND) && !all.has(NEGATION | DONT) => Kind::Command,
        () if is_instruction || all.has(ALWAYS) => Kind::Convention,
        () if shape == Shape::Description
            && all.has(NEGATION)
            && !all.has(NORM | CHANGED | WE | UNIVERSAL)
            && !all.has(CONTRAST) =>
        {
            Kind::Gotcha
        }
        () if has_reason || whole.has(REASON) => Kind::Decision,
        () if is_located || is_my_machine => Kind::Environment,
        () => Kind::Convention,
    };
    let scope = match () {
        () if (whole | lead).has(GLOBAL) => Scope::Global,
        () if is_taste
            || is_my_machine
            || tokens
                .iter()
                .any(|token| matches!(&*token.word, "this machine" | "this laptop")) =>
        {
            Scope::Personal
        }
        () => Scope::Project,
    };
    (kind, scope)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_classified_even_one_that_would_not_be_extracted() {
        assert_eq!(classify("run `make check`"), (Kind::Command, Scope::Project));
        assert_eq!(classify("I like it terse. Really."), (Kind::Preference, Scope::Personal));
        assert_eq!(classify("tabs in all my projects").1, Scope::Global);
        for text in ["", "?", "日本語"] {
            assert_eq!(classify(text), (Kind::Convention, Scope::Project));
        }
    }
}
