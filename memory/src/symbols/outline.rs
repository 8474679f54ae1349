//! What a parser says about one source file.

use std::collections::BTreeSet;

use crate::vocabulary::vocabulary;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Go,
    Python,
    Rust,
    /// With TSX and JavaScript, which can use each other's symbols.
    TypeScript,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "go" => Self::Go,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Self::TypeScript,
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    /// The first stands for the file itself, and has the uses that are outside the others.
    pub definitions: Vec<Definition>,
    /// Names that may be defined here in a way that has no outline, such as by a macro.
    pub aliases: BTreeSet<String>,
    /// All of the file was understood.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub kind: SymbolKind,
    /// The class or type that it is a member of.
    pub owner: Option<String>,
    pub line: u32,
    /// The code marks it as a test. A file's path can say so too.
    pub is_test: bool,
    pub uses: Vec<Use>,
}

impl Default for Definition {
    fn default() -> Self {
        let (name, kind) = (String::new(), SymbolKind::File);
        Self { name, kind, owner: None, line: 1, is_test: false, uses: Vec::new() }
    }
}

vocabulary! {
    pub SymbolKind as "kind of symbol" {
        File = "file",
        Module = "module",
        Class = "class",
        Type = "type",
        /// Rust's `impl` block, which adds to a type and does not define it.
        Impl = "impl",
        Function = "function",
        Method = "method",
        Macro = "macro",
        Value = "value",
    }
}

impl SymbolKind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Macro)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Inherits,
    Calls,
    References,
}

/// A name that a definition uses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub relation: Relation,
    /// The name before the dot, or the module that it was imported from. It is empty after an
    /// expression that has no name.
    pub qualifier: Option<String>,
    pub name: String,
}

impl Use {
    /// Qualifies a member of the user's own type.
    pub const SELF: &str = "self";
    /// Qualifies a name that was imported from somewhere in the project.
    pub const PROJECT: &str = "crate";

    /// `store.new`, which tells this `new` from the others. `owner` is that of the user.
    pub(super) fn full_name(&self, owner: Option<&str>) -> Option<String> {
        let qualifier = self.qualifier.as_deref().filter(|it| !it.is_empty())?;
        Some(super::full_name(if qualifier == Self::SELF { owner? } else { qualifier }, &self.name))
    }

    /// As the column `uses` holds it: `(gateway.charge`.
    pub(super) fn spell(&self) -> String {
        let mark = match self.relation {
            Relation::Inherits => '<',
            Relation::Calls => '(',
            Relation::References => '&',
        };
        match &self.qualifier {
            Some(qualifier) => format!("{mark}{qualifier}.{}", self.name),
            None => format!("{mark}{}", self.name),
        }
    }

    pub(super) fn read(spelt: &str) -> Option<Self> {
        let (mark, path) = spelt.split_at_checked(1)?;
        let relation = match mark {
            "<" => Relation::Inherits,
            "(" => Relation::Calls,
            _ => Relation::References,
        };
        let (qualifier, name) =
            path.rsplit_once('.').map_or((None, path), |(object, name)| (Some(object), name));
        Some(Self { relation, qualifier: qualifier.map(String::from), name: name.into() })
    }
}
