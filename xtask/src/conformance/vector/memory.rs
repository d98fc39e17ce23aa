//! Generators for the ops that read and write memory.

use super::case::{Case, Generator, NUMBERS, Vector, list, map};

pub const ALL: &[Generator] = &[
    ("transfer_read", transfer_read),
    ("transfer_write", transfer_write),
    ("load_store", load_store),
    ("masked_load_store", masked_load_store),
    ("gather_scatter", gather_scatter),
    ("expand_compress", expand_compress),
    ("type_cast", type_cast),
];

/// A memref of random numbers, whose sizes may be hidden.
struct Memory {
    name: String,
    ty: String,
    contents: Vector,
}

impl Memory {
    fn new(case: &mut Case, contents: Vector) -> Self {
        let (name, ty) = (
            case.memory(&contents),
            format!("memref<{}>", contents.inside()),
        );
        if case.rng.bool() {
            return Self { name, ty, contents };
        }
        let dynamic = format!(
            "memref<{}{}>",
            "?x".repeat(contents.shape.len()),
            contents.lane
        );
        Self {
            name: case.value(format!("memref.cast {name} : {ty} to {dynamic}")),
            ty: dynamic,
            contents,
        }
    }

    fn at(&self, case: &mut Case, indices: &[usize]) -> String {
        format!(
            "{}[{}]",
            self.name,
            list(indices.iter().map(|index| case.index(index)))
        )
    }

    fn print(&self, case: &mut Case) {
        let (origin, padding) = (
            self.at(case, &vec![0; self.contents.shape.len()]),
            case.input_or_scalar(&self.contents.shaped(&[])),
        );
        case.show(
            format!(
                "vector.transfer_read {origin}, {padding} : {}, {}",
                self.ty, self.contents
            ),
            &self.contents,
        );
    }

    /// A memory, a place in it, and a row that fits from there on.
    fn with_row(case: &mut Case) -> (Self, String, Vector) {
        let contents = case.vector(1..=2, NUMBERS);
        let indices: Vec<_> = contents
            .shape
            .iter()
            .map(|&size| case.rng.usize(..size.div_ceil(2)))
            .collect();
        let room = contents.shape[indices.len() - 1] - indices[indices.len() - 1];
        let (row, memory) = (contents.shaped(&[room]), Self::new(case, contents));
        let place = memory.at(case, &indices);
        (memory, place, row)
    }
}

/// The parts of a transfer.
struct Transfer {
    memory: Memory,
    place: String,
    vector: Vector,
    /// With its comma, or empty.
    mask: String,
    attributes: String,
}

fn transfer(case: &mut Case, may_broadcast: bool) -> Transfer {
    let contents = case.vector(0..=3, NUMBERS);
    let (rank, indices) = (
        contents.shape.len(),
        contents
            .shape
            .iter()
            .map(|&size| case.rng.usize(..size))
            .collect::<Vec<_>>(),
    );
    let mut results: Vec<_> = case
        .permutation(rank)
        .into_iter()
        .take(case.rng.usize(1..=rank.max(1)))
        .map(Some)
        .collect();
    if may_broadcast && rank > 0 && case.rng.u8(..3) == 0 {
        results.insert(case.rng.usize(..=results.len()), None);
    }
    let sizes: Vec<_> = results
        .iter()
        .map(|result| {
            case.rng
                .usize(1..=result.map_or(3, |at| contents.shape[at] + 1))
        })
        .collect();
    let fits = |(result, size): (&Option<usize>, &usize)| {
        result.is_none_or(|at| indices[at] + size <= contents.shape[at] && case.rng.bool())
    };
    let in_bounds: Vec<_> = results.iter().zip(&sizes).map(fits).collect();
    let mut used: Vec<_> = results
        .iter()
        .zip(&sizes)
        .filter_map(|(&result, &size)| Some((result?, size)))
        .collect();
    used.sort_unstable();
    let mask = Vector {
        shape: used.iter().map(|&(_, size)| size).collect(),
        lane: "i1",
    };
    let mask = if rank > 0 && case.rng.bool() {
        format!(", {}", case.input(&mask))
    } else {
        String::new()
    };
    let attributes = format!(
        "{{in_bounds = {in_bounds:?}, permutation_map = {}}}",
        map(rank, results)
    );
    let (vector, memory) = (contents.shaped(&sizes), Memory::new(case, contents));
    Transfer {
        place: memory.at(case, &indices),
        memory,
        vector,
        mask,
        attributes,
    }
}

fn transfer_read(case: &mut Case) {
    let Transfer {
        memory,
        place,
        vector,
        mask,
        attributes,
    } = transfer(case, true);
    let padding = case.input_or_scalar(&vector.shaped(&[]));
    case.show(
        format!(
            "vector.transfer_read {place}, {padding}{mask} {attributes} : {}, {vector}",
            memory.ty
        ),
        vector,
    );
}

fn transfer_write(case: &mut Case) {
    let Transfer {
        memory,
        place,
        vector,
        mask,
        attributes,
    } = transfer(case, false);
    let stored = case.input(&vector);
    case.line(format!(
        "vector.transfer_write {stored}, {place}{mask} {attributes} : {vector}, {}",
        memory.ty
    ));
    memory.print(case);
}

fn load_store(case: &mut Case) {
    let (memory, place, row) = Memory::with_row(case);
    let (stored, ty) = (case.input(&row), &memory.ty);
    case.show(format!("vector.load {place} : {ty}, {row}"), &row);
    case.line(format!("vector.store {stored}, {place} : {ty}, {row}"));
    memory.print(case);
}

fn under_mask(case: &mut Case, load: &str, store: &str) {
    let (memory, place, row) = Memory::with_row(case);
    let (operands, types) = (
        list([case.input(&row.of("i1")), case.input(&row)]),
        format!("{}, {}, {row}", memory.ty, row.of("i1")),
    );
    case.show(
        format!("vector.{load} {place}, {operands} : {types} into {row}"),
        &row,
    );
    case.line(format!("vector.{store} {place}, {operands} : {types}"));
    memory.print(case);
}

fn masked_load_store(case: &mut Case) {
    under_mask(case, "maskedload", "maskedstore");
}

fn expand_compress(case: &mut Case) {
    under_mask(case, "expandload", "compressstore");
}

fn gather_scatter(case: &mut Case) {
    let (memory, place, row) = Memory::with_row(case);
    let data = case.vector(1..=2, &[row.lane]);
    let (offsets, mask) = (
        data.of(case.choose(&["i8", "i32", "i64", "index"])),
        data.of("i1"),
    );
    let lanes = case.dense(&data.shape, &mut |case| {
        case.rng.usize(..row.count()).to_string()
    });
    let at = case.given(format!("dense<{lanes}>"), offsets.to_string());
    let rest = format!(
        "{place}[{at}], {}, {} : {}, {offsets}, {mask}, {data}",
        case.input(&mask),
        case.input(&data),
        memory.ty
    );
    case.show(format!("vector.gather {rest} into {data}"), &data);
    if data.shape.len() == 1 {
        case.line(format!("vector.scatter {rest}"));
        memory.print(case);
    }
}

/// MLIR pads other rows to a power of two, and aligns them as a whole.
fn type_cast(case: &mut Case) {
    let mut contents = case.vector(1..=2, NUMBERS);
    contents.shape.push(case.choose(&[2, 4]));
    let (outer, inner) = contents
        .shape
        .split_at(case.rng.usize(..contents.shape.len()));
    let (held, ty) = (
        contents.shaped(inner),
        format!("memref<{}>", contents.inside()),
    );
    let view_type = format!(
        "memref<{}{held}>",
        outer
            .iter()
            .map(|size| format!("{size}x"))
            .collect::<String>()
    );
    let (source, name) = (
        case.memory(&contents),
        case.value(format!("memref.alloca() {{alignment = 64}} : {ty}")),
    );
    case.line(format!("memref.copy {source}, {name} : {ty} to {ty}"));
    let view = case.value(format!("vector.type_cast {name} : {ty} to {view_type}"));
    let indices: Vec<_> = outer.iter().map(|&size| case.rng.usize(..size)).collect();
    let (at, stored) = (
        list(indices.iter().map(|index| case.index(index))),
        case.input(&held),
    );
    case.show(format!("memref.load {view}[{at}] : {view_type}"), held);
    case.line(format!("memref.store {stored}, {view}[{at}] : {view_type}"));
    Memory { name, ty, contents }.print(case);
}
