//! What the nodes of each language's tree mean.

mod go;
mod python;
mod rust;
mod typescript;

use crosslore_memory::{Language, Relation, SymbolKind};
use tree_sitter::Node;

pub use typescript::without_casts;

pub struct Grammar {
    pub syntax: fn() -> tree_sitter::Language,
    /// What a node is, given the text and the kind of the definition around it.
    pub shape: for<'t> fn(Node<'t>, &'t str, SymbolKind) -> Option<Shape<'t>>,
    /// What a name means in this field of this kind of node. The field may be empty.
    pub position: fn(&str, &str) -> Position,
}

impl Grammar {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::Go => &go::GRAMMAR,
            Language::Python => &python::GRAMMAR,
            Language::Rust => &rust::GRAMMAR,
            Language::TypeScript => &typescript::GRAMMAR,
        }
    }
}

pub enum Shape<'t> {
    Definition(Definition<'t>),
    /// `object.name`, or `object::name`.
    Member(Node<'t>, Node<'t>),
    /// A function with no name, whose variables are local.
    Closure,
    /// A type that the definition around it inherits from.
    Base(Node<'t>),
    Imports(Vec<Import<'t>>),
    /// The unparsed arguments of a macro.
    Tokens,
}

pub struct Definition<'t> {
    pub name: Node<'t>,
    pub kind: SymbolKind,
    /// The type that it belongs to, if that is not the definition around it.
    pub owner: Option<Node<'t>>,
    /// What it calls `self`.
    pub receiver: Option<Node<'t>>,
    pub is_test: bool,
}

impl<'t> Definition<'t> {
    fn new(name: Node<'t>, kind: SymbolKind) -> Self {
        Self { name, kind, owner: None, receiver: None, is_test: false }
    }
}

#[derive(Clone, Copy)]
pub struct Import<'t> {
    /// The last part of the path that it comes from; empty for a whole module.
    pub module: &'t str,
    pub name: &'t str,
    pub alias: Option<&'t str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Use(Relation),
    /// It introduces a variable.
    Binding,
    /// It means what its parent does, as `f` in `f::<T>()`.
    Inherited,
    /// It is no use of a symbol.
    Label,
}

pub const CALL: Position = Position::Use(Relation::Calls);
pub const BASE: Position = Position::Use(Relation::Inherits);
pub const REFERENCE: Position = Position::Use(Relation::References);

pub fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}

pub fn is_name(node: Node) -> bool {
    node.child_count() == 0 && node.kind().contains("identifier")
}

fn named_children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn defines<'t>(node: Node<'t>, field: &str, kind: SymbolKind) -> Option<Shape<'t>> {
    let name = node.child_by_field_name(field).filter(|name| is_name(*name))?;
    Some(Shape::Definition(Definition::new(name, kind)))
}

fn member<'t>(node: Node<'t>, object: &str, name: &str) -> Option<Shape<'t>> {
    Some(Shape::Member(node.child_by_field_name(object)?, node.child_by_field_name(name)?))
}

/// `Store` in `*Store[T]` or `&mut store::Store<T>`.
fn type_name(mut node: Node) -> Option<Node> {
    while !is_name(node) {
        let inner = node.child_by_field_name("type").or(node.child_by_field_name("name"));
        node = inner.or(node.named_child(0))?;
    }
    Some(node)
}
