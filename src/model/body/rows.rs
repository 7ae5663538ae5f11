//! Records with their costs, stored compactly and added up as they accumulate.

use std::ops::Range;

use crate::model::costs::{Column, Overflow, add_costs, checked_sum, without_trailing_zeros};
use crate::model::records::Record;

#[derive(Clone, Copy, Debug)]
struct StoredRow<R> {
    record: R,
    costs: Span,
}

/// Where the costs of a row lie.
#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Rows are appended as they come, and sorted and added up whenever their number has doubled.
/// Memory so follows the number of distinct keys, at a fraction of the cost of a hash map.
#[derive(Clone, Debug)]
pub(in crate::model) struct Rows<R> {
    rows: Vec<StoredRow<R>>,
    /// The costs of all rows, each without its trailing zeros.
    costs: Vec<u64>,
    /// How many rows, from the first, are known to be sorted and distinct.
    settled: usize,
}

impl<R> Default for Rows<R> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<R> Rows<R> {
    pub(in crate::model) const EMPTY: Self =
        Self { rows: Vec::new(), costs: Vec::new(), settled: 0 };
}

impl<R: Record> Rows<R> {
    /// Sorting fewer rows than this, again and again, would cost more than it saves.
    const SLACK: usize = 32;

    /// The rows of a block of input wait longer: they are sorted at its end in any case.
    const BLOCK_SLACK: usize = 4096;

    pub(in crate::model) fn with_capacity(rows: usize) -> Self {
        Self { rows: Vec::with_capacity(rows), ..Self::EMPTY }
    }

    pub(in crate::model) fn iter(&self) -> impl ExactSizeIterator<Item = (&R, &[u64])> + Clone {
        self.rows.iter().map(|row| (&row.record, self.costs_of(row)))
    }

    /// The settled rows after those that `is_before`.
    pub(in crate::model) fn after<F: Fn(&R) -> bool>(
        &self,
        is_before: F,
    ) -> impl Iterator<Item = (&R, &[u64])> + use<'_, R, F> {
        let start = self.rows.partition_point(|row| is_before(&row.record));
        self.rows[start..].iter().map(|row| (&row.record, self.costs_of(row)))
    }

    /// The distinct values of something that the settled rows are ordered by.
    pub(in crate::model) fn runs<T: PartialEq>(
        &self,
        of: impl Fn(&R) -> T,
    ) -> impl Iterator<Item = T> {
        let mut rest = &self.rows[..];
        std::iter::from_fn(move || {
            let value = of(&rest.first()?.record);
            let is_in_run = |row: &StoredRow<R>| of(&row.record) == value;
            // Most functions lie in one file, and a search would touch memory all over their rows.
            let is_last = is_in_run(rest.last()?);
            rest = if is_last { &[] } else { &rest[rest.partition_point(is_in_run)..] };
            Some(value)
        })
    }

    pub(in crate::model) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(in crate::model) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline(always)]
    pub(in crate::model) fn add(&mut self, record: R, costs: &[u64]) -> Result<(), Overflow> {
        self.push(record, without_trailing_zeros(costs));
        self.settle_beyond(Self::BLOCK_SLACK)
    }

    /// Moves all rows of `other` here, and keeps the capacity of `other` for reuse.
    #[inline]
    pub(in crate::model) fn take_from(&mut self, other: &mut Self) -> Result<(), Overflow> {
        if other.is_empty() {
            return Ok(());
        }
        if self.is_empty() {
            return other.sorted().map(|sorted| *self = sorted);
        }
        other.iter().try_for_each(|(record, costs)| self.absorb(*record, costs))?;
        other.clear();
        Ok(())
    }

    pub(in crate::model) fn clear(&mut self) {
        self.rows.clear();
        self.costs.clear();
        self.settled = 0;
    }

    /// Adds to the settled row of this key if there is one, as when one function comes again and again.
    fn absorb(&mut self, record: R, costs: &[u64]) -> Result<(), Overflow> {
        let settled = &mut self.rows[..self.settled];
        let found = settled.binary_search_by_key(&record.key(), |row| row.record.key());
        let row = found.ok().map(|index| &mut settled[index]);
        if let Some(row) = row.filter(|row| row.costs.range().len() >= costs.len()) {
            row.record.absorb(&record)?;
            return add_costs(&mut self.costs[row.costs.range()], costs);
        }
        self.add(record, costs)?;
        self.settle_beyond(Self::SLACK)
    }

    /// Sorts the rows and adds up those with equal keys.
    pub(in crate::model) fn settle(&mut self) -> Result<(), Overflow> {
        if self.settled < self.rows.len() {
            *self = self.sorted()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn settle_beyond(&mut self, slack: usize) -> Result<(), Overflow> {
        if self.rows.len() > 2 * self.settled + slack { self.settle() } else { Ok(()) }
    }

    /// Takes all rows out.
    fn sorted(&mut self) -> Result<Self, Overflow> {
        let costs = Vec::with_capacity(self.costs.len());
        let mut sorted = Self { costs, ..Self::with_capacity(self.len()) };
        self.drain(|record, costs| {
            sorted.push_settled(record, costs);
            Ok(())
        })?;
        sorted.rows.shrink_to_fit();
        sorted.costs.shrink_to_fit();
        Ok(sorted)
    }

    /// Takes all rows out in their order, with those of equal keys added up.
    #[inline]
    pub(in crate::model) fn drain(
        &mut self,
        mut take: impl FnMut(R, &[u64]) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        let key = |row: &StoredRow<R>| row.record.key();
        // The stable sort finds the runs that are in order already, which is most of them.
        self.rows.sort_by_key(key);
        for run in self.rows.chunk_by(|a, b| key(a) == key(b)) {
            let sum;
            let (mut record, mut costs) = (run[0].record, self.costs_of(&run[0]));
            if run.len() > 1 {
                run[1..].iter().try_for_each(|row| record.absorb(&row.record))?;
                sum = checked_sum(run.iter().map(|row| self.costs_of(row)))?;
                costs = &sum;
            }
            take(record, costs)?;
        }
        self.clear();
        Ok(())
    }

    /// Adds a row whose key follows those of all others.
    #[inline]
    pub(in crate::model) fn push_settled(&mut self, record: R, costs: &[u64]) {
        self.push(record, costs);
        self.settled += 1;
    }

    #[inline(always)]
    fn push(&mut self, record: R, costs: &[u64]) {
        let start = self.costs.len() as u32;
        // Most rows have a cost or two, which a loop copies faster than a call to `memcpy`.
        costs.iter().for_each(|&cost| self.costs.push(cost));
        let end = self.costs.len().try_into().expect("memory runs out before 2^32 costs");
        self.rows.push(StoredRow { record, costs: Span { start, end } });
    }

    pub(in crate::model) fn convert(&mut self, column: Column) -> Result<(), Overflow> {
        self.rows.iter().try_for_each(|row| column.convert_in(&mut self.costs[row.costs.range()]))
    }

    /// Changes every record, and adds up those that become equal.
    pub(in crate::model) fn rewrite(&mut self, change: impl Fn(&mut R)) -> Result<(), Overflow> {
        self.rows.iter_mut().for_each(|row| change(&mut row.record));
        self.settled = 0;
        self.settle()
    }

    #[inline]
    fn costs_of(&self, row: &StoredRow<R>) -> &[u64] {
        &self.costs[row.costs.range()]
    }
}
