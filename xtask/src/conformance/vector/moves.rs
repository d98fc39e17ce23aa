//! Generators for the ops that make and move lanes.

use super::case::{Case, Generator, LANES, NUMBERS, Vector, list};

pub const ALL: &[Generator] = &[
    ("broadcast", broadcast),
    ("from_elements", from_elements),
    ("position", position),
    ("element", element),
    ("strided_slice", strided_slice),
    ("shuffle", shuffle),
    ("interleave", interleave),
    ("transpose", transpose),
    ("shape_cast", shape_cast),
    ("bitcast", bitcast),
    ("masks", masks),
    ("loop", carried_by_loop),
];

fn broadcast(case: &mut Case) {
    let result = case.vector(0..=4, LANES);
    let kept = &result.shape[case.rng.usize(..=result.shape.len())..];
    let source = result.shaped(
        &kept
            .iter()
            .map(|&size| case.choose(&[size, size, 1]))
            .collect::<Vec<_>>(),
    );
    let input = case.input_or_scalar(&source);
    case.show(
        format!(
            "vector.broadcast {input} : {} to {result}",
            source.or_scalar()
        ),
        &result,
    );
    let scalar = case.input_or_scalar(&result.shaped(&[]));
    case.show(format!("vector.splat {scalar} : {result}"), &result);
}

fn from_elements(case: &mut Case) {
    let result = case.vector(0..=1, LANES);
    let elements = list((0..result.count()).map(|_| case.input_or_scalar(&result.shaped(&[]))));
    case.show(
        format!("vector.from_elements {elements} : {result}"),
        &result,
    );
    let steps = case.vector(1..=1, &["index"]);
    case.show(format!("vector.step : {steps}"), steps);
}

fn position(case: &mut Case) {
    let whole = case.vector(1..=4, LANES);
    let (outer, inner) = whole.shape.split_at(case.rng.usize(1..=whole.shape.len()));
    let mut entries: Vec<_> = outer
        .iter()
        .map(|&size| case.rng.usize(..size).to_string())
        .collect();
    // MLIR lowers a run-time position only in a vector of one dimension.
    if let (Some(last), true) = (entries.last_mut(), whole.shape.len() == 1) {
        *last = case.index(&last);
    }
    let (at, part) = (list(entries), whole.shaped(inner));
    let (old, new, ty) = (
        case.input(&whole),
        case.input_or_scalar(&part),
        part.or_scalar(),
    );
    case.show(
        format!("vector.extract {old}[{at}] : {ty} from {whole}"),
        &ty,
    );
    case.show(
        format!("vector.insert {new}, {old}[{at}] : {ty} into {whole}"),
        &whole,
    );
}

fn element(case: &mut Case) {
    let whole = case.vector(0..=1, LANES);
    let at = whole.shape.first().map_or_else(String::new, |&size| {
        let (lane, ty) = (
            case.rng.usize(..size),
            case.choose(&["i8", "i32", "i64", "index"]),
        );
        format!("{} : {ty}", case.given(lane.to_string(), ty.to_owned()))
    });
    let (old, new) = (case.input(&whole), case.input_or_scalar(&whole.shaped(&[])));
    case.show(
        format!("vector.extractelement {old}[{at}] : {whole}"),
        whole.lane,
    );
    case.show(
        format!("vector.insertelement {new}, {old}[{at}] : {whole}"),
        &whole,
    );
}

fn strided_slice(case: &mut Case) {
    let whole = case.vector(1..=4, LANES);
    let offsets: Vec<_> = whole
        .shape
        .iter()
        .map(|&size| case.rng.usize(..size))
        .collect();
    let sizes: Vec<_> = whole
        .shape
        .iter()
        .zip(&offsets)
        .map(|(size, offset)| case.rng.usize(1..=size - offset))
        .collect();
    let (rank, count, old) = (
        sizes.len(),
        case.rng.usize(1..=sizes.len()),
        case.input(&whole),
    );
    let (strides, slice) = (
        vec![1; count],
        whole.shaped(&[&sizes[..count], &whole.shape[count..]].concat()),
    );
    let lists = format!(
        "offsets = {:?}, sizes = {:?}, strides = {strides:?}",
        &offsets[..count],
        &sizes[..count]
    );
    case.show(
        format!("vector.extract_strided_slice {old} {{{lists}}} : {whole} to {slice}"),
        slice,
    );
    let part = whole.shaped(&sizes[rank - count..]);
    let new = case.input(&part);
    case.show(format!("vector.insert_strided_slice {new}, {old} {{offsets = {offsets:?}, strides = {strides:?}}} : {part} into {whole}"), &whole);
}

fn with_first_size(ty: &Vector, size: usize) -> Vector {
    ty.shaped(&[&[size], &ty.shape[1..]].concat())
}

fn shuffle(case: &mut Case) {
    let first = case.vector(1..=3, LANES);
    let second = with_first_size(&first, case.rng.usize(1..9));
    let mask: Vec<_> = (0..case.rng.usize(1..12))
        .map(|_| case.rng.usize(..first.shape[0] + second.shape[0]))
        .collect();
    let (left, right) = (case.input(&first), case.input(&second));
    case.show(
        format!("vector.shuffle {left}, {right} {mask:?} : {first}, {second}"),
        with_first_size(&first, mask.len()),
    );
}

fn with_last_scaled(ty: &Vector, factor: usize) -> Vector {
    let mut scaled = ty.clone();
    scaled
        .shape
        .iter_mut()
        .rev()
        .take(1)
        .for_each(|size| *size *= factor);
    scaled
}

fn interleave(case: &mut Case) {
    let half = case.vector(1..=3, NUMBERS);
    let whole = with_last_scaled(&half, 2);
    let (left, right, both, halves) = (
        case.input(&half),
        case.input(&half),
        case.input(&whole),
        case.fresh(),
    );
    case.show(
        format!("vector.interleave {left}, {right} : {half} -> {whole}"),
        &whole,
    );
    case.line(format!(
        "{halves}:2 = vector.deinterleave {both} : {whole} -> {half}"
    ));
    (0..2).for_each(|number| case.print(&format!("{halves}#{number}"), &half));
}

fn transpose(case: &mut Case) {
    let source = case.vector(1..=4, LANES);
    let (order, input) = (case.permutation(source.shape.len()), case.input(&source));
    let result = source.shaped(
        &order
            .iter()
            .map(|&from| source.shape[from])
            .collect::<Vec<_>>(),
    );
    case.show(
        format!("vector.transpose {input}, {order:?} : {source} to {result}"),
        result,
    );
}

fn shape_cast(case: &mut Case) {
    let split = case.vector(2..=4, LANES);
    let (outer, inner) = split.shape.split_at(case.rng.usize(..split.shape.len()));
    let merged = split.shaped(
        &[outer, inner]
            .into_iter()
            .filter(|run| !run.is_empty())
            .map(|run| run.iter().product())
            .collect::<Vec<_>>(),
    );
    for (from, to) in [(&split, &merged), (&merged, &split)] {
        let input = case.input(from);
        case.show(format!("vector.shape_cast {input} : {from} to {to}"), to);
    }
}

fn bitcast(case: &mut Case) {
    const SOURCES: &[(&str, usize)] = &[
        ("i1", 1),
        ("i8", 8),
        ("i16", 16),
        ("i32", 32),
        ("i64", 64),
        ("f32", 32),
        ("f64", 64),
    ];
    // Random bits would make NaNs, whose signs the two print differently.
    const RESULTS: &[(&str, usize)] = &[
        ("i1", 1),
        ("i4", 4),
        ("i8", 8),
        ("ui8", 8),
        ("i16", 16),
        ("i32", 32),
        ("ui32", 32),
        ("i64", 64),
        ("ui64", 64),
    ];
    let ((from, from_bits), (to, to_bits)) = (case.choose(SOURCES), case.choose(RESULTS));
    let rows: Vec<_> = (0..case.rng.usize(1..=2))
        .map(|_| case.rng.usize(1..=3))
        .collect();
    let [source, result] = [(from, from_bits), (to, to_bits)].map(|(lane, bits)| {
        with_last_scaled(
            &Vector {
                shape: rows.clone(),
                lane,
            },
            from_bits.max(to_bits) / bits,
        )
    });
    let input = case.input(&source);
    case.show(
        format!("vector.bitcast {input} : {source} to {result}"),
        result,
    );
}

fn masks(case: &mut Case) {
    let mask = case.vector(1..=3, &["i1"]);
    let sizes: Vec<_> = mask
        .shape
        .iter()
        .map(|&size| case.rng.usize(1..=size))
        .collect();
    case.show(format!("vector.constant_mask {sizes:?} : {mask}"), &mask);
    let sizes = list(mask.shape.iter().map(|&size| {
        let wanted = case.rng.i64(-1..=size as i64 + 2);
        case.index(wanted)
    }));
    case.show(format!("vector.create_mask {sizes} : {mask}"), &mask);
}

fn carried_by_loop(case: &mut Case) {
    let ty = case.vector(0..=3, NUMBERS);
    let (start, step, mask, trips) = (
        case.input(&ty),
        case.input(&ty),
        case.input(&ty.of("i1")),
        case.rng.usize(..6),
    );
    let (zero, one, end, suffix) = (
        case.index(0),
        case.index(1),
        case.index(trips),
        &ty.lane[..1],
    );
    let body = format!(
        "%sum = arith.add{suffix} %total, {step} : {ty}\n    %next = arith.select {mask}, %sum, %total : {}, {ty}\n    scf.yield %next : {ty}",
        ty.of("i1")
    );
    case.show(format!("scf.for %i = {zero} to {end} step {one} iter_args(%total = {start}) -> {ty} {{\n    {body}\n  }}"), &ty);
}
