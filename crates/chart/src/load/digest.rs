//! Telling two charts apart without rendering them.

use poolctl_base::{text, yaml};

use super::Chart;

impl Chart {
    /// A text that is the same for two charts only if they render alike, wherever they are.
    pub fn digest(&self) -> String {
        // A schema can only refuse a render.
        let Self { metadata, defaults, first_defaults, templates, files, subcharts, schema: _, location: _ } = self;
        let settings = [&metadata.written, defaults].into_iter().chain(first_defaults);
        let mut parts: Vec<String> = settings.map(yaml::inline).collect();
        for template in templates.iter() {
            let contents =
                template.source().map_or_else(|error| error.to_string(), |source| text::sha256(source.text.as_bytes()));
            parts.push(format!("{} {contents}", template.path));
        }
        parts.extend(files.iter().map(|(path, contents)| format!("{path} {}", text::sha256(contents))));
        parts.extend(subcharts.iter().map(Self::digest));
        text::fingerprint(&parts)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Chart, ChartFile, Contents};

    const FILES: [(&str, &str); 7] = [
        ("Chart.yaml", "{apiVersion: v2, name: top, version: 1.0.0, description: old}"),
        ("requirements.yaml", "dependencies: [{name: inner, version: 1.0.0, condition: old}]"),
        ("values.yaml", "size: old\n---\nsize: last"),
        ("templates/one.yaml", "old"),
        ("files/script", "old"),
        ("charts/inner/Chart.yaml", "{apiVersion: v2, name: inner, version: 1.0.0, description: old}"),
        ("charts/inner/values.yaml", "size: old"),
    ];

    fn digest(location: &str, edited: &str) -> String {
        let file = |(path, text): (&str, &str)| {
            let text = if path == edited { text.replace("old", "new") } else { text.to_owned() };
            ChartFile::new(path.to_owned(), Contents::Read(text.into_bytes()))
        };
        Chart::from_files(location, FILES.map(file).into()).unwrap().digest()
    }

    #[test]
    fn an_edit_of_any_file_that_some_helm_reads_changes_the_digest() {
        assert_eq!(digest("here", ""), digest("there", ""));
        for (path, _) in FILES {
            assert_ne!(digest("here", ""), digest("here", path), "{path}");
        }
    }
}
