//! A program that is ready to play.

use crate::link::Tables;
use crate::state::Executable;
use crate::value::Entity;
use crate::vm::{Evaluators, Library, Natives};
use hap_ir::{ClassId, ClassKind, Program};
use hap_save::format::Fingerprint;
use hap_save::identity;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// A program joined to its natives. Any number of stories, on any threads, can share one.
pub struct Linked {
    pub(super) executable: Executable,
    /// What saves recognise the story by. The first save works it out.
    fingerprint: OnceLock<Fingerprint>,
    /// The classes that have each name, once an entity has been looked for. Libraries may share a name.
    classes: OnceLock<FxHashMap<String, Vec<ClassId>>>,
}

impl Linked {
    /// Fails if the program needs a native that none of the libraries has.
    pub fn new(program: Program, libraries: &[&'static Library]) -> Result<Self, String> {
        let natives = Arc::new(Natives::link(&program, libraries)?);
        let tables = Tables::new(program);
        Ok(Self {
            executable: Executable {
                evaluators: Evaluators::new(&tables, &natives),
                tables,
                natives,
                starting: Default::default(),
            },
            fingerprint: OnceLock::new(),
            classes: OnceLock::new(),
        })
    }

    pub fn program(&self) -> &Program {
        &self.executable.tables.program
    }

    pub(super) fn fingerprint(&self) -> &Fingerprint {
        self.fingerprint.get_or_init(|| identity::fingerprint(self.program()))
    }

    /// An entity with this declared name or `Trait#n`, for a host's reply to a call or a sense. The story then finds the
    /// real one, which may have been destroyed. For any other use, ask [`Story`](crate::Story::entity_ever_named).
    pub fn entity_named(&self, name: &str) -> Option<Entity> {
        self.entities_named(name).next()
    }

    pub(super) fn entities_named(&self, name: &str) -> impl Iterator<Item = Entity> {
        let (name, number) = name.split_once('#').map_or((name, Some(0)), |(name, n)| (name, n.parse().ok()));
        let program = self.program();
        let by_name = self.classes.get_or_init(|| {
            let mut by_name = FxHashMap::<String, Vec<ClassId>>::default();
            for (id, class) in program.classes.iter() {
                by_name.entry(program.name(class.name).into()).or_default().push(id);
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().filter_map(move |&class| {
            let number = number.filter(|n| (*n > 0) == (program.classes[class].kind == ClassKind::Trait))?;
            Some(Entity::identified_by(&self.executable.tables, class, number))
        })
    }

    /// Its declared name, or `Trait#n`.
    pub fn entity_name(&self, entity: Entity) -> String {
        self.executable.tables.entity_name(entity)
    }
}
