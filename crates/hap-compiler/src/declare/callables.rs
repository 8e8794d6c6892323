//! Functions, acts and goals: what a layer holds under a name.

use hap_ir::{
    Act, BlockId, CodeId, Function, FunctionId, FunctionKind, LayerId, Member, Monitors, NameId, Parameter,
    Production, Span,
};
use hap_syntax::ast::{Body, Decl, DeclKind, Name, Param, Path};
use indexmap::map::Entry;

use super::{Declaring, Job};
use crate::attributes::TAKES_LABEL;
use crate::compiler::{Compiler, Site};
use crate::indexer::Family;
use crate::parameters::Parameters;
use crate::sources::at;
use crate::{Code, Diagnostic};

/// Calls of a goal are checked against this many spellings of its parameters, and against every count.
const MAX_HEADS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallableKind {
    Function,
    Act,
    Goal,
}

impl CallableKind {
    pub fn described(self) -> &'static str {
        match self {
            CallableKind::Function => "a function",
            CallableKind::Act => "an act",
            CallableKind::Goal => "a goal",
        }
    }
}

pub struct Callable<'a> {
    pub member: Member,
    /// Its parameter lists. There is one, unless the productions of a goal spell theirs differently.
    pub heads: Vec<Parameters<'a>>,
    /// The name where it is first declared.
    pub span: Span,
}

impl Callable<'_> {
    pub fn kind(&self) -> CallableKind {
        match self.member {
            Member::Function(_) => CallableKind::Function,
            Member::Act(_) => CallableKind::Act,
            Member::Goal(_) => CallableKind::Goal,
        }
    }

    pub fn function(&self) -> Option<FunctionId> {
        match self.member {
            Member::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether a declaration of this kind and head can replace it, or add to it.
    pub fn admits(&self, kind: CallableKind, head: &Parameters) -> bool {
        let suits =
            |own: &Parameters| if kind == CallableKind::Goal { head.overlaps(own) } else { head.covers(own) };
        kind == self.kind() && self.heads.iter().all(suits)
    }

    /// The error for a declaration of `name` that cannot replace this one, or add to it.
    pub fn replacement_error(
        &self,
        name: &str,
        kind: CallableKind,
        head: &Parameters,
        span: Span,
    ) -> Diagnostic {
        let own = &self.heads[0];
        let (message, label, help) = if kind != self.kind() {
            let message =
                format!("`{name}` cannot be both {} and {}", self.kind().described(), kind.described());
            (message, format!("it is {} here", self.kind().described()), "rename one of them")
        } else if kind == CallableKind::Goal {
            let message = format!(
                "this production of `{name}` takes {}, but another takes {}",
                head.takes(),
                own.takes()
            );
            (
                message,
                "the other production".to_owned(),
                "give them the same parameters, or defaults for the extra ones",
            )
        } else {
            let message = format!(
                "this `{name}` takes {}, but the one it replaces takes {}",
                head.takes(),
                own.takes()
            );
            (message, "the one it replaces".to_owned(), "keep its parameters; any that you add need defaults")
        };
        Diagnostic::error(Code::BadReplacement, span, message).label(self.span, label).help(help)
    }
}

/// What the declarations of a function, an act and a production have in common.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub decl: &'a Decl,
    pub kind: CallableKind,
    pub path: &'a Path,
    params: &'a [Param],
}

impl<'a> Written<'a> {
    pub fn of(decl: &'a Decl) -> Option<Self> {
        let (kind, path, params) = match &decl.kind {
            DeclKind::Fn(function) => (CallableKind::Function, &function.name, &function.params),
            DeclKind::Act(act) => (CallableKind::Act, &act.name, &act.params),
            DeclKind::Production(production) => (CallableKind::Goal, &production.name, &production.params),
            _ => return None,
        };
        Some(Written { decl, kind, path, params })
    }

    pub fn head(&self, site: Site) -> Parameters<'a> {
        Parameters::written(self.params, at(site.file, self.path.name.span))
    }
}

impl<'a> Declaring<'_, 'a> {
    pub(super) fn callable(&mut self, site: Site, name: NameId, written: Written<'a>) {
        let (decl, head, layer) = (written.decl, written.head(site), site.layer);
        let compiler = &mut *self.compiler;
        let (member, job) = match &decl.kind {
            DeclKind::Fn(function) => {
                let span = compiler.function_head(site, decl, function.body.as_ref());
                let id = compiler.reserve_function(name, site, head.clone(), span);
                let attributes = compiler.sources.files[site.file].tree.attributes_of(decl.span);
                if attributes.iter().any(|attribute| attribute.name.as_str() == TAKES_LABEL) {
                    compiler.everywhere.label_takers.insert(name);
                }
                (Member::Function(id), Job::Function(id, function))
            }
            DeclKind::Act(act) => {
                let span = match &act.body {
                    Some(body) => compiler.sources.head(site.file, decl.span, body.span),
                    None => at(site.file, decl.span),
                };
                let parameters = compiler.parameters(&head);
                let id = compiler.program.acts.push(Act {
                    name,
                    layer,
                    is_extern: act.body.is_none(),
                    parameters,
                    locals: Vec::new(),
                    defaults: None,
                    uses: None,
                    duration: None,
                    body: None,
                    on_done: None,
                    on_abort: None,
                    span,
                });
                (Member::Act(id), Job::Act(id, act))
            }
            DeclKind::Production(production) => {
                let label = production.label.as_ref().map(|label| compiler.declare_label(site, label));
                let parameters = compiler.parameters(&head);
                let id = compiler.program.productions.push(Production {
                    repeats: Default::default(),
                    is_joint: false,
                    on_resume: None,
                    goal: name,
                    label,
                    layer,
                    parameters,
                    locals: Vec::new(),
                    defaults: None,
                    tries: None,
                    when: None,
                    each_match: false,
                    specificity: None,
                    weight: None,
                    monitors: Monitors::default(),
                    declared: Vec::new(),
                    body: BlockId(0),
                    span: compiler.sources.head(site.file, decl.span, production.body.span),
                });
                (Member::Goal(vec![id]), Job::Production(id, production))
            }
            _ => return,
        };
        let span = at(site.file, written.path.name.span);
        compiler.indexer.relate(span, Family::Callable(name));
        compiler.add_callable(layer, name, Callable { member, heads: vec![head], span });
        self.plan(site, decl, job);
    }
}

impl<'a> Compiler<'a> {
    fn declare_label(&mut self, site: Site, label: &Name) -> NameId {
        let (name, span) = (self.plain_name(label.as_str()), at(site.file, label.span));
        self.everywhere.labels.entry(name).or_insert(span);
        self.indexer.relate(span, Family::Label(name));
        name
    }

    pub(super) fn function_head(&self, site: Site, decl: &Decl, body: Option<&Body>) -> Span {
        let Some(body) = body else { return at(site.file, decl.span) };
        let body = match body {
            Body::Expr(expr) => expr.span,
            Body::Block(block) => block.span,
        };
        let span = self.sources.head(site.file, decl.span, body);
        // The span of `(a + b)` starts inside its bracket.
        let text = self
            .sources
            .text(span)
            .trim_end_matches(|letter: char| "=(".contains(letter) || letter.is_whitespace());
        Span { end: span.start + text.len() as u32, ..span }
    }

    pub(super) fn reserve_function(
        &mut self,
        name: NameId,
        site: Site,
        head: Parameters<'a>,
        span: Span,
    ) -> FunctionId {
        let (parameters, kind) = (self.parameters(&head), FunctionKind::Plain);
        let id = self.program.functions.push(Function {
            name,
            layer: site.layer,
            kind,
            parameters,
            code: CodeId(0),
            is_rare: false,
            span,
        });
        self.heads.insert(id, head);
        id
    }

    fn parameters(&mut self, head: &Parameters) -> Vec<Parameter> {
        let formals = head.formals.iter();
        formals
            .map(|formal| Parameter { name: self.plain_name(formal.name), has_default: formal.optional })
            .collect()
    }

    pub(super) fn add_callable(&mut self, layer: LayerId, name: NameId, mut new: Callable<'a>) {
        let old = match self.layers[layer].callables.entry(name) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(new);
                return self.everywhere.callables.entry(name).or_default().push(layer);
            }
        };
        let (kind, head, text) = (new.kind(), new.heads.remove(0), self.program.name(name));
        let admitted = old.admits(kind, &head);
        let error = match (&mut old.member, new.member) {
            (Member::Goal(productions), Member::Goal(more)) if admitted => {
                productions.extend(more);
                let is_known = |own: &Parameters| {
                    own.is_like(&head) || (old.heads.len() >= MAX_HEADS && own.counts() == head.counts())
                };
                if !old.heads.iter().any(is_known) {
                    old.heads.push(head);
                }
                return;
            }
            (Member::Function(_), Member::Function(_)) | (Member::Act(_), Member::Act(_)) => {
                let error =
                    Diagnostic::error(Code::DeclaredTwice, new.span, format!("`{text}` is declared twice"));
                error.label(old.span, "first declared here").help("rename one of them")
            }
            _ => old.replacement_error(text, kind, &head, new.span),
        };
        self.report(error);
        self.everywhere.disputed.insert(name);
    }
}
