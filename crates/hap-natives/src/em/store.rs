//! All that Em keeps for one agent.

use crate::em::answers::Answers;
use crate::em::bucket::Bucket;
use crate::em::features::Pretence;
use crate::em::hierarchy::Rules;
use hap_ir::FunctionId;
use hap_runtime::{Context, Fault, Outcome, Value};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug, Default)]
pub struct Store {
    pub answers: Answers,
    /// The types that the agent has ever felt, and those above them, in order of declaration.
    pub types: Vec<FunctionId>,
    /// One for each of `types`.
    pub nodes: Vec<Node>,
    /// The nodes that may have a structure above its floor.
    pub fading: Places,
    /// Whether a type has been added since the hierarchy was last worked out.
    pub unlinked: bool,
    /// Counts changes to the structures.
    pub revision: u64,
    /// The agent's `ticks_per_decay`, once it has been looked up.
    pub pace: Option<FunctionId>,
    /// What scales each step of decay, if the agent replaces `fading_rate`. It is looked up with `pace`.
    pub rate: Option<FunctionId>,
    pub pretences: Vec<Pretence>,
    /// What the Hap half of the library has put away, by topic and subject.
    pub notes: IndexMap<(Value, Value), Value, FxBuildHasher>,
}

/// A set of nodes, as bits. Past 32 nodes, several share a bit.
pub type Places = u32;

pub fn bit(place: usize) -> Places {
    1 << (place % Places::BITS as usize)
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub bucket: Bucket,
    /// Absent until the agent's layers have been asked.
    pub rules: Option<Rules>,
    pub children: Vec<usize>,
    /// Gives the decay function: the type's own, or else its nearest ancestor's.
    pub decay: Option<FunctionId>,
    /// Whether this type or one below it has a `combine:`.
    pub combines_in_script: bool,
}

impl Store {
    /// The agent's store, if it has one, with its hierarchy worked out. A watch that asks is told of changes.
    #[inline]
    pub fn of<'c>(context: &'c mut Context) -> Outcome<Option<&'c mut Store>> {
        let Some(store) = context.state::<Store>() else { return Ok(None) };
        if store.unlinked {
            crate::em::hierarchy::link(context)?;
        }
        Ok(context.state())
    }

    /// The agent's store, to change the structures of these nodes. Watches are told.
    pub fn revise<'c>(context: &'c mut Context, places: Places) -> Outcome<&'c mut Store> {
        let store = context.state_mut::<Store>()?;
        store.revision += 1;
        store.fading |= places;
        store.answers.mark_stale(places);
        Ok(store)
    }

    pub fn has_felt(&self) -> bool {
        !self.types.is_empty()
    }

    pub fn fading_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes
            .iter()
            .enumerate()
            .filter(|(place, _)| self.fading & bit(*place) != 0)
            .map(|(_, node)| node)
    }

    /// Where a type's node stands.
    #[inline]
    pub fn find(&self, emotion: FunctionId) -> Option<usize> {
        self.types.iter().position(|known| *known == emotion)
    }

    /// The same, adding the node if it is new.
    pub fn find_or_add(&mut self, emotion: FunctionId) -> usize {
        self.types.binary_search(&emotion).unwrap_or_else(|place| {
            self.types.insert(place, emotion);
            self.nodes.insert(place, Node::default());
            (self.unlinked, self.fading, self.answers) = (true, Places::MAX, Default::default());
            place
        })
    }
}

/// Places an error, unless it has a place already, at the declaration of the rule that gave a wrong value.
pub fn at_rule(context: &Context, rule: FunctionId, fault: Fault) -> Fault {
    fault.at(context.program().functions[rule].span)
}

/// An agent with another mind can have a store too, for its notes, but never a structure in it.
pub fn is_emotional(context: &mut Context) -> bool {
    context.state::<Store>().is_some_and(|store| store.has_felt()) || context.has_trait("Emotional")
}
