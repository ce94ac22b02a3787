//! BERT's forward pass, from tokens to their mean state.

use std::io::{self, Read};

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::config::Config;
use crate::linear::{Linear, write_quantized};
use crate::tensors::Tensors;

pub(crate) struct Encoder {
    width: usize,
    heads: usize,
    tensors: Tensors,
    /// The embedding of "first sentence", which is added to every token.
    token_type: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    /// In the order of [`dense_layers`].
    dense: Vec<Linear>,
    attention_norm: LayerNorm,
    output_norm: LayerNorm,
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

/// The names of one layer's dense parts, with their numbers of outputs and inputs.
fn dense_layers(config: &Config, layer: usize) -> [(String, [usize; 2]); 6] {
    let (width, wide) = (config.hidden_size, config.intermediate_size);
    let parts = [
        ("attention.self.query", [width, width]),
        ("attention.self.key", [width, width]),
        ("attention.self.value", [width, width]),
        ("attention.output.dense", [width, width]),
        ("intermediate.dense", [wide, width]),
        ("output.dense", [width, wide]),
    ];
    parts.map(|(name, shape)| (format!("encoder.layer.{layer}.{name}"), shape))
}

/// Appends all dense weights as [`Encoder::read`] takes them.
pub(crate) fn write_weights(config: &Config, from: &Tensors, to: &mut Vec<u8>) -> io::Result<()> {
    for (name, shape) in (0..config.num_hidden_layers).flat_map(|at| dense_layers(config, at)) {
        write_quantized(&from.floats(&format!("{name}.weight"), &shape)?, shape[1], to);
    }
    Ok(())
}

impl Encoder {
    pub fn read(config: &Config, tensors: Tensors, weights: &mut impl Read) -> io::Result<Self> {
        let width = config.hidden_size;
        let norm = |name: &str| -> io::Result<_> {
            Ok(LayerNorm {
                scale: tensors.floats(&format!("{name}.LayerNorm.weight"), &[width])?,
                bias: tensors.floats(&format!("{name}.LayerNorm.bias"), &[width])?,
                epsilon: config.layer_norm_eps,
            })
        };
        let mut layers = Vec::new();
        for layer in 0..config.num_hidden_layers {
            let mut dense = Vec::new();
            for (name, [outputs, inputs]) in dense_layers(config, layer) {
                let bias = tensors.floats(&format!("{name}.bias"), &[outputs])?;
                dense.push(Linear::read(weights, inputs, bias)?);
            }
            layers.push(Layer {
                dense,
                attention_norm: norm(&format!("encoder.layer.{layer}.attention.output"))?,
                output_norm: norm(&format!("encoder.layer.{layer}.output"))?,
            });
        }
        Ok(Self {
            width,
            heads: config.num_attention_heads,
            token_type: tensors.row("embeddings.token_type_embeddings.weight", 0, width)?,
            norm: norm("embeddings")?,
            layers,
            tensors,
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The sum of the tokens' last states, which points the way that their mean does.
    pub fn encode(&self, tokens: &[u32]) -> io::Result<Vec<f32>> {
        let mut states = Vec::with_capacity(tokens.len() * self.width);
        for (position, &token) in tokens.iter().enumerate() {
            let row = |table, row| self.tensors.row(table, row, self.width);
            let mut state = row("embeddings.word_embeddings.weight", token as usize)?;
            add(&mut state, &row("embeddings.position_embeddings.weight", position)?);
            add(&mut state, &self.token_type);
            states.extend(state);
        }
        self.norm.apply(&mut states);

        for Layer { dense, attention_norm, output_norm } in &self.layers {
            let [query, key, value, merge, widen, narrow] = [0, 1, 2, 3, 4, 5].map(|at| &dense[at]);
            let [query, key, value] = [query, key, value].map(|layer| layer.apply(&states));
            add(&mut states, &merge.apply(&attend(&query, &key, &value, self.width, self.heads)));
            attention_norm.apply(&mut states);

            let mut wide = widen.apply(&states);
            Gelu {}.map_mut(&mut wide);
            add(&mut states, &narrow.apply(&wide));
            output_norm.apply(&mut states);
        }

        let mut sum = vec![0.0; self.width];
        states.chunks(self.width).for_each(|state| add(&mut sum, state));
        Ok(sum)
    }
}

impl LayerNorm {
    fn apply(&self, states: &mut [f32]) {
        for state in states.chunks_mut(self.scale.len()) {
            let mean = Sum::new(state).dispatch() / state.len() as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / state.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                ..NormalizeOptions::default()
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}

/// Scaled dot-product attention. Each head has a band of the columns of all three inputs.
fn attend(query: &[f32], key: &[f32], value: &[f32], width: usize, heads: usize) -> Vec<f32> {
    let (tokens, band) = (query.len() / width, width / heads);
    let gemm = GemmExecutor::<f32>::new();
    let multiply = |a: Matrix<'_>, b: Matrix<'_>, alpha, product: &mut [f32]| {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        gemm.gemm(product, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options)
            .expect("the shapes agree");
    };
    let inputs = [query, key, value].map(|all| NdTensorView::from_data([tokens, width], all));
    let (mut weights, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * band]);
    let mut output = vec![0.0; tokens * width];
    for start in (0..width).step_by(band) {
        let [query, key, value] = inputs.map(|all| all.slice((.., start..start + band)));
        multiply(query, key.transposed(), (band as f32).sqrt().recip(), &mut weights);
        for row in weights.chunks_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(NdTensorView::from_data([tokens, tokens], &weights[..]), value, 1.0, &mut mixed);
        for (row, part) in output.chunks_mut(width).zip(mixed.chunks(band)) {
            row[start..start + band].copy_from_slice(part);
        }
    }
    output
}

fn add(sum: &mut [f32], more: &[f32]) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_head_mixes_the_values_of_the_keys_that_fit() {
        // Two tokens and two heads. In the first head each token asks for the other, and in the
        // second for nothing in particular.
        let query = [0.0, 20.0, 0.0, 0.0, 20.0, 0.0, 0.0, 0.0];
        let key = [1.0, 0.0, 5.0, 6.0, 0.0, 1.0, 7.0, 8.0];
        let value = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
        let found = attend(&query, &key, &value, 4, 2).into_iter().map(f32::round);
        assert_eq!(Vec::from_iter(found), [5.0, 6.0, 5.0, 6.0, 1.0, 2.0, 5.0, 6.0]);
    }
}
