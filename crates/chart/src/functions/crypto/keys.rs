//! Private keys: made, read and written as PEM, and used to sign.

use bstr::ByteSlice;
use data_encoding::BASE64;
use p256::ecdsa::signature::Signer;
use rsa::BoxedUint;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use sha2::{Digest, Sha256};
use yasna::models::ObjectIdentifier;
use yasna::{ASN1Error, ASN1ErrorKind, ASN1Result, DERWriter, Tag};

use super::super::Dice;
use super::super::encodings::from_base64;
use super::SLOW_STEPS;
use crate::gotemplate::{Fault, Outcome, Value, budget};

const RSA: &[u64] = &[1, 2, 840, 113549, 1, 1, 1];
const RSA_WITH_SHA256: &[u64] = &[1, 2, 840, 113549, 1, 1, 11];
const ELLIPTIC_CURVE: &[u64] = &[1, 2, 840, 10045, 2, 1];
const P256: &[u64] = &[1, 2, 840, 10045, 3, 1, 7];
const ECDSA_WITH_SHA256: &[u64] = &[1, 2, 840, 10045, 4, 3, 2];
const ED25519: &[u64] = &[1, 3, 101, 112];

pub const RSA_LABEL: &str = "RSA PRIVATE KEY";
const ECDSA_LABEL: &str = "EC PRIVATE KEY";
const PKCS8_LABEL: &str = "PRIVATE KEY";

/// A private key.
pub enum Key {
    Rsa(Box<rsa::PrivateKey>),
    Ecdsa(p256::ecdsa::SigningKey),
    Ed25519(ed25519_compact::KeyPair),
}

/// `genPrivateKey`.
pub fn generate(dice: &mut Dice, args: &[Value]) -> Outcome {
    budget::spend(4 * SLOW_STEPS)?;
    let key = match args[0].as_bytes() {
        b"" | b"rsa" if dice.is_seeded() => return Ok(stand_in(dice, RSA_LABEL, &[])?.into()),
        b"" | b"rsa" => Key::rsa(dice, 4096)?,
        b"ecdsa" => Key::Ecdsa(p256::elliptic_curve::Generate::generate_from_rng(dice.generator()?)),
        b"ed25519" => Key::ed25519(&dice.bytes::<32>()?).ok_or("no key could be made")?,
        b"dsa" => return Err(Fault::inexact("a DSA key; use rsa, ecdsa or ed25519")),
        other => return Ok([b"Unknown type ", other].concat().into()),
    };
    Ok(key.to_pem().into())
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

pub fn write_id(writer: DERWriter, id: &[u64]) {
    writer.write_oid(&ObjectIdentifier::from_slice(id));
}

/// The encoded members of a sequence.
pub fn members(bytes: &[u8]) -> ASN1Result<Vec<Vec<u8>>> {
    yasna::parse_der(bytes, |reader| reader.collect_sequence_of(|member| member.read_der()))
}

fn unsupported() -> ASN1Error {
    ASN1Error::new(ASN1ErrorKind::Invalid)
}

impl Key {
    pub fn rsa(dice: &mut Dice, bits: usize) -> Result<Self, Fault> {
        Ok(Key::Rsa(Box::new(rsa::PrivateKey::new(dice.generator()?, bits).map_err(|error| error.to_string())?)))
    }

    fn ed25519(seed: &[u8]) -> Option<Self> {
        ed25519_compact::KeyPair::try_from_seed(ed25519_compact::Seed::from_slice(seed).ok()?).ok().map(Key::Ed25519)
    }

    pub fn from_pem(text: &[u8]) -> Result<Self, Fault> {
        let key = match from_pem(text).ok_or("the private key is not in PEM form")? {
            (RSA_LABEL, bytes) => Self::read_rsa(&bytes),
            (ECDSA_LABEL, bytes) => Self::read_ecdsa(&bytes),
            (PKCS8_LABEL, bytes) => Self::read_pkcs8(&bytes),
            _ => Err(unsupported()),
        };
        key.map_err(|_| "the private key is not a valid RSA, P-256 or Ed25519 key".into())
    }

    fn read_rsa(bytes: &[u8]) -> ASN1Result<Self> {
        let numbers =
            yasna::parse_der(bytes, |reader| reader.collect_sequence_of(|member| member.read_bigint_bytes()))?;
        let number = |index: usize| {
            let (digits, _) = numbers.get(index).ok_or_else(unsupported)?;
            Ok(BoxedUint::from_be_slice_vartime(digits.strip_prefix(&[0]).unwrap_or(digits)))
        };
        let key = rsa::PrivateKey::from_components(number(1)?, number(2)?, number(3)?, vec![number(4)?, number(5)?]);
        key.map(|key| Key::Rsa(Box::new(key))).map_err(|_| unsupported())
    }

    fn read_ecdsa(bytes: &[u8]) -> ASN1Result<Self> {
        let members = members(bytes)?;
        let secret = yasna::parse_der(members.get(1).ok_or_else(unsupported)?, |reader| reader.read_bytes())?;
        if let Some(curve @ [0xa0, ..]) = members.get(2).map(Vec::as_slice)
            && !curve.ends_with(&yasna::construct_der(|writer| write_id(writer, P256)))
        {
            return Err(unsupported());
        }
        p256::ecdsa::SigningKey::from_slice(&secret).map(Key::Ecdsa).map_err(|_| unsupported())
    }

    fn read_pkcs8(bytes: &[u8]) -> ASN1Result<Self> {
        let [_, algorithm, inner, ..] = &members(bytes)?[..] else { return Err(unsupported()) };
        let inner = yasna::parse_der(inner, |reader| reader.read_bytes())?;
        let is = |ids: &[&[u64]]| *algorithm == yasna::construct_der(|writer| write_algorithm(writer, ids));
        if is(&[RSA]) {
            Self::read_rsa(&inner)
        } else if is(&[ELLIPTIC_CURVE, P256]) {
            Self::read_ecdsa(&inner)
        } else if is(&[ED25519]) {
            Self::ed25519(&yasna::parse_der(&inner, |reader| reader.read_bytes())?).ok_or_else(unsupported)
        } else {
            Err(unsupported())
        }
    }

    pub fn to_pem(&self) -> String {
        let (label, bytes) = match self {
            Key::Rsa(key) => {
                let [p, q] = [0, 1].map(|index| key.primes()[index].as_ref());
                let coefficient = key.crt_coefficient();
                let known = [&BoxedUint::zero(), key.n().as_ref(), key.e(), key.d(), p, q];
                (RSA_LABEL, integers(known.into_iter().chain(key.dp()).chain(key.dq()).chain(&coefficient)))
            }
            Key::Ecdsa(key) => {
                let bytes = sequence(|members| {
                    members.next().write_u8(1);
                    members.next().write_bytes(&key.to_bytes());
                    members.next().write_tagged(Tag::context(0), |writer| write_id(writer, P256));
                    members.next().write_tagged(Tag::context(1), |writer| write_bits(writer, &self.public()));
                });
                (ECDSA_LABEL, bytes)
            }
            Key::Ed25519(pair) => {
                let bytes = sequence(|members| {
                    members.next().write_u8(0);
                    write_algorithm(members.next(), &[ED25519]);
                    members.next().write_bytes(&yasna::construct_der(|writer| writer.write_bytes(&*pair.sk.seed())));
                });
                (PKCS8_LABEL, bytes)
            }
        };
        to_pem(label, &bytes)
    }

    pub fn public(&self) -> Vec<u8> {
        match self {
            Key::Rsa(key) => integers([key.n().as_ref(), key.e()].into_iter()),
            Key::Ecdsa(key) => key.verifying_key().to_sec1_point(false).as_bytes().to_vec(),
            Key::Ed25519(pair) => pair.pk.to_vec(),
        }
    }

    pub fn write_public(&self, writer: DERWriter) {
        let algorithm: &[&[u64]] = match self {
            Key::Rsa(_) => &[RSA],
            Key::Ecdsa(_) => &[ELLIPTIC_CURVE, P256],
            Key::Ed25519(_) => &[ED25519],
        };
        writer.write_sequence(|members| {
            write_algorithm(members.next(), algorithm);
            write_bits(members.next(), &self.public());
        });
    }

    pub fn write_signature_algorithm(&self, writer: DERWriter) {
        let algorithm = match self {
            Key::Rsa(_) => RSA_WITH_SHA256,
            Key::Ecdsa(_) => ECDSA_WITH_SHA256,
            Key::Ed25519(_) => ED25519,
        };
        write_algorithm(writer, &[algorithm]);
    }

    pub fn sign(&self, dice: &mut Dice, message: &[u8]) -> Result<Vec<u8>, Fault> {
        match self {
            Key::Rsa(key) => {
                let signed =
                    key.sign_with_rng(dice.generator()?, rsa::Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message));
                signed.map_err(|error| error.to_string().into())
            }
            Key::Ecdsa(key) => {
                let signature: p256::ecdsa::Signature = key.sign(message);
                let halves: [_; 2] = signature.split_bytes().into();
                Ok(integers(halves.map(|half| BoxedUint::from_be_slice_vartime(&half)).iter()))
            }
            Key::Ed25519(pair) => Ok(pair.sk.sign(message, None).to_vec()),
        }
    }
}

pub fn sequence(write: impl FnOnce(&mut yasna::DERWriterSeq)) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_sequence(write))
}

pub fn write_bits(writer: DERWriter, bytes: &[u8]) {
    writer.write_bitvec_bytes(bytes, 8 * bytes.len());
}

fn integers<'a>(numbers: impl Iterator<Item = &'a BoxedUint>) -> Vec<u8> {
    sequence(|members| numbers.for_each(|number| members.next().write_bigint_bytes(&number.to_be_bytes(), true)))
}

/// An algorithm and its parameter, which for RSA is null.
fn write_algorithm(writer: DERWriter, ids: &[&[u64]]) {
    writer.write_sequence(|members| {
        ids.iter().for_each(|id| write_id(members.next(), id));
        if ids == [RSA] || ids == [RSA_WITH_SHA256] {
            members.next().write_null();
        }
    });
}
