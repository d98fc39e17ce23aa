//! Reads MLIR 15's attributes as MLIR 20's.

use crate::dialects::vector::{ITERATOR_TYPE, common::I64_LIST, integers};
use crate::ir::*;

/// Properties that were lists of integers and are now dense arrays, with their old and new names.
const DENSE_ARRAYS: [(&str, &str, &str); 6] = [
    ("vector.extract", "position", "static_position"),
    ("vector.insert", "position", "static_position"),
    ("vector.transpose", "transp", "permutation"),
    ("vector.shuffle", "mask", "mask"),
    ("vector.multi_reduction", "reduction_dims", "reduction_dims"),
    ("vector.constant_mask", "mask_dim_sizes", "mask_dim_sizes"),
];

pub(in crate::dialects::vector) fn upgrade(p: &mut Parser) {
    if !p.is_in(LEGACY) {
        return;
    }
    match p.op_def().name {
        "vector.contract" => _ = name_iterators(p),
        "vector.transfer_read" | "vector.transfer_write" => assume_out_of_bounds(p),
        name => {
            if let Some(&(_, old, new)) = DENSE_ARRAYS.iter().find(|known| known.0 == name) {
                make_dense(p, old, new);
            }
        }
    }
}

fn make_dense(p: &mut Parser, old: &str, new: &'static str) {
    let is_replaced = old != new && p.get(new).is_some();
    if let Some(list) = p
        .get(old)
        .filter(|list| !is_replaced && (I64_LIST.accepts)(list))
        .map(integers)
    {
        p.remove(old);
        p.set(new, Attr::dense_array(Type::I64, &list));
    }
}

/// Turns `"parallel"` into `#vector.iterator_type<parallel>`. Gives the first entry that is no such string.
pub(super) fn name_iterators(p: &mut Parser) -> Option<Attr> {
    let mut named = Vec::new();
    for entry in p.get("iterator_types")?.as_array()? {
        let is_string = matches!(entry.kind(), AttrKind::String(_));
        match entry
            .as_str()
            .filter(|_| is_string)
            .and_then(|name| ITERATOR_TYPE.value_of(name))
        {
            Some(value) => named.push(ITERATOR_TYPE.attribute(value)),
            None => return Some(entry.clone()),
        }
    }
    p.set("iterator_types", Attr::array(named));
    None
}

/// A transfer without `in_bounds` promises nothing.
pub(super) fn assume_out_of_bounds(p: &mut Parser) {
    if let (None, Some(map)) = (
        p.get("in_bounds"),
        p.get("permutation_map").and_then(Attr::as_affine_map),
    ) {
        p.set(
            "in_bounds",
            Attr::array(vec![Attr::boolean(false); map.results.len()]),
        );
    }
}
