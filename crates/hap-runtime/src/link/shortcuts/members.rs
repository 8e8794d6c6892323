//! The names that can mean only one thing, so that a call of one needs no lookup.

use hap_ir::{ActId, FunctionId, Member, NameId, Program};
use rustc_hash::FxHashMap;

/// For each member's name, its act or function if that is all that any layer says of the name.
pub(super) struct SoleMembers(FxHashMap<NameId, Option<Member>>);

impl SoleMembers {
    pub fn of(program: &Program) -> Self {
        let mut members = FxHashMap::default();
        for layer in program.layers.values() {
            for (name, member) in &layer.members {
                let own = || (!matches!(member, Member::Goal(_))).then(|| member.clone());
                members.entry(*name).and_modify(|sole| *sole = None).or_insert_with(own);
            }
            members.extend(layer.without.iter().map(|name| (*name, None)));
        }
        Self(members)
    }

    pub fn act(&self, name: NameId) -> Option<ActId> {
        if let Some(Member::Act(act)) = self.0.get(&name)? { Some(*act) } else { None }
    }

    pub fn function(&self, name: NameId) -> Option<FunctionId> {
        if let Some(Member::Function(function)) = self.0.get(&name)? { Some(*function) } else { None }
    }
}
