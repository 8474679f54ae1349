//! One pass over a tree, the same for every language.

use std::collections::{BTreeSet, HashMap, HashSet};

use crosslore_memory::{Definition, Outline, Relation, SymbolKind, Use};
use tree_sitter::Node;

use crate::languages::{self, BASE, Position, REFERENCE, Shape, is_name, text_of};
use crate::{Source, macros};

/// Only generated code nests deeper. What lies below is left out.
const MAX_DEPTH: usize = 500;

pub fn outline(source: Source, root: Node) -> Outline {
    let mut walk = Walk {
        source,
        scopes: vec![Scope::default()],
        current: 0,
        imports: HashMap::new(),
        aliases: BTreeSet::new(),
        is_whole: !root.has_error(),
    };
    walk.visit(root, REFERENCE, 0);
    walk.finish()
}

/// A definition, or the top of the file, with the names that were met in it.
#[derive(Default)]
struct Scope<'a> {
    definition: Definition,
    /// Where its name begins.
    name_at: Option<usize>,
    receiver: Option<&'a str>,
    /// How many functions with no name are open in it.
    closures: usize,
    variables: HashSet<&'a str>,
    /// Of the variables whose declaration shows it.
    types: HashMap<&'a str, &'a str>,
    uses: BTreeSet<(Relation, Option<&'a str>, &'a str)>,
}

impl Scope<'_> {
    fn kind(&self) -> SymbolKind {
        if self.closures > 0 { SymbolKind::Function } else { self.definition.kind }
    }
}

struct Walk<'a> {
    source: Source<'a>,
    scopes: Vec<Scope<'a>>,
    current: usize,
    /// The module and the real name of each imported name.
    imports: HashMap<String, (String, String)>,
    aliases: BTreeSet<String>,
    is_whole: bool,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: Node, position: Position, depth: usize) {
        if depth > MAX_DEPTH {
            self.is_whole = false;
            return;
        }
        let (text, around) = (self.source.text, self.scope().kind());
        if is_name(node) {
            return self.meet(node, None, position);
        }
        if node.child_count() == 0 {
            return self.note_if_setting(text_of(node, text));
        }
        match (self.source.grammar.shape)(node, text, around) {
            Some(Shape::Definition(found)) if !self.is_own_name(found.name) => {
                let outer = self.enter(found);
                self.visit_children(node, position, depth);
                self.current = outer;
            }
            Some(Shape::Member(object, name)) => {
                self.visit(object, REFERENCE, depth + 1);
                self.meet(name, Some(last_name(object, text)), position);
            }
            Some(Shape::Closure) => {
                self.scope().closures += 1;
                self.visit_children(node, position, depth);
                self.scope().closures -= 1;
            }
            Some(Shape::Base(base)) => self.visit(base, BASE, depth + 1),
            Some(Shape::Imports(imports)) => {
                for import in imports {
                    self.aliases.extend(import.alias.map(String::from));
                    let origin = (import.module.into(), import.name.into());
                    self.imports.insert(import.alias.unwrap_or(import.name).into(), origin);
                }
            }
            Some(Shape::Tokens) => self.visit_macro(node, depth),
            _ => self.visit_children(node, position, depth),
        }
    }

    fn visit_children(&mut self, node: Node, own: Position, depth: usize) {
        let (kind, mut cursor) = (node.kind(), node.walk());
        let mut has_next = cursor.goto_first_child();
        while has_next {
            if cursor.node().is_named() {
                match (self.source.grammar.position)(kind, cursor.field_name().unwrap_or("")) {
                    Position::Label => {}
                    Position::Inherited => self.visit(cursor.node(), own, depth + 1),
                    Position::Binding => {
                        let variable = text_of(cursor.node(), self.source.text);
                        let known = declared_type(node, self.source.text).map(|it| (variable, it));
                        self.scope().types.extend(known);
                        self.visit(cursor.node(), Position::Binding, depth + 1);
                    }
                    position => self.visit(cursor.node(), position, depth + 1),
                }
            }
            has_next = cursor.goto_next_sibling();
        }
    }

    fn visit_macro(&mut self, tokens: Node, depth: usize) {
        let may_define = !self.scope().kind().is_callable();
        if let Some(items) = may_define.then(|| macros::as_items(self.source, tokens)).flatten() {
            // Each level is parsed again, so few are allowed.
            return self.visit(items.root_node(), REFERENCE, depth + MAX_DEPTH / 10);
        }
        let may_define = may_define || self.scope().definition.kind == SymbolKind::Macro;
        for token in macros::names(tokens, self.source.text) {
            self.aliases.extend(may_define.then(|| token.name.into()));
            self.scope().uses.insert((token.relation, token.qualifier, token.name));
        }
    }

    /// Returns the scope that it leaves.
    fn enter(&mut self, found: languages::Definition) -> usize {
        let text = self.source.text;
        let outer = &self.scopes[self.current].definition;
        let has_members = matches!(
            self.scopes[self.current].kind(),
            SymbolKind::Class | SymbolKind::Type | SymbolKind::Impl | SymbolKind::Value
        );
        let owner = found.owner.map(|owner| last_name(owner, text));
        let owner = owner.or(has_members.then_some(&outer.name)).map(String::from);
        let is_method = found.kind == SymbolKind::Function && owner.is_some();
        let definition = Definition {
            name: plain(text_of(found.name, text)).into(),
            kind: if is_method { SymbolKind::Method } else { found.kind },
            owner,
            line: found.name.start_position().row as u32 + 1,
            is_test: found.is_test || outer.is_test,
            uses: Vec::new(),
        };
        self.scopes.push(Scope {
            definition,
            name_at: Some(found.name.start_byte()),
            receiver: found.receiver.map(|receiver| text_of(receiver, text)),
            ..Scope::default()
        });
        std::mem::replace(&mut self.current, self.scopes.len() - 1)
    }

    fn meet(&mut self, node: Node, qualifier: Option<&'a str>, position: Position) {
        let name = plain(text_of(node, self.source.text));
        if qualifier == Some("env") {
            self.note_if_setting(name);
        }
        match position {
            _ if self.is_own_name(node) || name.len() < 2 => {}
            REFERENCE if qualifier.is_none() && node.kind() == "property_identifier" => {}
            Position::Use(relation) => drop(self.scope().uses.insert((relation, qualifier, name))),
            _ if qualifier.is_some() && name.starts_with(char::is_uppercase) => {
                self.scope().uses.insert((Relation::References, qualifier, name));
            }
            // A variable that is not local, or a property, may hold what used to be a definition.
            _ if qualifier.is_some() || !self.scope().kind().is_callable() => {
                self.aliases.insert(name.into());
            }
            _ => drop(self.scope().variables.insert(name)),
        }
    }

    /// `DATABASE_URL` lives on as an environment variable when a constant of that name has gone.
    fn note_if_setting(&mut self, word: &str) {
        let is_in_capitals = |byte: u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
        if word.contains('_') && word.bytes().all(is_in_capitals) {
            self.aliases.insert(word.into());
        }
    }

    fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes[self.current]
    }

    fn is_own_name(&self, name: Node) -> bool {
        self.scopes[self.current].name_at == Some(name.start_byte())
    }

    fn finish(self) -> Outline {
        let defined = self.scopes.iter().map(|scope| scope.definition.name.as_str()).collect();
        let outlined = |scope: &Scope| {
            let uses: BTreeSet<_> =
                scope.uses.iter().filter_map(|met| self.as_use(scope, *met, &defined)).collect();
            Definition { uses: uses.into_iter().collect(), ..scope.definition.clone() }
        };
        let definitions = self.scopes.iter().map(outlined).collect();
        Outline { definitions, aliases: self.aliases, is_whole: self.is_whole }
    }

    /// Sees through imports, and drops what is a variable or a field.
    fn as_use(
        &self,
        scope: &Scope,
        (relation, qualifier, name): (Relation, Option<&str>, &str),
        defined: &HashSet<&str>,
    ) -> Option<Use> {
        let is_self = |word| {
            matches!(word, "self" | "Self" | "this" | "cls" | "super")
                || scope.receiver == Some(word)
        };
        let imported = |word| self.imports.get(word).filter(|_| !scope.variables.contains(word));
        let (qualifier, name, is_known) = match qualifier {
            None if scope.variables.contains(name) || is_self(name) => return None,
            None => match imported(name) {
                Some((module, name)) if module.is_empty() => (Some(Use::PROJECT), &**name, false),
                Some((module, name)) => (Some(&**module), &**name, true),
                None => (None, name, defined.contains(name)),
            },
            Some(object) if is_self(object) => (Some(Use::SELF), name, defined.contains(name)),
            Some(object) => match imported(object) {
                Some((_, object)) => (Some(&**object), name, true),
                None => (Some(*scope.types.get(object).unwrap_or(&object)), name, false),
            },
        };
        let has_capital = name.starts_with(char::is_uppercase)
            || qualifier.is_none() && name.contains(char::is_uppercase);
        (is_known || has_capital || relation != Relation::References).then(|| Use {
            relation,
            qualifier: qualifier.map(String::from),
            name: name.into(),
        })
    }
}

/// `Card` in `card: &Card`, `card = Card()` or `card = Card::new()`.
fn declared_type<'a>(declaration: Node, text: &'a str) -> Option<&'a str> {
    let written = match declaration.child_by_field_name("type") {
        // Not `Arc<Card>`, which has the methods of another type.
        Some(kind) => {
            text_of(kind, text).trim_start_matches([':', ' ', '&', '*']).trim_start_matches("mut ")
        }
        None => {
            let value = declaration.child_by_field_name("value");
            let value = text_of(value.or(declaration.child_by_field_name("right"))?, text);
            let (maker, _) = value
                .strip_suffix(')')?
                .split_once('(')
                .filter(|(_, rest)| !rest.contains(")."))?;
            maker.trim_start_matches("new ").trim_end_matches("::new")
        }
    };
    let is_name = written.chars().all(|c| c.is_alphanumeric() || c == '_');
    // Go's own types may be in lower case, but so are most functions.
    let is_type =
        written.starts_with(char::is_uppercase) || declaration.kind() == "parameter_declaration";
    Some(written).filter(|_| is_name && is_type && written.len() > 1)
}

/// `gateway` in `self.gateway`, `Vec` in `Vec::<u8>`, `Client` in `Client()`; else nothing.
fn last_name<'a>(mut node: Node, text: &'a str) -> &'a str {
    let fields = ["attribute", "property", "field", "name", "constructor", "type", "function"];
    while let Some(inner) = fields.iter().find_map(|field| node.child_by_field_name(field)) {
        node = inner;
    }
    Some(plain(text_of(node, text))).filter(|_| node.child_count() == 0).unwrap_or_default()
}

/// Without the mark of a private field or a raw identifier.
fn plain(name: &str) -> &str {
    name.trim_start_matches("r#").trim_start_matches('#')
}
