//! Links the binary at a fixed address on Linux.
//!
//! Otherwise the loader patches some 70,000 pointers in the tables of the PDF, HTML and TLS code at
//! every start, which costs each hook a millisecond or two. Libraries, heap and stack stay randomised.
//! A server starts once and faces a network, so build it with `CROSSLORE_PIE=1` to leave this out.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=agent-hooks/build.rs");
    println!("cargo::rerun-if-env-changed=CROSSLORE_PIE");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
        && env::var_os("CROSSLORE_PIE").is_none_or(|value| value.is_empty() || value == "0")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
