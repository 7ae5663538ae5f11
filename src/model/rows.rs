//! Records with their costs, stored compactly and added up as they accumulate.

/// A sum did not fit in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a cost or count overflows 64 bits")]
pub struct Overflow;

/// Adds `costs` to `sums`, which must be at least as long.
#[inline]
pub(crate) fn add_costs(sums: &mut [u64], costs: &[u64]) -> Result<(), Overflow> {
    for (sum, cost) in sums[..costs.len()].iter_mut().zip(costs) {
        *sum = sum.checked_add(*cost).ok_or(Overflow)?;
    }
    Ok(())
}

/// Something that costs are booked to. Records with equal keys become one.
pub(super) trait Record: Copy {
    fn key(&self) -> impl Ord + use<Self>;

    /// Takes in what `other` counts, apart from its costs.
    fn absorb(&mut self, other: &Self) -> Result<(), Overflow>;
}

#[derive(Clone, Copy, Debug)]
struct Row<R> {
    record: R,
    /// Where the row's costs end. They start where those of the row before end.
    end: usize,
}

/// Rows are appended as they come, and sorted and added up whenever their number has doubled.
/// Memory so follows the number of distinct keys, at a fraction of the cost of a hash map.
#[derive(Clone, Debug)]
pub(super) struct Rows<R> {
    rows: Vec<Row<R>>,
    /// The costs of all rows, each without its trailing zeros.
    costs: Vec<u64>,
    /// How many rows, from the first, are known to be sorted and distinct.
    settled: usize,
}

impl<R> Default for Rows<R> {
    fn default() -> Self {
        Self { rows: Vec::new(), costs: Vec::new(), settled: 0 }
    }
}

impl<R: Record> Rows<R> {
    /// Sorting fewer rows than this, again and again, would cost more than it saves.
    const SLACK: usize = 32;

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&R, &[u64])> + Clone {
        (0..self.rows.len()).map(|index| (&self.rows[index].record, self.costs_of(index)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline]
    pub(super) fn add(&mut self, record: R, mut costs: &[u64]) -> Result<(), Overflow> {
        while let [rest @ .., 0] = costs {
            costs = rest;
        }
        self.push(record, costs)?;
        if self.rows.len() > 2 * self.settled + Self::SLACK { self.settle() } else { Ok(()) }
    }

    /// Moves all rows of `other` here, and leaves it its memory to be filled again.
    pub(super) fn take_from(&mut self, other: &mut Self) -> Result<(), Overflow> {
        if other.is_empty() {
            return Ok(());
        }
        if self.is_empty() {
            *self = other.clone();
        } else {
            other.iter().try_for_each(|(record, costs)| self.add(*record, costs))?;
        }
        other.rows.clear();
        other.costs.clear();
        other.settled = 0;
        Ok(())
    }

    /// Sorts the rows and adds up those with equal keys.
    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        if self.settled < self.rows.len() {
            let mut order: Vec<usize> = (0..self.rows.len()).collect();
            // The stable sort finds the runs that are in order already, which is most of them.
            order.sort_by_key(|&index| self.rows[index].record.key());
            let mut sorted = Self {
                rows: Vec::with_capacity(self.rows.len()),
                costs: Vec::with_capacity(self.costs.len()),
                settled: 0,
            };
            for index in order {
                sorted.push(self.rows[index].record, self.costs_of(index))?;
            }
            *self = sorted;
        }
        Ok(())
    }

    /// Changes every record, and adds up those that become equal.
    pub(super) fn rewrite(&mut self, change: impl Fn(&mut R)) -> Result<(), Overflow> {
        self.rows.iter_mut().for_each(|row| change(&mut row.record));
        self.settled = 0;
        self.settle()
    }

    #[inline]
    fn push(&mut self, record: R, costs: &[u64]) -> Result<(), Overflow> {
        let count = self.rows.len();
        let order = self.rows.last().map(|last| last.record.key().cmp(&record.key()));
        if order.is_some_and(|order| order.is_eq()) {
            let start = self.start_of(count - 1);
            if self.costs.len() < start + costs.len() {
                self.costs.resize(start + costs.len(), 0);
            }
            let last = &mut self.rows[count - 1];
            last.end = self.costs.len();
            last.record.absorb(&record)?;
            return add_costs(&mut self.costs[start..], costs);
        }
        if self.settled == count && order.is_none_or(|order| order.is_lt()) {
            self.settled += 1;
        }
        self.costs.extend_from_slice(costs);
        self.rows.push(Row { record, end: self.costs.len() });
        Ok(())
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.rows[before].end)
    }

    fn costs_of(&self, index: usize) -> &[u64] {
        &self.costs[self.start_of(index)..self.rows[index].end]
    }
}
