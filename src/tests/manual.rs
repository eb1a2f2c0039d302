//! The manual's generated pages. `UPDATE_MANUAL=1 cargo test manual` writes them anew.

use indexmap::IndexMap;
use poolctl_base::text;
use poolctl_base::yaml;

use super::fields;
use crate::cli::help;
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog;

fn check(name: &str, wanted: &str) {
    let path = format!("{}/docs/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(&path, wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).unwrap() == wanted,
        "docs/{name} is out of date: run `UPDATE_MANUAL=1 cargo test manual`"
    );
}

#[test]
fn the_values_reference_is_current() {
    let mut page = String::from(
        "# Values reference\n\n\
         Generated from the model. `NAME` is any key of a map and `[]` any item of a list. A key marked † needs\n\
         `poolctl.extensions: true` under the Cozystack profiles. [values.md](values.md) says how values are read.\n",
    );
    type Section = (&'static str, &'static str, BuiltInChart, fn(&str) -> Option<&str>);
    let sections: [Section; 4] = [
        (
            "A group or a pool",
            "These stand under `nodeGroups.NAME` in a cluster's values, and at the top level of a pool's.",
            BuiltInChart::Cluster,
            |path| path.strip_prefix("nodeGroups.NAME."),
        ),
        ("A cluster or a pool", "At the top level of either.", BuiltInChart::Pool, |path| {
            Some(path).filter(|path| {
                is_in(path, BuiltInChart::Cluster) && !path.starts_with("storageClass") && !path.starts_with("maxNode")
            })
        }),
        ("Only a cluster", "At the top level.", BuiltInChart::Cluster, |path| {
            let inherited = ["storageClass", "maxNodeProvisionTime"].contains(&path);
            Some(path).filter(|path| {
                (inherited || !is_in(path, BuiltInChart::Pool))
                    && !path.starts_with("nodeGroups.")
                    && !path.starts_with("machineConfigs.")
            })
        }),
        ("Only a pool", "At the top level.", BuiltInChart::Pool, |path| {
            Some(path).filter(|path| {
                !is_in(path, BuiltInChart::Cluster) && !is_in(&format!("nodeGroups.NAME.{path}"), BuiltInChart::Cluster)
            })
        }),
    ];
    for (title, about, chart, key_of) in sections {
        let mut rows: IndexMap<[String; 3], IndexMap<String, Vec<&str>>> = IndexMap::new();
        for profile in catalog::all().collect::<Vec<_>>().into_iter().rev() {
            for entry in fields::entries(profile, chart) {
                let Some(key) = key_of(&entry.path) else { continue };
                let default =
                    if entry.default.is_null() { String::new() } else { format!("`{}`", yaml::inline(&entry.default)) };
                let row = [key.to_owned(), entry.sort, entry.about.to_owned()];
                let mark = if entry.extension { "†" } else { "" };
                rows.entry(row).or_default().entry(default).or_default().extend([profile.name, mark]);
            }
        }
        page += &format!(
            "\n## {title}\n\n{about}\n\n| key | type | default | profiles | meaning |\n|---|---|---|---|---|\n"
        );
        for ([key, sort, about], defaults) in rows {
            let mark = if defaults.values().flatten().any(|word| *word == "†") { " †" } else { "" };
            let list = |words: &mut dyn Iterator<Item = &&str>| {
                let names = text::join(words.filter(|word| word.contains('-')), ", ");
                let names = names
                    .replace("cozystack-1.6.2, cozystack-1.5.4", "cozystack-*")
                    .replace("capi-vsphere, capi-docker, capi-cloudstack", "capi-*");
                if names == "cozystack-*, capi-*" { "all".to_owned() } else { format!("`{names}`") }
            };
            let shown = defaults.iter().filter(|(default, _)| !default.is_empty());
            let shown = shown.map(|(default, words)| {
                if defaults.len() == 1 {
                    default.clone()
                } else {
                    format!("{default} under {}", list(&mut words.iter()))
                }
            });
            page += &format!(
                "| `{key}`{mark} | {sort} | {} | {} | {about} |\n",
                text::join(shown, "; "),
                list(&mut defaults.values().flatten())
            );
        }
    }
    check("values-reference.md", &page);
}

fn is_in(path: &str, chart: BuiltInChart) -> bool {
    static PATHS: std::sync::LazyLock<[Vec<String>; 2]> = std::sync::LazyLock::new(|| {
        [BuiltInChart::Cluster, BuiltInChart::Pool].map(|chart| {
            catalog::all().flat_map(|profile| fields::entries(profile, chart)).map(|entry| entry.path).collect()
        })
    });
    PATHS[usize::from(chart == BuiltInChart::Pool)].iter().any(|known| known == path)
}

#[test]
fn the_command_reference_is_current_and_each_command_has_an_example() {
    let mut page = String::from("# Command reference\n\nGenerated from `--help`.\n");
    let mut root = help::command().disable_help_subcommand(true);
    root.build();
    let mut waiting = vec![root];
    while let Some(command) = waiting.pop() {
        waiting.extend(command.get_subcommands().cloned().collect::<Vec<_>>().into_iter().rev());
        let name = command.get_bin_name().unwrap_or("poolctl").to_owned();
        let help = command.term_width(100).render_help().to_string();
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&name), "{name} has no example");
        page +=
            &format!("\n## {name}\n\n```text\n{}\n```\n", text::join(help.trim_end().lines().map(str::trim_end), "\n"));
    }
    check("commands.md", &page);
}
