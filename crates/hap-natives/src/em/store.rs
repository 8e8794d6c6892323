//! All that Em keeps for one agent.

use crate::em::answers::Answers;
use crate::em::bucket::Bucket;
use crate::em::climbs::Climb;
use crate::em::decay::Pace;
use crate::em::features::Pretence;
use crate::em::hierarchy::Rules;
use crate::em::pairs::PairMap;
use hap_ir::FunctionId;
use hap_runtime::{Context, Fault, Outcome, Value};
use smallvec::SmallVec;

/// The fields that decay reads come first and together, so that a turn touches few lines of the processor's cache.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Store {
    /// Whether a type has been added since the hierarchy was last worked out.
    pub unlinked: bool,
    /// Whether it has ever held a structure with a decay function, its own or its type's.
    pub decays_in_script: bool,
    /// The nodes that may have a structure above its floor.
    pub fading: Places,
    /// The agent's `ticks_per_decay`, once it has been looked up.
    pub pace: Option<Pace>,
    /// What scales each step of decay, if the agent replaces `fading_rate`. It is looked up with `pace`.
    pub rate: Option<FunctionId>,
    /// Counts changes to the structures.
    pub revision: u64,
    /// One for each of `types`.
    pub nodes: Vec<Node>,
    pub answers: Answers,
    /// The types that the agent has ever felt, and those above them, in order of declaration.
    pub types: SmallVec<[FunctionId; 14]>,
    /// By goal and side.
    pub climbs: PairMap<Climb>,
    /// What the Hap half of the library has put away, by topic and subject.
    pub notes: PairMap<Value>,
    pub pretences: Vec<Pretence>,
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
    pub rules: Option<Box<Rules>>,
    /// Whether its parents have it among their children.
    pub is_joined: bool,
    /// In order of declaration.
    pub children: SmallVec<[usize; 2]>,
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

    /// The same for a task that needs nothing else, which saves looking the store up twice.
    #[inline(always)]
    pub fn with<T>(context: &mut Context, task: impl FnOnce(&mut Store) -> Option<T>) -> Outcome<Option<T>> {
        loop {
            match context.state::<Store>() {
                Some(store) if store.unlinked => crate::em::hierarchy::link(context)?,
                store => return Ok(store.and_then(task)),
            }
        }
    }

    /// The agent's store, to change the structures of these nodes. Watches are told.
    pub fn revise<'c>(context: &'c mut Context, places: Places) -> Outcome<&'c mut Store> {
        let store = context.state_mut::<Store>()?;
        store.note_revision(places);
        Ok(store)
    }

    /// The same for one node. `may_fade` says that the change leaves a structure above its floor.
    #[inline]
    pub fn revise_node<'c>(context: &'c mut Context, place: usize, may_fade: bool) -> Outcome<&'c mut Store> {
        if may_fade {
            context.call_next_turn();
        }
        let store = Self::revise(context, bit(place))?;
        store.fading |= if may_fade { bit(place) } else { 0 };
        Ok(store)
    }

    #[inline]
    pub fn note_revision(&mut self, places: Places) {
        self.revision += u64::from(places != 0);
        self.answers.mark_stale(places);
    }

    pub fn has_felt(&self) -> bool {
        !self.types.is_empty()
    }

    /// The places of the nodes that may have a structure above its floor.
    pub fn fading_places(&self) -> impl Iterator<Item = usize> + use<> {
        let (fading, len) = (self.fading, self.nodes.len());
        let from = move |place: usize| place + fading.rotate_right(place as u32).trailing_zeros() as usize;
        std::iter::successors((fading != 0).then(|| from(0)), move |place| Some(from(place + 1)))
            .take_while(move |place| *place < len)
    }

    /// Where a type's node stands.
    #[inline]
    pub fn find(&self, emotion: FunctionId) -> Option<usize> {
        self.types.binary_search(&emotion).ok()
    }

    /// The same, adding the node if it is new.
    pub fn find_or_add(&mut self, emotion: FunctionId) -> usize {
        self.types.binary_search(&emotion).unwrap_or_else(|place| {
            self.types.insert(place, emotion);
            let children = self.nodes.iter_mut().flat_map(|node| &mut node.children);
            children.for_each(|child| *child += usize::from(*child >= place));
            // A crowd is quicker for every page of memory that it does without.
            self.nodes.reserve_exact(1);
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
