//! The models that eddy can download.

use serde::Serialize;

/// A sentence model on the Hugging Face hub, pinned to its files' hashes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct HubModel<'a> {
    /// What `eddy model get` calls it.
    pub name: &'a str,
    /// Its repository on the hub.
    pub repository: &'a str,
    /// What it understands.
    pub languages: &'a str,
    /// The commit of that repository.
    pub revision: &'a str,
    /// What is downloaded.
    #[serde(skip)]
    pub files: &'a [HubFile<'a>],
}

/// One file of a [`HubModel`].
#[derive(Clone, Copy, Debug)]
pub struct HubFile<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its size.
    pub bytes: u64,
    /// Its SHA-256, in lower-case hexadecimal.
    pub sha256: &'a str,
}

/// The first is the default. Both are under the Apache 2.0 licence.
pub const HUB_MODELS: [HubModel<'static>; 2] = [
    HubModel {
        name: "english",
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        languages: "English",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: &[
            HubFile {
                name: "config.json",
                bytes: 612,
                sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            },
            HubFile {
                name: "tokenizer.json",
                bytes: 466_247,
                sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            },
            HubFile {
                name: "model.safetensors",
                bytes: 90_868_376,
                sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            },
        ],
    },
    HubModel {
        name: "multilingual",
        repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        languages: "50 languages, with Chinese and Japanese",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        files: &[
            HubFile {
                name: "config.json",
                bytes: 645,
                sha256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
            },
            HubFile {
                name: "tokenizer.json",
                bytes: 9_081_518,
                sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            },
            HubFile {
                name: "model.safetensors",
                bytes: 470_641_600,
                sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            },
        ],
    },
];

impl HubModel<'_> {
    /// One of [`HUB_MODELS`], by its name or by its repository's, with or without the owner.
    pub fn named(name: &str) -> Option<HubModel<'static>> {
        HUB_MODELS.into_iter().find(|model| {
            let short = model.repository.rsplit('/').next().unwrap_or_default();
            [model.name, model.repository, short].iter().any(|own| own.eq_ignore_ascii_case(name))
        })
    }

    /// The size of the download.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}
