//! `lower-vector-accesses`: loads and stores of any rank go row by row, and the other accesses
//! become flat gathers and scatters.
//!
//! Afterwards each access is of a vector of one dimension.
//!
//! ```text
//! %v = vector.load %m[%i, %j] : vector<2x4xf32>    =>    %v = load %m[%i, %j] ++ load %m[%i + 1, %j]
//! ```

use sylvite_verifier::dialects::{memref, scf, vector};
use sylvite_verifier::ir::OpDef;

use super::flat::{Lowering, coordinates, flat_type, lane_count};
use crate::ir::{Binary, Cast, IntTest, Lane, Outcome, PlaceBuf, Type, Value};

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    match this.code() {
        vector::Load::CODE | vector::Store::CODE
            if this.ty(origin(this).memref).element().is_vector() =>
        {
            Outcome::Keep
        }
        vector::Load::CODE => load(this, None, None),
        vector::Store::CODE => store(this, None),
        vector::MaskedLoad::CODE => {
            let [mask, passed] = ["mask", "pass_thru"].map(|name| Some(flat_field(this, name)));
            load(this, mask, passed)
        }
        vector::MaskedStore::CODE => {
            let mask = flat_field(this, "mask");
            store(this, Some(mask))
        }
        vector::Gather::CODE | vector::ExpandLoad::CODE => {
            let operands = lane_by_lane(this, "pass_thru");
            let row = access(
                this,
                vector::Gather::DEF,
                &origin(this),
                &operands,
                Some(flat_type(this.result_type())),
            );
            let row = this.flat(row.expect("a gather has a result"));
            this.finish(row)
        }
        vector::CompressStore::CODE | vector::Scatter::CODE => {
            let operands = lane_by_lane(this, "valueToStore");
            access(this, vector::Scatter::DEF, &origin(this), &operands, None);
            Outcome::Erase
        }
        _ => Outcome::Keep,
    }
}

fn flat_field(this: &mut Lowering, name: &str) -> Value {
    this.flat(this.field(name)[0])
}

fn origin(this: &Lowering) -> PlaceBuf {
    PlaceBuf {
        memref: this.field("base")[0],
        indices: this.field("indices").into(),
    }
}

/// A place moved by some steps along some dimensions.
pub(super) fn moved(
    this: &mut Lowering,
    place: &PlaceBuf,
    steps: impl IntoIterator<Item = (usize, i64)>,
) -> PlaceBuf {
    let mut place = place.clone();
    for (dimension, step) in steps {
        place.indices[dimension] = this.with_int(Binary::Add, place.indices[dimension], step);
    }
    place
}

/// Appends an op whose operands are a place and then `rest`. Plain stores have their value first.
fn access(
    this: &mut Lowering,
    def: &'static OpDef,
    place: &PlaceBuf,
    rest: &[Value],
    result: Option<Type>,
) -> Option<Value> {
    let (before, after) = if matches!(def.code, memref::Store::CODE | vector::Store::CODE) {
        (rest, &[][..])
    } else {
        (&[][..], rest)
    };
    let op = this
        .op(def)
        .operands(&[before, &[place.memref], &place.indices, after].concat())
        .results(result.as_slice())
        .finish();
    this.ir().results(op).first().copied()
}

/// The offsets, the mask and the data of the flat gather or scatter that does what the op does.
fn lane_by_lane(this: &mut Lowering, data: &str) -> [Value; 3] {
    let (mask, data) = (flat_field(this, "mask"), this.field(data)[0]);
    let offsets = if matches!(this.code(), vector::Gather::CODE | vector::Scatter::CODE) {
        flat_field(this, "index_vec")
    } else {
        counts_before(this, mask)
    };
    let row = this.flat(data);
    [offsets, mask, this.shaped(row, flat_type(this.ty(data)))]
}

/// For each lane, how many lanes before it are set.
fn counts_before(this: &mut Lowering, mask: Value) -> Value {
    let (own, length) = (
        this.cast(Cast::ExtU, mask, Lane::Int(32)),
        this.length(mask),
    );
    let (mut counts, zeros) = (own, this.int(own, 0));
    for distance in (0..)
        .map(|step| 1 << step)
        .take_while(|&distance| distance < length)
    {
        let earlier = this.pick_from_both(zeros, counts, length - distance..2 * length - distance);
        counts = this.binary(Binary::Add, counts, earlier);
    }
    this.binary(Binary::Sub, counts, own)
}

/// Adjacent elements of a memref of scalars, or one element of a memref of vectors.
pub(super) struct Row {
    pub place: PlaceBuf,
    pub length: i64,
    /// How many of the elements exist, if not all. It may be negative, or more than `length`.
    pub limit: Option<Value>,
    pub mask: Option<Value>,
}

/// Appends an `scf.if`, and fills each arm with `arm`, which is told whether the condition holds.
fn branch(
    this: &mut Lowering,
    condition: Value,
    result: Option<Type>,
    arm: impl Fn(&mut Lowering, bool) -> Option<Value>,
) -> Option<Value> {
    let [then, otherwise] = [true, false].map(|holds| {
        let block = this.module.new_block(&[]);
        this.open(block);
        let value = arm(this, holds);
        this.op(scf::Yield::DEF).operands(value.as_slice()).finish();
        this.close(block);
        this.module.new_region(&[block])
    });
    let op = this
        .op(scf::If::DEF)
        .operands(&[condition])
        .results(result.as_slice())
        .region(then)
        .region(otherwise)
        .finish();
    this.ir().results(op).first().copied()
}

impl Row {
    fn ty(&self, this: &Lowering) -> Type {
        let held = this.ty(self.place.memref).element();
        if held.is_vector() {
            held
        } else {
            Type::vector(&[self.length], held)
        }
    }

    /// Reads it if `is_load`, with `data` for the missing lanes, and else writes `data` to it.
    fn transfer(
        &self,
        this: &mut Lowering,
        is_load: bool,
        data: impl Fn(&mut Lowering) -> Value,
    ) -> Option<Value> {
        let result = is_load.then(|| self.ty(this));
        let holds_vectors = this.ty(self.place.memref).element().is_vector();
        let run = |this: &mut Lowering, is_whole: bool| {
            let stored = (!is_load || !is_whole).then(|| data(this));
            if is_whole {
                let defs = if holds_vectors {
                    [memref::Store::DEF, memref::Load::DEF]
                } else {
                    [vector::Store::DEF, vector::Load::DEF]
                };
                return access(
                    this,
                    defs[usize::from(is_load)],
                    &self.place,
                    stored.as_slice(),
                    result,
                );
            }
            if holds_vectors {
                return stored.filter(|_| is_load);
            }
            let existing = self.limit.map(|limit| this.first_lanes(limit, self.length));
            let operands: Vec<_> = this
                .both(existing, self.mask)
                .into_iter()
                .chain(stored)
                .collect();
            access(
                this,
                if is_load {
                    vector::MaskedLoad::DEF
                } else {
                    vector::MaskedStore::DEF
                },
                &self.place,
                &operands,
                result,
            )
        };
        match (self.limit, self.mask) {
            // Most rows of a large memref are whole, and need no mask.
            (Some(limit), None) if self.length > 1 || holds_vectors => {
                let is_whole = this.compare_with(IntTest::Sge, limit, self.length);
                branch(this, is_whole, result, run)
            }
            (limit, mask) => run(this, limit.or(mask).is_none()),
        }
    }

    /// Its lanes, flat. If some may be left out, `padding` is one element for them, or a whole row.
    pub fn load(&self, this: &mut Lowering, padding: Option<Value>) -> Value {
        let ty = self.ty(this);
        let filler =
            |this: &mut Lowering| match padding.expect("a row that may lack lanes has padding") {
                whole if this.ty(whole) == ty => whole,
                element => this
                    .op(vector::Broadcast::DEF)
                    .operands(&[element])
                    .value(ty),
            };
        let loaded = self
            .transfer(this, true, filler)
            .expect("a load has a result");
        this.flat(loaded)
    }

    pub fn store(&self, this: &mut Lowering, lanes: Value) {
        let data = this.shaped(lanes, self.ty(this));
        self.transfer(this, false, |_| data);
    }
}

/// Visits the rows of a vector that lies along the last dimensions of the op's memref, with the
/// range of lanes in each. A vector with more dimensions than that is one row.
fn each_row(
    this: &mut Lowering,
    vector: Type,
    mask: Option<Value>,
    mut visit: impl FnMut(&mut Lowering, Row, std::ops::Range<i64>),
) {
    let origin = origin(this);
    let first = origin.indices.len().checked_sub(vector.rank());
    let outer = &vector.shape()[..first.map_or(0, |_| vector.rank().saturating_sub(1))];
    let length = lane_count(vector) / outer.iter().product::<i64>();
    for (number, point) in (0..).zip(coordinates(outer)) {
        let (lanes, place) = (
            number * length..(number + 1) * length,
            moved(this, &origin, (first.unwrap_or(0)..).zip(point)),
        );
        let mask = mask.map(|mask| this.pick(mask, lanes.clone()));
        visit(
            this,
            Row {
                place,
                length,
                limit: None,
                mask,
            },
            lanes,
        );
    }
}

fn load(this: &mut Lowering, mask: Option<Value>, passed: Option<Value>) -> Outcome {
    let mut rows = Vec::new();
    each_row(this, this.result_type(), mask, |this, row, lanes| {
        let padding = passed.map(|passed| {
            let part = this.pick(passed, lanes);
            this.shaped(part, row.ty(this))
        });
        rows.push(row.load(this, padding));
    });
    let row = this.join(&rows);
    this.finish(row)
}

fn store(this: &mut Lowering, mask: Option<Value>) -> Outcome {
    let stored = this.field("valueToStore")[0];
    let all = this.flat(stored);
    each_row(this, this.ty(stored), mask, |this, row, lanes| {
        let part = this.pick(all, lanes);
        row.store(this, part);
    });
    Outcome::Erase
}
