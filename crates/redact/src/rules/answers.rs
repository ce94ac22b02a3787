//! Output that is only the value of what a command asked for.

use super::Scan;
use crate::judge::{Name, Place};

pub(super) fn output(scan: &mut Scan<'_>, command: &[u8]) {
    let names = command.split(|byte| !crate::text::is_name(*byte)).filter_map(Name::read);
    if let Some(name) = names.last()
        && let Some(value) = scan.value(0)
        && scan.text[value.span.end..].trim_ascii().is_empty()
    {
        scan.offer_named(name, &value, Place::Near);
    }
}
