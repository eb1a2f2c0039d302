//! The kubeadm workers' boot commands, run in a folder with stand-ins for the system's programs.

use crate::support::{Dir, Done, find};

/// A machine with the image's own programs, and the rendered commands as the script `boot`.
fn machine() -> Dir {
    let dir = Dir::new();
    let objects = dir.run("template -f examples/kubeadm.yaml").objects();
    let spec = &find(&objects, "KubeadmConfigTemplate", "md0")["spec"]["template"]["spec"];
    assert_eq!(spec["diskSetup"]["filesystems"][0]["overwrite"], false);
    let root = dir.path("root").display().to_string();
    let moved = |script: &str| {
        let paths = [" /usr/bin", "\n/usr/bin", " /persistent", "\"/persistent", "\"/var/lib", "=/etc", " /etc"];
        paths
            .iter()
            .fold(format!("\n{script}"), |script, path| {
                script.replace(path, &format!("{}{root}{}", &path[..1], &path[1..]))
            })
            .trim_start()
            .to_owned()
    };
    let commands: Vec<&str> =
        spec["preKubeadmCommands"].as_array().unwrap().iter().map(|command| command.as_str().unwrap()).collect();
    assert!(
        ["passwd", "mkfs", "{{", "{%", "{#"].iter().all(|word| !spec.to_string().replace("{\"", "").contains(word))
    );
    dir.write("boot", moved(&commands.join("\n")));
    dir.write("installer", moved(spec["files"][0]["content"].as_str().unwrap()));
    dir.sh("mkdir -p root/usr/bin && install installer root/usr/bin/update-k8s.sh && touch mounts").ok();
    for program in ["kubelet", "kubeadm"] {
        dir.write(&format!("root/usr/bin/{program}"), "#!/bin/sh\necho image\n");
        dir.program(program, &format!("sh root/usr/bin/{program}"));
    }
    dir.program("uname", "echo aarch64");
    dir.program("curl", r#"while [ "$1" != -o ]; do shift; done; echo "$3" >> log
        case $3 in *kubelet) says='Kubernetes v1.33.8' ;; *) says=v1.33.8 ;; esac; printf '#!/bin/sh\necho %s\n' "$says" > "$2""#);
    dir.program("mountpoint", r#"grep -q " $2$" mounts"#);
    dir.program("mount", r#"echo "$*" >> mounts"#);
    dir.program("systemctl", r#"echo "$*" >> log"#);
    dir.program("containerd", "echo 'version = 2'");
    dir
}

fn boot(dir: &Dir) -> Done {
    dir.sh("sh boot")
}

#[test]
fn two_boots_install_once_and_mount_once() {
    let dir = machine();
    dir.write("root/persistent/kubelet/data", "kept");
    let _ = (boot(&dir).ok(), boot(&dir).ok());
    let (url, cycle) =
        ("https://dl.k8s.io/release/v1.33.8/bin/linux/arm64", "stop containerd.service\nstart containerd.service\n");
    assert_eq!(dir.read("log"), format!("{url}/kubelet\n{url}/kubeadm\n{cycle}{cycle}"));
    assert_eq!(
        dir.read("mounts").replace(&dir.path("root").display().to_string(), ""),
        "LABEL=persistent /persistent\n--bind /persistent/kubelet /var/lib/kubelet\n--bind /persistent/containerd /var/lib/containerd\n"
    );
    assert_eq!(dir.read("root/persistent/kubelet/data"), "kept");
}

#[test]
fn a_failed_download_leaves_both_of_the_images_programs() {
    let dir = machine();
    dir.program(
        "curl",
        r#"while [ "$1" != -o ]; do shift; done; echo half > "$2"; case $3 in *kubeadm) exit 22 ;; esac"#,
    );
    boot(&dir).ok().warns(&["the image's own"]);
    assert_eq!(
        dir.sh("kubelet; kubeadm; ls -A root/usr/bin; tail -n 1 log").out,
        "image\nimage\nkubeadm\nkubelet\nupdate-k8s.sh\nstart containerd.service\n"
    );
}

#[test]
fn a_node_without_its_disk_does_not_join() {
    let dir = machine();
    dir.program("mount", "exit 32");
    boot(&dir).exits(1).warns(&["not mounted"]);
}

#[test]
fn containerd_1_and_2_are_pointed_at_the_registry_folder() {
    let setting = "  config_path = \"/etc/containerd/certs.d\"\n";
    let (one, two) =
        ("[plugins.\"io.containerd.grpc.v1.cri\".registry]\n", "  [plugins.'io.containerd.cri.v1.images'.registry]\n");
    let other = "  [plugins.'io.containerd.transfer.v1.local']\n    config_path = ''\n";
    for (before, after) in [
        (format!("version = 2\n{one}    config_path = \"\"\n{other}"), format!("version = 2\n{one}{setting}{other}")),
        (format!("version = 3\n{two}    config_path = ''\n{other}"), format!("version = 3\n{two}{setting}{other}")),
        (format!("version = 3\n{two}"), format!("version = 3\n{two}{setting}")),
        (String::new(), format!("version = 2\n{one}{setting}")),
    ] {
        let dir = machine();
        dir.write("root/etc/containerd/config.toml", before);
        for _ in 0..2 {
            boot(&dir).ok();
            assert_eq!(dir.read("root/etc/containerd/config.toml"), after);
        }
    }
}
