//! A dense layer in 8-bit arithmetic, which is where nearly all of a model's time goes.

use std::io::{self, Read};

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{ExtendInit, MinMax, Quantize};

use crate::tensors::read_floats;
use crate::vector::quantize;

/// Larger weights would overflow the 16-bit sums of x86 processors that lack VNNI.
const WEIGHT_LIMIT: i8 = 63;

type Gemm = GemmExecutor<u8, i8, i32>;

/// Computes `input * weights + bias`. Each output has its own scale, and so has each token.
pub(crate) struct Linear {
    inputs: usize,
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// Appends a matrix as [`Linear::read`] takes it. `weights` has a row for each output.
pub(crate) fn write_quantized(weights: &[f32], inputs: usize, to: &mut Vec<u8>) {
    let rows = Vec::from_iter(weights.chunks(inputs).map(|row| quantize(row, WEIGHT_LIMIT)));
    to.extend(rows.iter().flat_map(|(scale, _)| scale.to_le_bytes()));
    to.extend(rows.iter().flat_map(|(_, row)| row));
}

impl Linear {
    pub fn read(from: &mut impl Read, inputs: usize, bias: Vec<f32>) -> io::Result<Self> {
        let scales = read_floats(from, bias.len())?;
        let mut bytes = vec![0; inputs * bias.len()];
        from.read_exact(&mut bytes)?;
        let signed: Vec<_> = bytes.into_iter().map(u8::cast_signed).collect();
        let matrix = NdTensorView::from_data([bias.len(), inputs], &signed[..]);
        Ok(Self { inputs, weights: Gemm::new().prepack_b(matrix.transposed()), scales, bias })
    }

    /// Takes and gives a row for each token.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let (tokens, outputs) = (input.len() / self.inputs, self.bias.len());
        let mut quantized = Vec::with_capacity(input.len());
        let (mut token_scales, mut zero_points) = (Vec::new(), Vec::new());
        for row in input.chunks(self.inputs) {
            let (low, high) = MinMax::new(row).dispatch();
            let (low, high) = (low.min(0.0), high.max(f32::EPSILON));
            let scale = (high - low) / f32::from(u8::MAX);
            let zero_point = (-low / scale).round() as u8;
            quantized.extend_init(|free| {
                Quantize::new(row, &mut free[..row.len()], scale.recip(), zero_point).dispatch()
            });
            token_scales.push(scale);
            zero_points.push(zero_point);
        }

        let mut sums = vec![0; tokens * outputs];
        let a_quant = Some(QuantParams { zero_point: &zero_points });
        Gemm::new()
            .gemm(
                &mut sums,
                GemmInputA::Unpacked(NdTensorView::from_data(
                    [tokens, self.inputs],
                    &quantized[..],
                )),
                GemmInputB::Packed(&self.weights),
                GemmOptions { a_quant, ..GemmOptions::default() },
            )
            .expect("the shapes agree");

        let mut output = Vec::with_capacity(sums.len());
        for (row, token_scale) in sums.chunks(outputs).zip(token_scales) {
            let each = row.iter().zip(&self.scales).zip(&self.bias);
            output
                .extend(each.map(|((&sum, scale), bias)| sum as f32 * token_scale * scale + bias));
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_close_to_the_product_in_floats() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut numbers = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.4));
        let (tokens, inputs, outputs) = (7, 70, 37);
        let (input, weights) = (numbers(tokens * inputs), numbers(outputs * inputs));
        let bias = numbers(outputs);
        let mut bytes = Vec::new();
        write_quantized(&weights, inputs, &mut bytes);
        let found = Linear::read(&mut &bytes[..], inputs, bias.clone()).unwrap().apply(&input);

        assert_eq!(found.len(), tokens * outputs);
        for (token, found) in input.chunks(inputs).zip(found.chunks(outputs)) {
            for ((row, bias), found) in weights.chunks(inputs).zip(&bias).zip(found) {
                let exact = token.iter().zip(row).map(|(a, b)| a * b).sum::<f32>() + bias;
                assert!((found - exact).abs() < 0.03, "{found} for {exact}");
            }
        }
    }
}
