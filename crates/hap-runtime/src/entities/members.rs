//! Looking a name up through a class's layers.

use crate::forest::PlainChoice;
use crate::link::annotation_bits;
use crate::state::Run;
use hap_ir::{ActId, ClassId, FunctionId, LayerId, Member, NameId, ProductionId};
use rustc_hash::FxHashMap;

/// The answers so far. Working them all out beforehand would cost classes times names.
#[derive(Clone, Default)]
pub(crate) struct Members {
    found: FxHashMap<(u64, u32), Found>,
    /// Productions, each with the position of its layer in the class.
    choices: Vec<(ProductionId, u32)>,
    /// One for each of `choices`. A goal has all of its own or none.
    plain: Vec<Option<PlainChoice>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Found {
    Function(FunctionId),
    Act(ActId),
    /// A name that no layer has is a goal with no productions.
    Goal(Choices),
}

/// A goal's productions in one class, from far to near.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choices {
    start: u32,
    pub len: u32,
    /// The annotation bits of them all.
    pub annotated: u32,
}

impl Members {
    #[inline]
    pub fn choices(&self, choices: Choices) -> &[(ProductionId, u32)] {
        &self.choices[choices.start as usize..][..choices.len as usize]
    }

    #[inline]
    pub fn all_plain(&self, choices: Choices) -> impl Iterator<Item = &PlainChoice> {
        self.plain[choices.start as usize..][..choices.len as usize].iter().flatten()
    }

    #[inline]
    pub fn plain(&self, choices: Choices, index: u32) -> Option<&PlainChoice> {
        self.plain.get((choices.start + index) as usize)?.as_ref()
    }
}

impl Run<'_> {
    /// What a name means in a class, or in those of its layers that are `beyond` one.
    #[inline(always)]
    pub fn find_member(&mut self, class: ClassId, name: NameId, beyond: Option<LayerId>) -> Found {
        let key = (u64::from(class.0) << 32 | u64::from(name.0), beyond.map_or(u32::MAX, |layer| layer.0));
        match self.state.members.found.get(&key) {
            Some(found) => *found,
            None => self.find_first_time(key, class, name, beyond),
        }
    }

    #[cold]
    #[inline(never)]
    fn find_first_time(
        &mut self,
        key: (u64, u32),
        class: ClassId,
        name: NameId,
        beyond: Option<LayerId>,
    ) -> Found {
        let found = self.search_layers(class, name, beyond);
        self.state.members.found.insert(key, found);
        found
    }

    #[inline]
    pub fn function_of(&mut self, class: ClassId, name: NameId) -> Option<FunctionId> {
        match self.find_member(class, name, None) {
            Found::Function(function) => Some(function),
            _ => None,
        }
    }

    #[cold]
    fn search_layers(&mut self, class: ClassId, name: NameId, beyond: Option<LayerId>) -> Found {
        let layers = &self.program.classes[class].layers;
        let end = layers.iter().position(|layer| Some(*layer) == beyond).unwrap_or(layers.len());
        let mut near_to_far = Vec::new();
        for (position, id) in layers[..end].iter().enumerate().rev() {
            let layer = &self.program.layers[*id];
            match self.linked.members[*id].get(&name).map(|at| &layer.members[*at].1) {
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
            annotation_bits(&self.program.productions[*production].declared)
        };
        let annotated = near_to_far.iter().map(bits).fold(0, |all, bits| all | bits);
        let Members { choices: all, plain, .. } = &mut self.state.members;
        let choices = Choices { start: all.len() as u32, len: near_to_far.len() as u32, annotated };
        all.extend(near_to_far.into_iter().rev());
        plain.extend(
            PlainChoice::all(self.linked, class, &all[plain.len()..]).into_iter().flatten().map(Some),
        );
        plain.resize(all.len(), None);
        Found::Goal(choices)
    }
}
