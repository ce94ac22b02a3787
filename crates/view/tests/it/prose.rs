//! Replies read as they were meant.

use pulldown_cmark::html::push_html;

#[test]
fn what_is_no_markup_keeps_its_characters() {
    for text in [
        "Edit __init__.py and pkg/__main__.py",
        r"C:\Users\me\.config\_cache and \\host\share",
        r"src\.env, app\__init__.py and D:\#1",
        "src/*/tests/*.rs, or a/**/x and b/**/y",
        "2*3*4, in ~5 to 10~ minutes",
        "ftp://example.com/a",
    ] {
        assert_eq!(html(text), format!("<p>{text}</p>"));
    }
}

#[test]
fn markup_breaks_and_addresses_are_rendered() {
    for (text, expected) in [
        (
            "**read**/**write** *it* _so_",
            "<strong>read</strong>/<strong>write</strong> <em>it</em> <em>so</em>",
        ),
        (
            "__two words__ **/review** ~~no~~",
            "<strong>two words</strong> <strong>/review</strong> <del>no</del>",
        ),
        (r"1\. snake\_case \*star\*", "1. snake_case *star*"),
        ("one\ntwo \\\nthree", "one<br />\ntwo \\<br />\nthree"),
        ("<div>\n<b>\n", "&lt;div&gt;<br />\n&lt;b&gt;"),
        ("(https://a.test/x_y).", r#"(<a href="https://a.test/x_y">https://a.test/x_y</a>)."#),
        ("见https://a.test/x。好", r#"见<a href="https://a.test/x">https://a.test/x</a>。好"#),
        ("[https://a.test](https://b.test)", r#"<a href="https://b.test">https://a.test</a>"#),
        ("[![a](https://a.test)](https://b.test)", r#"<a href="https://b.test">a</a>"#),
        ("`https://a.test` [a](file:///a)", "<code>https://a.test</code> a"),
    ] {
        assert_eq!(html(text), format!("<p>{expected}</p>"));
    }
}

fn html(text: &str) -> String {
    let mut html = String::new();
    push_html(&mut html, eddy_view::prose::parse(text));
    html.trim_end().to_owned()
}
