//! The forms of `vector.contract` and `vector.outerproduct`, and MLIR 15's of `vector.reduction`.

use super::errors::*;
use super::upgrade::name_iterators;
use crate::dialects::vector::product::outer_product_type;
use crate::dialects::vector::{COMBINING_KIND, Contract, OuterProduct, kind_of};
use crate::ir::constraints::mask_of;
use crate::ir::*;

pub(super) fn parse_contract(p: &mut Parser) -> Check {
    let start = p.span();
    let AttrKind::Dictionary(traits) = p.attr()?.kind().clone() else {
        return p.wrong_kind("attribute", "dictionary", start);
    };
    p.run_format("$lhs `,` $rhs `,` $acc")?;
    let masks = if p.eat(",") {
        p.operands()?
    } else {
        Vec::new()
    };
    p.attr_dict()?;
    let types_start = p.span();
    let types = p.colon_types()?;
    // MLIR ignores any further types.
    let &[lhs, rhs, ..] = &types[..] else {
        return p.fail(TypeCount {
            at: types_start,
            count: types.len(),
        });
    };
    p.run_format("`into` type($result)")?;
    let result = p.types_of("result")[0];
    for (field, ty) in [("lhs", lhs), ("rhs", rhs), ("acc", result)] {
        p.set_type(field, ty);
    }
    traits
        .into_iter()
        .for_each(|(name, value)| p.set(name, value));
    if p.get("iterator_types").and_then(Attr::as_array).is_none() {
        return p.fail(NoIterators { at: start });
    }
    if let Some(entry) = name_iterators(p) {
        return p.fail(UnknownIterator {
            at: start,
            name: entry
                .as_str()
                .map_or_else(|| entry.to_string(), str::to_owned),
        });
    }
    if !masks.is_empty() {
        if masks.len() != 2 {
            return p.fail(MaskOperands {
                at: p.op_span(),
                masks: masks.iter().map(|mask| mask.span).collect(),
            });
        }
        p.set_operands("masks", &masks);
        p.set_types("masks", &[lhs, rhs].map(mask_of));
    }
    settle_kind(p)
}

fn settle_kind(p: &mut Parser) -> Check {
    match p.get("kind") {
        // MLIR 15 has no defaults in the generic form, so its parser writes this one down.
        None if p.is_in(UNTIL_15) => {
            p.set("kind", COMBINING_KIND.case("add"));
            Ok(())
        }
        Some(found) if p.is_in(SINCE_22) && COMBINING_KIND.value_in(found).is_none() => {
            fail(NotAKind {
                at: p.op_span(),
                op: p.op_def().name,
                found: found.clone(),
            })
        }
        _ => Ok(()),
    }
}

pub(super) fn print_contract(p: &mut Printer, op: Op) {
    let contract = Contract(op);
    let iterators = contract.reductions().into_iter().map(|is_reduction| {
        Attr::string(if is_reduction {
            "reduction"
        } else {
            "parallel"
        })
    });
    p.text(" {indexing_maps = ");
    p.attr(contract.indexing_maps());
    p.text(", iterator_types = ");
    p.attr(&Attr::array(iterators.collect()));
    p.text(", ");
    print_kind(p, op);
    p.text("} ");
    p.values(op.operands());
    p.attr_dict(op, &["indexing_maps", "iterator_types", "kind"]);
    p.text(" : ");
    p.types_of(&op.operands()[..2]);
    p.text(" into ");
    p.types_of(op.results());
}

fn print_kind(p: &mut Printer, op: Op) {
    p.text("kind = ");
    p.attr(&COMBINING_KIND.case(kind_of(op)));
}

pub(super) fn parse_reduction(p: &mut Parser) -> Check {
    let start = p.checkpoint();
    if p.eat("<")
        && !COMBINING_KIND
            .cases_in(p.version())
            .any(|case| p.at(case.0))
    {
        return p.fail(UnknownKind {
            at: p.span(),
            word: p.peek().to_owned(),
        });
    }
    p.rewind(start);
    p.run_format("$kind `,`")?;
    let operands = p.operands()?;
    let [vector, acc @ ..] = &operands[..] else {
        return p.fail(ReductionOperands {
            at: p.op_span(),
            count: 0,
        });
    };
    if acc.len() > 1 {
        return p.fail(ReductionOperands {
            at: p.op_span(),
            count: operands.len(),
        });
    }
    p.set_operands("vector", &[*vector]);
    p.set_operands("acc", acc);
    Ok(())
}

pub(super) fn print_reduction(p: &mut Printer, op: Op) {
    p.run_format(op, "$kind `,` $vector (`,` $acc^)?");
}

pub(super) fn parse_outer_product(p: &mut Parser) -> Check {
    let operands = p.operands()?;
    p.attr_dict()?;
    let lhs = p.colon_type()?;
    p.expect(",")?;
    let rhs = p.ty()?;
    let [first, second, rest @ ..] = &operands[..] else {
        return p.fail(TooFewFactors { at: p.op_span() });
    };
    if !lhs.is_vector() {
        return p.fail(ScalarFactor {
            at: p.op_span(),
            written: first.span,
            lhs,
        });
    }
    let result = outer_product_type(p.version(), lhs, rhs);
    // MLIR ignores any further operands.
    for (field, operands, ty) in [
        ("lhs", &[*first][..], lhs),
        ("rhs", &[*second], rhs),
        ("acc", rest.get(..1).unwrap_or_default(), result),
    ] {
        p.set_operands(field, operands);
        p.set_type(field, ty);
    }
    p.set_type("result", result);
    settle_kind(p)
}

pub(super) fn print_outer_product(p: &mut Printer, op: Op) {
    p.text(" ");
    p.values(op.operands());
    let has_only_kind = op.attributes().all(|(name, _)| name == "kind");
    if has_only_kind && OuterProduct(op).acc().is_some() {
        p.text(" {");
        print_kind(p, op);
        p.text("}");
    } else {
        p.attr_dict(op, &[]);
    }
    p.text(" : ");
    p.types_of(&op.operands()[..2]);
}
