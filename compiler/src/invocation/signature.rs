//! What a pipeline takes and gives, as its callers see it.

use std::fmt;

use crate::pipeline::{Buffer, ExprId, ExprKind, Extent, Pipeline, Scalar, ScalarType, Stride};

/// A pipeline's arguments, each kind in the order of its declarations. It prints as
/// `blur(image: u8[width, height], amount: f32) -> (out: u8[width, height])`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The pipeline's name.
    pub name: String,
    /// The arrays that it reads.
    pub inputs: Vec<ArraySignature>,
    /// The values that it takes at run time.
    pub params: Vec<ParamSignature>,
    /// The arrays that it fills. A tuple has one for each element: `pair.0`, `pair.1`.
    pub outputs: Vec<ArraySignature>,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArraySignature {
    /// What a call knows it by.
    pub name: String,
    /// The type of its elements.
    pub element: ScalarType,
    /// One for each dimension, innermost first.
    pub extents: Vec<Size>,
    /// The distance between neighbours in each dimension, in elements.
    pub strides: Vec<Size>,
}

/// What a declaration says of an extent or a stride.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// Whatever the caller's array has.
    Any,
    /// This number.
    Constant(i64),
    /// The param or the extent of this name.
    Named(String),
    /// It follows from the inputs and params in some other way.
    Computed,
}

/// A `param`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParamSignature {
    /// What a call knows it by.
    pub name: String,
    /// The type that its value must have.
    pub ty: ScalarType,
    /// Its value if a call gives none.
    pub default: Option<Scalar>,
    /// Its least and greatest value, if it declares them.
    pub range: Option<(Scalar, Scalar)>,
}

/// The signature as text, for messages.
pub(crate) fn signature(pipeline: &Pipeline) -> String {
    Signature::of(pipeline).to_string()
}

impl Signature {
    pub(crate) fn of(pipeline: &Pipeline) -> Self {
        let arrays = |are_outputs| {
            let buffers = pipeline
                .buffers
                .iter()
                .filter(|buffer| buffer.is_output == are_outputs);
            buffers
                .map(|buffer| ArraySignature::of(pipeline, buffer))
                .collect()
        };
        let params = pipeline.params.iter().map(|param| ParamSignature {
            name: param.name.text.clone(),
            ty: param.ty,
            default: param.default,
            range: param.range,
        });
        Self {
            name: pipeline.name.text.clone(),
            inputs: arrays(false),
            params: params.collect(),
            outputs: arrays(true),
        }
    }
}

impl ArraySignature {
    pub(crate) fn of(pipeline: &Pipeline, buffer: &Buffer) -> Self {
        let dimensions = buffer.dimensions.iter();
        let strides =
            dimensions
                .clone()
                .enumerate()
                .map(|(position, dimension)| match dimension.stride {
                    Stride::Default if position == 0 => Size::Constant(1),
                    Stride::Default | Stride::Any => Size::Any,
                    Stride::Equals(stride) => Size::of_expr(pipeline, stride),
                });
        Self {
            name: buffer.name.text.clone(),
            element: buffer.element,
            strides: strides.collect(),
            extents: dimensions
                .map(|dimension| Size::of(pipeline, &dimension.extent))
                .collect(),
        }
    }
}

impl Size {
    fn of(pipeline: &Pipeline, extent: &Extent) -> Self {
        match extent {
            Extent::Binds(name) if name == "_" => Self::Any,
            Extent::Binds(name) => Self::Named(name.clone()),
            Extent::Equals(expr) => Self::of_expr(pipeline, *expr),
        }
    }

    fn of_expr(pipeline: &Pipeline, expr: ExprId) -> Self {
        match pipeline[expr].kind {
            ExprKind::Constant(value) => Self::Constant(value.as_integer() as i64),
            ExprKind::Param(param) => Self::Named(pipeline[param].name.text.clone()),
            ExprKind::Extent(buffer, dimension) => {
                match Self::of(pipeline, &pipeline[buffer].dimensions[dimension].extent) {
                    Self::Any => Self::Computed,
                    size => size,
                }
            }
            _ => Self::Computed,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any | Self::Computed => formatter.write_str("_"),
            Self::Constant(number) => number.fmt(formatter),
            Self::Named(name) => name.fmt(formatter),
        }
    }
}

impl fmt::Display for ArraySignature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimensions = self.extents.iter().zip(&self.strides).enumerate();
        let dimensions = dimensions.map(|(position, (extent, stride))| match (position, stride) {
            (0, Size::Constant(1)) | (1.., Size::Any) => extent.to_string(),
            (0, Size::Any) => format!("{extent} stride any"),
            _ => format!("{extent} stride {stride}"),
        });
        let dimensions = dimensions.collect::<Vec<_>>().join(", ");
        write!(formatter, "{}: {}[{dimensions}]", self.name, self.element)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params = self
            .params
            .iter()
            .map(|param| format!("{}: {}", param.name, param.ty));
        let taken: Vec<_> = self
            .inputs
            .iter()
            .map(ToString::to_string)
            .chain(params)
            .collect();
        let given: Vec<_> = self.outputs.iter().map(ToString::to_string).collect();
        write!(
            formatter,
            "{}({}) -> ({})",
            self.name,
            taken.join(", "),
            given.join(", ")
        )
    }
}
