//! Embeds every file of the standard library.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `stdlib` is a link, whose contents `cargo package` copies. A Windows checkout may lack it.
    let home = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let folder = ["stdlib", "../../stdlib"].into_iter().find(|folder| home.join(folder).is_dir());
    let folder = folder.ok_or("the `stdlib` folder is missing")?;
    println!("cargo::rerun-if-changed={folder}");

    let root = home.join(folder);
    let mut table = String::from("&[\n");
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "hap") {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            writeln!(table, "({name:?}, {:?}),", fs::read_to_string(&path)?)?;
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("stdlib.rs"), table + "]\n")?;
    Ok(())
}
