//! Looking a name up through a class's layers.

use crate::link::{Tables, annotation_bits};
use hap_ir::{ActId, ClassId, FunctionId, LayerId, Member, NameId, ProductionId};
use rustc_hash::FxHashMap;

/// A cache of the lookups so far. Working them all out beforehand would cost classes times names.
#[derive(Clone, Default)]
pub(crate) struct Members {
    found: FxHashMap<(u64, u32), Found>,
    /// The last lookup of a whole class for each name, by its low bits. Most calls in a crowd repeat one of these.
    recent: Vec<Option<(ClassId, NameId, Found)>>,
    /// Productions, each with the position of its layer in the class.
    choices: Vec<(ProductionId, u32)>,
}

const RECENT: usize = 128;

#[derive(Clone, Copy)]
pub(crate) enum Found {
    Function(FunctionId),
    Act(ActId),
    /// A name that no layer has is a goal with no productions.
    Goal(Choices),
}

/// A goal's productions in one class, from the farthest layer to the nearest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choices {
    /// No other non-empty set of choices has the same start.
    pub start: u32,
    pub len: u32,
    /// The annotation bits of them all.
    pub annotated: u32,
}

impl Members {
    #[inline(always)]
    pub fn productions(&self, choices: Choices) -> &[(ProductionId, u32)] {
        &self.choices[choices.start as usize..][..choices.len as usize]
    }

    /// What a name means in a class, or in those of its layers that are farther than `beyond`.
    #[inline(always)]
    pub fn find(&mut self, tables: &Tables, class: ClassId, name: NameId, beyond: Option<LayerId>) -> Found {
        match self.recent.get(name.0 as usize % RECENT) {
            Some(&Some(recent)) if (recent.0, recent.1, beyond) == (class, name, None) => recent.2,
            _ => self.find_in_cache(tables, class, name, beyond),
        }
    }

    #[inline(never)]
    fn find_in_cache(
        &mut self,
        tables: &Tables,
        class: ClassId,
        name: NameId,
        beyond: Option<LayerId>,
    ) -> Found {
        let cached = self.found.get(&key(class, name, beyond)).copied();
        let found = cached.unwrap_or_else(|| self.find_first_time(tables, class, name, beyond));
        if beyond.is_none() {
            self.recent.resize(RECENT, None);
            self.recent[name.0 as usize % RECENT] = Some((class, name, found));
        }
        found
    }

    #[inline]
    pub fn function(&mut self, tables: &Tables, class: ClassId, name: NameId) -> Option<FunctionId> {
        match self.find(tables, class, name, None) {
            Found::Function(function) => Some(function),
            _ => None,
        }
    }

    #[cold]
    #[inline(never)]
    fn find_first_time(
        &mut self,
        tables: &Tables,
        class: ClassId,
        name: NameId,
        beyond: Option<LayerId>,
    ) -> Found {
        let found = self.search_layers(tables, class, name, beyond);
        self.found.insert(key(class, name, beyond), found);
        found
    }

    fn search_layers(
        &mut self,
        tables: &Tables,
        class: ClassId,
        name: NameId,
        beyond: Option<LayerId>,
    ) -> Found {
        let program = &tables.program;
        let layers = &program.classes[class].layers;
        let end = layers.iter().position(|layer| Some(*layer) == beyond).unwrap_or(layers.len());
        let mut near_to_far = Vec::new();
        for (position, id) in layers[..end].iter().enumerate().rev() {
            let layer = &program.layers[*id];
            match tables.members[*id].get(&name).map(|at| &layer.members[*at].1) {
                Some(Member::Goal(productions)) => {
                    near_to_far
                        .extend(productions.iter().rev().map(|production| (*production, position as u32)));
                }
                Some(_) if !near_to_far.is_empty() => break,
                Some(Member::Function(function)) => return Found::Function(*function),
                Some(Member::Act(act)) => return Found::Act(*act),
                None => {}
            }
            if layer.without.contains(&name) {
                break;
            }
        }
        let bits = |(production, _): &(ProductionId, u32)| {
            annotation_bits(&program.productions[*production].declared)
        };
        let annotated = near_to_far.iter().map(bits).fold(0, |all, bits| all | bits);
        let choices = Choices { start: self.choices.len() as u32, len: near_to_far.len() as u32, annotated };
        self.choices.extend(near_to_far.into_iter().rev());
        Found::Goal(choices)
    }
}

#[inline(always)]
fn key(class: ClassId, name: NameId, beyond: Option<LayerId>) -> (u64, u32) {
    (u64::from(class.0) << 32 | u64::from(name.0), beyond.map_or(u32::MAX, |layer| layer.0))
}
