//! Attributes: the remarks such as `@formerly(old)` that stand before a declaration or a statement.

mod allow;
mod former_names;

use hap_ir::{FileId, Span};
use hap_syntax::ast::{Attribute, Decl, Name};

use crate::compiler::Compiler;
use crate::declare::{Job, Task};
use crate::diagnostic::listed;
use crate::sources::{Source, at};
use crate::spelling::nearest;
use crate::{Code, Diagnostic};

/// The names by which older saves know a declaration.
const FORMERLY: &str = "formerly";
/// The codes of the warnings that are not to be given here.
const ALLOW: &str = "allow";
/// On a function or an annotation: a trait without which an agent gains nothing by using it.
pub const NEEDS: &str = "needs";
/// Other words for a declaration. An author who writes one is pointed to it.
pub const ALSO_CALLED: &str = "also_called";
/// On a function: it is how an author adds to what this keyword declares. Help names it.
pub const ADDS_TO: &str = "adds_to";
/// On a function: its first argument is the bare label of a production, which it is given as text.
pub const TAKES_LABEL: &str = "takes_label";
/// On a function: it is seldom called, so its callers are optimised for the other case.
const RARE: &str = "rare";
/// Anywhere in a built-in library: every file of a story that loads the library can use its names.
pub const AMBIENT: &str = "ambient";

/// Each attribute, and an example of what it takes in brackets.
const ATTRIBUTES: &[(&str, Option<&str>)] = &[
    (FORMERLY, Some("old_name")),
    (ALLOW, Some("unused_goal")),
    (NEEDS, Some("Trait")),
    (ALSO_CALLED, Some("other_word")),
    (ADDS_TO, Some("emotion")),
    (TAKES_LABEL, None),
    (RARE, None),
    (AMBIENT, None),
];

impl Source {
    /// Every use of one attribute in this file.
    pub fn attributes_called(&self, name: &str) -> impl Iterator<Item = &Attribute> {
        self.tree.attributes.iter().filter(move |attribute| attribute.name.as_str() == name)
    }

    /// The names that a declaration gives to one attribute.
    pub fn attribute_arguments(&self, decl: &Decl, name: &str) -> impl Iterator<Item = &Name> {
        let attributes = self.tree.attributes_of(decl.span).iter();
        attributes.filter(move |it| it.name.as_str() == name).flat_map(|it| &it.arguments)
    }

    /// The declaration at the top of this file that holds a span.
    pub fn top_decl_around(&self, span: Span) -> Option<&Decl> {
        let decls = &self.tree.decls;
        decls[..decls.partition_point(|decl| decl.span.start <= span.start)].last()
    }
}

impl Compiler<'_> {
    pub fn apply_attributes(&mut self, tasks: &[Task]) {
        let sources = self.sources;
        let mut renamable = None;
        for &file in &sources.order {
            for attribute in &sources.files[file].tree.attributes {
                match attribute.name.as_str() {
                    _ if let Some(error) = malformed(file, attribute) => self.report(error),
                    FORMERLY => {
                        let targets = renamable.get_or_insert_with(|| self.renamable(tasks));
                        self.add_former_names(file, attribute, targets);
                    }
                    ALLOW => self.check_allowed_codes(file, attribute),
                    _ => {}
                }
            }
        }
        for &Task { site, decl, job } in tasks {
            if let Job::Function(id, _) = job {
                let attributes = sources.files[site.file].tree.attributes_of(decl.span);
                self.program.functions[id].is_rare = attributes.iter().any(|it| it.name.as_str() == RARE);
            }
        }
    }
}

fn malformed(file: FileId, attribute: &Attribute) -> Option<Diagnostic> {
    let name = attribute.name.as_str();
    let error = |message| Diagnostic::error(Code::BadAttribute, at(file, attribute.name.span), message);
    let Some((_, example)) = ATTRIBUTES.iter().find(|(known, _)| *known == name) else {
        let unknown = error(format!("there is no attribute called `@{name}`"));
        return Some(match nearest(name, ATTRIBUTES.iter().map(|(name, _)| *name)) {
            Some(near) => unknown.suggesting(&format!("@{near}")),
            None => unknown.help(format!("a story can use {}", listed(["@formerly", "@allow"]))),
        });
    };
    let example = example.filter(|_| attribute.arguments.is_empty())?;
    Some(error(format!("`@{name}` needs a name")).help(format!("write it like `@{name}({example})`")))
}
