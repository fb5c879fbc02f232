//! What a buffer's completions need of other files, kept for as long as only that buffer changes.

use std::sync::Arc;

use files::Mark;

use super::scope::Scope;

struct Kept<T>(Option<(Mark, Arc<[T]>)>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Kept(None)
    }
}

/// There is one list for each type of item.
pub(super) fn from_other_files<T: Send + Sync + 'static>(scope: &Scope, gather: impl FnOnce() -> Vec<T>) -> Arc<[T]> {
    let (files, memo) = (scope.session.files(), scope.session.memo::<Kept<T>>(scope.file));
    let mut kept = memo.lock();
    if let Some((mark, items)) = &kept.0
        && files.changed_since(mark).is_some_and(|changed| changed.iter().all(|file| *file == scope.file))
    {
        return items.clone();
    }
    kept.0.insert((files.mark(), gather().into())).1.clone()
}
