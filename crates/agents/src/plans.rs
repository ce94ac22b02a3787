//! Plans that an agent keeps as Markdown files in a folder of their own.

use trajectory_format::{Conversation, Reading, memory};

use crate::sources::{Format, Layout, Shape, has_extension, stem};

pub static PLANS: Format = Format {
    holds: "plans",
    is_whole: true,
    is_read_last: true,
    ..Format::native(
        2,
        Shape::Document(Layout::flat(|_, name| has_extension(name, "md")), |bytes, path, _| {
            Ok(Reading::of(read(bytes, stem(path))))
        }),
    )
};

pub fn read(bytes: &[u8], name: &str) -> Conversation {
    memory::plan(&String::from_utf8_lossy(bytes), name)
}
