//! Reads one clause from left to right, putting each word in its slot.
//!
//! A clause that names what it turns away from ("from npm to pnpm", "tabs, not spaces") makes two
//! claims: it affirms the new value and denies the former one.

use super::claim::{Change, Claim, Slot, Term};
use super::lexicon::Key;
use super::lexicon::Role::{self, *};
use super::rivalry::are_alike;
use super::tokens::{Form, Token};

pub fn read(clause: &[Token]) -> Vec<Claim> {
    let start = clause.iter().take_while(|token| matches!(token.role, And | Break)).count();
    let mut reader = Reader::default();
    for at in start..clause.len() {
        reader.step(&clause[at], &clause[at + 1..]);
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    claim: Claim,
    /// What the clause turns away from.
    former: Vec<Term>,
    /// `None` while reading the subject.
    slot: Option<Slot>,
    /// The latest verb.
    verb: Option<Role>,
    phrase: usize,
    article: Option<Role>,
    in_condition: bool,
    in_former: bool,
}

impl Reader {
    fn step(&mut self, token: &Token, ahead: &[Token]) {
        let before_amount = ahead
            .iter()
            .find(|next| !matches!(next.role, Attribute | Bound | A))
            .is_some_and(Token::is_amount);
        if !token.is_content() {
            self.phrase += 1;
            self.article = matches!(token.role, The | A).then_some(token.role);
        }
        match token.role {
            Break | And => self.joint(token, ahead),
            Now => self.announce(Change::Now),
            Instead => {
                self.announce(Change::Switch);
                if token.text.starts_with("back ") {
                    self.enter(Slot::To);
                    self.claim.is_placement = true;
                }
            }
            Also => self.claim.is_open = true,
            Unsure => self.claim.is_unsure = true,
            Not if self.in_condition || self.claim.is_denied => {
                self.push(&Token { sense: Key::of("not"), ..token.clone() })
            }
            Condition => self.condition(token, before_amount),
            _ if self.in_condition && !token.is_content() => {}
            Not if token.text == "not" && self.has_value() || self.in_former => {
                self.in_former = true
            }
            Not => self.claim.is_denied = true,
            May if self.claim.is_denied => {}
            May => (self.claim.is_permission, self.claim.is_open) = (true, true),
            We if self.verb.is_none() && self.slot == Some(Slot::Scope) => self.slot = None,
            Rather => self.in_former = true,
            Successor => self.succeed(),
            Be | Was | Use | Link | Need | Open => self.verb(token),
            Move | Replace | Drop | Gone => self.change(token, ahead),
            With | In | To | From | By | For => self.preposition(token, ahead, before_amount),
            _ if token.is_content() => self.push(token),
            _ => {}
        }
    }

    fn push(&mut self, token: &Token) {
        let slot = self.slot.unwrap_or(Slot::Subject);
        let term = Term { token: token.clone(), slot, phrase: self.phrase, article: self.article };
        if self.in_former { self.former.push(term) } else { self.claim.terms.push(term) }
    }

    fn enter(&mut self, slot: Slot) {
        (self.slot, self.in_former) = (Some(slot), false);
    }

    fn announce(&mut self, change: Change) {
        self.claim.change = self.claim.change.max(change);
    }

    fn has_value(&self) -> bool {
        self.claim.terms.iter().any(|term| !term.frames())
    }

    fn joint(&mut self, token: &Token, ahead: &[Token]) {
        let next = ahead.first().map(|next| next.role);
        let is_fronted = self.claim.terms.iter().all(|term| term.slot == Slot::Scope);
        if token.text == "," && is_fronted && self.verb.is_none() {
            (self.slot, self.in_condition) = (None, false);
        } else if next == Some(Not) && !self.claim.is_denied {
            (self.in_former, self.in_condition) = (true, false);
        } else if token.text == ":" && !self.has_value() {
            self.enter(self.slot.filter(|&slot| slot == Slot::With).unwrap_or(Slot::Be));
        } else if ahead.iter().any(Token::is_content) && !matches!(next, Some(Rather | Successor)) {
            self.claim.is_list |= !self.in_former;
            if token.text == "or" && !self.in_former {
                self.push(token);
                self.phrase += 1;
            }
        }
    }

    fn condition(&mut self, token: &Token, before_amount: bool) {
        if before_amount
            && !self.in_condition
            && matches!(token.text.as_str(), "after" | "before" | "until")
        {
            self.enter(Slot::In);
            return self.push(&Token { role: Bound, ..token.clone() });
        }
        self.enter(Slot::Scope);
        self.in_condition = true;
        // "Never merge without asking" is "ask before merging".
        if token.text == "without" && self.claim.is_denied && !self.claim.is_requirement {
            self.claim.terms.iter_mut().for_each(|term| term.slot = Slot::Scope);
            let before = Token { sense: Key::of("before"), ..token.clone() };
            self.claim
                .terms
                .insert(0, Term { token: before, slot: Slot::Scope, phrase: 0, article: None });
            (self.claim.is_denied, self.claim.is_open, self.slot) =
                (false, true, Some(Slot::Object));
        } else {
            self.push(token);
        }
    }

    fn verb(&mut self, token: &Token) {
        let is_first = self.verb.is_none();
        let follows_to = self.slot == Some(Slot::To)
            && self.claim.terms.last().is_none_or(|last| last.slot != Slot::To);
        if is_first && !follows_to {
            // Whatever came before the verb describes the subject: "tests in e2e/ are slow".
            let described = self.claim.terms.iter_mut().filter(|term| !term.frames());
            described.for_each(|term| term.slot = Slot::Scope);
        } else if self.has_value()
            && matches!(token.role, Be | Was | Need)
            && self.verb != Some(Gone)
        {
            self.claim.is_list = true;
        }
        let is_purpose =
            (follows_to || self.slot == Some(Slot::Scope) && !is_first) && self.has_value();
        self.claim.is_requirement |= token.role == Need;
        if token.role == Link && !is_purpose {
            self.claim.is_placement = true;
            self.claim.act.get_or_insert(token.sense);
        }
        self.claim.is_open |= token.role == Open && !is_purpose;
        if !matches!(self.verb, Some(Move | Replace)) {
            self.verb = Some(token.role);
        }
        if !self.in_former {
            self.enter(match token.role {
                _ if is_purpose => Slot::Scope,
                Be | Was => Slot::Be,
                Use => Slot::Use,
                Need => Slot::Need,
                _ => Slot::Object,
            });
        }
        if token.role == Open {
            self.push(token);
            self.phrase += 1;
        }
    }

    fn change(&mut self, token: &Token, ahead: &[Token]) {
        let is_lifted = self.claim.is_denied
            && token.role == Drop
            && (self.verb == Some(Was) || token.text == "lifted");
        if self.claim.is_denied && !is_lifted {
            // "We have not moved to Bun" changes nothing.
            self.claim.is_unsure = true;
            return self.push(token);
        }
        self.announce(Change::Switch);
        self.claim.is_unsure |= token.role == Move && token.text.ends_with("ing");
        self.verb = Some(token.role);
        match token.role {
            Move => (self.slot, self.claim.is_placement) = (None, true),
            Replace => {
                let successor = ahead.iter().position(|next| matches!(next.role, With | By | For));
                let names_successor = ahead.iter().any(|next| matches!(next.role, With | By))
                    || self.claim.terms.is_empty();
                if successor == Some(0) {
                    return self.succeed();
                }
                if !names_successor {
                    self.claim.terms.iter_mut().for_each(|term| term.slot = Slot::Use);
                }
                (self.slot, self.in_former) = (Some(Slot::Use), true);
            }
            _ => {
                self.claim.is_denied = !is_lifted;
                self.slot = Some(if self.slot == Some(Slot::Be) { Slot::Be } else { Slot::Use });
            }
        }
    }

    /// What has been read so far gives way to what follows.
    fn succeed(&mut self) {
        let has_object = self.has_value();
        let is_former =
            |term: &mut Term| if has_object { !term.frames() } else { term.slot != Slot::Scope };
        self.former.extend(self.claim.terms.extract_if(.., is_former));
        (self.claim.is_denied, self.verb) = (false, Some(Replace));
        self.enter(Slot::Use);
    }

    fn preposition(&mut self, token: &Token, ahead: &[Token], before_amount: bool) {
        let role = token.role;
        let has_object =
            self.claim.terms.iter().any(|term| matches!(term.slot, Slot::Use | Slot::Need));
        let is_fronted = self.claim.terms.is_empty() && self.verb.is_none() && self.phrase == 1;
        let last = self.claim.terms.last();
        let is_swap =
            last.zip(ahead.first()).is_some_and(|(last, next)| are_alike(&last.token, next));
        let is_adjacent = last.is_none_or(|last| last.frames());
        match (self.verb, role) {
            (Some(Replace), With | By | For) if !self.has_value() => return self.enter(Slot::Use),
            (Some(Drop | Move), For) | (Some(Drop), To) if is_swap => return self.succeed(),
            (Some(Move), To) if !self.in_former && self.former.is_empty() && is_swap => {
                self.former.extend(self.claim.terms.pop());
                return self.enter(Slot::To);
            }
            (Some(Move), From) if !self.has_value() => {
                return (self.slot, self.in_former) = (Some(Slot::To), true);
            }
            (Some(Move), To) => return self.enter(Slot::To),
            (Some(Use), With) if token.text == "over" => return self.in_former = true,
            (Some(Be | Was | Gone), In | To) if is_adjacent => self.claim.is_placement = true,
            _ => {}
        }
        if self.in_former && self.former.is_empty() {
            return;
        }
        self.enter(match role {
            _ if is_fronted => Slot::Scope,
            For | In if before_amount && token.text != "per" => Slot::In,
            For => Slot::Scope,
            To if before_amount => Slot::To,
            _ if has_object => Slot::Scope,
            In if self.slot == Some(Slot::Scope) => Slot::Scope,
            With => Slot::With,
            In => Slot::In,
            To => Slot::To,
            From => Slot::From,
            _ => Slot::By,
        });
    }

    fn finish(mut self) -> Vec<Claim> {
        self.turn_around();
        let Self { mut claim, former, .. } = self;
        if former.is_empty() {
            return vec![claim];
        }
        // "From Node 18 to 22."
        if let [tool, version] = &former[..]
            && version.token.form == Form::Number
            && let Some(at) = claim.terms.iter().position(|term| term.slot == Slot::To)
            && claim.terms[at].token.form == Form::Number
        {
            claim.terms.insert(at, Term { phrase: claim.terms[at].phrase, ..tool.clone() });
        }
        let values = || claim.terms.iter().filter(|term| !term.frames());
        let rival = claim
            .terms
            .iter()
            .rfind(|term| former.iter().any(|old| are_alike(&old.token, &term.token)));
        let successor = rival
            .or(values().find(|term| term.slot == Slot::Use))
            .or(values().next_back())
            .or(claim.terms.last().filter(|_| claim.change < Change::Switch))
            .map(|term| term.phrase);
        let frame = claim.terms.iter().filter(|term| Some(term.phrase) != successor);
        let denial = Claim {
            terms: frame.cloned().chain(former).collect(),
            is_denied: !claim.is_denied,
            is_aside: successor.is_some(),
            is_open: false,
            ..claim.clone()
        };
        if successor.is_none() && claim.change == Change::Switch {
            vec![denial]
        } else {
            vec![claim, denial]
        }
    }

    /// Reads "Vite is the bundler" as "the bundler is Vite", and "Node 22 is required" as an
    /// object.
    fn turn_around(&mut self) {
        let claim = &mut self.claim;
        let is_named = claim.in_slot(Slot::Subject).next().is_some()
            && claim.in_slot(Slot::Subject).all(Term::is_value);
        let is_definite = claim
            .in_slot(Slot::Be)
            .next()
            .is_some_and(|term| term.article == Some(The) && !term.is_value());
        let is_bare = claim.terms.iter().all(Term::frames)
            && matches!(self.verb, Some(Use | Need | Drop | Gone | Be));
        for term in claim.terms.iter_mut().filter(|_| is_named && (is_definite || is_bare)) {
            term.slot = match term.slot {
                Slot::Subject if is_definite => Slot::Be,
                Slot::Subject if claim.is_requirement => Slot::Need,
                Slot::Subject => Slot::Use,
                Slot::Be => Slot::Subject,
                slot => slot,
            };
        }
    }
}
