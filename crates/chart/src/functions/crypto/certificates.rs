//! X.509 certificates, with the fields and extensions that Sprig gives them.

use std::net::IpAddr;

use sha2::{Digest, Sha256};
use yasna::models::TaggedDerValue;
use yasna::tags::{TAG_GENERALIZEDTIME, TAG_UTCTIME};
use yasna::{DERWriter, DERWriterSeq, Tag};

use super::super::encodings::from_base64;
use super::super::time::Time;
use super::super::{Dice, lists};
use super::SLOW_STEPS;
use super::keys::{self, Key, members, sequence, write_bits, write_id};
use crate::gotemplate::{Element, Fault, Field, Outcome, Type, Value, budget, format};

static CERTIFICATE: Type = Type::plain("sprig.certificate", Element::Other);

const LABEL: &str = "CERTIFICATE";
const COMMON_NAME: &[u64] = &[2, 5, 4, 3];
const SUBJECT_KEY_ID: &[u64] = &[2, 5, 29, 14];
const KEY_USAGE: &[u64] = &[2, 5, 29, 15];
const OTHER_NAMES: &[u64] = &[2, 5, 29, 17];
const BASIC_CONSTRAINTS: &[u64] = &[2, 5, 29, 19];
const AUTHORITY_KEY_ID: &[u64] = &[2, 5, 29, 35];
const EXTENDED_KEY_USAGE: &[u64] = &[2, 5, 29, 37];
const SERVER: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 3, 1];
const CLIENT: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 3, 2];

/// What a certificate is for, and so who signs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CertificateKind {
    Authority,
    SelfSigned,
    Signed,
}

/// What a new certificate says.
struct Request {
    role: CertificateKind,
    common_name: String,
    addresses: Vec<IpAddr>,
    host_names: Vec<String>,
    days: i64,
}

/// What a certificate takes from the one that signs it.
struct Issuer {
    name: Vec<u8>,
    public_key: Vec<u8>,
    key_id: Option<Vec<u8>>,
}

fn pair(certificate: impl Into<Value>, key: impl Into<Value>) -> Value {
    Value::structure(&CERTIFICATE, vec![Field::new("Cert", certificate), Field::new("Key", key)])
}

/// `buildCustomCert`. A seeded render may pass its stand-ins, which are not checked.
pub fn from_parts(dice: &mut Dice, args: &[Value]) -> Outcome {
    let (certificate, key) = (from_base64(args[0].as_bytes())?, from_base64(args[1].as_bytes())?);
    budget::spend(SLOW_STEPS / 10)?;
    if !dice.is_seeded() {
        Issuer::from_pem(&certificate)?;
        Key::from_pem(&key)?;
    }
    Ok(pair(certificate, key))
}

/// The arguments are a name, two lists unless it is an authority, days, and perhaps an authority and a key.
pub fn generate(dice: &mut Dice, role: CertificateKind, args: &[Value]) -> Outcome {
    budget::spend(SLOW_STEPS)?;
    let (request, rest) = Request::read(role, args)?;
    let (authority, given_key) =
        if role == CertificateKind::Signed { (rest.first(), rest.get(1)) } else { (None, rest.first()) };
    if dice.is_seeded() {
        let key = given_key.cloned().map_or_else(|| keys::stand_in(dice, keys::RSA_LABEL, &[]).map(Value::from), Ok)?;
        return Ok(pair(keys::stand_in(dice, LABEL, &format::print(args)?)?, key));
    }
    let key = match given_key {
        Some(text) => Key::from_pem(text.as_bytes())?,
        None => Key::rsa(dice, 2048)?,
    };
    let certificate = match authority {
        Some(authority) => {
            let issuer = Issuer::from_pem(authority.field("Cert").as_bytes())?;
            let signer = Key::from_pem(authority.field("Key").as_bytes())?;
            if issuer.public_key != yasna::construct_der(|writer| signer.write_public(writer)) {
                return Err("the authority's key does not belong to its certificate".into());
            }
            request.sign(dice, &key, Some(&issuer), &signer)?
        }
        None => request.sign(dice, &key, None, &key)?,
    };
    Ok(pair(keys::to_pem(LABEL, &certificate), key.to_pem()))
}

fn strings(list: &Value) -> Result<Vec<String>, Fault> {
    let text = |item: &Value| match item {
        Value::Str(text) if text.is_ascii() && text.len() <= 1024 => Ok(text.lossy().into_owned()),
        _ => Err("each address and name must be a short ASCII string".into()),
    };
    let list = lists::list(list)?;
    budget::spend(100 * list.len())?;
    list.items().iter().map(text).collect()
}

impl Request {
    /// Also returns the arguments after the days.
    fn read(role: CertificateKind, args: &[Value]) -> Result<(Self, &[Value]), Fault> {
        let common_name = str::from_utf8(args[0].as_bytes()).map_err(|_| "the name is not UTF-8")?.to_owned();
        let days_at = if role == CertificateKind::Authority { 1 } else { 3 };
        let mut request =
            Self { role, common_name, addresses: Vec::new(), host_names: Vec::new(), days: args[days_at].int() };
        if role != CertificateKind::Authority {
            for address in strings(&args[1])? {
                request
                    .addresses
                    .push(address.parse::<IpAddr>().map_err(|_| "an IP address is invalid")?.to_canonical());
            }
            request.host_names = strings(&args[2])?;
        }
        Ok((request, &args[days_at + 1..]))
    }

    fn sign(&self, dice: &mut Dice, key: &Key, issuer: Option<&Issuer>, signer: &Key) -> Result<Vec<u8>, Fault> {
        let serial: [u8; 16] = dice.bytes()?;
        let start = dice.now();
        let end = start.clone().plus(self.days.wrapping_mul(86_400_000_000_000).into());
        let validity = [time(&start)?, time(&end)?];
        let subject = self.subject();
        let body = sequence(|members| {
            // Version 3.
            members.next().write_tagged(Tag::context(0), |writer| writer.write_u8(2));
            members.next().write_bigint_bytes(&serial, true);
            signer.write_signature_algorithm(members.next());
            members.next().write_der(issuer.map_or(&subject, |issuer| &issuer.name));
            members.next().write_sequence(|times| validity.iter().for_each(|time| times.next().write_tagged_der(time)));
            members.next().write_der(&subject);
            key.write_public(members.next());
            members.next().write_tagged(Tag::context(3), |writer| {
                writer.write_sequence(|list| self.extensions(list, key, issuer))
            });
        });
        let signature = signer.sign(dice, &body)?;
        Ok(sequence(|members| {
            members.next().write_der(&body);
            signer.write_signature_algorithm(members.next());
            write_bits(members.next(), &signature);
        }))
    }

    fn subject(&self) -> Vec<u8> {
        let name = &self.common_name;
        let attribute = sequence(|members| {
            write_id(members.next(), COMMON_NAME);
            if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" '()+,-./:=?".contains(&byte)) {
                members.next().write_printable_string(name);
            } else {
                members.next().write_utf8_string(name);
            }
        });
        sequence(|members| {
            if !name.is_empty() {
                members.next().write_set(|set| set.next().write_der(&attribute));
            }
        })
    }

    fn extensions(&self, list: &mut DERWriterSeq, key: &Key, issuer: Option<&Issuer>) {
        let mut add = |id: &[u64], is_critical: bool, contents: Vec<u8>| {
            list.next().write_sequence(|members| {
                write_id(members.next(), id);
                if is_critical {
                    members.next().write_bool(true);
                }
                members.next().write_bytes(&contents);
            });
        };
        let is_authority = self.role == CertificateKind::Authority;
        // Signatures and key encipherment, and for an authority certificates too.
        let (usage, bits) = if is_authority { (0b1010_0100, 6) } else { (0b1010_0000, 3) };
        add(KEY_USAGE, true, yasna::construct_der(|writer| writer.write_bitvec_bytes(&[usage], bits)));
        add(
            EXTENDED_KEY_USAGE,
            false,
            sequence(|uses| [SERVER, CLIENT].iter().for_each(|id| write_id(uses.next(), id))),
        );
        if is_authority {
            add(BASIC_CONSTRAINTS, true, sequence(|members| members.next().write_bool(true)));
            add(
                SUBJECT_KEY_ID,
                false,
                yasna::construct_der(|writer| writer.write_bytes(&Sha256::digest(key.public())[..20])),
            );
        } else {
            add(BASIC_CONSTRAINTS, true, sequence(|_| ()));
        }
        if let Some(id) = issuer.and_then(|issuer| issuer.key_id.as_ref()) {
            add(AUTHORITY_KEY_ID, false, sequence(|members| write_tagged(members.next(), 0, id)));
        }
        if !self.host_names.is_empty() || !self.addresses.is_empty() {
            add(OTHER_NAMES, self.common_name.is_empty(), sequence(|names| self.other_names(names)));
        }
    }

    fn other_names(&self, names: &mut DERWriterSeq) {
        for name in &self.host_names {
            write_tagged(names.next(), 2, name.as_bytes());
        }
        for address in &self.addresses {
            match address {
                IpAddr::V4(address) => write_tagged(names.next(), 7, &address.octets()),
                IpAddr::V6(address) => write_tagged(names.next(), 7, &address.octets()),
            }
        }
    }
}

fn write_tagged(writer: DERWriter, tag: u64, bytes: &[u8]) {
    writer.write_tagged_implicit(Tag::context(tag), |writer| writer.write_bytes(bytes));
}

/// Years from 1950 to 2049 are written with two digits.
fn time(time: &Time) -> Result<TaggedDerValue, Fault> {
    let text = time.format(b"20060102150405Z")?;
    Ok(if (b"1950".as_slice()..b"2050").contains(&&text[..4]) {
        TaggedDerValue::from_tag_and_bytes(TAG_UTCTIME, text[2..].to_vec())
    } else {
        TaggedDerValue::from_tag_and_bytes(TAG_GENERALIZEDTIME, text)
    })
}

impl Issuer {
    fn from_pem(text: &[u8]) -> Result<Self, Fault> {
        keys::from_pem(text)
            .and_then(|(_, bytes)| Self::read(&bytes))
            .ok_or_else(|| "the certificate cannot be read".into())
    }

    fn read(certificate: &[u8]) -> Option<Self> {
        let body = members(members(certificate).ok()?.first()?).ok()?;
        // A certificate of version 1 does not state its version.
        let fields = &body[usize::from(body.first()?.starts_with(&[0xa0]))..];
        let [_serial, _algorithm, _issuer, _validity, name, public_key, optional @ ..] = fields else { return None };
        Some(Self {
            name: name.clone(),
            public_key: public_key.clone(),
            key_id: optional.last().and_then(|last| key_id(last)),
        })
    }
}

fn key_id(extensions: &[u8]) -> Option<Vec<u8>> {
    let list =
        yasna::parse_der(extensions, |reader| reader.read_tagged(Tag::context(3), |reader| reader.read_der())).ok()?;
    let wanted = yasna::construct_der(|writer| write_id(writer, SUBJECT_KEY_ID));
    let found = members(&list)
        .ok()?
        .iter()
        .filter_map(|extension| members(extension).ok())
        .find(|parts| parts.first() == Some(&wanted))?;
    let unwrap = |bytes: &[u8]| yasna::parse_der(bytes, |reader| reader.read_bytes()).ok();
    unwrap(&unwrap(found.last()?)?)
}
