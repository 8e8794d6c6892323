//! Errors as data.

use std::fmt;

use crate::Span;

/// Reading stops at this many errors: the file is probably not a script at all.
const MAX_ERRORS: usize = 200;

/// A mistake in the text, in an author's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// A few words to show at the span.
    pub label: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
    /// Whether the mistake is to have passed the limit on nesting.
    pub is_too_deep: bool,
}

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        SyntaxError { span, message: message.into(), label: None, help: None, is_too_deep: false }
    }

    pub(crate) fn with_label(self, label: impl Into<String>) -> Self {
        SyntaxError { label: Some(label.into()), ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        SyntaxError { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// The errors of one file so far.
pub(crate) struct Errors {
    all: Vec<SyntaxError>,
    /// The spans of those given to `push_unless_explained`.
    symptoms: Vec<Span>,
    max_nesting: usize,
    too_deep: Option<Span>,
}

impl Errors {
    pub fn new(max_nesting: usize) -> Self {
        Errors { all: Vec::new(), symptoms: Vec::new(), max_nesting, too_deep: None }
    }

    pub fn push(&mut self, error: SyntaxError) {
        if !self.is_full() {
            self.all.push(error);
        }
    }

    /// Adds an error that is dropped in the end if another stands before it on its line.
    pub fn push_unless_explained(&mut self, error: SyntaxError) {
        if !self.is_full() {
            self.symptoms.push(error.span);
            self.all.push(error);
        }
    }

    /// Only the first is kept, since one deep nest passes the limit many times.
    pub fn too_deep(&mut self, span: Span) {
        self.too_deep.get_or_insert(span);
    }

    pub fn is_full(&self) -> bool {
        self.all.len() >= MAX_ERRORS
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Takes back all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
    }

    pub fn finish(mut self, text: &str) -> Vec<SyntaxError> {
        let is_full = self.is_full();
        if let Some(span) = self.too_deep {
            let message = format!("this is nested too deeply: the limit is {} levels", self.max_nesting);
            let help = "give some of its parts names, with `let`, a function or a goal";
            self.all
                .push(SyntaxError { is_too_deep: true, ..SyntaxError::new(span, message).with_help(help) });
        }
        self.all.sort_by_key(|error| error.span.start);
        self.all.dedup_by(|error, earlier| {
            self.symptoms.contains(&error.span) && !text[earlier.span.to(error.span).range()].contains('\n')
        });
        if is_full && let Some(last) = self.all.last() {
            let error = SyntaxError::new(last.span, format!("stopped after {MAX_ERRORS} errors"));
            self.all.push(error.with_help("mend these and try again; is this file a Hap script?"));
        }
        self.all
    }
}
