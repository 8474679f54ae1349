//! What a release ships: the archive, its installer and the manual page.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::assert_holds;
use crate::support::{Sandbox, succeed};

fn in_checkout(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(file)
}

#[test]
fn install_sh_installs_only_an_archive_with_its_checksum() {
    let (sandbox, target) = (Sandbox::new(), format!("{ARCH}-{OS}"));
    let (home, release) = (sandbox.home(), sandbox.folder("release"));
    let mut pack = sandbox.command(in_checkout("scripts/pack"), &home);
    succeed(
        pack.env("GZIP", "-1").arg(sandbox.binary()).arg(&target).arg(&release).output().unwrap(),
    );
    let install = |args: &[&str]| -> Output {
        sandbox.command("sh", &home).arg(in_checkout("install.sh")).args(args).output().unwrap()
    };
    let refusal = |args: &[&str]| {
        let output = install(args);
        assert!(!output.status.success() && !home.join(".local/bin").exists());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_holds!(refusal(&[]), "names no release");
    assert_holds!(refusal(&["nowhere"]), "could not get");
    let checksum = release.join(format!("crosslore-{target}.tar.gz.sha256"));
    let right = fs::read_to_string(&checksum).unwrap();
    for wrong in [String::new(), "0".repeat(64)] {
        fs::write(&checksum, wrong).unwrap();
        assert_holds!(refusal(&["release"]), "nothing was installed");
    }
    fs::write(&checksum, format!("\u{feff}{}\r\n", right.to_uppercase())).unwrap();
    assert_holds!(succeed(install(&["release/"])), "Installed crosslore", "Add that folder");
    assert!(home.join(".local/share/man/man1/crosslore.1").exists());
    let mut pack = sandbox.command(in_checkout("scripts/pack"), &home);
    let unfit = sandbox.write("unfit/crosslore", "#!/bin/sh\n[ $1 != --version ]\n");
    fs::set_permissions(&unfit, fs::metadata(sandbox.binary()).unwrap().permissions()).unwrap();
    succeed(pack.arg(unfit).arg(&target).arg(&release).output().unwrap());
    assert_holds!(String::from_utf8(install(&["release"]).stderr).unwrap(), "does not run");
    let mut installed = sandbox.command(home.join(".local/bin/crosslore"), &home);
    succeed(installed.args(["add", "We use pnpm"]).output().unwrap());
}

#[test]
#[cfg(all(feature = "server", not(feature = "fastembed")))]
fn the_manual_page_is_up_to_date() {
    let sandbox = Sandbox::new();
    let page = sandbox.run(&sandbox.home(), &["man"]);
    assert_holds!(page, "crosslore key create", r"\-\-repair", "history_days");
    crate::assert_lacks!(page, "read-pdf");
    let kept = fs::read_to_string(in_checkout("docs/crosslore.1")).unwrap();
    assert!(page == kept, "run `cargo run -- man > docs/crosslore.1`");
}
