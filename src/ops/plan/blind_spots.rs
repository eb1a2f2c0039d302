//! What a chart's render could not see. It is tried another way, and where machines are then lost there is a gap.

use std::collections::BTreeSet;

use poolctl_base::diagnostic::Result;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_chart::{Answer, Cluster, HelmVersion, Query};
use poolctl_planner::k8s::Objects;
use poolctl_planner::k8s::state::State;
use poolctl_planner::plan::Planner;
use poolctl_planner::{Action, Gap, OwnerId, Snapshot};

use super::recipe::Charted;
use super::{Rendering, coverage, lookups};
use crate::ops::charts::{self, ChartRender, FIRST_CHANCE};
use crate::render::chart::{self, ChartRelease};
use crate::sources::charts::api_groups;

/// The oldest Kubernetes that a management cluster of the supported Cluster API versions runs.
const OLDEST_KUBERNETES: &str = "1.28.0";

/// The two renders of one release that has changed. An old side that is a manifest or the state has none.
pub struct Upgrade<'a> {
    pub old: Option<&'a ChartRender>,
    pub new: &'a ChartRender,
    pub rendering: &'a Rendering,
    pub cluster: &'a dyn Cluster,
    /// The cluster has answered for its capabilities.
    pub is_live: bool,
}

/// Answers what nobody could with an object that has nothing in it.
struct Something<'a>(&'a dyn Cluster);

impl Cluster for Something<'_> {
    fn look_up(&self, query: &Query) -> Result<Answer> {
        let answer = self.0.look_up(query)?;
        let Answer::Unanswered = answer else { return Ok(answer) };
        let mut object =
            Node::from_entries([("kind", query.kind.as_str().into()), ("data", Node::map()), ("spec", Node::map())]);
        *object.entry_at("metadata.name") = query.name.as_str().into();
        Ok(Answer::Found(if query.name.is_empty() {
            Node::from_entries([("items", vec![object].into())])
        } else {
            object
        }))
    }
}

impl Upgrade<'_> {
    pub fn gaps(&self) -> Vec<Gap> {
        [
            self.other_helms(),
            self.capabilities(),
            self.first_upgrade(),
            self.lookups(),
            self.unseen_values(),
            self.hooks(),
        ]
        .concat()
    }

    fn renders(&self) -> impl Iterator<Item = &ChartRender> {
        self.old.into_iter().chain([self.new])
    }

    fn other_helms(&self) -> Vec<Gap> {
        let differs =
            |render: &ChartRender| render.output.calls.reads.helm_version || render.release.given.in_helm_3.is_some();
        if self.new.release.options.helm.is_some() || !self.renders().any(differs) {
            return Vec::new();
        }
        let under = |helm: HelmVersion| {
            let lost = self.lost_if(self.cluster, |release, _| {
                (release.options.helm, release.given) = (Some(helm), release.given.clone().under(Some(helm)));
            });
            let remedy = "say which Helm deploys it, with --helm-version or `helm` in poolctl.yaml";
            self.gaps_for(lost, &format!("under Helm {helm} this may cost machines, and under 4.2 it does not"), remedy)
        };
        HelmVersion::ALL.into_iter().map(under).find(|gaps| !gaps.is_empty()).unwrap_or_default()
    }

    fn capabilities(&self) -> Vec<Gap> {
        let (options, mut gaps) = (&self.new.release.options, Vec::new());
        if self.is_live {
            return gaps;
        }
        let answers = self.renders().flat_map(|render| &render.output.calls.reads.apis);
        let lacking: BTreeSet<&String> = answers.filter(|(_, is_served)| !**is_served).map(|(api, _)| api).collect();
        // A list that was given is taken to be whole.
        if !lacking.is_empty() && options.api_versions.is_empty() {
            let lost = self.lost_if(self.cluster, |release, _| {
                release.options.api_versions.extend(lacking.iter().copied().cloned())
            });
            let what =
                format!("if the cluster serves {}, this costs machines", text::brief(&text::join(&lacking, ", ")));
            gaps.extend(self.gaps_for(lost, &what, "pass --live, or --api-versions with those that it serves"));
        }
        if options.kube_version.is_empty() && self.renders().any(|render| render.output.calls.reads.kube_version) {
            let lost = self
                .lost_if(self.cluster, |release, _| OLDEST_KUBERNETES.clone_into(&mut release.options.kube_version));
            gaps.extend(self.gaps_for(
                lost,
                "under an older Kubernetes this costs machines",
                "pass --live, or --kube-version",
            ));
        }
        gaps
    }

    /// The old side was rendered as an upgrade, and may have been the first install.
    fn first_upgrade(&self) -> Vec<Gap> {
        let may_differ = |old: &&ChartRender| {
            old.release.options.is_upgrade && (old.output.calls.reads.is_upgrade || old.output.calls.reads.revision)
        };
        if self.old.filter(may_differ).is_none() {
            return Vec::new();
        }
        let lost = self.lost_if(self.cluster, |release, is_old| {
            (release.options.is_upgrade, release.options.revision) = (!is_old, Some(if is_old { 1 } else { 2 }));
        });
        self.gaps_for(lost, "if this is the release's first upgrade, it costs machines", "pass --live")
    }

    /// Pools that the render lacks because a lookup found nothing. Those that it has are judged with their rows.
    fn lookups(&self) -> Vec<Gap> {
        let (Some(old), Some(first)) =
            (self.old, self.renders().find_map(|render| render.output.calls.unanswered.first()))
        else {
            return Vec::new();
        };
        let what =
            format!("nothing answered the lookup of {} at {}, and pools may depend on it", first.query, first.span);
        let remedy = "pass --live, or --state with that kind in it";
        let lost = self.lost_if(&Something(self.cluster), |_, _| {});
        let has_machines_of = |file: &str| {
            self.new.objects.iter().any(|object| {
                object.is_of_cluster_api()
                    && object
                        .file
                        .as_deref()
                        .is_some_and(|path| file.ends_with(path.split_once('/').map_or(path, |(_, rest)| rest)))
            })
        };
        let is_silenced = self.new.output.calls.unanswered.iter().any(|lookup| {
            api_groups::renders_machines(&lookup.start.source.text) && !has_machines_of(&lookup.start.source.name)
        });
        if lost.is_empty() && is_silenced && self.hides_change(old) {
            return vec![self.gap(Vec::new(), &what, remedy)];
        }
        self.gaps_for(lost, &what, remedy)
    }

    fn unseen_values(&self) -> Vec<Gap> {
        let unseen = self.rendering.declared.unresolved.iter().find(|one| one.hides_values && !one.is_presumed);
        match (self.old, unseen) {
            (Some(old), Some(unseen)) if self.hides_change(old) => {
                let what = format!("a change leaves no trace in the render, and {} may switch it on", unseen.what);
                let owners = poolctl_planner::owner_ids(&self.new.objects, &self.new.release.namespace);
                vec![self.gap(owners.into_iter().map(|id| id.name).collect(), &what, &unseen.help)]
            }
            _ => Vec::new(),
        }
    }

    fn hides_change(&self, old: &ChartRender) -> bool {
        let new = Charted { render: self.new, cluster: self.cluster };
        lookups::hides_change(old, new) || lookups::hides_edit(old, new)
    }

    /// Hooks are no part of a release, so the planner never sees them.
    fn hooks(&self) -> Vec<Gap> {
        let hooks = self.new.output.documents.iter().filter(|document| document.is_hook());
        let mut objects = hooks.filter_map(|document| chart::rendered(document).parse().ok());
        let runs_again =
            |events: &str| self.rendering.declared.release.deployer.only_templates() || events.contains("upgrade");
        let found = objects.find(|object| {
            object.annotation("helm.sh/hook").is_some_and(runs_again) && coverage::owns_machines(object)
        });
        let is_new_hook = |object: &poolctl_planner::k8s::Object| {
            self.old.is_some_and(|old| old.objects.counterpart(object, "").is_some())
        };
        let gap = |object: poolctl_planner::k8s::Object| {
            let what = format!("{} is a hook, which is deleted and made again at each upgrade", object.title());
            self.gap(Vec::new(), &what, "make it an ordinary object")
        };
        Vec::from_iter(found.filter(|object| !is_new_hook(object)).map(gap))
    }

    /// The owners that lose machines only if both renders are made with `vary`, which is told if it has the old one.
    fn lost_if(&self, cluster: &dyn Cluster, vary: impl Fn(&mut ChartRelease, bool)) -> BTreeSet<OwnerId> {
        let varied = |render: &ChartRender, is_old: bool| {
            let mut release = render.release.clone();
            vary(&mut release, is_old);
            let output = release.render(cluster, FIRST_CHANCE)?;
            charts::objects(&release, &output, &[&render.objects])
        };
        let old = self.old.map_or_else(|| Ok(self.new.objects.clone()), |old| varied(old, true));
        let lost = match (old, varied(self.new, false)) {
            (Ok(old), Ok(new)) => self.lost(old, new),
            // What Helm fails to render is not deployed.
            (Err(error), _) | (_, Err(error)) if !poolctl_chart::is_inexact(&error) => BTreeSet::new(),
            _ => poolctl_planner::owner_ids(&self.new.objects, &self.new.release.namespace).into_iter().collect(),
        };
        match self.old {
            Some(old) if !lost.is_empty() => &lost - &self.lost(old.objects.clone(), self.new.objects.clone()),
            _ => lost,
        }
    }

    fn lost(&self, old: Objects, new: Objects) -> BTreeSet<OwnerId> {
        let [old, new] = [old, new].map(|objects| Snapshot {
            objects,
            namespace: self.new.release.namespace.clone(),
            ..Snapshot::default()
        });
        let rows = Planner::new(&old, &State::default()).plan(&new);
        rows.into_iter().filter(|(_, found)| found.action() >= Action::Shrink).map(|(id, _)| id).collect()
    }

    fn gaps_for(&self, lost: BTreeSet<OwnerId>, what: &str, remedy: &str) -> Vec<Gap> {
        lost.into_iter().map(|id| Gap { namespace: id.namespace, ..self.gap(vec![id.name], what, remedy) }).collect()
    }

    fn gap(&self, owners: Vec<String>, what: &str, remedy: &str) -> Gap {
        let ChartRelease { namespace, name, .. } = &self.new.release;
        let inputs = self
            .renders()
            .map(|render| (render.release.chart.digest(), yaml::inline(&render.release.given.values.clone().sorted())));
        let fingerprint = text::fingerprint(&inputs.collect::<Vec<_>>());
        Gap {
            namespace: namespace.clone(),
            release: name.clone(),
            owners,
            what: what.to_owned(),
            remedy: remedy.to_owned(),
            fingerprint,
        }
    }
}
