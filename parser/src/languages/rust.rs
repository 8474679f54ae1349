use crosslore_memory::SymbolKind::{self, *};
use tree_sitter::Node;

use super::*;

pub const GRAMMAR: Grammar =
    Grammar { syntax: || tree_sitter_rust::LANGUAGE.into(), shape, position };

fn shape<'t>(node: Node<'t>, text: &'t str, _: SymbolKind) -> Option<Shape<'t>> {
    let maybe_test = |kind| {
        let definition = Definition::new(node.child_by_field_name("name")?, kind);
        Some(Shape::Definition(Definition { is_test: is_test(node, text), ..definition }))
    };
    match node.kind() {
        "function_item" | "function_signature_item" => maybe_test(Function),
        "mod_item" => maybe_test(Module),
        "struct_item" | "enum_item" | "union_item" | "type_item" | "trait_item" => {
            defines(node, "name", Type)
        }
        "const_item" | "static_item" | "enum_variant" => defines(node, "name", Value),
        "macro_definition" => defines(node, "name", Macro),
        "impl_item" => {
            let name = type_name(node.child_by_field_name("type")?)?;
            Some(Shape::Definition(Definition::new(name, Impl)))
        }
        "field_expression" => member(node, "value", "field"),
        "scoped_identifier" | "scoped_type_identifier" => member(node, "path", "name"),
        "use_declaration" => {
            Some(Shape::Imports(imports(node.child_by_field_name("argument")?, text)))
        }
        "token_tree" => Some(Shape::Tokens),
        _ => None,
    }
}

/// It is under `#[test]`, `#[tokio::test]` or `#[cfg(test)]`.
fn is_test(item: Node, text: &str) -> bool {
    let lines_above = text.get(..item.start_byte()).unwrap_or_default().trim_end().lines().rev();
    lines_above.take(8).map(str::trim).take_while(|line| line.starts_with("#[")).any(|line| {
        let path = line[2..].split(['(', ']']).next().unwrap_or_default();
        path.ends_with("test") || line.starts_with("#[cfg(test)")
    })
}

fn imports<'t>(tree: Node<'t>, text: &'t str) -> Vec<Import<'t>> {
    let last_part = |node: Node| text_of(node.child_by_field_name("name").unwrap_or(node), text);
    let (mut imports, mut trees) = (Vec::new(), vec![(tree, "")]);
    while let Some((tree, module)) = trees.pop() {
        let path = tree.child_by_field_name("path");
        match tree.kind() {
            "use_wildcard" => {}
            "use_list" => trees.extend(named_children(tree).into_iter().map(|tree| (tree, module))),
            "scoped_use_list" => trees.extend(
                tree.child_by_field_name("list").map(|list| (list, path.map_or(module, last_part))),
            ),
            _ => {
                let alias = tree.child_by_field_name("alias").map(last_part);
                let item = path.filter(|_| alias.is_some()).unwrap_or(tree);
                let module = item.child_by_field_name("path").map_or(module, last_part);
                imports.push(Import { module, name: last_part(item), alias });
            }
        }
    }
    imports
}

fn position(parent: &str, field: &str) -> Position {
    match (parent, field) {
        ("call_expression", "function") | ("macro_invocation", "macro") => CALL,
        ("impl_item", "trait") | ("trait_item", "bounds") => BASE,
        (_, "pattern") | ("closure_parameters", _) | ("type_parameter", "name") => {
            Position::Binding
        }
        ("generic_function", "function")
        | ("generic_type", "type")
        | ("trait_bounds" | "tuple_pattern" | "mut_pattern" | "tuple_struct_pattern", "") => {
            Position::Inherited
        }
        ("attribute_item" | "inner_attribute_item" | "lifetime", _)
        | ("field_declaration", "name")
        | ("field_initializer", "field") => Position::Label,
        _ => REFERENCE,
    }
}
