use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Values that are worked out once each, by whichever thread asks first, without holding up the others.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone> Memo<K, V> {
    fn cells(&self) -> MutexGuard<'_, FxHashMap<K, Arc<OnceLock<V>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let known = self.cells().get(key).cloned();
        let cell = known.unwrap_or_else(|| self.cells().entry(key.to_owned()).or_default().clone());
        cell.get_or_init(make).clone()
    }

    pub fn forget<Q: Eq + Hash + ?Sized>(&self, key: &Q)
    where
        K: Borrow<Q>,
    {
        self.cells().remove(key);
    }

    pub fn clear(&self) {
        self.cells().clear();
    }

    pub fn without(&self, is_left_out: impl Fn(&K) -> bool) -> Self {
        let cells = self.cells();
        Self(Mutex::new(
            cells.iter().filter(|(key, _)| !is_left_out(key)).map(|(key, cell)| (key.clone(), cell.clone())).collect(),
        ))
    }
}
