//! X.509 certificates, with the fields and extensions that Sprig gives them.

use std::net::IpAddr;

use p256::ecdsa::signature::Keypair;
use sha2::{Digest, Sha256};
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::builder::profile::BuilderProfile;
use x509_cert::builder::{self, Builder, CertificateBuilder};
use x509_cert::der::asn1::{BitString, Ia5String, OctetString, PrintableStringRef};
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{self, Any, Decode, Encode, Tag};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{self, KeyUsages};
use x509_cert::ext::{Extension, ToExtension};
use x509_cert::name::{Name, RdnSequence};
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::{SubjectPublicKeyInfoOwned, SubjectPublicKeyInfoRef};
use x509_cert::time::Validity;
use x509_cert::{Certificate, TbsCertificate};

use super::super::encodings::from_base64;
use super::super::time::Time;
use super::super::{Dice, lists};
use super::SLOW_STEPS;
use super::keys::{self, Key, failure};
use crate::gotemplate::{Element, Fault, Field, Outcome, Type, Value, budget, format};

static CERTIFICATE: Type = Type::plain("sprig.certificate", Element::Other);

const LABEL: &str = "CERTIFICATE";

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
    subject: Name,
    other_names: Vec<GeneralName>,
    days: i64,
    /// The certificate that signs it, unless it signs itself.
    issuer: Option<Certificate>,
}

fn pair(certificate: impl Into<Value>, key: impl Into<Value>) -> Value {
    Value::structure(&CERTIFICATE, vec![Field::new("Cert", certificate), Field::new("Key", key)])
}

/// `buildCustomCert`. A seeded render may pass its stand-ins, which are not checked.
pub fn from_parts(dice: &mut Dice, args: &[Value]) -> Outcome {
    let (certificate, key) = (from_base64(args[0].as_bytes())?, from_base64(args[1].as_bytes())?);
    budget::spend(SLOW_STEPS / 10)?;
    if !dice.is_seeded() {
        read_certificate(&certificate)?;
        Key::from_pem(&key)?;
    }
    Ok(pair(certificate, key))
}

/// The arguments are a name, two lists unless it is an authority, days, and perhaps an authority and a key.
pub fn generate(dice: &mut Dice, role: CertificateKind, args: &[Value]) -> Outcome {
    budget::spend(SLOW_STEPS)?;
    let (mut request, rest) = Request::read(role, args)?;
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
            let issuer = read_certificate(authority.field("Cert").as_bytes())?;
            let signer = Key::from_pem(authority.field("Key").as_bytes())?;
            if *issuer.tbs_certificate().subject_public_key_info() != public_half(&signer)? {
                return Err("the authority's key does not belong to its certificate".into());
            }
            request.issuer = Some(issuer);
            request.sign(dice, &key, &signer)?
        }
        None => request.sign(dice, &key, &key)?,
    };
    Ok(pair(keys::to_pem(LABEL, &certificate), key.to_pem()?))
}

fn read_certificate(text: &[u8]) -> Result<Certificate, Fault> {
    let certificate = keys::from_pem(text).and_then(|(_, bytes)| Certificate::from_der(&bytes).ok());
    certificate.ok_or_else(|| "the certificate cannot be read".into())
}

fn public_half(key: &Key) -> Result<SubjectPublicKeyInfoOwned, Fault> {
    SubjectPublicKeyInfoOwned::from_key(&key.verifying_key()).map_err(failure)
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
        let common_name = str::from_utf8(args[0].as_bytes()).map_err(|_| "the name is not UTF-8")?;
        let mut other_names = Vec::new();
        let mut days_at = 1;
        if role != CertificateKind::Authority {
            days_at = 3;
            for name in strings(&args[2])? {
                other_names.push(GeneralName::DnsName(Ia5String::new(&name).map_err(failure)?));
            }
            for address in strings(&args[1])? {
                let address: IpAddr = address.parse().map_err(|_| "an IP address is invalid")?;
                other_names.push(address.to_canonical().into());
            }
        }
        let subject = subject(common_name).map_err(failure)?;
        Ok((Self { role, subject, other_names, days: args[days_at].int(), issuer: None }, &args[days_at + 1..]))
    }

    fn sign(self, dice: &mut Dice, key: &Key, signer: &Key) -> Result<Vec<u8>, Fault> {
        let serial = SerialNumber::new(&dice.bytes::<16>()?).map_err(failure)?;
        let start = dice.now();
        let end = start.clone().plus(self.days.wrapping_mul(86_400_000_000_000).into());
        let validity = Validity::new(time(&start)?, time(&end)?);
        let mut builder = CertificateBuilder::new(self, serial, validity, public_half(key)?).map_err(failure)?;
        let signature = signer.sign(dice, &builder.finalize(signer).map_err(failure)?)?;
        let signature = BitString::from_bytes(&signature).map_err(failure)?;
        builder.assemble(signature, signer).map_err(failure)?.to_der().map_err(failure)
    }
}

impl BuilderProfile for Request {
    fn get_subject(&self) -> Name {
        self.subject.clone()
    }

    fn get_issuer(&self, subject: &Name) -> Name {
        self.issuer.as_ref().map_or(subject, |issuer| issuer.tbs_certificate().subject()).clone()
    }

    /// In Go's order.
    fn build_extensions(
        &self,
        key: SubjectPublicKeyInfoRef<'_>,
        _: SubjectPublicKeyInfoRef<'_>,
        _: &TbsCertificate,
    ) -> builder::Result<Vec<Extension>> {
        let (subject, ca) = (&self.subject, self.role == CertificateKind::Authority);
        let mut usage = KeyUsages::DigitalSignature | KeyUsages::KeyEncipherment;
        if ca {
            usage |= KeyUsages::KeyCertSign;
        }
        let purposes = vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH];
        let mut extensions = vec![
            pkix::KeyUsage(usage).to_extension(subject, &[])?,
            pkix::ExtendedKeyUsage(purposes).to_extension(subject, &[])?,
            (true, &pkix::BasicConstraints { ca, path_len_constraint: None }).to_extension(subject, &[])?,
        ];
        if ca {
            let id = OctetString::new(&Sha256::digest(key.subject_public_key.raw_bytes())[..20])?;
            extensions.push(pkix::SubjectKeyIdentifier(id).to_extension(subject, &[])?);
        }
        if let Some(issuer) = &self.issuer
            && let Some((_, pkix::SubjectKeyIdentifier(id))) = issuer.tbs_certificate().get_extension()?
        {
            let id = pkix::AuthorityKeyIdentifier { key_identifier: Some(id), ..Default::default() };
            extensions.push(id.to_extension(subject, &[])?);
        }
        if !self.other_names.is_empty() {
            extensions.push(pkix::SubjectAltName(self.other_names.clone()).to_extension(subject, &[])?);
        }
        Ok(extensions)
    }
}

/// Go writes a name as a printable string where it can.
fn subject(common_name: &str) -> der::Result<Name> {
    let mut parts = RdnSequence::default();
    if !common_name.is_empty() {
        let tag = if PrintableStringRef::new(common_name).is_ok() { Tag::PrintableString } else { Tag::Utf8String };
        let value = Any::new(tag, common_name.as_bytes())?;
        parts.push(vec![AttributeTypeAndValue { oid: rfc4519::COMMON_NAME, value }].try_into()?);
    }
    Ok(Name::hazmat_from_rdn_sequence(parts))
}

fn time(time: &Time) -> Result<x509_cert::time::Time, Fault> {
    String::from_utf8_lossy(&time.format(b"2006-01-02T15:04:05Z")?).parse().map_err(failure)
}
