//! Values as a host sees them, and their passage to and from a story.

use crate::program::ProgramId;
use crate::{Error, Language, Program};
use hap_runtime::Value as Inner;
use hap_runtime::value::{List, Record, Shared, Vector};

/// A copy of a script's value. Most Rust values turn into one with `into()`.
///
/// ```
/// use hap_lang::Value;
///
/// let position = Value::from([3, 4]);
/// assert_eq!(position.as_list().unwrap()[1].as_number(), Some(4.0));
/// assert_eq!(Value::from(None::<&str>), Value::Nil);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// A story takes only finite numbers.
    Number(f64),
    /// A text.
    Text(String),
    /// A list.
    List(Vec<Value>),
    /// A map's keys and values, in order.
    Map(Vec<(Value, Value)>),
    /// A record or an event. A story takes one only with all its fields; [`Story::record`](crate::Story::record)
    /// fills in defaults.
    Record {
        /// The name of its type.
        name: String,
        /// Its fields, by name.
        fields: Vec<(String, Value)>,
    },
    /// An agent or a thing.
    Entity(Entity),
    /// The kind of a value that has meaning only inside a story, such as `function` or `goal`. It cannot be
    /// given back.
    Opaque(&'static str),
    /// A vector of two numbers. A story keeps them in single precision.
    Vec2([f64; 2]),
    /// A vector of three.
    Vec3([f64; 3]),
}

/// An agent or a thing, in the story that it came from and in that story's clones.
///
/// It is never mistaken for another, even after it is destroyed, so it can key a host's own tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entity(ProgramId, hap_runtime::Entity);

impl Value {
    /// The bool, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The text, if it is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items, if it is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The numbers, if it is a vector of two.
    pub fn as_vec2(&self) -> Option<[f64; 2]> {
        if let Self::Vec2(vector) = self { Some(*vector) } else { None }
    }

    /// The numbers, if it is a vector of three.
    pub fn as_vec3(&self) -> Option<[f64; 3]> {
        if let Self::Vec3(vector) = self { Some(*vector) } else { None }
    }

    /// The entity, if it is one.
    pub fn as_entity(&self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(*entity) } else { None }
    }

    /// A record's field, or what a map holds for a text.
    pub fn get(&self, name: &str) -> Option<&Value> {
        match self {
            Self::Record { fields, .. } => {
                fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
            }
            Self::Map(entries) => {
                entries.iter().find(|(key, _)| key.as_text() == Some(name)).map(|(_, value)| value)
            }
            _ => None,
        }
    }
}

macro_rules! conversions {
    ($($source:ty => |$value:pat_param| $result:expr),* $(,)?) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from($value: $source) -> Self {
                $result
            }
        }
    )*};
}

conversions! {
    () => |()| Self::Nil,
    bool => |truth| Self::Bool(truth),
    f64 => |number| Self::Number(number),
    f32 => |number| Self::Number(number.into()),
    i32 => |number| Self::Number(number.into()),
    u32 => |number| Self::Number(number.into()),
    usize => |count| Self::Number(count as f64),
    &str => |text| Self::Text(text.to_owned()),
    String => |text| Self::Text(text),
    Entity => |entity| Self::Entity(entity),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl Program {
    pub(crate) fn export_entity(&self, entity: hap_runtime::Entity) -> Entity {
        Entity(self.id(), entity)
    }

    #[inline]
    pub(crate) fn import_entity(&self, entity: Entity) -> Result<hap_runtime::Entity, Error> {
        self.check_owns(entity.0, "entity").map(|()| entity.1)
    }

    /// The declared name, or `Trait#n`, of an entity in one of its stories. It is empty for any other entity.
    pub fn entity_name(&self, entity: Entity) -> String {
        self.import_entity(entity).map(|entity| self.linked().entity_name(entity)).unwrap_or_default()
    }

    /// An entity for a host's reply, in which the story will put the real one of this name.
    pub(crate) fn entity_in_reply(&self, name: &str) -> Option<Entity> {
        self.linked().entity_named(name).map(|entity| self.export_entity(entity))
    }

    pub(crate) fn export(&self, value: &Inner, language: Option<&Language>) -> Value {
        match value {
            Inner::Nil | Inner::Unset => Value::Nil,
            Inner::Bool(truth) => Value::Bool(*truth),
            Inner::Number(number) => Value::Number(*number),
            Inner::Text(text) => Value::Text(self.render(text, language)),
            Inner::Vector(vector) => match vector.z() {
                Some(z) => Value::Vec3([vector.x(), vector.y(), z]),
                None => Value::Vec2([vector.x(), vector.y()]),
            },
            Inner::Entity(entity) => Value::Entity(self.export_entity(*entity)),
            Inner::List(items) => Value::List(self.export_all(items, language)),
            Inner::Map(map) => {
                // A key is for finding its value again, so it stays as it was written.
                Value::Map(
                    map.iter()
                        .map(|(key, value)| (self.export(key, None), self.export(value, language)))
                        .collect(),
                )
            }
            Inner::Record(record) => {
                let kind = &self.ir().records[record.kind];
                let names = kind.fields.iter().map(|field| self.ir().name(*field).to_owned());
                let fields = names.zip(self.export_all(&record.fields, language)).collect();
                Value::Record { name: self.record_name(record.kind), fields }
            }
            other => Value::Opaque(other.kind()),
        }
    }

    /// With its library's name where it would otherwise be taken for another.
    fn record_name(&self, kind: hap_ir::RecordId) -> String {
        let name = &self.ir().names[self.ir().records[kind].name];
        match name.owner {
            Some(library) if !name.text.starts_with('_') && self.record(&name.text).ok() != Some(kind) => {
                format!("{}.{}", self.ir().files[library].key, name.text)
            }
            _ => name.text.clone(),
        }
    }

    pub(crate) fn export_all(&self, values: &[Inner], language: Option<&Language>) -> Vec<Value> {
        values.iter().map(|value| self.export(value, language)).collect()
    }

    pub(crate) fn import(&self, value: &Value) -> Result<Inner, Error> {
        Ok(match value {
            Value::Nil => Inner::Nil,
            Value::Bool(truth) => Inner::Bool(*truth),
            Value::Number(number) if number.is_finite() => Inner::Number(*number),
            Value::Number(number) => {
                return Err(Error::new(format!("a number must be finite, but this is {number}")));
            }
            Value::Text(text) => Inner::text(text.as_str()),
            Value::Vec2(parts) => import_vector(parts)?,
            Value::Vec3(parts) => import_vector(parts)?,
            Value::Entity(entity) => Inner::Entity(self.import_entity(*entity)?),
            Value::List(items) => Inner::list(self.import_all(items)?),
            Value::Map(entries) => {
                let mut imported = Vec::with_capacity(entries.len());
                for (key, value) in entries {
                    imported.push((self.import(key)?, self.import(value)?));
                }
                Inner::map(imported)
            }
            Value::Record { name, fields } => self.import_record(name, fields)?,
            Value::Opaque(kind) => {
                return Err(Error::new(format!("a {kind} cannot be given back to a story")));
            }
        })
    }

    pub(crate) fn import_all<'v>(
        &self,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Result<Vec<Inner>, Error> {
        // `collect` would take several times the stack, for a value that is nested deep.
        let mut imported = Vec::new();
        for value in values {
            imported.push(self.import(value)?);
        }
        Ok(imported)
    }

    fn import_record(&self, name: &str, given: &[(String, Value)]) -> Result<Inner, Error> {
        let kind = self.record(name)?;
        let wanted: Vec<_> =
            self.ir().records[kind].fields.iter().map(|field| self.ir().name(*field)).collect();
        let value_of = |field: &&str| given.iter().find(|(name, _)| name == field).map(|(_, value)| value);
        let values =
            wanted.iter().map(value_of).collect::<Option<Vec<_>>>().filter(|_| given.len() == wanted.len());
        let values =
            values.ok_or_else(|| Error::new(format!("a `{name}` has the fields ({})", wanted.join(", "))))?;
        let fields = self.import_all(values)?;
        Ok(Inner::Record(Shared::new(Record { kind, fields: List::new(fields) })))
    }
}

#[inline]
fn import_vector(parts: &[f64]) -> Result<Inner, Error> {
    let refusal = || {
        Error::new(format!("a vector's numbers must be finite in single precision, but these are {parts:?}"))
    };
    Vector::new(parts).map(Inner::Vector).ok_or_else(refusal)
}
