//! Cut and damaged input gives a profile or an error with its line, and never a panic.

use callgrind_tools::formats::{
    self, Cause, Content, Executable, Format, Input, ReadOptions, Reader,
};
use callgrind_tools::model::Part;
use callgrind_tools::names::Pattern;
use callgrind_tools::transform::{SelectOptions, StripOptions, select, strip};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::generate::check;
use crate::support::{canonical, parse, profile_samples, sample};

#[derive(Clone, Debug)]
enum Damage {
    Cut(Index),
    Replace(Index, u8),
    Remove(Index, usize),
    Repeat(Index, Index),
    Insert(Index, &'static str),
}

fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let at = any::<Index>;
    let texts = prop::sample::select(&[
        "\n",
        " ",
        "\t",
        "-",
        "(",
        "[",
        "0",
        "18446744073709551615",
        "99999999999999999999999",
    ]);
    let damage = prop_oneof![
        at().prop_map(Damage::Cut),
        (at(), any::<u8>()).prop_map(|(at, byte)| Damage::Replace(at, byte)),
        (at(), 1..200_usize).prop_map(|(at, length)| Damage::Remove(at, length)),
        (at(), at()).prop_map(|(from, to)| Damage::Repeat(from, to)),
        (at(), texts).prop_map(|(at, text)| Damage::Insert(at, text)),
    ];
    prop::collection::vec(damage, 1..4)
}

fn damaged(mut bytes: Vec<u8>, damages: &[Damage]) -> Vec<u8> {
    for damage in damages {
        let length = bytes.len();
        let range =
            |at: &Index, size: usize| at.index(length + 1)..length.min(at.index(length + 1) + size);
        let (range, new) = match damage {
            Damage::Cut(at) => (range(at, length), Vec::new()),
            Damage::Replace(at, byte) => (range(at, 1), vec![*byte]),
            Damage::Remove(at, size) => (range(at, *size), Vec::new()),
            Damage::Repeat(from, to) => (range(to, 0), bytes[range(from, 200)].into()),
            Damage::Insert(at, text) => (range(at, 0), text.as_bytes().into()),
        };
        bytes.splice(range, new);
    }
    bytes
}

fn check_input(bytes: &[u8]) {
    match formats::read(bytes) {
        Ok((profile, _)) if profile.parts.is_empty() => {}
        Ok((profile, _)) => {
            let again = parse(canonical(&profile));
            assert!(
                again
                    .parts
                    .iter()
                    .map(|it| it.totals())
                    .eq(profile.parts.iter().map(|it| it.totals()))
            );
            let mut options = SelectOptions::default();
            options.focus.push(Pattern::new("*e*"));
            options.ignore.push(Pattern::new("*o*"));
            for (selected, whole) in
                select(profile.clone(), &options).unwrap().profile.parts.iter().zip(&profile.parts)
            {
                assert!(
                    selected
                        .totals()
                        .iter()
                        .zip(whole.totals())
                        .all(|(selected, whole)| selected <= whole)
                );
            }
            let stripped = strip(profile, &StripOptions::default()).unwrap().profile;
            assert!(
                again.parts.iter().map(Part::totals).eq(stripped.parts.iter().map(Part::totals))
            );
        }
        Err(error) => {
            let is_about_all =
                matches!(error.cause, Cause::Empty | Cause::Unrecognised | Cause::Overflow(_));
            // Binary formats and JSON have no lines to count.
            let content = Input::open(bytes).map(|input| input.content());
            let has_lines = matches!(content, Ok(Content::Text(_))) && !bytes.starts_with(b"{");
            assert!(error.line.is_some() || is_about_all || !has_lines, "{error}");
        }
    }
}

#[test]
fn every_reader_survives_damage() {
    const LARGEST_LINES: usize = 40_000;
    for &format in Format::ALL {
        let mut samples = profile_samples().iter().map(|path| sample(path)).collect::<Vec<_>>();
        samples.retain(|it| Input::open(&it[..]).unwrap().content().format() == Some(format));
        samples.sort_by_key(Vec::len);
        let small = samples.partition_point(|bytes| bytes.len() < LARGEST_LINES);
        assert!(!samples.is_empty(), "{format:?} has no sample");
        check(
            if small > 0 { 600 } else { 60 },
            (0..small.max(1), damages()),
            |(index, damages)| check_input(&damaged(samples[index].clone(), &damages)),
        );
    }
    check(600, damages(), |damages| {
        check_input(&damaged(b"main;a b;qsort;c 12\nmain;d 3\n".repeat(4), &damages))
    });
}

#[test]
fn the_perf_data_reader_survives_damage() {
    let samples =
        ["flat", "fp", "pipe"].map(|it| sample(&format!("samples/perf-data/{it}.data.gz")));
    check(40, (0..samples.len(), damages()), |(index, damages)| {
        check_input(&damaged(samples[index].clone(), &damages))
    });
}

#[test]
fn the_gmon_reader_survives_damage() {
    let [elf, gnu, bsd] = ["walk-pie.elf", "walk-pie.gmon", "walk-pie-bsd.gmon"]
        .map(|name| sample(&format!("samples/gprof/{name}")));
    check(600, (0..3_usize, damages()), |(which, damages)| {
        let mut files = [elf.clone(), gnu.clone(), bsd.clone()];
        files[which] = damaged(files[which].clone(), &damages);
        let Ok(executable) = Executable::parse(b"walk", files[0].clone()) else { return };
        let mut reader = Reader::new(ReadOptions::default());
        if reader.read_gmon(&executable, &files[which.max(1)]).is_ok() {
            reader
                .finish()
                .into_iter()
                .filter(|it| !it.parts.is_empty())
                .for_each(|it| _ = parse(canonical(&it)));
        }
    });
}

/// These formats end in a line that shows them to be whole.
#[test]
fn a_cut_at_any_byte_loses_no_cost_without_a_word() {
    for path in [
        "callgrind/bb.callgrind",
        "pose/simple.txt",
        "fnccheck/reconstructed-1.4-demo.txt",
        "gprof/brief.gprof",
    ] {
        let whole = sample(&format!("samples/{path}"));
        let totals = parse(&whole).parts[0].totals().to_vec();
        for length in (0..whole.len()).step_by(whole.len().div_ceil(1500)) {
            if let Ok((profile, warnings)) = formats::read(&whole[..length]) {
                let is_whole = profile.parts.first().is_some_and(|part| part.totals() == totals);
                assert!(
                    is_whole || warnings.iter().any(|it| !it.is_note),
                    "{path} cut at {length}"
                );
            }
        }
    }
}
