//! A sentence model that is small enough to make in each test.

use serde_json::{Map, json};

/// The words of one row mean the same, and nothing like those of another.
pub const SYNONYMS: [&[&str]; 4] =
    [&["car", "automobile"], &["slow", "sluggish"], &["login", "signin"], &["bird", "heron"]];

/// These are known too, and mean nothing.
const OTHER_TOKENS: [&str; 7] = ["[UNK]", "[CLS]", "[SEP]", "the", "is", "why", "_"];

const WIDTH: usize = 16;

/// The names and contents of its files. Its one layer changes nothing, so a text's vector is the
/// sum of its words'.
pub fn files(synonyms: &[&[&str]]) -> [(&'static str, Vec<u8>); 3] {
    let mut tokens = Vec::from(OTHER_TOKENS);
    let mut embeddings = vec![0.0_f32; tokens.len() * WIDTH];
    for (meaning, words) in synonyms.iter().enumerate() {
        let mut row = [0.0; WIDTH];
        (row[2 * meaning], row[2 * meaning + 1]) = (1.0, -1.0);
        tokens.extend(*words);
        embeddings.extend(row.repeat(words.len()));
    }

    let (mut header, mut data) = (Map::new(), Vec::new());
    let mut add = |name: &str, shape: &[usize], pattern: &[f32]| {
        let start = data.len();
        let values = pattern.iter().cycle().take(shape.iter().product());
        data.extend(values.flat_map(|value| value.to_le_bytes()));
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(name.to_owned(), entry);
    };
    add("embeddings.word_embeddings.weight", &[tokens.len(), WIDTH], &embeddings);
    add("embeddings.position_embeddings.weight", &[32, WIDTH], &[0.0]);
    add("embeddings.token_type_embeddings.weight", &[2, WIDTH], &[0.0]);
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        add(&format!("{norm}.LayerNorm.weight"), &[WIDTH], &[1.0]);
        add(&format!("{norm}.LayerNorm.bias"), &[WIDTH], &[0.0]);
    }
    let attention = ["self.query", "self.key", "self.value", "output.dense"];
    let attention = attention.map(|part| format!("attention.{part}"));
    for dense in attention.iter().map(String::as_str).chain(["intermediate.dense", "output.dense"])
    {
        add(&format!("encoder.layer.0.{dense}.weight"), &[WIDTH, WIDTH], &[0.0]);
        add(&format!("encoder.layer.0.{dense}.bias"), &[WIDTH], &[0.0]);
    }
    let header = serde_json::to_vec(&header).unwrap();

    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": 1, "max_position_embeddings": 32,
        "layer_norm_eps": 1e-12,
    });
    let vocab: Map<_, _> = (0..).zip(tokens).map(|(id, token)| (token.into(), json!(id))).collect();
    let tokenizer =
        json!({"normalizer": {"lowercase": true}, "model": {"type": "WordPiece", "vocab": vocab}});
    [
        ("config.json", config.to_string().into()),
        ("tokenizer.json", tokenizer.to_string().into()),
        ("model.safetensors", [&(header.len() as u64).to_le_bytes(), &header[..], &data].concat()),
    ]
}
