//! The code names each object that a profile renders, and a template prints it. The two must agree.

use poolctl_planner::k8s::state::State;

use super::{release, render};
use crate::render::profile::model::{ProfileRelease, Scope};

#[test]
fn every_object_has_the_identity_that_its_text_states() {
    let in_place = include_str!("../../examples/pool.yaml")
        .replace("poolctl:\n", "nodeUpdates: in-place\npoolctl:\n  extensions: true\n");
    let examples = [
        include_str!("../../examples/cluster.yaml"),
        include_str!("../../examples/kubeadm.yaml"),
        include_str!("../../examples/vsphere.yaml"),
        include_str!("../../examples/docker.yaml"),
        include_str!("../../examples/cloudstack.yaml"),
        &in_place,
    ];
    for values in examples {
        let whole = ProfileRelease::read(release(values).target, &State::default(), Scope::Everything, &mut Vec::new());
        for object in render(&whole.unwrap()) {
            assert_eq!(object.key, object.parse().unwrap().key_in(""));
        }
    }
}
