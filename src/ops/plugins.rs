//! Installing this program as Helm's plugins.

use std::path::{Path, PathBuf};
use std::process::Command;

use poolctl_base::diagnostic::{Diagnostic, Result};

use crate::sources::write::{self, FileChange};
use crate::sources::{disk, program};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where the Helm plugins are installed.
pub enum Destination {
    /// The folder that this Helm loads its plugins from.
    Helm(PathBuf),
    Folder(PathBuf),
}

/// The Helm plugins that were installed.
pub struct Installed {
    /// The folder of each plugin.
    pub folders: Vec<PathBuf>,
    /// Whether the post-renderer, which only Helm 4 can load, is among them.
    pub has_post_renderer: bool,
}

/// One Helm plugin: its folder and its `plugin.yaml`.
struct Plugin {
    folder: PathBuf,
    manifest: String,
}

pub fn install(destination: &Destination) -> Result<Installed> {
    let (folder, has_post_renderer) = match destination {
        Destination::Folder(folder) => (folder.clone(), true),
        Destination::Helm(helm) => (plugin_folder(helm)?, !ask(helm, &["version", "--short"])?.starts_with("v3.")),
    };
    let program = format!("poolctl{}", std::env::consts::EXE_SUFFIX);
    let mut plugins = vec![Plugin { folder: folder.join("poolctl"), manifest: command_manifest(&program) }];
    if has_post_renderer {
        plugins.push(Plugin { folder: folder.join("poolctl-post-render"), manifest: post_renderer_manifest(&program) });
    }

    let own_path = std::env::current_exe()
        .map_err(|error| Diagnostic::error(format!("cannot find this program's file: {error}")))?;
    let unreadable = |error| disk::failure("read", &own_path, error);
    let own = std::fs::read(&own_path).map_err(unreadable)?;
    let permissions = std::fs::metadata(&own_path).map_err(unreadable)?.permissions();
    let mut files = Vec::new();
    for plugin in &plugins {
        files.push(FileChange::write(plugin.folder.join("plugin.yaml"), plugin.manifest.as_str()));
        files.push(FileChange::write(plugin.folder.join(&program), own.clone()));
    }
    write::commit(files)?;
    for plugin in &plugins {
        let copy = plugin.folder.join(&program);
        std::fs::set_permissions(&copy, permissions.clone()).map_err(|error| disk::failure("write", &copy, error))?;
    }
    Ok(Installed { folders: plugins.into_iter().map(|plugin| plugin.folder).collect(), has_post_renderer })
}

fn ask(helm: &Path, arguments: &[&str]) -> Result<String> {
    let said = program::output(Command::new(helm).args(arguments))?;
    Ok(String::from_utf8_lossy(&said).trim().to_owned())
}

fn plugin_folder(helm: &Path) -> Result<PathBuf> {
    let folders = ask(helm, &["env", "HELM_PLUGINS"])?;
    let first = std::env::split_paths(&folders).find(|path| !path.as_os_str().is_empty());
    first.ok_or_else(|| Diagnostic::error("Helm did not say where its plugins are").into())
}

fn command_manifest(program: &str) -> String {
    let description = env!("CARGO_PKG_DESCRIPTION");
    format!(
        "name: poolctl
version: {VERSION}
usage: render and plan worker pools
description: {description}
command: $HELM_PLUGIN_DIR/{program}
"
    )
}

fn post_renderer_manifest(program: &str) -> String {
    format!(
        "apiVersion: v1
type: postrenderer/v1
name: poolctl-post-render
version: {VERSION}
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: ${{HELM_PLUGIN_DIR}}/{program}
    args: [post-render]
"
    )
}
