//! Legalises the ops that treat each lane alone.

use smallvec::SmallVec;

use super::pieces::{mask_lane, piece_shape};
use super::{Legalizer, Operation, Source, Split};
use crate::ir::{Binary, Cast, IntTest, Lane, Node, Shape, Unary, Value};
use crate::passes::legalize::operations;

impl Legalizer<'_> {
    pub(super) fn lanewise(&mut self, node: Node, shape: Shape) -> Split {
        let operands = node.operands();
        let is_uniform = |&operand: &Value| {
            !self.rw.shape(operand).is_vector || self.split(operand).is_uniform()
        };
        if operands.iter().all(is_uniform) {
            let scalar = self.one_lane(node, shape.lane, 0);
            return self.of_scalars(&vec![scalar; shape.lanes as usize]);
        }
        self.in_registers(node, shape)
            .unwrap_or_else(|| self.lane_by_lane(node, shape))
    }

    pub(super) fn lane_by_lane(&mut self, node: Node, shape: Shape) -> Split {
        let scalars: Vec<_> = (0..shape.lanes as usize)
            .map(|lane| self.one_lane(node, shape.lane, lane))
            .collect();
        self.of_scalars(&scalars)
    }

    fn one_lane(&mut self, node: Node, result: Lane, lane: usize) -> Value {
        let node = node.map_operands(|operand| {
            if self.rw.shape(operand).is_vector {
                self.scalar(operand, lane)
            } else {
                operand
            }
        });
        self.emit(node, Shape::scalar(result))
    }

    /// Builds a lanewise op on pieces. No machine has the fixed-point ops for scalars.
    pub(super) fn emit(&mut self, node: Node, shape: Shape) -> Value {
        match !shape.is_vector && node.is_fixed_point() {
            true => operations::emit(&mut self.rw, &mut self.facts, self.machine, node, shape),
            false => self.rw.build(node, shape),
        }
    }

    fn in_registers(&mut self, node: Node, shape: Shape) -> Option<Split> {
        let operands = node.operands();
        let from = self.rw.shape(operands[0]).lane;
        let is_usable = |lane: Lane| lane == Lane::BOOL || self.step(lane) > 1;
        if self.machine.bytes == 0 || !is_usable(from) || !is_usable(shape.lane) {
            return None;
        }
        if let Node::Binary(operator, left, right) = node
            && let Some(split) = self.pairwise(operator, [left, right])
        {
            return Some(split);
        }
        let has = |operation| from != Lane::BOOL && self.has(operation, from);
        match node {
            Node::Select(condition, then, otherwise) => {
                Some(self.select(condition, then, otherwise))
            }
            Node::Binary(operator, left, right) => self.binary(
                operator,
                self.split(left),
                self.split(right),
                from == Lane::BOOL,
            ),
            Node::Cast(cast @ (Cast::ExtS | Cast::ExtU | Cast::Trunc | Cast::Bits), operand) => {
                self.resize_integers(cast, self.split(operand), from, shape.lane)
            }
            Node::Cast(cast, operand) if cast.saturates() && shape.lane != Lane::BOOL => {
                Some(self.saturate(cast, self.split(operand), shape.lane))
            }
            Node::CompareInts(..) | Node::CompareFloats(..) if from != Lane::BOOL => {
                let splits = self.splits_of(node);
                Some(self.map(&splits, Lane::BOOL, |pieces| node.with_operands(pieces)))
            }
            Node::Unary(operator, _) if !has(Operation::Unary(operator)) => None,
            Node::Cast(cast, _) if !has(Operation::Convert(cast, shape.lane)) => None,
            Node::Unary(..) | Node::Cast(..) | Node::Fma(..) => {
                let splits = self.splits_of(node);
                Some(self.map(&splits, shape.lane, |pieces| node.with_operands(pieces)))
            }
            _ => None,
        }
    }

    fn splits_of(&self, node: Node) -> SmallVec<[Split; 3]> {
        node.operands()
            .into_iter()
            .map(|operand| self.split(operand))
            .collect()
    }

    /// Applies an op to each piece of its operands. A result of `i1` becomes a mask of their width.
    pub(super) fn map(
        &mut self,
        operands: &[Split],
        result: Lane,
        node: impl Fn(&[Value]) -> Node<'static>,
    ) -> Split {
        let held = if result == Lane::BOOL {
            mask_lane(operands[0].lane)
        } else {
            result
        };
        let step = operands
            .iter()
            .map(|operand| self.step(operand.lane))
            .fold(self.step(held), usize::min);
        self.in_pieces(operands[0].len(), step, |this, cut| {
            let pieces: SmallVec<[Value; 3]> = operands
                .iter()
                .map(|operand| this.piece(operand, cut.clone()))
                .collect();
            let piece = this.emit(node(&pieces), piece_shape(result, cut.len()));
            this.rw.cast(Cast::ExtS, piece, held)
        })
    }

    pub(super) fn map_binary(&mut self, operator: Binary, left: Split, right: Split) -> Split {
        let lane = left.lane;
        self.map(&[left, right], lane, |pieces| {
            Node::Binary(operator, pieces[0], pieces[1])
        })
    }

    pub(super) fn with_constant(&mut self, operator: Binary, left: Split, bits: u64) -> Split {
        let right = Split::constant(Shape::vector(left.lane, left.len()), [bits]);
        self.map_binary(operator, left, right)
    }

    fn binary(
        &mut self,
        operator: Binary,
        left: Split,
        right: Split,
        on_masks: bool,
    ) -> Option<Split> {
        if on_masks {
            if !matches!(operator, Binary::And | Binary::Or | Binary::Xor) {
                return None;
            }
            let (left, right) = self.alike_masks(left, right);
            return Some(self.map_binary(operator, left, right));
        }
        let (lane, has) = (left.lane, self.machine.has);
        let is_uniform_shift = operator.is_shift() && right.is_uniform();
        let can = |operator, lane| {
            has(Operation::Binary(operator), lane)
                || is_uniform_shift && has(Operation::UniformShift(operator), lane)
        };
        if can(operator, lane) {
            return Some(self.map_binary(operator, left, right));
        }
        let is_high_half = matches!(operator, Binary::MulHighS | Binary::MulHighU);
        let wide_operator = if is_high_half { Binary::Mul } else { operator };
        let wide = Lane::Int(lane.bits() * 2);
        if lane.is_float()
            || wide.bits() > 64
            || operator == Binary::Carry
            || operator.is_fixed_point()
            || !can(wide_operator, wide)
        {
            return None;
        }
        let extension = if operator.is_signed() {
            Cast::ExtS
        } else {
            Cast::ExtU
        };
        let (left, right) = (
            self.resize(extension, left, wide),
            self.resize(extension, right, wide),
        );
        let mut result = self.map_binary(wide_operator, left, right);
        if is_high_half {
            result = self.with_constant(Binary::ShrU, result, lane.bits().into());
        }
        // Where the result fits, saturating is the cheaper way to narrow it.
        let narrowing = match operator {
            Binary::MulHighS | Binary::MulHighU | Binary::ShrU => Cast::NarrowU,
            Binary::ShrS => Cast::NarrowS,
            _ => Cast::Trunc,
        };
        Some(self.resize(narrowing, result, lane))
    }

    fn resize_integers(
        &mut self,
        cast: Cast,
        operand: Split,
        from: Lane,
        to: Lane,
    ) -> Option<Split> {
        Some(match (from, to) {
            (Lane::BOOL, Lane::BOOL) => operand,
            (Lane::BOOL, _) if cast == Cast::ExtU => {
                let mask = self.resize_mask(operand, to);
                self.map(&[mask], to, |pieces| Node::Unary(Unary::Abs, pieces[0]))
            }
            (Lane::BOOL, _) => self.resize_mask(operand, to),
            (_, Lane::BOOL) => {
                let ones = Split::constant(Shape::vector(from, operand.len()), [1]);
                let lowest = self.map_binary(Binary::And, operand, ones.clone());
                self.map(&[lowest, ones], to, |pieces| {
                    Node::CompareInts(IntTest::Eq, pieces[0], pieces[1])
                })
            }
            _ => self.resize(cast, operand, to),
        })
    }

    /// Brings two masks to one width: that of the one that is dearer to convert, or the narrower.
    fn alike_masks(&mut self, first: Split, second: Split) -> (Split, Split) {
        let is_computed = |mask: &Split| matches!(mask.sources[0], Source::Lane(..));
        let lane = std::cmp::min_by_key(&first, &second, |mask| {
            (!is_computed(mask), mask.lane.bits())
        })
        .lane;
        (
            self.resize_mask(first, lane),
            self.resize_mask(second, lane),
        )
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Split {
        let (then, otherwise) = self.alike_masks(self.split(then), self.split(otherwise));
        let is_scalar = !self.rw.shape(condition).is_vector;
        let mask = if is_scalar {
            self.of_scalars(&vec![condition; then.len()])
        } else {
            self.split(condition)
        };
        if let Some(lanes) = constant_lanes(&mask) {
            let picks = (0..).zip(lanes).map(|(own, bits)| {
                Some(if bits == 0 {
                    own + then.len() as u32
                } else {
                    own
                })
            });
            let picks: Vec<_> = picks.collect();
            return self.rearrange(then, otherwise, &picks);
        }
        let mask = self.resize_mask(mask, mask_lane(then.lane));
        self.in_pieces(then.len(), self.step(then.lane), |this, cut| {
            let [mask, then, otherwise] =
                [&mask, &then, &otherwise].map(|split| this.piece(split, cut.clone()));
            let condition = this.as_condition(mask);
            this.rw.select(condition, then, otherwise)
        })
    }
}

pub(super) fn constant_lanes(split: &Split) -> Option<Vec<u64>> {
    let bits = |source: &Source| match *source {
        Source::Constant(bits) => Some(bits),
        _ => None,
    };
    split.sources.iter().map(bits).collect()
}
