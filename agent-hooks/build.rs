//! Links the binary at a fixed address on Linux.
//!
//! Otherwise the loader patches some 70,000 pointers in the tables of the PDF, HTML and TLS code at
//! every start, which costs each hook a millisecond or two. Libraries, heap and stack stay randomised.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=agent-hooks/build.rs");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
