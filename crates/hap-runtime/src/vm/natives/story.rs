//! The built-in functions that touch the story itself.

use super::{Context, Function};
use crate::error::Fault;
use crate::trace::TraceEvent;
use crate::value::Value;
use crate::watches::Key;

/// A line is kept until the host takes it, so it costs more than its length.
const PRINT_WORK: usize = 50;

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("print", |cx, args| {
        cx.spend_making(PRINT_WORK)?;
        let text = cx.vm.as_shown(&args[0])?;
        cx.vm.print(text);
        Ok(Value::Nil)
    }),
    ("now", |cx, _| {
        cx.depends_on_time();
        Ok(Value::Number(cx.tick() as f64))
    }),
    ("end_story", |cx, args| {
        let label = cx.show(&args[0])?;
        cx.vm.machine.request_ending(label);
        Ok(Value::Nil)
    }),
    ("error", |cx, args| Err(Fault::new(cx.show(&args[0])?))),
    ("every", |cx, args| {
        let Value::Trait(class) = args[0] else {
            return Err(args[0].is_not("what `every` lists", "a trait"));
        };
        cx.vm.machine.watches.note_read(Key::every(class));
        Ok(cx.vm.machine.world.every(cx.vm.tables, class))
    }),
    ("destroy", |cx, args| {
        let entity = args[0].as_entity("what is destroyed")?;
        if cx.vm.machine.world.is_alive(entity) {
            cx.spend(PRINT_WORK)?;
            cx.vm.trace(|vm| TraceEvent::Destroyed { entity: vm.tables.entity_name(entity) });
            cx.vm.machine.world.doom(entity);
            cx.vm.machine.watches.wake(entity.id);
        }
        Ok(Value::Nil)
    }),
    ("exists", |cx, args| match args[0] {
        Value::Entity(entity) if cx.vm.machine.world.is_alive(entity) => {
            cx.vm.machine.watches.note_read(Key::existence(entity.id));
            Ok(true.into())
        }
        _ => Ok(false.into()),
    }),
    ("kind_of", |cx, args| Ok(cx.vm.tables.kind_names.of(&args[0]).clone())),
    ("random", |cx, args| Ok(Value::Number(draw(cx, &args[0])?))),
    ("chance", |cx, args| {
        let probability = args[0].as_number("a probability")?;
        Ok((draw(cx, &args[1])? < probability).into())
    }),
    ("pick", |cx, args| {
        let items = args[0].as_lazy_list("what `pick` chooses from")?;
        if items.is_empty() {
            return Err(Fault::new("cannot pick from an empty list").help("test `len` first"));
        }
        let index = (draw(cx, &args[1])? * items.len() as f64) as usize;
        Ok(items.get(index.min(items.len() - 1)).cloned().unwrap_or_default())
    }),
];

/// Draws from the running agent's stream of this name, or for `nil` from its unnamed one.
fn draw(cx: &mut Context, name: &Value) -> Result<f64, Fault> {
    let name = if name.is_nil() { None } else { Some(name.as_text("the name of a stream")?) };
    let agent = cx.vm.machine.agent();
    Ok(cx.vm.machine.world.draw(cx.vm.tables, agent, name))
}
