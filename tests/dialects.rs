//! The smallest inputs in the dialects of several profilers, against their true values.

use crate::support::{Report, Shell, assert_has, expected};

#[test]
fn each_sample_has_its_true_figures() {
    for [file, function, percent, also] in expected("dialects") {
        let (shell, path) = (Shell::new(), format!("samples/dialects/{file}"));
        if let Some(cure) = also.strip_prefix("refused, naming ") {
            assert_has(&shell.error(&format!("callgrind-report {path}")), cure);
            continue;
        }
        let ran = shell.ok(&format!("callgrind-report --json {path}"));
        let converted = shell.ok(&format!("any2callgrind {path}")).out;
        for report in [Report::from_json(&ran.out), shell.report(&format!("any2callgrind {path}"))]
        {
            let found = report.all(&function).into_iter().max_by_key(|it| it.own[0]).unwrap();
            let samples = report.events.iter().position(|event| event == "Samples");
            let event = if also == "in Samples" { samples.unwrap() } else { 0 };
            let share = 100.0 * found.own[event] as f64 / report.totals[event] as f64;
            assert_eq!(share.round().to_string(), percent, "{file}");
            match &*also {
                "" | "in Samples" => {}
                "a warning" => assert_has(&ran.err, "warning"),
                "in the object [millfs]" => assert_eq!(found.object, "[millfs]"),
                "no count of calls" => assert_eq!(found.calls, None, "{file}"),
                "the program is Mill Render" => assert_has(&converted, "cmd: Mill Render\n"),
                other => panic!("`{other}` is not checked"),
            }
        }
    }
}
