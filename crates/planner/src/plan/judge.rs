//! The verdict on one machine owner that both sides have.

use poolctl_base::yaml::diff::{self, FieldChange};
use poolctl_base::yaml::{FieldPath, Node};

use super::rules::{Edit, Ruling};
use super::scaling::{self, Scaling};
use super::{Comparison, Findings, Note, Surge, surge};
use crate::facts::{self, KindFacts};
use crate::health_checks::machine_labels;
use crate::k8s::{self, Object};
use crate::{Action, MachineOwner, Sort, meaning};

/// The comparison of one machine owner, with what has been found so far.
pub(super) struct Judge<'a> {
    pub comparison: &'a Comparison<'a>,
    pub old: &'a MachineOwner<'a>,
    pub new: &'a MachineOwner<'a>,
    pub found: Findings,
    /// How many templates have a new name, and how many of those mean what they meant.
    pub renamed: usize,
    pub respelled: usize,
}

impl<'a> Judge<'a> {
    pub fn new(comparison: &'a Comparison<'a>, old: &'a MachineOwner<'a>, new: &'a MachineOwner<'a>) -> Self {
        Self { comparison, old, new, found: Findings::default(), renamed: 0, respelled: 0 }
    }

    pub fn verdict(mut self) -> Findings {
        self.owner();
        let rolls_by_itself = self.found.changes.iter().any(|change| change.action == Action::Roll && !change.is_name);
        self.templates();
        self.reads();
        self.bystander(self.old.health_check, self.new.health_check);
        self.bystander(self.old.monitor, self.new.monitor);
        self.maker();
        self.health_checks();
        self.holds();
        self.check_release();
        let live = self.comparison.live_count(self.old);
        let counts = scaling::Rescaling { old: Scaling::of(self.old), new: self.new_scaling(), live };
        counts.check(&mut self.found);
        if self.found.action() != Action::None {
            self.found.size = surge::machine_size(self.new, self.comparison.state);
        }
        if self.found.has(Action::Roll) {
            let strategy = surge::Strategy::of(self.new);
            Surge::add(&counts, &strategy, &mut self.found);
            self.found.spelling_only = !rolls_by_itself && self.renamed > 0 && self.renamed == self.respelled;
        }
        self.explain();
        self.found
    }

    /// The facts about the infrastructure of a MachinePool, which decides what the pool's changes do.
    pub fn pool_facts(&self) -> Option<&'static KindFacts> {
        facts::of(self.new.infrastructure?.reference.group_kind())
    }

    /// What the provider of a MachinePool does about a change, by one of its facts.
    pub fn by_provider(&self, fact: fn(&KindFacts) -> Option<Action>) -> Ruling {
        match self.pool_facts().and_then(fact) {
            Some(action) => action.into(),
            None => {
                let kind = self
                    .new
                    .infrastructure
                    .map_or(self.new.object.kind.as_str(), |link| link.reference.kind)
                    .to_owned();
                Ruling::with(
                    Action::Unknown,
                    if self.pool_facts().is_some() { Note::NoRule { kind } } else { Note::NoFacts { kind } },
                )
            }
        }
    }

    fn owner(&mut self) {
        let (old, new) = (self.old.object, self.new.object);
        let mut found = std::mem::take(&mut self.found);
        self.comparison.judge(old, new, self.new.namespace, &mut found, &|edit, change| self.own_ruling(edit, change));
        self.found = found;
        self.reference_details();
    }

    /// The fields whose effect depends on more than the owner's own kind.
    fn own_ruling(&self, edit: &Edit<'_>, change: &FieldChange) -> Option<Ruling> {
        let path = &change.path;
        if path.is("spec.replicas") {
            return Some(Action::Update.into());
        }
        if let Some(ruling) = self.by_running_machines(edit, change) {
            return Some(ruling);
        }
        match path.parent_key() {
            Some("configRef") => return Some(self.on_new_bootstrap()),
            Some(key) if k8s::is_template_reference(key) => return Some(self.on_new_infrastructure()),
            _ => {}
        }
        if self.new.sort == Sort::Pool {
            if path.is("spec.template.spec.version") {
                return Some(self.by_provider(|facts| facts.on_version));
            }
            if path.is("spec.template.spec.bootstrap.dataSecretName") {
                return Some(self.by_provider(|facts| facts.on_bootstrap_name));
            }
            if path.is_within("spec.failureDomains") || path.is("spec.template.spec.failureDomain") {
                return Some(self.by_provider(|facts| facts.on_failure_domains));
            }
        }
        // A selector that only asks for what the machines have already keeps them all.
        let key = path.after("spec.selector.matchLabels").and_then(|rest| rest.first()?.as_key())?;
        (*machine_labels(self.old.object).get(key) == change.new).then(|| Action::Update.into())
    }

    /// An object that has no say over the machines' lives.
    fn bystander(&mut self, old: Option<&Object>, new: Option<&Object>) {
        let Some(shown) = new.or(old) else { return };
        if let (Some(old), Some(new)) = (old, new) {
            return self.comparison.judge_by_facts(old, new, self.new.namespace, &mut self.found);
        }
        // State may be partial, and holds objects that other tools made.
        let is_really_new = new.is_some() && self.old.health_check.or(self.old.monitor).is_some();
        if self.old.object.is_from_server() && !is_really_new {
            return;
        }
        let name = |object: Option<&Object>| object.map_or_else(Node::default, |object| object.name.as_str().into());
        let change = FieldChange { path: FieldPath::of("metadata.name"), old: name(old), new: name(new) };
        self.found.rule(Action::Update, shown.key_in(self.new.namespace), change);
    }

    fn maker(&mut self) {
        let (Some(old), Some(new)) = (self.old.maker, self.new.maker) else { return };
        if old.object.data() == new.object.data() {
            return;
        }
        for change in diff::exact(&old.making().settings, &new.making().settings) {
            self.found.rule(Action::Update, new.object.key_in(self.new.namespace), change);
        }
    }

    /// A release that gives a pool up deletes it, unless the live pool is protected or has moved already.
    fn check_release(&mut self) {
        let (Some(from), Some(to)) =
            (self.comparison.old.release_of(self.old.object), self.comparison.new.release_of(self.new.object))
        else {
            return;
        };
        let live = self.comparison.state.objects.counterpart(self.new.object, self.new.namespace);
        let is_safe = live.is_some_and(|live| live.owner() == Some(to) || self.comparison.is_protected(live));
        if from != to && !is_safe {
            self.found.add(Action::Unknown, Note::ChangesRelease { from: from.to_owned(), to: to.to_owned() });
        }
    }

    fn new_scaling(&self) -> Scaling {
        let scaling = Scaling::of(self.new);
        // Where a live count was never applied, leaving it out takes nothing away.
        if scaling == Scaling::Unset && meaning::is_known_unapplied(self.old.object, &FieldPath::of("spec.replicas")) {
            return Scaling::Unmanaged;
        }
        scaling
    }

    /// Notes on when, and whether, the machines get the change.
    fn explain(&mut self) {
        if self.found.action() == Action::None {
            return;
        }
        if self.found.spelling_only {
            self.found.notes.insert(0, Note::SpellingOnly);
        }
        if self.found.has(Action::Roll) && surge::Strategy::of(self.new).waits_for_deletion {
            self.found.note(Note::OnDelete);
        }
        if self.found.has(Action::Stale) && !self.found.has(Action::Roll) {
            self.found.note(Note::OnlyNewMachines);
        }
        if self.is_paused() {
            self.found.note(Note::Paused);
        }
    }
}
