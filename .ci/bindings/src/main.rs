//! cbindgen and wasm-bindgen as libraries, which build in a fraction of the time that their commands take.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["c", folder] => cbindgen::Builder::new()
            .with_config(cbindgen::Config::from_file(format!("{folder}/cbindgen.toml"))?)
            .with_src(format!("{folder}/src/lib.rs"))
            .generate()?
            .write(std::io::stdout()),
        ["js", module, folder] => Bindgen::new()
            .input_path(module)
            .out_name("hap")
            .web(true)?
            .typescript(true)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(folder)?,
        _ => return Err("usage: hap-bindings c CRATE | hap-bindings js MODULE.wasm FOLDER".into()),
    }
    Ok(())
}
