fn main() {
    // The examples and the demo are built in, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=../../../tasks");
    println!("cargo::rerun-if-changed=demo");
}
