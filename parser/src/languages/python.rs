use crosslore_memory::SymbolKind::{self, *};
use tree_sitter::Node;

use super::*;

pub const GRAMMAR: Grammar =
    Grammar { syntax: || tree_sitter_python::LANGUAGE.into(), shape, position };

fn shape<'t>(node: Node<'t>, text: &'t str, around: SymbolKind) -> Option<Shape<'t>> {
    match node.kind() {
        "decorated_definition" => shape(node.child_by_field_name("definition")?, text, around),
        "function_definition" => defines(node, "name", Function),
        "class_definition" => defines(node, "name", Class),
        "type_alias_statement" => {
            Some(Shape::Definition(Definition::new(type_name(node.named_child(0)?)?, Type)))
        }
        "assignment" if around == File => defines(node, "left", Value),
        "assignment" if around == Class => {
            let name = text_of(node.child_by_field_name("left")?, text);
            defines(node, "left", Value).filter(|_| !name.contains(char::is_lowercase))
        }
        "attribute" => member(node, "object", "attribute"),
        "import_statement" | "import_from_statement" => Some(Shape::Imports(imports(node, text))),
        _ => None,
    }
}

fn imports<'t>(statement: Node<'t>, text: &'t str) -> Vec<Import<'t>> {
    let last_part = |node| text_of(node, text).rsplit('.').next().unwrap_or_default();
    let module = statement.child_by_field_name("module_name").map_or("", last_part);
    let import = |node: Node<'t>| Import {
        module,
        name: last_part(node.child_by_field_name("name").unwrap_or(node)),
        alias: node.child_by_field_name("alias").map(last_part),
    };
    statement.children_by_field_name("name", &mut statement.walk()).map(import).collect()
}

fn position(parent: &str, field: &str) -> Position {
    match (parent, field) {
        ("call", "function") | ("decorator", _) => CALL,
        ("class_definition", "superclasses") => BASE,
        ("parameters" | "lambda_parameters" | "as_pattern_target", _)
        | ("default_parameter" | "typed_default_parameter" | "named_expression", "name")
        | ("typed_parameter", "")
        | ("assignment" | "for_statement" | "for_in_clause", "left") => Position::Binding,
        ("argument_list" | "pattern_list" | "tuple_pattern", _) => Position::Inherited,
        ("subscript", "value") => Position::Inherited,
        ("keyword_argument", "name") => Position::Label,
        _ => REFERENCE,
    }
}
