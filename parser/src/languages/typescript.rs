//! TypeScript and JavaScript, with or without JSX.
//!
//! One grammar reads them all, since each is 1.4 MB.

use crosslore_memory::SymbolKind::{self, *};
use tree_sitter::Node;

use super::*;

pub const GRAMMAR: Grammar =
    Grammar { syntax: || tree_sitter_typescript::LANGUAGE_TSX.into(), shape, position };

fn shape<'t>(node: Node<'t>, text: &'t str, around: SymbolKind) -> Option<Shape<'t>> {
    let holds_function = |field| node.child_by_field_name(field).is_some_and(makes_function);
    match node.kind() {
        "function_declaration"
        | "generator_function_declaration"
        | "function_signature"
        | "method_definition"
        | "method_signature"
        | "abstract_method_signature" => defines(node, "name", Function),
        "class_declaration" | "abstract_class_declaration" => defines(node, "name", Class),
        "interface_declaration" | "type_alias_declaration" | "enum_declaration" => {
            defines(node, "name", Type)
        }
        "internal_module" => defines(node, "name", Module),
        "variable_declarator" | "public_field_definition" if holds_function("value") => {
            defines(node, "name", Function)
        }
        "variable_declarator" => required(node, text)
            .or_else(|| defines(node, "name", Value).filter(|_| matches!(around, File | Module))),
        "pair" if holds_function("value") => defines(node, "key", Function),
        "assignment_expression" if holds_function("right") => assigned(node, text),
        "class" => defines(node, "name", Class),
        "function_expression"
            if node.child_by_field_name("name").is_some() && !is_assigned(node) =>
        {
            defines(node, "name", Function)
        }
        _ if is_function(node) => Some(Shape::Closure),
        "member_expression" => member(node, "object", "property"),
        "nested_type_identifier" => member(node, "module", "name"),
        "import_statement" => {
            Some(Shape::Imports(imports(node, node.child_by_field_name("source")?, text)))
        }
        _ => None,
    }
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// Then it goes by the name that it is assigned to.
fn is_assigned(value: Node) -> bool {
    let holders =
        ["variable_declarator", "public_field_definition", "pair", "assignment_expression"];
    value.parent().is_some_and(|parent| holders.contains(&parent.kind()))
}

/// A function, or one in a wrapper such as `useCallback` or `debounce`.
fn makes_function(node: Node) -> bool {
    let wrapped = || {
        node.child_by_field_name("function").filter(|wrapper| is_name(*wrapper))?;
        node.child_by_field_name("arguments")?.named_child(0)
    };
    is_function(wrapped().unwrap_or(node))
}

/// `exports.name = function` or `Owner.prototype.name = function`.
fn assigned<'t>(assignment: Node<'t>, text: &str) -> Option<Shape<'t>> {
    let target = assignment.child_by_field_name("left")?;
    let name = target.child_by_field_name("property")?;
    let object = target.child_by_field_name("object")?;
    let owner = object
        .child_by_field_name("object")
        .filter(|_| text_of(object, text).ends_with(".prototype"));
    (text_of(name, text) != "exports")
        .then_some(Shape::Definition(Definition { owner, ..Definition::new(name, Function) }))
}

/// `const names = require("module")`.
fn required<'t>(declarator: Node<'t>, text: &'t str) -> Option<Shape<'t>> {
    let call = declarator.child_by_field_name("value")?;
    let path = call.child_by_field_name("arguments")?.named_child(0)?;
    let names = declarator.child_by_field_name("name")?;
    (text_of(call.child_by_field_name("function")?, text) == "require")
        .then(|| Shape::Imports(imports(names, path, text)))
}

fn imports<'t>(names: Node<'t>, path: Node, text: &'t str) -> Vec<Import<'t>> {
    let file = text_of(path, text).trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default();
    let module = file.split('.').next().filter(|stem| *stem != "index").unwrap_or_default();
    let (mut imports, mut nodes) = (Vec::new(), vec![names]);
    while let Some(node) = nodes.pop() {
        let field = |field| node.child_by_field_name(field).map(|node| text_of(node, text));
        match field("name").or(field("key")) {
            Some(name) => {
                imports.push(Import { module, name, alias: field("alias").or(field("value")) })
            }
            None if is_name(node) => {
                imports.push(Import { module, name: text_of(node, text), alias: None });
            }
            None => nodes.extend(named_children(node)),
        }
    }
    imports
}

fn position(parent: &str, field: &str) -> Position {
    match (parent, field) {
        ("call_expression", "function")
        | ("new_expression", "constructor")
        | ("jsx_opening_element" | "jsx_self_closing_element", "name")
        | ("decorator", _) => CALL,
        ("extends_clause", "value") | ("implements_clause" | "extends_type_clause", _) => BASE,
        ("variable_declarator" | "type_parameter", "name")
        | ("required_parameter" | "optional_parameter", "pattern")
        | ("arrow_function" | "catch_clause", "parameter")
        | ("for_in_statement", "left")
        // Each of these gives something a name that others can call it by.
        | ("export_specifier", "alias")
| ("assignment_expression", "left")
        | ("public_field_definition", "name") => Position::Binding,
        ("generic_type", "name")
        | ("pair_pattern", "value")
        | ("object_pattern" | "array_pattern" | "rest_pattern", _) => Position::Inherited,
        ("pair" | "pair_pattern", "key") | ("property_signature", "name") | ("jsx_closing_element", _) => {
            Position::Label
        }
        _ => REFERENCE,
    }
}

/// Blanks the type in each `<T>value`, the one thing in TypeScript that TSX takes for a tag.
pub fn without_casts(text: &str) -> String {
    const MAX_TYPE_BYTES: usize = 300;
    let mut blanked = text.to_owned();
    for (start, _) in text.match_indices('<') {
        let before = text[..start].trim_end();
        let begins_value = before
            .ends_with(['(', '[', '{', '=', ',', ':', '?', '!', '&', '|', '+', '>'])
            || ["return", "await", "yield"].iter().any(|word| before.ends_with(word));
        let (rest, mut depth) = (&text[start..], 0);
        let mut on_the_line =
            rest.bytes().take(MAX_TYPE_BYTES).take_while(|&byte| byte != b'\n').enumerate();
        let end = on_the_line.position(|(at, byte)| {
            depth +=
                i32::from(byte == b'<') - i32::from(byte == b'>' && !rest[..at].ends_with('='));
            depth == 0
        });
        if let Some(end) = end.filter(|_| begins_value) {
            blanked.replace_range(start..=start + end, &" ".repeat(end + 1));
        }
    }
    blanked
}
