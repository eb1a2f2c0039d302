//! Telling two charts apart without rendering them.

use poolctl_base::{text, yaml};

use super::Chart;

impl Chart {
    /// A text that is the same for two charts only if they render alike, wherever they are.
    pub fn digest(&self) -> String {
        let mut parts = vec![yaml::inline(&self.metadata.written), yaml::inline(&self.defaults)];
        for template in self.templates.iter() {
            let contents =
                template.source().map_or_else(|error| error.to_string(), |source| text::sha256(source.text.as_bytes()));
            parts.push(format!("{} {contents}", template.path));
        }
        parts.extend(self.files.iter().map(|(path, contents)| format!("{path} {}", text::sha256(contents))));
        parts.extend(self.subcharts.iter().map(Self::digest));
        text::fingerprint(&parts)
    }
}
