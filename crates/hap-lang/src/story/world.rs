//! Reading and changing a story's world from outside.

use crate::host::Bridge;
use crate::{Entity, Error, Event, Field, Global, Host, Name, Story, Value};
use hap_ir::RecordId;
use hap_runtime::Value as Inner;

/// The story's world. An error from one of these is the host's, and does not end the story.
impl Story {
    /// The live agent or thing with this declared name, or `Trait#n` for a created one.
    pub fn entity(&self, name: &str) -> Result<Entity, Error> {
        let missing = || Error::new(format!("this story has no agent or thing called `{name}`"));
        Ok(self.program.export_entity(self.inner.entity_named(name).ok_or_else(missing)?))
    }

    /// The live agents and things, as declared and then as created.
    pub fn entities(&self) -> Vec<Entity> {
        self.inner.entities().into_iter().map(|entity| self.program.export_entity(entity)).collect()
    }

    /// The live entities that take turns.
    pub fn agents(&self) -> Vec<Entity> {
        let agents = self.inner.entities().into_iter().filter(|entity| self.inner.takes_turns(*entity));
        agents.map(|agent| self.program.export_entity(agent)).collect()
    }

    /// Whether it is in this story, and has not been destroyed.
    pub fn exists(&self, entity: Entity) -> bool {
        self.program.import_entity(entity).is_ok_and(|entity| self.inner.exists(entity))
    }

    /// An entity's declared name, or `Trait#n`.
    pub fn name_of(&self, entity: Entity) -> Result<String, Error> {
        Ok(self.inner.name_of(self.program.import_entity(entity)?))
    }

    /// A value as `print` would show it.
    pub fn show(&self, value: &Value) -> Result<String, Error> {
        Ok(self.inner.show(&self.program.import(value)?))
    }

    /// Reads a field.
    pub fn get(&mut self, entity: Entity, field: impl Name<Field>) -> Result<Value, Error> {
        let entity = Inner::Entity(self.program.import_entity(entity)?);
        let value = self.inner.field(&entity, field.resolve(&self.program)?.1);
        Ok(self.program.export(&self.checked(value)?))
    }

    /// Writes a field. Whatever watches it will notice in its agent's next turn.
    pub fn set(
        &mut self,
        entity: Entity,
        field: impl Name<Field>,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let (entity, field) = (self.program.import_entity(entity)?, field.resolve(&self.program)?);
        let result = self.inner.set_field(entity, field.1, self.program.import(&value.into())?);
        self.checked(result)
    }

    /// Reads a top-level `var` or `const`.
    pub fn global(&self, global: impl Name<Global>) -> Result<Value, Error> {
        Ok(self.program.export(&self.inner.global(global.resolve(&self.program)?.1)))
    }

    /// Writes a top-level `var`.
    pub fn set_global(&mut self, global: impl Name<Global>, value: impl Into<Value>) -> Result<(), Error> {
        let result =
            self.inner.set_global(global.resolve(&self.program)?.1, self.program.import(&value.into())?);
        self.checked(result)
    }

    /// Queues an event for every agent. Fields at the end that have defaults may be left out.
    pub fn emit(&mut self, event: impl Name<Event>, fields: &[Value]) -> Result<(), Error> {
        let event = self.construct(event.resolve(&self.program)?.1, fields)?;
        let result = self.inner.emit(&event, None);
        self.checked(result)
    }

    /// Queues an event for these agents alone.
    pub fn emit_for(
        &mut self,
        audience: &[Entity],
        event: impl Name<Event>,
        fields: &[Value],
    ) -> Result<(), Error> {
        let audience = self.program.import(&audience.to_vec().into())?;
        let event = self.construct(event.resolve(&self.program)?.1, fields)?;
        let result = self.inner.emit(&event, Some(&audience));
        self.checked(result)
    }

    /// Makes a record as a script would, from its fields in order, with defaults for those left out.
    pub fn record(&mut self, name: &str, fields: &[Value]) -> Result<Value, Error> {
        let record = self.construct(self.program.record(name)?, fields)?;
        Ok(self.program.export(&record))
    }

    /// Calls a top-level function, which may change nothing.
    ///
    /// ```
    /// use hap_lang::{NoHost, Options, Program, Story};
    ///
    /// let program = Program::compile("var tax = 0.5; fn price(base) = base * (1 + tax); agent Trader { }")?;
    /// let mut story = Story::new(&program, Options::new(), &mut NoHost);
    /// story.set_global("tax", 1)?;
    /// assert_eq!(story.call("price", &[10.into()])?, 20.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Value, Error> {
        let function = Inner::Function(self.program.function(function)?);
        let value = self.inner.evaluate(&function, &self.program.import_all(arguments)?);
        Ok(self.program.export(&self.checked(value)?))
    }

    /// Calls an entity's function, which may change nothing.
    pub fn call_on(&mut self, entity: Entity, function: &str, arguments: &[Value]) -> Result<Value, Error> {
        let (entity, function) =
            (self.program.import_entity(entity)?, self.program.member_function(function)?);
        let value = self.inner.query(entity, function, &self.program.import_all(arguments)?);
        Ok(self.program.export(&self.checked(value)?))
    }

    /// Makes an entity of a trait, as the script's `create` does. It first moves in the next tick.
    ///
    /// ```
    /// use hap_lang::{NoHost, Options, Program, Story};
    ///
    /// let program = Program::compile(r#"
    ///     trait Guard { var post = nil; goal print("{self} watches {post}.") }
    /// "#)?;
    /// let mut story = Story::new(&program, Options::new(), &mut NoHost);
    /// let guard = story.create("Guard", &[("post", "the gate".into())], &mut NoHost)?;
    /// story.tick(&mut NoHost)?;
    /// assert_eq!(story.take_lines(), ["Guard#1 watches the gate."]);
    ///
    /// story.destroy(guard, &mut NoHost);
    /// assert!(!story.exists(guard));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn create(
        &mut self,
        of_trait: &str,
        fields: &[(&str, Value)],
        host: &mut dyn Host,
    ) -> Result<Entity, Error> {
        let program = &self.program;
        let fields = fields.iter().map(|(name, value)| Ok((program.field(name)?.1, program.import(value)?)));
        let fields = fields.collect::<Result<Vec<_>, Error>>()?;
        let entity =
            self.inner.create(program.trait_named(of_trait)?, &fields, &mut Bridge { program, host });
        Ok(program.export_entity(self.checked(entity)?))
    }

    /// Removes an entity, if it exists. Its acts abort, and its `defer`s run.
    pub fn destroy(&mut self, entity: Entity, host: &mut dyn Host) {
        if let Some(entity) =
            self.program.import_entity(entity).ok().filter(|entity| self.inner.exists(*entity))
        {
            self.inner.destroy(entity, &mut Bridge { program: &self.program, host });
        }
    }

    fn construct(&mut self, record: RecordId, fields: &[Value]) -> Result<Inner, Error> {
        let constructor = Inner::Function(self.program.ir().records[record].constructor);
        let record = self.inner.evaluate(&constructor, &self.program.import_all(fields)?);
        self.checked(record)
    }

    #[inline]
    pub(super) fn checked<T>(&self, result: Result<T, Box<hap_runtime::RunError>>) -> Result<T, Error> {
        result.map_err(|error| self.program.error(*error))
    }
}
