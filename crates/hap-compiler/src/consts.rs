//! Folds each `const` that is a number, text or a bool, and applies the caller's overrides.

use hap_ir::{ClassKind, FileId, GlobalId, Span};
use hap_syntax::ast::{DeclKind, Expr, ExprKind, SmolStr, TextPart};

use crate::compiler::Compiler;
use crate::fold::{Folded, fold};
use crate::sources::MAIN;
use crate::top_level::{Entry, Item, Lookup, Space};
use crate::{Code, Diagnostic, Options};

/// A `const` that leans on a longer chain of later ones is left to the runtime, to spare the stack.
const MAX_CHAIN: usize = 16;

/// The `const` that says what a second is.
pub const TICK_RATE: &str = "TICKS_PER_SECOND";

pub struct GlobalInfo<'a> {
    /// The name where it is declared.
    pub span: Span,
    pub value: &'a Expr,
    /// The override that `value` comes from, whose spans are in no file.
    pub overridden: Option<&'a Override>,
    state: State,
    is_list_of_literals: bool,
}

#[derive(Clone)]
enum State {
    Waiting,
    Folding,
    Done(Option<Folded>),
}

impl<'a> GlobalInfo<'a> {
    pub fn new(span: Span, value: &'a Expr) -> Self {
        let is_literal = |item| fold(item, &mut |_| None).is_some();
        let is_list_of_literals =
            matches!(&value.kind, ExprKind::List(items) if items.iter().all(is_literal));
        GlobalInfo { span, value, overridden: None, state: State::Waiting, is_list_of_literals }
    }

    /// Whether it starts as such a list, so that working it out has no effect and cannot go wrong.
    pub fn is_list_of_literals(&self) -> bool {
        self.is_list_of_literals && self.overridden.is_none()
    }

    pub fn folded(&self) -> Option<Folded> {
        match &self.state {
            State::Done(folded) => folded.clone(),
            _ => None,
        }
    }
}

pub struct Override {
    name: String,
    written: String,
    as_expr: Option<Expr>,
    as_text: Expr,
}

impl Override {
    pub fn error(&self, why: &str) -> Diagnostic {
        Diagnostic::unplaced(
            Code::BadSetting,
            format!("cannot set `{}` to `{}`: {why}", self.name, self.written),
        )
    }
}

pub fn parse_overrides(options: &Options) -> Vec<Override> {
    let parse = |(name, written): &(String, String)| {
        let parsed = hap_syntax::parse(&format!("const x = {written}"), options.max_nesting);
        let as_expr = match (&*parsed.file.decls, parsed.errors.is_empty()) {
            ([decl], true) if let DeclKind::Const(variable) = &decl.kind => Some(variable.value.clone()),
            _ => None,
        };
        let parts = (!written.is_empty()).then(|| TextPart::Literal(SmolStr::new(written)));
        let as_text = Expr { kind: ExprKind::Text(parts.into_iter().collect()), span: Default::default() };
        Override { name: name.trim().to_owned(), written: written.clone(), as_expr, as_text }
    };
    options.overrides.iter().map(parse).collect()
}

impl<'a> Compiler<'a> {
    pub fn fold_consts(&mut self, overrides: &'a [Override]) {
        self.fold_all();
        let mut originals = Vec::new();
        for given in overrides {
            // One that follows `is` has been looked at already, and may have been refused.
            if self.diagnostics.iter().any(|earlier| earlier.message.starts_with(&given.error("").message)) {
                continue;
            }
            match self.apply_override(given) {
                Ok(global) => originals.push((given, global, self.globals[global].folded())),
                Err(error) => self.report(error),
            }
        }
        if !originals.is_empty() {
            self.fold_all();
        }
        for (given, global, original) in originals {
            let Some(original) = original.filter(|original| *original != Folded::Nil) else { continue };
            if self.globals[global].folded().is_none_or(|new| new.described() != original.described()) {
                let error = given.error(&format!("it must be {}", original.described()));
                self.report(error.help("give a value of the same kind as the one in the script"));
                self.globals[global].value = &given.as_text;
            }
        }
    }

    /// What a `const` that is only a name stands for, so that one can follow `is`. Anything else stands for itself.
    /// An override that names no trait is reported here, and gives nothing.
    pub fn through_const(&mut self, entry: Entry, overrides: &[Override]) -> Option<Entry> {
        let Item::Global(global) = entry.item else { return Some(entry) };
        let GlobalInfo { span, value, .. } = self.globals[global];
        let is_trait = |entry: &Entry| matches!(entry.item, Item::Class(class) if self.program.classes[class].kind == ClassKind::Trait);
        let trait_named = |expr: &Expr| self.entry_named(span.file, expr).filter(is_trait);
        let Some(written) = trait_named(value).filter(|_| self.program.globals[global].constant) else {
            return Some(entry);
        };
        let is_for_it =
            |given: &&Override| matches!(self.target_of(given), Lookup::Found(it) if it.item == entry.item);
        let Some(given) = overrides.iter().rfind(is_for_it) else { return Some(written) };
        let set = given.as_expr.as_ref().and_then(trait_named);
        if set.is_none() {
            let help = "give the name of a trait, and `use` the library that declares it";
            let error = given.error("it follows `is`, so it must be a trait").help(help);
            if !self.diagnostics.iter().any(|earlier| earlier.message == error.message) {
                self.report(error);
            }
        }
        set
    }

    fn target_of(&self, given: &Override) -> Lookup {
        match given.name.split_once('.') {
            Some((library, name)) => {
                let file = self.sources.libraries.get(library);
                let entry = file.and_then(|&file| self.top_level.in_library(Space::Values, file, name));
                entry.map_or(Lookup::Missing, Lookup::Found)
            }
            None => match (
                self.top_level.lookup(Space::Values, MAIN, &given.name),
                self.top_level.all(Space::Values, &given.name),
            ) {
                (Lookup::Missing, [only]) => Lookup::Found(*only),
                (lookup, _) => lookup,
            },
        }
    }

    fn apply_override(&mut self, given: &'a Override) -> Result<GlobalId, Diagnostic> {
        let global = match self.target_of(given) {
            Lookup::Found(entry) => match entry.item {
                Item::Global(global) if self.program.globals[global].constant => global,
                _ => {
                    let error = given.error(&format!("it is {}", self.describe(entry)));
                    return Err(error.help("only a `const` can be set"));
                }
            },
            Lookup::Ambiguous(entries) => {
                let file = &self.sources.files[self.sources.home(entries[0].span.file)].file;
                let help = match file.built_in {
                    true => format!("say which one you mean, as in `{}.{}`", file.key, given.name),
                    false => "rename one of them".to_owned(),
                };
                return Err(given.error("several files declare it").help(help));
            }
            Lookup::Missing => {
                let consts = self.program.globals.values().filter(|global| global.constant);
                let names = consts.map(|global| self.program.name(global.name).to_owned()).collect();
                let near = self.suggest(given.name.rsplit('.').next().unwrap_or(""), |_| names);
                return Err(given.error("the story has no such `const`").or_suggesting(near));
            }
        };
        let is_text = matches!(self.globals[global].folded(), Some(Folded::Text(_)))
            || matches!(self.globals[global].value.kind, ExprKind::Line(_));
        let value = match &given.as_expr {
            Some(expr @ Expr { kind: ExprKind::Text(_) | ExprKind::Line(_), .. }) => expr,
            _ if is_text => &given.as_text,
            Some(expr) => expr,
            None => {
                return Err(given
                    .error("that is not a value")
                    .help("write it as in a script: `3`, `true` or `[1, 2]`"));
            }
        };
        self.globals[global].value = value;
        self.globals[global].overridden = Some(given);
        Ok(global)
    }

    fn fold_all(&mut self) {
        let globals: Vec<GlobalId> = self.globals.iter().map(|(global, _)| global).collect();
        for &global in &globals {
            self.globals[global].state = State::Waiting;
        }
        for global in globals {
            self.fold_global(global, 0);
        }
    }

    fn fold_global(&mut self, global: GlobalId, chain: usize) -> Option<Folded> {
        let GlobalInfo { span, value, .. } = self.globals[global];
        match self.globals[global].state.clone() {
            State::Done(folded) => return folded,
            State::Folding => {
                let message = format!("the value of `{}` depends on itself", self.sources.text(span));
                self.error(
                    Code::Circular,
                    span,
                    message,
                    "give one of the consts in the circle a value of its own",
                );
                return None;
            }
            State::Waiting if chain > MAX_CHAIN || !self.program.globals[global].constant => return None,
            State::Waiting => self.globals[global].state = State::Folding,
        }
        let folded = fold(value, &mut |named| {
            let other = self.global_named(span.file, named)?;
            self.fold_global(other, chain + 1)
        });
        self.globals[global].state = State::Done(folded.clone());
        folded
    }

    /// The story's ticks per second, for seconds that are written in this file. A library's are the main file's.
    pub fn tick_rate(&self, file: FileId) -> Option<GlobalId> {
        [file, MAIN].into_iter().find_map(|file| {
            match self.top_level.lookup(Space::Values, file, TICK_RATE) {
                Lookup::Found(Entry { item: Item::Global(id), .. }) if self.program.globals[id].constant => {
                    Some(id)
                }
                _ => None,
            }
        })
    }

    fn global_named(&self, file: FileId, expr: &Expr) -> Option<GlobalId> {
        if let ExprKind::Seconds(_) = expr.kind {
            return self.tick_rate(file);
        }
        match self.entry_named(file, expr)?.item {
            Item::Global(global) => Some(global),
            _ => None,
        }
    }

    pub fn entry_named(&self, file: FileId, expr: &Expr) -> Option<Entry> {
        match &expr.kind {
            ExprKind::Name(name) => match self.top_level.lookup(Space::Values, file, name.as_str()) {
                Lookup::Found(entry) => Some(entry),
                _ => None,
            },
            ExprKind::Field { target, name } if let ExprKind::Name(library) = &target.kind => {
                let library = self.top_level.library(file, library.as_str())?;
                self.top_level.in_library(Space::Values, library, name.as_str())
            }
            _ => None,
        }
    }
}
