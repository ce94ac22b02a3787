//! The envelope of Cascade's files: a nonce, AES-256-GCM ciphertext, and its tag.

use aes_gcm::aead::{Generate, Nonce};
use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};

use crate::{Error, Options};

const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

/// Seals `plaintext` as the editor does, under a new random nonce.
///
/// # Panics
///
/// If the system has no source of randomness, or `plaintext` is over 64 GiB.
pub fn seal(plaintext: &[u8], options: &Options) -> Vec<u8> {
    let nonce = Nonce::<Aes256Gcm>::generate();
    let mut sealed = Vec::with_capacity(NONCE_BYTES + plaintext.len() + TAG_BYTES);
    sealed.extend_from_slice(&nonce);
    sealed.extend_from_slice(plaintext);
    let tag = Aes256Gcm::new(&options.key.into())
        .encrypt_inout_detached(&nonce, &[], (&mut sealed[NONCE_BYTES..]).into())
        .expect("AES-GCM seals up to 64 GiB");
    sealed.extend_from_slice(&tag);
    sealed
}

/// Checks the tag, then decrypts in place and returns the plaintext.
///
/// # Errors
///
/// Only [`Error::Authentication`], which leaves `sealed` as it was.
pub fn unseal<'a>(sealed: &'a mut [u8], options: &Options) -> Result<&'a [u8], Error> {
    let (nonce, rest) =
        sealed.split_first_chunk_mut::<NONCE_BYTES>().ok_or(Error::Authentication)?;
    let (body, tag) = rest.split_last_chunk_mut::<TAG_BYTES>().ok_or(Error::Authentication)?;
    Aes256Gcm::new(&options.key.into())
        .decrypt_inout_detached(&(*nonce).into(), &[], (&mut *body).into(), &(*tag).into())
        .map_err(|_| Error::Authentication)?;
    Ok(body)
}
