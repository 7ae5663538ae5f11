//! Recordings of Java, TypeScript and Python, against what other programs read in them.

use crate::support::{Report, Shell, expected};

#[test]
fn each_sample_has_its_true_figures() {
    for [file, event, function, source, own] in expected("languages") {
        let input = format!("--strict --symfs samples/languages samples/languages/{file}");
        let direct =
            Report::from_json(&Shell::new().ok(&format!("callgrind-report --json {input}")).out);
        for report in [direct, Report::of(&format!("any2callgrind {input}"))] {
            let column = report.events.iter().position(|it| *it == event).unwrap();
            let found = report.functions.iter().find(|it| it.name == function);
            let found =
                found.unwrap_or_else(|| panic!("{file}: {function} in {:?}", report.names()));
            assert_eq!(
                (&found.file, found.own[column].to_string()),
                (&source, own.clone()),
                "{file}: {function}"
            );
        }
    }
}
