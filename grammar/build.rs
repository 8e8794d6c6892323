fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/hap.lalrpop");
    lalrpop::Configuration::new().set_in_dir("src").set_out_dir(std::env::var("OUT_DIR")?).process()
}
