//! Settles what a token is from the tokens beside it: "Go" or "go", "15" or "15 minutes".

use super::lexicon::Role::{self, *};
use super::lexicon::{self, Key};
use super::tokens::{Form, Token};

pub fn settle(mut tokens: Vec<Token>) -> Vec<Token> {
    for at in 0..tokens.len() {
        let (before, rest) = tokens.split_at_mut(at);
        if let [token, after @ ..] = rest {
            disambiguate(token, before.last(), after);
        }
    }
    let mut settled: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = tokens.into_iter();
    while let Some(mut token) = rest.next() {
        let ahead = rest.as_slice();
        if ahead.first().is_some_and(|next| starts_command(&token, settled.last(), next)) {
            let arguments = ahead.iter().take_while(|next| next.is_content()).count();
            let words: Vec<_> = [token].into_iter().chain(rest.by_ref().take(arguments)).collect();
            token = Token::command(&words);
        }
        if let Some(token) = join(&mut settled, token) {
            settled.push(token);
        }
    }
    settled.retain(|token| token.role != Filler);
    settled
}

fn disambiguate(token: &mut Token, before: Option<&Token>, after: &[Token]) {
    let (last, next) = (before.map(|token| token.role), after.first().map(|token| token.role));
    let is_noun = matches!(last, Some(The | A)) || next == Some(Be);
    let is_object = matches!(last, Some(With | In | From | For | Use))
        || matches!(last, Some(To | Be | Not)) && ends_clause(next)
        || matches!(next, Some(Generic | Attribute))
        || after.first().is_some_and(|next| next.form == Form::Number);
    let is_listed = token.entry.is_some_and(|entry| entry.classes().next().is_some());
    let is_in_subject =
        || after.iter().find(|next| !next.is_content()).is_some_and(|next| next.role == Be);
    // "Logs are deleted weekly" is a routine, not a change.
    let is_routine = before.is_some_and(|before| before.role == Be && before.text != "be");
    let is_state = matches!(token.text.as_str(), "lifted" | "replaced" | "superseded")
        || token.text.ends_with("ing");
    if let Some(meaning) = second_meaning(&token.text, before, after) {
        *token = Token { text: std::mem::take(&mut token.text), ..Token::word(meaning) };
        return;
    }
    match token.role {
        _ if is_listed && token.form == Form::Word && (is_noun || is_object) => {
            (token.role, token.form) = (Word, Form::Member);
        }
        Use if is_noun => token.role = Word,
        Link | Open if is_noun || is_in_subject() => token.role = Word,
        Move | Replace | Drop if (is_routine || is_noun) && !is_state => token.role = Open,
        // The type, in "never use any".
        Filler
            if token.text == "any"
                && matches!(last, Some(Use | Not))
                && !after.first().is_some_and(Token::is_content) =>
        {
            token.role = Word
        }
        Word if before.is_none()
            && token.entry.is_none()
            && token.form == Form::Word
            && holds_office(after) =>
        {
            token.form = Form::Name
        }
        _ => {}
    }
}

/// The listed word that `word` stands for in this company, if not for itself.
fn second_meaning(word: &str, before: Option<&Token>, after: &[Token]) -> Option<&'static str> {
    let (last, next) = (before.map(|token| token.role), after.first().map(|token| token.role));
    let is_amount_within = |reach| after.iter().take(reach).any(Token::is_amount);
    let is_state = ends_clause(next) || matches!(next, Some(In | For | By));
    Some(match (last, word) {
        (Some(Be), "on") if is_state => "enabled",
        (Some(Be), "off") if is_state => "disabled",
        (Some(Be), "out") if ends_clause(next) => "gone",
        (Some(Be), "back") => "now",
        (Some(Be), "using") => "use",
        (Some(Be), "used to") => "for",
        (Some(We), "left") => "dropped",
        (Some(We), "have") if matches!(next, Some(A | Word)) => "possess",
        (None | Some(We | Unsure), "switch") if matches!(next, Some(To | From)) => "moved",
        (_, "gone" | "went") if next == Some(From) => "moved",
        (_, "only") if is_amount_within(2) => "exactly",
        (_, "long") if before.is_some_and(|before| before.unit().is_some()) => "exactly",
        (_, "min") if before.is_some_and(Token::is_amount) => "minute",
        (_, "under") if is_amount_within(1) => "max",
        (_, "over") if is_amount_within(1) => "min",
        (_, "over") => "via",
        _ => return None,
    })
}

fn ends_clause(next: Option<Role>) -> bool {
    matches!(next, None | Some(Break | Now))
}

/// "Alpha is the release manager."
fn holds_office(predicate: &[Token]) -> bool {
    let mut words = predicate.iter().filter(|token| token.role != Now).map(|token| token.role);
    words.by_ref().take(2).eq([Be, The]) && words.take(3).any(|role| role == Attribute)
}

/// "Run the tests with make check."
fn starts_command(token: &Token, before: Option<&Token>, next: &Token) -> bool {
    let is_introduced = before.is_some_and(|before| {
        matches!(before.role, With | Be) || matches!(before.text.as_str(), "run" | ":")
    });
    let is_program =
        token.entry.is_some_and(|entry| entry.is_runner) || token.text.starts_with("./");
    is_introduced
        && is_program
        && token.form != Form::Command
        && next.is_content()
        && next.form != Form::Number
}

/// Merges a token into the one before it, or hands it back.
fn join(settled: &mut Vec<Token>, mut token: Token) -> Option<Token> {
    let is_number = |last: &mut Token| last.form == Form::Number && last.unit().is_none();
    let is_time = |token: &Token| token.is_a("duration");
    if token.text == "ago" && settled.pop_if(|last| is_time(last)).is_some() {
        return None;
    }
    if matches!(token.text.as_str(), "am" | "pm")
        && let Some(hour) = settled.pop_if(|last| is_number(last) || last.form == Form::Clock)
    {
        return Some(Token::clock(&hour.text, &token.text));
    }
    let day = lexicon::word("days").filter(|_| token.text == "day");
    let Some(unit) = token.unit().or(day) else { return Some(token) };
    let is_adverb = token.text.ends_with("ly");
    if token.form != Form::Number {
        if let Some(number) = settled.pop_if(is_number) {
            token = number.counted_in(unit);
        } else if is_adverb || settled.last().is_some_and(|last| matches!(last.role, Each | A)) {
            token = Token { form: Form::Number, sense: Key::of("1"), ..token }.counted_in(unit);
        }
    }
    if is_time(&token) && (settled.pop_if(|last| last.role == Each).is_some() || is_adverb) {
        (token.form, token.sense) = (Form::Period, token.sense.then(" apart"));
    }
    Some(token)
}
