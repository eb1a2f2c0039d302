//! A node's data disks. A provider only attaches them; cloud-init must be told to format and mount them.

use poolctl_base::text;
use serde::Serialize;

use super::input::group::KubeletDisk;
use super::input::scalars;
use super::reader::{At, Place, Reader};

const USUAL_FILESYSTEM: &str = "ext4";
/// `kubeadm/bind-disk.sh` looks for the kubelet's disk under these.
const KUBELET_LABEL: &str = "persistent";
const KUBELET_PATH: &str = "/persistent";

/// A disk that the machine template attaches.
#[derive(Clone, Debug, Default)]
pub struct DataDisk {
    /// Its device in the node, where the values say.
    pub device: Option<String>,
    pub bytes: Option<f64>,
    pub filesystem: Option<At<Filesystem>>,
}

/// A file system over a whole device, and where it is mounted.
#[derive(Clone, Debug, Serialize)]
pub struct Filesystem {
    pub device: String,
    pub kind: String,
    pub label: String,
    pub path: String,
}

/// What a node does with its data disks.
#[derive(Default)]
pub struct Setup {
    pub filesystems: Vec<Filesystem>,
    /// The one of the machine's disks that the kubelet uses.
    pub kubelet: Option<DataDisk>,
}

impl Filesystem {
    pub fn new(device: &str, kind: Option<&str>, label: &str, path: &str) -> Self {
        let kind = kind.unwrap_or(USUAL_FILESYSTEM).to_owned();
        Self { device: device.to_owned(), kind, label: label.to_owned(), path: path.to_owned() }
    }

    /// Cluster API copies each of these into cloud-init's YAML without quotes, and from there into fstab.
    fn check(&self, place: &Place, reader: &mut Reader<'_>) {
        let is_word = |text: &str| scalars::is_bare(text) && !text.contains(' ') && text.len() <= 128;
        let label_length = if self.kind == "xfs" { 12 } else { 16 };
        let mut refuse = |key, value: &str, what, rule: &str| {
            scalars::refuse::<()>(reader, &place.missing(key), value, what, rule);
        };
        if !is_word(&self.device) || !self.device.starts_with("/dev/") {
            refuse("device", &self.device, "a device", "write its path, as in /dev/sdb");
        }
        if !is_word(&self.kind) {
            refuse("filesystem", &self.kind, "a file system", "write one such as ext4 or xfs");
        }
        if !is_word(&self.label) || self.label.len() > label_length {
            refuse(
                "label",
                &self.label,
                "a file system's label",
                &format!("write one word of at most {label_length} characters"),
            );
        }
        if !is_word(&self.path) || !self.path.starts_with('/') || self.path == "/" {
            refuse("mountPath", &self.path, "a folder to mount a disk on", "write an absolute path without spaces");
        }
    }

    /// What this has in common with `other` that two file systems cannot share.
    fn clash(&self, other: &Self) -> Option<String> {
        let pairs = [
            ("device", &self.device, &other.device),
            ("label", &self.label, &other.label),
            ("folder", &self.path, &other.path),
        ];
        let (what, value, _) = pairs.into_iter().find(|(_, ours, theirs)| ours == theirs)?;
        Some(format!("the {what} {}", text::brief(value)))
    }
}

impl Setup {
    pub fn read(disks: &[DataDisk], kubelet: Option<&At<KubeletDisk>>, reader: &mut Reader<'_>) -> Self {
        let mut setup = Self::default();
        let mut wanted: Vec<At<Filesystem>> = disks.iter().filter_map(|disk| disk.filesystem.clone()).collect();
        if let Some(given) = kubelet
            && let Some(device) = reader.require(&given.device, &given.place, "device")
        {
            setup.kubelet = find_disk(disks, device, reader);
            let kind = given.filesystem.as_ref().map(|kind| kind.as_str());
            let value = Filesystem::new(device, kind, KUBELET_LABEL, KUBELET_PATH);
            wanted.push(At { value, place: given.place.clone() });
        }
        for At { value, place } in wanted {
            value.check(&place, reader);
            if let Some(shared) = setup.filesystems.iter().find_map(|earlier| value.clash(earlier)) {
                let error = place.error(format!("two file systems have {shared}"));
                reader.note(error.help("give each disk one use: either a folder of its own, or the kubelet's data"));
            }
            setup.filesystems.push(value);
        }
        setup
    }
}

/// A node whose kubelet disk is missing never joins, so the machine must attach one that can be `device`.
fn find_disk(disks: &[DataDisk], device: &At<String>, reader: &mut Reader<'_>) -> Option<DataDisk> {
    if let Some(named) = disks.iter().find(|disk| disk.device.as_ref() == Some(&device.value)) {
        return Some(named.clone());
    }
    let unnamed: Vec<&DataDisk> = disks.iter().filter(|disk| disk.device.is_none()).collect();
    match unnamed[..] {
        [] => {
            let error = device.place.error(format!("the machines have no data disk {}", text::brief(device)));
            reader.report(
                error.help("attach one with machine.dataDisks on vSphere, or machine.diskOffering on CloudStack"),
            )
        }
        [only] => Some(only.clone()),
        _ => Some(DataDisk::default()),
    }
}
