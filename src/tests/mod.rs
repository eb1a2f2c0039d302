//! Tests that need more than the command line shows. The rest are in `tests/`.

mod edits;
mod every_field;
mod fields;
mod identity;
mod manual;
mod properties;
#[cfg(feature = "system-tests")]
mod recorded;
mod scalars;

use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::Rendered;
use poolctl_planner::k8s::state::State;

use crate::render::profile::Engine;
use crate::render::profile::model::{Overrides, ProfileRelease, Scope, Target};

static ENGINE: std::sync::LazyLock<Engine> = std::sync::LazyLock::new(Engine::default);

fn node(text: &str) -> Node {
    yaml::load_text("test", text).unwrap()
}

/// The release that a values file with `text` describes.
fn release(text: &str) -> ProfileRelease {
    let read = || {
        let given = crate::sources::files::given(&Source::new("values.yaml", text, SourceKind::Values))?;
        let target = Target::resolve(given, &Overrides::default(), &mut Vec::new())?;
        ProfileRelease::read(target, &State::default(), Scope::Pools, &mut Vec::new())
    };
    read().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn render(release: &ProfileRelease) -> Vec<Rendered> {
    crate::ops::render::release(&ENGINE, release, &State::default(), false).unwrap()
}
