//! Finds the long runs of letters, digits and joints in which a provider's token could lie.

use std::ops::Range;

use crate::judge::{is_uuid, is_wordy};
use crate::text::{Text, is_alnum, is_mixed_case};

/// Every token holds a run of this many bytes that are [`is_core`].
pub(super) const RUN: usize = 16;

/// Letters, digits and `+-./_~`, written without branches so that it compiles to vector code.
pub(super) fn is_core(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'-') < 13)
        | (byte == b'+')
        | (byte == b'_')
        | (byte == b'~')
}

/// The runs of at least [`RUN`] core bytes, found 64 bytes at a time.
pub(super) struct Runs<'t> {
    text: &'t [u8],
    /// Where the current block starts.
    block: usize,
    /// A bit for each core byte of this block and the next, but for those already given out.
    bits: u128,
}

impl<'t> Runs<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        Self { text, block: 0, bits: core_bits(text, 0) | core_bits(text, 64) << 64 }
    }

    fn advance(&mut self) {
        self.block += 64;
        self.bits = self.bits >> 64 | core_bits(self.text, self.block + 64) << 64;
    }
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let mut offset = loop {
            let starts =
                [1, 2, 4, 8].iter().fold(self.bits, |bits, shift| bits & bits >> shift) as u64;
            if starts != 0 {
                break starts.trailing_zeros();
            }
            if self.block + 64 >= self.text.len() {
                return None;
            }
            self.advance();
        };
        let start = self.block + offset as usize;
        loop {
            offset += (self.bits >> offset).trailing_ones();
            if offset < 128 {
                self.bits &= !0 << offset;
                return Some(start..self.block + offset as usize);
            }
            self.advance();
            offset = 64;
        }
    }
}

fn core_bits(text: &[u8], at: usize) -> u128 {
    let flags = text.block::<64>(at).map(|byte| u8::from(is_core(byte)));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0u64, |bits, eight| bits << 8 | gather(eight)).into()
}

/// For each byte, a count of one in the field of its class: digits, capitals or small letters.
static COUNTS: [u32; 256] = {
    let (mut counts, mut byte) = ([0; 256], 0);
    while byte < 256 {
        counts[byte] = match byte as u8 {
            b'0'..=b'9' => 1,
            b'A'..=b'Z' => 1 << 8,
            b'a'..=b'z' => 1 << 16,
            _ => 0,
        };
        byte += 1;
    }
    counts
};

/// A quick way past long identifiers, paths, hashes and UUIDs.
pub(super) fn may_be_generated(run: &[u8]) -> bool {
    if run.len() > 255 {
        return !run.iter().all(u8::is_ascii_hexdigit);
    }
    let (mut counts, mut piece, mut longest) = (0, 0, 0);
    for &byte in run {
        let count = COUNTS[usize::from(byte)];
        counts += count;
        piece = std::hint::select_unpredictable(count == 0, 0, piece + 1);
        longest = longest.max(piece);
    }
    let [digits, capitals, small, _] = counts.to_le_bytes();
    let least = if digits > 0 || (capitals >= 4 && small > 0) { 6 } else { 16 };
    if longest < least || is_uuid(run) || run.iter().all(u8::is_ascii_hexdigit) {
        return false;
    }
    let is_id = |piece: &[u8]| piece.iter().all(u8::is_ascii_digit) && run.contains(&b'/');
    let is_capitals = |piece: &[u8]| piece.len() >= 20 && !is_mixed_case(piece);
    let mut pieces =
        run.split(|&byte| !is_alnum(byte)).filter(|piece| piece.len() >= least && !is_id(piece));
    pieces.any(|piece| is_capitals(piece) || !is_wordy(piece))
}

#[cfg(test)]
mod tests {
    use super::{RUN, Runs};

    #[test]
    fn runs_of_any_size_are_found_at_any_place() {
        for (gap, size) in (0..140).flat_map(|gap| (1..200).step_by(7).map(move |size| (gap, size)))
        {
            let text = " ".repeat(gap) + &"a".repeat(size) + " " + &"b".repeat(RUN);
            let mut expected = vec![gap..gap + size, gap + size + 1..text.len()];
            expected.retain(|run| run.len() >= RUN);
            assert_eq!(Runs::new(text.as_bytes()).collect::<Vec<_>>(), expected);
        }
    }
}
