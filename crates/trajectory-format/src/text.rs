//! Small steps from stored bytes to the model's strings.

use std::borrow::Cow;

/// Text with U+FFFD in place of invalid UTF-8.
pub(crate) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster on valid text.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
