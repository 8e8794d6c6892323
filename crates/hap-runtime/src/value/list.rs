//! Lists. Either end can be changed in logarithmic time, even if the list is shared; see [`copies`](super::copies).

use super::copies::{Copies, LARGE, TREE_EDIT_COST};
use super::{Measure, Shared, Value};
use rpds::RedBlackTreeMapSync;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// It dereferences to a slice, which for a tree takes one pass over the items. Code that may read only a few
/// should use [`len`](Self::len), [`get`](Self::get) and [`lazy_iter`](Self::lazy_iter).
#[derive(Clone, Debug, Default)]
pub struct List {
    items: Items,
    measure: Measure,
    copies: Copies,
}

#[derive(Clone, Debug)]
#[repr(u8)]
enum Items {
    /// So many of these, and then `nil`s. Most records, captures and small lists need no second allocation.
    Few(u8, Few),
    Flat(Vec<Value>),
    Tree(Box<Tree>),
}

const FEW: usize = 4;

/// An array that calls no destructor for a value that owns nothing.
#[derive(Clone, Debug, Default)]
struct Few(ManuallyDrop<[Value; FEW]>);

impl Drop for Few {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.iter_mut().filter(|item| item.is_shared()).for_each(|item| item.set(Value::Nil));
    }
}

#[derive(Debug, Default)]
struct Tree {
    /// The keys are consecutive, from `first`.
    items: RedBlackTreeMapSync<i64, Value>,
    first: i64,
    /// A flat copy for reading, made on demand and dropped at the next change.
    flat: OnceLock<Vec<Value>>,
    /// Items read since the last change.
    reads: AtomicUsize,
    /// Items replaced since it was last shared.
    replacements: usize,
}

/// Flattening a tree pays once one in this many of its items has been looked up in it.
const ITEMS_PER_LOOKUP: usize = 8;

impl List {
    pub fn new(items: Vec<Value>) -> Self {
        let mut measure = Measure::default();
        items.iter().for_each(|item| measure.include_value(item));
        Self { items: Items::Flat(items), measure, copies: Copies::default() }
    }

    #[inline(always)]
    pub(crate) fn with_capacity(len: usize) -> Self {
        if len > FEW { Self::new(Vec::with_capacity(len)) } else { Self::default() }
    }

    /// Gives an empty list `len` items, each of which `put` is to write over a `nil`.
    #[inline(always)]
    pub(crate) fn fill(
        &mut self,
        len: usize,
        mut put: impl FnMut(usize, &mut Value) -> Option<()>,
    ) -> Option<()> {
        let items = match &mut self.items {
            Items::Few(count, few) if len <= FEW => {
                *count = len as u8;
                &mut few.0[..len]
            }
            items => items.make_nils(len),
        };
        let mut measure = Measure { size: len as u32, depth: u16::from(len > 0), has_goals: false };
        for (index, item) in items.iter_mut().enumerate() {
            put(index, item)?;
            if item.has_measure() {
                measure.include_contents(item.measure());
            }
        }
        self.measure = measure;
        Some(())
    }

    /// Makes it as good as a new one.
    #[inline(always)]
    pub(super) fn reset(&mut self) {
        match &mut self.items {
            Items::Few(len, few) => {
                few.0.iter_mut().for_each(|item| item.set(Value::Nil));
                *len = 0;
            }
            items => {
                // Records and texts among the items can then serve again too.
                if let Items::Flat(items) = std::mem::take(items) {
                    items.into_iter().for_each(Value::discard);
                }
            }
        }
        (self.measure, self.copies) = Default::default();
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.items {
            Items::Few(len, _) => usize::from(*len),
            Items::Flat(items) => items.len(),
            Items::Tree(tree) => tree.items.size(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&Value> {
        if let Items::Tree(tree) = &self.items { tree.get(index) } else { self.get_if_flat(index) }
    }

    /// The same with no call, and `None` in a tree.
    #[inline(always)]
    pub(crate) fn get_if_flat(&self, index: usize) -> Option<&Value> {
        match &self.items {
            Items::Flat(items) => items.get(index),
            Items::Few(len, few) => few.0.get(index).filter(|_| index < usize::from(*len)),
            Items::Tree(_) => None,
        }
    }

    /// The same for an index that is known to be within it, as that of a record's field is.
    #[inline(always)]
    pub(crate) fn field(&self, index: usize) -> Option<&Value> {
        match &self.items {
            Items::Few(_, few) => few.0.get(index),
            _ => self.get_if_flat(index),
        }
    }

    #[inline]
    pub(crate) fn is_flat(&self) -> bool {
        !matches!(self.items, Items::Tree(_))
    }

    /// The items, for a search that may stop early.
    pub fn lazy_iter(&self) -> impl Iterator<Item = &Value> {
        (0..).map_while(|index| self.get(index))
    }

    #[inline]
    pub(crate) fn measure(&self) -> Measure {
        self.measure
    }

    /// How many items [`edit`](Self::edit) would copy.
    pub(crate) fn edit_cost(list: &Shared<Self>) -> usize {
        match &list.items {
            Items::Tree(_) => TREE_EDIT_COST,
            _ if Shared::strong_count(list) > 1 => list.len(),
            _ => 0,
        }
    }

    /// The list, to change it. Its other owners keep the old version.
    pub(crate) fn edit(list: &mut Shared<Self>) -> &mut Self {
        let is_shared = Shared::strong_count(list) > 1;
        let list = Shared::make_mut(list);
        if let Items::Tree(tree) = &mut list.items {
            (tree.flat, tree.reads) = Default::default();
            if tree.items.size() < LARGE / 4 {
                list.make_flat();
            }
        } else if is_shared {
            list.count_copy();
        }
        list
    }

    fn count_copy(&mut self) {
        if let Items::Flat(items) = &mut self.items
            && self.copies.count(items.len())
        {
            let items = (0..).zip(std::mem::take(items)).collect();
            self.items = Items::Tree(Box::new(Tree { items, ..Tree::default() }));
        }
    }

    fn make_flat(&mut self) -> &mut Vec<Value> {
        match &mut self.items {
            Items::Few(len, few) => {
                let mut items = Vec::with_capacity(4 * FEW);
                items.extend(few.0[..usize::from(*len)].iter_mut().map(std::mem::take));
                self.items = Items::Flat(items);
            }
            Items::Tree(tree) => {
                (self.items, self.copies) =
                    (Items::Flat(tree.items.values().cloned().collect()), Copies::default());
            }
            Items::Flat(_) => {}
        }
        let Items::Flat(items) = &mut self.items else { unreachable!("the list has just been made flat") };
        items
    }

    /// How many items an insertion or a removal at this index would move.
    pub(crate) fn shift_cost(&self, index: usize) -> usize {
        match &self.items {
            Items::Few(..) => 0,
            // Moving a block of memory is several times quicker than copying values.
            Items::Flat(items) => items.len().saturating_sub(index) / 8,
            Items::Tree(_) if index == 0 || index + 1 >= self.len() => 0,
            Items::Tree(_) => self.len(),
        }
    }

    pub(crate) fn extend(&mut self, more: &List) {
        match &mut self.items {
            Items::Flat(items) if more.len() > 1 => {
                more.iter().for_each(|item| self.measure.include_value(item));
                items.extend_from_slice(more);
            }
            _ => more.iter().for_each(|item| self.push(item.copy())),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: Value) {
        match &mut self.items {
            Items::Few(len, few) if usize::from(*len) < FEW => {
                self.measure.include_value(&item);
                few.0[usize::from(*len)].overwrite(item);
                *len += 1;
            }
            Items::Flat(items) => {
                self.measure.include_value(&item);
                items.push(item);
            }
            _ => self.insert(self.len(), item),
        }
    }

    #[inline(never)]
    pub(crate) fn insert(&mut self, index: usize, item: Value) {
        self.measure.include_value(&item);
        if index == 0 {
            self.count_copy();
        }
        match &mut self.items {
            Items::Tree(tree) if index == 0 => {
                tree.first -= 1;
                tree.items.insert_mut(tree.first, item);
            }
            Items::Tree(tree) if index == tree.items.size() => tree.items.insert_mut(tree.key(index), item),
            _ => self.make_flat().insert(index, item),
        }
    }

    pub(crate) fn remove(&mut self, index: usize) {
        if index == 0 {
            self.count_copy();
        }
        let removed = match &mut self.items {
            Items::Tree(tree) if index == 0 || index + 1 == tree.items.size() => {
                let key = tree.key(index);
                let removed = tree.items[&key].measure();
                tree.items.remove_mut(&key);
                tree.first += i64::from(index == 0);
                removed
            }
            Items::Few(len, few) => {
                let later = &mut few.0[index..usize::from(*len)];
                let removed = std::mem::take(&mut later[0]);
                (1..later.len()).for_each(|at| later.swap(at - 1, at));
                *len -= 1;
                removed.measure()
            }
            _ => self.make_flat().remove(index).measure(),
        };
        self.measure.exclude(removed);
    }

    /// Changes one item in place.
    pub(crate) fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut Value) -> R) -> R {
        if let Items::Tree(tree) = &mut self.items {
            tree.replacements += 1;
            // It is being used as an array.
            if tree.replacements > tree.items.size() / ITEMS_PER_LOOKUP {
                self.make_flat();
            }
        }
        let item = match &mut self.items {
            Items::Few(_, few) => &mut few.0[index],
            Items::Flat(items) => &mut items[index],
            Items::Tree(tree) => tree.items.get_mut(&tree.key(index)).expect("an index within the list"),
        };
        self.measure.track(item, change)
    }

    /// An item of a list that is no tree, and the measure that must track a change to it.
    #[inline(always)]
    pub(crate) fn item_and_measure(&mut self, index: usize) -> Option<(&mut Value, &mut Measure)> {
        let item = match &mut self.items {
            Items::Flat(items) => items.get_mut(index),
            Items::Few(len, few) => few.0.get_mut(index).filter(|_| index < usize::from(*len)),
            Items::Tree(_) => None,
        };
        Some((item?, &mut self.measure))
    }
}

impl FromIterator<Value> for List {
    #[inline]
    fn from_iter<Values: IntoIterator<Item = Value>>(items: Values) -> Self {
        let items = items.into_iter();
        if items.size_hint().0 > FEW {
            return Self::new(items.collect());
        }
        let mut list = Self::default();
        items.for_each(|item| list.push(item));
        list
    }
}

impl Tree {
    fn key(&self, index: usize) -> i64 {
        self.first + index as i64
    }

    #[inline(never)]
    fn get(&self, index: usize) -> Option<&Value> {
        let len = self.items.size();
        if self.flat.get().is_some() || self.reads.fetch_add(1, Ordering::Relaxed) > len / ITEMS_PER_LOOKUP {
            return self.as_slice().get(index);
        }
        self.items.get(&self.key(index.min(len)))
    }

    #[inline(never)]
    fn as_slice(&self) -> &[Value] {
        self.flat.get_or_init(|| self.items.values().cloned().collect())
    }
}

impl Clone for Tree {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), first: self.first, ..Self::default() }
    }
}

impl Items {
    #[inline(never)]
    fn make_nils(&mut self, len: usize) -> &mut [Value] {
        *self = Self::Flat((0..len).map(|_| Value::Nil).collect());
        let Self::Flat(items) = self else { unreachable!("the items have just been made flat") };
        items
    }
}

impl Default for Items {
    #[inline]
    fn default() -> Self {
        Self::Few(0, Few::default())
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        match &self.items {
            Items::Few(len, few) => &few.0[..usize::from(*len)],
            Items::Flat(items) => items,
            Items::Tree(tree) => tree.as_slice(),
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self[..] == other[..]
    }
}

impl Eq for List {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_agrees_with_a_vector_through_both_forms_and_old_versions_stay() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut model: Vec<Value> = (0..300_usize).map(Value::from).collect();
        let mut list = Shared::new(List::new(model.clone()));
        let mut rounds_as_tree = 0;
        for round in 0..4000_usize {
            let old = random.bool().then(|| (list.clone(), model.clone()));
            let end = if random.bool() { 0 } else { model.len() - 1 };
            let index = if random.u8(..100) == 0 { random.usize(..model.len()) } else { end };
            let (edited, item) = (List::edit(&mut list), Value::list([round.into()]));
            match random.u8(..3) {
                0 => {
                    edited.remove(index);
                    model.remove(index);
                }
                1 => {
                    edited.insert(index + usize::from(index > 0), item.clone());
                    model.insert(index + usize::from(index > 0), item);
                }
                _ => {
                    edited.change(index, |old| *old = item.clone());
                    model[index] = item;
                }
            }
            rounds_as_tree += usize::from(matches!(list.items, Items::Tree(_)));
            assert_eq!((list.get(index), list.get(model.len())), (model.get(index), None));
            assert_eq!((&list[..], list.measure.size), (&model[..], List::new(model.clone()).measure.size));
            assert!(old.is_none_or(|(list, model)| list[..] == model[..]));
        }
        assert!((1000..3990).contains(&rounds_as_tree), "{rounds_as_tree}");
    }
}
