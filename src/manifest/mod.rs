//! Kubernetes objects from any stream, with their text and their data.

pub mod diff;
pub mod keys;
pub mod meaning;
mod object;
mod objects;
mod pools;
mod stream;
pub mod talos;
mod v1beta2;

pub use object::{Object, api_group};
pub use objects::Objects;
pub use pools::{PoolId, PoolObjects, Reference};
pub use stream::{GENERATED, documents, objects, sort_for_install, write};

pub const DEPLOYMENT: &str = "MachineDeployment";
pub const MACHINE_SET: &str = "MachineSet";
pub const HEALTH_CHECK: &str = "MachineHealthCheck";
pub const MONITOR: &str = "WorkloadMonitor";
pub const KUBEADM_TEMPLATE: &str = "KubeadmConfigTemplate";
pub const TALOS_TEMPLATE: &str = "TalosConfigTemplate";
