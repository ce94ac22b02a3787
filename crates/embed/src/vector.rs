//! What a text means, in one byte a dimension.

/// A vector of length one. Its bytes are a scale, and a signed byte for each dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector(Vec<u8>);

pub(crate) const SCALE_BYTES: usize = size_of::<f32>();

impl Vector {
    pub(crate) fn new(direction: &[f32]) -> Self {
        let (_, values) = quantize(direction, i8::MAX);
        let length = (dot(&values, &values) as f32).sqrt().max(1.0);
        Self([&length.recip().to_le_bytes(), &values[..]].concat())
    }

    /// The form in which it is stored. All vectors of one model have the same size.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The cosine with another vector of the same model, given as its bytes: 1 for the same
    /// meaning, and near 0 for texts that have nothing in common. Damaged bytes give 0.
    pub fn similarity(&self, other: &[u8]) -> f32 {
        let [Some((own_scale, own)), Some((scale, other))] =
            [&self.0[..], other].map(<[u8]>::split_first_chunk::<SCALE_BYTES>)
        else {
            return 0.0;
        };
        let cosine =
            dot(own, other) as f32 * f32::from_le_bytes(*own_scale) * f32::from_le_bytes(*scale);
        if cosine.abs() < 1.01 { cosine } else { 0.0 }
    }
}

/// Signed bytes from `-limit` to `limit`, and what one step of them is worth.
pub(crate) fn quantize(values: &[f32], limit: i8) -> (f32, Vec<u8>) {
    let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let scale = largest / f32::from(limit);
    (scale, values.iter().map(|value| ((value / scale).round() as i8).cast_unsigned()).collect())
}

fn dot(a: &[u8], b: &[u8]) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed())).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine() {
        let vector = Vector::new(&[3.0, 4.0, 0.0]);
        for (other, cosine) in [
            ([30.0, 40.0, 0.0], 1.0),
            ([4.0, 3.0, 0.0], 0.96),
            ([-1.0, 0.0, 0.0], -0.6),
            ([0.0, 0.0, 0.0], 0.0),
        ] {
            let found = vector.similarity(Vector::new(&other).as_bytes());
            assert!((found - cosine).abs() < 0.01, "{other:?}: {found}");
        }
        assert_eq!(vector.similarity(&[0xff; 7]), 0.0);
    }
}
