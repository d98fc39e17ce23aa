//! Reads MLIR 15's attributes as the later ones, and writes them back.

use crate::dialects::vector::*;
use crate::ir::*;

/// Properties that were lists of integers and are now dense arrays, with their old and new names.
const DENSE_ARRAYS: [(OpCode, &str, &str); 6] = [
    (Extract::CODE, "position", "static_position"),
    (Insert::CODE, "position", "static_position"),
    (Transpose::CODE, "transp", "permutation"),
    (Shuffle::CODE, "mask", "mask"),
    (MultiReduction::CODE, "reduction_dims", "reduction_dims"),
    (ConstantMask::CODE, "mask_dim_sizes", "mask_dim_sizes"),
];

pub(in crate::dialects::vector) fn upgrade(p: &mut Parser) {
    if !p.is_in(LEGACY) {
        return;
    }
    match p.op_def().code {
        Contract::CODE => _ = name_iterators(p),
        TransferRead::CODE | TransferWrite::CODE => assume_out_of_bounds(p),
        code => {
            if let Some(&(_, old, new)) = DENSE_ARRAYS.iter().find(|known| known.0 == code) {
                make_dense(p, old, new);
            }
        }
    }
}

pub(in crate::dialects::vector) fn downgrade<'m>(
    op: Op<'m>,
    name: &'m str,
    value: &Attr,
) -> Option<(&'m str, Attr)> {
    if op.is_in(SINCE_20) {
        return Some((name, value.clone()));
    }
    let items = value.as_array().unwrap_or_default().iter();
    let renamed = DENSE_ARRAYS
        .iter()
        .find(|known| known.0 == op.code() && known.2 == name);
    match (name, renamed) {
        (_, Some(&(_, old, _))) => Some((old, value.to_list()?)),
        ("iterator_types", _) => {
            let names = items
                .filter_map(|it| ITERATOR_TYPE.case_in(it))
                .map(Attr::string);
            Some((name, Attr::array(names.collect())))
        }
        ("in_bounds", _)
            if !op.attribute_span(name).is_known()
                && items.clone().all(|it| it.as_integer() == Some(0)) =>
        {
            None
        }
        _ => Some((name, value.clone())),
    }
}

fn make_dense(p: &mut Parser, old: &str, new: &'static str) {
    let is_replaced = old != new && p.get(new).is_some();
    if !is_replaced && let Some(list) = p.get(old).and_then(|list| list.to_dense(Type::I64)) {
        p.remove(old);
        p.set(new, list);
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
