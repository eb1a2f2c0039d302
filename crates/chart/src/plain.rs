//! One Go template with Sprig's functions, as programs other than Helm run it.

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::Node;

use crate::Query;
use crate::gotemplate::{CallSite, Chance, Host, Numbers, ParsedFile, Render, Templates, Value};

const NAME: &str = "template";

/// Notes whether the template asks for anything but its data.
#[derive(Default)]
struct Hermetic {
    has_drawn: bool,
}

impl Host for Hermetic {
    fn lookup(&mut self, _: &Query, _: &CallSite) -> std::result::Result<Value, String> {
        Err("there is no cluster to look in".to_owned())
    }

    fn chance(&mut self, _: &'static str, _: &CallSite) {
        self.has_drawn = true;
    }
}

/// The output of `text` for `data`, as if read from JSON. It fails where the template asks for chance or the clock.
pub fn run_plain_template(text: &str, data: &Node) -> Result<String> {
    let file = ParsedFile::parse(Source::new(NAME, text, SourceKind::Values))?;
    let templates = Templates::new([(NAME.to_owned(), Arc::new(file))]);
    let mut host = Hermetic::default();
    let mut render = Render::new(&templates, &mut host, Chance::Seeded { seed: 0, instant: 0 });
    render.has_go_defaults = true;
    let out = render.run(NAME, Value::from_node(data, Numbers::Float))?;
    drop(render);
    if host.has_drawn {
        return Err(Diagnostic::error("the template gives another result each time").into());
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}
