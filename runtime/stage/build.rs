//! The shell is embedded, and Cargo would not notice a change to it.

fn main() {
    println!("cargo::rerun-if-changed=shell");
}
