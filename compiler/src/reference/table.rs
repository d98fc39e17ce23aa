//! Values at any set of points.

use rustc_hash::FxHashMap;

use crate::array::Point;
use crate::pipeline::ScalarType;

/// The neighbours along the first dimension that are stored together: one for each bit of a word.
const PAGE: usize = 64;

#[derive(Default)]
pub(super) struct Table {
    pages: FxHashMap<Point, usize>,
    /// Most lookups hit the page of the one before.
    last_page: Option<(Point, usize)>,
    known: Vec<u64>,
    words: Vec<u32>,
    elements: usize,
    words_in_element: usize,
}

impl Table {
    pub(super) fn new(types: &[ScalarType]) -> Self {
        let words_in_element = types
            .iter()
            .map(|ty| ty.bytes().div_ceil(4))
            .max()
            .unwrap_or(0);
        Self {
            elements: types.len(),
            words_in_element,
            ..Self::default()
        }
    }

    /// The place of the point's values, known or not.
    pub(super) fn slot(&mut self, point: &Point) -> usize {
        let mut key = *point;
        key[0] >>= PAGE.ilog2();
        let page = match &self.last_page {
            Some((last, page)) if *last == key => *page,
            _ => {
                let page = *self.pages.entry(key).or_insert(self.known.len());
                if page == self.known.len() {
                    self.known.push(0);
                    self.words.resize(
                        self.words.len() + PAGE * self.elements * self.words_in_element,
                        0,
                    );
                }
                self.last_page = Some((key, page));
                page
            }
        };
        page * PAGE + point[0] as usize % PAGE
    }

    /// Marks the slot as known, and says whether it was not.
    pub(super) fn claim(&mut self, slot: usize) -> bool {
        let (word, bit) = (&mut self.known[slot / PAGE], 1 << (slot % PAGE));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// The slot of each point, and the points and slots that have just been claimed.
    pub(super) fn claim_all(&mut self, points: &[Point]) -> (Vec<usize>, Vec<Point>, Vec<usize>) {
        let (mut slots, mut new_points, mut new_slots) =
            (Vec::with_capacity(points.len()), Vec::new(), Vec::new());
        for point in points {
            let slot = self.slot(point);
            slots.push(slot);
            if self.claim(slot) {
                new_points.push(*point);
                new_slots.push(slot);
            }
        }
        (slots, new_points, new_slots)
    }

    pub(super) fn get(&self, slot: usize, element: usize) -> u64 {
        let at = (slot * self.elements + element) * self.words_in_element;
        u64::from(self.words[at])
            | if self.words_in_element == 2 {
                u64::from(self.words[at + 1]) << 32
            } else {
                0
            }
    }

    pub(super) fn set(&mut self, slot: usize, element: usize, bits: u64) {
        let at = (slot * self.elements + element) * self.words_in_element;
        self.words[at] = bits as u32;
        if self.words_in_element == 2 {
            self.words[at + 1] = (bits >> 32) as u32;
        }
    }

    /// Stores one column for each element.
    pub(super) fn set_all(&mut self, slots: &[usize], columns: &[Vec<u64>]) {
        for (element, column) in columns.iter().enumerate() {
            slots
                .iter()
                .zip(column)
                .for_each(|(slot, bits)| self.set(*slot, element, *bits));
        }
    }
}
