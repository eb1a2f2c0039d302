//! Where a pool stands on its way between two releases, and the one safe next step.
//!
//! Nothing is remembered between runs: the step follows from the live objects and from what Helm
//! has stored, so an interrupted move is simply run again.

use std::collections::HashSet;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{DEPLOYMENT, JOB, Object, Reference, TALOS_TEMPLATE, keys};
use serde::Serialize;

use super::flux::{self, HelmRelease};
use super::installs::HelmInstall;
use crate::sources::cozystack::PoolObjects;

/// One step of moving a pool from one release to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Mark the objects so that Helm doesn't delete them.
    Protect,
    /// The user takes the group out of the cluster's release.
    DropFromCluster,
    /// The user upgrades the pool's release with the mark in its manifest.
    KeepInManifest,
    /// The user uninstalls the pool's release.
    Uninstall,
    /// Suspend the pool's HelmRelease. Flux uninstalls nothing when a suspended one is deleted.
    Suspend,
    /// The user deletes the pool's suspended resource.
    DeleteResource,
    /// The user deletes what is left of the pool's release, which Flux did not uninstall.
    Forget,
    /// The user resumes a HelmRelease that must act next.
    Resume,
    /// Name the new release as the objects' owner.
    Transfer,
    /// The user installs or upgrades the new release.
    Install,
    /// Upgrade the old release once more, as it still prints templates that are no longer its own.
    Refresh,
    /// Take the mark off again, or old templates would be orphaned at the next roll.
    Unprotect,
    /// A Helm operation is under way or has failed.
    Wait,
    Done,
}

/// One pool's move.
pub struct Move<'a> {
    /// The live objects that change hands, with the MachineDeployment last.
    pub objects: Vec<&'a Object>,
    pub from: &'a HelmInstall,
    pub to: &'a HelmInstall,
    /// From the pool's release back to the cluster's.
    pub back: bool,
    /// The old release stops printing a template once another release owns it.
    pub lets_go_of_templates: bool,
}

/// The step to take now, with the release and the objects that it acts on.
pub struct Next<'a> {
    pub step: Step,
    /// The release that the step concerns.
    pub side: &'a HelmInstall,
    /// The objects to patch, and the merge patch for each. There are none if the step is not poolctl's.
    pub targets: Vec<&'a Object>,
    pub patch: Node,
}

impl<'a> Next<'a> {
    fn by_user(step: Step, side: &'a HelmInstall) -> Self {
        Self { step, side, targets: Vec::new(), patch: Node::map() }
    }

    /// A step that the release's manager has to carry out, which a suspended one will not.
    fn by_manager(step: Step, side: &'a HelmInstall) -> Self {
        let is_suspended = side.flux.as_ref().is_some_and(HelmRelease::is_suspended);
        Self::by_user(if is_suspended { Step::Resume } else { step }, side)
    }

    fn marking(step: Step, side: &'a HelmInstall, targets: Vec<&'a Object>, policy: Node) -> Self {
        let mut patch = Node::map();
        patch.entry_at("metadata.annotations").set(keys::RESOURCE_POLICY, policy);
        Self { step, side, targets, patch }
    }
}

/// The live objects that belong to a pool's release: also the old templates of a roll under way.
pub fn objects_of<'a>(pool: Option<&PoolObjects<'a>>, state: &'a State) -> Result<Vec<&'a Object>> {
    let pool = pool.ok_or_else(|| Diagnostic::error("a pool vanished from the cluster while it was being moved"))?;
    let deployment = pool.deployment;
    let sets = state
        .machine_sets(&deployment.namespace, pool.cluster())
        .filter(|set| set.deployment_name() == Some(&deployment.name));
    let old =
        sets.flat_map(Reference::both).filter_map(|reference| reference.find(&state.objects, &deployment.namespace));
    let mut seen = HashSet::new();
    // The Talos template belongs to the control plane, and each release runs a Job of its own.
    Ok(old
        .chain(pool.all())
        .filter(|object| !matches!(object.group_kind(), TALOS_TEMPLATE | JOB) && seen.insert(object.key_in("")))
        .collect())
}

impl<'a> Move<'a> {
    pub fn next(&self) -> Result<Next<'a>> {
        self.check()?;
        let leaving = match (self.back, self.from.is_fluxs()) {
            (false, _) => self.leave_cluster(),
            (true, false) => self.leave_helm_release(),
            (true, true) => self.leave_flux_release(),
        };
        Ok(leaving.unwrap_or_else(|| self.arrive()))
    }

    fn those(&self, test: impl Fn(&Object) -> bool) -> Vec<&'a Object> {
        self.objects.iter().copied().filter(|object| test(object)).collect()
    }

    /// Whether the release of `side` has the pool itself. It may go on printing the pool's templates
    /// after that, for as long as a MachineSet uses them.
    fn is_in(&self, side: &HelmInstall) -> bool {
        self.objects.iter().any(|object| object.is(DEPLOYMENT) && side.stored.find(object).is_some())
    }

    fn check(&self) -> Result<()> {
        let (from, to) = (&self.from.name, &self.to.name);
        for object in &self.objects {
            let Some(owner) = object.owner() else { continue };
            if owner != from && owner != to {
                let (title, owner) = (object.title(), text::brief(owner));
                let error = Diagnostic::error(format!(
                    "{title} belongs to the release {owner}, which is neither {from} nor {to}"
                ));
                return Err(error.help("check the release's name and namespace").into());
            }
            if owner == from && !self.back && !self.from.stored.installed {
                let message =
                    format!("Helm has no release {from} in this namespace, so what it would delete is not known");
                return Err(Diagnostic::error(message)
                    .help("if Helm's Secrets are elsewhere, pass --storage-namespace")
                    .into());
            }
        }
        let is_installing = !self.back && (!self.to.stored.installed || self.to.stored.unsettled.is_some());
        if is_installing && self.to.flux.as_ref().is_some_and(HelmRelease::uninstalls_on_failure) {
            let message = format!("if the install of {to} fails, Flux will uninstall it, and that deletes the pool");
            return Err(Diagnostic::error(message).help("take spec.install.remediation out of its HelmRelease").into());
        }
        Ok(())
    }

    fn leave_cluster(&self) -> Option<Next<'a>> {
        let (from, holds_pool) = (self.from, self.is_in(self.from));
        let at_risk = self.those(|object| !object.is_kept() && (holds_pool || from.stored.find(object).is_some()));
        if !at_risk.is_empty() {
            return Some(Next::marking(Step::Protect, from, at_risk, "keep".into()));
        }
        if from.stored.unsettled.is_some() {
            return Some(Next::by_manager(Step::Wait, from));
        }
        holds_pool.then(|| Next::by_manager(Step::DropFromCluster, from))
    }

    /// An uninstall honours the mark only in the stored manifest.
    fn leave_helm_release(&self) -> Option<Next<'a>> {
        let stored = &self.from.stored;
        if stored.unsettled.is_some() {
            return Some(Next::by_user(Step::Wait, self.from));
        }
        if !self.is_in(self.from) {
            return None;
        }
        let is_safe = self.objects.iter().filter_map(|object| stored.find(object)).all(Object::is_kept);
        Some(Next::by_user(if is_safe { Step::Uninstall } else { Step::KeepInManifest }, self.from))
    }

    /// Cozystack has no place for a post-renderer that could put the mark in the manifest, so the
    /// release is never uninstalled at all.
    fn leave_flux_release(&self) -> Option<Next<'a>> {
        let from = self.from;
        if from.stored.unsettled.as_ref().is_some_and(|status| status.starts_with("pending")) {
            return Some(Next::by_user(Step::Wait, from));
        }
        let Some(release) = &from.flux else {
            return from.stored.installed.then(|| Next::by_user(Step::Forget, from));
        };
        if release.is_suspended() {
            return Some(Next::by_user(Step::DeleteResource, from));
        }
        let resource = release.resource();
        if resource.kustomization.is_some() && !resource.is_cozystacks() {
            // The repository could take a patch back at any moment.
            return Some(Next::by_user(Step::Suspend, from));
        }
        Some(Next { step: Step::Suspend, side: from, targets: vec![&release.0], patch: flux::suspend_patch() })
    }

    /// The steps once the old release has let go of the pool.
    fn arrive(&self) -> Next<'a> {
        let (from, to) = (self.from, self.to);
        let unowned = self.those(|object| object.owner() != Some(&to.name));
        if let Some(first) = unowned.first() {
            let mut patch = Node::map();
            patch.entry_at("metadata.annotations").set(keys::RELEASE_NAME, to.name.as_str());
            patch.entry_at("metadata.annotations").set(keys::RELEASE_NAMESPACE, first.namespace.as_str());
            patch.entry_at("metadata.labels").set(keys::MANAGED_BY, "Helm");
            return Next { step: Step::Transfer, side: to, targets: unowned, patch };
        }
        if !self.is_in(to) {
            return Next::by_manager(Step::Install, to);
        }
        if to.stored.unsettled.is_some() {
            return Next::by_manager(Step::Wait, to);
        }
        // The old release's next upgrade would delete a template that it still prints, but for the mark.
        let is_printed = |object: &Object| from.stored.find(object).is_some();
        if !self.back && self.lets_go_of_templates && !self.those(is_printed).is_empty() {
            return self.refresh();
        }
        // Our own render of a template may ask for the mark.
        let is_wanted = |object: &Object| to.stored.find(object).is_some_and(Object::is_kept);
        let marked = self.those(|object| object.is_kept() && !is_wanted(object) && !is_printed(object));
        if marked.is_empty() {
            Next::by_user(Step::Done, to)
        } else {
            Next::marking(Step::Unprotect, to, marked, Node::default())
        }
    }

    fn refresh(&self) -> Next<'a> {
        let (from, revision) = (self.from, self.from.stored.revision);
        match &from.flux {
            Some(release) if !release.is_suspended() && !release.is_forced_past(revision) => {
                Next { step: Step::Refresh, side: from, targets: vec![&release.0], patch: flux::force_patch(revision) }
            }
            _ => Next::by_manager(Step::Refresh, from),
        }
    }
}
