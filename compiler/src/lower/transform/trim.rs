//! Shortens loops and inline reductions to the iterations that a `where` may let through.
//!
//! ```text
//! for r in 0..=511:                             for r in 0..=min(511, count[x] - 1):
//!   out[x] += a[r] where r < count[x]             out[x] += a[r]
//! ```
//!
//! The condition stays wherever the new limits do not imply it: where lanes or inner loops stop at
//! different places, or where it may wrap. It then moves out of the loops that it does not depend on.

use rustc_hash::FxHashMap;
use sylvite_verifier::stack::grow;

use crate::lower::algebra::{
    Algebra, Expr, Interval, Intervals, Linear, Op, Rewrite, Substitution, Type, Var,
};
use crate::lower::gpu::has_gpu_loops;
use crate::lower::stmt::{Block, Loop, Stmt, walk};
use crate::schedule::LoopKind;

/// Finding the limits of a loop no longer than this would cost about as much as it saves.
const LONGEST_UNTRIMMED: i128 = 8;

/// A counter and what it runs over.
type Counter = (Var, Interval);

/// What stands around a store.
#[derive(Clone, Copy)]
enum Level {
    Loop(Counter),
    /// Where this is false, what the store would load may not exist.
    Guard(Expr),
}

pub(crate) fn trim(algebra: &mut Algebra, block: &mut Block) {
    trim_within(algebra, block, &[]);
}

/// `lanes` are the vectorized loops around `block`.
fn trim_within(algebra: &mut Algebra, block: &mut Block, lanes: &[Level]) {
    for stmt in block {
        let mut lanes = lanes.to_vec();
        let is_on_host = !has_gpu_loops(stmt);
        match stmt {
            Stmt::For(each) if each.kind.is_gpu() => continue,
            Stmt::For(each) if each.kind == LoopKind::Vectorized => {
                lanes.push(Level::Loop((each.counter, each.range)));
            }
            Stmt::For(each) if is_on_host && !each.is_expanded() => {
                if let Some(condition) = take_fixed_predicate(algebra, each, &lanes) {
                    *stmt = Stmt::If {
                        condition,
                        then: vec![stmt.clone()],
                        otherwise: Block::new(),
                    };
                } else {
                    trim_loop(algebra, each, &lanes)
                }
            }
            Stmt::Store(_) => {
                let mut folds = Folds {
                    lanes: &lanes,
                    done: FxHashMap::default(),
                };
                for expr in stmt.exprs_mut() {
                    *expr = folds.apply(algebra, *expr);
                }
            }
            _ => {}
        }
        for inner in stmt.blocks_mut() {
            grow(|| trim_within(algebra, inner, &lanes));
        }
    }
}

/// Removes the predicate of the loop's only store, if it is the same in every iteration.
fn take_fixed_predicate(algebra: &Algebra, each: &mut Loop, lanes: &[Level]) -> Option<Expr> {
    let mut counters = vec![each.counter];
    let mut block = &mut each.body;
    let store = loop {
        match &mut block[..] {
            [Stmt::For(inner)] => {
                counters.push(inner.counter);
                block = &mut inner.body;
            }
            [Stmt::Store(store)] => break store,
            _ => return None,
        }
    };
    store.predicate.take_if(|&mut predicate| {
        lanes.is_empty()
            && algebra.as_bool(predicate).is_none()
            && !algebra.is_pinned(predicate)
            && !algebra.has_effect(predicate)
            && !(counters.iter()).any(|&counter| algebra.depends_on(predicate, counter))
    })
}

fn trim_loop(algebra: &mut Algebra, each: &mut Loop, lanes: &[Level]) {
    let mut stores = Vec::new();
    if find_predicates(algebra, &each.body, &mut lanes.to_vec(), &mut stores).is_none() {
        return;
    }
    let mut written = Vec::new();
    walk(&each.body, &mut |stmt| {
        if let Stmt::Store(store) = stmt {
            written.extend(store.writes.iter().map(|write| Op::Load(write.memory)));
        }
    });
    let mut needed: Option<Interval> = None;
    let mut implied = Vec::new();
    for (predicate, across) in stores {
        let is_fixed = |algebra: &Algebra, limit: Expr| {
            let nodes = algebra.nodes_of(&[limit]);
            nodes
                .iter()
                .all(|&node| !written.contains(&algebra[node].op))
        };
        let own = (each.counter, each.range);
        let trimmed = trimmed(algebra, own, predicate, &across, is_fixed);
        needed = Some(needed.map_or(trimmed.range, |all| algebra.hull(all, trimmed.range)));
        implied = trimmed.implied;
    }
    each.range = needed.unwrap_or(each.range);
    if let [Stmt::Store(store)] = &mut each.body[..] {
        store.predicate = store
            .predicate
            .map(|predicate| assuming(algebra, &implied, predicate));
    }
}

/// Lists each store's predicate with what stands around it. `None` if the block does anything
/// that no predicate skips.
fn find_predicates(
    algebra: &mut Algebra,
    block: &Block,
    around: &mut Vec<Level>,
    found: &mut Vec<(Expr, Vec<Level>)>,
) -> Option<()> {
    for stmt in block {
        let levels = match *stmt {
            Stmt::Store(ref store) => {
                found.push((store.predicate?, around.clone()));
                continue;
            }
            Stmt::For(ref each) => vec![Level::Loop((each.counter, each.range))],
            Stmt::If { condition, .. } => [condition, algebra.not(condition)]
                .map(Level::Guard)
                .to_vec(),
            _ => return None,
        };
        for (inner, level) in stmt.blocks().zip(levels) {
            around.push(level);
            grow(|| find_predicates(algebra, inner, around, found))?;
            around.pop();
        }
    }
    Some(())
}

struct Folds<'a> {
    lanes: &'a [Level],
    done: FxHashMap<Expr, Expr>,
}

impl Rewrite for Folds<'_> {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        !algebra.is_pinned(expr)
    }

    fn finish(&mut self, algebra: &mut Algebra, fold: Expr) -> Expr {
        let mut nest = Vec::new();
        let mut state = Vec::new();
        let Some(predicate) = fold_predicate(algebra, fold, &mut nest, &mut state) else {
            return fold;
        };
        let is_fixed =
            |algebra: &Algebra, limit| state.iter().all(|&var| !algebra.depends_on(limit, var));
        let inner = nest[1..].iter().copied().map(Level::Loop);
        let across: Vec<_> = self.lanes.iter().copied().chain(inner).collect();
        let Trimmed { range, .. } = trimmed(algebra, nest[0], predicate, &across, is_fixed);
        let occupied: Vec<_> = nest
            .iter()
            .map(|each| algebra.is_occupied(each.1))
            .collect();
        let has_points = algebra.all(occupied);
        let mut node = algebra[fold].clone();
        let whole = nest[0].1;
        for (at, (end, old)) in [(range.first, whole.first), (range.last, whole.last)]
            .into_iter()
            .enumerate()
            .filter(|(_, (end, old))| end != old)
        {
            // With no points, what the condition loads may not exist.
            let may_be_missing =
                algebra.is_pinned(end) && algebra.as_bool(has_points) != Some(true);
            node.operands[at] = match may_be_missing {
                true => algebra.make(Op::Shortcut, Type::Index, &[has_points, end, old]),
                false => end,
            };
        }
        algebra.make(node.op, node.ty, &node.operands)
    }
}

/// The condition without which a point of `fold` changes no accumulator. Adds the counters and
/// the accumulators of the fold, and of those that make up its body.
fn fold_predicate(
    algebra: &mut Algebra,
    fold: Expr,
    nest: &mut Vec<Counter>,
    state: &mut Vec<Var>,
) -> Option<Expr> {
    let Op::Fold {
        counter,
        accumulators,
    } = algebra[fold].op.clone()
    else {
        return None;
    };
    nest.push((counter, algebra.fold_range(counter)?));
    state.extend(accumulators.iter());
    let current: Vec<_> = accumulators
        .iter()
        .map(|&accumulator| algebra.variable(accumulator))
        .collect();
    let next = algebra[fold].operands[2 + current.len()..].to_vec();
    let source = *algebra[next[0]].operands.first()?;
    let mut steps = next.iter().map(|&value| &algebra[value]).enumerate();
    if algebra[next[0]].op == Op::Select {
        let is_skipped = steps.all(|(at, node)| {
            node.op == Op::Select && [node.operands[0], node.operands[2]] == [source, current[at]]
        });
        return is_skipped.then_some(source);
    }
    let is_nested = steps.all(|(at, node)| node.op == Op::Result(at) && node.operands[0] == source)
        && algebra[source].operands[2..].starts_with(&current);
    is_nested.then(|| fold_predicate(algebra, source, nest, state))?
}

struct Trimmed {
    range: Interval,
    /// The parts of the predicate that hold throughout.
    implied: Vec<Expr>,
}

/// The part of a loop outside which `predicate` is false in every iteration of the loops `across`.
/// A limit can be used only if it `is_fixed` while the loop runs.
fn trimmed(
    algebra: &mut Algebra,
    (counter, whole): Counter,
    predicate: Expr,
    across: &[Level],
    is_fixed: impl Fn(&Algebra, Expr) -> bool,
) -> Trimmed {
    let mut trimmed = Trimmed {
        range: whole,
        implied: Vec::new(),
    };
    let length = algebra.size(whole);
    if algebra.has_effect(predicate) || algebra.greatest(length) <= LONGEST_UNTRIMMED {
        return trimmed;
    }
    let solver = Solver {
        counter,
        whole,
        levels: [&[Level::Loop((counter, whole))], across].concat(),
        is_fixed: &is_fixed,
    };
    for part in algebra.conjuncts(predicate) {
        let negation = algebra.not(part);
        let alternatives = algebra.conjuncts(negation);
        let solution = match alternatives[..] {
            [_] => solver.solve(algebra, part, false),
            _ => solver
                .solve_any(algebra, &alternatives)
                .map(|range| (range, false)),
        };
        if let Some((range, is_implied)) = solution {
            trimmed.range = intersection(algebra, trimmed.range, range);
            trimmed.implied.extend(is_implied.then_some(part));
        }
    }
    trimmed
}

fn intersection(algebra: &mut Algebra, a: Interval, b: Interval) -> Interval {
    Interval {
        first: algebra.max(a.first, b.first),
        last: algebra.min(a.last, b.last),
    }
}

/// Finds the iterations of one loop in which a condition may hold.
struct Solver<'a> {
    counter: Var,
    whole: Interval,
    /// That loop, and then those to look across.
    levels: Vec<Level>,
    is_fixed: &'a dyn Fn(&Algebra, Expr) -> bool,
}

impl Solver<'_> {
    fn varies(&self, algebra: &Algebra, expr: Expr) -> bool {
        let moves = |level: &Level| matches!(*level, Level::Loop((var, _)) if algebra.depends_on(expr, var));
        self.levels.iter().any(moves)
    }

    /// For the condition that one of `negations` is false.
    fn solve_any(&self, algebra: &mut Algebra, negations: &[Expr]) -> Option<Interval> {
        let mut all = Interval {
            first: algebra.offset(self.whole.last, 1),
            last: algebra.offset(self.whole.first, -1),
        };
        for &negation in negations {
            let condition = algebra.not(negation);
            let (range, _) = self.solve(algebra, condition, true)?;
            let range = intersection(algebra, range, self.whole);
            let is_occupied = algebra.is_occupied(range);
            let both = algebra.hull(all, range);
            all = Interval {
                first: algebra.select(is_occupied, both.first, all.first),
                last: algebra.select(is_occupied, both.last, all.last),
            };
        }
        Some(all)
    }

    /// Also says whether the comparison holds in all of them. One that ignores the counter is
    /// solved only if it `may_be_constant`, to all of the loop or none.
    fn solve(
        &self,
        algebra: &mut Algebra,
        condition: Expr,
        may_be_constant: bool,
    ) -> Option<(Interval, bool)> {
        let comparison =
            algebra.comparison(condition, &|algebra, expr| self.varies(algebra, expr))?;
        let mut is_exact = algebra.boolean(true);
        for room in comparison.headroom {
            let used = algebra.scale(room, -1);
            let most_used = greatest_across(algebra, used, &self.levels)?;
            let least_room = algebra.scale(most_used, -1);
            let has_room = algebra.not_negative(least_room);
            is_exact = algebra.and(is_exact, has_room);
        }
        let mut is_implied = algebra.as_bool(is_exact) == Some(true);
        let mut range = self.whole;
        let variable = algebra.variable(self.counter);
        for margin in comparison.margins {
            let (own, rest) = algebra.separate(margin, self.counter);
            let rest = algebra.sum(&rest);
            let step = match own.terms[..] {
                [(atom, step)] if atom == variable => step,
                [] if may_be_constant => 0,
                _ => return None,
            };
            let most = greatest_across(algebra, rest, &self.levels[1..])?;
            let limit = limit_of(algebra, self.whole, step, most, is_exact);
            range = intersection(algebra, range, limit);
            is_implied &= !self.varies(algebra, rest);
        }
        let is_usable = |end| !self.varies(algebra, end) && (self.is_fixed)(algebra, end);
        (is_usable(range.first) && is_usable(range.last)).then_some((range, is_implied))
    }
}

/// `whole`, with one end moved to where `step * counter + rest` turns negative if that `is_exact`.
fn limit_of(
    algebra: &mut Algebra,
    whole: Interval,
    step: i64,
    rest: Expr,
    is_exact: Expr,
) -> Interval {
    let room = match step {
        0 => {
            let holds = algebra.not_negative(rest);
            let nothing = algebra.offset(whole.first, -1);
            algebra.select(holds, whole.last, nothing)
        }
        _ => algebra.divide_by(rest, step.abs()),
    };
    if step <= 0 {
        let last = algebra.select(is_exact, room, whole.last);
        return Interval { last, ..whole };
    }
    let first = algebra.scale(room, -1);
    let first = algebra.select(is_exact, first, whole.first);
    Interval { first, ..whole }
}

/// An upper limit on `index` in every iteration of `levels`, which are nested from the outermost.
fn greatest_across(algebra: &mut Algebra, mut index: Expr, levels: &[Level]) -> Option<Expr> {
    for &level in levels.iter().rev() {
        let (counter, range) = match level {
            Level::Loop(each) => each,
            Level::Guard(condition) if algebra.is_pinned(index) => {
                let least = algebra.index(algebra.range(index).integers().0 as i64);
                index = algebra.make(Op::Shortcut, Type::Index, &[condition, index, least]);
                continue;
            }
            Level::Guard(_) => continue,
        };
        let (moving, mut total) = algebra.separate(index, counter);
        let (loaded, computed) = moving.partition(|atom| algebra.is_pinned(atom));
        let computed = algebra.sum(&computed);
        let mut intervals = Intervals::default();
        intervals.set(counter, range);
        let most = intervals.limits(algebra, computed).1?;
        total.add_scaled(&algebra.linear(most), 1);
        if !loaded.terms.is_empty() {
            let loaded = algebra.sum(&loaded);
            let most = maximum(algebra, loaded, (counter, range));
            total.add_scaled(&Linear::atom(most), 1);
        }
        index = algebra.sum(&total);
    }
    Some(index)
}

/// A fold that gives the greatest value of `index` in a loop.
fn maximum(algebra: &mut Algebra, index: Expr, (counter, range): Counter) -> Expr {
    let name = algebra.name(counter).to_owned();
    let own = algebra.new_fold_counter(&name, range);
    let position = algebra.variable(own);
    let term = Substitution::of_variable(algebra, counter, position).apply(algebra, index);
    let values = algebra.range(index);
    let accumulator = algebra.new_accumulator(Type::Index, values);
    let so_far = algebra.variable(accumulator);
    let least = algebra.index(values.integers().0 as i64);
    let operands = [range.first, range.last, least, algebra.max(so_far, term)];
    let op = Op::Fold {
        counter: own,
        accumulators: [accumulator].into(),
    };
    let fold = algebra.make(op, Type::Index, &operands);
    algebra.make(Op::Result(0), Type::Index, &[fold])
}

fn assuming(algebra: &mut Algebra, truths: &[Expr], predicate: Expr) -> Expr {
    if truths.is_empty() {
        return predicate;
    }
    let mut parts = algebra.conjuncts(predicate);
    parts.retain(|part| !truths.contains(part));
    algebra.all(parts)
}
