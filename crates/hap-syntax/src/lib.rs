//! Turns the text of a Hap file into a syntax tree, its comments and its errors.

pub use hap_grammar::ast;
pub use hap_grammar::ast::Span;

/// A nesting limit that no script written by hand comes near.
pub const DEFAULT_MAX_NESTING: usize = 200;

/// All that the parser found in a file.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// As much of the file as could be read, even if there are errors.
    pub file: ast::File,
    /// In the order of the text.
    pub errors: Vec<SyntaxError>,
    /// In the order of the text, doc comments included.
    pub comments: Vec<Comment>,
}

/// A mistake in the text, in an author's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// A few words to show at the span.
    pub label: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
}

/// A comment, from its slashes up to the end of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    pub span: Span,
    /// Whether it starts with exactly three slashes.
    pub is_doc: bool,
}
