//! `.Files`.

use data_encoding::BASE64;

use crate::functions;
use crate::gotemplate::{Element, Fault, List, Map, Method, Outcome, Param, Str, Type, Value, types};
use crate::pattern::Pattern;

static FILES: Type = Type {
    name: "engine.files",
    element: Element::Bytes,
    methods: &[
        Method { name: "AsConfig", params: &[], call: |files, _| as_data(files, Str::clone) },
        Method { name: "AsSecrets", params: &[], call: |files, _| as_data(files, base64) },
        Method { name: "Get", params: &[Param::String], call: |files, args| Ok(Value::Str(get(files, &args[0]))) },
        Method {
            name: "GetBytes",
            params: &[Param::String],
            call: |files, args| Ok(Value::Bytes(get(files, &args[0]))),
        },
        Method { name: "Glob", params: &[Param::String], call: glob },
        Method { name: "Lines", params: &[Param::String], call: lines },
    ],
};

pub fn files(files: &[(String, Str)]) -> Map {
    Map::of(&FILES, files.iter().map(|(path, bytes)| (path.as_str().into(), Value::Bytes(bytes.clone()))))
}

fn find(files: &Value, path: &Value) -> Option<Str> {
    match files.as_map()?.get(path.as_bytes())? {
        Value::Bytes(bytes) => Some(bytes),
        _ => None,
    }
}

/// A file that the chart lacks is empty.
fn get(files: &Value, path: &Value) -> Str {
    find(files, path).unwrap_or_default()
}

fn listed(files: &Value) -> Vec<(Str, Value)> {
    files.as_map().map(|map| map.entries().to_vec()).unwrap_or_default()
}

fn glob(files: &Value, args: &[Value]) -> Outcome {
    let mut entries = listed(files);
    // To Helm, a malformed pattern matches every file.
    if let Some(pattern) = Pattern::glob(&String::from_utf8_lossy(args[0].as_bytes())) {
        entries.retain(|(path, _)| pattern.matches(&path.lossy()));
        // Helm counts bytes in some such patterns, and characters in others.
        let has_one_character = args[0].as_bytes().iter().any(|byte| matches!(byte, b'?' | b'['));
        if has_one_character && entries.iter().any(|(path, _)| !path.is_ascii()) {
            return Err(Fault::inexact("? or [ ] in a pattern that matches a file name outside ASCII"));
        }
    }
    Ok(Map::sorted(&FILES, entries).into())
}

fn lines(files: &Value, args: &[Value]) -> Outcome {
    let Some(bytes) = find(files, &args[0]) else { return Ok(List::of(&types::STRING_LIST, Vec::new()).into()) };
    if bytes.is_empty() {
        return Err("Helm cannot give the lines of an empty file".into());
    }
    Ok(List::strings(bytes.strip_suffix(b"\n").unwrap_or(&bytes).split(|&byte| byte == b'\n')).into())
}

/// The `data` of a ConfigMap or a Secret, with a key for each file's own name.
fn as_data(files: &Value, encode: fn(&Str) -> Str) -> Outcome {
    let entries = listed(files).into_iter().map(|(path, contents)| {
        let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        (name.into(), Value::Str(encode(&contents.as_bytes().into())))
    });
    functions::to_yaml(&Map::of(&types::STRING_MAP, entries).into())
}

fn base64(bytes: &Str) -> Str {
    BASE64.encode(bytes).into()
}
