//! The values that scripts compute with.
//!
//! Whatever is compared by content is shared until it is changed. Each such value carries its [`Measure`],
//! so that the limits on size and depth cost nothing to check, and comparing, printing and dropping a
//! value can recurse safely.

mod chars;
mod copies;
mod heap;
mod keys;
mod lines;
mod list;
mod map;
mod measure;
mod moving;
mod number;
mod spares;
mod table;
mod text;
mod vector;

pub use heap::HeapVisitor;
pub(crate) use heap::{HEADER_BYTES, Purpose};
pub(crate) use keys::RecentKeys;
pub use lines::{Case, Line, Piece};
pub(crate) use lines::{Label, Origin, Stretch, Stretches};
pub use list::List;
pub use map::Map;
pub use measure::Measure;
pub use number::{fixed, show_number};
pub(crate) use number::{round_to, write_number};
pub(crate) use spares::Recycled;
pub(crate) use text::Draft;
pub use text::Text;
/// A counted reference. It has no weak count, so telling whether a value may be changed in place is a plain read.
pub use triomphe::Arc as Shared;
pub use vector::Vector;

use crate::arena::arena_id;
use crate::error::{Fault, Outcome};
use hap_ir::{AnnotationId, ClassId, FunctionId, NameId, NativeId, ProductionId, RecordId};
use std::hash::{Hash, Hasher};

arena_id!(EntityId without generation);
arena_id!(GoalId without generation);

// A wide tag aligns what follows it, so that a value is copied in a few whole words.
#[repr(u32)]
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Nil,
    /// A parameter that was left out, or a variable whose starting value is not yet worked out. No script sees it.
    Unset,
    Bool(bool),
    /// Always finite.
    Number(f64),
    Vector(Vector),
    Entity(Entity),
    Trait(ClassId),
    Function(FunctionId),
    Native(NativeId),
    /// The name of a goal or an act.
    Behaviour(NameId),
    Resource(u8),
    Goal(Goal),
    Text(Shared<Text>),
    List(Shared<List>),
    Map(Shared<Map>),
    Record(Shared<Record>),
    Closure(Shared<Closure>),
    Production(Shared<Production>),
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Value>() == 16);

/// An agent or a thing. It keeps its identity after it is destroyed and its slot is reused.
#[derive(Clone, Copy, Debug)]
pub struct Entity {
    pub(crate) id: EntityId,
    pub(crate) class: ClassId,
    /// The `n` of `Trait#n`, or 0 for a declared one.
    pub(crate) number: u32,
}

/// A record or an event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub kind: RecordId,
    pub fields: List,
}

/// A lambda with its captures, or a member function with its entity.
#[derive(Clone, Debug)]
pub struct Closure {
    pub(crate) function: FunctionId,
    pub(crate) this: Entity,
    pub(crate) captures: List,
}

/// A reference to a goal. The story keeps an ended goal's fields for as long as it holds such a reference.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub struct Goal {
    pub(crate) id: GoalId,
    /// Counts the goals of the story as they start.
    pub(crate) serial: u64,
}

/// A reference to a production, with its annotations as they were when the reference was made.
#[derive(Debug)]
pub struct Production {
    pub(crate) id: ProductionId,
    pub(crate) annotations: Vec<AnnotationId>,
    pub(crate) values: List,
}

impl Entity {
    /// The `self` of code that runs for no entity.
    pub(crate) const NOBODY: Self = Self { id: EntityId::NONE, class: ClassId(u32::MAX), number: 0 };
}

impl Record {
    /// A record whose fields are put straight where they will stay. See [`List::fill`].
    #[inline(always)]
    pub(crate) fn filled(
        kind: RecordId,
        len: usize,
        put: impl FnMut(usize, &mut Value) -> Option<()>,
    ) -> Option<Shared<Self>> {
        let mut record = Self::spare();
        record.kind = kind;
        record.fields.fill(len, put)?;
        Some(record.shareable())
    }
}

impl Goal {
    /// Tells this goal from every other of its story.
    pub fn serial(&self) -> u64 {
        self.serial
    }
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(Shared::new(Text::new(text.into())))
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(Shared::new(items.into_iter().collect()))
    }

    pub fn map(entries: impl IntoIterator<Item = (Value, Value)>) -> Self {
        Self::Map(Shared::new(entries.into_iter().collect()))
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil | Self::Unset)
    }

    #[inline]
    pub(crate) fn is_record(&self, kind: RecordId) -> bool {
        matches!(self, Self::Record(record) if record.kind == kind)
    }

    /// What `len` gives for it.
    #[inline]
    pub(crate) fn len(&self) -> Option<usize> {
        match self {
            Self::List(list) => Some(list.len()),
            Self::Map(map) => Some(map.len()),
            Self::Text(text) => Some(text.char_count()),
            _ => None,
        }
    }

    /// Whether comparing it with another may have to look through it.
    #[inline(always)]
    pub(crate) fn is_compared_by_content(&self) -> bool {
        matches!(self, Self::Text(_) | Self::List(_) | Self::Map(_) | Self::Record(_) | Self::Closure(_))
    }

    /// What `kind_of` calls it.
    pub fn kind(&self) -> &'static str {
        Self::KINDS[self.kind_index()]
    }

    #[rustfmt::skip]
    pub(crate) const KINDS: [&'static str; 14] = [
        "nil", "bool", "number", "vector", "text", "list", "map", "record", "entity", "trait", "function", "resource", "goal",
        "production",
    ];

    #[inline]
    pub(crate) const fn kind_index(&self) -> usize {
        match self {
            Self::Nil | Self::Unset => 0,
            Self::Bool(_) => 1,
            Self::Number(_) => 2,
            Self::Vector(_) => 3,
            Self::Text(_) => 4,
            Self::List(_) => 5,
            Self::Map(_) => 6,
            Self::Record(_) => 7,
            Self::Entity(_) => 8,
            Self::Trait(_) => 9,
            Self::Function(_) | Self::Native(_) | Self::Closure(_) | Self::Behaviour(_) => 10,
            Self::Resource(_) => 11,
            Self::Goal(_) => 12,
            Self::Production(_) => 13,
        }
    }

    /// Its kind, as a message would say it.
    pub(crate) fn a_kind(&self) -> String {
        match self.kind() {
            "nil" => "nil".into(),
            "entity" => "an entity".into(),
            kind => format!("a {kind}"),
        }
    }

    /// The error for a value that is not what `role` must be.
    #[cold]
    pub fn is_not(&self, role: &str, wanted: &str) -> Fault {
        Fault::new(format!("{role} must be {wanted}, but this is {}", self.a_kind()))
    }

    /// The number, or an error that says "`role` must be a number".
    #[inline]
    pub fn as_number(&self, role: &str) -> Outcome<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            _ => Err(self.is_not(role, "a number")),
        }
    }

    #[inline]
    pub fn as_bool(&self, role: &str) -> Outcome<bool> {
        match self {
            Self::Bool(truth) => Ok(*truth),
            _ => Err(self
                .is_not(role, "a bool")
                .help("compare it with something, as in `x > 0` or `x != nil`")),
        }
    }

    pub fn as_text(&self, role: &str) -> Outcome<&str> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.is_not(role, "a text")),
        }
    }

    /// The same, with its lines.
    pub fn as_shared_text(&self, role: &str) -> Outcome<&Shared<Text>> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.is_not(role, "a text")),
        }
    }

    #[inline]
    pub fn as_vector(&self, role: &str) -> Outcome<Vector> {
        match self {
            Self::Vector(vector) => Ok(*vector),
            _ => Err(self.is_not(role, "a vector")),
        }
    }

    pub fn as_list(&self, role: &str) -> Outcome<&[Value]> {
        match self {
            Self::List(list) => Ok(list),
            _ => Err(self.is_not(role, "a list")),
        }
    }

    /// The same without flattening it, for code that may read only a few of its items.
    pub(crate) fn as_lazy_list(&self, role: &str) -> Outcome<&Shared<List>> {
        match self {
            Self::List(list) => Ok(list),
            _ => Err(self.is_not(role, "a list")),
        }
    }

    #[inline]
    pub fn as_entity(&self, role: &str) -> Outcome<Entity> {
        match self {
            Self::Entity(entity) => Ok(*entity),
            _ => Err(self.is_not(role, "an agent or a thing")),
        }
    }

    /// The bits of a list of resources.
    pub(crate) fn as_resources(&self) -> Outcome<u64> {
        self.as_list("`uses`")?.iter().try_fold(0, |bits, item| match item {
            Value::Resource(index) => Ok(bits | 1 << index),
            _ => Err(item.is_not("each item of `uses`", "a resource")),
        })
    }
}

impl PartialEq for Entity {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.number == other.number
    }
}

impl Eq for Entity {}

impl Hash for Entity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.class.0) << 32 | u64::from(self.number));
    }
}

impl PartialEq for Value {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Entity(a), Self::Entity(b)) => a == b,
            _ => self.equals_other(other),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // Adding zero makes -0 into 0, which it equals. Whole numbers differ only in their top bits.
            Self::Number(number) => state.write_u64((number + 0.0).to_bits().swap_bytes()),
            Self::Entity(entity) => entity.hash(state),
            _ => self.hash_other(state),
        }
    }
}

// Numbers and entities are the commonest keys, and need neither of these.
impl Value {
    #[inline(never)]
    fn equals_other(&self, other: &Self) -> bool {
        use Value::*;
        match (self, other) {
            (Nil, Nil) | (Unset, Unset) => true,
            (Bool(a), Bool(b)) => a == b,
            (Vector(a), Vector(b)) => a == b,
            (Trait(a), Trait(b)) => a == b,
            (Function(a), Function(b)) => a == b,
            (Native(a), Native(b)) => a == b,
            (Behaviour(a), Behaviour(b)) => a == b,
            (Resource(a), Resource(b)) => a == b,
            (Text(a), Text(b)) => Shared::ptr_eq(a, b) || a == b,
            (List(a), List(b)) => a == b,
            (Map(a), Map(b)) => a == b,
            (Record(a), Record(b)) => a == b,
            (Closure(a), Closure(b)) => {
                a.function == b.function && a.this == b.this && a.captures == b.captures
            }
            (Goal(a), Goal(b)) => a.serial() == b.serial(),
            (Production(a), Production(b)) => a.id == b.id,
            _ => false,
        }
    }

    #[inline(never)]
    fn hash_other(&self, state: &mut impl Hasher) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Nil | Self::Unset | Self::Number(_) | Self::Entity(_) => {}
            Self::Bool(truth) => truth.hash(state),
            Self::Vector(vector) => vector.hash(state),
            Self::Trait(class) => class.hash(state),
            Self::Function(function) => function.hash(state),
            Self::Native(native) => native.hash(state),
            Self::Behaviour(name) => name.hash(state),
            Self::Resource(index) => index.hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(list) => list[..].hash(state),
            // Equal maps may differ in order.
            Self::Map(map) => map.len().hash(state),
            Self::Record(record) => record.fields[..].hash(state),
            Self::Closure(closure) => closure.function.hash(state),
            Self::Goal(goal) => goal.serial().hash(state),
            Self::Production(production) => production.id.hash(state),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<Entity> for Value {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Shared<Text>> for Value {
    #[inline]
    fn from(text: Shared<Text>) -> Self {
        Self::Text(text)
    }
}

impl From<Text> for Value {
    #[inline]
    fn from(text: Text) -> Self {
        Self::Text(Shared::new(text))
    }
}
