//! `callgrind-report --timeline`: the chart, and the phases.

use serde_json::Value;

use crate::support::{Script, Shell, assert_has, sh};

const MAIN: (&str, u64) = ("app", 7);

/// The function, the thread, and the first and the last millisecond, in the order of time.
fn phases_in(report: &Value) -> Vec<(&str, &str, u64, u64)> {
    let time = |seconds: &Value| (seconds.as_f64().unwrap() * 1000.0).round() as u64;
    let rows = report["phases"].as_array().unwrap().iter();
    let mut phases: Vec<_> = rows
        .map(|it| {
            (
                it["function"].as_str().unwrap(),
                it["thread"].as_str().unwrap(),
                time(&it["from"]),
                time(&it["to"]) - 1,
            )
        })
        .collect();
    phases.sort_by_key(|&(_, thread, from, _)| (from, thread));
    phases
}

fn timeline(script: &mut Script) -> Value {
    Shell::with("in", script.text()).json("callgrind-report --timeline --json in")
}

fn steady(time: u64) -> &'static str {
    ["main;serve;parse;hash", "main;serve;reply;hash", "main;serve;reply"][(time % 3) as usize]
}

#[test]
fn a_phase_is_named_after_the_innermost_function_that_sets_it_apart() {
    let stack = |time| match time {
        0..50 => "main;start;load;lib_inflate",
        400..420 => "main;serve;slow_path;rehash;hash",
        700..719 => "main;serve;too_short;hash",
        _ => steady(time),
    };
    let report = timeline(Script::default().run(MAIN, 0..1000, stack));
    assert_eq!(phases_in(&report), [("load", "app", 0, 49), ("rehash", "app", 400, 419)]);
}

#[test]
fn a_helper_that_is_rare_but_shared_does_not_name_a_phase() {
    let stack = |time| match time {
        400..450 => "main;spike;copy",
        _ if time % 20 == 0 => "main;serve;copy",
        _ => "main;serve",
    };
    let report = timeline(Script::default().run(MAIN, 0..1000, stack));
    assert_eq!(Vec::from_iter(phases_in(&report).iter().map(|it| it.0)), ["spike"]);
}

#[test]
fn each_repeat_is_a_row_and_the_eight_largest_are_listed() {
    let stack =
        |time: u64| if time % 300 < 20 + time / 300 { "main;collect" } else { steady(time) };
    let report = timeline(Script::default().run(MAIN, 0..3600, stack));
    let costs = report["phases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["cost"].as_u64().unwrap() / 1_000_000);
    assert_eq!(Vec::from_iter(costs), [31, 30, 29, 28, 27, 26, 25, 24]);
    assert_eq!(report["phases_left_out"], 4);
}

#[test]
fn a_phase_may_be_rare_in_its_thread_or_only_in_the_program() {
    let mut script = Script::default();
    script.run(("packer", 8), 0..1000, |_| "pack").run(("pool-1", 9), 0..1000, steady);
    script.run(("pool-2", 10), 0..1000, |time| {
        if (200..240).contains(&time) { "pack" } else { steady(time) }
    });
    script.run(("gc", 11), 300..330, |_| "sweep").run(("gc", 11), 800..830, |_| "sweep");
    let expected =
        [("pack", "pool-2", 200, 239), ("sweep", "gc", 300, 329), ("sweep", "gc", 800, 829)];
    assert_eq!(phases_in(&timeline(&mut script)), expected);
}

#[test]
fn stalls_are_found_in_a_program_that_mostly_waits() {
    let mut script = Script::default();
    for time in (0..3000).step_by(30).filter(|time| time % 1000 < 500 || time % 1000 > 700) {
        script.sample(MAIN, 1000 * time, "main;serve");
    }
    script.run(MAIN, 500..700, |_| "main;stall").run(MAIN, 1500..1700, |_| "main;stall");
    assert_eq!(
        phases_in(&timeline(&mut script)),
        [("stall", "app", 500, 699), ("stall", "app", 1500, 1699)]
    );
}

#[test]
fn steady_runs_have_no_phases_after_their_start() {
    let random = |time: u64| {
        (time
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
            >> 40)
            % 100
    };
    let steps = ["main;a", "main;b", "main;c", "main;d", "main;e"];
    let runs: [&dyn Fn(u64) -> usize; 5] = [
        &|_| 0,
        &|time| (random(time) / 20) as usize,
        &|time| (time / 40 % 2) as usize,
        &|time| (time / 40 % 5) as usize,
        &|time| (time % 100 < 22).into(),
    ];
    for step in runs {
        let stack = |time| if time < 60 { "main;start" } else { steps[step(time)] };
        assert_eq!(
            phases_in(&timeline(Script::default().run(MAIN, 0..4000, stack))),
            [("start", "app", 0, 59)]
        );
    }
}

#[test]
fn only_the_innermost_500_functions_can_name_a_phase() {
    for (depth, count) in [(499, 1), (500, 0)] {
        let below = Vec::from_iter((0..depth).map(|it| format!("f{it}"))).join(";");
        let stacks = [format!("usual;{below}"), format!("rare;{below}")];
        let stack = |time| &*stacks[usize::from(time < 20)];
        assert_eq!(phases_in(&timeline(Script::default().run(MAIN, 0..70, stack))).len(), count);
    }
}

#[test]
fn a_long_wait_is_a_phase_of_the_wall_time() {
    let mut script = Script::default();
    script.run(MAIN, 0..300, steady).wait(MAIN, 300_000, Some(200_000), "OUT", "main;lock").run(
        MAIN,
        500..800,
        steady,
    );
    let report =
        Shell::with("in", script.text()).json("callgrind-report --timeline --json --event wall in");
    assert_eq!(phases_in(&report), [("lock", "app", 300, 499)]);
}

#[test]
fn losing_the_cpu_is_no_phase() {
    let mut script = Script::default();
    script.run(MAIN, 0..300, steady).run(MAIN, 500..800, steady);
    script.wait(MAIN, 300_000, Some(200_000), "OUT preempt", "main;serve;unlucky");
    let report =
        Shell::with("in", script.text()).json("callgrind-report --timeline --json --event wall in");
    assert_eq!(phases_in(&report), []);
}

#[test]
fn a_helper_that_other_threads_use_does_not_name_a_phase() {
    let mut script = Script::default();
    script.run(MAIN, 0..500, |time| if time < 50 { "main;init;hash" } else { "main;poll" });
    script.run(("pool", 8), 0..500, |_| "serve;hash");
    assert_eq!(phases_in(&timeline(&mut script)), [("init", "app", 0, 49)]);
}

#[test]
fn the_threads_of_a_dump_stay_together_when_their_parts_are_numbered_anew() {
    let (shell, files) = (Shell::new(), "samples/callgrind/threads-dumps/*");
    let direct = shell.json(&format!("callgrind-report --timeline --json {files}"));
    let merged = shell.json(&format!(
        "callgrind-merge --keep-parts {files} | callgrind-report --timeline --json"
    ));
    assert_eq!(direct["threads"][0]["costs"], serde_json::json!([0, 0, 114_916]));
    assert_eq!(merged["threads"], direct["threads"]);
}

#[test]
fn planted_phases_are_found_and_their_times_select_their_cost() {
    let (shell, file) = (Shell::new(), "samples/timeline/depot.txt.gz");
    let report = shell.json(&format!(
        "perf2callgrind {file} | callgrind-strip | callgrind-report --timeline --json"
    ));
    assert_depots_phases(&report);
    for phase in report["phases"].as_array().unwrap() {
        let options =
            format!("--time {}..{} --thread {}", phase["from"], phase["to"], phase["thread"]);
        assert_eq!(
            shell.json(&format!("callgrind-report --json {options} {file}"))["totals"][0],
            phase["cost"]
        );
    }
    let lanes = report["threads"].as_array().unwrap().iter();
    let drawn: u64 =
        lanes.flat_map(|it| it["costs"].as_array().unwrap()).map(|it| it.as_u64().unwrap()).sum();
    assert_eq!(report["totals"][0], drawn);
}

#[track_caller]
fn assert_depots_phases(report: &Value) {
    let mut found: Vec<_> = phases_in(report).iter().map(|it| (it.0, it.1)).collect();
    found.sort();
    let others = [("load_catalogue", "depot"), ("rebuild_index", "worker-2")];
    assert_eq!(found, [&[("compact", "worker-0"); 3][..], &others].concat());
}

#[test]
fn many_threads_are_gathered_by_their_names_without_numbers() {
    let mut script = Script::default();
    for number in 0..50 {
        script.run((&format!("pool-{number}"), 100 + number), 0..4, steady);
    }
    for (letter, id) in ('a'..='l').zip(10..) {
        script.run((&format!("{letter}1"), id), 0..30 - id, steady);
    }
    let report = timeline(&mut script);
    let names: Vec<_> = report["threads"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect();
    assert_eq!(names, ["pool-* ×50", "a1", "b1", "c1", "d1", "e1", "f1", "g1", "h1", "others ×4"]);
}

#[test]
fn in_a_run_of_dumps_a_phase_is_a_list_of_parts() {
    let dump = |number: u64| {
        let callee = if (5..=7).contains(&number) { "rebuild" } else { "serve" };
        format!(
            "pid: 9\npart: {number}\ndesc: Trigger: --dump-every-bb=9\nevents: Ir\nfn=main\n1 5\ncfn={callee}\ncalls=1 1\n1 95\n\
             fn={callee}\n1 15\ncfn=hash\ncalls=1 1\n1 80\nfn=hash\n1 80\n"
        )
    };
    let shell = Shell::with("in", String::from_iter((1..=20).map(dump)));
    let phases = &shell.json("callgrind-report --timeline --json in")["phases"];
    assert_eq!(phases.as_array().unwrap().len(), 1);
    assert_eq!((&phases[0]["function"], &phases[0]["cost"]), (&"rebuild".into(), &300.into()));
    assert_has(&shell.ok("callgrind-report --timeline in").out, "1  5-7  ");
    assert_eq!(shell.report("callgrind-merge --part 5-7 in").get("rebuild").inclusive, [285]);
}

#[test]
#[ignore = "needs script, from bsdutils"]
fn the_chart_fits_the_terminal() {
    for width in [50, 80, 160] {
        let command = "callgrind-report --timeline samples/timeline/depot.txt.gz";
        let text =
            sh(&format!("NO_COLOR=1 script -qec 'stty cols {width} rows 40; {command}' /dev/null"));
        let widest = text.lines().map(|line| line.chars().count()).max().unwrap();
        assert!((width * 3 / 4..=width).contains(&widest), "{text}");
    }
}
