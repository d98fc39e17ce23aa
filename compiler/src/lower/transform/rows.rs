//! Nested vectorized loops make one long vector, which must be gathered and scattered if it spans
//! rows that are apart in memory. On the host, such a vector becomes one vector for each row.

use crate::lower::algebra::{Algebra, Expr, Op, Var};
use crate::lower::stmt::{Block, Stmt, all_exprs, walk};
use crate::schedule::LoopKind;

/// Each row is a copy of the loop's body.
const MOST_ROWS: i128 = 32;

pub(crate) fn separate_rows(algebra: &mut Algebra, block: &mut Block) {
    for stmt in block {
        match stmt {
            Stmt::For(each) if each.kind == LoopKind::GpuBlock => {}
            Stmt::For(each) if each.kind == LoopKind::Vectorized => {
                let rows = row_counters(algebra, std::slice::from_ref(stmt));
                unroll(stmt, &rows);
            }
            _ => stmt
                .blocks_mut()
                .for_each(|inner| separate_rows(algebra, inner)),
        }
    }
}

/// The vectorized loops of `nest` that leave gaps in an access that is regular along the stored row.
fn row_counters(algebra: &mut Algebra, nest: &[Stmt]) -> Vec<Var> {
    let mut loops = Vec::new();
    let mut writes = Vec::new();
    walk(nest, &mut |stmt| match stmt {
        Stmt::For(each)
            if each.kind == LoopKind::Vectorized
                && loops.iter().all(|&(counter, _)| counter != each.counter) =>
        {
            let counter = algebra.variable(each.counter);
            loops.push((each.counter, algebra.range(counter).integers().1 + 1));
        }
        Stmt::Store(store) => writes.extend(&store.writes),
        _ => {}
    });
    // The lanes of an atomic update are combined across the loops.
    if loops.len() < 2 || writes.iter().any(|write| write.atomic.is_some()) {
        return Vec::new();
    }
    let is_stored_row = |&counter: &Var| {
        let mut steps = writes
            .iter()
            .map(|each| step(algebra, each.offset, counter));
        steps.any(|step| step == Some(1))
    };
    let mut counters = loops.iter().map(|&(counter, _)| counter);
    let Some(along) = counters.find(is_stored_row) else {
        return Vec::new();
    };
    let loads = all_exprs(algebra, nest)
        .into_iter()
        .filter(|&expr| matches!(algebra[expr].op, Op::Load(_)))
        .map(|load| algebra[load].operands[0]);
    let offsets: Vec<_> = loads.chain(writes.iter().map(|each| each.offset)).collect();
    let is_row_counter = |&&(counter, length): &&(Var, i128)| {
        let others = loops.iter().filter(|other| other.0 != counter);
        let row_length = others.fold(1, |lanes, other| other.1.saturating_mul(lanes));
        let leaves_gaps = |&offset: &Expr| match step(algebra, offset, along) {
            None | Some(0) => false,
            Some(within) => step(algebra, offset, counter)
                .is_none_or(|between| between > within.saturating_mul(row_length)),
        };
        counter != along && length <= MOST_ROWS && offsets.iter().any(leaves_gaps)
    };
    let rows = loops.iter().filter(is_row_counter);
    rows.map(|&(counter, _)| counter).collect()
}

/// How far `offset` moves in one iteration, if that is constant.
fn step(algebra: &Algebra, offset: Expr, counter: Var) -> Option<i128> {
    let (moving, _) = algebra.separate(offset, counter);
    match moving.terms[..] {
        [] => Some(0),
        [(atom, factor)] if algebra[atom].operands.is_empty() => Some(i128::from(factor).abs()),
        _ => None,
    }
}

fn unroll(stmt: &mut Stmt, counters: &[Var]) {
    if let Stmt::For(each) = stmt
        && each.kind == LoopKind::Vectorized
        && counters.contains(&each.counter)
    {
        each.kind = LoopKind::Unrolled;
    }
    for inner in stmt.blocks_mut().flatten() {
        unroll(inner, counters);
    }
}
