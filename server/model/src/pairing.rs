use std::collections::HashMap;
use std::hash::Hash;

/// Pairs the items of two lists, such as tests then and now, by one likeness after another.
pub struct Pairing<'a, Old, New> {
    old: &'a [Old],
    new: &'a [New],
    /// For each new item, the position of its old one.
    pub partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a, Old, New> Pairing<'a, Old, New> {
    pub fn new(old: &'a [Old], new: &'a [New]) -> Self {
        Self { old, new, partners: vec![None; new.len()], is_taken: vec![false; old.len()] }
    }

    /// Pairs those that are still single and have equal keys, in their order.
    pub fn by<K: Eq + Hash>(&mut self, of_old: impl Fn(&'a Old) -> Option<K>, of_new: impl Fn(&'a New) -> Option<K>) {
        let mut single = HashMap::<K, Vec<usize>>::new();
        for position in self.unpaired_old().rev() {
            if let Some(key) = of_old(&self.old[position]) {
                single.entry(key).or_default().push(position);
            }
        }
        for (item, partner) in self.new.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none()) {
            *partner = of_new(item).and_then(|key| single.get_mut(&key)?.pop());
            if let Some(position) = *partner {
                self.is_taken[position] = true;
            }
        }
    }

    pub fn unpaired_old(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.old.len()).filter(|position| !self.is_taken[*position])
    }
}
