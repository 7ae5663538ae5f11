//! Records with their costs, stored compactly and added up as they accumulate.

use smallvec::SmallVec;

use super::units::Column;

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
    /// The costs of all rows, each without its trailing zeros. Most functions need no heap for them.
    costs: SmallVec<[u64; 2]>,
    /// How many rows, from the first, are known to be sorted and distinct.
    settled: usize,
}

impl<R> Default for Rows<R> {
    fn default() -> Self {
        Self { rows: Vec::new(), costs: SmallVec::new(), settled: 0 }
    }
}

impl<R: Record> Rows<R> {
    /// Sorting fewer rows than this, again and again, would cost more than it saves.
    const SLACK: usize = 32;

    /// The rows of a block of input wait longer: they are sorted at its end in any case.
    const BLOCK_SLACK: usize = 4096;

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&R, &[u64])> + Clone {
        (0..self.rows.len()).map(|index| (&self.rows[index].record, self.costs_of(index)))
    }

    /// The settled rows after those that `is_before`.
    pub(super) fn after<F: Fn(&R) -> bool>(
        &self,
        is_before: F,
    ) -> impl Iterator<Item = (&R, &[u64])> + use<'_, R, F> {
        let start = self.rows.partition_point(|row| is_before(&row.record));
        (start..self.rows.len()).map(|index| (&self.rows[index].record, self.costs_of(index)))
    }

    /// The distinct values of something that the settled rows are ordered by.
    pub(super) fn runs<T: PartialEq>(&self, of: impl Fn(&R) -> T) -> impl Iterator<Item = T> {
        let mut rest = &self.rows[..];
        std::iter::from_fn(move || {
            let value = of(&rest.first()?.record);
            let is_in_run = |row: &Row<R>| of(&row.record) == value;
            // Most functions lie in one file, and a search would touch memory all over their rows.
            let is_last = is_in_run(rest.last()?);
            rest = if is_last { &[] } else { &rest[rest.partition_point(is_in_run)..] };
            Some(value)
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline(always)]
    pub(super) fn add(&mut self, record: R, mut costs: &[u64]) -> Result<(), Overflow> {
        while let [rest @ .., 0] = costs {
            costs = rest;
        }
        // Most rows have a cost or two, which a loop copies faster than a call to `memcpy`.
        costs.iter().for_each(|&cost| self.costs.push(cost));
        self.rows.push(Row { record, end: self.costs.len() });
        if self.rows.len() > 2 * self.settled + Self::BLOCK_SLACK { self.settle() } else { Ok(()) }
    }

    /// Moves all rows of `other` here, and leaves it its memory to be filled again.
    #[inline]
    pub(super) fn take_from(&mut self, other: &mut Self) -> Result<(), Overflow> {
        if other.is_empty() {
            return Ok(());
        }
        if self.is_empty() {
            *self = other.sorted()?;
        } else {
            other.iter().try_for_each(|(record, costs)| self.absorb(*record, costs))?;
        }
        other.rows.clear();
        other.costs.clear();
        other.settled = 0;
        Ok(())
    }

    /// Adds to the settled row of this key if there is one, as when one function comes again and again.
    fn absorb(&mut self, record: R, costs: &[u64]) -> Result<(), Overflow> {
        let found =
            self.rows[..self.settled].binary_search_by_key(&record.key(), |row| row.record.key());
        if let Some(index) = found.ok().filter(|&index| self.costs_of(index).len() >= costs.len()) {
            let start = self.start_of(index);
            self.rows[index].record.absorb(&record)?;
            return add_costs(&mut self.costs[start..], costs);
        }
        self.add(record, costs)?;
        if self.rows.len() > 2 * self.settled + Self::SLACK { self.settle() } else { Ok(()) }
    }

    /// Sorts the rows and adds up those with equal keys.
    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        if self.settled < self.rows.len() {
            *self = self.sorted()?;
        }
        Ok(())
    }

    fn sorted(&self) -> Result<Self, Overflow> {
        let key = |row: &Row<R>| row.record.key();
        if self.rows.is_sorted_by(|a, b| key(a) < key(b)) {
            let (rows, costs) = (self.rows.clone(), SmallVec::from_slice(&self.costs));
            return Ok(Self { settled: rows.len(), rows, costs });
        }
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        // The stable sort finds the runs that are in order already, which is most of them.
        order.sort_by_key(|&index| key(&self.rows[index]));
        let mut sorted = Self {
            rows: Vec::with_capacity(self.rows.len()),
            costs: SmallVec::with_capacity(self.costs.len()),
            settled: 0,
        };
        for index in order {
            sorted.push_in_order(self.rows[index].record, self.costs_of(index))?;
        }
        sorted.rows.shrink_to_fit();
        sorted.costs.shrink_to_fit();
        Ok(Self { settled: sorted.rows.len(), ..sorted })
    }

    pub(super) fn convert(&mut self, column: Column) -> Result<(), Overflow> {
        (0..self.rows.len()).try_for_each(|index| {
            let range = self.start_of(index)..self.rows[index].end;
            column.convert_in(&mut self.costs[range])
        })
    }

    /// Changes every record, and adds up those that become equal.
    pub(super) fn rewrite(&mut self, change: impl Fn(&mut R)) -> Result<(), Overflow> {
        self.rows.iter_mut().for_each(|row| change(&mut row.record));
        self.settled = 0;
        self.settle()
    }

    #[inline]
    fn push_in_order(&mut self, record: R, costs: &[u64]) -> Result<(), Overflow> {
        let count = self.rows.len();
        if self.rows.last().is_none_or(|last| last.record.key() != record.key()) {
            costs.iter().for_each(|&cost| self.costs.push(cost));
            self.rows.push(Row { record, end: self.costs.len() });
            return Ok(());
        }
        let start = self.start_of(count - 1);
        if self.costs.len() < start + costs.len() {
            self.costs.resize(start + costs.len(), 0);
        }
        let last = &mut self.rows[count - 1];
        last.end = self.costs.len();
        last.record.absorb(&record)?;
        add_costs(&mut self.costs[start..], costs)
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.rows[before].end)
    }

    fn costs_of(&self, index: usize) -> &[u64] {
        &self.costs[self.start_of(index)..self.rows[index].end]
    }
}
