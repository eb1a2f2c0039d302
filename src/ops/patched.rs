//! A render after the post-renderers of its HelmRelease.

use std::collections::HashMap;

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{self, Object, Rendered};

use crate::render::{Declaration, Label, Renderer};
use crate::sources::kustomize;
use crate::values::Given;

/// `rendered` after the post-renderers of the resource that `given` came from, if it has any.
pub fn apply(rendered: Vec<Rendered>, given: &Given) -> Result<Vec<Rendered>> {
    let renderers = given.resource.as_ref().map_or(&[][..], |resource| &resource.post_renderers);
    if renderers.is_empty() || rendered.is_empty() {
        return Ok(rendered);
    }
    let mut objects = k8s::parse_all(&rendered)?;
    for renderer in renderers {
        objects = kustomize::post_render(&objects, renderer)?;
    }
    let files: HashMap<_, _> = rendered.into_iter().map(|object| (object.key, object.file)).collect();
    let print = |object: Object| {
        let key = object.key_in("");
        let text = object.text.trim_start_matches("---\n").to_owned();
        Rendered { file: files.get(&key).cloned().unwrap_or_default(), key, text }
    };
    Ok(objects.into_iter().map(print).collect())
}

/// A renderer whose every render is patched, so that an experiment differs from the plan only by its values.
pub struct Patched<'a, R> {
    pub inner: R,
    pub given: &'a Given,
}

impl<R: Renderer> Renderer for Patched<'_, R> {
    fn label(&self) -> Label {
        self.inner.label()
    }

    fn complete(&self, given: &Node) -> Node {
        self.inner.complete(given)
    }

    fn render(&self, values: &Node) -> Result<Vec<Rendered>> {
        apply(self.inner.render(values)?, self.given)
    }

    fn declarations(&self, values: &Node, owners: &[&str]) -> Vec<Option<Declaration>> {
        self.inner.declarations(values, owners)
    }
}
