//! An example is generated from each line of the providers' table.

use eddy_redact::Redactor;

use crate::carriers::failures;
use crate::fake::{Fake, rows};

fn shapes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let table = rows(include_str!("../../src/rules/providers.txt"));
    table
        .map(|line| line.split_once(' ').map(|(shape, kind)| (shape, kind.trim())).expect("a kind"))
}

/// A token of `shape` with its secret marked, taking the choice of that number where there is one.
fn example(shape: &str, choice: usize, draw: &mut impl FnMut(&str, usize) -> String) -> String {
    let (mut text, mut rest) = (String::new(), shape);
    while let Some(open) = rest.find(['(', '{']) {
        let close = open + rest[open..].find([')', '}']).expect("a closing bracket");
        let inner = &rest[open + 1..close];
        text += &rest[..open];
        if rest[open..].starts_with('(') {
            text.extend(inner.split('|').cycle().nth(choice));
        } else {
            let mut fields = inner.split([':', '=', '-']);
            let class = fields.next().expect("a class");
            text += &draw(class, fields.next().map_or(0, |size| size.parse().expect("a size")));
        }
        rest = &rest[close + 1..];
    }
    text += rest;
    if text.contains('<') { text.replace('<', "⟦") + "⟧" } else { format!("⟦{text}⟧") }
}

#[test]
fn every_shape_is_removed_in_every_carrier() {
    assert!(shapes().count() >= 150);
    let mut fake = Fake::new(4);
    let examples =
        shapes().map(|(shape, _)| example(shape, 0, &mut |class, size| fake.draw(class, size)));
    let left: Vec<_> = examples.filter_map(|marked| failures(&marked).pop()).collect();
    assert!(left.is_empty(), "{left:#?}");
}

#[test]
fn every_choice_of_a_shape_gets_its_kind() {
    let (mut fake, mut wrong) = (Fake::new(5), Vec::new());
    for (shape, kind) in shapes() {
        for choice in 0..=shape.matches('|').count() {
            let marked = example(shape, choice, &mut |class, size| fake.draw(class, size));
            let text = marked.replace(['⟦', '⟧'], "");
            let output = Redactor::new().redact(&text).into_owned();
            if !output.contains(&format!("[redacted:{kind}]")) {
                wrong.push((text, output));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_shape_filled_with_crosses_is_a_placeholder() {
    let mut crosses = |class: &str, size| if class == "upper" { "X" } else { "x" }.repeat(size);
    for (shape, _) in shapes() {
        let text = example(shape, 0, &mut crosses).replace(['⟦', '⟧'], "");
        assert_eq!(Redactor::new().redact(&text), text);
    }
}

#[test]
fn base64_holds_no_tokens() {
    let mut fake = Fake::new(6);
    let wrapped = (0..4000).map(|_| fake.draw("base64", 76) + "\n").collect();
    for blob in [fake.draw("base64", 300_000), fake.draw("url", 300_000), wrapped] {
        assert_eq!(Redactor::new().find(&blob), []);
    }
}
