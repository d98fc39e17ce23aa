//! Gives the funcs that helpers declare the names by which schedules know them.

use rustc_hash::FxHashSet;

use super::value::{Array, Value};
use crate::check::Checker;
use crate::pipeline::{Name, Source};

impl<'a> Checker<'a> {
    /// The funcs from `first_new` on were made while `owner` was being declared. The one that is
    /// its `value` takes its name, and the others become `owner.name`.
    pub(crate) fn name_new_funcs(
        &mut self,
        first_new: usize,
        owner: &Name,
        value: Option<&Value<'a>>,
    ) {
        self.budget.charge(self.pipeline.funcs.len() - first_new);
        for func in &mut self.pipeline.funcs[first_new..] {
            func.name.text = format!("{}.{}", owner.text, func.name.text);
        }
        if let Some(value) = value {
            self.rename_new_func(value, first_new, owner.clone());
        }
    }

    pub(crate) fn rename_new_func(&mut self, value: &Value<'a>, first_new: usize, name: Name) {
        if let Value::Array(Array {
            source: Source::Func(func),
            ..
        }) = value
            && func.index() >= first_new
        {
            self.pipeline.funcs[func.index()].name = name;
        }
    }

    /// Numbers the funcs that share a name, as when one definition calls a helper twice.
    pub(crate) fn make_names_unique(&mut self) {
        let mut taken: FxHashSet<String> = self
            .pipeline
            .funcs
            .iter()
            .map(|func| func.name.text.clone())
            .collect();
        let mut counts = rustc_hash::FxHashMap::default();
        for func in &mut self.pipeline.funcs {
            let count = counts.entry(func.name.text.clone()).or_insert(0);
            *count += 1;
            if *count > 1 {
                while !taken.insert(format!("{}_{count}", func.name.text)) {
                    *count += 1;
                }
                func.name.text = format!("{}_{count}", func.name.text);
            }
        }
    }
}
