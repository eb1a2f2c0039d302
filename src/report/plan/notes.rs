//! The planner's notes, in words. One that explains an `unknown` says what was not understood, and what would settle it.

use poolctl_base::text;
use poolctl_planner::Pruner;
use poolctl_planner::plan::Note;

const BY_HAND: &str = "check it against the provider's documentation, then pass --allow-unknown";

fn machines(count: u32) -> String {
    text::count(count as usize, "machine")
}

fn tool(pruner: Pruner) -> &'static str {
    match pruner {
        Pruner::Helm => "Helm",
        Pruner::ArgoCd => "Argo CD",
        Pruner::Flux => "Flux",
    }
}

fn mark(pruner: Pruner) -> &'static str {
    match pruner {
        Pruner::Helm => "helm.sh/resource-policy: keep",
        Pruner::ArgoCd => "argocd.argoproj.io/sync-options: Prune=false",
        Pruner::Flux => "kustomize.toolkit.fluxcd.io/prune: disabled",
    }
}

pub fn words(note: &Note) -> String {
    let words = match note {
        Note::Hidden => "a note is left out, as it would show a secret".to_owned(),
        Note::Chance { function, rolls } => {
            let outcome = if *rolls { "the pool rolls" } else { "this changes" };
            format!("{function} gives another value at each render, so {outcome} at every upgrade")
        }
        Note::Deployer(why) => why.clone(),
        Note::Rule(why) => (*why).to_owned(),

        Note::DependsOnVersion(provider) => {
            format!("this depends on the version of {provider}: set providers.{provider} in poolctl.yaml, or pass --provider {provider}=VERSION")
        }
        Note::UncheckedVersion { provider, version } => format!("poolctl's rules for {provider} were not checked against {version}"),

        Note::Doubt(why) => format!("{why}; once you have looked into that, pass --allow-unknown"),
        Note::NoRule { kind } => format!("poolctl has no rule for this change to a {kind}: {BY_HAND}"),
        Note::NoFacts { kind } => format!("poolctl does not know the kind {kind}: {BY_HAND}"),
        Note::NoSuchField { kind, version, parent, known } => {
            let more = if known.len() > 12 { ", …" } else { "" };
            let known = text::join(known.iter().take(12), ", ");
            format!("as far as poolctl knows, {parent} of a {version} {kind} has no such field, only {known}{more}: correct it, or {BY_HAND}")
        }
        Note::UnknownVersion { kind, version } => format!("poolctl does not know {kind} in {version}: {BY_HAND}"),
        Note::NotOnOldSide(object) => format!("the old side lacks {object}, so that cannot be compared: give the whole old side, or --live"),
        Note::UsedObjectLeaves(object) => format!("{object} is in use and leaves the manifest: keep it, or stop referring to it"),
        Note::ReachesPools => format!("the cluster's MachinePools inherit this, and may replace their machines for it: {BY_HAND}"),
        Note::Recreated => "with this annotation Argo CD deletes the object and makes it again: take it off, or pass --allow-unknown if Argo CD does not deploy it".to_owned(),
        Note::Unattached => format!("nothing here refers to it, so there is no telling which machines depend on it: plan it with its Clusters, or {BY_HAND}"),
        Note::Repointed => format!("a reference leads to another object, which leaves what the old one made behind: {BY_HAND}"),
        Note::ChangesRelease { from, to } => {
            format!("it moves from the release {from} to {to}, and {from} deletes it unless it is protected: run `poolctl adopt`, then plan with --live")
        }
        Note::UnsureWhoPrunes(pruner) => {
            format!("it leaves with {}, which only {} heeds: pass --live to show what deploys it", mark(*pruner), tool(*pruner))
        }
        Note::NoClass { class } => format!("what this does depends on the ClusterClass {class}: put that and its templates on both sides, or pass --live"),
        Note::PatchNotEvaluated => {
            "a patch of the class that poolctl cannot evaluate reads this: see whether its result changes, then pass --allow-unknown".to_owned()
        }
        Note::UpgradeReleased => "it no longer holds upgrades back, so it rolls if one is pending: pass --live to see".to_owned(),
        Note::Gap(gap) => format!("{}: {}", gap.what, gap.remedy),
        Note::OldSideIsBlank => "the old side is empty, as it is when the command that wrote it fails: pass --first-install if that is meant".to_owned(),
        Note::OldSideIsCutShort => "the old side seems to be cut short before it: check it, or pass --first-install if it is new".to_owned(),
        Note::MayReplaceCluster(name) => format!("if the live Cluster {name} is of the same release, this deletes it: name the release, or pass --first-install if it is new"),
        Note::OnlyInNamespace(other) => format!("the old side has it only in the namespace {other}: check the namespace, or pass --first-install if it is new"),

        Note::ImmutableTemplate => "the machine template is immutable, and changes under its old name: give it a new one".to_owned(),
        Note::Refused { object, why } => format!("the cluster refuses {object}: {why}"),
        Note::Dropped { object, why } => format!("in {object}, {why}; its deployer drops such a field without an error"),
        Note::BesideRefusal { refused, is_applied: true } => format!("this is applied although {refused} is refused"),
        Note::BesideRefusal { refused, is_applied: false } => format!("this waits until {refused} is no longer refused"),
        Note::TopologyComesOrGoes => "Cluster API refuses to remove a topology, and to add one unless an annotation allows it; it then takes over the running objects".to_owned(),
        Note::UpgradeHeld => "an annotation holds its upgrade back, and its other edits wait too; it rolls when that is removed".to_owned(),

        Note::SkipsMinor { from, to } => format!("from {from} to {to} skips a minor version"),
        Note::Downgrade { from, to } => format!("from {from} to {to} is a downgrade, which Kubernetes does not support"),
        Note::OfHostedControlPlane(step) => format!("its control plane's provider may refuse the new version: {}", words(step)),
        Note::NewerThanControlPlane { control_plane } => format!("it is newer than its control plane ({control_plane}): upgrade that first"),
        Note::TooFarBehind { control_plane } => format!("it is more than three minor versions behind its control plane ({control_plane})"),
        Note::KubeadmNeedsSameMinor { control_plane } => {
            format!("kubeadm joins a machine only at the control plane's minor version ({control_plane}), so it gets none until it is upgraded")
        }

        Note::Deletes { machines: count } => format!("this deletes {}", count.map_or("all its machines".to_owned(), machines)),
        Note::ClusterLeaves => "its Cluster leaves the manifest, and deleting that deletes every machine".to_owned(),
        Note::ContainerLeaves(object) => format!("{object} leaves the manifest, and deleting that deletes this with its machines"),
        Note::DeletesCluster => "deleting a Cluster deletes its workers, its control plane and its infrastructure".to_owned(),
        Note::LeftTheFleet => "it is live, and no release of poolctl.yaml renders it; if it is managed elsewhere, name the release to plan".to_owned(),
        Note::WrongMark { pruner } => format!("{} deploys it, and spares only what has {}", tool(*pruner), mark(*pruner)),
        Note::Kept(pruner) => format!("it leaves the release, and stays in the cluster: it has {}", mark(*pruner)),
        Note::Shrinks { from, to } => format!("the pool shrinks from at least {from} to at most {to}: machines are removed"),
        Note::MayShrink { from, to } => format!("it may have up to {from} machines now, and will have at most {to}; --live shows how many it has"),
        Note::FallsToDefault => "without replicas or the autoscaler's bounds, it falls to Cluster API's default of 1".to_owned(),
        Note::ResetsAutoscaler { to, removes } => {
            let removal = if *removes == 0 { String::new() } else { format!(": this removes {} of {}", machines(*removes), to + removes) };
            format!("spec.replicas is fixed at {to}, so every apply resets the autoscaler's count{removal}")
        }
        Note::Removes { machines: count, of } => format!("this removes {} of {of}", machines(*count)),
        Note::AboveMaximum { by } => format!("the pool is above its maximum, so {} may be removed", machines(*by)),
        Note::NoWorkerClass => "the ClusterClass has no worker class of the name that this pool uses".to_owned(),
        Note::Remediates => "a health check replaces every machine that has this annotation".to_owned(),

        Note::FailsHealthy { condition, is_capped } => {
            let outcome = if *is_capped { "only its cap keeps it from replacing them" } else { "it replaces them again and again" };
            format!("a health check looks for {condition}, which healthy machines have: {outcome}")
        }
        Note::MayFailHealthy { condition } => {
            format!("a health check now replaces machines with {condition}: see that healthy ones lack that, then pass --allow-unknown")
        }
        Note::AlreadyUnhealthy { machines: count } => format!("a health check now covers {} that it finds unhealthy", machines(*count)),
        Note::WasWaiting { machines: count } => format!("it is no longer held back, and {} waited to be replaced", machines(*count)),
        Note::CertificatesExpire { machines: count } => format!("the certificates of {} expire within that time", machines(*count)),

        Note::MachinesHaveIt => "no running machine has to be replaced for this".to_owned(),
        Note::SpellingOnly => "only spelling or order differs, or only the name: undo it, or use --keep-names".to_owned(),
        Note::OnDelete => "the strategy is OnDelete: each machine is replaced only when someone deletes it".to_owned(),
        Note::Paused => "it is paused: this starts when it is resumed".to_owned(),
        Note::Resumes => {
            "it is no longer held back, so whatever changed in the meantime starts now: --live shows which machines differ from it".to_owned()
        }
        Note::OnlyNewMachines => "only new machines get this; `poolctl nodes sync` brings labels and taints to running nodes".to_owned(),
        Note::OldTemplateIsPruned => "before Cluster API v1.8, pruning the old template stalls the roll: render with state or keepTemplates".to_owned(),
        Note::OldTemplateLeavesManifest => format!("before Cluster API v1.8, pruning the old template stalls the roll: give it {}", mark(Pruner::Helm)),
        Note::NotCompared(object) => format!("the contents of {object} are known on one side only, so they were not compared"),
    };
    // Kinds, names and versions come from input.
    words.replace('\n', "\\n")
}
