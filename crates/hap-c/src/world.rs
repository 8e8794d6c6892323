//! Reading and changing a story's world. An error from one of these does not end the story.

use crate::boundary::{Outcome, attempt, guard, null, text};
use crate::story::{HapStory, Running, with};
use crate::value::{HapValue, Importer, field_names, give_data, give_value};
use hap_lang::{Entity, Value};
use std::ffi::c_char;
use std::ptr::null_mut;

impl Running {
    fn import(&mut self) -> Importer<'_> {
        Importer { directory: &mut self.host.directory, story: Some(&self.story) }
    }

    unsafe fn entity(&mut self, name: *const c_char) -> Outcome<Entity> {
        Ok(self.host.directory.find(text(name, "entity's name")?, Some(&self.story))?)
    }

    unsafe fn entity_if_any(&mut self, name: *const c_char) -> Outcome<Option<Entity>> {
        (!name.is_null()).then(|| self.entity(name)).transpose()
    }

    unsafe fn read(&mut self, entity: *const c_char, name: *const c_char) -> Outcome<Value> {
        let name = text(name, "name to read")?;
        Ok(match self.entity_if_any(entity)? {
            Some(entity) => self.story.get(entity, name)?,
            None => self.story.global(name)?,
        })
    }
}

unsafe fn ask(
    story: *const HapStory,
    question: impl FnOnce(&mut Running) -> Outcome<Value>,
) -> *mut HapValue {
    guard(null_mut(), || {
        with(story, |running| Ok(give_value(&question(running)?, &mut running.host.directory)))
    })
}

/// The live agents and things, as declared and then as created, as a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_entities(story: *const HapStory) -> *mut HapValue {
    ask(story, |running| Ok(running.story.entities().into()))
}

/// The live entities that take turns, as a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_agents(story: *const HapStory) -> *mut HapValue {
    ask(story, |running| Ok(running.story.agents().into()))
}

/// Whether the story has a live entity of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_exists(story: *const HapStory, entity: *const c_char) -> bool {
    guard(false, || {
        with(story, |running| Ok(running.entity(entity).is_ok_and(|entity| running.story.exists(entity))))
    })
}

/// Reads an entity's field or, if `entity` is NULL, a top-level `var` or `const`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_get(
    story: *mut HapStory,
    entity: *const c_char,
    name: *const c_char,
) -> *mut HapValue {
    ask(story, |running| running.read(entity, name))
}

/// The same for a number, with nothing to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_get_number(
    story: *mut HapStory,
    entity: *const c_char,
    name: *const c_char,
    number: *mut f64,
) -> bool {
    attempt(|| {
        let Value::Number(value) = with(story, |running| running.read(entity, name))? else {
            return Err(format!("`{}` is not a number", text(name, "name to read")?).into());
        };
        if number.is_null() {
            return Err(null("place for the number"));
        }
        number.write(value);
        Ok(())
    })
}

/// Writes an entity's field or, if `entity` is NULL, a top-level `var`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_set(
    story: *mut HapStory,
    entity: *const c_char,
    name: *const c_char,
    value: HapValue,
) -> bool {
    let set = |running: &mut Running| {
        let (name, value) = (text(name, "name to write")?, running.import().value(&value)?);
        match running.entity_if_any(entity)? {
            Some(entity) => Ok(running.story.set(entity, name, value)?),
            None => Ok(running.story.set_global(name, value)?),
        }
    };
    attempt(|| with(story, set))
}

/// Queues an event for one agent or, if `agent` is NULL, for all. Fields at the end that have defaults may be
/// left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_emit(
    story: *mut HapStory,
    agent: *const c_char,
    event: *const c_char,
    fields: *const HapValue,
    count: usize,
) -> bool {
    let emit = |running: &mut Running| {
        let (event, fields) = (text(event, "event's name")?, running.import().values(fields, count)?);
        match running.entity_if_any(agent)? {
            Some(agent) => Ok(running.story.emit_for(&[agent], event, &fields)?),
            None => Ok(running.story.emit(event, &fields)?),
        }
    };
    attempt(|| with(story, emit))
}

/// Calls an entity's function or, if `entity` is NULL, a top-level one. It may change nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_call(
    story: *mut HapStory,
    entity: *const c_char,
    function: *const c_char,
    arguments: *const HapValue,
    count: usize,
) -> *mut HapValue {
    ask(story, |running| {
        let (function, arguments) =
            (text(function, "function's name")?, running.import().values(arguments, count)?);
        Ok(match running.entity_if_any(entity)? {
            Some(entity) => running.story.call_on(entity, function, &arguments)?,
            None => running.story.call(function, &arguments)?,
        })
    })
}

/// A value as `print` would show it, as a text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_show(story: *mut HapStory, value: HapValue) -> *mut HapValue {
    ask(story, |running| {
        let value = running.import().value(&value)?;
        Ok(running.story.show(&value)?.into())
    })
}

/// Makes an entity of a trait, and gives it. `fields` is nil, or a map from names to starting values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_create(
    story: *mut HapStory,
    of_trait: *const c_char,
    fields: HapValue,
) -> *mut HapValue {
    ask(story, |running| {
        let (keys, values): (_, Vec<_>) = match running.import().value(&fields)? {
            Value::Nil => Default::default(),
            Value::Map(entries) => entries.into_iter().unzip(),
            _ => return Err("the fields must be a map, or nil".into()),
        };
        let names = field_names(keys)?;
        let fields: Vec<_> = names.iter().map(String::as_str).zip(values).collect();
        Ok(running.story.create(text(of_trait, "trait's name")?, &fields, &mut running.host)?.into())
    })
}

/// Removes an entity. Its acts abort, and its `defer`s run. This fails if there is no such live entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_destroy(story: *mut HapStory, entity: *const c_char) -> bool {
    let destroy = |running: &mut Running| {
        let found = running.entity(entity)?;
        if !running.story.exists(found) {
            return Err(format!("`{}` has been destroyed already", running.host.directory.name(found)).into());
        }
        running.story.destroy(found, &mut running.host);
        Ok(())
    };
    attempt(|| with(story, destroy))
}

/// What an agent feels now, as a list of maps with a `name`, a `level`, and a `toward` and a `mind` or nil.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_feelings(story: *mut HapStory, agent: *const c_char) -> *mut HapValue {
    let feelings = |running: &mut Running| {
        let agent = running.entity(agent)?;
        give_data(&running.story.feelings(agent)?)
    };
    guard(null_mut(), || with(story, feelings))
}

/// How an agent's feelings show now: its behavioural features, in the same form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_story_features(story: *mut HapStory, agent: *const c_char) -> *mut HapValue {
    let features = |running: &mut Running| {
        let agent = running.entity(agent)?;
        give_data(&running.story.features(agent)?)
    };
    guard(null_mut(), || with(story, features))
}
