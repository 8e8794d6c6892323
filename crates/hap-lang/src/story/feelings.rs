//! What agents feel, whichever mind they have.

use crate::{Entity, Error, Story};
use hap_runtime::Value as Inner;

/// One feeling, or one way in which feelings show.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Feeling {
    /// Such as `fear` or `aggressive`.
    pub name: String,
    /// How strong it is, on its mind's own scale.
    pub level: f64,
    /// Its object: an entity's declared name, or any other value as it prints.
    pub toward: Option<String>,
    /// Its object, if that is an entity.
    #[serde(skip)]
    pub toward_entity: Option<Entity>,
    /// The library behind it, such as `em`.
    pub mind: Option<String>,
}

/// Feelings, as the `reflect` library reports them. An agent without a mind has none.
impl Story {
    /// What an agent feels now.
    ///
    /// ```
    /// use hap_lang::{NoHost, Options, Program, Story};
    ///
    /// let program = Program::compile(r#"
    ///     use reflect
    ///     thing Vet { }
    ///     agent Cat { fn feelings() = [Feeling("dread", 7, toward: Vet)] }
    /// "#)?;
    /// let mut story = Story::new(&program, Options::new(), &mut NoHost);
    /// let dread = &story.feelings(story.entity("Cat")?)?[0];
    /// assert_eq!((dread.level, dread.toward.as_deref()), (7.0, Some("Vet")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn feelings(&mut self, agent: Entity) -> Result<Vec<Feeling>, Error> {
        self.rows(agent, "reflect.feelings")
    }

    /// How an agent's feelings show now: its behavioural features.
    pub fn features(&mut self, agent: Entity) -> Result<Vec<Feeling>, Error> {
        self.rows(agent, "reflect.features")
    }

    fn rows(&mut self, agent: Entity, function: &str) -> Result<Vec<Feeling>, Error> {
        let agent = self.program.import_entity(agent)?;
        let Ok(name) = self.program.member_function(function) else { return Ok(Vec::new()) };
        let kind = self.program.record("reflect.Feeling")?;
        let rows = self.inner.query(agent, name, &[]);
        let feelings = match self.checked(rows)? {
            Inner::List(rows) => rows.iter().map(|row| self.feeling(row, kind)).collect(),
            _ => None,
        };
        feelings.ok_or_else(|| {
            let agent = self.inner.name_of(agent);
            Error::new(format!(
                "{agent}'s `{function}()` must give a list of `Feeling`, each with a number as its level"
            ))
        })
    }

    fn feeling(&self, row: &Inner, kind: hap_ir::RecordId) -> Option<Feeling> {
        let Inner::Record(row) = row else { return None };
        let [name, Inner::Number(level), toward, mind, ..] = &row.fields[..] else { return None };
        let shown = |value: &Inner| (!value.is_nil()).then(|| self.inner.show(value));
        let entity = if let Inner::Entity(entity) = toward { Some(*entity) } else { None };
        (row.kind == kind).then(|| Feeling {
            name: self.inner.show(name),
            level: *level,
            toward: entity.map(|entity| self.inner.name_of(entity)).or_else(|| shown(toward)),
            toward_entity: entity.map(|entity| self.program.export_entity(entity)),
            mind: shown(mind),
        })
    }
}
