//! The Go templates in a ClusterClass's patches. The plainest are worked out; of any other, only what it reads.

use poolctl_base::yaml::{Node, go};

/// The value of a variable such as `image.name` or `zones[0]`.
pub fn variable(name: &str, variables: &Node) -> Node {
    let mut value = variables;
    for step in name.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        value = step.parse::<usize>().ok().and_then(|index| value.items().get(index)).unwrap_or(value.get(step));
    }
    // A built-in variable that is not kept is a name, and is the same on both sides.
    if value.is_null() && name.starts_with("builtin.") { name.into() } else { value.clone() }
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.'
}

/// `image.name` of `.image.name`, if that is all that `text` is.
fn field(text: &str) -> Option<&str> {
    text.strip_prefix('.').filter(|name| !name.is_empty() && name.chars().all(is_name_part))
}

/// The text of a template whose actions only print variables.
pub fn fill(template: &str, variables: &Node) -> Option<String> {
    let mut pieces = template.split("{{");
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (action, rest) = piece.split_once("}}")?;
        text.push_str(&go::print(&variable(field(action.trim())?, variables)));
        text.push_str(rest);
    }
    Some(text)
}

/// Whether an `enabledIf` holds, if it is `{{ .x }}`, `{{ if .x }}true{{ end }}` or either with `eq` or `ne`.
pub fn is_true(condition: &str, variables: &Node) -> Option<bool> {
    let (action, rest) = condition.trim().strip_prefix("{{")?.split_once("}}")?;
    let rest: String = rest.split_whitespace().collect();
    let words: Vec<&str> = action.split_whitespace().collect();
    let value = |words: &[&str]| match *words {
        [name] => Some(variable(field(name)?, variables)),
        [test @ ("eq" | "ne"), name, literal] => {
            let literal = literal.strip_prefix('"')?.strip_suffix('"').filter(|text| !text.contains(['"', '\\']))?;
            Some(((variable(field(name)?, variables).as_str()? == literal) == (test == "eq")).into())
        }
        _ => None,
    };
    match (words.split_first()?, rest.as_str()) {
        ((&"if", test), "true{{end}}" | "true{{else}}false{{end}}") => {
            let value = value(test)?;
            Some(
                !value.is_empty()
                    && value.as_bool() != Some(false)
                    && value.as_str() != Some("")
                    && value.as_f64() != Some(0.0),
            )
        }
        (_, "") => Some(go::print(&value(&words)?) == "true"),
        _ => None,
    }
}

/// The variables that a template may read, by name. One that hands on the whole of them reads them all.
pub fn reads(template: &str, variables: &Node) -> Node {
    let mut read = Node::map();
    // For each block that is open, whether it gives the dot another value.
    let mut blocks: Vec<bool> = Vec::new();
    for action in template.split("{{").skip(1).filter_map(|piece| Some(piece.split_once("}}")?.0)) {
        for word in action.split(|c: char| !is_name_part(c) && c != '$') {
            // Inside `with` and `range` a dot is the value that they named, which is then read already.
            if word == "$" || (word == "." && !blocks.contains(&true)) {
                return variables.clone();
            }
            if let Some(name) = field(word.strip_prefix('$').unwrap_or(word)) {
                read.set(name, variable(name, variables));
            }
        }
        match action.trim_start_matches('-').split_whitespace().next() {
            Some("with" | "range") => blocks.push(true),
            Some("if" | "define" | "block") => blocks.push(false),
            Some("else") => {
                blocks.pop();
                blocks.push(false);
            }
            Some("end") => {
                blocks.pop();
            }
            _ => {}
        }
    }
    read
}
