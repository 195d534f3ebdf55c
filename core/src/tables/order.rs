//! Parents before children. Tables are known by their positions.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use super::TableJob;
use crate::plugin::{Effect, Profile};

/// For each table, the others that it points at.
pub(super) fn parents_among(tables: &[Profile]) -> Vec<Vec<usize>> {
    let positions: HashMap<_, _> = tables.iter().map(|table| &table.name).zip(0..).collect();
    let parents = |table: &Profile| {
        table.parents.iter().flatten().filter_map(|name| positions.get(name).copied()).collect()
    };
    tables.iter().map(parents).collect()
}

/// Puts `tables` in order, and tells each whom it follows and whom it may empty. `keys` are
/// those of the `parents` that the target enforces.
pub(super) fn arranged(
    tables: Vec<TableJob>,
    parents: &[Vec<usize>],
    keys: &[Vec<usize>],
) -> Vec<TableJob> {
    let order = parents_first(parents);
    let mut rank = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &table)| rank[table] = at);
    let earlier = |of: &[Vec<usize>], at: usize| -> BTreeSet<usize> {
        of[order[at]].iter().map(|&parent| rank[parent]).filter(|&parent| parent < at).collect()
    };
    let mut ranked: Vec<_> = rank.iter().zip(tables).collect();
    ranked.sort_by_key(|(rank, _)| **rank);
    let mut tables: Vec<_> = ranked.into_iter().map(|(_, table)| table).collect();

    let replaced: Vec<_> = tables.iter().map(|table| table.effect() == Effect::Replaces).collect();
    let mut children = vec![Vec::new(); tables.len()];
    for (at, table) in tables.iter_mut().enumerate() {
        table.follows.extend(earlier(parents, at));
        let is_reloaded = replaced[at] && !table.is_in_place;
        for parent in earlier(keys, at).into_iter().filter(|&it| replaced[it] && is_reloaded) {
            children[parent].push(at);
        }
    }
    for at in 0..tables.len() {
        let mut descendants = descendants(at, &children);
        descendants.sort_by_key(|&below| Reverse(below));
        for below in descendants {
            let name = tables[below].destination().map(|table| table.name);
            tables[at].reloaded.extend(name);
            tables[below].emptied_by.push(at);
        }
    }
    tables
}

/// An order in which each table follows its `parents`, as far as cycles allow, and otherwise keeps
/// its place.
fn parents_first(parents: &[Vec<usize>]) -> Vec<usize> {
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
fn descendants(table: usize, children: &[Vec<usize>]) -> Vec<usize> {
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
