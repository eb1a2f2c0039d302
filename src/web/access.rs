//! Who may use the page: only a request to this very address, with the token, from the page itself.
//!
//! The token is the first step of every path. A cookie would be sent to every other port of this machine too.

use hyper::StatusCode;
use hyper::http::request::Parts;
use poolctl_base::diagnostic::{Diagnostic, Result};
use sha2::{Digest, Sha256};

use super::http::Reply;

/// The port and the token that a request must name.
pub struct Access {
    port: u16,
    token: String,
}

impl Access {
    pub fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| Diagnostic::error(format!("cannot draw a token: {error}")))?;
        Ok(Self { port, token: poolctl_base::encoding::hex(&bytes) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}{}/", self.port, self.root())
    }

    /// How every path starts.
    pub fn root(&self) -> String {
        format!("/{}", self.token)
    }

    /// The path after the token, or a refusal that tells nothing about what is served.
    pub fn admit<'a>(&self, request: &'a Parts) -> std::result::Result<&'a str, Reply> {
        let refuse = |why: &str| Err(Reply::plain(StatusCode::FORBIDDEN, why));
        let values =
            |name: &'static str| request.headers.get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
        // A site whose name has been made to lead here would pass for the page's own origin.
        let host = match values("host").collect::<Vec<_>>()[..] {
            [host] if self.is_own(host) && request.uri.authority().is_none_or(|named| named == host) => host,
            _ => return refuse("This page answers only to the address that poolctl printed."),
        };
        let is_foreign = values("origin").any(|origin| origin.strip_prefix("http://") != Some(host))
            || values("sec-fetch-site").any(|site| !["same-origin", "none"].contains(&site));
        if is_foreign {
            return refuse(
                "This request came from another site. Paste the address that poolctl printed into the address bar.",
            );
        }
        let path = request.uri.path().trim_start_matches('/');
        let (token, rest) = path.split_once('/').unwrap_or((path, ""));
        // Digests are compared, so that the time it takes says nothing about the token.
        if Sha256::digest(token) != Sha256::digest(&self.token) {
            return refuse("Open the whole address that poolctl printed. It has a token, which is new at each start.");
        }
        Ok(rest)
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string()
    }
}
