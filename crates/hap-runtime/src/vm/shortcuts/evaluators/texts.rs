//! Putting a text together. However its templates and `+`s are nested, each part is copied once, from where it lies.

use super::{Node, Scope, Tree};
use crate::link::shortcuts::Kind;
use crate::value::{Draft, Measure, Text, Value, write_number};

/// A longer text is left to the ops, which pay as they go and can add to it in place.
const MAX_BYTES: usize = 1024;

pub(super) struct NewText(pub Box<[Part]>);

pub(super) enum Part {
    Fixed(Box<str>),
    Computed(Role, Tree),
}

/// Where a value stands in a text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// In a template, which shows any value.
    Hole,
    /// Beside a `+`, which joins only texts.
    Joined,
}

impl Node for NewText {
    fn make(&self, scope: &Scope, nil: &mut Value) -> Option<()> {
        let mut draft = Draft::new();
        self.write(scope, Role::Joined, &mut draft)?;
        scope
            .machine
            .meter
            .allows(Measure::of_text(draft.len()))
            .then(|| nil.overwrite(Value::Text(draft.finish())))
    }

    #[inline(always)]
    fn write(&self, scope: &Scope, _: Role, out: &mut Draft) -> Option<()> {
        for part in &self.0 {
            let start = out.len();
            match part {
                Part::Fixed(fixed) => out.push_str(fixed),
                Part::Computed(role, tree) => {
                    tree.write(scope, *role, out)?;
                    scope.spend(u32::from(*role == Role::Hole) + (out.len() - start) as u32 / 8);
                }
            }
        }
        Some(())
    }
}

impl Tree {
    #[inline(always)]
    pub(super) fn write(&self, scope: &Scope, role: Role, out: &mut Draft) -> Option<()> {
        match (self.kind, role) {
            (Kind::Made, _) => self.node.write(scope, role, out)?,
            (Kind::Stored, _) => match self.node.stored(scope)? {
                Value::Text(text) => write_plain(text, out)?,
                other if role == Role::Hole => show(other, scope, out)?,
                _ => return None,
            },
            (Kind::Number, Role::Hole) => write_number(out, self.finite_number(scope)?),
            (Kind::Bool, Role::Hole) => show(&self.node.truth(scope)?.into(), scope, out)?,
            _ => return None,
        }
        Some(())
    }
}

#[inline(always)]
fn write_plain(text: &Text, out: &mut Draft) -> Option<()> {
    (out.len() + text.len() <= MAX_BYTES && !text.has_lines()).then(|| out.push_str(text))
}

#[inline(never)]
fn show(value: &Value, scope: &Scope, out: &mut Draft) -> Option<()> {
    match *value {
        Value::Number(number) => write_number(out, number),
        Value::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
        Value::Entity(entity) => {
            let slot = scope.own.tables.classes.get(entity.class)?.name_slot?;
            let Value::Text(name) = scope.machine.world.field_if_alive(entity, slot)? else { return None };
            write_plain(name, out)?
        }
        _ => return None,
    }
    Some(())
}
