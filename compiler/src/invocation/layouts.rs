//! What the JIT may assume about the arrays of a call, and the pipeline that declares as much.
//!
//! ```text
//! input image: u8[width, height, channels]      given 4000 x 3000 interleaved pixels, becomes
//! input image: u8[width stride 3 estimate 2048, height stride 3 * width estimate 2048, 3 stride 1]
//! ```

use smallvec::SmallVec;

use super::Arguments;
use crate::abi::KnownStride;
use crate::array::Layout;
use crate::pipeline::{
    BinaryOp, Buffer, BufferId, Builder, ExprId, ExprKind, Extent, Pipeline, Scalar, ScalarType,
    Stride,
};

/// With fewer elements than this in all its arrays, a call is over before compiling would pay.
const LEAST_ELEMENTS: usize = 1024;

/// How much of a layout is compiled in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Detail {
    /// Extents and strides up to these become constants.
    extent: usize,
    stride: usize,
    /// Whether the rough size of each other extent counts, and whether an array is dense.
    has_sizes: bool,
}

impl Detail {
    /// For the automatic scheduler.
    pub(crate) const FULL: Self = Self {
        extent: 16,
        stride: 16,
        has_sizes: true,
    };
    /// Enough to know interleaved pixels.
    pub(crate) const CHANNELS: Self = Self {
        extent: 4,
        stride: 4,
        has_sizes: false,
    };
    /// For a written schedule, which must be legal whatever the extents.
    pub(crate) const STRIDES: Self = Self {
        extent: 0,
        stride: 16,
        has_sizes: false,
    };
    /// Code for this takes any arrays.
    pub(crate) const NONE: Self = Self {
        extent: 0,
        stride: 0,
        has_sizes: false,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Any,
    Exactly(u8),
    /// Within a factor of two of 2 to this power.
    About(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// Or as declared, if it is declared.
    Any,
    Exactly(u8),
    /// The stride of this dimension, times its extent.
    After(u8),
}

/// What is assumed of each dimension of each buffer, in order. It is the key of a variant of the code.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Layouts(SmallVec<[(Size, Step); 16]>);

impl Layouts {
    /// What the pipeline itself says.
    pub(crate) fn declared(pipeline: &Pipeline) -> Self {
        let dimensions = pipeline
            .buffers
            .iter()
            .flat_map(|buffer| buffer.dimensions.iter().enumerate());
        let assumed = dimensions.map(|(position, dimension)| match dimension.stride {
            Stride::Default if position == 0 => (Size::Any, Step::Exactly(1)),
            _ => (Size::Any, Step::Any),
        });
        Self(assumed.collect())
    }

    /// The same, with no gaps after small constant extents, as in interleaved pixels. Gives the
    /// strides that this adds, unless there are none.
    pub(crate) fn packed(pipeline: &Pipeline) -> Option<(Self, Vec<KnownStride>)> {
        let mut layouts = Self::declared(pipeline);
        let mut rest = &mut layouts.0[..];
        let mut strides = Vec::new();
        for (array, buffer) in pipeline.buffers.iter().enumerate() {
            let assumed = rest.split_off_mut(..buffer.dimensions.len())?;
            let mut stride = 1;
            for (dimension, pair) in (1..).zip(buffer.dimensions.windows(2)) {
                let (Stride::Default, &Extent::Equals(extent), Stride::Default) =
                    (pair[0].stride, &pair[0].extent, pair[1].stride)
                else {
                    break;
                };
                let extent = pipeline.constant(extent).map_or(0, |it| it.as_integer());
                stride *= usize::try_from(extent).unwrap_or(0);
                if !(1..=Detail::STRIDES.stride).contains(&stride) {
                    break;
                }
                assumed[dimension].1 = Step::Exactly(stride as u8);
                strides.push(KnownStride {
                    array,
                    dimension,
                    stride,
                });
            }
        }
        (!strides.is_empty()).then_some((layouts, strides))
    }

    /// `arguments` has every array.
    pub(crate) fn of(pipeline: &Pipeline, arguments: &Arguments<'_>, detail: Detail) -> Self {
        let arrays = || {
            pipeline
                .buffer_ids()
                .map(|buffer| (&pipeline[buffer], arguments.layout(buffer)))
        };
        let elements = arrays().flat_map(|(_, layout)| {
            layout
                .extents()
                .iter()
                .copied()
                .reduce(usize::saturating_mul)
        });
        if elements.fold(0, usize::saturating_add) < LEAST_ELEMENTS {
            let fits = |(buffer, layout): (&Buffer, &Layout)| {
                buffer.dimensions.first().is_none_or(|first| {
                    !matches!(first.stride, Stride::Default) || layout.strides()[0] == 1
                })
            };
            if arrays().all(fits) {
                return Self::declared(pipeline);
            }
            return Self(
                arrays()
                    .flat_map(|(buffer, layout)| assumed(buffer, layout, Detail::NONE))
                    .collect(),
            );
        }
        Self(
            arrays()
                .flat_map(|(buffer, layout)| assumed(buffer, layout, detail))
                .collect(),
        )
    }

    /// The same strides, for any extents.
    pub(crate) fn without_extents(&self) -> Self {
        let loosened = |&(size, step)| match size {
            Size::Exactly(extent) => (Size::About(extent.ilog2() as u8), step),
            _ => (size, step),
        };
        Self(self.0.iter().map(loosened).collect())
    }

    pub(crate) fn fixes_extents(&self) -> bool {
        self.0
            .iter()
            .any(|(size, _)| matches!(size, Size::Exactly(_)))
    }

    /// A copy of `pipeline` that takes only arrays like these.
    pub(crate) fn specialize(&self, pipeline: &Pipeline) -> Pipeline {
        let mut copy = pipeline.clone();
        let mut rest = &self.0[..];
        let mut buffers = Vec::new();
        for buffer in &pipeline.buffers {
            buffers.extend(rest.split_off(..buffer.dimensions.len()));
        }
        // Operands come before their users, so one pass folds all that follows from an extent.
        for position in 0..copy.exprs.len() {
            let expr = &copy.exprs[position];
            let value = match expr.kind {
                ExprKind::Extent(buffer, dimension) => match buffers[buffer.index()][dimension].0 {
                    Size::Exactly(extent) => Some(Scalar::integer(ScalarType::I32, extent.into())),
                    _ => None,
                },
                ref kind => kind.fold(expr.ty, |operand| copy.constant(operand)),
            };
            if let Some(value) = value {
                copy.exprs[position].kind = ExprKind::Constant(value);
            }
        }
        for (buffer, assumed) in pipeline.buffer_ids().zip(buffers) {
            declare(&mut copy, buffer, assumed);
        }
        copy
    }
}

fn assumed<'a>(
    buffer: &'a Buffer,
    layout: &'a Layout,
    detail: Detail,
) -> impl Iterator<Item = (Size, Step)> + 'a {
    let (extents, strides) = (layout.extents(), layout.strides());
    buffer
        .dimensions
        .iter()
        .enumerate()
        .map(move |(position, dimension)| {
            let (extent, stride) = (extents[position], strides[position]);
            let size = match dimension.extent {
                Extent::Binds(_) if (1..=detail.extent).contains(&extent) => {
                    Size::Exactly(extent as u8)
                }
                Extent::Binds(_) if detail.has_sizes => {
                    Size::About(extent.max(1).ilog2() as u8 | 1)
                }
                _ => Size::Any,
            };
            let precedes = |other: &usize| {
                strides[*other] < stride
                    && strides[*other].saturating_mul(extents[*other]) == stride
            };
            let step = match dimension.stride {
                Stride::Equals(_) => Step::Any,
                _ if (1..=detail.stride).contains(&stride) => Step::Exactly(stride as u8),
                _ if detail.has_sizes => (0..extents.len())
                    .find(precedes)
                    .map_or(Step::Any, |other| Step::After(other as u8)),
                _ => Step::Any,
            };
            (size, step)
        })
}

fn declare(pipeline: &mut Pipeline, buffer: BufferId, assumed: &[(Size, Step)]) {
    let mut builder = Builder {
        span: pipeline[buffer].name.span,
        pipeline,
    };
    for (position, &(size, _)) in assumed.iter().enumerate() {
        let mut dimension = builder.pipeline[buffer].dimensions[position].clone();
        match size {
            Size::Any => {}
            Size::Exactly(extent) => {
                dimension.extent = Extent::Equals(builder.index(extent.into()))
            }
            Size::About(power) => dimension.estimate = Some(1 << power.min(30)),
        }
        builder.pipeline.buffers[buffer.index()].dimensions[position] = dimension;
    }
    for position in 0..assumed.len() {
        let stride =
            stride(&mut builder, buffer, assumed, position).map_or(Stride::Any, Stride::Equals);
        builder.pipeline.buffers[buffer.index()].dimensions[position].stride = stride;
    }
}

/// The stride of one dimension, if it is known.
fn stride(
    builder: &mut Builder<'_>,
    buffer: BufferId,
    assumed: &[(Size, Step)],
    position: usize,
) -> Option<ExprId> {
    match (
        builder.pipeline[buffer].dimensions[position].stride,
        assumed[position].1,
    ) {
        (Stride::Equals(declared), _) => Some(declared),
        (_, Step::Any) => None,
        (_, Step::Exactly(stride)) => Some(builder.index(stride.into())),
        (_, Step::After(inner)) => {
            let inner = usize::from(inner);
            let stride = stride(builder, buffer, assumed, inner)?;
            let extent = match builder.pipeline[buffer].dimensions[inner].extent {
                Extent::Equals(extent) => extent,
                Extent::Binds(_) => builder.add(ExprKind::Extent(buffer, inner), ScalarType::I32),
            };
            Some(builder.binary(BinaryOp::Multiply, stride, extent))
        }
    }
}
