//! Rebuilds when an embedded folder gains or loses a file, which `include_dir!` cannot notice.

fn main() {
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=src/web/templates");
    println!("cargo::rerun-if-changed=src/render/profile/catalog/data");
}
