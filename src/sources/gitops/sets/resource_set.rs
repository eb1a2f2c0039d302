//! The objects that a ResourceSet makes of its inline inputs, as the Flux Operator makes them.

use std::collections::HashSet;
use std::sync::LazyLock;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node};
use poolctl_planner::deployer::ResourceSet;
use poolctl_planner::k8s::Object;
use regex_lite::{Captures, Regex};

use super::locate;
use crate::sources::gitops::Document;

pub fn objects(set: &Document) -> Result<Vec<Node>> {
    let spec = set.spec();
    if spec.has("inputsFrom") || spec.has("steps") || !matches!(spec.at("inputStrategy.name").text(), "" | "Flatten") {
        return Err(Diagnostic::error("it has steps, or inputs that are not a plain list of its own").into());
    }
    let mut inputs = spec.get("inputs").items().to_vec();
    if inputs.is_empty() {
        inputs.push(Node::map());
    }
    // Each resource is a template as text, so what is put into it may be a number or a list.
    let mut templates: Vec<(String, &Node)> =
        spec.get("resources").items().iter().map(|resource| (yaml::to_file(resource), resource)).collect();
    templates
        .extend(spec.get("resourcesTemplate").as_str().map(|text| (text.to_owned(), spec.get("resourcesTemplate"))));
    let (mut objects, mut seen) = (Vec::new(), HashSet::new());
    for (text, written) in templates {
        for input in &inputs {
            let rendered = poolctl_chart::run_plain_template(
                &as_go_template(&text),
                &Node::from_entries([("inputs", input.clone())]),
            )?;
            if rendered.contains("<no value>") {
                return Err(Diagnostic::error("a template reads an input that is not set").into());
            }
            for mut document in yaml::load(&Source::new("a resource", rendered, SourceKind::Objects), &mut Vec::new())?
            {
                locate(&mut document.node, input, written);
                let object = Object::parsed(document.node, "");
                // Of two with one name the first counts.
                if !object.kind.is_empty()
                    && object.annotation(ResourceSet::RECONCILE) != Some("disabled")
                    && seen.insert(object.key_in(""))
                {
                    objects.push(object.data().clone());
                }
            }
        }
    }
    Ok(objects)
}

/// Its actions stand in `<<` and `>>`, and `inputs` is a function there.
fn as_go_template(text: &str) -> String {
    static ACTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<<(.*?)>>|\{\{").expect("it is valid"));
    static INPUTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(^|[^\w.$"])inputs\b"#).expect("it is valid"));
    let translate = |found: &Captures<'_>| match found.get(1) {
        Some(action) => format!("{{{{{}}}}}", INPUTS.replace_all(action.as_str(), "$1$$.inputs")),
        None => r#"{{"{{"}}"#.to_owned(),
    };
    ACTION.replace_all(text, translate).into_owned()
}
