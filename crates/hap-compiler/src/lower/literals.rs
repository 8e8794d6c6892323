//! Texts, lists, maps and lambdas.

use super::Lowerer;
use super::code::Setting;
use super::locals::Storage;
use crate::check::EffectOwner;
use crate::walk;
use hap_ir::{
    self as ir, Access, Assignment, Base, Function, FunctionKind, Op, Parameter, Reg, Template, TemplatePart,
};
use hap_syntax::ast::{self, Expr, Name, TextPart};

/// A long list or map is built this many items at a time.
const BATCH: usize = 64;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn template(&mut self, parts: &'a [TextPart], to: Reg) -> Op {
        Op::Text { to, first: self.push_holes(parts), template: self.new_template(parts) }
    }

    /// Evaluates a text's holes into fresh registers, and gives the first.
    pub(super) fn push_holes(&mut self, parts: &'a [TextPart]) -> Reg {
        let first = self.code.scratch();
        for hole in walk::holes(parts) {
            self.warn_if_uncalled(hole);
            self.push(hole);
        }
        first
    }

    pub(super) fn new_template(&mut self, parts: &[TextPart]) -> ir::TemplateId {
        let mut holes: Reg = 0;
        let parts = parts.iter().map(|part| match part {
            TextPart::Literal(text) => TemplatePart::Text(text.to_string()),
            TextPart::Hole(_) => {
                holes = holes.saturating_add(1);
                TemplatePart::Hole(holes - 1)
            }
        });
        self.compiler.program.templates.push(Template { parts: parts.collect() })
    }

    pub(super) fn list(&mut self, expr: &'a Expr, items: &'a [Expr], to: Reg) -> Option<Op> {
        if let Some(constant) = self.constant(expr) {
            return Some(Op::Constant { to, constant });
        }
        let whole = self.code.scratch();
        for (number, batch) in items.chunks(BATCH).enumerate() {
            let (first, count) = (self.code.scratch(), batch.len() as Reg);
            for item in batch {
                self.push(item);
            }
            if items.len() <= BATCH {
                return Some(Op::List { to, first, count });
            }
            self.emit(Op::List { to: first, first, count }, expr.span);
            if number > 0 {
                self.emit(Op::Add { to: whole, left: whole, right: first }, expr.span);
            }
            self.code.next = whole;
            self.code.allocate();
        }
        self.copy(to, whole, expr.span);
        None
    }

    pub(super) fn map(&mut self, pairs: &'a [(Expr, Expr)], to: Reg, span: ast::Span) -> Option<Op> {
        let (batch, others) = pairs.split_at(pairs.len().min(BATCH));
        let (first, count) = (self.code.scratch(), batch.len() as Reg);
        for (key, value) in batch {
            self.push(key);
            self.push(value);
        }
        if others.is_empty() {
            return Some(Op::Map { to, first, count });
        }
        self.emit(Op::Map { to: first, first, count }, span);
        for (key, value) in others {
            self.code.next = first;
            let base = Base::Register(self.code.allocate());
            let (path, value) = (vec![Access::Index(self.operand(key))], self.operand(value));
            let assignment =
                self.compiler.program.assignments.push(Assignment { base, path, operator: None });
            self.emit(Op::Assign { assignment, value, free: self.code.next }, key.span);
        }
        self.copy(to, first, span);
        None
    }

    pub(super) fn lambda(&mut self, params: &'a [Name], body: &'a Expr, to: Reg, span: ast::Span) -> Op {
        let mut captured = self.locals.among(walk::names(|walk| walk.expr(body)));
        captured.retain(|local| params.iter().all(|param| param.as_str() != local.name));
        let parameter =
            |param: &Name| Parameter { name: self.compiler.plain_name(param.as_str()), has_default: false };
        let parameters = params.iter().map(parameter).collect();
        let kind = FunctionKind::Lambda {
            captures: captured.iter().map(|local| self.compiler.plain_name(local.name)).collect(),
        };
        let lambda = Function {
            name: self.name,
            layer: self.site.layer,
            kind,
            parameters,
            code: ir::CodeId(0),
            is_rare: false,
            span: self.at(span),
        };
        let function = self.compiler.program.functions.push(lambda);

        let had_self = std::mem::replace(&mut self.has_self, true);
        let code = self.build(Setting::Expression, EffectOwner::Function(function), span, |this| {
            this.scoped(span.end, |this| {
                let mark = this.locals.mark();
                for param in params {
                    let storage = Storage::Register(this.code.allocate());
                    this.bind_parameter(param, storage, mark);
                }
                for local in &captured {
                    this.locals.push(local.name, Storage::Register(this.code.allocate()), local.span);
                }
                this.return_value(body);
            });
        });
        self.has_self = had_self;
        self.compiler.program.functions[function].code = code;
        let first = self.code.scratch();
        self.push_copies(&captured, span);
        Op::Closure { to, first, function }
    }
}
