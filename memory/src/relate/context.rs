//! Settles what a token is from the tokens beside it: "Go" or "go", "15" or "15 minutes".

use super::lexicon::{Key, Role};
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
        let arguments = rest.as_slice().iter().take_while(|next| next.is_content()).count();
        if arguments > 0 && starts_command(&token, settled.last(), &rest.as_slice()[0]) {
            let words: Vec<_> = [token].into_iter().chain(rest.by_ref().take(arguments)).collect();
            token = Token::command(&words);
        }
        if let Some(token) = join(&mut settled, token) {
            settled.push(token);
        }
    }
    settled.retain(|token| token.role != Role::Filler);
    settled
}

fn disambiguate(token: &mut Token, before: Option<&Token>, after: &[Token]) {
    use Role::*;
    let role_before = before.map(|before| before.role);
    let role_after = after.first().map(|after| after.role);
    let is_noun = matches!(role_before, Some(The | A)) || role_after == Some(Be);
    let is_object = matches!(role_before, Some(With | In | From | For | Use))
        || matches!(role_before, Some(To | Be | Not))
            && matches!(role_after, None | Some(Break | Now))
        || after.first().is_some_and(|after| {
            after.form == Form::Number || matches!(after.role, Generic | Attribute)
        });
    let is_member = token.entry.is_some_and(|entry| entry.classes().next().is_some());
    match token.role {
        _ if is_member && token.form == Form::Word && (is_noun || is_object) => {
            (token.role, token.form) = (Word, Form::Member);
        }
        Use | Link | Open if is_noun => token.role = Word,
        // "The health check endpoint is ..."
        Link | Open
            if after.iter().find(|next| !next.is_content()).is_some_and(|next| next.role == Be) =>
        {
            token.role = Word
        }
        Filler
            if token.text == "have"
                && role_before == Some(We)
                && matches!(role_after, Some(A | Word)) =>
        {
            token.role = Open
        }
        Filler
            if token.text == "any"
                && matches!(role_before, Some(Use | Not))
                && !after.first().is_some_and(Token::is_content) =>
        {
            (token.role, token.sense) = (Word, Key::of("any"))
        }
        Word if token.text == "long" && before.is_some_and(|before| before.unit().is_some()) => {
            token.role = Filler
        }
        Word if token.text == "left" && role_before == Some(We) => token.role = Drop,
        Gone | Link
            if matches!(token.text.as_str(), "gone" | "went") && role_after == Some(From) =>
        {
            token.role = Move
        }
        Exception if token.text == "only" && after.iter().take(2).any(Token::is_amount) => {
            token.role = Filler
        }
        Bound if token.text == "min" && before.is_some_and(Token::is_amount) => {
            *token = Token::word("minute")
        }
        // "Priya is the release manager."
        Word if before.is_none()
            && token.entry.is_none()
            && token.form == Form::Word
            && holds_office(after) =>
        {
            token.form = Form::Name
        }
        // "Logs are deleted weekly" is a routine, not a change.
        Move | Replace | Drop
            if role_before == Some(Be) && before.is_some_and(|be| be.text != "be") || is_noun =>
        {
            let is_state = matches!(token.text.as_str(), "lifted" | "replaced" | "superseded")
                || token.text.ends_with("ing");
            if !is_state {
                *token = Token {
                    role: Open,
                    sense: super::lexicon::unlisted_sense(&token.text),
                    ..token.clone()
                };
            }
        }
        // "Redis is used to cache pages."
        Gone if token.text == "used to" && role_before == Some(Be) => token.role = For,
        In if token.text == "under" && after.first().is_some_and(Token::is_amount) => {
            (token.role, token.sense) = (Bound, Key::of("max"));
        }
        In | From
            if matches!(token.text.as_str(), "on" | "off")
                && role_before == Some(Be)
                && matches!(role_after, None | Some(Break | Now | In | For | By)) =>
        {
            let state = if token.text == "on" { "enabled" } else { "disabled" };
            *token = Token::word(state);
        }
        Word if token.text == "over" => {
            token.role = if after.first().is_some_and(Token::is_amount) { Bound } else { With };
            token.sense = Key::of("min");
        }
        Word if token.text == "switch"
            && matches!(role_after, Some(To | From))
            && matches!(role_before, None | Some(Unsure | We)) =>
        {
            token.role = Move
        }
        With if token.text == "using" && role_before == Some(Be) => token.role = Use,
        Word if token.text == "out"
            && role_before == Some(Be)
            && matches!(role_after, None | Some(Break | Now)) =>
        {
            token.role = Gone
        }
        Word if token.text == "back" && role_before == Some(Be) => token.role = Now,
        _ => {}
    }
}

fn holds_office(predicate: &[Token]) -> bool {
    let mut words =
        predicate.iter().filter(|token| token.role != Role::Now).map(|token| token.role);
    words.by_ref().take(2).eq([Role::Be, Role::The])
        && words.take(3).any(|role| role == Role::Attribute)
}

/// "Run the tests with make check."
fn starts_command(token: &Token, before: Option<&Token>, next: &Token) -> bool {
    let is_introduced = before.is_some_and(|before| {
        matches!(before.role, Role::With | Role::Be) || matches!(before.text.as_str(), "run" | ":")
    });
    let is_program =
        token.entry.is_some_and(|entry| entry.is_runner) || token.text.starts_with("./");
    is_introduced && is_program && token.form != Form::Command && next.form != Form::Number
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
    let day = super::lexicon::word("days").filter(|_| token.text == "day");
    let Some(unit) = token.unit().or(day) else { return Some(token) };
    let is_adverb = token.text.ends_with("ly");
    if token.form != Form::Number {
        if let Some(number) = settled.pop_if(is_number) {
            token = number.counted_in(unit);
        } else if is_adverb
            || settled.last().is_some_and(|last| matches!(last.role, Role::Each | Role::A))
        {
            token = Token { form: Form::Number, sense: Key::of("1"), ..token }.counted_in(unit);
        }
    }
    if is_time(&token) && (settled.pop_if(|last| last.role == Role::Each).is_some() || is_adverb) {
        (token.form, token.sense) = (Form::Period, token.sense.then(" apart"));
    }
    Some(token)
}
