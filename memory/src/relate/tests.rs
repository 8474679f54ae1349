use super::*;

#[test]
fn a_move_replaces_the_former_tool() {
    let moved = Statement::new("We moved from pnpm to bun", None);
    let relation = moved.relation_to(&Statement::new("We use pnpm", None));
    assert_eq!(relation, Relation::Replaces { announced: true });
}
