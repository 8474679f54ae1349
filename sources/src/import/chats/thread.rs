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
