//! Hashed, derived and encrypted passwords.

use aes::Aes256;
use aes::cipher::block_padding::{NoPadding, Pkcs7};
use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};

use super::super::Dice;
use super::super::encodings::from_base64;
use super::SLOW_STEPS;
use crate::gotemplate::{Fault, Outcome, Value, budget};

pub fn bcrypt(dice: &mut Dice, password: &[u8]) -> Result<String, Fault> {
    if password.len() > 72 {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".to_owned());
    }
    budget::spend(SLOW_STEPS)?;
    let cost = if dice.is_seeded() { 4 } else { 10 };
    let hash = bcrypt::hash_with_salt(password, cost, dice.bytes()?).map_err(|error| error.to_string())?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA))
}

pub fn htpasswd(dice: &mut Dice, args: &[Value]) -> Outcome {
    let user = args[0].as_bytes();
    if user.contains(&b':') {
        return Ok([b"invalid username: ", user].concat().into());
    }
    Ok([user, b":", bcrypt(dice, args[1].as_bytes())?.as_bytes()].concat().into())
}

/// The Master Password algorithm. The arguments are a counter, a kind of password, the master, a user and a site.
pub fn derive(args: &[Value]) -> Outcome {
    let Some(shapes) = shapes(args[1].as_bytes()) else {
        return Ok([b"cannot find password template ", args[1].as_bytes()].concat().into());
    };
    // It draws nothing, so it has no quick stand-in.
    budget::spend(12 * SLOW_STEPS)?;
    let scoped =
        |name: &[u8]| [b"com.lyndir.masterpassword".as_slice(), &(name.len() as u32).to_be_bytes(), name].concat();
    let mut key = [0; 64];
    let cost = scrypt::Params::new(15, 8, 2).map_err(|error| error.to_string())?;
    scrypt::scrypt(args[2].as_bytes(), &scoped(args[3].as_bytes()), &cost, &mut key)
        .map_err(|error| error.to_string())?;
    let mac = Hmac::<sha2::Sha256>::new(&key.into()).chain_update(scoped(args[4].as_bytes()));
    let seed = mac.chain_update((args[0].int() as u32).to_be_bytes()).finalize().into_bytes();
    let shapes: Vec<&str> = shapes.split(' ').collect();
    let classes = shapes[usize::from(seed[0]) % shapes.len()].bytes().map(characters);
    Ok(classes.zip(&seed[1..]).map(|(class, &byte)| class[usize::from(byte) % class.len()]).collect::<Vec<u8>>().into())
}

/// The shapes that a kind of password can take. Each letter is a class of characters.
fn shapes(kind: &[u8]) -> Option<&'static str> {
    Some(match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv \
             CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv \
             CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn characters(class: u8) -> &'static [u8] {
    match class {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'v' => b"aeiou",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}

/// The password itself, cut or filled with zeros.
fn aes_key(password: &Value) -> [u8; 32] {
    std::array::from_fn(|index| password.as_bytes().get(index).copied().unwrap_or(0))
}

pub fn encrypt(dice: &mut Dice, args: &[Value]) -> Outcome {
    if args[1].as_bytes().is_empty() {
        return Ok("".into());
    }
    let vector: [u8; 16] = dice.bytes()?;
    let cipher = cbc::Encryptor::<Aes256>::new(&aes_key(&args[0]).into(), &vector.into());
    let encrypted = cipher.encrypt_padded_vec::<Pkcs7>(args[1].as_bytes());
    Ok(BASE64.encode(&[vector.as_slice(), &encrypted].concat()).into())
}

/// Sprig takes the last byte for the length of the padding, and checks no more than that.
pub fn decrypt(args: &[Value]) -> Outcome {
    if args[1].as_bytes().is_empty() {
        return Ok("".into());
    }
    let decrypted = |bytes: &[u8]| {
        let (vector, encrypted) = bytes.split_first_chunk::<16>()?;
        let cipher = cbc::Decryptor::<Aes256>::new(&aes_key(&args[0]).into(), vector.into());
        let mut plain = cipher.decrypt_padded_vec::<NoPadding>(encrypted).ok()?;
        plain.truncate(plain.len().checked_sub(usize::from(*plain.last()?))?);
        Some(plain)
    };
    Ok(decrypted(&from_base64(args[1].as_bytes())?).ok_or("the text cannot be decrypted with this password")?.into())
}
