//! The network's answers, so that it is asked about a position only once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::error::Result;
use crate::memory;

/// What an answer takes besides its priors: its value, its end, and its share of the map.
const ANSWER_BYTES: usize = 48;

/// Answers are numbered in the order in which they were asked for, so a batch's are the last.
#[derive(Default)]
pub struct Cache {
    /// At 0, nothing is shared or remembered.
    most_bytes: usize,
    numbers: HashMap<u64, usize, FixedState>,
    spans: Vec<Range<usize>>,
    values: Vec<f32>,
    /// It stays as long as it has ever been, which spares filling it with zeros again.
    priors: Vec<f32>,
}

impl Cache {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.numbers.clear();
        self.spans.clear();
        self.values.clear();
    }

    pub fn free(&mut self) {
        *self = Self::new(self.most_bytes);
    }

    /// Starts again if it is full, which makes all numbers void.
    pub fn make_room(&mut self) {
        if self.values.len() * ANSWER_BYTES + self.end() * size_of::<f32>() >= self.most_bytes {
            self.clear();
        }
    }

    #[inline(always)]
    pub fn find(&self, key: u64) -> Option<usize> {
        self.numbers.get(&key).copied()
    }

    /// The number of a position's answer, and whether that is new and has to be asked for.
    pub fn find_or_add(&mut self, key: u64, actions: usize) -> Result<(usize, bool)> {
        let (number, start) = (self.values.len(), self.end());
        if self.most_bytes > 0 {
            self.numbers.try_reserve(1).map_err(memory::refused)?;
            match self.numbers.entry(key) {
                Entry::Occupied(known) => return Ok((*known.get(), false)),
                Entry::Vacant(place) => place.insert(number),
            };
        }
        memory::reserve(&mut self.spans, 1)?;
        memory::reserve(&mut self.values, 1)?;
        if let Some(missing) = (start + actions).checked_sub(self.priors.len()) {
            memory::reserve(&mut self.priors, missing)?;
            self.priors.resize(start + actions, 0.0);
        }
        self.spans.push(start..start + actions);
        self.values.push(0.0);
        Ok((number, true))
    }

    /// The priors and the values of the last answers, to be filled in.
    pub fn newest(&mut self, rows: usize, actions: usize) -> (&mut [f32], &mut [f32]) {
        let (end, first) = (self.end(), self.values.len() - rows);
        (&mut self.priors[end - actions..end], &mut self.values[first..])
    }

    #[inline(always)]
    pub fn answer(&self, number: usize) -> (&[f32], f32) {
        (&self.priors[self.spans[number].clone()], self.values[number])
    }

    fn end(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }
}
