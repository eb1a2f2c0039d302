//! The pages' templates and assets, which are part of the binary. Every value is escaped as HTML.

use hyper::StatusCode;
use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Value};
use poolctl_base::text;
use poolctl_planner::k8s::quantity;

use super::form;
use super::http::{self, Reply};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/web/templates");

/// The pages' HTML templates.
pub struct Templates(Environment<'static>);

pub fn asset(name: &str) -> Option<Reply> {
    let (content_type, text) = match name {
        "style.css" => ("text/css; charset=utf-8", include_str!("assets/style.css")),
        "page.js" => ("text/javascript; charset=utf-8", include_str!("assets/page.js")),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return None,
    };
    Some(Reply::new(StatusCode::OK, content_type, text.to_owned()))
}

impl Templates {
    /// `root` is how every path starts.
    pub fn new(root: String, is_read_only: bool) -> Self {
        let mut env = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        env.set_syntax(syntax.expect("the delimiters are the default ones"));
        env.set_auto_escape_callback(|_| AutoEscape::Html);
        env.set_loader(|name| Ok(TEMPLATES.get_file(name).and_then(|file| file.contents_utf8()).map(str::to_owned)));
        // The root is a slash and hex digits.
        env.add_global("root", Value::from_safe_string(root));
        env.add_global("read_only", is_read_only);
        env.add_filter("step", |text: &str| http::encode(text));
        env.add_filter("title_of", form::title_of);
        env.add_filter("capital", form::capital);
        env.add_filter("bytes", |bytes: u64| quantity::bytes_text(bytes as f64));
        env.add_filter("counted", |number: usize, noun: &str| text::count(number, noun));
        env.add_function("percent", |part: u64, whole: u64| {
            format!("{:.2}%", (part as f64 / whole.max(1) as f64).min(1.0) * 100.0)
        });
        Self(env)
    }

    pub fn render(&self, name: &str, context: Value) -> Reply {
        match self.0.get_template(name).and_then(|template| template.render(context)) {
            Ok(page) => Reply::new(StatusCode::OK, "text/html; charset=utf-8", page),
            Err(error) => Reply::plain(StatusCode::INTERNAL_SERVER_ERROR, &format!("This page has a fault: {error:#}")),
        }
    }
}
