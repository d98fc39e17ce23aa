//! Puts producers before consumers, and drops the expressions that nothing uses.

use super::func::zeros::fill_undefined;
use super::schedule::{self, Written};
use super::{Checker, Outcome};
use crate::pipeline::{
    Body, ExprId, ExprKind, Extent, ExternArgument, ExternId, FuncId, Pipeline, Source, Stride,
};

impl Checker<'_> {
    pub(super) fn finish(mut self, mut schedules: Vec<Written>) -> Outcome {
        let is_sound = !self.log.has_errors()
            && !self.damage.has_broken_text
            && !self.damage.has_failed_import;
        let has_all_names = !self.damage.has_lost_names
            && !self.budget.is_exhausted()
            && !self.damage.has_failed_import;
        let funcs = self.pipeline.funcs.iter().zip(&self.facts.funcs);
        let incomplete = funcs
            .filter(|(_, facts)| facts.missing > 0)
            .map(|(func, _)| func.name.text.clone())
            .collect();
        if is_sound || has_all_names {
            drop_unused(&mut self.pipeline, &mut schedules);
            sort_funcs(&mut self.pipeline, |func| {
                self.facts.funcs[func.index()].completed
            });
        }
        if is_sound {
            fill_undefined(&mut self.pipeline);
        }
        let parse = |written| schedule::parse(&self.pipeline, written);
        self.pipeline.schedules = schedules.into_iter().map(parse).collect();
        Outcome {
            pipeline: self.pipeline,
            is_sound,
            has_all_names,
            incomplete,
            unknown: self.damage.unknown,
            constants: self.defines.settable,
        }
    }
}

/// Visits every expression that something other than an expression refers to.
fn for_each_root(
    pipeline: &mut Pipeline,
    schedules: &mut [Written],
    visit: &mut impl FnMut(&mut ExprId),
) {
    for dimension in pipeline
        .buffers
        .iter_mut()
        .flat_map(|buffer| &mut buffer.dimensions)
    {
        if let Extent::Equals(extent) = &mut dimension.extent {
            visit(extent);
        }
        if let Stride::Equals(stride) = &mut dimension.stride {
            visit(stride);
        }
    }
    let axes = pipeline
        .domains
        .iter_mut()
        .flat_map(|domain| &mut domain.axes);
    axes.flat_map(|axis| [&mut axis.start, &mut axis.end])
        .for_each(&mut *visit);
    pipeline
        .preconditions
        .iter_mut()
        .for_each(|precondition| visit(&mut precondition.condition));
    pipeline
        .funcs
        .iter_mut()
        .for_each(|func| func.body.for_each_expr_mut(&mut *visit));
    for schedule in schedules {
        schedule.for_each_expr_mut(&mut *visit);
    }
}

fn drop_unused(pipeline: &mut Pipeline, schedules: &mut [Written]) {
    let mut is_used = vec![false; pipeline.exprs.len()];
    for_each_root(pipeline, schedules, &mut |root| {
        is_used[root.index()] = true
    });
    for (index, expr) in pipeline.exprs.iter_mut().enumerate().rev() {
        if is_used[index] {
            expr.kind
                .for_each_operand_mut(|operand| is_used[operand.index()] = true);
        }
    }
    let declared = std::mem::take(&mut pipeline.externs);
    let (mut new_ids, mut new_externs) = (Vec::new(), vec![None; declared.len()]);
    for (mut expr, is_used) in std::mem::take(&mut pipeline.exprs).into_iter().zip(is_used) {
        new_ids.push(ExprId(pipeline.exprs.len() as u32));
        if !is_used {
            continue;
        }
        expr.kind
            .for_each_operand_mut(|operand| *operand = new_ids[operand.index()]);
        if let ExprKind::ExternCall(function, _) = &mut expr.kind {
            *function = *new_externs[function.index()].get_or_insert_with(|| {
                pipeline.externs.push(declared[function.index()].clone());
                ExternId(pipeline.externs.len() as u32 - 1)
            });
        }
        pipeline.exprs.push(expr);
    }
    for_each_root(pipeline, schedules, &mut |root| {
        *root = new_ids[root.index()]
    });
}

/// An update may read a func that was declared after its own. Since a func is complete before it
/// is read, the order of the last definitions has producers first.
fn sort_funcs(pipeline: &mut Pipeline, completed: impl Fn(FuncId) -> usize) {
    let mut funcs: Vec<_> = pipeline
        .func_ids()
        .zip(std::mem::take(&mut pipeline.funcs))
        .collect();
    funcs.sort_by_key(|(id, _)| completed(*id));
    let mut new_ids = vec![FuncId(0); funcs.len()];
    for (position, (id, _)) in funcs.iter().enumerate() {
        new_ids[id.index()] = FuncId(position as u32);
    }
    pipeline.funcs = funcs.into_iter().map(|(_, func)| func).collect();
    let renumber = |source: &mut Source| {
        if let Source::Func(func) = source {
            *func = new_ids[func.index()];
        }
    };
    for expr in &mut pipeline.exprs {
        if let ExprKind::Read { source, .. } = &mut expr.kind {
            renumber(source);
        }
    }
    for func in &mut pipeline.funcs {
        let Body::Extern(stage) = &mut func.body else {
            continue;
        };
        for argument in &mut stage.arguments {
            if let ExternArgument::Array { source, .. } = argument {
                renumber(source);
            }
        }
    }
}
