//! Passwords, encryption, keys and certificates.

mod certificates;
mod keys;
mod passwords;

use certificates::{CertificateKind, generate};

use super::{Function, drawing, pure, slow};
use crate::gotemplate::Param::{self, Int, List};

const TEXT: Param = Param::String;
const AUTHORITY: Param = Param::Named("sprig.certificate");

pub const FUNCTIONS: &[Function] = &[
    slow("bcrypt", &[TEXT], |dice, args| Ok(passwords::bcrypt(dice, args[0].as_bytes())?.into())),
    slow("htpasswd", &[TEXT, TEXT], passwords::htpasswd),
    pure("derivePassword", &[Param::Uint32, TEXT, TEXT, TEXT, TEXT], passwords::derive),
    drawing("encryptAES", &[TEXT, TEXT], passwords::encrypt),
    pure("decryptAES", &[TEXT, TEXT], passwords::decrypt),
    slow("genPrivateKey", &[TEXT], keys::generate),
    slow("buildCustomCert", &[TEXT, TEXT], certificates::from_parts),
    slow("genCA", &[TEXT, Int], |dice, args| generate(dice, CertificateKind::Authority, args)),
    slow("genCAWithKey", &[TEXT, Int, TEXT], |dice, args| generate(dice, CertificateKind::Authority, args)),
    slow("genSelfSignedCert", &[TEXT, List, List, Int], |dice, args| generate(dice, CertificateKind::SelfSigned, args)),
    slow("genSelfSignedCertWithKey", &[TEXT, List, List, Int, TEXT], |dice, args| {
        generate(dice, CertificateKind::SelfSigned, args)
    }),
    slow("genSignedCert", &[TEXT, List, List, Int, AUTHORITY], |dice, args| {
        generate(dice, CertificateKind::Signed, args)
    }),
    slow("genSignedCertWithKey", &[TEXT, List, List, Int, AUTHORITY, TEXT], |dice, args| {
        generate(dice, CertificateKind::Signed, args)
    }),
];

/// The steps that a key or a slow hash counts as, so that a loop of them soon reaches the limit.
const SLOW_STEPS: usize = 250_000;
