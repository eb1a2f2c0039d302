//! Paths with slashes, as text. Nothing here looks at a disk.

use bstr::ByteSlice;

use super::{Function, pure};
use crate::gotemplate::Param;

const PATH: &[Param] = &[Param::String];

pub const FUNCTIONS: &[Function] = &[
    pure("base", PATH, |args| Ok(base(args[0].as_bytes()).into())),
    pure("dir", PATH, |args| Ok(clean(split(args[0].as_bytes()).0).into())),
    pure("clean", PATH, |args| Ok(clean(args[0].as_bytes()).into())),
    pure("ext", PATH, |args| Ok(extension(args[0].as_bytes()).into())),
    pure("isAbs", PATH, |args| Ok(args[0].as_bytes().starts_with(b"/").into())),
];

/// Up to and including the last slash, and what follows it.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

fn base(path: &[u8]) -> &[u8] {
    match path.rsplit_str("/").find(|name| !name.is_empty()) {
        Some(name) => name,
        None if path.is_empty() => b".",
        None => b"/",
    }
}

fn extension(path: &[u8]) -> &[u8] {
    let name = split(path).1;
    &name[name.rfind_byte(b'.').unwrap_or(name.len())..]
}

/// The shortest path that means the same.
fn clean(path: &[u8]) -> Vec<u8> {
    let root = usize::from(path.starts_with(b"/"));
    let mut out = path[..root].to_vec();
    for name in path.split_str("/") {
        let (folder, last) = split(&out);
        match name {
            b"" | b"." => {}
            b".." if !last.is_empty() && last != b".." => out.truncate(folder.len().saturating_sub(1).max(root)),
            b".." if root == 1 => {}
            _ => {
                if out.len() > root {
                    out.push(b'/');
                }
                out.extend_from_slice(name);
            }
        }
    }
    if out.is_empty() { b".".to_vec() } else { out }
}
