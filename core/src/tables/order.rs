//! Parents before children. Tables are known by their positions.

use std::collections::HashSet;

/// An order in which each table follows its `parents`, as far as cycles allow, and otherwise keeps
/// its place.
pub(super) fn parents_first(parents: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; parents.len()]);
    let mut path = vec![(None, Vec::from_iter(0..parents.len()).into_iter())];
    while let Some((table, unvisited)) = path.last_mut() {
        match unvisited.find(|&next| !seen[next]) {
            Some(next) => {
                seen[next] = true;
                path.push((Some(next), parents[next].clone().into_iter()));
            }
            None => {
                order.extend(*table);
                path.pop();
            }
        }
    }
    order
}

/// The tables that can be reached from `table` by `children`.
pub(super) fn descendants(table: usize, children: &[Vec<usize>]) -> Vec<usize> {
    let (mut found, mut seen, mut next) = (vec![table], HashSet::from([table]), 0);
    while let Some(&parent) = found.get(next) {
        found.extend(children[parent].iter().filter(|&&child| seen.insert(child)));
        next += 1;
    }
    found.split_off(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_cut_once_and_all_else_follows_its_parents() {
        // 0 points at 2, 1 at itself, and 2 and 3 at each other.
        assert_eq!(parents_first(&[vec![2], vec![1], vec![3], vec![2]]), [3, 2, 0, 1]);
    }

    #[test]
    fn a_long_chain_needs_no_deep_stack() {
        let chain: Vec<_> = (1..100_000).map(|next| vec![next]).chain([vec![]]).collect();
        assert!(parents_first(&chain).into_iter().eq((0..100_000).rev()));
    }

    #[test]
    fn a_table_that_is_reached_twice_is_listed_once() {
        assert_eq!(descendants(0, &[vec![1, 2], vec![3], vec![3], vec![]]), [1, 2, 3]);
    }
}
