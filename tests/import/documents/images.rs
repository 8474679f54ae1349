use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{Desk, fixture};
use crate::{assert_holds, assert_lacks};

#[test]
fn an_embedded_image_is_found_by_name_with_the_words_around_it() {
    let desk = Desk::new();
    let filler = "The queue is sorted by priority. ".repeat(14);
    desk.write(
        "docs/design.md",
        format!(
            "{filler}\n\nThe flow is as follows.\n\n![Binding sequence][flow]\n\n*Figure 2: a numbat binds.*\n\n{filler}\n\n\
             ![Pasted](data:image/png;base64,{})\n<img alt=\"Store\" src=\"../art/graph%20viz.svg\">\n\
             ![Gone](missing.png) ![Remote](https://example.test/a.png) ![Text](../README.md)\n\n[flow]: ../art/mermaid.svg\n",
            "iVBORw0KGgo".repeat(500)
        ),
    );
    desk.write("art/mermaid.svg", fixture("mermaid.svg"));
    desk.write("art/graph viz.svg", fixture("graphviz.svg"));
    let (counts, _) = desk.import("docs/design.md");
    assert_eq!([&counts["sessions"], &counts["skipped"]], [3, 0]);
    assert_holds!(desk.best("numbat")["text"], "as follows", "Binding sequence", "art/mermaid.svg");
    assert_lacks!(desk.best("Pasted")["text"], "iVBOR");
    assert_eq!(desk.files("mermaid.svg"), ["art/mermaid.svg", "docs/design.md"]);
    assert_eq!(
        desk.best("kubelet")["text"],
        "[Image mermaid.svg]\nscores & binds\nPending pod queue\nKubelet"
    );
    assert_holds!(desk.best("etcd")["text"], "API server", "writes & reads");
    assert_eq!(desk.import("art").0["turns"], 0);
}

#[test]
fn an_svg_gives_each_label_once_and_expands_no_entity() {
    let desk = Desk::new();
    let outside = desk.write("outside.txt", "wombat");
    let svg = format!(
        r#"<?xml version="1.0"?><!-- Do not edit -->
        <!DOCTYPE svg [<!ENTITY a "wombat"><!ENTITY b "&a;&a;&a;"><!ENTITY c SYSTEM "file://{}">]>
        <svg xmlns="http://www.w3.org/2000/svg" content="&lt;mxfile&gt;"><style>.wombat {{}}</style>
        <metadata><!-- payload-start -->d29tYmF0</metadata>
        <switch><foreignObject><div><b>Q</b>uokka&nbsp;load<br>balancer</div></foreignObject><text>Quokka lo...</text></switch>
        <text><tspan x="0">caf&#233;</tspan><tspan x="0">&b;&c;two</tspan></text><text><![CDATA[a < b]]></text>
        <switch><g/><a><text>Text is not SVG - cannot display</text></a></switch><text>cut off</te"#,
        outside.display()
    );
    desk.write("diagram", svg);
    desk.import("diagram");
    assert_eq!(
        desk.best("quokka")["text"],
        "[Image diagram]\nQuokka load balancer\ncafé two\na < b\ncut off"
    );
}

#[test]
fn tesseract_reads_an_image_once_as_soon_as_it_is_installed() {
    let real = which::which("tesseract").expect("this test needs tesseract; install tesseract-ocr");
    let mut desk = Desk::new();
    desk.sandbox.variables.push(("PATH", desk.sandbox.home().join("bin")));
    let name = "shots/-l $(pager) 'outage'.PNG";
    desk.write(name, fixture("screenshot.png"));
    desk.write("shots/torn.png", &fixture("screenshot.png")[..100]);
    let (counts, told) = desk.import("shots");
    assert_eq!((&counts["sessions"], told.matches("install tesseract").count()), (&2.into(), 1));
    assert_eq!((desk.files("outage"), desk.files("quokka")), (vec![name.into()], vec![]));
    assert_eq!(desk.import("shots").0["turns"], 0);

    let script =
        format!("#!/bin/sh\necho \"$1\" >> \"$HOME/runs\"\nexec '{}' \"$@\"\n", real.display());
    fs::set_permissions(desk.sandbox.write("bin/tesseract", script), Permissions::from_mode(0o755))
        .unwrap();
    assert_holds!(desk.import("shots").1, "torn.png is found by name only: tesseract failed");
    assert_holds!(desk.best("quokka")["text"], "outage", "evicts the quokka workers");
    assert_eq!((desk.hits("outage").len(), desk.hits("torn").len()), (1, 1));

    desk.write("shots/copy.png", fixture("screenshot.png"));
    assert_eq!(desk.import("shots").0["turns"], 0);
    let runs = fs::read_to_string(desk.sandbox.home().join("runs")).unwrap();
    assert_eq!(runs.lines().filter(|file| !file.ends_with("torn.png")).count(), 1);
}
