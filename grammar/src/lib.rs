//! Hap's grammar, with the tokens that it reads and the tree that it builds.
//!
//! Use it through `hap-syntax`, which adds the lexer and words the errors.

pub mod ast;
