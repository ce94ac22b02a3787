//! Links the program at a fixed address on Linux, so that it starts quickly.
//!
//! The loader otherwise patches tens of thousands of pointers at each start, which is over a third
//! of the time that a hook takes. The price is that only the stack, the heap and the libraries get
//! random addresses, as in a Go program.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // A static build is linked with `-static-pie`, which this flag would contradict.
    let is_static = target("FEATURE").contains("crt-static");
    if target("OS") == "linux" && target("ENV") == "gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
