//! The templates that an owner refers to: edited under their old name, or given a new one.

use poolctl_base::yaml::diff::{self, FieldChange};
use poolctl_base::yaml::{FieldPath, Node};

use super::Note;
use super::judge::Judge;
use super::losses::Fate;
use super::rules::{Edit, Ruling};
use super::surge::Strategy;
use crate::facts::ConfigFile;
use crate::k8s::{Object, Reference, sealed};
use crate::{Action, Link, MachineOwner, Sort, facts, meaning, providers};

/// Which of an owner's two templates is meant.
#[derive(Clone, Copy, PartialEq)]
enum TemplateRole {
    Infrastructure,
    Bootstrap,
}

fn is_renamed(old: Option<Link<'_>>, new: Option<Link<'_>>) -> bool {
    old.map(|link| link.reference) != new.map(|link| link.reference)
}

impl Judge<'_> {
    pub fn on_new_infrastructure(&self) -> Ruling {
        // Some control planes have two fields for this, and moving between them changes nothing.
        if !is_renamed(self.old.infrastructure, self.new.infrastructure) {
            return Action::Update.into();
        }
        self.on_new_name()
    }

    pub fn on_new_bootstrap(&self) -> Ruling {
        if self.new.sort == Sort::Pool { self.by_provider(|facts| facts.on_bootstrap_name) } else { self.on_new_name() }
    }

    fn on_new_name(&self) -> Ruling {
        match self.new.sort {
            Sort::Deployment if self.returns_to_its_machines() => Ruling::with(Action::Update, Note::MachinesHaveIt),
            Sort::ControlPlane if Strategy::of(self.new).waits_for_deletion => {
                Ruling::with(Action::Stale, Note::OnDelete)
            }
            Sort::Deployment | Sort::ControlPlane | Sort::Pool => Action::Roll.into(),
            Sort::Set => Action::Stale.into(),
            Sort::Machine => Ruling::with(Action::Unknown, Note::Repointed),
        }
    }

    /// Cluster API v1.10 compares nearly all of a MachineDeployment's references, and not only what they lead to.
    pub fn reference_details(&mut self) {
        let (old, new) = (self.old.object, self.new.object);
        let is_old_release = self.comparison.providers.is_core_below(11);
        if self.new.sort != Sort::Deployment || is_old_release == Some(false) {
            return;
        }
        for reference in Reference::PATHS {
            for key in ["uid", "resourceVersion", "fieldPath"] {
                let (before, after) = (old.at(reference).get(key), new.at(reference).get(key));
                if before.text() == after.text() {
                    continue;
                }
                let mut ruling = Ruling::from(Action::Roll);
                ruling.notes.extend(is_old_release.is_none().then_some(Note::DependsOnVersion(providers::CORE)));
                let path = FieldPath::of(&format!("{reference}.{key}"));
                self.found.rule(
                    ruling,
                    new.key_in(self.new.namespace),
                    FieldChange { path, old: before.clone(), new: after.clone() },
                );
            }
        }
    }

    pub fn templates(&mut self) {
        self.template(TemplateRole::Infrastructure, self.old.infrastructure, self.new.infrastructure);
        match self.new.bootstrap.and_then(|link| Some((link, facts::config_file(link.reference.group_kind())?))) {
            Some((link, file)) => self.config_file(link, file),
            None => self.template(TemplateRole::Bootstrap, self.old.bootstrap, self.new.bootstrap),
        }
    }

    fn template(&mut self, part: TemplateRole, old: Option<Link<'_>>, new: Option<Link<'_>>) {
        if is_renamed(old, new) {
            return self.renamed(part, old.and_then(|link| link.object), new.and_then(|link| link.object));
        }
        let (Some(old), Some(new)) = (old, new) else { return };
        let namespace = self.new.namespace;
        // What the old side lacks may be in the cluster all the same.
        let before = old.object.or_else(|| old.reference.find(&self.comparison.state.objects, namespace));
        match (before, new.object) {
            (Some(before), Some(after)) => self.edited(part, before, after),
            (None, Some(after)) => self.found.add(Action::Unknown, Note::NotOnOldSide(after.key_in(namespace))),
            (_, None) => self.check_stays(part, old.object),
        }
    }

    /// An owner that loses an object that it uses can make no machine, or loses those it has.
    fn check_stays(&mut self, part: TemplateRole, old: Option<&Object>) {
        let Some(old) = old else { return };
        if !self.comparison.drops_with(old, self.old.object) || matches!(self.comparison.fate(old), Fate::Kept(_)) {
            return;
        }
        let is_the_machines =
            part == TemplateRole::Infrastructure && matches!(self.new.sort, Sort::Pool | Sort::Machine);
        let action = if is_the_machines { Action::Delete } else { Action::Unknown };
        self.found.add(action, Note::UsedObjectLeaves(old.key_in(self.new.namespace)));
    }

    fn edited(&mut self, part: TemplateRole, old: &Object, new: &Object) {
        if old.data() == new.data() {
            return;
        }
        let mut found = std::mem::take(&mut self.found);
        let first = found.changes.len();
        let for_pool = |edit: &Edit<'_>, change: &FieldChange| {
            let is_passed_on = part == TemplateRole::Bootstrap && self.new.sort == Sort::Pool;
            (is_passed_on && self.comparison.by_facts(edit, change).action == Action::Stale)
                .then(|| self.by_provider(|facts| facts.on_bootstrap_edit))
        };
        self.comparison.judge(old, new, self.new.namespace, &mut found, &for_pool);
        let has = |action| found.changes[first..].iter().any(|change| change.action == action);
        let (is_blocked, is_unknown) = (has(Action::Blocked), has(Action::Unknown));
        if new.kind.ends_with("Template") {
            // Cluster API's contract makes this the likely result for a provider that is not known.
            let is_foreign = is_unknown && facts::of(new.group_kind()).is_none();
            if part == TemplateRole::Infrastructure && (is_blocked || is_foreign) {
                found.refuse(new.key_in(self.new.namespace), Note::ImmutableTemplate, |_| false);
            } else if is_foreign {
                found.actions.insert(Action::Stale);
            }
        }
        self.found = found;
    }

    /// A reference has a new name. The fields of the two templates say why.
    fn renamed(&mut self, part: TemplateRole, old: Option<&Object>, new: Option<&Object>) {
        self.renamed += 1;
        let action = if part == TemplateRole::Bootstrap { self.on_new_bootstrap() } else { self.on_new_name() }.action;
        let Some(old) = old else { return };
        let is_pruned = self.comparison.new.objects.counterpart(old, self.new.namespace).is_none() && !old.is_kept();
        // Since v1.8, a MachineSet that is no longer the current one scales down without its templates.
        if is_pruned
            && self.comparison.providers.is_core_below(8) == Some(true)
            && part == TemplateRole::Infrastructure
            && self.new.sort == Sort::Deployment
        {
            let has_only_pools = self.comparison.new.has_only_pools_of(self.new.namespace, self.new.cluster);
            self.found.note(if has_only_pools { Note::OldTemplateIsPruned } else { Note::OldTemplateLeavesManifest });
        }
        let Some(new) = new else { return };
        self.respelled += usize::from(meaning::same_spec(old, new));
        for change in diff::changes(&meaning::of(old), &meaning::of(new), &|_, old, new| sealed::is_same(old, new)) {
            if change.path.is_within("spec") {
                self.found.rule(action, new.key_in(self.new.namespace), change);
            }
        }
    }

    /// A template that holds a whole configuration as text, and may be made by another object.
    fn config_file(&mut self, link: Link<'_>, file: &'static ConfigFile) {
        let renamed = is_renamed(self.old.bootstrap, Some(link));
        self.renamed += usize::from(renamed);
        if config_source(self.old) == config_source(self.new) {
            return;
        }
        let key = link.reference.key(self.new.namespace);
        if let (Some(old), Some(new), false) = (self.old.bootstrap_template(), link.object, renamed) {
            for (change, note) in self.comparison.changed_unknown_fields(old, new) {
                self.found.rule(Ruling::with(Action::Unknown, note), key.clone(), change);
            }
        }
        let (old, new) = match (config_settings(self.old), config_settings(self.new)) {
            (Some(old), Some(new)) => (old, new),
            _ if renamed => return,
            (None, Some(_)) if link.object.is_some() => {
                return self.found.add(Action::Unknown, Note::NotOnOldSide(key));
            }
            (None, Some(_)) => return self.found.note(Note::Rule(&file.when_missing)),
            (_, None) if self.new.maker.is_none() => {
                return self.check_stays(TemplateRole::Bootstrap, self.old.bootstrap_template());
            }
            (_, None) => return self.found.note(Note::NotCompared(key)),
        };
        let replaces = self.new.maker.is_some_and(|maker| maker.making().replaces);
        let rolls = self.found.has(Action::Roll);
        for change in diff::exact(&old, &new).into_iter().filter(|change| !sealed::is_same(&change.old, &change.new)) {
            let ruling = match (renamed, replaces) {
                (true, _) => self.on_new_bootstrap(),
                (false, true) if rolls => Ruling::with(Action::Blocked, Note::Rule(&file.when_raced)),
                (false, true) => Action::Stale.into(),
                (false, false) => Ruling::with(Action::Blocked, Note::Rule(&file.when_edited)),
            };
            // A maker leaves the live template alone, but an apply of the template itself is turned down.
            if ruling.action == Action::Blocked && link.object.is_some() {
                self.found.refused.insert(key.clone());
            }
            self.found.rule(ruling, key.clone(), change);
        }
    }
}

/// The object that an owner's configuration file is read from.
fn config_source<'a>(owner: &MachineOwner<'a>) -> Option<&'a Node> {
    owner.bootstrap_template().or(owner.maker.map(|maker| &maker.object)).map(Object::data)
}

/// What an owner's bootstrap template holds or will hold, without secrets.
fn config_settings(owner: &MachineOwner<'_>) -> Option<Node> {
    let file = facts::config_file(owner.bootstrap?.reference.group_kind())?;
    let body = match owner.bootstrap_template() {
        Some(template) => template.at("spec.template.spec").clone(),
        None => owner.maker?.making().template?,
    };
    Some(file.public_settings(body))
}
