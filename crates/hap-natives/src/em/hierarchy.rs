//! The hierarchy of emotion types, as one agent's layers declare it.
//!
//! A store holds only the types that its agent has felt and their ancestors, since every other type reads 0.

use crate::em::store::Store;
use hap_ir::FunctionId;
use hap_runtime::{Context, Fault, Outcome, Value};

/// The most ancestors of a type, each counted once for every way of reaching it. It bounds every walk.
const MAX_ANCESTORS: usize = 200;

/// What an agent's layers say about a type. `decay` and `combine` return the function that was given.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub parents: Vec<FunctionId>,
    pub decay: Option<FunctionId>,
    pub combine: Option<FunctionId>,
}

#[inline]
pub fn as_emotion(context: &mut Context, value: &Value) -> Outcome<FunctionId> {
    match value {
        Value::Function(emotion) if context.term_parts(value, "emotion").is_some() => Ok(*emotion),
        _ => refuse(context, value),
    }
}

#[cold]
fn refuse(context: &mut Context, value: &Value) -> Outcome<FunctionId> {
    match value {
        Value::Text(_) => {
            Err(Fault::new(format!("the text \"{}\" is not an emotion type", context.show(value)?))
                .help("write the emotion's name without quotes"))
        }
        _ => Err(Fault::new(format!("`{}` is not an emotion type", context.show(value)?))
            .help("give the bare name of an emotion, such as `anger`, or declare one with `emotion`")),
    }
}

/// Every emotion type of the story, in order of declaration.
pub fn all(context: &mut Context, _: &[Value]) -> Outcome<Value> {
    let types = context.program().terms.iter().filter(|term| term.keyword == "emotion");
    Ok(Value::list(types.map(|term| Value::Function(term.function))))
}

fn rules_of(context: &mut Context, emotion: FunctionId) -> Outcome<Rules> {
    let Some(&[parents, decay, combine]) = context.term_parts(&Value::Function(emotion), "emotion") else {
        return Ok(Rules::default());
    };
    let mut rules =
        Rules { parents: Vec::new(), decay: context.member(decay), combine: context.member(combine) };
    if let Some(parents) = context.member(parents) {
        for parent in context.call_function(parents, &[])?.as_list("an emotion's parents")? {
            let parent = as_emotion(context, parent)?;
            if !rules.parents.contains(&parent) {
                rules.parents.push(parent);
            }
        }
    }
    Ok(rules)
}

/// Adds the ancestors of new types to the agent's store, and joins the new nodes to their parents.
#[cold]
pub fn link(context: &mut Context) -> Outcome<()> {
    loop {
        let store = context.state_unseen::<Store>()?;
        let Some(place) = store.nodes.iter().position(|node| node.rules.is_none()) else { break };
        let emotion = store.types[place];
        let rules = rules_of(context, emotion)?;
        let store = context.state_unseen::<Store>()?;
        for parent in &rules.parents {
            store.find_or_add(*parent);
        }
        let place = store.find_or_add(emotion);
        store.nodes[place].rules = Some(rules.into());
    }
    let store = context.state_unseen::<Store>()?;
    let mut lineage = Vec::new();
    for place in 0..store.nodes.len() {
        if !store.nodes[place].is_joined && !store.join(place, &mut lineage) {
            let emotion = store.types[place];
            return Err(tangled(context, emotion)?);
        }
    }
    store.unlinked = false;
    Ok(())
}

fn tangled(context: &mut Context, emotion: FunctionId) -> Outcome<Fault> {
    let name = context.show(&Value::Function(emotion))?;
    let message = format!("the types above `{name}` go round in a circle, or number over {MAX_ANCESTORS}");
    Ok(Fault::new(message).help("check what follows `is` in each `emotion`: no type may be its own ancestor"))
}

impl Store {
    /// Joins a node to its ancestors, which it lists in `lineage`, nearest first. False if there are too many.
    fn join(&mut self, place: usize, lineage: &mut Vec<usize>) -> bool {
        lineage.clear();
        lineage.push(place);
        let (mut next, mut after_parents) = (0, 0);
        while let Some(&below) = lineage.get(next) {
            let parents = self.nodes[below].rules.iter().flat_map(|rules| &rules.parents);
            lineage.extend(parents.filter_map(|parent| self.find(*parent)));
            if lineage.len() > MAX_ANCESTORS + 1 {
                return false;
            }
            if next == 0 {
                after_parents = lineage.len();
            }
            next += 1;
        }
        for parent in &lineage[1..after_parents] {
            let children = &mut self.nodes[*parent].children;
            children.insert(children.partition_point(|child| *child < place), place);
        }
        self.nodes[place].is_joined = true;
        self.nodes[place].decay = lineage.iter().find_map(|above| self.nodes[*above].rules.as_ref()?.decay);
        self.decays_in_script |= self.nodes[place].decay.is_some();
        if self.nodes[place].rules.as_ref().is_some_and(|rules| rules.combine.is_some()) {
            lineage.iter().for_each(|above| self.nodes[*above].combines_in_script = true);
        }
        true
    }

    fn descends_from(&self, place: usize, ancestor: FunctionId) -> bool {
        self.types[place] == ancestor
            || self.find(ancestor).is_some_and(|above| self.is_at_or_below(place, above))
    }

    pub fn is_at_or_below(&self, place: usize, ancestor: usize) -> bool {
        place == ancestor
            || self.nodes[ancestor].children.iter().any(|child| self.is_at_or_below(place, *child))
    }
}

pub fn check_emotion(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    as_emotion(context, &arguments[0]).map(|_| Value::Nil)
}

pub fn is_kind_of(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (emotion, ancestor) = (as_emotion(context, &arguments[0])?, as_emotion(context, &arguments[1])?);
    let if_felt = |store: &mut Store| Some(store.descends_from(store.find(emotion)?, ancestor));
    if let Some(is_kind) = Store::with(context, if_felt)? {
        return Ok(is_kind.into());
    }
    let mut lineage = vec![emotion];
    let mut next = 0;
    while let Some(&below) = lineage.get(next) {
        if below == ancestor {
            return Ok(true.into());
        }
        if lineage.len() > MAX_ANCESTORS + 1 {
            return Err(tangled(context, emotion)?);
        }
        lineage.extend(rules_of(context, below)?.parents);
        next += 1;
    }
    Ok(false.into())
}
