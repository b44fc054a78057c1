//! Tells the bindings which Python they are built for, as in `#[cfg(Py_GIL_DISABLED)]`.

fn main() {
    // Without this line, a change to any file of the project would rebuild the crate.
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "python")]
    pyo3_build_config::use_pyo3_cfgs();
}
