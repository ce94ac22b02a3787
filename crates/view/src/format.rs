//! The kinds of exported files.

/// The kind of files to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CommonMark, with long output folded.
    Markdown,
    /// Every field that is archived.
    Json,
    /// Pages that work offline, and a list of them.
    Html,
}

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Json => "json",
            Self::Html => "html",
        }
    }

    /// The end of a file, with the checksum of all before it. Its length is always the same.
    pub(crate) fn trailer(self, checksum: u32) -> String {
        match self {
            Self::Json => format!(",\n  \"checksum\": \"{checksum:08x}\"\n}}\n"),
            Self::Markdown | Self::Html => format!("\n<!-- eddy checksum: {checksum:08x} -->\n"),
        }
    }
}
