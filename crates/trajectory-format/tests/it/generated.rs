//! The committed Rust code is what `proto/` compiles to.

use std::fs;
use std::path::Path;

#[test]
fn generated_code_matches_the_schema() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let schema = protox::compile(["cascade.proto"], [package.join("../../proto")]).unwrap();
    let out = tempfile::tempdir().unwrap();
    let mut config = prost_build::Config::new();
    // `Bytes` fields are copied out of the file once and become strings in place; `Vec` fields
    // are copied twice. Boxes keep a step small.
    config.bytes(["."]).disable_comments(["."]).out_dir(out.path());
    for field in ["stamp", "run", "failure", "payload"] {
        config.boxed(format!(".cascade.Step.{field}"));
    }
    config.compile_fds(schema).unwrap();

    let fresh = fs::read_to_string(out.path().join("cascade.rs")).unwrap();
    let committed = package.join("src/proto/generated.rs");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&committed, &fresh).unwrap();
    }
    assert!(
        fs::read_to_string(committed).unwrap() == fresh,
        "out of date; run: UPDATE_GENERATED=1 cargo test -p trajectory-format generated"
    );
}
