use proptest::prelude::*;
use proptest::sample::Index;
use trajectory_format::{Error, Options, cascade, seal, unseal};

use crate::support::{outline, seeded, testdata};

#[test]
fn opens_a_file_that_another_implementation_sealed() {
    let conversation = cascade::open(testdata("tides.pb")).unwrap();
    assert_eq!((&*conversation.id, &*conversation.aliases), ("tides", &["run-7".to_owned()][..]));
    insta::assert_snapshot!(outline(&conversation), @r#"
    prompt text="Why does the tide table drift?"
    reply text="It rounds each step to whole minutes."
    "#);
}

#[test]
fn another_key_fails_authentication() {
    let options = Options::default().key([7; 32]);
    let mut sealed = seal(b"text", &options);
    assert!(matches!(unseal(&mut sealed, &Options::default()), Err(Error::Authentication)));
    assert_eq!(unseal(&mut sealed, &options).unwrap(), b"text");
}

#[test]
fn each_seal_has_its_own_nonce() {
    assert_ne!(seal(b"", &Options::default()), seal(b"", &Options::default()));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(cascade::MAX_FILE_BYTES + 1).unwrap();
    assert!(matches!(cascade::open(file.path()).unwrap_err().source, Error::TooLarge { .. }));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn round_trips(plaintext: Vec<u8>, key: [u8; 32]) {
        let options = Options::default().key(key);
        let mut sealed = seal(&plaintext, &options);
        prop_assert_eq!(unseal(&mut sealed, &options).unwrap(), plaintext);
    }

    #[test]
    fn a_cut_or_altered_file_fails_authentication(at: Index, bit in 0..8_u8) {
        let whole = std::fs::read(testdata("tides.pb")).unwrap();
        let mut altered = whole.clone();
        *at.get_mut(&mut altered) ^= 1_u8 << bit;
        for mut bytes in [whole[..at.index(whole.len())].to_vec(), altered] {
            let result = cascade::read(&mut bytes, "tides", &Options::default());
            prop_assert!(matches!(result, Err(Error::Authentication)));
        }
    }
}

#[test]
fn a_file_opens_with_its_key_and_an_error_keeps_its_path() {
    let (file, options) =
        (tempfile::NamedTempFile::new().unwrap(), Options::default().key([7; 32]));
    std::fs::write(&file, seal(b"\x12\x0a\x9a\x01\x07\x12\x05Hello", &options)).unwrap();
    assert_eq!(cascade::open_with(&file, &options).unwrap().heading(), "Hello");

    let error = Error::from(cascade::open(&file).unwrap_err());
    assert_eq!(error.to_string(), format!("cannot use {}", file.path().display()));
    let cause = std::error::Error::source(&error).unwrap().downcast_ref();
    assert!(matches!(cause, Some(Error::Authentication)));
}
