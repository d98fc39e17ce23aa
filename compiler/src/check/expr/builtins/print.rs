//! `print` and `print_when`.

use super::Call;
use crate::check::scope::value::Value;
use crate::check::{Checked, Checker};
use crate::pipeline::ExprKind;

impl<'a> Checker<'a> {
    /// Gives the first value, and shows it with the strings and values that follow.
    pub(super) fn print_call(
        &mut self,
        call: &Call<'_, 'a>,
        has_condition: bool,
    ) -> Checked<Value<'a>> {
        let condition = match has_condition {
            true => self.condition(&call.arguments[0])?,
            false => self.boolean(true, call.span),
        };
        let arguments = &call.arguments[usize::from(has_condition)..];
        let mut elements = self.each(arguments[0].elements(), Self::typed)?;
        let mut shown = elements.clone();
        let mut words = vec![None; shown.len()];
        for word in arguments[1..]
            .iter()
            .flat_map(|argument| argument.elements())
        {
            if let Value::Text(text) = word.value {
                words.push(Some(text.to_owned()));
            } else {
                shown.push(self.typed(word)?);
                words.push(None);
            }
        }
        let value = elements[0];
        let print = ExprKind::Print {
            condition,
            value,
            words,
            shown,
        };
        elements[0] = self.add(print, self.ty(value), call.span);
        Ok(Value::of_elements(&elements, call.span))
    }
}
