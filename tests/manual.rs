//! The examples in the README and the manual.
//!
//! A `console` block is run, in one directory per page, and must print what it shows; `...`
//! stands for any lines, or for any text within one. A page with a `console tools` block, which
//! needs other programs, runs those blocks too among the ignored tests.

use std::fs;

use wildcard::WildcardBuilder;

use crate::support::{Shell, assert_has, commands, root, sh};

fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

fn run_examples(kinds: &[&str]) {
    let mut count = 0;
    for (page, text) in pages() {
        let shell = Shell::new();
        let blocks =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        for (_, block) in blocks.filter(|(kind, _)| kinds.contains(kind)) {
            for example in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let printed = shell.ok(&format!("exec 2>&1; {command}")).out;
                let pattern = shown.trim_end().replace("...", "\0");
                let pattern = WildcardBuilder::new(pattern.as_bytes())
                    .without_escape()
                    .without_one_metasymbol()
                    .with_any_metasymbol(0);
                let fits = pattern.build().unwrap().is_match(printed.trim_end().as_bytes());
                assert!(fits, "{page}: `{command}` prints:\n{printed}");
                count += 1;
            }
        }
    }
    assert!(count > 10);
}

#[test]
fn examples_print_what_they_show() {
    run_examples(&["console"]);
}

#[test]
#[ignore = "needs g++, valgrind, graphviz and GNU parallel"]
fn examples_with_other_programs_print_what_they_show() {
    run_examples(&["console", "console tools"]);
}

#[test]
#[ignore = "needs make, gcc, and perf or valgrind"]
fn the_job_for_ci_fails_on_the_benchmark_that_grew() {
    let page = fs::read_to_string(root().join("docs/ci.md")).unwrap();
    let (_, step) = page.split_once("- run: |\n").unwrap();
    let program = r#"#include <string.h>
        __attribute__((noinline)) void sift(long rounds) { for (volatile long i = 0; i < rounds; i++); }
        int main(int count, char **words) { sift(20000000L * (strstr(words[1], "large") ? FACTOR : 1)); }"#;
    let shell = Shell::with("job", step.split_once("```").unwrap().0).and("app.c", program);
    shell.ok(r"for side in old:1 new:4; do
        folder=${side%:*}; mkdir -p $folder/benchmarks; touch $folder/benchmarks/{small,large}; cp app.c $folder
        printf 'CFLAGS = -O2 -g -DFACTOR=%s\napp:\n' ${side#*:} > $folder/Makefile; done");
    let ran = shell.run("GITHUB_STEP_SUMMARY=summary bash -e job");
    assert_eq!(ran.status, 1, "{}", ran.err);
    let summary = shell.ok("cat summary").out;
    assert!(summary.starts_with("### Failed"), "{summary}");
    assert_has(summary.split_once("#### `large`\n").unwrap().1, "`sift`");
    assert_has(&summary, "`small` |");
}

#[test]
fn every_option_is_in_the_manual() {
    let manual: String = pages().into_iter().map(|(_, text)| text).collect();
    for command in commands() {
        let help = sh(&format!("{command} --help"));
        let options = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let names = options
            .filter_map(|line| line.split([' ', ',', '[']).find(|word| word.starts_with("--")));
        names.chain([&*command]).for_each(|name| assert_has(&manual, name));
    }
}
