//! Which items may stand at the top of a file, among an entity's members, and in a body.

use crate::ast::{Assign, Block, Decl, DeclKind, Expr, ExprKind, File, Span, Stmt, StmtKind, Variable};
use crate::builder::{Builder, Problem};

/// Where an item stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    File,
    /// Directly inside an agent, a thing or a trait.
    Members,
    Body,
}

pub enum Item {
    Decl(Decl),
    Stmt(Stmt),
}

pub struct Braces {
    pub items: Vec<Item>,
    pub span: Span,
}

impl Builder<'_> {
    pub fn file(&mut self, items: Vec<Item>) -> File {
        File { decls: self.decls(items, Place::File) }
    }

    pub fn members(&mut self, braces: Braces) -> Box<[Decl]> {
        self.decls(braces.items, Place::Members)
    }

    pub fn block(&mut self, braces: Braces) -> Block {
        let stmts = braces.items.into_iter().map(|item| match item {
            Item::Stmt(stmt) => stmt,
            Item::Decl(Decl { span, .. }) => {
                self.report(Problem::Misplaced { span, place: Place::Body });
                Stmt { kind: StmtKind::Error, annotations: Box::default(), span }
            }
        });
        Block { stmts: stmts.collect(), span: braces.span }
    }

    fn decls(&mut self, items: Vec<Item>, place: Place) -> Box<[Decl]> {
        // Steps in a row are one mistake: the body around them is missing.
        let mut follows_stray_step = false;
        let decls = items.into_iter().map(|item| {
            let is_step = matches!(&item, Item::Stmt(stmt) if !matches!(stmt.kind, StmtKind::Let(_) | StmtKind::Demon(_)));
let (kind, span) = match item {
                Item::Decl(decl) => (Some(decl.kind), decl.span),
                Item::Stmt(Stmt { kind, annotations, span }) => {
                    (as_declaration(kind).filter(|_| annotations.is_empty()), span)
                }
            };

            let kind = kind.filter(|kind| belongs(kind, place)).unwrap_or_else(|| {
                if !(is_step && follows_stray_step) {
                    self.report(Problem::Misplaced { span, place });
                }
                DeclKind::Error
            });
            follows_stray_step = is_step && matches!(kind, DeclKind::Error);
            Decl { kind, doc: None, span }
        });
        decls.collect()
    }
}

/// The declaration that is written just like this statement, if there is one.
fn as_declaration(kind: StmtKind) -> Option<DeclKind> {
    match kind {
        StmtKind::Demon(demon) => Some(DeclKind::Demon(demon)),
        StmtKind::Assign(assign) => match *assign {
            Assign { target: Expr { kind: ExprKind::Name(name), .. }, op: None, value } => {
                Some(DeclKind::Set(Box::new(Variable { name, value })))
            }
            _ => None,
        },
        StmtKind::Error => Some(DeclKind::Error),
        _ => None,
    }
}

fn belongs(kind: &DeclKind, place: Place) -> bool {
    use DeclKind::*;
    match kind {
        Use(_) | Const(_) | Record(_) | Event(_) | Resource(_) | Annotation(_) | Invariant(_) | Entity(_) => {
            place == Place::File
        }
        Set(_) | Goal(_) | Demon(_) | Generator(_) | Without(_) => place == Place::Members,
        Var(_) | Fn(_) | Act(_) | Production(_) | Conflict(_) | Emotion(_) | Feature(_) | Error => true,
    }
}
