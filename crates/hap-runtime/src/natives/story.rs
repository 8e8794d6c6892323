//! The built-in functions that touch the story itself.

use super::Function;
use crate::error::Fault;
use crate::trace::What;
use crate::value::Value;
use crate::watches::Key;

/// A line is kept until the host takes it, so it costs more than its length.
const PRINT_WORK: usize = 50;

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("print", |cx, args| {
        cx.spend_making(PRINT_WORK)?;
        let text = cx.show(&args[0])?;
        cx.run.print(text);
        Ok(Value::Nil)
    }),
    ("now", |cx, _| {
        cx.depends_on_time();
        Ok(Value::Number(cx.tick() as f64))
    }),
    ("end_story", |cx, args| {
        let label = cx.show(&args[0])?;
        cx.run.state.end_label.get_or_insert(label);
        Ok(Value::Nil)
    }),
    ("error", |cx, args| Err(Fault::new(cx.show(&args[0])?))),
    ("every", |cx, args| {
        let Value::Trait(class) = args[0] else {
            return Err(args[0].is_not("what `every` lists", "a trait"));
        };
        cx.run.note_read(Key::every(class));
        Ok(cx.run.state.every(cx.run.linked, class))
    }),
    ("destroy", |cx, args| {
        let entity = args[0].as_entity("what is destroyed")?;
        if cx.run.state.is_alive(entity) {
            cx.spend(PRINT_WORK)?;
            cx.run.trace_in_code(|run| What::Destroyed { entity: run.linked.entity_name(entity) });
            cx.run.state.doomed.push(entity);
            cx.run.state.agenda.unsettled = true;
        }
        Ok(Value::Nil)
    }),
    ("exists", |cx, args| match args[0] {
        Value::Entity(entity) if cx.run.state.is_alive(entity) => {
            cx.run.note_read(Key::existence(entity.id));
            Ok(true.into())
        }
        _ => Ok(false.into()),
    }),
    ("kind_of", |_, args| Ok(Value::text(args[0].kind()))),
    ("random", |cx, args| Ok(Value::Number(cx.run.draw(stream(&args[0])?)))),
    ("chance", |cx, args| {
        let probability = args[0].as_number("a probability")?;
        Ok((cx.run.draw(stream(&args[1])?) < probability).into())
    }),
    ("pick", |cx, args| {
        let items = args[0].as_list("what `pick` chooses from")?;
        if items.is_empty() {
            return Err(Fault::new("cannot pick from an empty list").help("test `len` first"));
        }
        let index = (cx.run.draw(stream(&args[1])?) * items.len() as f64) as usize;
        Ok(items[index.min(items.len() - 1)].clone())
    }),
];

fn stream(name: &Value) -> Result<Option<&str>, Fault> {
    if name.is_nil() { Ok(None) } else { name.as_text("the name of a stream").map(Some) }
}
