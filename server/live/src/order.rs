//! Putting siblings in order with the fewest moves.

/// The indices of the items that are outside the longest increasing run.
pub(crate) fn out_of_place(items: &[usize]) -> Vec<usize> {
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        let length = ends.partition_point(|end| items[*end] < *item);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut stays = vec![false; items.len()];
    std::iter::successors(ends.last().copied(), |index| previous[*index]).for_each(|index| stays[index] = true);
    (0..items.len()).filter(|index| !stays[*index]).collect()
}
