//! The starting values that the script alone decides. A save leaves these out, so an edit to one takes effect.

use crate::host::NoHost;
use crate::link::Linked;
use crate::state::{Run, State};
use crate::story::Options;
use crate::value::{Entity, Value};
use hap_ir::{Expr, GlobalId, Id};

/// A story of its own that has not begun, in which nothing may be changed or drawn at random. Each value that cannot
/// be worked out there is `Unset`.
pub struct Starting<'l> {
    linked: &'l Linked,
    state: State,
}

impl<'l> Starting<'l> {
    pub fn new(linked: &'l Linked, options: &Options) -> Self {
        let (mut state, mut host) = (State::new(linked, options.clone()), NoHost);
        let mut run = Run::new(linked, &mut state, &mut host);
        run.refuel();
        let cast: Vec<Entity> = linked.program.cast.iter().map(|class| run.add_entity(*class, 0)).collect();
        run.purely(|run| {
            linked.program.globals.iter().for_each(|(id, _)| _ = run.global(id));
            for entity in cast {
                for slot in 0..run.state.entities[entity.id].fields.len() {
                    if matches!(run.state.entities[entity.id].fields[slot], Value::Unset) {
                        _ = run.start_field(entity, slot);
                    }
                }
            }
        });
        Self { linked, state }
    }

    pub fn global(&self, id: GlobalId) -> &Value {
        &self.state.globals[id.index()]
    }

    /// What a created entity started with is known only where it is a constant.
    pub fn field(&self, entity: Entity, slot: usize) -> &Value {
        match self.linked.program.classes[entity.class].fields[slot].initial {
            Expr::Constant(constant) => &self.linked.constants[constant],
            Expr::Code(_) if entity.number == 0 => &self.state.entities[entity.id].fields[slot],
            Expr::Code(_) => &Value::Unset,
        }
    }
}

/// Whether no script could tell them apart. Equal maps can still differ in order, and equal zeros in sign.
pub fn are_identical(a: &Value, b: &Value) -> bool {
    let all =
        |a: &[Value], b: &[Value]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_identical(a, b));
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
        (Value::List(a), Value::List(b)) => all(a, b),
        (Value::Record(a), Value::Record(b)) => a.kind == b.kind && all(&a.fields, &b.fields),
        (Value::Closure(a), Value::Closure(b)) => {
            (a.function, a.this) == (b.function, b.this) && all(&a.captures, &b.captures)
        }
        (Value::Map(a), Value::Map(b)) => {
            let mut pairs = a.iter().zip(b.iter());
            a.len() == b.len() && pairs.all(|(a, b)| are_identical(a.0, b.0) && are_identical(a.1, b.1))
        }
        _ => a == b,
    }
}
