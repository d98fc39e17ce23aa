//! Matches what a caller supplies with what a pipeline declares.

mod advice;
pub(crate) mod diagnostics;
mod entry;
mod interface;
mod layouts;
mod signature;

use sylvite_verifier::diag::{Diagnostic, Reported, Sink, Span};

use self::diagnostics::{
    ArrayLayout, ArrayType, GivenTwice, NoRoom, NoSuchArgument, NotSupplied, ParamType,
};
pub(crate) use self::entry::Entry;
pub(crate) use self::interface::{externs, interface};
pub(crate) use self::layouts::{Detail, Layouts};
pub(crate) use self::signature::signature;
pub use self::signature::{ArraySignature, ParamSignature, Signature, Size};
use crate::array::{Array, Layout, View, ViewMut, type_text};
use crate::pipeline::{BufferId, Name, ParamId, Pipeline, Scalar};
use crate::suggest::{choices, counted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
    Param,
}

impl Role {
    pub(crate) fn noun(self) -> &'static str {
        ["input", "output", "param"][self as usize]
    }

    /// The names in this role, each with its position among the buffers or the params.
    pub(crate) fn members(self, pipeline: &Pipeline) -> Vec<(usize, &Name)> {
        match self {
            Self::Param => pipeline
                .params
                .iter()
                .map(|param| &param.name)
                .enumerate()
                .collect(),
            _ => {
                let buffers = pipeline
                    .buffers
                    .iter()
                    .enumerate()
                    .filter(|(_, buffer)| buffer.is_output == (self == Self::Output));
                buffers
                    .map(|(position, buffer)| (position, &buffer.name))
                    .collect()
            }
        }
    }

    pub(crate) fn find(
        self,
        pipeline: &Pipeline,
        name: &Name,
        sink: &mut Sink,
    ) -> Result<usize, Reported> {
        let named = |role: Self| {
            role.members(pipeline)
                .into_iter()
                .find(|(_, member)| member.text == name.text)
        };
        if let Some((position, _)) = named(self) {
            return Ok(position);
        }
        let other = [Self::Input, Self::Output, Self::Param]
            .into_iter()
            .find_map(|role| Some((role, named(role)?.1.span)));
        let advice = match other {
            Some((role, _)) => format!("it is one of the {}s", role.noun()),
            None => choices(
                &name.text,
                &format!("{}s", self.noun()),
                self.members(pipeline)
                    .into_iter()
                    .map(|(_, member)| member.text.as_str()),
            ),
        };
        let (declared, signature) = (other.map(|(_, span)| span), signature(pipeline));
        Err(sink.report(NoSuchArgument {
            at: name.span,
            declared,
            pipeline: pipeline.name.text.clone(),
            role: self.noun(),
            name: name.text.clone(),
            advice,
            signature,
        }))
    }
}

enum Slot<'a> {
    Input(View<'a>),
    Output(ViewMut<'a>),
}

/// The arrays and values of one call. Each has the type and rank that the pipeline declares.
pub(crate) struct Arguments<'a> {
    arrays: Vec<Option<Slot<'a>>>,
    params: Vec<Option<Scalar>>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(pipeline: &Pipeline) -> Self {
        Self {
            arrays: pipeline.buffers.iter().map(|_| None).collect(),
            params: pipeline.params.iter().map(|param| param.default).collect(),
        }
    }

    pub(crate) fn set_param(
        &mut self,
        pipeline: &Pipeline,
        position: usize,
        value: Scalar,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        let param = &pipeline.params[position];
        if value.ty() != param.ty {
            let (name, expected, given) = (
                param.name.text.clone(),
                format!("a value of type `{}`", param.ty),
                format!("{value} of type `{}`", value.ty()),
            );
            return Err(sink.report(ParamType {
                at: param.name.span,
                declared: None,
                name,
                expected,
                given,
                signature: signature(pipeline),
            }));
        }
        self.params[position] = Some(value);
        Ok(())
    }

    /// `origin` says where the array came from, and `advice` what would make it fit.
    pub(crate) fn set_input(
        &mut self,
        pipeline: &Pipeline,
        position: usize,
        view: View<'a>,
        origin: Origin,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        self.check_array(pipeline, position, view.layout(), origin, sink)?;
        self.arrays[position] = Some(Slot::Input(view));
        Ok(())
    }

    pub(crate) fn set_output(
        &mut self,
        pipeline: &Pipeline,
        position: usize,
        view: ViewMut<'a>,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        self.check_array(pipeline, position, view.layout(), Origin::default(), sink)?;
        self.arrays[position] = Some(Slot::Output(view));
        Ok(())
    }

    fn check_array(
        &self,
        pipeline: &Pipeline,
        position: usize,
        layout: Result<&Layout, &str>,
        origin: Origin,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        let buffer = &pipeline.buffers[position];
        let (at, name) = (buffer.name.span, buffer.name.text.clone());
        let layout = layout.map_err(|problem| {
            sink.report(ArrayLayout {
                at,
                name: name.clone(),
                problem: problem.to_owned(),
            })
        })?;
        if self.arrays[position].is_some() {
            return Err(sink.report(GivenTwice {
                at,
                again: origin.span,
                name,
            }));
        }
        if layout.ty() == buffer.element && layout.extents().len() == buffer.dimensions.len() {
            return Ok(());
        }
        let describe = |ty, rank| format!("`{ty}` in {}", counted(rank, "dimension"));
        let mismatch = Diagnostic::from(ArrayType {
            at,
            supplied: origin.span,
            pipeline: pipeline.name.text.clone(),
            name,
            expected: describe(buffer.element, buffer.dimensions.len()),
            found: describe(layout.ty(), layout.extents().len()),
            given: type_text(layout.ty(), layout.extents()),
        });
        let help = advice::how_to_take(
            pipeline,
            BufferId(position as u32),
            layout.ty(),
            layout.extents(),
        );
        Err(sink.report(
            help.into_iter()
                .chain(origin.advice)
                .fold(mismatch, Diagnostic::with_help),
        ))
    }

    /// Reports each member of `role` that has no value. `how` says how to pass one.
    pub(crate) fn check_supplied(
        &self,
        pipeline: &Pipeline,
        role: Role,
        how: impl Fn(&str) -> String,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        let members = role.members(pipeline);
        let is_missing = |position: usize| {
            if role == Role::Param {
                self.params[position].is_none()
            } else {
                self.arrays[position].is_none()
            }
        };
        let missing: Vec<&Name> = members
            .iter()
            .filter(|(position, _)| is_missing(*position))
            .map(|(_, name)| *name)
            .collect();
        report_missing(pipeline, role, &missing, how, sink)
    }

    /// Zeroed arrays of the shape and layout that each output needs, once all else is supplied.
    pub(crate) fn allocate_outputs(
        &self,
        pipeline: &Pipeline,
        sink: &mut Sink,
    ) -> Result<Vec<(BufferId, Array)>, Reported> {
        let planned = self
            .entry(pipeline)
            .planned_outputs()
            .map_err(|failure| sink.report(*failure))?;
        let outputs = planned.into_iter().map(|(buffer, extents)| {
            let strides = self.declared_strides(pipeline, buffer, &extents, sink)?;
            let alignment = pipeline[buffer].aligned_to();
            let array = Array::strided(pipeline[buffer].element, &extents, &strides, alignment);
            Ok((
                buffer,
                array.map_err(|reason| no_room(pipeline, buffer, reason, sink))?,
            ))
        });
        outputs.collect()
    }

    /// The strides that meet a buffer's declaration.
    pub(crate) fn declared_strides(
        &self,
        pipeline: &Pipeline,
        buffer: BufferId,
        extents: &[usize],
        sink: &mut Sink,
    ) -> Result<Vec<usize>, Reported> {
        let strides = self.entry(pipeline).declared_strides(buffer, extents);
        strides.map_err(|failure| sink.report(*failure))
    }

    pub(crate) fn layout(&self, buffer: BufferId) -> &Layout {
        let layout = self.arrays[buffer.index()].as_ref().map(|slot| match slot {
            Slot::Input(view) => view.layout(),
            Slot::Output(view) => view.layout(),
        });
        layout
            .and_then(Result::ok)
            .expect("a pipeline runs only when it has every array")
    }

    pub(crate) fn extents(&self, buffer: BufferId) -> &[usize] {
        self.layout(buffer).extents()
    }

    pub(crate) fn output(&self, buffer: BufferId) -> Option<&ViewMut<'a>> {
        if let Some(Slot::Output(view)) = &self.arrays[buffer.index()] {
            Some(view)
        } else {
            None
        }
    }

    pub(crate) fn param(&self, param: ParamId) -> Scalar {
        self.params[param.index()].expect("a pipeline runs only when it has every param")
    }
}

/// Where an array came from, and what to do if it does not fit.
#[derive(Default)]
pub(crate) struct Origin {
    pub span: Span,
    pub advice: Option<String>,
}

pub(crate) fn report_missing(
    pipeline: &Pipeline,
    role: Role,
    missing: &[&Name],
    how: impl Fn(&str) -> String,
    sink: &mut Sink,
) -> Result<(), Reported> {
    let total = role.members(pipeline).len();
    for name in missing {
        let tally = format!(
            "{} of its {}",
            total - missing.len(),
            counted(total, role.noun())
        );
        let (how, signature) = (how(&name.text), signature(pipeline));
        sink.report(NotSupplied {
            at: name.span,
            pipeline: pipeline.name.text.clone(),
            role: role.noun(),
            name: name.text.clone(),
            tally,
            how,
            signature,
        });
    }
    if missing.is_empty() {
        Ok(())
    } else {
        Err(Reported)
    }
}

pub(crate) fn no_room(
    pipeline: &Pipeline,
    buffer: BufferId,
    reason: String,
    sink: &mut Sink,
) -> Reported {
    let name = &pipeline[buffer].name;
    sink.report(NoRoom {
        at: name.span,
        name: name.text.clone(),
        reason,
    })
}
