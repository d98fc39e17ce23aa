//! Generators for the ops that combine lanes.

use super::case::{Case, FLOATS, Generator, NUMBERS, Vector, list, map};

pub const ALL: &[Generator] = &[
    ("reduction", reduction),
    ("multi_reduction", multi_reduction),
    ("scan", scan),
    ("contract", contract),
    ("outerproduct", outer_product),
    ("fma", fused_multiply_add),
    ("matrix", flat_matrices),
];

fn kind(case: &mut Case, lane: &str) -> &'static str {
    match FLOATS.contains(&lane) {
        true => case.choose(&["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]),
        false => case.choose(&[
            "add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor",
        ]),
    }
}

/// Prints the result of an op, which is sometimes under a mask of this shape.
fn show_perhaps_masked(case: &mut Case, op: String, space: Option<&Vector>, result: String) {
    let Some(mask) = space
        .filter(|_| case.rng.u8(..3) == 0)
        .map(|space| space.of("i1"))
    else {
        return case.show(op, result);
    };
    let lanes = case.input(&mask);
    case.show(
        format!("vector.mask {lanes} {{ {op} }} : {mask} -> {result}"),
        result,
    );
}

/// MLIR fills the masked lanes of a `maximumf` with the negative number nearest to zero.
fn if_maskable<'v>(kind: &str, space: &'v Vector) -> Option<&'v Vector> {
    (kind != "maximumf").then_some(space)
}

fn reduction(case: &mut Case) {
    let source = case.vector(1..=1, NUMBERS);
    let (kind, input, lane) = (kind(case, source.lane), case.input(&source), source.lane);
    case.show(
        format!("vector.reduction <{kind}>, {input} : {source} into {lane}"),
        lane,
    );
    let acc = case.input_or_scalar(&source.shaped(&[]));
    show_perhaps_masked(
        case,
        format!("vector.reduction <{kind}>, {input}, {acc} : {source} into {lane}"),
        if_maskable(kind, &source),
        lane.to_owned(),
    );
}

fn multi_reduction(case: &mut Case) {
    let source = case.vector(1..=3, NUMBERS);
    let mut reduced = case.permutation(source.shape.len());
    let mut kept = reduced.split_off(case.rng.usize(1..=source.shape.len()));
    kept.sort_unstable();
    reduced.sort_unstable();
    let result = source.shaped(&kept.iter().map(|&at| source.shape[at]).collect::<Vec<_>>());
    let (kind, input, acc, ty) = (
        kind(case, source.lane),
        case.input(&source),
        case.input_or_scalar(&result),
        result.or_scalar(),
    );
    // MLIR cannot lower a masked one whose result is a scalar.
    let space = if_maskable(kind, &source).filter(|_| !kept.is_empty());
    show_perhaps_masked(
        case,
        format!("vector.multi_reduction <{kind}>, {input}, {acc} {reduced:?} : {source} to {ty}"),
        space,
        ty,
    );
}

fn scan(case: &mut Case) {
    let source = case.vector(1..=3, NUMBERS);
    let (dimension, inclusive, mut slice) = (
        case.rng.usize(..source.shape.len()),
        case.rng.bool(),
        source.clone(),
    );
    slice.shape.remove(dimension);
    let (kind, input, initial, both) = (
        kind(case, source.lane),
        case.input(&source),
        case.input(&slice),
        case.fresh(),
    );
    case.line(format!("{both}:2 = vector.scan <{kind}>, {input}, {initial} {{inclusive = {inclusive}, reduction_dim = {dimension}}} : {source}, {slice}"));
    case.print(&format!("{both}#0"), source);
    case.print(&format!("{both}#1"), slice);
}

fn contract(case: &mut Case) {
    // Whether an iterator indexes lhs, rhs and acc.
    const SUMMED: [bool; 3] = [true, true, false];
    const ROLES: &[[bool; 3]] = &[
        SUMMED,
        [true, true, true],
        [true, false, true],
        [true, false, true],
        [false, true, true],
        [false, true, true],
    ];
    let space = case.vector(1..=4, NUMBERS);
    let mut roles: Vec<_> = (0..space.shape.len())
        .map(|at| if at == 0 { SUMMED } else { case.choose(ROLES) })
        .collect();
    case.rng.shuffle(&mut roles);
    let [(lhs_map, lhs), (rhs_map, rhs), (acc_map, acc)] = [0, 1, 2].map(|operand| {
        let iterators: Vec<_> = case
            .permutation(roles.len())
            .into_iter()
            .filter(|&at| roles[at][operand])
            .collect();
        (
            map(roles.len(), iterators.iter().copied().map(Some)),
            space.shaped(
                &iterators
                    .iter()
                    .map(|&at| space.shape[at])
                    .collect::<Vec<_>>(),
            ),
        )
    });
    let iterators = list(roles.iter().map(|&role| {
        if role == SUMMED {
            "\"reduction\""
        } else {
            "\"parallel\""
        }
    }));
    let (operands, result) = (
        list([
            case.input(&lhs),
            case.input(&rhs),
            case.input_or_scalar(&acc),
        ]),
        acc.or_scalar(),
    );
    let op = format!(
        "vector.contract {{indexing_maps = [{lhs_map}, {rhs_map}, {acc_map}], iterator_types = [{iterators}]}} {operands} : {lhs}, {rhs} into {result}"
    );
    // MLIR lowers a masked contraction only with some arrangements of dimensions.
    show_perhaps_masked(case, op, (roles.len() == 1).then_some(&space), result);
}

fn outer_product(case: &mut Case) {
    let result = case.vector(1..=2, NUMBERS);
    let (lhs, rhs) = (
        result.shaped(&result.shape[..1]),
        result.shaped(&result.shape[1..]),
    );
    let (factors, types) = (
        list([case.input(&lhs), case.input_or_scalar(&rhs)]),
        format!("{lhs}, {}", rhs.or_scalar()),
    );
    case.show(format!("vector.outerproduct {factors} : {types}"), &result);
    let (kind, acc) = (kind(case, result.lane), case.input(&result));
    show_perhaps_masked(
        case,
        format!("vector.outerproduct {factors}, {acc} {{kind = #vector.kind<{kind}>}} : {types}"),
        Some(&result),
        result.to_string(),
    );
}

fn fused_multiply_add(case: &mut Case) {
    let ty = case.vector(0..=3, FLOATS);
    let operands = list((0..3).map(|_| case.input(&ty)));
    case.show(format!("vector.fma {operands} : {ty}"), ty);
}

fn flat_matrices(case: &mut Case) {
    let space = case.vector(3..=3, NUMBERS);
    let [rows, inner, columns] = [0, 1, 2].map(|at| space.shape[at]);
    let [lhs, rhs, result] =
        [rows * inner, inner * columns, rows * columns].map(|count| space.shaped(&[count]));
    let (left, right) = (case.input(&lhs), case.input(&rhs));
    let sizes = format!(
        "lhs_rows = {rows} : i32, lhs_columns = {inner} : i32, rhs_columns = {columns} : i32"
    );
    case.show(
        format!("vector.matrix_multiply {left}, {right} {{{sizes}}} : ({lhs}, {rhs}) -> {result}"),
        result,
    );
    case.show(format!("vector.flat_transpose {left} {{rows = {rows} : i32, columns = {inner} : i32}} : {lhs} -> {lhs}"), lhs);
}
