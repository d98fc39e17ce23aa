//! Instructions that stand for several integer ops.

use iced_x86::Code::*;
use regalloc2::VReg;

use super::select::Selector;
use super::tables::{by_width, size_of};
use super::vector::Amount;
use crate::backend::idioms::{Compound, Member, compound};
use crate::ir::{Binary, Cast, Ir, Lane, Node, Shape, Value};
use crate::passes::Range;

const WORD: Lane = Lane::Int(16);

/// Two vectors that are widened from lanes of one, as those lanes side by side.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Pairs {
    source: Value,
    picks: Vec<Option<u32>>,
    /// Whether the lanes may be read as signed. If not, they are unsigned.
    fit_signed: bool,
}

impl Pairs {
    fn of(ir: Ir, wide: [Value; 2]) -> Option<Self> {
        let narrow = |wide| match ir.def(wide) {
            Node::Cast(cast @ (Cast::ExtS | Cast::ExtU), picked)
                if let Node::Shuffle(source, second, picks) = ir.def(picked)
                    && source == second
                    && 2 * ir.shape(source).lane.bits() == ir.shape(wide).lane.bits() =>
            {
                Some(((cast, source), picks))
            }
            _ => None,
        };
        let (((cast, source), low), (origin, high)) = (narrow(wide[0])?, narrow(wide[1])?);
        (origin == (cast, source)).then(|| Self {
            source,
            picks: low
                .iter()
                .zip(high.iter())
                .flat_map(<[_; 2]>::from)
                .collect(),
            fit_signed: cast == Cast::ExtS || Range::of(ir, source).min >= 0,
        })
    }
}

impl Selector<'_> {
    pub(super) fn fixed_point(&mut self, node: &Node, shape: Shape) -> Option<VReg> {
        if let Some(member) = Member::of(self.ir, node, shape.lane) {
            return Some(self.member(member, shape));
        }
        let &Node::Binary(operator, left, right) = node else {
            return None;
        };
        if let Some((compound, operands)) = compound(self.ir, operator, left, right) {
            return Some(self.compound(compound, operands, shape));
        }
        match (operator, shape.lane) {
            (Binary::Add, Lane::Int(16 | 32)) if shape.is_vector => self
                .pair_sums(left, right, shape)
                .or_else(|| self.pair_products(left, right, shape)),
            (Binary::Mul, Lane::Int(32)) if shape.is_vector => {
                self.word_products(left, right, shape)
            }
            _ => None,
        }
    }

    fn compound(&mut self, compound: Compound, operands: [Value; 2], shape: Shape) -> VReg {
        let [bytes, words] = match compound {
            Compound::AddUnsigned => [VEX_Vpaddusb_xmm_xmm_xmmm128, VEX_Vpaddusw_xmm_xmm_xmmm128],
            Compound::SubtractUnsigned => {
                [VEX_Vpsubusb_xmm_xmm_xmmm128, VEX_Vpsubusw_xmm_xmm_xmmm128]
            }
            Compound::AddSigned => [VEX_Vpaddsb_xmm_xmm_xmmm128, VEX_Vpaddsw_xmm_xmm_xmmm128],
            Compound::SubtractSigned => [VEX_Vpsubsb_xmm_xmm_xmmm128, VEX_Vpsubsw_xmm_xmm_xmmm128],
            Compound::Average => [VEX_Vpavgb_xmm_xmm_xmmm128, VEX_Vpavgw_xmm_xmm_xmmm128],
            Compound::RoundedProduct => [INVALID, VEX_Vpmulhrsw_xmm_xmm_xmmm128],
        };
        let [left, right] = operands.map(|operand| self.get(operand));
        self.code.binary(
            by_width(shape.lane, [bytes, words, INVALID, INVALID]),
            size_of(shape),
            left,
            right,
        )
    }

    fn member(&mut self, member: Member, shape: Shape) -> VReg {
        let ([up, down], mut groups) =
            (member.shifts(self.ir, shape.lane), self.get(member.source));
        if member.position == 0 && !member.is_signed {
            return self.apply_constant(Binary::And, groups, shape.lane.mask() >> down, shape);
        }
        if up > 0 {
            groups = self.shift(Binary::Shl, groups, Amount::Constant(up), shape);
        }
        let extension = if member.is_signed {
            Binary::ShrS
        } else {
            Binary::ShrU
        };
        self.shift(extension, groups, Amount::Constant(down), shape)
    }

    fn pair_sums(&mut self, left: Value, right: Value, shape: Shape) -> Option<VReg> {
        let pairs = Pairs::of(self.ir, [left, right])?;
        if shape.lane != WORD && !pairs.fit_signed {
            return None;
        }
        let (is_signed, pairs) = (pairs.fit_signed, self.interleave(pairs));
        let ones = self.code.splat_constant(1, shape.lane.bytes() as usize / 2);
        if shape.lane != WORD {
            return Some(self.multiply_and_add(pairs, ones, shape));
        }
        let (unsigned, signed) = if is_signed {
            (ones, pairs)
        } else {
            (pairs, ones)
        };
        Some(self.code.binary(
            VEX_Vpmaddubsw_xmm_xmm_xmmm128,
            size_of(shape),
            unsigned,
            signed,
        ))
    }

    fn pair_products(&mut self, left: Value, right: Value, shape: Shape) -> Option<VReg> {
        let (low, high) = (
            self.ir.operands_of(left, Binary::Mul)?,
            self.ir.operands_of(right, Binary::Mul)?,
        );
        let words = |side: usize| {
            Pairs::of(self.ir, [low[side], high[side]])
                .filter(|pairs| shape.lane != WORD && pairs.fit_signed)
        };
        let [first, second] = [words(0)?, words(1)?].map(|pairs| self.interleave(pairs));
        Some(self.multiply_and_add(first, second, shape))
    }

    fn interleave(&mut self, pairs: Pairs) -> VReg {
        let key = (self.code.current(), pairs.clone());
        if let Some(&known) = self.interleaved.get(&key) {
            return known;
        }
        let shape = Shape::vector(self.ir.shape(pairs.source).lane, pairs.picks.len());
        let register = self.shuffle([pairs.source; 2], shape, pairs.picks.into_iter());
        self.interleaved.insert(key, register);
        register
    }

    /// Looks up each half of each byte, and then adds up the bytes of each lane.
    pub(super) fn count_ones(&mut self, input: VReg, shape: Shape) -> VReg {
        let (bytes, size) = (Shape::vector(Lane::Int(8), shape.bytes()), size_of(shape));
        let table = self.code.constant(&std::array::from_fn::<_, 16, _>(|bits| {
            bits.count_ones() as u8
        }));
        let halves = [
            self.apply_constant(Binary::And, input, 0xf, bytes),
            self.shift(Binary::ShrU, input, Amount::Constant(4), bytes),
        ];
        let [low, high] = halves.map(|half| {
            self.code
                .binary(VEX_Vpshufb_xmm_xmm_xmmm128, size, table, half)
        });
        let counts = self.apply(Binary::Add, low, high, bytes);
        // The code, and what it combines the counts with.
        let steps: &[(_, &[u8])] = match shape.lane.bytes() {
            1 => &[],
            2 => &[(VEX_Vpmaddubsw_xmm_xmm_xmmm128, &[1])],
            4 => &[
                (VEX_Vpmaddubsw_xmm_xmm_xmmm128, &[1]),
                (VEX_Vpmaddwd_xmm_xmm_xmmm128, &[1, 0]),
            ],
            _ => &[(VEX_Vpsadbw_xmm_xmm_xmmm128, &[0])],
        };
        steps.iter().fold(counts, |counts, &(code, pattern)| {
            let constant = self.code.constant(pattern);
            self.code.binary(code, size, counts, constant)
        })
    }

    /// Many processors multiply words twice as fast. One factor's upper words must be zero.
    fn word_products(&mut self, left: Value, right: Value, shape: Shape) -> Option<VReg> {
        let ranges = [left, right].map(|factor| Range::of(self.ir, factor));
        if !ranges
            .iter()
            .all(|range| range.is_within(Range::signed(WORD)))
        {
            return None;
        }
        let right = match self.ir.constant(right) {
            Some(bits) => self.code.splat_constant(bits & WORD.mask(), 4),
            None if ranges.iter().any(|range| range.min >= 0) => self.get(right),
            None => return None,
        };
        let left = self.get(left);
        Some(self.multiply_and_add(left, right, shape))
    }

    fn multiply_and_add(&mut self, left: VReg, right: VReg, shape: Shape) -> VReg {
        self.code
            .commutative(VEX_Vpmaddwd_xmm_xmm_xmmm128, size_of(shape), left, right)
    }
}
