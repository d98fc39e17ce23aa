//! `precompute`, and what it shares with `reduction` and `separate`: each makes a func of a part of
//! a definition, which then reads that func.
//!
//! ```text
//! out(x, y) = sum(a(r, x) * a(r, y))            packed(x, r) = a(r, x)
//! let packed = out.precompute(x, r)      =>     out(x, y) = sum(packed(x, r) * a(r, y))
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use super::distinct;
use crate::pipeline::directive::Step;
use crate::pipeline::{
    Body, Builder, Definition, ExprId, ExprKind, Func, FuncId, MAX_RANK, Name, ScalarType, Source,
    StageId,
};
use crate::schedule::analysis::parts::{Index, InlineReduction, Parts};
use crate::schedule::diagnostics::{CannotExtract, NothingToExtract};
use crate::schedule::state::{Outcome, Scheduler, Subject, refuse};
use crate::suggest::listed;

/// A func that is being made of a part of a stage.
pub(super) struct Extract {
    pub id: FuncId,
    stage: StageId,
    name: Name,
    variables: Vec<Name>,
    /// The variable that stands for each index. Copies of one domain have axes of one name.
    positions: Vec<(Index, usize)>,
}

impl Extract {
    /// Rewrites expressions of the stage as expressions of the new func.
    pub(super) fn translate<'r>(
        &self,
        builder: &mut Builder<'_>,
        roots: impl IntoIterator<Item = &'r mut ExprId>,
    ) {
        builder.pipeline.rewrite(roots, |kind| {
            let index = Index::of(kind)?;
            let (_, position) = self.positions.iter().find(|(own, _)| *own == index)?;
            Some(ExprKind::Variable(*position))
        });
    }

    /// The coordinates at which a part that uses `indices` reads the new func.
    pub(super) fn coordinates(&self, builder: &mut Builder<'_>, indices: &[Index]) -> Vec<ExprId> {
        let mut used = self.positions.clone();
        used.retain(|(index, _)| indices.contains(index));
        used.sort_by_key(|(_, position)| *position);
        let coordinate = |(index, _): (Index, _)| builder.add(index.kind(), ScalarType::I32);
        used.into_iter().map(coordinate).collect()
    }

    /// A first definition, whose values are already the new func's.
    pub(super) fn definition(&self, builder: &mut Builder<'_>, values: Vec<ExprId>) -> Definition {
        Definition {
            coordinates: builder.variables(self.variables.len()),
            values,
            scattered: Vec::new(),
            domain: None,
            predicate: None,
            span: builder.span,
        }
    }
}

impl Scheduler<'_> {
    pub(super) fn precompute(
        &mut self,
        subject: &Subject,
        names: &[Name],
        step: &Step,
    ) -> Outcome<Subject> {
        let (stage, _) = self.stage_of(subject, step)?;
        distinct(names, &[], step)?;
        let parts = Parts::new(&self.pipeline, stage);
        let texts: Vec<&str> = names.iter().map(|name| name.text.as_str()).collect();
        let found = parts.largest_using(&texts);
        let Some(&first) = found.first() else {
            let mut all: Vec<&str> = (parts.all_indices().into_iter())
                .map(|index| parts.name(index).text.as_str())
                .collect();
            all.sort_unstable();
            all.dedup();
            let wanted = format!("part that uses just {}", listed(&texts));
            let advice = format!("its variables and axes: {}", listed(all));
            return self.nothing_to_extract(stage, step, wanted, advice);
        };
        let position = |index: Index| {
            let name = &parts.name(index).text;
            Some((index, texts.iter().position(|text| text == name)?))
        };
        let positions = parts.all_indices().into_iter().filter_map(position);
        let extract = self.extract_over(stage, names.to_vec(), positions.collect(), step)?;
        let used: Vec<Vec<Index>> = (found.iter())
            .map(|&part| parts.indices(part).to_vec())
            .collect();

        let mut builder = self.builder(self.pipeline[first].span);
        let mut translated = found.clone();
        extract.translate(&mut builder, &mut translated);
        let all = builder.pipeline.reachable(translated.iter().copied());
        let representatives = builder.pipeline.representatives(&all);
        let mut values = Vec::new();
        let mut replacements = FxHashMap::default();
        for ((part, value), indices) in found.into_iter().zip(translated).zip(used) {
            let value = representatives[&value];
            let element = values.iter().position(|&known| known == value);
            let read = ExprKind::Read {
                source: Source::Func(extract.id),
                element: element.unwrap_or(values.len()),
                coordinates: extract.coordinates(&mut builder, &indices),
            };
            replacements.insert(part, builder.add(read, builder.pipeline[part].ty));
            values.extend(element.is_none().then_some(value));
        }
        let definition = extract.definition(&mut builder, values);
        Ok(self.finish_extract(extract, vec![definition], &replacements))
    }

    pub(super) fn builder(&mut self, span: Span) -> Builder<'_> {
        Builder {
            pipeline: &mut self.pipeline,
            span,
        }
    }

    /// Starts a func over the indices that `part` uses.
    pub(super) fn extract(&self, stage: StageId, part: ExprId, step: &Step) -> Outcome<Extract> {
        let parts = Parts::new(&self.pipeline, stage);
        if parts.reads_own_func(part) {
            let reason = "it reads the func that is being updated";
            return self.cannot_extract(part, step, reason, "leave it inline");
        }
        if parts.is_strict(part) {
            let reason = "it is within `strict_float`";
            return self.cannot_extract(part, step, reason, "write it as a func with an update");
        }
        let indices = parts.indices(part);
        let variables = indices.iter().map(|&index| parts.name(index).clone());
        let own_axes = InlineReduction::of(&self.pipeline, part)
            .map_or(&[][..], |reduction| &self.pipeline[reduction.domain].axes);
        let mut loops = (indices.iter().map(|&index| parts.name(index)))
            .chain(own_axes.iter().map(|axis| &axis.name));
        let mut seen = FxHashSet::default();
        if !loops.all(|name| seen.insert(&name.text)) {
            let reason = "two of its loops would have one name";
            return self.cannot_extract(part, step, reason, "give each reduction its own domain");
        }
        let positions = indices.iter().copied().zip(0..).collect();
        self.extract_over(stage, variables.collect(), positions, step)
    }

    fn extract_over(
        &self,
        stage: StageId,
        variables: Vec<Name>,
        positions: Vec<(Index, usize)>,
        step: &Step,
    ) -> Outcome<Extract> {
        if variables.len() > MAX_RANK {
            return refuse(CannotExtract {
                directive: step.name(),
                reason: "the func would have too many dimensions",
                advice: "leave it inline",
                at: step.span,
                part: self.pipeline.stage_span(stage),
            });
        }
        let text = format!("{}.{}()", self.stage_name(stage), step.name());
        Ok(Extract {
            id: self.next_func(),
            stage,
            name: Name {
                text,
                span: step.span,
            },
            variables,
            positions,
        })
    }

    /// Adds the func, and replaces expressions of the stage.
    pub(super) fn finish_extract(
        &mut self,
        extract: Extract,
        definitions: Vec<Definition>,
        replacements: &FxHashMap<ExprId, ExprId>,
    ) -> Subject {
        let values = definitions[0].values.iter();
        let func = self.add_func(Func {
            name: extract.name,
            variables: extract.variables,
            types: values.map(|&value| self.pipeline[value].ty).collect(),
            outputs: Vec::new(),
            body: Body::Definitions(definitions),
        });
        self.pipeline.replace(extract.stage, replacements);
        self.record_reads(extract.stage.func);
        Subject::Func(func)
    }

    pub(super) fn nothing_to_extract<T>(
        &self,
        stage: StageId,
        step: &Step,
        wanted: String,
        advice: String,
    ) -> Outcome<T> {
        refuse(NothingToExtract {
            stage: self.stage_name(stage),
            wanted,
            advice,
            at: step.span,
            definition: self.pipeline.stage_span(stage),
        })
    }

    pub(super) fn cannot_extract<T>(
        &self,
        part: ExprId,
        step: &Step,
        reason: &'static str,
        advice: &'static str,
    ) -> Outcome<T> {
        refuse(CannotExtract {
            directive: step.name(),
            reason,
            advice,
            at: step.span,
            part: self.pipeline[part].span,
        })
    }
}
