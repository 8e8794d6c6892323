//! Reading and changing a story's world.

use crate::Outcome;
use crate::story::{Running, Story};
use crate::value::{Importer, data, export};
use hap_lang::{Entity, Value};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Value[]")]
    pub type Values;
    #[wasm_bindgen(typescript_type = "Record<string, Value>")]
    pub type Fields;
}

impl Running {
    fn import(&mut self) -> Importer<'_> {
        Importer { directory: &mut self.host.directory, story: Some(&self.story) }
    }

    fn entity(&mut self, name: &str) -> Outcome<Entity> {
        Ok(self.host.directory.find(name, Some(&self.story))?)
    }

    fn names(&mut self, entities: Vec<Entity>) -> Vec<String> {
        entities.into_iter().map(|entity| self.host.directory.name(entity)).collect()
    }
}

impl Story {
    fn ask(&self, question: impl FnOnce(&mut Running) -> Outcome<Value>) -> Outcome<JsValue> {
        self.with(|running| Ok(export(&question(running)?, &mut running.host.directory)))
    }

    fn about<T>(&self, entity: &str, body: impl FnOnce(&mut Running, Entity) -> Outcome<T>) -> Outcome<T> {
        self.with(|running| running.entity(entity).and_then(|entity| body(running, entity)))
    }
}

#[wasm_bindgen]
impl Story {
    /// The names of the live agents and things, as declared and then as created.
    pub fn entities(&self) -> Outcome<Vec<String>> {
        self.with(|running| Ok(running.names(running.story.entities())))
    }

    /// The names of the live entities that take turns.
    pub fn agents(&self) -> Outcome<Vec<String>> {
        self.with(|running| Ok(running.names(running.story.agents())))
    }

    /// Whether the story has a live entity of this name.
    pub fn exists(&self, entity: &str) -> Outcome<bool> {
        self.with(|running| Ok(running.entity(entity).is_ok_and(|entity| running.story.exists(entity))))
    }

    /// Reads a field.
    #[wasm_bindgen(unchecked_return_type = "Value")]
    pub fn get(&self, entity: &str, field: &str) -> Outcome<JsValue> {
        self.ask(|running| {
            let entity = running.entity(entity)?;
            Ok(running.story.get(entity, field)?)
        })
    }

    /// Writes a field. Whatever watches it will notice in its agent's next turn.
    pub fn set(
        &self,
        entity: &str,
        field: &str,
        #[wasm_bindgen(unchecked_param_type = "Value")] value: &JsValue,
    ) -> Outcome<()> {
        self.about(entity, |running, entity| {
            let value = running.import().value(value)?;
            Ok(running.story.set(entity, field, value)?)
        })
    }

    /// Reads a top-level `var` or `const`.
    #[wasm_bindgen(unchecked_return_type = "Value")]
    pub fn global(&self, name: &str) -> Outcome<JsValue> {
        self.ask(|running| Ok(running.story.global(name)?))
    }

    /// Writes a top-level `var`.
    #[wasm_bindgen(js_name = setGlobal)]
    pub fn set_global(
        &self,
        name: &str,
        #[wasm_bindgen(unchecked_param_type = "Value")] value: &JsValue,
    ) -> Outcome<()> {
        self.with(|running| {
            let value = running.import().value(value)?;
            Ok(running.story.set_global(name, value)?)
        })
    }

    /// Queues an event for every agent. Fields at the end that have defaults may be left out.
    pub fn emit(&self, event: &str, fields: Option<Values>) -> Outcome<()> {
        self.with(|running| {
            let fields = running.import().values(fields.as_deref())?;
            Ok(running.story.emit(event, &fields)?)
        })
    }

    /// Queues an event for these agents alone.
    #[wasm_bindgen(js_name = emitFor)]
    pub fn emit_for(&self, audience: Vec<String>, event: &str, fields: Option<Values>) -> Outcome<()> {
        self.with(|running| {
            let audience = audience.iter().map(|name| running.entity(name)).collect::<Outcome<Vec<_>>>()?;
            let fields = running.import().values(fields.as_deref())?;
            Ok(running.story.emit_for(&audience, event, &fields)?)
        })
    }

    /// Calls a top-level function, which may change nothing.
    #[wasm_bindgen(unchecked_return_type = "Value")]
    pub fn call(&self, name: &str, values: Option<Values>) -> Outcome<JsValue> {
        self.ask(|running| {
            let values = running.import().values(values.as_deref())?;
            Ok(running.story.call(name, &values)?)
        })
    }

    /// Calls an entity's function, which may change nothing.
    #[wasm_bindgen(js_name = callOn, unchecked_return_type = "Value")]
    pub fn call_on(&self, entity: &str, name: &str, values: Option<Values>) -> Outcome<JsValue> {
        self.ask(|running| {
            let (entity, values) = (running.entity(entity)?, running.import().values(values.as_deref())?);
            Ok(running.story.call_on(entity, name, &values)?)
        })
    }

    /// A value as `print` would show it.
    pub fn show(&self, #[wasm_bindgen(unchecked_param_type = "Value")] value: &JsValue) -> Outcome<String> {
        self.with(|running| {
            let value = running.import().value(value)?;
            Ok(running.story.show(&value)?)
        })
    }

    /// Makes an entity of a trait, and gives its name. It first moves in the next tick.
    pub fn create(
        &self,
        #[wasm_bindgen(js_name = ofTrait)] of_trait: &str,
        fields: Option<Fields>,
    ) -> Outcome<String> {
        self.with(|running| {
            let fields = fields.map_or(Ok(Vec::new()), |fields| running.import().fields(&fields, 0))?;
            let fields: Vec<_> = fields.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
            let entity = running.story.create(of_trait, &fields, &mut running.host)?;
            Ok(running.host.directory.name(entity))
        })
    }

    /// Removes an entity, if it exists. Its acts abort, and its `defer`s run.
    pub fn destroy(&self, entity: &str) -> Outcome<()> {
        self.with(|running| {
            if let Ok(entity) = running.entity(entity) {
                running.story.destroy(entity, &mut running.host);
            }
            Ok(())
        })
    }

    /// What an agent feels now. One without a mind feels nothing.
    #[wasm_bindgen(unchecked_return_type = "Feeling[]")]
    pub fn feelings(&self, agent: &str) -> Outcome<JsValue> {
        self.about(agent, |running, agent| Ok(data(&running.story.feelings(agent)?)))
    }

    /// How an agent's feelings show now: its behavioural features.
    #[wasm_bindgen(unchecked_return_type = "Feeling[]")]
    pub fn features(&self, agent: &str) -> Outcome<JsValue> {
        self.about(agent, |running, agent| Ok(data(&running.story.features(agent)?)))
    }
}
