//! The law of a diff's causes: words and figure agree, and none exceeds its run.

/// A cost or a count as text shows it, in its smallest unit, and how far rounding may have moved it.
fn figure(text: &str) -> (f64, f64) {
    let mut words =
        text.trim_start_matches("the expected ").trim_start_matches('~').split([' ', ':']);
    let number = words.next().unwrap().trim_end_matches(',').replace(',', "");
    let number: f64 =
        if number == "once" { 1.0 } else { number.parse().unwrap_or_else(|_| panic!("{text}")) };
    let units = [
        ("ns", 1.0),
        ("µs", 1e3),
        ("ms", 1e6),
        ("s", 1e9),
        ("B", 1.0),
        ("KiB", 1024.0),
        ("MiB", 1024.0 * 1024.0),
    ];
    let word = words.next().unwrap_or_default().trim_end_matches(',');
    match units.iter().find(|(unit, _)| *unit == word) {
        Some((_, size)) => (number * size, number.abs() * size / 100.0),
        None => (number, 0.0),
    }
}

/// Checks the text of a diff, and gives the number of its causes.
#[track_caller]
pub fn assert_causes_agree(out: &str) -> usize {
    let totals = out.lines().find(|line| line.contains(" → ") && line.contains(": ")).unwrap();
    let (old, new) = totals.split_once(": ").unwrap().1.split_once(" → ").unwrap();
    let run = figure(old).0.max(figure(new).0) * 1.01;
    let causes = out.split("\n\n").nth(1).unwrap().lines();
    let causes = Vec::from_iter(
        causes
            .filter(|it| it.contains(": ") && (it.contains(" spends ") || it.contains(" calls "))),
    );
    for cause in &causes {
        let (words, change) = cause.rsplit_once(": ").unwrap();
        let ((change, slack), after) =
            (figure(change), |word| words.split_once(word).map(|it| it.1));
        let before = after(", not ").map_or((0.0, 0.0), figure);
        assert!(change.abs() <= run, "{cause}\n{out}");
        if let Some((now, more_slack)) = after(" spends ").map(figure) {
            assert!(
                (now - before.0 - change).abs() <= slack + more_slack + before.1,
                "{cause}\n{out}"
            );
            assert!(now.max(before.0) <= run, "{cause}\n{out}");
        } else if let Some((calls, _)) = words
            .split_once(", not ")
            .filter(|_| !words.contains(" now calls ") && !words.contains(" no longer "))
        {
            let count = calls.trim_end_matches(" times").rsplit(' ').next().unwrap();
            assert_eq!(figure(count).0 > before.0, change > 0.0, "{cause}\n{out}");
        } else {
            assert_eq!(words.contains(" now calls "), change > 0.0, "{cause}\n{out}");
        }
    }
    causes.len()
}
