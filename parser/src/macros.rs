//! The arguments of Rust's macros, which the grammar leaves as bare tokens.

use crosslore_memory::Relation;
use tree_sitter::{Node, Range, Tree};

use crate::Source;
use crate::languages::{is_name, text_of};

/// A name among the tokens, with what the tokens beside it say about it.
pub struct Token<'a> {
    pub name: &'a str,
    pub qualifier: Option<&'a str>,
    pub relation: Relation,
}

/// The tokens as ordinary code, if they are that, as in `cfg_unix! { fn open() {} }`.
pub fn as_items(source: Source, tokens: Node) -> Option<Tree> {
    let open = tokens.child(0).filter(|open| open.kind() == "{")?;
    let close = tokens.children(&mut tokens.walk()).last()?;
    let inside = Range {
        start_byte: open.end_byte(),
        start_point: open.end_position(),
        end_byte: close.start_byte(),
        end_point: close.start_position(),
    };
    source.parse(&[inside]).filter(|tree| !tree.root_node().has_error())
}

pub fn names<'a>(tokens: Node, text: &'a str) -> Vec<Token<'a>> {
    let (mut names, mut groups) = (Vec::new(), vec![tokens]);
    while let Some(group) = groups.pop() {
        let tokens: Vec<_> = group.children(&mut group.walk()).collect();
        let at = |place: Option<usize>| Some(text_of(*tokens.get(place?)?, text));
        for (place, &token) in tokens.iter().enumerate() {
            if !is_name(token) {
                groups.extend(Some(token).filter(|token| token.kind().starts_with("token_")));
                continue;
            }
            let is_member = matches!(at(place.checked_sub(1)), Some("." | "::"));
            let object = at(place.checked_sub(2)).filter(|it| it.starts_with(char::is_alphabetic));
            let is_called = at(Some(place + 1)).is_some_and(|it| it == "!" || it.starts_with('('));
            names.push(Token {
                name: text_of(token, text),
                qualifier: is_member.then(|| object.unwrap_or_default()),
                relation: if is_called { Relation::Calls } else { Relation::References },
            });
        }
    }
    names
}
