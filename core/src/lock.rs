//! Locking that outlives a plugin's panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`. A panic fails the run by itself, so poison has nothing to add.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
