//! Sums and products of widened lanes, for a machine that works on the two halves of a lane.
//!
//! Whether that pays depends on the registers that the narrow lanes are in, so it is decided here.
//!
//! ```text
//! addi (extui (shuffle %v [0, 2, ..])), (extui (shuffle %v [1, 3, ..]))
//! =>  sylvite.pair_addui (bitcast %v)
//! ```

use super::pieces::cuts;
use super::{Legalizer, Operation, Source, Split};
use crate::ir::{Binary, Cast, Lane, Node, Unary, Value};

/// The narrow lanes that two vectors are extended from, by turns.
struct Pairs {
    split: Split,
    /// Whether they may be read as signed. If not, they are unsigned.
    are_signed: bool,
}

impl Legalizer<'_> {
    pub(super) fn pairwise(&mut self, operator: Binary, operands: [Value; 2]) -> Option<Split> {
        let lane = self.rw.shape(operands[0]).lane;
        let has_dot = self.has(Operation::Binary(Binary::Dot2), lane);
        match operator {
            Binary::Add if has_dot && let Some(sum) = self.sum_of_products(operands, lane) => {
                Some(sum)
            }
            Binary::Add => self.sum(operands, lane),
            Binary::Mul if has_dot => self.product(operands, lane),
            _ => None,
        }
    }

    fn sum(&mut self, terms: [Value; 2], lane: Lane) -> Option<Split> {
        let pairs = self.pairs(terms)?;
        let operator = match pairs.are_signed {
            true => Unary::PairAddS,
            false => Unary::PairAddU,
        };
        self.has(Operation::Unary(operator), lane).then(|| {
            let joined = self.joined(&pairs, lane);
            self.map(&[joined], lane, |pieces| Node::Unary(operator, pieces[0]))
        })
    }

    fn sum_of_products(&mut self, [first, second]: [Value; 2], lane: Lane) -> Option<Split> {
        let [a, b] = self.rw.ir().operands_of(first, Binary::Mul)?;
        let [c, d] = self.rw.ir().operands_of(second, Binary::Mul)?;
        let left = self.pairs([a, c]).filter(|pairs| pairs.are_signed)?;
        let right = self.pairs([b, d]).filter(|pairs| pairs.are_signed)?;
        let left = self.joined(&left, lane);
        let right = self.joined(&right, lane);
        Some(self.map_binary(Binary::Dot2, left, right))
    }

    /// Many processors multiply halves twice as fast. One factor's high half must be zero.
    fn product(&mut self, [left, right]: [Value; 2], lane: Lane) -> Option<Split> {
        let half = Lane::Int(lane.bits() / 2);
        let ir = self.rw.ir();
        let mut fits = |factor, is_signed| self.facts.ranges.fits(ir, factor, half, is_signed);
        if !fits(right, true) || !fits(left, true) {
            return None;
        }
        let has_zero_half = fits(left, false) || fits(right, false);
        let narrow = |factor| match ir.def(factor) {
            Node::Cast(Cast::ExtS, narrow) if ir.shape(narrow).lane == half => Some(narrow),
            _ => None,
        };
        let narrow = narrow(right);
        let (mut left, mut right) = (self.split(left), self.split(right));
        if left.is_uniform() {
            std::mem::swap(&mut left, &mut right);
        }
        if right.is_uniform() {
            let low_half = self.resize(Cast::Trunc, right, half);
            right = self.resize(Cast::ExtU, low_half, lane);
        } else if !has_zero_half {
            right = self.resize(Cast::ExtU, self.split(narrow?), lane);
        }
        Some(self.map_binary(Binary::Dot2, left, right))
    }

    /// `None` unless each register of pairs is a shuffle of just one.
    fn pairs(&mut self, wide: [Value; 2]) -> Option<Pairs> {
        let ir = self.rw.ir();
        let shape = ir.shape(wide[0]);
        let narrow = |wide| match ir.def(wide) {
            Node::Cast(cast @ (Cast::ExtS | Cast::ExtU), narrow)
                if 2 * ir.shape(narrow).lane.bits() == shape.lane.bits() =>
            {
                Some((cast, narrow))
            }
            _ => None,
        };
        let (cast, low) = narrow(wide[0])?;
        let (_, high) = narrow(wide[1]).filter(|other| other.0 == cast)?;
        let [lows, highs] = [low, high].map(|narrow| self.split(narrow));
        let by_turns = lows.sources.iter().zip(highs.sources.iter());
        let split = Split {
            lane: lows.lane,
            sources: by_turns.flat_map(|(&low, &high)| [low, high]).collect(),
        };
        let register = |source: &Source| match *source {
            Source::Lane(register, _) => Some(register),
            _ => None,
        };
        let is_one_shuffle = |cut| {
            let sources: &[Source] = &split.sources[cut];
            let first = register(&sources[0]);
            sources.len() > 2 && first.is_some() && sources.iter().all(|it| register(it) == first)
        };
        if !cuts(split.len(), self.step(split.lane)).all(is_one_shuffle) {
            return None;
        }
        let mut has_no_sign = |narrow| self.facts.ranges.bounds(ir, narrow, true).0 >= 0;
        let are_signed = cast == Cast::ExtS || has_no_sign(low) && has_no_sign(high);
        Some(Pairs { split, are_signed })
    }

    /// Each pair as one lane.
    fn joined(&mut self, pairs: &Pairs, lane: Lane) -> Split {
        let step = self.step(pairs.split.lane);
        self.in_pieces(pairs.split.len(), step, |this, cut| {
            let piece = this.piece(&pairs.split, cut);
            this.regroup(piece, lane)
        })
    }
}
