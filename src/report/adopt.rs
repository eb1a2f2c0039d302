//! The report of `adopt`: each pool's next step, in words for whoever manages its releases.

use poolctl_base::text;
use serde_json::json;

use super::{row, table};
use crate::ops::adopt::{Resource, Standing, Step};

pub fn text(pools: &[Standing]) -> String {
    let mut rows = vec![row(["POOL", "OWNER", "DONE NOW", "NEXT"])];
    for pool in pools {
        let applied = text::join(pool.applied.iter().map(|step| format!("{step:?}").to_lowercase()), ", ");
        let applied = if applied.is_empty() { "-" } else { &applied };
        rows.push(row([&pool.name, pool.owner.as_deref().unwrap_or("-"), applied, &next(pool)]));
        rows.extend(commands(pool).iter().map(|command| row(["", "", "", command])));
    }
    table(&rows)
}

pub fn json(pools: &[Standing]) -> String {
    let pool = |pool: &Standing| {
        json!({
            "name": pool.name,
            "namespace": pool.namespace,
            "owner": pool.owner,
            "applied": pool.applied,
            "step": pool.step,
            "next": next(pool),
            "resource": pool.resource,
            "commands": commands(pool),
        })
    };
    super::json(json!({"pools": pools.iter().map(pool).collect::<Vec<_>>()}))
}

/// What a run that waits says of one pool.
pub fn waiting(pool: &Standing) -> String {
    let commands: String = commands(pool).iter().map(|command| format!("\n  {}", text::visible(command))).collect();
    format!("{}: {}{commands}", text::brief(&pool.name), text::visible(&step(pool)))
}

fn next(pool: &Standing) -> String {
    match pool.step {
        Step::Wait | Step::Done => step(pool),
        _ if pool.is_ours => step(pool),
        _ => format!("{}, then run this again", step(pool)),
    }
}

fn step(pool: &Standing) -> String {
    let (release, group) = (&pool.release, &pool.group);
    let apply = "run again with --apply, to";
    match (pool.step, &pool.resource) {
        (Step::Protect, _) => format!("{apply} mark its objects with helm.sh/resource-policy=keep"),
        (Step::DropFromCluster, None) => format!("upgrade the release {release} without the group {group}"),
        (Step::DropFromCluster, Some(resource)) => format!("take the group {group} out of {}", edited(resource)),
        (Step::KeepInManifest, _) => {
            format!("upgrade the release {release} through `poolctl post-render --keep-pools`")
        }
        (Step::Uninstall, _) => format!("uninstall the release {release}, which leaves the pool in place"),
        (Step::Suspend, Some(resource)) if !pool.is_ours => format!("set spec.suspend: true in {}", edited(resource)),
        (Step::Suspend, _) => {
            format!("{apply} suspend the release {release}; deleting its resource before that deletes the pool")
        }
        (Step::DeleteResource, resource) => deletion(resource.as_ref()),
        (Step::Forget, _) => {
            format!("delete what is left of the release {release}; never uninstall it, as that deletes the pool")
        }
        (Step::Resume, _) => format!("resume the release {release}, which Flux leaves alone while it is suspended"),
        (Step::Transfer, _) => format!("{apply} give its objects to the release {release}"),
        (Step::Install, None) if pool.back => format!("upgrade the release {release} with the group {group} restored"),
        (Step::Install, Some(resource)) if pool.back => format!("put the group {group} back into {}", edited(resource)),
        (Step::Install, Some(resource)) => format!("wait for Flux to install {}", title(resource)),
        (Step::Install, None) => installation(pool),
        (Step::Refresh, None) => {
            format!("upgrade the release {release} once more, so that it forgets the pool's templates")
        }
        (Step::Refresh, Some(_)) if pool.is_ours => {
            format!("{apply} have Flux upgrade the release {release}, which still holds the pool's templates")
        }
        (Step::Refresh, Some(_)) => format!("wait for Flux to upgrade the release {release} once more"),
        (Step::Unprotect, _) => format!("{apply} take helm.sh/resource-policy=keep off its objects"),
        (Step::Wait, resource) => {
            let status = text::brief(pool.unsettled.as_deref().unwrap_or_default());
            let advice =
                if resource.is_some() { "let Flux finish or retry" } else { "let it finish, or upgrade it again" };
            format!("the release {release} is {status}: {advice}; do not roll it back")
        }
        (Step::Done, _) => format!("nothing: it belongs to the release {release}"),
    }
}

fn title(resource: &Resource) -> String {
    format!("{} {}/{}", resource.kind, resource.namespace, resource.name)
}

/// A resource, with where an edit of it lasts.
fn edited(resource: &Resource) -> String {
    match &resource.kustomization {
        Some(source) => format!("{}, in the repository that the Kustomization {source} applies", title(resource)),
        None => title(resource),
    }
}

fn installation(pool: &Standing) -> String {
    let release = &pool.release;
    match &pool.cluster_resource {
        None => format!("install the release {release} with these values"),
        Some(cluster) if cluster.is_cozystacks() => {
            "create the pool's KubernetesNodes resource, as `split --as resources` writes it".to_owned()
        }
        Some(_) => {
            format!("create a HelmRelease for the release {release} with these values, and without install.remediation")
        }
    }
}

fn deletion(resource: Option<&Resource>) -> String {
    let Some(resource) = resource else { return String::new() };
    let title = title(resource);
    match (&resource.kustomization, resource.is_cozystacks()) {
        (None, false) => format!("delete {title} while it is suspended"),
        (None, true) => {
            format!("delete {title} now; an edit of it first would lift the suspension, and the pool would go too")
        }
        (Some(_), false) => format!("remove {}", edited(resource)),
        (Some(source), true) => format!(
            "suspend the Kustomization {source}, as an update of {title} would lift the suspension; delete that, remove it from the repository, and resume the Kustomization"
        ),
    }
}

/// The commands that make the step, where they don't depend on the user's files.
fn commands(pool: &Standing) -> Vec<String> {
    match (pool.step, &pool.resource, &pool.leftovers) {
        (Step::Resume, Some(resource), _) if resource.kustomization.is_none() || resource.is_cozystacks() => {
            let [namespace, helm_release] =
                [&resource.namespace, &resource.helm_release].map(|name| text::shell_word(name));
            vec![format!(
                r#"kubectl -n {namespace} patch helmrelease {helm_release} --type=merge -p '{{"spec":{{"suspend":false}}}}'"#
            )]
        }
        (Step::Forget, _, Some(leftovers)) => {
            let mut commands = Vec::new();
            if !leftovers.kinds.is_empty() {
                let kinds = text::join(&leftovers.kinds, ",");
                commands.push(format!(
                    "kubectl -n {} delete {kinds} -l {}",
                    text::shell_word(&pool.namespace),
                    leftovers.selector
                ));
            }
            commands.push(format!(
                "kubectl -n {} delete secret -l owner=helm,name={}",
                text::shell_word(&leftovers.storage_namespace),
                text::shell_word(&pool.release)
            ));
            commands
        }
        _ => Vec::new(),
    }
}
