//! The steps from a symbol to its neighbours, and what each is worth.
//!
//! Only neighbours whose name is in some fact are resolved, which keeps a step cheap.

use anyhow::Result;

use super::graph::{PLACE_BITS, Term, impl_key};
use super::resolve::Meaning;
use super::ties::MAX_FACTS_OF_A_NAME;
use super::{Graph, Relation, Symbol, SymbolKind, Use, full_name, key};

/// A weaker step leads nowhere.
pub(super) const WEAKEST: f32 = 0.2;
/// How many of each it takes for a step to weaken.
const FEW_CALLERS: usize = 2;
const FEW_USERS: usize = 8;
/// What more symbols use than this is a hub, and no neighbour of any of them.
const MAX_USERS: usize = 40;

/// A symbol that was reached, and how.
pub(super) struct Step {
    pub symbol: Symbol,
    pub strength: f32,
    pub via: String,
}

impl Step {
    fn then(&self, symbol: Symbol, weight: f32, via: String) -> Self {
        Self { symbol, strength: self.strength * weight, via }
    }
}

/// 1 for up to `few`, and less for more.
pub(super) fn crowding(count: usize, few: usize) -> f32 {
    (few as f32 / count.max(few) as f32).sqrt()
}

impl Graph<'_> {
    /// What it calls, inherits from and refers to.
    pub(super) fn used(&self, from: &Step) -> Result<Vec<Step>> {
        let mut users = vec![from.symbol.clone()];
        if from.symbol.kind == SymbolKind::Type {
            users.extend(self.with_key(impl_key(&from.symbol.name))?);
        }
        let mut steps = Vec::new();
        for user in &users {
            for used in self.uses(user)?.iter().take_while(|_| self.has_time()) {
                if !self.index.is_named_by_a_fact(key(&used.name))? {
                    continue;
                }
                let (meaning, (weight, verb)) =
                    (self.target(user, used)?, used.relation.forwards(user));
                if meaning.symbols.is_empty() {
                    continue;
                }
                let weight = weight * meaning.sureness * self.rarity(user, used, &meaning)?;
                steps.extend(meaning.symbols.into_iter().map(|symbol| {
                    let via = format!("{} {verb} {symbol}", from.via);
                    from.then(symbol, weight, via)
                }));
            }
        }
        Ok(steps)
    }

    /// What is called by what it calls.
    pub(super) fn called_in_turn(&self, from: &Step) -> Result<Vec<Step>> {
        let uses = self.uses(&from.symbol)?;
        let calls = uses.iter().filter(|used| used.relation == Relation::Calls);
        let mut steps = Vec::new();
        for call in calls.take_while(|_| self.has_time()) {
            let meaning = self.target(&from.symbol, call)?;
            let [symbol] = &meaning.symbols[..] else { continue };
            let via = format!("{} calls {symbol}, which", from.via);
            let weight = 0.6 * meaning.sureness * self.rarity(&from.symbol, call, &meaning)?;
            if weight * from.strength >= WEAKEST {
                steps.extend(self.used(&from.then(symbol.clone(), weight, via))?);
            }
        }
        Ok(steps)
    }

    /// What a file defines, or a type's members.
    pub(super) fn members(&self, from: &Step) -> Result<Vec<Step>> {
        let (weight, verb) = match from.symbol.kind {
            SymbolKind::File => (0.8, "defines"),
            kind if kind.is_callable() => return Ok(Vec::new()),
            _ => (0.65, "has"),
        };
        let members = self.named_members(&from.symbol, MAX_FACTS_OF_A_NAME)?.into_iter();
        let step = |symbol| {
            let via = format!("{} {verb} {symbol}", from.via);
            from.then(symbol, weight, via)
        };
        Ok(members.map(step).collect())
    }

    /// Its callers, subclasses and tests, unless it is a hub.
    pub(super) fn users(&self, from: &Step) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for term in [Term::UsedBy, Term::TestedBy] {
            let mut ids = self.with_term(term, &from.symbol.name, MAX_USERS + 1)?;
            if let Some(owner) = from.symbol.owner.as_ref().filter(|_| ids.len() > MAX_USERS) {
                ids = self.with_term(term, &full_name(owner, &from.symbol.name), MAX_USERS + 1)?;
            }
            let crowding = crowding(ids.len(), FEW_CALLERS);
            for &id in ids.iter().take_while(|_| ids.len() <= MAX_USERS && self.has_time()) {
                let Some(user) = self.symbol(id)? else { continue };
                let mut named = match user.kind {
                    SymbolKind::Impl => self.with_key(key(&user.name))?,
                    _ => vec![user.clone()],
                };
                if user.is_test {
                    named.extend(self.symbol(id >> PLACE_BITS << PLACE_BITS)?);
                }
                let is_named = |it: &Symbol| self.index.is_named_by_a_fact(key(&it.name));
                named.retain(|it| it.id != from.symbol.id && is_named(it).unwrap_or(true));
                if named.is_empty() {
                    continue;
                }
                for used in self.uses(&user)?.iter().filter(|used| used.name == from.symbol.name) {
                    let (weight, verb) = used.relation.backwards(&user);
                    let weight =
                        weight * crowding * self.target(&user, used)?.sureness_of(&from.symbol);
                    steps.extend(named.iter().map(|symbol| {
                        from.then(symbol.clone(), weight, format!("{symbol} {verb} {}", from.via))
                    }));
                }
            }
        }
        Ok(steps)
    }

    /// Its file and its type.
    pub(super) fn homes(&self, from: &Step) -> Result<Vec<Step>> {
        let Symbol { id, kind, owner, .. } = &from.symbol;
        let file =
            self.symbol(id >> PLACE_BITS << PLACE_BITS)?.filter(|_| *kind != SymbolKind::File);
        let owners = owner.as_ref().map(|owner| self.beside(&from.symbol, owner)).transpose()?;
        let step = |home| {
            let via = format!("{} is in {home}", from.via);
            from.then(home, 0.45, via)
        };
        Ok(file.into_iter().chain(owners.into_iter().flatten()).map(step).collect())
    }

    /// 1 for what few symbols use, and 0 for a hub. Many call some `new`, but few `Store::new`.
    fn rarity(&self, user: &Symbol, used: &Use, meaning: &Meaning) -> Result<f32> {
        let is_exact = used.relation == Relation::Calls && meaning.sureness > 0.95;
        let full_name = used
            .full_name(user.owner.as_deref())
            .filter(|_| is_exact && meaning.symbols[0].owner.is_some());
        let name = full_name.as_ref().unwrap_or(&used.name);
        let users = self.with_term(Term::UsedBy, name, MAX_USERS + 1)?.len();
        Ok(if users > MAX_USERS { 0.0 } else { crowding(users, FEW_USERS) })
    }
}

impl Relation {
    /// The weight of a step from `user` to what it uses, and the verb for it.
    fn forwards(self, user: &Symbol) -> (f32, &'static str) {
        match self {
            Self::Calls if user.is_test => (0.7, "tests"),
            Self::Calls => (0.8, "calls"),
            Self::Inherits if user.kind == SymbolKind::Impl => (0.75, "implements"),
            Self::Inherits => (0.75, "inherits from"),
            Self::References => (0.6, "uses"),
        }
    }

    /// A caller's facts say less about a function than its callees' do.
    fn backwards(self, user: &Symbol) -> (f32, &'static str) {
        let (weight, verb) = self.forwards(user);
        (weight - 0.15, verb)
    }
}
