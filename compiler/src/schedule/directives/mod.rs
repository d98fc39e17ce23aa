//! Runs a schedule's statements.

mod arguments;
mod factoring;
mod gpu;
mod loops;
mod reshape;
mod rfactor;
mod stages;
mod storage;
mod table;
mod wrappers;

use arguments::Arguments;
use loops::Editor;
use sylvite_verifier::diag::{Span, closest};
use table::Action;

use super::StageId;
use super::diagnostics::{
    BindingTaken, DirectiveOverridden, DirectiveUnknown, DirectiveUnsupported, Hint,
    InputScheduled, NotAStageDirective, SubjectUnknown,
};
use super::state::{Outcome, Refusal, Scheduler, Subject, refuse};
use crate::pipeline::{Directive, FuncId, Name, Statement};

impl Scheduler<'_> {
    pub(super) fn run(&mut self, statement: &Statement) {
        let found = self.subject(&statement.subject);
        let mut subject = self.accept(found).unwrap_or_else(|| {
            // Later statements about the same unknown name need no error of their own.
            let lost = Subject::Lost(self.probable_func(&statement.subject));
            self.bound
                .insert(statement.subject.text.clone(), lost.clone());
            lost
        });
        for directive in &statement.directives {
            subject = self.run_directive(subject, directive);
        }
        if let Some(name) = &statement.binds {
            let bound = self.bind(name, subject);
            self.accept(bound);
        }
    }

    /// Gives the subject of the next directive in the chain.
    fn run_directive(&mut self, subject: Subject, directive: &Directive) -> Subject {
        let entry = table::find(&directive.name.text);
        let outcome = match (entry, &subject) {
            (_, Subject::Lost(_)) => Err(Refusal::SILENT),
            (Some(entry), _) => self.perform(
                entry.action,
                &subject,
                &mut Arguments::new(directive, entry.usage),
            ),
            (None, _) => match table::substitute(&directive.name.text) {
                Some(advice) => {
                    let (name, at) = (directive.name.text.clone(), directive.name.span);
                    self.accept::<()>(refuse(DirectiveUnsupported {
                        name,
                        advice: advice.to_owned(),
                        at,
                    }));
                    return subject;
                }
                None => {
                    let suggestion = suggest(&directive.name, table::names());
                    refuse(DirectiveUnknown {
                        name: directive.name.text.clone(),
                        suggestion: Hint(suggestion),
                        at: directive.name.span,
                    })
                }
            },
        };
        self.accept(outcome)
            .unwrap_or_else(|| self.recover(subject, directive, entry.map(|entry| entry.action)))
    }

    fn perform(
        &mut self,
        action: Action,
        subject: &Subject,
        arguments: &mut Arguments<'_>,
    ) -> Outcome<Subject> {
        let directive = arguments.directive;
        match action {
            Action::Select(select) => return select(self, subject, arguments),
            Action::Level(set) | Action::Storage(set) => {
                let func = self.whole_func(subject, directive)?;
                set(self, func, arguments)?;
                if matches!(action, Action::Storage(_)) {
                    self.demand(func, directive);
                }
            }
            Action::Loops(edit) => {
                let (id, branches) = self.stage_of(subject, directive)?;
                self.edit(id, branches, |editor| {
                    if !["specialize_fail", "unscheduled"].contains(&directive.name.text.as_str()) {
                        editor.stage.uncopied.get_or_insert(directive.span);
                    }
                    edit(editor, arguments)
                })?;
                self.touch(id, directive);
            }
        }
        Ok(subject.clone())
    }

    /// Notes what a failed directive leaves unknown, so that no error follows from it.
    fn recover(
        &mut self,
        subject: Subject,
        directive: &Directive,
        action: Option<Action>,
    ) -> Subject {
        let loses_subject = matches!(action, None | Some(Action::Select(_)))
            || matches!(subject, Subject::Input(_));
        let func = subject.func();
        if let Some(func) = func {
            let state = self.state_mut(func);
            state.level_is_lost |= matches!(action, None | Some(Action::Level(_)));
            if !matches!(action, Some(Action::Level(_) | Action::Storage(_))) {
                state.loops_are_lost = true;
                state
                    .doubtful
                    .extend(arguments::names_within(&directive.arguments));
            }
        }
        if loses_subject {
            Subject::Lost(func)
        } else {
            subject
        }
    }

    fn demand(&mut self, func: FuncId, directive: &Directive) {
        self.state_mut(func)
            .demands
            .push((directive.name.text.clone(), directive.span));
    }

    fn touch(&mut self, stage: StageId, directive: &Directive) {
        self.stage_mut(stage).touched.get_or_insert(directive.span);
        self.demand(stage.func, directive);
    }

    /// Changes a stage or one of its specializations.
    fn edit<T>(
        &mut self,
        id: StageId,
        branches: &[usize],
        change: impl FnOnce(&mut Editor<'_, '_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut whole = std::mem::take(self.stage_mut(id));
        let stage = branches.iter().fold(&mut whole, |stage, &branch| {
            &mut stage.branches[branch].stage
        });
        let outcome = change(&mut Editor {
            scheduler: self,
            id,
            stage,
            is_specialization: !branches.is_empty(),
        });
        *self.stage_mut(id) = whole;
        outcome
    }

    /// Warns if a directive replaces what an earlier one has set.
    fn note_override(&mut self, earlier: Option<Span>, directive: &Directive) {
        if let Some(earlier) = earlier {
            self.warn(DirectiveOverridden {
                name: directive.name.text.clone(),
                at: directive.span,
                earlier,
            });
        }
    }

    fn subject(&self, name: &Name) -> Outcome<Subject> {
        let found = self
            .bound
            .get(&name.text)
            .or_else(|| self.declared.get(&name.text));
        found.cloned().ok_or_else(|| {
            Refusal::new(SubjectUnknown {
                name: name.text.clone(),
                suggestion: Hint(self.nearest_subject(name)),
                at: name.span,
            })
        })
    }

    fn nearest_subject(&self, name: &Name) -> Option<String> {
        let mut names: Vec<&str> = self
            .declared
            .keys()
            .chain(self.bound.keys())
            .map(String::as_str)
            .collect();
        names.sort_unstable();
        suggest(name, names)
    }

    fn probable_func(&self, misspelt: &Name) -> Option<FuncId> {
        let text = self.nearest_subject(misspelt)?;
        self.subject(&Name {
            text,
            span: misspelt.span,
        })
        .ok()?
        .func()
    }

    /// The func that an argument names, and the stage too if it names one.
    fn func_argument(&self, name: &Name) -> Outcome<(FuncId, Option<usize>)> {
        match self.subject(name)? {
            Subject::Func(func) => Ok((func, None)),
            Subject::Stage(stage, _) => Ok((stage.func, Some(stage.index))),
            Subject::Input(_) => refuse(InputScheduled {
                input: name.text.clone(),
                at: name.span,
            }),
            Subject::Lost(_) => Err(Refusal::SILENT),
        }
    }

    fn whole_func(&self, subject: &Subject, directive: &Directive) -> Outcome<FuncId> {
        let (stage, _) = self.stage_of(subject, directive)?;
        match subject {
            Subject::Func(func) => Ok(*func),
            _ => refuse(NotAStageDirective {
                name: directive.name.text.clone(),
                func: self.name(stage.func),
                at: directive.span,
            }),
        }
    }

    fn stage_of<'s>(
        &self,
        subject: &'s Subject,
        directive: &Directive,
    ) -> Outcome<(StageId, &'s [usize])> {
        match subject {
            Subject::Func(func) => Ok((StageId::first(*func), &[])),
            Subject::Stage(stage, branches) => Ok((*stage, branches)),
            Subject::Input(buffer) => refuse(InputScheduled {
                input: self.pipeline[*buffer].name.text.clone(),
                at: directive.span,
            }),
            Subject::Lost(_) => Err(Refusal::SILENT),
        }
    }

    fn bind(&mut self, name: &Name, subject: Subject) -> Outcome {
        if let Some(taken) = self.declared.get(&name.text) {
            let earlier = match *taken {
                Subject::Input(buffer) => Some(self.pipeline[buffer].name.span),
                _ => taken.func().map(|func| self.pipeline[func].name.span),
            };
            return refuse(BindingTaken {
                name: name.text.clone(),
                at: name.span,
                earlier,
            });
        }
        if let Subject::Func(func) = subject
            && std::mem::take(&mut self.state_mut(func).is_anonymous)
        {
            self.pipeline.funcs[func.index()].name = name.clone();
        }
        self.bound.insert(name.text.clone(), subject);
        Ok(())
    }

    /// Where each definition of `func` stands.
    fn definition_spans(&self, func: FuncId) -> Vec<Span> {
        self.pipeline
            .stages(func)
            .map(|stage| self.pipeline.stage_span(stage))
            .collect()
    }
}

pub(super) fn suggest<'a>(
    name: &Name,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(&name.text, candidates).map(str::to_owned)
}
