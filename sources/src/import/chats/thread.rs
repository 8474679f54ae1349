//! Edits and regenerations make a chat a tree. The thread is the branch that the person last saw.

use std::collections::HashSet;

use jiff::Timestamp;

pub struct Node {
    pub parent: Option<usize>,
    pub at: Option<Timestamp>,
}

/// From the root to `current`, or else to the newest leaf. Clocks run backwards in real exports, so
/// times only choose the leaf.
pub fn thread(nodes: &[Node], current: Option<usize>) -> Vec<usize> {
    /// How far up a leaf with no time looks for one.
    const REACH: usize = 8;
    let upwards = |from| std::iter::successors(from, |&node: &usize| nodes[node].parent);
    let newest_leaf = || {
        let parents: HashSet<_> = nodes.iter().filter_map(|node| node.parent).collect();
        (0..nodes.len()).max_by_key(|&node| {
            let at = upwards(Some(node)).take(REACH).find_map(|node| nodes[node].at);
            (!parents.contains(&node), at)
        })
    };
    let mut visited = HashSet::new();
    let mut thread: Vec<_> =
        upwards(current.or_else(newest_leaf)).take_while(|&node| visited.insert(node)).collect();
    thread.reverse();
    thread
}

/// The thread of a tree that lost nodes have broken up: one part for each piece, in order. A root
/// that `is_start` is known to have had nothing before it.
pub fn parts(
    nodes: &[Node],
    current: Option<usize>,
    is_start: impl Fn(usize) -> bool,
) -> Vec<Vec<usize>> {
    let main = thread(nodes, current);
    let Some(&top) = main.first() else { return Vec::new() };
    let mut children = vec![Vec::new(); nodes.len()];
    for (node, parent) in nodes.iter().enumerate().filter_map(|(at, it)| Some((at, it.parent?))) {
        children[parent].push(node);
    }
    let part_under = |root: usize| {
        let (mut open, mut newest) = (vec![(root, None)], None);
        while let Some((node, above)) = open.pop() {
            let at = nodes[node].at.or(above);
            open.extend(children[node].iter().map(|&child| (child, at)));
            newest = newest.max(children[node].is_empty().then_some((at, node)));
        }
        thread(nodes, newest.map(|(_, leaf)| leaf))
    };
    let began = |part: &[usize]| part.iter().find_map(|&node| nodes[node].at);
    let main_began = began(&main);
    let is_wanted = |part: &Vec<usize>| match current {
        Some(_) => !is_start(top) && main_began.is_none_or(|at| began(part) <= Some(at)),
        None => !(is_start(top) && is_start(part[0])),
    };
    let roots = (0..nodes.len()).filter(|&node| node != top && nodes[node].parent.is_none());
    let mut parts: Vec<_> = roots.map(part_under).filter(is_wanted).collect();
    parts.push(main);
    parts.sort_by_cached_key(|part| {
        (current.is_some() && part[0] == top, !is_start(part[0]), began(part))
    });
    parts
}
