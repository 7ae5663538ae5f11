//! The size of the heap over a run.

/// What a memory profiler measures the progress of a run in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Clock {
    #[default]
    Nanoseconds,
    Instructions,
    /// All that was allocated and freed so far.
    Bytes,
}

impl Clock {
    pub(crate) const ALL: [Self; 3] = [Self::Nanoseconds, Self::Instructions, Self::Bytes];

    /// Stored profiles hold these words, so they never change.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Nanoseconds => "nanoseconds",
            Self::Instructions => "instructions",
            Self::Bytes => "bytes",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct HeapSize {
    pub time: u64,
    pub bytes: u64,
}

/// Each size holds until the time of the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct HeapSizes {
    pub clock: Clock,
    /// The moment that the event `peak` describes.
    pub peak: HeapSize,
    sizes: Vec<HeapSize>,
}

impl HeapSizes {
    /// More than a screen has columns for.
    const MOST: usize = 2000;

    pub(crate) fn new(clock: Clock) -> Self {
        Self { clock, ..Self::default() }
    }

    /// A clock that was set back counts as standing still.
    pub(crate) fn add(&mut self, size: HeapSize) {
        if self.sizes.len() == Self::MOST {
            self.thin_out();
        }
        self.sizes.push(HeapSize { time: size.time.max(self.end()), ..size });
    }

    pub(crate) fn sizes(&self) -> &[HeapSize] {
        &self.sizes
    }

    pub(crate) fn end(&self) -> u64 {
        self.sizes.last().map_or(0, |size| size.time)
    }

    /// The largest size in each stretch of length `step`, from time 0 to the end.
    pub(crate) fn highest_in_steps(&self, step: u64) -> Vec<u64> {
        let (mut highest, mut current) = (Vec::new(), 0);
        for &HeapSize { time, bytes } in &self.sizes {
            let stretch = (time / step) as usize;
            if stretch >= highest.len() {
                highest.resize(stretch, current);
                highest.push(if time.is_multiple_of(step) { 0 } else { current });
            }
            (highest[stretch], current) = (highest[stretch].max(bytes), bytes);
        }
        highest
    }

    /// Cuts the run into stretches, and keeps the largest and the last size of each.
    fn thin_out(&mut self) {
        let step = self.end() / (Self::MOST as u64 / 4) + 1;
        let stretches = self.sizes.chunk_by(|a, b| a.time / step == b.time / step);
        let kept = stretches.flat_map(|sizes| {
            [sizes.iter().max_by_key(|size| size.bytes), sizes.last()].into_iter().flatten()
        });
        self.sizes = kept.copied().collect();
        self.sizes.dedup();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(points: impl IntoIterator<Item = (u64, u64)>) -> HeapSizes {
        let mut sizes = HeapSizes::default();
        points.into_iter().for_each(|(time, bytes)| sizes.add(HeapSize { time, bytes }));
        sizes
    }

    #[test]
    fn a_size_holds_until_the_next() {
        let sizes = sizes([(5, 3), (31, 9), (32, 4), (50, 1), (60, 0)]);
        assert_eq!(sizes.highest_in_steps(10), [3, 3, 3, 9, 4, 1, 0]);
    }

    #[test]
    fn a_long_run_keeps_its_spike_and_no_more_than_that() {
        let sizes = sizes((0..1_000_000).map(|time| (time, if time == 123_456 { 9 } else { 1 })));
        assert!(sizes.sizes().len() <= HeapSizes::MOST);
        assert_eq!(sizes.highest_in_steps(100_000), [1, 9, 1, 1, 1, 1, 1, 1, 1, 1]);
    }
}
