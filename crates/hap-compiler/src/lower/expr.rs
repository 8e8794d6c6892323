//! Expressions.
//!
//! The register that a value goes to may be one that the expression itself reads, as in `x = y + x`. So only the last
//! op on each path writes to it, once every operand has been read.

use hap_ir::{self as ir, Arithmetic, ClassKind, Constant, ConstantId, Op, Reg};
use hap_syntax::ast::{self, BinaryOp, Expr, ExprKind, Name, Operation, Path, UnaryOp};

use super::Lowerer;
use super::callee::Call;
use super::code::Setting;
use super::fields::FieldName;
use super::locals::Storage;
use super::resolve::{Meaning, Usage};
use crate::Code;
use crate::check::{EffectOwner, Mention};
use crate::consts::TICK_RATE;
use crate::fold::{Folded, fold};
use crate::top_level::{Item, Space};

pub fn arithmetic(op: BinaryOp) -> Option<Arithmetic> {
    match op {
        BinaryOp::Add => Some(Arithmetic::Add),
        BinaryOp::Subtract => Some(Arithmetic::Subtract),
        BinaryOp::Multiply => Some(Arithmetic::Multiply),
        BinaryOp::Divide => Some(Arithmetic::Divide),
        BinaryOp::Remainder => Some(Arithmetic::Remainder),
        _ => None,
    }
}

/// Whether the expression is best lowered as jumps.
pub fn is_test(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
        ExprKind::Binary { rest, .. } => {
            arithmetic(rest[0].op).is_none() && !matches!(rest[0].op, BinaryOp::Range | BinaryOp::In)
        }
        _ => false,
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn fold(&mut self, expr: &'a Expr) -> Option<Folded> {
        fold(expr, &mut |named| {
            let global = match named.kind {
                ExprKind::Seconds(_) => self.compiler.tick_rate(self.site.file)?,
                ExprKind::Name(ref name) if self.compiler.resolved.is_label(name) => {
                    return Some(Folded::Text(name.text.clone()));
                }
                _ if let Meaning::Global(global) = self.peek(named)? => global,
                _ => return None,
            };
            self.compiler.globals[global].folded()
        })
    }

    pub(super) fn fold_number(&mut self, expr: &'a Expr) -> Option<f64> {
        match self.fold(expr)? {
            Folded::Number(value) => Some(value),
            _ => None,
        }
    }

    /// An expression that stands alone: a constant if it can be, and else a run of code.
    pub(super) fn standalone(&mut self, expr: &'a Expr, effect_owner: EffectOwner) -> ir::Expr {
        match self.constant(expr) {
            Some(constant) => ir::Expr::Constant(constant),
            None => ir::Expr::Code(
                self.build(Setting::Expression, effect_owner, expr.span, |this| this.return_value(expr)),
            ),
        }
    }

    pub(super) fn constant(&mut self, expr: &'a Expr) -> Option<ConstantId> {
        let constant = match &expr.kind {
            ExprKind::List(items) => {
                let items =
                    items.iter().map(|item| self.simple_constant(item)).collect::<Option<Vec<_>>>()?;
                Constant::List(items.into_iter().map(|item| self.compiler.constant(item)).collect())
            }
            _ => self.simple_constant(expr)?,
        };
        Some(self.compiler.constant(constant))
    }

    fn simple_constant(&mut self, expr: &'a Expr) -> Option<Constant> {
        if let ExprKind::Line(line) = &expr.kind {
            return self.constant_line(line);
        }
        self.fold(expr).map(Constant::from).or_else(|| match self.peek(expr)? {
            Meaning::Resource(resource) => Some(Constant::Resource(resource)),
            _ => self.named_entity(expr).map(Constant::Entity),
        })
    }

    /// Whether an expression names a `const` list that may be read at any time with the same result.
    fn is_fixed_list(&mut self, expr: &'a Expr) -> bool {
        matches!(self.peek(expr), Some(Meaning::Global(global))
            if self.compiler.program.globals[global].constant && self.compiler.globals[global].is_list_of_literals())
    }

    /// Evaluates into a fresh register.
    pub(super) fn push(&mut self, expr: &'a Expr) -> Reg {
        let to = self.code.scratch();
        self.expr_into(expr, to);
        self.code.allocate()
    }

    /// A register that holds the value: a local's own, or a fresh one.
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Reg {
        if let ExprKind::Name(name) = &expr.kind
            && let Some(local) = self.locals.get(name.as_str())
            && let Storage::Register(register) = local.storage
        {
            self.refer(name.span, local.span);
            return register;
        }
        self.push(expr)
    }

    /// Finds the errors in an expression that stands where it may not.
    pub(super) fn check_only(&mut self, expr: &'a Expr) {
        self.with_temporaries(|this| this.push(expr));
    }

    pub(super) fn return_value(&mut self, expr: &'a Expr) {
        self.with_temporaries(|this| match &expr.kind {
            ExprKind::If { branches, otherwise } => {
                for branch in branches {
                    this.guarded(&branch.condition, branch.body.span.end, |this| {
                        this.return_value(&branch.body)
                    });
                }
                this.return_value(otherwise);
            }
            _ if is_test(expr) => {
                let mut fails = Vec::new();
                this.branch(expr, false, &mut fails, false);
                this.return_outcome(fails, expr.span);
            }
            _ => {
                let value = this.operand(expr);
                this.emit(Op::Return { value }, expr.span);
            }
        });
    }

    pub(super) fn folded_into(&mut self, folded: Folded, to: Reg, span: ast::Span) {
        let op = match folded {
            Folded::Nil => Op::Nil { to },
            Folded::Bool(value) => Op::Bool { to, value },
            Folded::Number(value) => Op::Number { to, value },
            Folded::Text(_) => Op::Constant { to, constant: self.compiler.constant(folded.into()) },
        };
        self.emit(op, span);
    }

    pub(super) fn expr_into(&mut self, expr: &'a Expr, to: Reg) {
        match self.fold(expr) {
            Some(folded) => self.folded_into(folded, to, expr.span),
            None => {
                if let Some(op) = self.with_temporaries(|this| this.prepare(expr, to)) {
                    self.emit(op, expr.span);
                }
            }
        }
    }

    /// Evaluates the operands, and gives the op that is left to do, if one is.
    fn prepare(&mut self, expr: &'a Expr, to: Reg) -> Option<Op> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Nil | ExprKind::Bool(_) | ExprKind::Number(_) => {}
            ExprKind::Seconds(seconds) => return self.seconds(*seconds, to, span),
            ExprKind::Error => {
                self.compiler.broken_text.note_dropped(self.compiler.sources.text(self.at(span)))
            }
            ExprKind::Name(name) => {
                return self.resolve(name, Usage::Value).and_then(|found| self.found_into(found, to, span));
            }
            ExprKind::SelfRef => {
                self.require_self(span);
                return Some(Op::This { to });
            }
            ExprKind::Super(name) => self.error(
                Code::Misplaced,
                span,
                "`super` can only be used in a call",
                format!("write `super.{name}(...)`"),
            ),
            ExprKind::Text(parts) => return Some(self.template(parts, to)),
            ExprKind::Line(line) => return Some(self.line_into(line, to)),
            ExprKind::List(items) => return self.list(expr, items, to),
            ExprKind::Map(pairs) => return self.map(pairs, to, span),
            ExprKind::Field { target, name } => return self.field(expr, target, name, to),
            // With no call between them, reading the list and indexing it need not count a reference to it.
            ExprKind::Index { target, index } if self.is_fixed_list(target) => {
                return Some(Op::GetIndex { to, index: self.operand(index), of: self.operand(target) });
            }
            ExprKind::Index { target, index } => {
                return Some(Op::GetIndex { to, of: self.operand(target), index: self.operand(index) });
            }
            ExprKind::Call { callee, args } => self.call_into(Call { callee, args, span }, to),
            ExprKind::Is { value, ty } => return self.type_test(value, ty, to),
            ExprKind::Lambda { params, body } => return Some(self.lambda(params, body, to, span)),
            ExprKind::Unary { op: UnaryOp::Negate, operand } => {
                return Some(Op::Negate { to, from: self.operand(operand) });
            }
            ExprKind::Binary { first, rest } if !is_test(expr) => return self.binary(first, rest, to),
            ExprKind::Unary { .. } | ExprKind::Binary { .. } => {
                let (mut fails, mut done) = (Vec::new(), Vec::new());
                self.branch(expr, false, &mut fails, false);
                self.emit(Op::Bool { to, value: true }, span);
                self.jump(span, &mut done);
                self.code.land(fails);
                self.emit(Op::Bool { to, value: false }, span);
                self.code.land(done);
            }
            ExprKind::If { branches, otherwise } => {
                let mut done = Vec::new();
                for branch in branches {
                    self.guarded(&branch.condition, branch.body.span.end, |this| {
                        this.expr_into(&branch.body, to);
                        this.jump(span, &mut done);
                    });
                }
                self.expr_into(otherwise, to);
                self.code.land(done);
            }
        }
        None
    }

    /// Seconds that could not be folded, since only the running story knows its ticks per second.
    fn seconds(&mut self, seconds: f64, to: Reg, span: ast::Span) -> Option<Op> {
        let rate = self.compiler.tick_rate(self.site.file);
        let (message, help) = match rate.map(|global| (global, self.compiler.globals[global].folded())) {
            Some((global, None | Some(Folded::Number(_)))) => {
                let left = self.code.scratch();
                self.emit(Op::GetGlobal { to: left, global }, span);
                return Some(Op::MultiplyNumber { to, left, right: seconds });
            }
            Some((_, Some(other))) => (
                format!("`{TICK_RATE}` is {}, so seconds cannot be counted", other.described()),
                "make it a number".into(),
            ),
            None if self.compiler.is_excused(self.site, TICK_RATE) => return None,
            None => (
                format!("seconds need a `const {TICK_RATE}`, and this story has none"),
                format!("add one at the top of the file, such as `const {TICK_RATE} = 10`"),
            ),
        };
        self.error(if rate.is_some() { Code::WrongKind } else { Code::UnknownName }, span, message, help);
        None
    }

    pub(super) fn require_self(&mut self, span: ast::Span) {
        if !self.has_self {
            self.error(
                Code::Misplaced,
                span,
                "there is no `self` here: this belongs to no agent",
                "name the agent that you mean",
            );
        }
    }

    fn found_into(&mut self, found: Meaning<'a>, to: Reg, span: ast::Span) -> Option<Op> {
        let constant = match found {
            Meaning::Local(storage) => {
                self.load(to, storage, span);
                return None;
            }
            Meaning::Field(name) => return Some(Op::GetOwn { to, name }),
            Meaning::Global(global) => return Some(Op::GetGlobal { to, global }),
            Meaning::Function { id, is_member } => {
                let name = self.compiler.program.functions[id].name;
                self.mention(Mention::Callable(name));
                if is_member {
                    return Some(Op::Bind { to, name });
                }
                Constant::Function(id)
            }
            Meaning::OwnFunction(name) => {
                self.mention(Mention::Callable(name));
                return Some(Op::Bind { to, name });
            }
            Meaning::Behaviour(name, _) => {
                self.mention(Mention::Callable(name));
                Constant::Behaviour(name)
            }
            Meaning::Record(record) => {
                self.compiler.facts.constructed.insert(record);
                Constant::Function(self.compiler.program.records[record].constructor)
            }
            Meaning::Class(class) if self.compiler.program.classes[class].kind == ClassKind::Trait => {
                self.mention(Mention::Class(class));
                Constant::Trait(class)
            }
            Meaning::Class(class) => Constant::Entity(class),
            Meaning::Resource(resource) => Constant::Resource(resource),
            Meaning::Native(native) => {
                Constant::Native(self.compiler.native(native.library, native.signature.name))
            }
            Meaning::Create | Meaning::Input | Meaning::Recall(_) => {
                let name = self.text(span);
                self.error(
                    Code::WrongUse,
                    span,
                    format!("`{name}` can only be called"),
                    format!("write `{name}(...)`"),
                );
                return None;
            }
        };
        Some(Op::Constant { to, constant: self.compiler.constant(constant) })
    }

    fn field(&mut self, expr: &'a Expr, target: &'a Expr, name: &'a Name, to: Reg) -> Option<Op> {
        if let Some((library, name)) = self.qualified(expr) {
            return self
                .resolve_qualified(library, name)
                .and_then(|found| self.found_into(found, to, expr.span));
        }
        let is_self = matches!(target.kind, ExprKind::SelfRef);
        if is_self && let Some(found) = self.own_callable(name) {
            self.compiler.resolved.note_name(name, Some(found));
            return self.found_into(found, to, expr.span);
        }
        Some(match self.field_name(target, name) {
            FieldName::Plain(name) if is_self => {
                self.require_self(target.span);
                Op::GetOwn { to, name }
            }
            FieldName::Plain(name) => Op::GetField { to, of: self.operand(target), name },
            FieldName::Annotation(annotation) => {
                Op::GetAnnotation { to, of: self.operand(target), annotation }
            }
        })
    }

    /// `self.name` as a value, where that is no field.
    fn own_callable(&mut self, name: &Name) -> Option<Meaning<'a>> {
        let key = self.key(name);
        let member = self.compiler.spelt_in(self.compiler.layers_of(self.site.layer), key);
        match member {
            Some(member) if self.own_field(name).is_none() => self.dispatch(name, member, Usage::Value),
            _ if self.compiler.everywhere.fields.contains_key(&key) => None,
            _ => self.supplied_elsewhere(name, key, Usage::Value),
        }
    }

    fn type_test(&mut self, value: &'a Expr, ty: &Path, to: Reg) -> Option<Op> {
        let value = self.operand(value);
        let entry = self.compiler.resolve_path(self.site, Space::Values, ty, "trait, record or event")?;
        self.compiler.resolved.note_name(&ty.name, super::resolve::found_at_top(entry));
        match entry.item {
            Item::Record(record) => Some(Op::IsRecord { to, value, record }),
            Item::Class(class) if self.compiler.program.classes[class].kind == ClassKind::Trait => {
                Some(Op::IsTrait { to, value, class })
            }
            _ => {
                let help = "to compare two values, write `==`";
                self.compiler.report_wrong_kind(
                    self.at(ty.span()),
                    entry,
                    "a trait, a record or an event",
                    help,
                );
                None
            }
        }
    }

    fn binary(&mut self, first: &'a Expr, rest: &'a [Operation], to: Reg) -> Option<Op> {
        let base = self.code.scratch();
        if arithmetic(rest[0].op).is_some() {
            self.forbid_function(first);
        }
        let mut left = self.operand(first);
        for (number, Operation { op, operand, .. }) in rest.iter().enumerate() {
            let Some(operator) = arithmetic(*op) else {
                let right = self.operand(operand);
                return Some(if *op == BinaryOp::In {
                    Op::In { to, item: left, of: right }
                } else {
                    Op::Range { to, start: left, end: right }
                });
            };
            let result = if number + 1 == rest.len() { to } else { base };
            self.operate(operator, result, left, operand, first.span.to(operand.span));
            self.code.next = base;
            left = self.code.allocate();
        }
        None
    }

    /// Reports a function's bare name where a number is wanted, as in `anger > 3`.
    pub(super) fn forbid_function(&mut self, operand: &'a Expr) {
        if self.names_function(operand) {
            let name = self.text(operand.span);
            let message = format!("`{name}` is not a number until it is called");
            self.error(Code::UncalledFunction, operand.span, message, format!("write `{name}()`"));
        }
    }

    pub(super) fn operate(
        &mut self,
        operator: Arithmetic,
        to: Reg,
        left: Reg,
        right: &'a Expr,
        span: ast::Span,
    ) {
        self.forbid_function(right);
        let op = match self.fold_number(right) {
            Some(right) => match operator {
                Arithmetic::Add => Op::AddNumber { to, left, right },
                Arithmetic::Subtract => Op::SubtractNumber { to, left, right },
                Arithmetic::Multiply => Op::MultiplyNumber { to, left, right },
                Arithmetic::Divide => Op::DivideNumber { to, left, right },
                Arithmetic::Remainder => Op::RemainderNumber { to, left, right },
            },
            None => {
                let right = self.with_temporaries(|this| this.operand(right));
                match operator {
                    Arithmetic::Add => Op::Add { to, left, right },
                    Arithmetic::Subtract => Op::Subtract { to, left, right },
                    Arithmetic::Multiply => Op::Multiply { to, left, right },
                    Arithmetic::Divide => Op::Divide { to, left, right },
                    Arithmetic::Remainder => Op::Remainder { to, left, right },
                }
            }
        };
        self.emit(op, span);
    }
}
