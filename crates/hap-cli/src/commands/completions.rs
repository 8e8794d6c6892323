//! `hap completions`.

use crate::failure::Outcome;
use clap::CommandFactory;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // The generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "hap", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
