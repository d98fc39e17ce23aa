//! The spelling of types, as far as mutation and reduction need it.

pub(super) const C_SCALARS: &str = "char short int long float double void unsigned";

/// A type such as `memref<4x?xf32, 1>`.
#[derive(Clone)]
pub(super) struct Shape<'a> {
    pub container: &'a [u8],
    pub dimensions: Vec<&'a [u8]>,
    pub element: &'a [u8],
    /// What follows the element, without the last `>`.
    pub rest: &'a [u8],
}

impl<'a> Shape<'a> {
    pub(super) fn read(term: &'a [u8]) -> Option<Self> {
        let (container, inside) = term
            .strip_suffix(b">")?
            .split_at(memchr::memchr(b'<', term)?);
        let mut inside = &inside[1..];
        let mut dimensions = Vec::new();
        while let Some(end) = memchr::memchr(b'x', inside)
            && end > 0
            && inside[..end]
                .iter()
                .all(|it| b"0123456789?*[]".contains(it))
        {
            dimensions.push(&inside[..end]);
            inside = &inside[end + 1..];
        }
        let comma = memchr::memchr(b',', inside).filter(|&at| !inside[..at].contains(&b'<'));
        let (element, rest) = inside.split_at(comma.unwrap_or(inside.len()));
        let is_shape = !container.is_empty()
            && container.iter().all(u8::is_ascii_alphabetic)
            && (!dimensions.is_empty() || is_scalar(element));
        is_shape.then_some(Self {
            container,
            dimensions,
            element,
            rest,
        })
    }

    pub(super) fn text(&self) -> Vec<u8> {
        let mut parts = self.dimensions.clone();
        parts.push(self.element);
        [self.container, b"<", &parts.join(&b'x'), self.rest, b">"].concat()
    }
}

pub(super) fn is_type(term: &[u8]) -> bool {
    is_scalar(term) || term.starts_with(b"!") && term.contains(&b'.') || Shape::read(term).is_some()
}

fn is_scalar(term: &[u8]) -> bool {
    match term {
        [b'i' | b'u' | b'f', width @ ..]
        | [b's' | b'u', b'i', width @ ..]
        | [b'b', b'f', width @ ..]
            if !width.is_empty() && width.iter().all(u8::is_ascii_digit) =>
        {
            true
        }
        b"index" | b"bool" => true,
        [b'a'..=b'z', ..] => C_SCALARS.split(' ').any(|name| name.as_bytes() == term),
        _ => false,
    }
}
