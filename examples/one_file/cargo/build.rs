//! Compiles asm.c for the machine that is building, and assembles scale.asm with the result.
use std::env::{consts::EXE_SUFFIX, var};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn main() {
    let out = PathBuf::from(var("OUT_DIR").unwrap());

    // Under this name the program has NASM's defaults.
    let nasm = out.join(format!("nasm{EXE_SUFFIX}"));
    if modified(&nasm) <= modified(Path::new("asm.c")) {
        // For a few files, -O0 saves more time than -O2 would.
        let compiler = var("HOST_CC").unwrap_or("cc".into());
        run(Command::new(compiler).args(["-O0", "-pthread", "asm.c", "-o"]).arg(&nasm));
    }

    let is_windows = var("CARGO_CFG_TARGET_OS").unwrap() == "windows";
    let format = if is_windows { "win64" } else { "elf64" };
    let object = out.join("scale.o");
    run(Command::new(&nasm).args(["-f", format, "src/scale.asm", "-o"]).arg(&object));

    println!("cargo:rustc-link-arg={}", object.display());
    println!("cargo:rerun-if-changed=asm.c");
    println!("cargo:rerun-if-changed=src/scale.asm");
}
