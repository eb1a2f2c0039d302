//! The flags that most commands share, and the way from them to an operation's input.

use std::path::{Path, PathBuf};

use poolctl_base::source::{Mark, Source, SourceKind};
use poolctl_base::yaml::{Node, Origin};

use super::cluster::StateArgs;
use super::ui::Ui;
use crate::ops::input::Input;
use crate::render::profile::model::Overrides;
use crate::sources::files::ValuesInput;
use crate::sources::fleet::CONFIG;
use crate::sources::gitops::ChartSources;
use crate::sources::unrelated::{Unrelated, UnrelatedRule};
use crate::values::{SetFlag, SetKind};

/// The flags that give a release its values.
#[derive(clap::Args)]
#[command(next_help_heading = "Values")]
pub struct ValuesArgs {
    /// A values file, a Cozystack resource, a HelmRelease or an Application; - is standard input
    #[arg(short = 'f', long = "values", value_name = "FILE", value_delimiter = ',')]
    files: Vec<String>,
    /// Set values, as in Helm: a.b=1,c={x,y}
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Set values as strings
    #[arg(long, value_name = "KEY=VALUE")]
    set_string: Vec<String>,
    /// Set values from JSON
    #[arg(long, value_name = "KEY=JSON")]
    set_json: Vec<String>,
    /// Set values to the text of files
    #[arg(long, value_name = "KEY=FILE")]
    set_file: Vec<String>,
    /// Set one value to a string, with no escapes
    #[arg(long, value_name = "KEY=VALUE")]
    set_literal: Vec<String>,
    /// The release's namespace
    #[arg(short, long, overrides_with = "namespace")]
    namespace: Option<String>,
    /// Which chart release or provider to render for [default: cozystack-1.6.2]
    #[arg(long, overrides_with = "profile")]
    profile: Option<String>,
    /// Set one of Flux's ${NAME} variables
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, Node)>,
    /// Say that a chart, an API group or a path makes no machines: chart=redis, group=*.example.org, path=apps/**
    #[arg(long, value_name = "KEY=GLOB", value_parser = UnrelatedRule::parse)]
    unrelated: Vec<UnrelatedRule>,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
}

/// The flags that give templates and state.
#[derive(clap::Args)]
pub struct RenderingArgs {
    /// A folder of templates that override the embedded ones by name
    #[arg(long, value_name = "DIR", help_heading = "Values")]
    templates: Option<PathBuf>,
    #[command(flatten)]
    state: StateArgs,
}

/// The flags for values, templates and state together.
#[derive(clap::Args)]
pub struct InputArgs {
    #[command(flatten)]
    values: ValuesArgs,
    #[command(flatten)]
    rendering: RenderingArgs,
}

/// The flags that name a whole fleet in place of values.
#[derive(clap::Args)]
pub struct FleetArgs {
    /// Take the releases of a poolctl.yaml; plan and parity take ./poolctl.yaml when no values are given
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["files", "set", "set_string", "set_json", "set_file", "set_literal", "kustomize", "profile"])]
    config: Option<PathBuf>,
    #[command(flatten)]
    folders: FolderArgs,
}

/// The flags that name folders of a repository in place of values.
#[derive(clap::Args)]
pub struct FolderArgs {
    /// Take all that kustomize builds of this folder, and the folders that it leads Flux or Argo CD to
    #[arg(short, long, value_name = "DIR")]
    kustomize: Vec<PathBuf>,
    /// Fetch the charts that resources name, with `helm pull`
    #[arg(long)]
    pull: bool,
}

impl ValuesArgs {
    /// The input for the release `release`. This also tells `ui` whether to be strict.
    pub fn resolve(&self, release: Option<&str>, ui: &mut Ui) -> Input {
        ui.strict = self.strict;
        // Helm takes -n away from a plugin, and says "default" when it was not given.
        let from_helm = std::env::var("HELM_NAMESPACE").ok().filter(|name| !name.is_empty() && name != "default");
        let is_plugin = std::env::var_os("HELM_PLUGIN_NAME").is_some_and(|name| name == "poolctl");
        let is_namespace_from_helm = is_plugin && self.namespace.is_none() && from_helm.is_some();
        let namespace = if is_namespace_from_helm { &from_helm } else { &self.namespace };
        let overrides = Overrides {
            release: node(release),
            namespace: node(namespace.as_deref()),
            profile: node(self.profile.as_deref()),
            likely_namespace: from_helm,
            ..Overrides::default()
        };
        let files = self.files.iter().filter(|name| !name.is_empty()).map(PathBuf::from).collect();
        let chart_sources = ChartSources {
            profile: self.profile.clone(),
            unrelated: Unrelated(self.unrelated.clone()),
            ..ChartSources::default()
        };
        let variables = self.variables.iter().cloned().collect();
        let values = ValuesInput { files, flags: self.flags(), variables, chart_sources, ..ValuesInput::default() };
        Input { values, overrides, is_namespace_from_helm, ..Input::default() }
    }

    fn flags(&self) -> Vec<SetFlag> {
        let kinds = [
            (SetKind::Typed, &self.set),
            (SetKind::String, &self.set_string),
            (SetKind::Json, &self.set_json),
            (SetKind::File, &self.set_file),
            (SetKind::Literal, &self.set_literal),
        ];
        let mut flags = Vec::new();
        for (kind, arguments) in kinds {
            flags.extend(arguments.iter().map(|argument| SetFlag::new(kind, argument)));
        }
        flags
    }
}

fn variable(argument: &str) -> Result<(String, Node), &'static str> {
    let (name, value) = argument.split_once('=').ok_or("write NAME=VALUE")?;
    if name.is_empty()
        || name.starts_with(|c: char| c.is_ascii_digit())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Err("a variable's name has letters, digits and _, and starts with no digit");
    }
    let mark = Mark::find(argument, 0..argument.len());
    let origin = Origin { source: Source::new("--var", argument, SourceKind::Flag), value: mark, key: mark };
    Ok((name.to_owned(), Node { origin: Some(origin), ..value.into() }))
}

fn node(text: Option<&str>) -> Node {
    text.map(Node::from).unwrap_or_default()
}

impl RenderingArgs {
    /// `input` with these templates and this state.
    pub fn add_to(&self, input: Input) -> Input {
        Input { templates: self.templates.clone(), state: self.state.resolve(), ..input }
    }
}

impl InputArgs {
    /// As [`ValuesArgs::resolve`], with the templates and the state.
    pub fn resolve(&self, release: Option<&str>, ui: &mut Ui) -> Input {
        self.rendering.add_to(self.values.resolve(release, ui))
    }
}

impl FolderArgs {
    pub fn add_to(&self, mut input: Input) -> Input {
        input.values.folders.clone_from(&self.kustomize);
        input.values.chart_sources.may_pull = self.pull;
        input
    }
}

impl FleetArgs {
    /// `input` with the configuration or the folders that were named.
    pub fn add_to(&self, mut input: Input) -> Input {
        input.config.clone_from(&self.config);
        self.folders.add_to(input)
    }

    /// As [`FleetArgs::add_to`], with the `poolctl.yaml` here if nothing at all was named.
    pub fn add_or_imply(&self, input: Input) -> Input {
        let mut input = self.add_to(input);
        if input.config.is_none() && !input.values.is_given() && input.chart.is_none() && Path::new(CONFIG).exists() {
            input.config = Some(CONFIG.into());
        }
        input
    }
}
