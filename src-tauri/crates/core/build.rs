fn main() {
    // The examples are built in, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=../../../tasks");
}
