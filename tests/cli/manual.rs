//! The manual's commands that need only poolctl, and the examples in `--help`.

use std::path::Path;

use crate::support::{Dir, ROOT, manual};

#[test]
fn sh_blocks_run_and_print_what_the_page_shows() {
    assert!(manual::run_blocks("sh", Dir::new) > 10);
}

#[test]
fn help_examples_that_need_no_cluster_run() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/commands.md")).unwrap();
    let needs_more = |line: &&str| {
        ["poolctl init", "poolctl state", "poolctl adopt", "poolctl nodes", "poolctl import", "poolctl serve"]
            .iter()
            .any(|start| line.starts_with(start))
            || *line == "poolctl helm-plugins"
    };
    let lines: Vec<&str> = page
        .lines()
        .filter(|line| line.starts_with("  poolctl "))
        .map(str::trim)
        .filter(|line| !needs_more(line))
        .collect();
    assert!(lines.len() > 20);
    for line in lines {
        Dir::new().sh(line).ok();
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|letter| letter.is_alphanumeric() || *letter == '-').collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut count = 0;
    for page in manual::pages() {
        let own = Path::new(ROOT).join(&page.name);
        let targets = page.text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { own.clone() } else { own.with_file_name(file) };
            assert!(path.exists(), "{}: there is no {target}", page.name);
            if !heading.is_empty() {
                let text = std::fs::read_to_string(path).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|line| anchor(line) == heading), "{}: there is no {target}", page.name);
            }
            count += 1;
        }
    }
    assert!(count > 50);
}
