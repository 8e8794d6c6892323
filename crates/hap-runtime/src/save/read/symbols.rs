//! Finding what a save's names and declarations mean in the script as it is now.

use super::{Budget, Loaded, get, require};
use crate::save::catalogue::{Catalogue, Declared};
use crate::save::format::{self, DeclarationRef, Local, Member, NameRef, Outline, Sort, StatementRef};
use crate::save::likeness::{Words, align};
use crate::save::outline::{Body, Point};
use hap_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use std::rc::Rc;

/// A root goal has no name, so it must be this like an old one to be taken for it.
const ROOT_LIKENESS: f32 = 0.3;

/// For each of the save's symbols, what it has become, unless it is gone.
pub(super) struct Symbols {
    names: Vec<Option<NameId>>,
    pub classes: Vec<Option<ClassId>>,
    pub records: Vec<Option<RecordId>>,
    declarations: Vec<Option<Rc<Counterpart>>>,
    pub annotations: FxHashMap<NameId, AnnotationId>,
}

/// What a saved declaration has become.
pub(super) struct Counterpart {
    pub declared: Declared,
    pub block: Option<BlockId>,
    pub outline: Outline,
    /// For each old statement, its new number and its step.
    statements: Vec<Option<(StatementRef, StepId)>>,
    /// The steps that no old statement has become.
    pub added: FxHashSet<StepId>,
    /// For each new slot, the old one.
    pub slots: Vec<Option<usize>>,
    needed_until: Vec<Point>,
}

impl Counterpart {
    pub fn statement(&self, old: StatementRef) -> Loaded<Option<(StatementRef, StepId)>> {
        get(&self.statements, old).copied()
    }

    pub fn step(&self, old: StatementRef) -> Option<StepId> {
        Some((*self.statements.get(old as usize)?)?.1)
    }

    /// The locals that will be read from `point` on, each with its slot in the old body if it had been set there by `was`.
    pub fn needed_locals(
        &self,
        old: &Outline,
        was: Point,
        point: Point,
    ) -> impl Iterator<Item = (&Local, Option<usize>)> {
        let locals = self.outline.locals.iter().zip(&self.slots).zip(&self.needed_until);
        locals.filter(move |((local, _), until)| point < **until && self.outline.is_set_at(local, point)).map(
            move |((local, slot), _)| (local, slot.filter(|slot| old.is_set_at(&old.locals[*slot], was))),
        )
    }
}

impl Symbols {
    pub fn resolve(program: &Program, saved: &format::Symbols, budget: &mut Budget) -> Loaded<Self> {
        let owner = |file: FileId| (program.files[file].built_in, program.files[file].key.as_str());
        let names: FxHashMap<_, NameId> = program
            .names
            .iter()
            .map(|(id, name)| ((name.text.as_str(), name.owner.map(owner)), id))
            .collect();
        let names = saved.names.iter().map(|name| {
            let owner = name.owner.as_ref().map(|(built_in, key)| (*built_in, key.as_str()));
            names.get(&(name.text.as_str(), owner)).copied()
        });
        let names: Vec<Option<NameId>> = names.collect();
        let name = |name: NameRef| get(&names, name).copied();

        let classes =
            saved.classes.iter().map(|class| Ok(name(class.name)?.map(|name| (name, class.is_declared))));
        let own_classes =
            program.classes.iter().map(|(id, class)| ((class.name, class.kind != ClassKind::Trait), id));
        let records = saved.records.iter().map(|record| name(record.name));
        let own_records = program.records.iter().map(|(id, record)| (record.name, id));
        Ok(Self {
            classes: in_order(classes, own_classes)?,
            records: in_order(records, own_records)?,
            declarations: declarations(&Catalogue::new(program), saved, &names, budget)?,
            annotations: program.annotations.iter().map(|(id, annotation)| (annotation.name, id)).collect(),
            names,
        })
    }

    pub fn name(&self, name: NameRef) -> Loaded<Option<NameId>> {
        get(&self.names, name).copied()
    }

    pub fn declaration(&self, declaration: DeclarationRef) -> Loaded<Option<Rc<Counterpart>>> {
        get(&self.declarations, declaration).cloned()
    }

    pub fn declared(&self, declaration: DeclarationRef) -> Loaded<Option<Declared>> {
        Ok(get(&self.declarations, declaration)?.as_ref().map(|found| found.declared))
    }
}

/// Gives each wanted key the next item that has it, so that no item is given twice.
pub(super) fn in_order<K: Hash + Eq, T>(
    wanted: impl Iterator<Item = Loaded<Option<K>>>,
    items: impl DoubleEndedIterator<Item = (K, T)>,
) -> Loaded<Vec<Option<T>>> {
    let mut by_key = FxHashMap::<K, Vec<T>>::default();
    items.rev().for_each(|(key, item)| by_key.entry(key).or_default().push(item));
    wanted.map(|key| Ok(key?.and_then(|key| by_key.get_mut(&key)?.pop()))).collect()
}

fn declarations(
    catalogue: &Catalogue,
    saved: &format::Symbols,
    names: &[Option<NameId>],
    budget: &mut Budget,
) -> Loaded<Vec<Option<Rc<Counterpart>>>> {
    let mut outlines: Vec<Vec<Option<&Outline>>> =
        saved.families.iter().map(|family| vec![None; family.members.len()]).collect();
    for declaration in &saved.declarations {
        let is_first = get(get(&outlines, declaration.family)?, declaration.member)?.is_none();
        require(is_first, "it describes a declaration twice")?;
        outlines[declaration.family as usize][declaration.member as usize] = Some(&declaration.outline);
    }
    let mut seen = FxHashSet::default();
    let mut families = Vec::new();
    for (family, outlines) in saved.families.iter().zip(&outlines) {
        let name = family.name.map(|name| get(names, name).copied()).transpose()?;
        let own = match name {
            Some(None) => &[],
            _ if !seen.insert((family.sort, name)) => {
                return Err(super::LoadError::Damaged("it repeats a family"));
            }
            _ => catalogue.family((family.sort, name.flatten())),
        };
        families.push(match_family(catalogue, family, outlines, own, budget)?);
    }
    let counterparts = saved.declarations.iter().map(|declaration| {
        let declared = families[declaration.family as usize][declaration.member as usize];
        declared
            .map(|declared| counterpart(catalogue, &declaration.outline, declared, budget).map(Rc::new))
            .transpose()
    });
    counterparts.collect()
}

/// Pairs old items with new ones, each at most once.
struct Pairing {
    new_of: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing {
    fn new(old: usize, new: usize) -> Self {
        Self { new_of: vec![None; old], is_taken: vec![false; new] }
    }

    fn pair(&mut self, old: usize, new: usize) {
        (self.new_of[old], self.is_taken[new]) = (Some(new), true);
    }

    /// Pairs those that are left and have equal keys, in order.
    fn by<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        let mut free = FxHashMap::<K, Vec<usize>>::default();
        for new in (0..self.is_taken.len()).rev().filter(|new| !self.is_taken[*new]) {
            new_key(new).into_iter().for_each(|key| free.entry(key).or_default().push(new));
        }
        for old in 0..self.new_of.len() {
            if self.new_of[old].is_none()
                && let Some(new) = old_key(old).and_then(|key| free.get_mut(&key)?.pop())
            {
                self.pair(old, new);
            }
        }
    }
}

/// Unchanged members first, then those with the same label, then the closest in content.
fn match_family(
    catalogue: &Catalogue,
    family: &format::Family,
    outlines: &[Option<&Outline>],
    own: &[Declared],
    budget: &mut Budget,
) -> Loaded<Vec<Option<Declared>>> {
    let (old, new): (_, Vec<Member>) =
        (&family.members, own.iter().map(|own| catalogue.member(*own)).collect());
    let mut pairing = Pairing::new(old.len(), new.len());
    fn labelled(member: &Member) -> Option<(&str, &str)> {
        Some((&member.layer, member.label.as_ref()?))
    }
    pairing.by(|at| Some(&old[at]), |at| Some(&new[at]));
    pairing.by(|at| labelled(&old[at]), |at| labelled(&new[at]));
    pairing.by(|at| old[at].label.as_ref(), |at| new[at].label.as_ref());

    let unpaired = outlines.iter().enumerate().filter(|(at, _)| pairing.new_of[*at].is_none());
    let unpaired: Vec<(usize, &Outline)> =
        unpaired.filter_map(|(at, outline)| Some((at, (*outline)?))).collect();
    let free = (0..new.len()).filter(|at| !pairing.is_taken[*at] && !unpaired.is_empty());
    let free: Vec<(usize, Outline)> =
        free.map(|at| (at, Body::new(catalogue.program, own[at]).outline(catalogue))).collect();
    let free_words: Vec<Words> = free.iter().map(|(_, outline)| Words::of(outline)).collect();
    let mut candidates = Vec::new();
    for (old_at, before) in unpaired {
        let words = Words::of(before);
        for ((new_at, after), other) in free.iter().zip(&free_words) {
            budget.spend(64 + words.count() + other.count())?;
            let likeness = words.likeness(other);
            let is_root = matches!(family.sort, Sort::Root | Sort::Spawn);
            if !is_root || likeness >= ROOT_LIKENESS || call_the_same(before, after) {
                candidates.push((old[old_at].layer == new[*new_at].layer, likeness, old_at, *new_at));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    for (_, _, old, new) in candidates {
        if pairing.new_of[old].is_none() && !pairing.is_taken[new] {
            pairing.pair(old, new);
        }
    }
    Ok(pairing.new_of.into_iter().map(|new| new.map(|new| own[new])).collect())
}

fn call_the_same(a: &Outline, b: &Outline) -> bool {
    matches!((&a.statements[..], &b.statements[..]), ([a], [b]) if a.role == b.role && a.role.starts_with("call "))
}

fn counterpart(
    catalogue: &Catalogue,
    old: &Outline,
    declared: Declared,
    budget: &mut Budget,
) -> Loaded<Counterpart> {
    let body = Body::new(catalogue.program, declared);
    let outline = body.outline(catalogue);
    let (aligned, work) = align(&old.statements, &outline.statements);
    budget.spend(work)?;
    let statements: Vec<_> =
        aligned.iter().map(|new| new.map(|new| (new, body.lines[new as usize].step))).collect();
    let mut added: FxHashSet<StepId> = body.lines.iter().map(|line| line.step).collect();
    statements.iter().flatten().for_each(|(_, step)| _ = added.remove(step));

    // Locals of one name are told apart by the statements that set them.
    let (before, after) = (&old.locals, &outline.locals);
    let setter_now =
        |local: &Local| local.set_by.map_or(Some(None), |by| Some(Some((*aligned.get(by as usize)?)?)));
    let mut slots = Pairing::new(after.len(), before.len());
    slots.by(
        |at| Some((&after[at].name, after[at].set_by)),
        |at| Some((&before[at].name, setter_now(&before[at])?)),
    );
    slots.by(|at| Some(&after[at].name), |at| Some(&before[at].name));
    let needed_until = body.needed_until(&outline.locals);
    Ok(Counterpart {
        declared,
        block: body.block,
        outline,
        statements,
        added,
        slots: slots.new_of,
        needed_until,
    })
}
