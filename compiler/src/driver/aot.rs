//! Compiles a file's pipelines ahead of time.

use std::path::Path;

use sylvite_verifier::diag::{Reported, Sink, Sources, Span};

use super::Request;
use crate::backend::object::{self, Member, Targets};
use crate::lower;

impl Request {
    /// An object with every pipeline that is asked for, and its header. Each target has its own
    /// vector width, and so its own schedule.
    pub(crate) fn object(
        &self,
        targets: &Targets,
        sources: &mut Sources,
        span: Span,
        folder: &Path,
        sink: &mut Sink,
    ) -> Result<(Vec<u8>, String), Reported> {
        targets.check_for_object(sink)?;
        let mut members: Vec<Member> = Vec::new();
        for (target, _) in &targets.0 {
            let request = Self {
                target: target.clone(),
                ..self.clone()
            };
            for (position, pipeline) in request
                .pipelines(sources, span, folder, sink)?
                .into_iter()
                .enumerate()
            {
                let lowered =
                    lower::lower(&request.plan(&pipeline, sink)?, sink).ok_or(Reported)?;
                match members.get_mut(position) {
                    Some(member) => {
                        targets.check_same_signature(&member.pipeline, &pipeline, sink)?;
                        member.variants.push(lowered);
                    }
                    None => members.push(Member {
                        pipeline,
                        variants: vec![lowered],
                    }),
                }
            }
        }
        let bytes = object::write(&members, targets, sources, sink)?;
        let pipelines: Vec<_> = members.into_iter().map(|member| member.pipeline).collect();
        Ok((bytes, object::header::header(&pipelines, sink)?))
    }
}
