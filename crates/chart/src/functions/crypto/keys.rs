//! Private keys: made, read and written as PEM, and used to sign.

use bstr::ByteSlice;
use data_encoding::BASE64;
use p256::ecdsa::signature::{Keypair, Signer};
use p256::pkcs8::DecodePrivateKey;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey};
use sha2::{Digest, Sha256};
use x509_cert::der::oid::db::{rfc5912, rfc8410};
use x509_cert::der::{Any, Document};
use x509_cert::spki::{self, AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier, EncodePublicKey};

use super::super::Dice;
use super::super::encodings::from_base64;
use super::SLOW_STEPS;
use crate::gotemplate::{Fault, Outcome, Value, budget};

pub const RSA_LABEL: &str = "RSA PRIVATE KEY";
const ECDSA_LABEL: &str = "EC PRIVATE KEY";
const PKCS8_LABEL: &str = "PRIVATE KEY";

/// A private key.
pub enum Key {
    Rsa(Box<rsa::PrivateKey>),
    Ecdsa(p256::ecdsa::SigningKey),
    Ed25519(ed25519_compact::KeyPair),
}

/// The public half of a key, as a certificate holds it.
#[derive(Clone)]
pub struct PublicKey(spki::Result<Document>);

/// `genPrivateKey`.
pub fn generate(dice: &mut Dice, args: &[Value]) -> Outcome {
    budget::spend(4 * SLOW_STEPS)?;
    let key = match args[0].as_bytes() {
        b"" | b"rsa" if dice.is_seeded() => return Ok(stand_in(dice, RSA_LABEL, &[])?.into()),
        b"" | b"rsa" => Key::rsa(dice, 4096)?,
        b"ecdsa" => Key::Ecdsa(p256::elliptic_curve::Generate::generate_from_rng(dice.generator()?)),
        b"ed25519" => {
            Key::Ed25519(ed25519_compact::KeyPair::try_from_seed(dice.bytes::<32>()?.into()).map_err(failure)?)
        }
        b"dsa" => return Err(Fault::inexact("a DSA key; use rsa, ecdsa or ed25519")),
        other => return Ok([b"Unknown type ", other].concat().into()),
    };
    Ok(key.to_pem()?.into())
}

/// What a seeded render has in place of a key or certificate. It differs if `made_from` does.
pub fn stand_in(dice: &mut Dice, label: &str, made_from: &[u8]) -> Result<String, Fault> {
    Ok(to_pem(label, &Sha256::new_with_prefix(dice.bytes::<32>()?).chain_update(made_from).finalize()))
}

pub fn to_pem(label: &str, bytes: &[u8]) -> String {
    let lines: String = bytes.chunks(48).map(|line| BASE64.encode(line) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

/// The label and contents of the first block.
pub fn from_pem(text: &[u8]) -> Option<(&str, Vec<u8>)> {
    let (label, rest) = text.split_once_str("-----BEGIN ")?.1.split_once_str("-----")?;
    let mut body = rest.split_once_str("-----END ")?.0.to_vec();
    body.retain(|byte| !byte.is_ascii_whitespace());
    Some((label.to_str().ok()?, from_base64(&body).ok()?))
}

pub fn failure(error: impl std::fmt::Display) -> Fault {
    error.to_string().into()
}

impl Key {
    pub fn rsa(dice: &mut Dice, bits: usize) -> Result<Self, Fault> {
        Ok(Key::Rsa(Box::new(rsa::PrivateKey::new(dice.generator()?, bits).map_err(failure)?)))
    }

    pub fn from_pem(text: &[u8]) -> Result<Self, Fault> {
        let (label, bytes) = from_pem(text).ok_or("the private key is not in PEM form")?;
        let rsa = |key| Key::Rsa(Box::new(key));
        let key = match label {
            RSA_LABEL => rsa::PrivateKey::from_pkcs1_der(&bytes).ok().map(rsa),
            ECDSA_LABEL => p256::SecretKey::from_sec1_der(&bytes).ok().map(|key| Key::Ecdsa(key.into())),
            PKCS8_LABEL => (rsa::PrivateKey::from_pkcs8_der(&bytes).ok().map(rsa))
                .or_else(|| p256::ecdsa::SigningKey::from_pkcs8_der(&bytes).ok().map(Key::Ecdsa))
                .or_else(|| ed25519_compact::KeyPair::from_der(&bytes).ok().map(Key::Ed25519)),
            _ => None,
        };
        key.ok_or_else(|| "the private key is not a valid RSA, P-256 or Ed25519 key".into())
    }

    pub fn to_pem(&self) -> Result<String, Fault> {
        Ok(match self {
            Key::Rsa(key) => to_pem(RSA_LABEL, key.to_pkcs1_der().map_err(failure)?.as_bytes()),
            Key::Ecdsa(key) => to_pem(ECDSA_LABEL, &p256::SecretKey::from(key).to_sec1_der().map_err(failure)?),
            Key::Ed25519(pair) => to_pem(PKCS8_LABEL, &pair.sk.to_der()),
        })
    }

    pub fn sign(&self, dice: &mut Dice, message: &[u8]) -> Result<Vec<u8>, Fault> {
        match self {
            Key::Rsa(key) => {
                let padding = rsa::Pkcs1v15Sign::new::<Sha256>();
                key.sign_with_rng(dice.generator()?, padding, &Sha256::digest(message)).map_err(failure)
            }
            Key::Ecdsa(key) => {
                let signature: p256::ecdsa::DerSignature = key.sign(message);
                Ok(signature.as_bytes().to_vec())
            }
            Key::Ed25519(pair) => Ok(pair.sk.sign(message, None).to_vec()),
        }
    }
}

impl Keypair for Key {
    type VerifyingKey = PublicKey;

    fn verifying_key(&self) -> PublicKey {
        PublicKey(match self {
            Key::Rsa(key) => key.to_public_key().to_public_key_der(),
            Key::Ecdsa(key) => p256::PublicKey::from(key.verifying_key()).to_public_key_der(),
            Key::Ed25519(pair) => Document::try_from(pair.pk.to_der()).map_err(Into::into),
        })
    }
}

impl EncodePublicKey for PublicKey {
    fn to_public_key_der(&self) -> spki::Result<Document> {
        self.0.clone()
    }
}

impl DynSignatureAlgorithmIdentifier for Key {
    fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
        let (oid, parameters) = match self {
            Key::Rsa(_) => (rfc5912::SHA_256_WITH_RSA_ENCRYPTION, Some(Any::null())),
            Key::Ecdsa(_) => (rfc5912::ECDSA_WITH_SHA_256, None),
            Key::Ed25519(_) => (rfc8410::ID_ED_25519, None),
        };
        Ok(AlgorithmIdentifierOwned { oid, parameters })
    }
}
