use crosslore_memory::SymbolKind::{self, *};
use tree_sitter::Node;

use super::*;

pub const GRAMMAR: Grammar =
    Grammar { syntax: || tree_sitter_go::LANGUAGE.into(), shape, position };

fn shape<'t>(node: Node<'t>, text: &'t str, around: SymbolKind) -> Option<Shape<'t>> {
    match node.kind() {
        "function_declaration" | "method_elem" => defines(node, "name", Function),
        "method_declaration" => {
            let receiver = node.child_by_field_name("receiver")?.named_child(0)?;
            Some(Shape::Definition(Definition {
                owner: type_name(receiver),
                receiver: receiver.child_by_field_name("name"),
                ..Definition::new(node.child_by_field_name("name")?, Function)
            }))
        }
        "type_spec" | "type_alias" => defines(node, "name", Type),
        "const_spec" | "var_spec" if around == File => defines(node, "name", Value),
        // A field with no name embeds its type.
        "field_declaration" if node.child_by_field_name("name").is_none() => {
            Some(Shape::Base(node.child_by_field_name("type")?))
        }
        "type_elem"
            if node.named_child_count() == 1 && node.parent()?.kind() == "interface_type" =>
        {
            Some(Shape::Base(node.named_child(0)?))
        }
        "selector_expression" => member(node, "operand", "field"),
        "qualified_type" => member(node, "package", "name"),
        "import_spec" => {
            let path = text_of(node.child_by_field_name("path")?, text).trim_matches(['"', '`']);
            let alias = node.child_by_field_name("name").map(|alias| text_of(alias, text));
            Some(Shape::Imports(vec![Import { module: "", name: path.rsplit('/').next()?, alias }]))
        }
        _ => None,
    }
}

fn position(parent: &str, field: &str) -> Position {
    match (parent, field) {
        ("call_expression", "function") => CALL,
        ("parameter_declaration" | "variadic_parameter_declaration", "name")
        | ("var_spec" | "const_spec", "name")
        | ("short_var_declaration" | "range_clause", "left") => Position::Binding,
        ("expression_list", _) | ("generic_type", "type") | ("index_expression", "operand") => {
            Position::Inherited
        }
        ("field_declaration", "name") | ("package_clause", _) => Position::Label,
        _ => REFERENCE,
    }
}
