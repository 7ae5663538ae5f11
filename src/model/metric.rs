//! An event's value in a row of costs, also where the event is a sum of others.

use bstr::BStr;
use bstr::ByteSlice;

use super::Header;
use super::events::Event;

/// One event, measured or derived, as a function of a row of costs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metric {
    event: Event,
    factors: Vec<(usize, i64)>,
}

impl Metric {
    pub(crate) fn of_column(header: &Header, column: usize) -> Self {
        Self { event: header.events[column].clone(), factors: vec![(column, 1)] }
    }

    /// An event that a part does not count.
    pub(crate) fn nothing(name: &[u8]) -> Self {
        Self { event: Event::new(name), factors: Vec::new() }
    }

    /// The name of the event.
    pub fn name(&self) -> &BStr {
        self.event.name.as_bstr()
    }

    pub(crate) fn event(&self) -> &Event {
        &self.event
    }

    /// The columns that it is worked out from.
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.factors.iter().map(|&(column, _)| column)
    }

    /// Whether it is the event of this name in `header`, in whatever unit.
    pub(crate) fn is_of(&self, header: &Header, name: &[u8]) -> bool {
        let is_its_column = |&(column, _): &(usize, i64)| header.events[column].name == name;
        self.name() == name || matches!(&self.factors[..], [only] if is_its_column(only))
    }

    /// The same event in one of the parts that were added up, where it may be missing.
    pub(crate) fn for_part(&self, header: &Header) -> Self {
        let like = || {
            let ours = Header::new([self.event.clone()]);
            Some(Self::of_column(header, header.counterpart(&ours, 0)?))
        };
        let metric = header
            .metric(self.name())
            .filter(|it| it.event.has_unit_like(&self.event))
            .or_else(like);
        metric.map_or_else(|| Self::nothing(self.name()), |metric| metric.in_unit_of(self))
    }

    /// The same in the unit of `other`, if that is finer.
    pub(crate) fn in_unit_of(&self, other: &Self) -> Self {
        let multiple = self.event.unit().multiple_of(other.event.unit());
        let Some(multiple) = multiple.and_then(|it| i64::try_from(it).ok()) else {
            return self.clone();
        };
        let factors =
            self.factors.iter().map(|&(column, it)| (column, it.saturating_mul(multiple)));
        Self { event: other.event.clone(), factors: factors.collect() }
    }

    /// The event's value in a row of costs. A derived value is clamped to the range of `u64`.
    #[inline]
    pub fn of(&self, costs: &[u64]) -> u64 {
        match self.factors[..] {
            [(column, 1)] => costs.get(column).copied().unwrap_or(0),
            _ => self.unclamped(costs).clamp(0, u64::MAX.into()) as u64,
        }
    }

    /// Whether the value in this row is too large for [`of`](Self::of) to give.
    pub(crate) fn overflows(&self, costs: &[u64]) -> bool {
        self.unclamped(costs) > u64::MAX.into()
    }

    /// The event's value in a row of differences between costs.
    pub(crate) fn of_difference(&self, differences: &[i128]) -> i128 {
        let term = |&(column, factor): &(usize, i64)| {
            differences.get(column).copied().unwrap_or(0).saturating_mul(factor.into())
        };
        self.factors.iter().map(term).fold(0, i128::saturating_add)
    }

    fn unclamped(&self, costs: &[u64]) -> i128 {
        let term = |&(column, factor): &(usize, i64)| {
            i128::from(costs.get(column).copied().unwrap_or(0)) * i128::from(factor)
        };
        self.factors.iter().map(term).fold(0, i128::saturating_add)
    }
}

/// What KCachegrind derives from Callgrind's simulations. Before Valgrind 3.6, `LL` was called `2`.
const USUAL_FORMULAS: [(&str, &[(i64, &str)]); 5] = [
    ("L1m", &[(1, "I1mr"), (1, "D1mr"), (1, "D1mw")]),
    ("LLm", &[(1, "ILmr"), (1, "DLmr"), (1, "DLmw")]),
    ("LLm", &[(1, "I2mr"), (1, "D2mr"), (1, "D2mw")]),
    ("Bm", &[(1, "Bim"), (1, "Bcm")]),
    ("CEst", &[(1, "Ir"), (10, "Bm"), (10, "L1m"), (100, "LLm")]),
];

impl Header {
    /// How to get an event's value from a row of costs, if this header has the event.
    /// A unit or a sampling rate in its name may be left out: `cpu` finds `cpu(ms)`, and `cycles`
    /// finds `cycles/freq=99/`, or the reverse. Failing that, the name may be a sum such as `D1mr+D1mw`, or `L1m`,
    /// `LLm`, `Bm` or `CEst` if the header has their parts.
    pub fn metric(&self, name: &[u8]) -> Option<Metric> {
        let sum = || {
            let terms =
                name.contains(&b'+').then(|| name.split_str("+").map(|it| (1, it.trim_ascii())))?;
            self.sum(name, terms)
        };
        self.own_metric(name).or_else(|| self.usual_metric(name)).or_else(sum)
    }

    fn usual_metric(&self, name: &[u8]) -> Option<Metric> {
        let mut formulas = USUAL_FORMULAS.iter().filter(|(it, _)| it.as_bytes() == name);
        formulas
            .find_map(|(_, terms)| self.sum(name, terms.iter().map(|it| (it.0, it.1.as_bytes()))))
    }

    /// Events of different units have no sum.
    fn sum<'a>(&self, name: &[u8], terms: impl Iterator<Item = (i64, &'a [u8])>) -> Option<Metric> {
        let (mut factors, mut first) = (Vec::new(), None);
        for (factor, term) in terms {
            let term = self.own_metric(term).or_else(|| self.usual_metric(term))?;
            factors.extend(term.factors.iter().map(|it| (it.0, it.1.saturating_mul(factor))));
            if first.get_or_insert_with(|| term.event.clone()).unit() != term.event.unit() {
                return None;
            }
        }
        Some(Metric {
            event: Event::with_unit(name, first?.unit_name().unwrap_or_default()),
            factors,
        })
    }

    fn own_metric(&self, name: &[u8]) -> Option<Metric> {
        let of_column =
            |name: &[u8]| self.column(name).map(|column| Metric::of_column(self, column));
        // A formula may use derived events that precede it, which rules out circles.
        let mut derived: Vec<Metric> = Vec::new();
        let find = |derived: &[Metric], name: &[u8]| {
            of_column(name).or_else(|| derived.iter().find(|metric| metric.name() == name).cloned())
        };
        for definition in &self.derived {
            let mut factors = vec![0_i64; self.events.len()];
            let resolved = definition.terms.iter().try_for_each(|(factor, name)| {
                for (column, inner) in find(&derived, name)?.factors {
                    factors[column] = factors[column].checked_add(factor.checked_mul(inner)?)?;
                }
                Some(())
            });
            if resolved.is_some() {
                let factors = factors.into_iter().enumerate().filter(|&(_, factor)| factor != 0);
                derived
                    .push(Metric { event: definition.event.clone(), factors: factors.collect() });
            }
        }
        let by_quantity =
            || self.events.iter().position(|it| !name.is_empty() && it.quantity() == name);
        let without_rate = || {
            let fits = |event: &[u8]| {
                Event::without_rate(event) == Some(name) || Event::without_rate(name) == Some(event)
            };
            let mut columns = (0..self.events.len()).filter(|&it| fits(&self.events[it].name));
            columns.next().filter(|_| columns.next().is_none())
        };
        // As a callgrind file spells it.
        let by_plain_name =
            || self.events.iter().position(|it| Event::plain_name(&it.name) == name);
        let column = || by_quantity().or_else(without_rate).or_else(by_plain_name);
        find(&derived, name).or_else(|| Some(Metric::of_column(self, column()?)))
    }
}
