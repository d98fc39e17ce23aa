//! `number-values`: reuses what was computed, loaded or stored before.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Module, Node, Op, Rewriter, Type, Value};
use crate::passes::analysis::alias::{Aliases, Region, Stretch};

/// Bounds the time spent on each access.
const MOST_KNOWN_ACCESSES: usize = 128;

pub(crate) fn run(module: &mut Module, function: Op) {
    let rw = Rewriter::new(module);
    let aliases = Aliases::new(rw.ir(), function);
    Numbering {
        rw,
        aliases,
        computed: FxHashMap::default(),
        added: Vec::new(),
    }
    .regions(function, &[]);
}

/// What some memory is known to hold.
#[derive(Clone)]
struct Contents {
    region: Region,
    stretch: Stretch,
    value: Value,
}

struct Numbering<'m> {
    rw: Rewriter<'m>,
    aliases: Aliases,
    computed: FxHashMap<(Node, Type), Value>,
    /// The keys of `computed` in order, so that leaving a block can forget its own.
    added: Vec<(Node, Type)>,
}

impl Numbering<'_> {
    fn regions(&mut self, op: Op, known: &[Contents]) {
        for block in self.rw.ir().blocks(op) {
            let outer = self.added.len();
            self.block(block, known.to_vec());
            for key in self.added.drain(outer..) {
                self.computed.remove(&key);
            }
        }
    }

    fn block(&mut self, block: Block, mut known: Vec<Contents>) {
        for op in self.rw.open(block) {
            self.rw.visit(op);
            match self.earlier_result(op, &mut known) {
                Some(earlier) => self.rw.replace(self.rw.ir().result(op), earlier),
                None => self.rw.keep(op),
            }
        }
        self.rw.close(block);
    }

    fn earlier_result(&mut self, op: Op, known: &mut Vec<Contents>) -> Option<Value> {
        let ir = self.rw.ir();
        let node = match ir.node(op) {
            Node::Load(place) => {
                let value = ir.result(op);
                let stretch = Stretch::new(ir, &place, ir.shape(value).lanes);
                let is_same =
                    |held: &&Contents| held.stretch == stretch && ir.ty(held.value) == ir.ty(value);
                let earlier = known.iter().rev().find(is_same).map(|held| held.value);
                if earlier.is_none() {
                    remember(
                        known,
                        Contents {
                            region: self.aliases.region(ir, place.memref),
                            stretch,
                            value,
                        },
                    );
                }
                return earlier;
            }
            Node::Store(value, place) => {
                let (region, stretch) = (
                    self.aliases.region(ir, place.memref),
                    Stretch::new(ir, &place, ir.shape(value).lanes),
                );
                known.retain(|held| {
                    !held.region.may_overlap(region) || held.stretch.is_apart_from(&stretch)
                });
                remember(
                    known,
                    Contents {
                        region,
                        stretch,
                        value,
                    },
                );
                return None;
            }
            Node::Binary(operator, left, right) if operator.commutes() && right < left => {
                Node::Binary(operator, right, left)
            }
            node if node.is_pure() => node,
            _ => {
                let mut written = self.aliases.written_within(ir, op);
                written.extend(self.aliases.written_by(ir, op));
                known.retain(|held| {
                    written
                        .iter()
                        .all(|region| !region.may_overlap(held.region))
                });
                self.regions(op, known);
                return None;
            }
        };
        let value = ir.result(op);
        let key = (node, ir.ty(value));
        let Some(&earlier) = self.computed.get(&key) else {
            self.added.push(key.clone());
            self.computed.insert(key, value);
            return None;
        };
        // An op with two results goes only if both have a replacement.
        if let [low, _] = ir.results(op)[..] {
            self.rw.replace(low, ir.results(ir.def_op(earlier)?)[0]);
        }
        Some(earlier)
    }
}

fn remember(known: &mut Vec<Contents>, contents: Contents) {
    if known.len() == MOST_KNOWN_ACCESSES {
        known.drain(..MOST_KNOWN_ACCESSES / 4);
    }
    known.push(contents);
}
