//! A packaged chart: a gzipped tar file with the chart in its one folder.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::{limits, text};

use super::{Allowance, ChartFile, Contents};

/// The files of the archive `name`, by their paths below its top folder.
pub fn unpack(name: &str, bytes: &[u8], allowance: &mut Allowance) -> Result<Vec<ChartFile>> {
    if !bytes.starts_with(b"\x1f\x8b") {
        let error = Diagnostic::error(format!("{name} is neither a chart's folder nor a gzipped archive"));
        return Err(error.help("a values file goes after -f").into());
    }
    // Headers count too, or an archive of nothing else could run without end.
    let most = limits::CHART_BYTES as u64;
    let mut stream = MultiGzDecoder::new(bytes).take(most);
    let files = read_files(name, &mut stream, allowance);
    if stream.limit() == 0 {
        return Err(Allowance::exceeded(name));
    }
    files
}

fn read_files(name: &str, stream: &mut dyn Read, allowance: &mut Allowance) -> Result<Vec<ChartFile>> {
    let broken = |error: std::io::Error| -> Error {
        Diagnostic::error(format!("cannot unpack {name}: {}", text::brief(&error.to_string()))).into()
    };
    let mut archive = tar::Archive::new(stream);
    let mut files = Vec::new();
    for entry in archive.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let written = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let kind = entry.header().entry_type();
        let size = usize::try_from(entry.size()).unwrap_or(usize::MAX);
        allowance.spend(name, &written, size)?;
        if kind.is_dir() || kind.is_pax_global_extensions() || written.ends_with('/') {
            continue;
        }
        let Some(path) = inside(&written) else {
            let error = format!("{name} names a path outside the chart: {}", text::brief(&written));
            return Err(Diagnostic::error(error).help("make the archive with `helm package`").into());
        };
        // A link has no contents, so it is an empty file, as it is to Helm.
        let mut bytes = Vec::with_capacity(size);
        entry.read_to_end(&mut bytes).map_err(broken)?;
        if bytes.len() < size {
            return Err(broken(std::io::ErrorKind::UnexpectedEof.into()));
        }
        files.push(ChartFile::new(path, Contents::Read(bytes)));
    }
    Ok(files)
}

/// The path below the top folder, if that is where `written` leads. Archives from Windows have backslashes.
fn inside(written: &str) -> Option<String> {
    let (top, rest) = written.split_once(['/', '\\'])?;
    if matches!(top, "" | ".." | "Chart.yaml") || rest.starts_with(['/', '\\']) {
        return None;
    }
    let mut names = Vec::new();
    for name in rest.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    let first = names.first()?;
    let is_drive = matches!(first.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
    if is_drive || first.starts_with("..") {
        return None;
    }
    Some(names.join("/"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// An archive whose entries claim the given sizes, with paths that the tar crate would refuse to write.
    fn archive(entries: &[(&str, usize)]) -> Vec<u8> {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        for &(path, size) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_size(size as u64);
            header.set_cksum();
            packed.write_all(header.as_bytes()).unwrap();
            packed.write_all(&vec![b'x'; size.min(1024).next_multiple_of(512)]).unwrap();
        }
        packed.finish().unwrap()
    }

    fn refusal(entries: &[(&str, usize)], allowance: &mut Allowance) -> String {
        unpack("c.tgz", &archive(entries), allowance).err().unwrap().to_string()
    }

    #[test]
    fn the_top_folder_is_dropped() {
        let entries = [("c/Chart.yaml", 3), ("c\\files\\a", 0), ("c/files/./x/../b", 1)];
        let files = unpack("c.tgz", &archive(&entries), &mut Allowance::default()).unwrap();
        let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        assert_eq!(paths, ["Chart.yaml", "files/a", "files/b"]);
        assert!(matches!(&files[0].contents, Contents::Read(bytes) if bytes == b"xxx"));
    }

    #[test]
    fn paths_outside_the_chart_are_refused() {
        for path in ["c/../x", "c/a/../../x", "../c/x", "/c/x", "c//x", "x", "c/C:/x", "c\\..\\x"] {
            assert!(refusal(&[(path, 1)], &mut Allowance::default()).contains("outside the chart"), "{path}");
        }
    }

    #[test]
    fn sizes_are_refused_before_anything_is_read() {
        assert!(refusal(&[("c/big", 1 << 32)], &mut Allowance::default()).contains("limit of 5 MiB"));
        let mut nearly_spent = Allowance { spent: limits::CHART_BYTES - 100 };
        assert!(refusal(&[("c/small", 200)], &mut nearly_spent).contains("limit of 100 MiB"));
    }

    #[test]
    fn an_archive_that_is_cut_short_is_refused() {
        assert!(refusal(&[("c/a", 5000)], &mut Allowance::default()).contains("cannot unpack"));
    }
}
