//! Rebuilds when the facts gain or lose a file, which `include_dir!` cannot notice.

fn main() {
    println!("cargo::rerun-if-changed=src/facts/data");
}
