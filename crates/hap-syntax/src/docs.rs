//! Gives each declaration the `///` lines that stand directly above it.

use crate::Comment;
use crate::ast::{Decl, DeclKind};

pub fn attach(text: &str, comments: &[Comment], decls: &mut [Decl]) {
    for decl in decls {
        decl.doc = doc_above(text, comments, decl.span.start);
        if let DeclKind::Entity(entity) = &mut decl.kind {
            attach(text, comments, &mut entity.members);
        }
    }
}

fn doc_above(text: &str, comments: &[Comment], mut below: u32) -> Option<Box<str>> {
    let mut lines = Vec::new();
    for comment in comments[..comments.partition_point(|comment| comment.span.start < below)].iter().rev() {
        let gap = &text[comment.span.end as usize..below as usize];
        let before = text[..comment.span.start as usize].trim_end_matches([' ', '\t', '\u{feff}']);
        let has_own_line = before.is_empty() || before.ends_with('\n');
        if !has_own_line || !gap.trim_end().is_empty() || gap.matches('\n').count() > 1 {
            break;
        }
        if comment.is_doc {
            let line = &text[comment.span.range()]["///".len()..];
            lines.push(line.strip_prefix(' ').unwrap_or(line));
        }
        below = comment.span.start;
    }
    lines.reverse();
    (!lines.is_empty()).then(|| lines.join("\n").into())
}
