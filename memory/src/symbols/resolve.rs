//! Works out which definitions a name means, and how surely.
//!
//! There is no type checker, so it goes by the file, the owner, the module and how distinctive the
//! name is. Sureness is 0 to 1, and is shared among the definitions that fit equally well.

use anyhow::Result;

use super::graph::MAX_NAMESAKES;
use super::mention::Form;
use super::{Graph, Language, Mention, Symbol, SymbolKind, Use, file_name, is_compound, key};

#[derive(Default)]
pub(super) struct Meaning {
    pub symbols: Vec<Symbol>,
    pub sureness: f32,
}

impl Meaning {
    /// The best of `symbols` by `fit`. A mock or a helper in a test gives way to the real thing.
    fn best(symbols: Vec<Symbol>, fit: impl Fn(&Symbol) -> f32) -> Self {
        let rank = |symbol: &Symbol| fit(symbol) * if symbol.is_test { 0.99 } else { 1.0 };
        let best = symbols.iter().map(rank).fold(0.0, f32::max);
        let symbols: Vec<_> =
            symbols.into_iter().filter(|it| best > 0.0 && rank(it) == best).collect();
        // Overloads, and variants for each platform, are one symbol to a reader.
        let mut homes: Vec<_> = symbols.iter().map(|it| (&it.path, &it.owner)).collect();
        homes.dedup();
        match homes.len() {
            0 => Self::default(),
            homes if homes > MAX_NAMESAKES => Self::default(),
            homes => Self { sureness: best / (homes as f32).sqrt(), symbols },
        }
    }

    pub fn sureness_of(&self, symbol: &Symbol) -> f32 {
        if self.symbols.iter().any(|it| it.id == symbol.id) { self.sureness } else { 0.0 }
    }
}

impl Graph<'_> {
    /// What a name in prose means.
    pub(super) fn meaning(&self, mention: &Mention) -> Result<Meaning> {
        let qualifier =
            mention.qualifier.filter(|it| !matches!(*it, "self" | "Self" | "this" | "crate"));
        let (symbols, is_all) = self.candidates(key(mention.name), qualifier)?;
        let is_distinctive = is_compound(mention.name);
        let mut meaning = Meaning::best(symbols, |symbol| match qualifier {
            Some(_) if symbol.owner.as_deref() == qualifier => 1.0,
            Some(qualifier) if symbol.is_owned_by(qualifier) => 0.995,
            Some(qualifier) if self.nearness(symbol, qualifier) > 0.0 => {
                self.nearness(symbol, qualifier) * if symbol.owner.is_some() { 0.9 } else { 0.99 }
            }
            _ if !is_all => 0.0,
            // `client.retry_payment()` may be ours. `json.loads()` and `Vec::with_capacity` are not.
            Some(qualifier) => {
                let is_on_value = symbol.owner.is_some() && !is_type(qualifier);
                if is_on_value && is_distinctive { 0.8 } else { 0.0 }
            }
            None if is_distinctive || symbol.owner.is_none() => 1.0,
            None if symbol.kind == SymbolKind::Method => 0.9,
            None => 0.5,
        });
        meaning.sureness *= mention.form.weight();
        Ok(meaning)
    }

    /// What a name in the code of `user` means.
    pub(super) fn target(&self, user: &Symbol, used: &Use) -> Result<Meaning> {
        let qualifier = used.qualifier.as_deref();
        let is_own = qualifier == Some(Use::SELF);
        if qualifier.is_none() || is_own {
            let fit = |it: &Symbol| match &it.owner {
                None if !is_own => 1.0,
                owner if is_own && *owner == user.owner => 1.0,
                _ => 0.0,
            };
            let local = Meaning::best(self.beside(user, &used.name)?, fit);
            if local.sureness > 0.0 {
                return Ok(local);
            }
        }
        let language = Language::of(&user.path);
        let package = Some(folder(&user.path)).filter(|_| language == Some(Language::Go));
        let qualifier =
            if is_own { user.owner.as_deref().or(Some(Use::PROJECT)) } else { qualifier };
        let (symbols, is_all) = self.candidates(key(&used.name), qualifier.or(package))?;
        let is_distinctive = is_compound(&used.name);
        // One of our types may have inherited the member, and a library's has its own.
        let is_foreign_type = match qualifier.filter(|it| is_type(it) && package.is_none()) {
            Some(name) => self.with_key(key(name))?.is_empty(),
            None => false,
        };
        Ok(Meaning::best(symbols, |symbol| {
            let is_member = symbol.owner.is_some();
            let fit = match qualifier {
                _ if Language::of(&symbol.path) != language || symbol.is_test && !user.is_test => {
                    0.0
                }
                Some(_) if symbol.owner.as_deref() == qualifier => 1.0,
                Some(qualifier) if symbol.is_owned_by(qualifier) => 0.98,
                Some(qualifier) if !is_member && self.nearness(symbol, qualifier) > 0.0 => {
                    self.nearness(symbol, qualifier) * 0.99
                }
                None if package.is_some() => {
                    f32::from(!is_member && package == Some(folder(&symbol.path)))
                }
                _ if !is_all => 0.0,
                Some(Use::PROJECT) if !is_member => 0.95,
                // It came in by `*`, or from a package that passes it on.
                None if !is_member && (is_distinctive || is_type(&used.name)) => 0.8,
                None => 0.0,
                Some(_) if is_own && is_member && is_distinctive => 0.9,
                Some(_) if is_own && is_member => 0.7,
                Some(_) if is_foreign_type => 0.0,
                Some(_) if is_distinctive && is_member => 0.8,
                Some(_) if is_distinctive => 0.6,
                Some(_) if symbol.kind == SymbolKind::Method => 0.45,
                Some(_) => 0.0,
            };
            // Between equals, the one next door.
            fit * if folder(&symbol.path) == folder(&user.path) { 1.0 } else { 0.985 }
        }))
    }

    /// The source files whose path ends with `path`.
    pub(super) fn files(&self, path: &str) -> Result<Meaning> {
        let (files, is_all) =
            self.candidates(key(file_name(path)), path.contains('/').then_some(path))?;
        Ok(Meaning::best(files, |file| match () {
            () if file.path == path => 1.0,
            () if (is_all || path.contains('/')) && ends_with_path(&file.path, path) => 0.98,
            () => 0.0,
        }))
    }

    /// 1 if `module` is the file or the folder of `symbol`, less if it is further up, else 0.
    fn nearness(&self, symbol: &Symbol, module: &str) -> f32 {
        let top = self.top.file_name().and_then(|name| name.to_str());
        let mut parts = symbol.path.rsplit('/').chain(top);
        match parts.position(|part| are_alike(part.split('.').next().unwrap_or(part), module)) {
            Some(0 | 1) => 1.0,
            Some(_) => 0.95,
            None => 0.0,
        }
    }

    /// The definitions of a name, and whether those are all that count.
    fn candidates(&self, key: i64, hint: Option<&str>) -> Result<(Vec<Symbol>, bool)> {
        let symbols = self.with_key(key)?;
        if symbols.len() <= MAX_NAMESAKES {
            return Ok((symbols, true));
        }
        let is_all = symbols[MAX_NAMESAKES].is_test && !symbols[0].is_test;
        match hint.filter(|hint| hint.len() > 1 && !is_all) {
            Some(hint) => Ok((self.with_key_near(key, hint)?, false)),
            None => Ok((symbols, is_all)),
        }
    }
}

impl Form {
    pub(super) fn weight(self) -> f32 {
        match self {
            Self::Plain => 0.35,
            Self::Hinted => 0.7,
            Self::Code => 1.0,
        }
    }
}

impl Symbol {
    /// A variable is often named after its type, as in `payment_gateway.charge()`.
    fn is_owned_by(&self, qualifier: &str) -> bool {
        self.owner.as_deref().is_some_and(|owner| are_alike(owner, qualifier))
    }
}

fn are_alike(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    !b.is_empty() && letters(a).eq(letters(b))
}

fn is_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub(super) fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}
