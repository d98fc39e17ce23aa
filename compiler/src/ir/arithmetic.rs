//! Shorthand for building arithmetic.

use super::{Binary, Cast, FloatTest, IntTest, Lane, Node, Rewriter, Shape, Unary, Value};

impl Rewriter<'_> {
    pub(crate) fn shape(&self, value: Value) -> Shape {
        self.ir().shape(value)
    }

    pub(crate) fn index(&mut self, value: i64) -> Value {
        self.splat(Shape::INDEX, value as u64)
    }

    /// An integer constant with the type of `like`.
    pub(crate) fn int(&mut self, like: Value, value: i64) -> Value {
        self.splat(self.shape(like), value as u64)
    }

    /// A float constant with the type of `like`.
    pub(crate) fn float(&mut self, like: Value, value: f64) -> Value {
        let shape = self.shape(like);
        self.splat(shape, shape.lane.float_bits(value))
    }

    pub(crate) fn unary(&mut self, operator: Unary, operand: Value) -> Value {
        self.build(Node::Unary(operator, operand), self.shape(operand))
    }

    pub(crate) fn binary(&mut self, operator: Binary, left: Value, right: Value) -> Value {
        self.build(Node::Binary(operator, left, right), self.shape(left))
    }

    pub(crate) fn with_int(&mut self, operator: Binary, left: Value, right: i64) -> Value {
        if right == 0 && (operator == Binary::Add || operator.is_shift()) {
            return left;
        }
        let right = self.int(left, right);
        self.binary(operator, left, right)
    }

    pub(crate) fn with_float(&mut self, operator: Binary, left: Value, right: f64) -> Value {
        let right = self.float(left, right);
        self.binary(operator, left, right)
    }

    pub(crate) fn not(&mut self, operand: Value) -> Value {
        self.with_int(Binary::Xor, operand, -1)
    }

    /// Gives the operand itself if it has the lane already.
    pub(crate) fn cast(&mut self, cast: Cast, operand: Value, lane: Lane) -> Value {
        let shape = self.shape(operand);
        if shape.lane == lane {
            operand
        } else {
            self.build(Node::Cast(cast, operand), shape.with(lane))
        }
    }

    /// Converts between integers, with `extension` if the result is wider.
    pub(crate) fn resize(&mut self, extension: Cast, operand: Value, lane: Lane) -> Value {
        let cast = extension.resizing(self.shape(operand).lane, lane);
        self.cast(cast, operand, lane)
    }

    pub(crate) fn bits_of(&mut self, operand: Value) -> Value {
        self.cast(Cast::Bits, operand, self.shape(operand).as_integer().lane)
    }

    pub(crate) fn compare(&mut self, test: IntTest, left: Value, right: Value) -> Value {
        self.build(
            Node::CompareInts(test, left, right),
            self.shape(left).with(Lane::BOOL),
        )
    }

    pub(crate) fn compare_with(&mut self, test: IntTest, left: Value, right: i64) -> Value {
        let right = self.int(left, right);
        self.compare(test, left, right)
    }

    pub(crate) fn compare_floats(&mut self, test: FloatTest, left: Value, right: Value) -> Value {
        self.build(
            Node::CompareFloats(test, left, right),
            self.shape(left).with(Lane::BOOL),
        )
    }

    pub(crate) fn compare_float_with(&mut self, test: FloatTest, left: Value, right: f64) -> Value {
        let right = self.float(left, right);
        self.compare_floats(test, left, right)
    }

    pub(crate) fn is_nan(&mut self, operand: Value) -> Value {
        self.compare_floats(FloatTest::Une, operand, operand)
    }

    pub(crate) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.build(Node::Select(condition, then, otherwise), self.shape(then))
    }

    /// Whether a condition, which may be a scalar, holds in some lane.
    pub(crate) fn any_lane(&mut self, condition: Value) -> Value {
        if !self.shape(condition).is_vector {
            return condition;
        }
        let mut all = self.cast(Cast::ExtS, condition, Lane::Int(32));
        while let count @ 3.. = self.shape(all).lanes {
            let half = count.div_ceil(2);
            let [low, high] =
                [0..half, count - half..count].map(|lanes| self.shuffle(all, all, lanes.map(Some)));
            all = self.binary(Binary::Or, low, high);
        }
        let [first, last] = [0, self.shape(all).lanes - 1]
            .map(|lane| self.build(Node::Extract(all, lane), Shape::scalar(Lane::Int(32))));
        let any = self.binary(Binary::Or, first, last);
        self.compare_with(IntTest::Ne, any, 0)
    }

    /// A value made of lanes of others, which may be scalars. `None` is a lane that does not matter.
    pub(crate) fn pick_lanes(&mut self, sources: &[Option<(Value, u32)>], shape: Shape) -> Value {
        let Some(&(first, first_lane)) = sources.iter().flatten().next() else {
            return self.splat(shape, 0);
        };
        if self.shape(first) == shape
            && (0..)
                .zip(sources)
                .all(|(lane, source)| source.is_none_or(|own| own == (first, lane)))
        {
            return first;
        }
        if !shape.is_vector {
            return self.build(Node::Extract(first, first_lane), shape);
        }
        let is_scalar = |&(value, _): &(Value, u32)| !self.shape(value).is_vector;
        if let Some((filler, _)) = sources.iter().flatten().copied().find(is_scalar) {
            let scalars = sources
                .iter()
                .map(|source| source.filter(is_scalar).map_or(filler, |(value, _)| value))
                .collect();
            let gathered = self.gather_scalars(scalars, shape);
            let in_gathered = |(lane, source): (u32, &Option<_>)| {
                source.map(|own: (Value, u32)| {
                    if self.shape(own.0).is_vector {
                        own
                    } else {
                        (gathered, lane)
                    }
                })
            };
            let sources: Vec<_> = (0..).zip(sources).map(in_gathered).collect();
            return self.pick_lanes(&sources, shape);
        }
        self.merge_vectors(sources)
    }

    fn gather_scalars(&mut self, scalars: Vec<Value>, shape: Shape) -> Value {
        let is_uniform = scalars.iter().all(|&scalar| scalar == scalars[0]);
        self.build(
            if is_uniform {
                Node::Broadcast(scalars[0])
            } else {
                Node::FromElements(&scalars)
            },
            shape,
        )
    }

    /// Merges each half of the vectors involved, until one shuffle can finish.
    fn merge_vectors(&mut self, sources: &[Option<(Value, u32)>]) -> Value {
        let mut vectors: Vec<Value> = Vec::new();
        for &(vector, _) in sources.iter().flatten() {
            if !vectors.contains(&vector) {
                vectors.push(vector);
            }
        }
        if let [first] | [first, _] = vectors[..] {
            let start = |vector| {
                if vector == first {
                    0
                } else {
                    self.shape(first).lanes
                }
            };
            let picks: Vec<_> = sources
                .iter()
                .map(|source| source.map(|(vector, lane)| start(vector) + lane))
                .collect();
            return self.shuffle(first, vectors[vectors.len() - 1], picks);
        }
        let mut merged = sources.to_vec();
        for group in vectors
            .chunks(vectors.len().div_ceil(2))
            .filter(|group| group.len() > 1)
        {
            let own: Vec<_> = sources
                .iter()
                .map(|source| source.filter(|(vector, _)| group.contains(vector)))
                .collect();
            let part = self.merge_vectors(&own);
            for ((lane, merged), own) in (0..).zip(&mut merged).zip(own) {
                *merged = own.map(|_| (part, lane)).or(*merged);
            }
        }
        self.merge_vectors(&merged)
    }
}
