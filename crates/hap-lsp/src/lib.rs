//! The language server behind `hap lsp`. `.ci/editors` tests it through Neovim.
//!
//! It keeps no incremental state: after a change, the story that a file belongs to is compiled afresh, and
//! each feature reads the compiler's index of symbols.

mod analysis;
mod completion;
mod diagnostics;
mod documents;
mod highlighting;
mod libraries;
mod navigation;
mod outline;
mod positions;
mod rename;
mod server;
mod stories;
mod workspace;

/// Serves one editor on standard input and output, until it asks for an exit.
pub fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let (connection, threads) = lsp_server::Connection::stdio();
    match server::run(connection)? {
        server::Stop::Orderly => Ok(threads.join()?),
        server::Stop::Abrupt => {
            threads.join()?;
            Err("the editor left without asking it to shut down".into())
        }
    }
}
