//! The style and the script that each kind of page carries, and the policy that allows them.

use std::sync::LazyLock;

use crate::signature::digest;

pub(super) struct Assets {
    pub style: String,
    pub script: String,
    pub policy: String,
}

const COMMON_STYLE: &str = include_str!("../../templates/common.css");
const DOM: &str = include_str!("../../scripts/dom.js");
const WORDS: &str = include_str!("../../scripts/words.js");

pub(super) static PAGE: LazyLock<Assets> = LazyLock::new(|| {
    let modules = [
        DOM,
        WORDS,
        include_str!("../../scripts/steps.js"),
        include_str!("../../scripts/find.js"),
        include_str!("../../scripts/copy.js"),
        include_str!("../../scripts/page.js"),
    ];
    Assets::new(include_str!("../../templates/page.css"), &modules, "")
});

pub(super) static LIST: LazyLock<Assets> = LazyLock::new(|| {
    let modules = [
        DOM,
        WORDS,
        include_str!("../../scripts/data.js"),
        include_str!("../../scripts/search.js"),
        include_str!("../../scripts/chart.js"),
        include_str!("../../scripts/results.js"),
        include_str!("../../scripts/list.js"),
    ];
    // This lets the script load the index, and still allows no script that markup names.
    Assets::new(include_str!("../../templates/list.css"), &modules, " 'strict-dynamic'")
});

impl Assets {
    /// Joins the `modules` into one, since a page on a disk cannot import any. Each must come after
    /// those that it imports, with each import on one line.
    fn new(style: &str, modules: &[&str], more_sources: &str) -> Self {
        let style = format!("{COMMON_STYLE}{style}");
        let lines = modules.iter().flat_map(|module| module.lines());
        let is_needed = |line: &&str| {
            let line = line.trim_start();
            !line.is_empty() && !["import ", "//", "/*", "*"].iter().any(|s| line.starts_with(s))
        };
        let script = lines.filter(is_needed).collect::<Vec<_>>().join("\n");
        // Should history ever get past the escaping, it can still run and load nothing.
        let policy = format!(
            "default-src 'none'; base-uri 'none'; form-action 'none'; \
             style-src 'sha256-{}'; script-src 'sha256-{}'{more_sources}",
            digest(&style),
            digest(&script)
        );
        Self { style, script, policy }
    }
}
