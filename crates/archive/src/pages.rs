//! Conversations as compressed pages of JSON lines, so that one step can be read without the rest.

use std::cell::RefCell;
use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use trajectory_format::Conversation;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe;

use crate::error::{Error, Result};

/// A page ends with the step that takes it past this size.
pub(crate) const PAGE_BYTES: usize = 16 * 1024;

/// How many model calls share a page. It is part of the format, since it tells where a call is.
pub(crate) const PAGE_CALLS: usize = 256;

/// A page that claims to unpack to more is damaged.
const MAX_PAGE_BYTES: u64 = 4 << 30;

/// The `first_step` of the page that holds all but the steps and calls.
pub(crate) const HEAD: i64 = -1;

pub(crate) struct Page {
    pub first_step: i64,
    pub data: Vec<u8>,
}

/// Compresses pages. One serves a thread.
pub(crate) struct Packer {
    compressor: Compressor<'static>,
    json: Vec<u8>,
}

impl Packer {
    pub fn new() -> Self {
        let compressor = Compressor::new(1).and_then(|mut compressor| {
            compressor.include_checksum(true)?;
            io::Result::Ok(compressor)
        });
        Self { compressor: compressor.expect("the parameters are valid"), json: Vec::new() }
    }

    /// The head, the pages of steps, and the pages of model calls. The conversation's steps and
    /// calls have the numbers from `first_step` and `first_call` on, at each of which a page starts.
    pub fn pages(
        &mut self,
        conversation: &Conversation,
        first_step: u32,
        first_call: usize,
    ) -> Vec<Page> {
        let mut pages = vec![Page { first_step: HEAD, data: self.whole(&conversation.head()) }];
        let mut first_step = i64::from(first_step);
        let end = first_step + conversation.steps.len() as i64;
        for (next, step) in (first_step + 1..).zip(&conversation.steps) {
            self.push(step);
            if self.is_full() || next == end {
                pages.push(Page { first_step, data: self.finish() });
                first_step = next;
            }
        }
        for (number, calls) in (0..).zip(conversation.calls.chunks(PAGE_CALLS)) {
            pages
                .push(Page { first_step: call_page(first_call) - number, data: self.lines(calls) });
        }
        pages
    }

    pub fn lines(&mut self, values: &[impl Serialize]) -> Vec<u8> {
        values.iter().for_each(|value| self.push(value));
        self.finish()
    }

    pub fn whole(&mut self, conversation: &Conversation) -> Vec<u8> {
        self.push(conversation);
        self.finish()
    }

    pub fn pack(&mut self, json: &str) -> Vec<u8> {
        self.json.extend(json.as_bytes());
        self.finish()
    }

    pub fn push(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.json, value).expect("the model has only string keys");
        self.json.push(b'\n');
    }

    /// Whether the page must end after the steps that were pushed.
    pub fn is_full(&self) -> bool {
        self.json.len() >= PAGE_BYTES
    }

    pub fn finish(&mut self) -> Vec<u8> {
        let data = self.compressor.compress(&self.json).expect("the buffer has room for any input");
        self.json.clear();
        data
    }
}

/// The `first_step` of the page that holds the model call with this number.
pub(crate) fn call_page(number: usize) -> i64 {
    HEAD - 1 - (number / PAGE_CALLS) as i64
}

/// The JSON lines of a page.
pub(crate) fn unpack(data: &[u8]) -> Result<String> {
    thread_local!(static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default());
    let size = zstd_safe::get_frame_content_size(data)
        .ok()
        .flatten()
        .filter(|&size| size <= MAX_PAGE_BYTES);
    let size = size.ok_or_else(|| Error::damaged("a page has no valid header"))?;
    let json =
        DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(data, size as usize));
    String::from_utf8(json.map_err(Error::damaged)?).map_err(Error::damaged)
}

pub(crate) fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    // The parser's own message could quote the text.
    trajectory_format::json::from_str(line).map_err(|_| Error::damaged("a page holds invalid JSON"))
}
