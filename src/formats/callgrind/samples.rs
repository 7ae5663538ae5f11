//! The comments that carry samples through a callgrind file, after the stacks that they lie on.
//!
//! ```text
//! # time 0: 81000000000
//! # labels: 1 40/42/pool-1 state=blocked
//! # samples: 1 $1 $2 1 $3 0 $3 = 0,7,lfls 255s,9,2n9c
//! ```
//!
//! A line of samples is a small table. Its fields are `LABELS TIME STACK COUNT LENGTH COST…`.
//! Before `=`, a field is a number that all rows share, or `$N` for the Nth number of each row. The
//! rows are in base 36. A time counts from that of the row before, or from time 0, and is `-` if
//! unknown.

use bstr::{BString, ByteSlice};
use percent_encoding::percent_decode;

use crate::formats::input::fields::{decimal, first_word, in_radix, words};
use crate::model::{
    ColdSort, Label, LabelSet, LabelsId, RowId, Sample, StackId, Stacks, Tally, Thread,
};

pub(super) const ORIGIN_COMMENT: &str = "# time 0:";
/// `ID [PROCESS/THREAD/NAME] KEY=VALUE[=UNIT]…`, with texts escaped as in a URL.
pub(super) const LABELS_COMMENT: &str = "# labels:";
pub(super) const SAMPLES_COMMENT: &str = "# samples:";
pub(super) const RADIX: u32 = 36;

/// The samples of one part, as far as they have been read.
#[derive(Default)]
pub(super) struct SampleLines {
    origin: Option<i64>,
    /// By the number in the file, less 1.
    labels: Vec<LabelsId>,
    /// By the number of the `# stack:` line, less 1. Folded names may make two of them equal.
    stacks: Vec<StackId>,
    /// By stack: the sum of its samples.
    sums: Vec<Tally>,
    has_lines: bool,
    is_damaged: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Shared(u64),
    OfRow(usize),
    Unknown,
}

impl SampleLines {
    pub(super) fn add_stack(&mut self, stack: StackId) {
        self.stacks.push(stack);
    }

    /// Takes a comment, if it is about samples.
    pub(super) fn add_line(&mut self, line: &[u8], events: usize, stacks: &mut Stacks) -> bool {
        let after = |start: &str| line.strip_prefix(start.as_bytes()).map(<[u8]>::trim_ascii);
        let read = if let Some(text) = after(SAMPLES_COMMENT) {
            self.add_samples(text, events, stacks)
        } else if let Some(text) = after(LABELS_COMMENT) {
            self.add_labels(text, stacks)
        } else if let Some(text) = after(ORIGIN_COMMENT) {
            self.origin = text.to_str().ok().and_then(|text| text.parse().ok());
            self.origin.map(|origin| stacks.samples.start_by(origin))
        } else {
            return false;
        };
        self.has_lines = true;
        self.is_damaged |= read.is_none();
        true
    }

    /// Whether the samples add up to the tallies of their stacks, if there are any samples.
    pub(super) fn fit(&self, stacks: &Stacks) -> bool {
        let nothing = Tally::default();
        let adds_up = |stack: StackId| {
            let (sum, tally) =
                (self.sums.get(stack.index()).unwrap_or(&nothing), stacks.tally(stack));
            (sum.samples, &sum.costs) == (tally.samples, &tally.costs)
        };
        !self.has_lines || !self.is_damaged && stacks.all().all(adds_up)
    }

    fn add_labels(&mut self, text: &[u8], stacks: &mut Stacks) -> Option<()> {
        let (id, text) = first_word(text);
        decimal(id).filter(|&id| id == self.labels.len() as u64 + 1)?;
        let decoded = |text: &[u8]| BString::from_iter(percent_decode(text));
        let id = |text: &[u8]| if text.is_empty() { Some(None) } else { decimal(text).map(Some) };
        let mut set = LabelSet::default();
        for word in words(text) {
            if let Some((key, value)) = word.split_once_str("=") {
                let (number, unit) = value.split_once_str("=").unzip();
                let (key, value) = (decoded(key), decoded(number.unwrap_or(value)));
                set.labels.push(Label { key, value, unit: unit.map(decoded) });
            } else {
                let (process, rest) = word.split_once_str("/")?;
                let (thread, name) = rest.split_once_str("/")?;
                set.thread =
                    Some(Thread { process: id(process)?, id: id(thread)?, name: decoded(name) });
            }
        }
        set.labels.cold_sort();
        self.labels.push(stacks.samples.add_labels(set));
        Some(())
    }

    fn add_samples(&mut self, text: &[u8], events: usize, stacks: &mut Stacks) -> Option<()> {
        let (fields, rows) = text.split_once_str("=")?;
        let field = |word: &[u8]| match word {
            b"-" => Some(Field::Unknown),
            [b'$', number @ ..] => {
                usize::try_from(decimal(number)?).ok()?.checked_sub(1).map(Field::OfRow)
            }
            _ => decimal(word).map(Field::Shared),
        };
        let fields: Vec<Field> = words(fields).map(field).collect::<Option<_>>()?;
        let mut time = match fields.get(1)? {
            Field::Unknown => None,
            _ => Some(self.origin?),
        };
        self.sums.resize_with(stacks.len(), Tally::default);
        let (mut numbers, mut values) = (Vec::new(), Vec::new());
        for row in words(rows) {
            numbers.clear();
            for digits in row.split(|&byte| byte == b',') {
                numbers.push(in_radix(digits, RADIX)?);
            }
            values.clear();
            for &field in &fields {
                values.push(match field {
                    Field::Shared(value) => value,
                    Field::OfRow(index) => *numbers.get(index)?,
                    Field::Unknown => 0,
                });
            }
            let (&[labels, step, stack, count, length], costs) =
                values.split_first_chunk().filter(|(_, costs)| costs.len() <= events)?;
            let index = |number: u64| usize::try_from(number.checked_sub(1)?).ok();
            let labels =
                if labels == 0 { LabelsId::NONE } else { *self.labels.get(index(labels)?)? };
            let stack = *self.stacks.get(index(stack)?)?;
            let sum = &mut self.sums[stack];
            sum.add_samples(count).and(sum.add_costs(costs)).ok()?;
            if let Some(time) = &mut time {
                *time = time.checked_add_unsigned(step)?;
            }
            stacks.add_tallied(Sample { stack, labels, time, length, count, costs }).ok()?;
        }
        Some(())
    }
}
