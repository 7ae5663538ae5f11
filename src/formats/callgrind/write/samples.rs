//! Samples, as comments after a part's stacks. The reader's module describes the lines.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::text::Text;
use crate::formats::callgrind::samples::{LABELS_COMMENT, ORIGIN_COMMENT, RADIX, SAMPLES_COMMENT};
use crate::model::{ColdSort, IndexSet, LabelSet, LabelsId, Sample, Samples, Stacks};

const ROWS_PER_LINE: usize = 200;

/// `numbers` has the place of each stack in the file.
pub(super) fn write_samples(
    stacks: &Stacks,
    numbers: &[u64],
    text: &mut Text,
    output: &mut dyn Write,
) -> io::Result<()> {
    let samples = &stacks.samples;
    if samples.iter().next().is_none() {
        return Ok(());
    }
    let origin = samples.origin().filter(|_| samples.timed().next().is_some());
    if let Some(origin) = origin {
        text.add(ORIGIN_COMMENT).add(" ").add(&origin.to_string()).add("\n");
    }
    let label_numbers = write_labels(samples, text, output)?;
    let table = Table { stacks: numbers, labels: &label_numbers, origin: origin.unwrap_or(0) };

    let sums = stacks.sums_by_labels(|sample| sample.time.is_none());
    let mut untimed: Vec<Sample> =
        sums.iter().map(|(&key, sum)| Sample::of_sum(key, sum)).collect();
    untimed.cold_sort_by_key(|sample| (label_numbers[sample.labels], numbers[sample.stack]));
    for series in untimed.chunk_by(|a, b| a.labels == b.labels) {
        for rows in series.chunks(ROWS_PER_LINE) {
            table.write_line(rows, text);
            text.pass_on_if_long(output)?;
        }
    }

    // Samples with the same labels and of the same event share most of their fields.
    let series = |index: usize| {
        let sample = samples.get(index);
        (label_numbers[sample.labels], sample.costs.iter().position(|&cost| cost > 0).unwrap_or(0))
    };
    let key = |index: usize| {
        let (labels, event) = series(index);
        (labels, event as u32, samples.get(index).time.unwrap_or(0), index)
    };
    let details = |index: usize| {
        let Sample { stack, length, count, costs, .. } = samples.get(index);
        (numbers[stack], length, count, costs)
    };
    let mut timed: Vec<_> = samples.timed().map(key).collect();
    timed.sort_unstable_by(|a, b| {
        (a.0, a.1, a.2).cmp(&(b.0, b.1, b.2)).then_with(|| details(a.3).cmp(&details(b.3)))
    });
    for series in timed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        for rows in series.chunks(ROWS_PER_LINE) {
            table.write_line(&Vec::from_iter(rows.iter().map(|row| samples.get(row.3))), text);
            text.pass_on_if_long(output)?;
        }
    }
    Ok(())
}

/// Writes the sets that are in use, in their order, and gives the number of each.
fn write_labels(
    samples: &Samples,
    text: &mut Text,
    output: &mut dyn Write,
) -> io::Result<Vec<u32>> {
    let mut used = Vec::from_iter(IndexSet::from_iter(samples.iter().map(|sample| sample.labels)));
    used.retain(|&id| id != LabelsId::NONE);
    used.cold_sort_by_key(|&id| samples.labels(id));
    let mut numbers = vec![0; samples.label_sets().len()];
    for (id, number) in used.into_iter().zip(1..) {
        numbers[id] = number;
        let LabelSet { thread, labels } = samples.labels(id);
        text.add(LABELS_COMMENT).add(" ").number(number.into());
        if let Some(thread) = thread {
            text.add(" ");
            for id in [thread.process, thread.id] {
                text.add(&id.map(|id| id.to_string()).unwrap_or_default()).add("/");
            }
            escape(text, &thread.name);
        }
        for label in labels {
            escape(text.add(" "), &label.key);
            for piece in [&label.value].into_iter().chain(&label.unit) {
                escape(text.add("="), piece);
            }
        }
        text.add("\n").pass_on_if_long(output)?;
    }
    Ok(numbers)
}

fn escape(text: &mut Text, piece: &[u8]) {
    const SPECIAL: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'=');
    for piece in percent_encode(piece, SPECIAL) {
        text.add(piece);
    }
}

/// The numbers that stacks and labels have in the file, and its time 0.
struct Table<'a> {
    stacks: &'a [u64],
    labels: &'a [u32],
    origin: i64,
}

impl Table<'_> {
    /// `rows` are in the order of their times, or none has a time.
    fn write_line(&self, rows: &[Sample], text: &mut Text) {
        let column = |of: &dyn Fn(&Sample) -> u64| Some(Vec::from_iter(rows.iter().map(of)));
        let mut latest = self.origin;
        let step =
            |row: &Sample| row.time.map(|time| time.abs_diff(std::mem::replace(&mut latest, time)));
        let events = rows.iter().map(|row| row.costs.len()).max().unwrap_or(0);
        let costs =
            (0..events).map(|event| column(&|row| row.costs.get(event).copied().unwrap_or(0)));
        let fields = [
            column(&|row| self.labels[row.labels].into()),
            rows.iter().map(step).collect(),
            column(&|row| self.stacks[row.stack]),
            column(&|row| row.count),
            column(&|row| row.length),
        ];
        const STACK: usize = 2;

        let mut varying: IndexSet<Vec<u64>> = IndexSet::default();
        text.add(SAMPLES_COMMENT);
        for (place, field) in fields.into_iter().chain(costs).enumerate() {
            match field {
                None => text.add(" -"),
                // A row always has its stack, so that none is empty.
                Some(values) if place != STACK && values.iter().all(|&it| it == values[0]) => {
                    text.add(" ").number(values[0])
                }
                Some(values) => text.add(" $").number(varying.insert_full(values).0 as u64 + 1),
            };
        }
        text.add(" =");
        for row in 0..rows.len() {
            for (place, values) in varying.iter().enumerate() {
                text.add(if place == 0 { " " } else { "," }).in_radix(values[row], RADIX);
            }
        }
        text.add("\n");
    }
}
