//! Memrefs as an address with sizes and strides, and the ops that only rearrange those.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use smallvec::SmallVec;
use sylvite_verifier::dialects::memref;
use sylvite_verifier::ir::{AffineExpr, Attr, DYNAMIC};

use super::function::{Parts, Translated, Translator};
use super::memory::FLAGS;
use super::symbols::scalar_type;
use crate::ir::{Lane, Layout, Op, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Known(i64),
    Computed(clif::Value),
}

type Numbers = SmallVec<[Number; 4]>;

#[derive(Clone)]
pub(super) struct Descriptor {
    /// The address of the first element, so it includes the offset.
    pub data: clif::Value,
    pub element: Lane,
    pub offset: Number,
    pub sizes: Numbers,
    pub strides: Numbers,
}

impl Descriptor {
    pub(super) fn from_parts(
        layout: &Layout,
        parts: &mut impl Iterator<Item = clif::Value>,
    ) -> Self {
        let mut next = || parts.next().expect("there is a part for each open number");
        let data = next();
        let mut number =
            |known: &Option<i64>| known.map_or_else(|| Number::Computed(next()), Number::Known);
        let (offset, sizes) = (
            number(&layout.offset),
            layout.sizes.iter().map(&mut number).collect(),
        );
        Self {
            data,
            element: layout.element,
            offset,
            sizes,
            strides: layout.strides.iter().map(number).collect(),
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn number(&mut self, index: Value) -> Number {
        self.ir.constant(index).map_or_else(
            || Number::Computed(self.get(index)),
            |bits| Number::Known(bits as i64),
        )
    }

    pub(super) fn materialize(&mut self, number: Number) -> clif::Value {
        match number {
            Number::Known(value) => self.word(value),
            Number::Computed(value) => value,
        }
    }

    pub(super) fn add(&mut self, left: Number, right: Number) -> Number {
        match (left, right) {
            (Number::Known(left), Number::Known(right)) => Number::Known(left.wrapping_add(right)),
            (Number::Known(0), other) | (other, Number::Known(0)) => other,
            _ => {
                let (left, right) = (self.materialize(left), self.materialize(right));
                Number::Computed(self.cursor.ins().iadd(left, right))
            }
        }
    }

    fn multiply(&mut self, left: Number, right: Number) -> Number {
        match (left, right) {
            (Number::Known(left), Number::Known(right)) => Number::Known(left.wrapping_mul(right)),
            (Number::Known(0), _) | (_, Number::Known(0)) => Number::Known(0),
            (Number::Known(1), other) | (other, Number::Known(1)) => other,
            // Only a shift folds into an address.
            (Number::Computed(value), Number::Known(factor)) if factor.count_ones() == 1 => {
                Number::Computed(
                    self.cursor
                        .ins()
                        .ishl_imm_u(value, i64::from(factor.trailing_zeros())),
                )
            }
            _ => {
                let (left, right) = (self.materialize(left), self.materialize(right));
                Number::Computed(self.cursor.ins().imul(left, right))
            }
        }
    }

    pub(super) fn advance(
        &mut self,
        address: clif::Value,
        elements: Number,
        element: Lane,
    ) -> clif::Value {
        let bytes = self.multiply(elements, Number::Known(element.bytes().into()));
        let sum = self.add(Number::Computed(address), bytes);
        self.materialize(sum)
    }

    fn distance(&mut self, memref: &Descriptor, indices: &[Number]) -> Number {
        indices
            .iter()
            .zip(&memref.strides)
            .fold(Number::Known(0), |sum, (&index, &stride)| {
                let term = self.multiply(index, stride);
                self.add(sum, term)
            })
    }

    pub(super) fn element_address(
        &mut self,
        memref: &Descriptor,
        indices: &[Number],
    ) -> clif::Value {
        let distance = self.distance(memref, indices);
        self.advance(memref.data, distance, memref.element)
    }

    pub(super) fn allocation_start(&mut self, memref: Value) -> clif::Value {
        let Descriptor {
            data,
            element,
            offset,
            ..
        } = self.memrefs[&memref];
        let back = self.multiply(offset, Number::Known(-1));
        self.advance(data, back, element)
    }

    pub(super) fn flatten_memref(&mut self, memref: Value) -> Parts {
        let (own, layout) = (
            self.memrefs[&memref].clone(),
            self.ir.layout(memref).expect("a descriptor has a layout"),
        );
        let numbers = [own.offset].into_iter().chain(own.sizes).chain(own.strides);
        let open = numbers
            .zip(
                [layout.offset]
                    .into_iter()
                    .chain(layout.sizes)
                    .chain(layout.strides),
            )
            .filter(|(_, known)| known.is_none());
        [own.data]
            .into_iter()
            .chain(open.map(|(number, _)| self.materialize(number)))
            .collect()
    }

    /// The strides of these sizes with nothing between the elements, and the number of elements.
    fn row_major(&mut self, sizes: &[Number], innermost: Number) -> (Numbers, Number) {
        let (mut strides, mut next) = (Numbers::new(), innermost);
        for &size in sizes.iter().rev() {
            strides.insert(0, next);
            next = self.multiply(next, size);
        }
        (strides, next)
    }

    /// A new memref with no address yet, and its size in bytes. `given` are its open sizes, and
    /// then the open numbers of its layout.
    pub(super) fn dense(
        &mut self,
        layout: &Layout,
        given: &[Value],
    ) -> Translated<(Descriptor, Number)> {
        let mut given = given
            .iter()
            .map(|&value| self.number(value))
            .collect::<Vec<_>>()
            .into_iter();
        let mut fill = |known: &Option<i64>| known.map(Number::Known).or_else(|| given.next());
        let sizes: Numbers = layout
            .sizes
            .iter()
            .map(&mut fill)
            .collect::<Option<_>>()
            .ok_or_else(|| self.unsupported())?;
        let (offset, (mut strides, _)) = (
            fill(&layout.offset).unwrap_or(Number::Known(0)),
            self.row_major(&sizes, Number::Known(1)),
        );
        strides
            .iter_mut()
            .zip(&layout.strides)
            .for_each(|(stride, known)| *stride = fill(known).unwrap_or(*stride));
        let memref = Descriptor {
            data: self.word(0),
            element: layout.element,
            offset,
            sizes,
            strides,
        };
        let last: Numbers = memref
            .sizes
            .iter()
            .map(|&size| self.add(size, Number::Known(-1)))
            .collect();
        let distance = self.distance(&memref, &last);
        let elements = [offset, Number::Known(1)]
            .into_iter()
            .fold(distance, |sum, term| self.add(sum, term));
        let bytes = self.multiply(elements, Number::Known(layout.element.bytes().into()));
        Ok((memref, bytes))
    }

    /// A list of numbers of which `given` supplies those that an attribute leaves open.
    fn mixed(&mut self, op: Op, attribute: &str, given: &mut &[Value]) -> Numbers {
        let known = self.ir.integers(op, attribute).iter();
        known
            .map(|&known| {
                given
                    .split_off(..usize::from(known == DYNAMIC))
                    .and_then(<[_]>::first)
                    .map_or(Number::Known(known), |&open| self.number(open))
            })
            .collect()
    }

    pub(super) fn view_op(&mut self, op: Op) -> Translated {
        let split = self
            .ir
            .operands(op)
            .split_first()
            .and_then(|(source, rest)| Some((*source, self.memrefs.get(source)?.clone(), rest)));
        let (source, memref, rest) = split.ok_or_else(|| self.unsupported())?;
        let results: Parts = match self.ir.code(op) {
            memref::Rank::CODE => [self.word(memref.sizes.len() as i64)][..].into(),
            memref::Dim::CODE => [self.size_of(&memref, rest[0])][..].into(),
            memref::ExtractAlignedPointerAsIndex::CODE => {
                [self.allocation_start(source)][..].into()
            }
            memref::ExtractStridedMetadata::CODE => {
                let numbers = [memref.offset]
                    .into_iter()
                    .chain(memref.sizes)
                    .chain(memref.strides);
                [self.allocation_start(source)]
                    .into_iter()
                    .chain(numbers.map(|number| self.materialize(number)))
                    .collect()
            }
            _ => {
                let view = self
                    .view(op, source, memref, rest)
                    .ok_or_else(|| self.unsupported())?;
                self.memrefs.insert(self.ir.result(op), view);
                return Ok(());
            }
        };
        self.bind(self.ir.results(op), &results);
        Ok(())
    }

    fn size_of(&mut self, memref: &Descriptor, dimension: Value) -> clif::Value {
        let (dimension, none) = (self.get(dimension), self.word(0));
        (0..)
            .zip(&memref.sizes)
            .fold(none, |others, (own, &size): (i64, _)| {
                let (is_own, size) = (
                    self.cursor.ins().icmp_imm_s(IntCC::Equal, dimension, own),
                    self.materialize(size),
                );
                self.cursor.ins().select(is_own, size, others)
            })
    }

    fn view(
        &mut self,
        op: Op,
        source: Value,
        old: Descriptor,
        mut rest: &[Value],
    ) -> Option<Descriptor> {
        let layout = self.ir.layout(*self.ir.results(op).first()?)?;
        let mut new = old.clone();
        match self.ir.code(op) {
            memref::Cast::CODE | memref::MemorySpaceCast::CODE => {}
            memref::ReinterpretCast::CODE => {
                let [offset, sizes, strides] = ["static_offsets", "static_sizes", "static_strides"]
                    .map(|name| self.mixed(op, name, &mut rest));
                let start = self.allocation_start(source);
                new = Descriptor {
                    data: self.advance(start, *offset.first()?, old.element),
                    offset: offset[0],
                    sizes,
                    strides,
                    ..old
                };
            }
            memref::SubView::CODE => new = self.subview(op, &old, rest, &layout),
            memref::Transpose::CODE => {
                let order = self
                    .ir
                    .attribute(op, "permutation")?
                    .as_affine_map()?
                    .results
                    .iter();
                let order = order
                    .map(|result| {
                        if let AffineExpr::Dimension(at) = *result {
                            Some(at)
                        } else {
                            None
                        }
                    })
                    .collect::<Option<Vec<_>>>()?;
                (new.sizes, new.strides) = order
                    .into_iter()
                    .map(|at| (old.sizes[at], old.strides[at]))
                    .unzip();
            }
            memref::View::CODE => {
                let shift = self.number(rest[0]);
                new = Descriptor {
                    data: self.advance(old.data, shift, old.element),
                    ..self.dense(&layout, &rest[1..]).ok()?.0
                };
            }
            memref::Reshape::CODE => {
                let shape = self.memrefs[&rest[0]].clone();
                new.sizes = (0..layout.sizes.len() as i64)
                    .map(|at| self.stored_size(&shape, at))
                    .collect();
                new.strides = self.row_major(&new.sizes, Number::Known(1)).0;
            }
            memref::ExpandShape::CODE => {
                (new.sizes, new.strides) = (
                    self.mixed(op, "static_output_shape", &mut rest),
                    Numbers::new(),
                );
                for (group, &stride) in groups(self.ir.attribute(op, "reassociation")?)?
                    .into_iter()
                    .zip(&old.strides)
                {
                    let strides = self.row_major(&new.sizes[group], stride).0;
                    new.strides.extend(strides);
                }
                new.strides.resize(new.sizes.len(), Number::Known(1));
            }
            memref::CollapseShape::CODE => {
                let groups = groups(self.ir.attribute(op, "reassociation")?)?.into_iter();
                (new.sizes, new.strides) = groups
                    .map(|group| self.collapse(&old.sizes[group.clone()], &old.strides[group]))
                    .unzip();
            }
            _ => return None,
        }
        // What the type states is a promise, and constants make better code.
        let numbers = [&mut new.offset]
            .into_iter()
            .chain(&mut new.sizes)
            .chain(&mut new.strides);
        for (number, known) in numbers.zip(
            [layout.offset]
                .into_iter()
                .chain(layout.sizes)
                .chain(layout.strides),
        ) {
            *number = known.map_or(*number, Number::Known);
        }
        Some(new)
    }

    fn stored_size(&mut self, shape: &Descriptor, at: i64) -> Number {
        let address = self.element_address(shape, &[Number::Known(at)]);
        let size = self
            .cursor
            .ins()
            .load(scalar_type(shape.element), FLAGS, address, 0);
        Number::Computed(self.resize(size, types::I64, true))
    }

    /// The stride of a dimension of size 1 says nothing.
    fn collapse(&mut self, sizes: &[Number], strides: &[Number]) -> (Number, Number) {
        let innermost = sizes
            .iter()
            .rposition(|&size| size != Number::Known(1))
            .unwrap_or(0);
        (
            self.row_major(sizes, Number::Known(1)).1,
            strides[innermost],
        )
    }

    fn subview(
        &mut self,
        op: Op,
        old: &Descriptor,
        mut rest: &[Value],
        layout: &Layout,
    ) -> Descriptor {
        let [offsets, mut sizes, steps] = ["static_offsets", "static_sizes", "static_strides"]
            .map(|name| self.mixed(op, name, &mut rest));
        let distance = self.distance(old, &offsets);
        let mut strides: Numbers = steps
            .iter()
            .zip(&old.strides)
            .map(|(&step, &stride)| self.multiply(step, stride))
            .collect();
        // A dimension of size 1 goes unless the result has one there too. It matters little which.
        let mut written = self.ir.integers(op, "static_sizes").to_vec();
        while sizes.len() > layout.sizes.len() {
            let is_kept = |at: usize| written[at] != 1 || layout.sizes.get(at) == Some(&Some(1));
            let at = (0..sizes.len())
                .find(|&at| !is_kept(at))
                .unwrap_or(sizes.len() - 1);
            _ = (written.remove(at), sizes.remove(at), strides.remove(at));
        }
        Descriptor {
            data: self.advance(old.data, distance, old.element),
            element: old.element,
            offset: self.add(old.offset, distance),
            sizes,
            strides,
        }
    }
}

/// The dimensions that each entry of a `reassociation` lists.
fn groups(reassociation: &Attr) -> Option<Vec<std::ops::Range<usize>>> {
    let range = |group: &Attr| {
        let members = group.as_array()?;
        Some(members.first()?.as_integer()? as usize..members.last()?.as_integer()? as usize + 1)
    };
    reassociation.as_array()?.iter().map(range).collect()
}
