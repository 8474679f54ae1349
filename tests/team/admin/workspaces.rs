use super::{Remote, create, create_in, fields, host_json, host_refuses, me};
use crate::team::rig::{Database, Team};
use crate::{assert_holds, assert_lacks};

on_both!(an_admin_reaches_one_workspace_and_learns_of_no_other, the_host_groups_projects);

fn an_admin_reaches_one_workspace_and_learns_of_no_other(database: Database) {
    let team = Team::start(database);
    let cy = Remote::new(&team, team.run(&create_in("acme", "app", "cy", "admin")).trim());
    let sibling = team.run(&create_in("Acme", "api", "ana", "writer"));
    let stranger = team.key("vault", "eve", "writer");
    assert_eq!(fields(&cy.json(&["key", "list"]), &["project", "user"]), ["api ana", "app cy"]);
    cy.run(&["key", "revoke", sibling.trim()]);
    assert_lacks!(cy.run(&["audit"]) + &cy.run(&["workspace", "list"]), "vault", "eve");

    // What exists elsewhere is refused in the same words as what does not exist.
    let attempts = |name: &str, id: &str| {
        let all = [
            create(name, "cy", "admin"),
            create_in(name, name, "cy", "admin"),
            vec!["key", "revoke", id],
            vec!["key", "list", "--project", name],
            vec!["audit", "--workspace", name],
            vec!["rules", "set", "-", "--team", "--workspace", name],
            vec!["workspace", "move", name, "--to", "acme"],
        ];
        all.map(|args| cy.refuse(&args).replace(name, "NAME"))
    };
    assert_eq!(attempts("vault", &me(&team, &stranger, "key")), attempts("zebra", "0123456789ab"));

    // Its own project of that name is another, and is given nobody who was meant for the first.
    let twin = cy.run(&create_in("acme", "vault", "cy", "admin"));
    assert_ne!(me(&team, &twin, "project_id"), me(&team, &stranger, "project_id"));
    assert_eq!(me(&team, &team.key("vault", "fay", "reader"), "workspace"), "vault");
    cy.run(&create_in("acme", "payroll", "cy", "admin"));
    assert_holds!(host_refuses(&team, &create("payroll", "gus", "writer")), "acme", "--workspace");
}

fn the_host_groups_projects(database: Database) {
    let team = Team::start(database);
    let cy = Remote::new(&team, team.run(&create_in("acme", "app", "cy", "admin")).trim());
    let (ana, _) = (team.key("site", "ana", "writer"), team.key("acme", "bob", "writer"));
    let listed = || fields(&host_json(&team, &["workspace", "list"]), &["workspace", "name"]);
    assert_eq!(listed(), ["acme app", "acme-2 acme", "site site"]);

    team.run(&["workspace", "move", "Site", "--to", "ACME"]);
    assert_eq!(me(&team, &ana, "workspace"), "acme");
    assert_eq!(fields(&cy.json(&["key", "list"]), &["user"]), ["cy", "ana"]);
    team.run(&["workspace", "move", "site", "--to", "web"]);
    assert_eq!(fields(&cy.json(&["key", "list"]), &["user"]), ["cy"]);

    team.run(&create_in("web", "app", "dee", "writer"));
    let again = ["workspace", "move", "app", "--to", "web", "--workspace", "acme"];
    assert_holds!(host_refuses(&team, &again[..5]), "--workspace");
    assert_holds!(host_refuses(&team, &again), "already");
    assert_holds!(team.run(&["verify"]), "database is intact");
}
