//! `--why` and the causes of a diff, on scripts in which a line was planted.

use serde_json::Value;

use super::planted::{Regression, Script, name};
use super::recordings::{Recording, total};
use crate::support::Random;
use crate::support::Shell;
use crate::support::causes::assert_causes_agree;

const TRIALS: u64 = 60;

/// Scripts whose runs cost more are skipped, to keep the files small.
const MOST_COST: u64 = 3_000_000;

fn trials() -> u64 {
    std::env::var("SIMULATOR_SEEDS").map_or(TRIALS, |seeds| TRIALS * seeds.parse::<u64>().unwrap())
}

/// Runs `trial` on ever new seeds until enough have given a verdict: nothing, or a miss.
#[track_caller]
fn assert_nine_in_ten(topic: &str, trial: impl Fn(&mut Random) -> Option<Result<(), String>>) {
    let verdicts = (0..).filter_map(|seed| trial(&mut Random::new(seed, topic)));
    let misses: Vec<_> = verdicts.take(trials() as usize).filter_map(Result::err).collect();
    println!("{topic}: {} misses in {}\n{}", misses.len(), trials(), misses.join("\n"));
    assert!(10 * misses.len() as u64 <= trials(), "{topic}: too many misses");
}

#[test]
fn why_names_a_planted_loop_first() {
    for recording in [Recording::Levels, Recording::Invocations] {
        assert_nine_in_ten(&format!("loop in {recording:?}"), |random| {
            let mut script = Script::new(random);
            let (planted, function) = script.plant_loop(random);
            let shell = (total(&script) < MOST_COST)
                .then(|| Shell::with("in", recording.write(&script, random)))?;
            let out =
                shell.ok(&format!("callgrind-report --top 0 --why {} in", name(function))).out;
            let place = format!(" at app.c:{}:", script.line(planted));
            Some(match out.lines().nth(3).unwrap().contains(&place) {
                true => Ok(()),
                false => Err(format!("expected{place}\n{out}")),
            })
        });
    }
}

#[test]
fn why_names_no_line_from_samples() {
    let random = &mut Random::new(0, "samples");
    let mut script = Script::new(random);
    let (_, function) = script.plant_loop(random);
    let shell = Shell::with("in", Recording::Samples.write(&script, random));
    let out = shell.ok(&format!("callgrind-report --why {} in", name(function))).out;
    assert!(out.contains("does not count calls") && !out.contains("app.py:"), "{out}");
}

fn plant_regressions(recording: Recording) {
    assert_nine_in_ten(&format!("regression in {recording:?}"), |random| {
        let old = Script::new(random);
        let (mut new, regression) = (old.clone(), random.pick(&Regression::ALL));
        let planted = new.plant(regression, random)?;
        let has_no_line =
            (recording, regression) == (Recording::Invocations, Regression::CostlierLine);
        let planted = if has_no_line { (planted.0, 0) } else { planted };
        let (was, is) = (total(&old), total(&new));
        // Samples cannot show less.
        (is > was + was / 20 && was > 50_000 && is < MOST_COST).then_some(())?;
        let shell = Shell::with("old", recording.write(&old, random))
            .and("new", recording.write(&new, random));
        let (text, json) = (
            shell.ok("callgrind-diff --top 0 old new").out,
            shell.ok("callgrind-diff --json old new").out,
        );
        assert_causes_agree(&text);
        let first = serde_json::from_str::<Value>(&json).unwrap()["causes"][0].take();
        Some(match first["line"] == new.line(planted) {
            true => Ok(()),
            false => Err(format!("expected {regression:?} at line {}\n{text}", new.line(planted))),
        })
    });
}

#[test]
fn a_planted_regression_is_the_first_cause_with_levels() {
    plant_regressions(Recording::Levels);
}

#[test]
fn a_planted_regression_is_the_first_cause_with_counted_stacks() {
    plant_regressions(Recording::Invocations);
}

#[test]
fn a_planted_regression_is_the_first_cause_with_samples() {
    plant_regressions(Recording::Samples);
}

#[test]
fn two_sampled_runs_of_one_script_have_no_cause() {
    assert_nine_in_ten("no change", |random| {
        let script = Some(Script::new(random)).filter(|script| total(script) < MOST_COST)?;
        let [old, new] = [(); 2].map(|()| Recording::Samples.write(&script, random));
        let json = Shell::with("old", old).and("new", new).ok("callgrind-diff --json old new").out;
        Some(if json.contains(r#""causes":[]"#) { Ok(()) } else { Err(json) })
    });
}
