//! A request and its answer, as the routes see them.

use hyper::StatusCode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const UNSAFE_IN_A_STEP: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A browser's request that has been admitted.
pub struct Request {
    pub is_post: bool,
    /// The steps of the path, after the token.
    pub steps: Vec<String>,
    pub query: Fields,
    pub body: Fields,
}

/// The pairs of a query or of a form, in their order.
#[derive(Default)]
pub struct Fields(Vec<(String, String)>);

/// The answer to a request.
pub struct Reply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: String,
    pub location: Option<String>,
}

/// `text` as one step of a path, or as a value in a query.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, UNSAFE_IN_A_STEP).to_string()
}

pub fn steps(path: &str) -> Vec<String> {
    let steps = path.split('/').filter(|step| !step.is_empty());
    steps.map(|step| percent_decode_str(step).decode_utf8_lossy().into_owned()).collect()
}

impl Request {
    /// The fields of the form that sent it.
    pub fn sent(&self) -> &Fields {
        if self.is_post { &self.body } else { &self.query }
    }
}

impl Fields {
    pub fn parse(bytes: &[u8]) -> Self {
        Self(form_urlencoded::parse(bytes).into_owned().collect())
    }

    /// Each value of `name`, without the spaces around it.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.trim())
    }

    pub fn find<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    /// Empty if it is not there.
    pub fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.find(name).unwrap_or_default()
    }
}

impl Reply {
    pub fn new(status: StatusCode, content_type: &'static str, body: String) -> Self {
        Self { status, content_type, body, location: None }
    }

    pub fn plain(status: StatusCode, text: &str) -> Self {
        Self::new(status, "text/plain; charset=utf-8", format!("{text}\n"))
    }

    /// Sends the browser on after a change, so that a reload does not repeat it.
    pub fn redirect(location: String) -> Self {
        Self { location: Some(location), ..Self::plain(StatusCode::SEE_OTHER, "Done.") }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}
