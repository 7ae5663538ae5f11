//! Outputs hold nothing private that their user did not ask for.

use crate::support::page::unpacked;
use crate::support::{Command, Role, Shell, assert_has, assert_lacks};

/// The command lines of all outputs that are made to be shared.
fn shared_outputs(input: &str) -> Vec<String> {
    let commands = Command::with_roles(&[Role::View, Role::Diff]).into_iter();
    let shared = commands.filter(|command| command.name != "callgrind-report");
    let line = |command: Command| match command.role {
        Role::Diff => command.line(input, "-") + " --markdown",
        _ => command.line(input, "-"),
    };
    let more = [
        format!("callgrind2map {input} --group file"),
        format!("callgrind2html {input} --base {input}"),
        format!("callgrind2html {input} other"),
    ];
    shared.map(line).chain(more).collect()
}

#[test]
fn shared_outputs_name_the_program_without_its_arguments() {
    let with_command = "cmd: ./app --password=hunter2\nevents: Ir\nfn=main\n1 5\n";
    let of_py_spy = "process 7:\"./app -c a; b --password=hunter2\";main (a.py:1) 5\n";
    for input in [with_command, of_py_spy] {
        let shell = Shell::with("in", input).and("other", with_command.replace("./app", "b"));
        for line in shared_outputs("in") {
            for options in ["", "--mine", "--fold none"] {
                let output = unpacked(&shell.ok(&format!("{line} {options} | gzip -dcf")).out);
                assert_lacks(&output, "hunter2");
                let names_nothing = line.starts_with("callgrind2folded") || input == of_py_spy;
                assert!(output.contains("./app") || names_nothing, "{line}");
            }
        }
        assert_has(&shell.ok("callgrind2dot in").out, "./app");
        for private in ["callgrind-report", "callgrind-report --json", "callgrind-merge"] {
            assert_has(&shell.ok(&format!("{private} in")).out, "--password=hunter2");
        }
    }
}

#[test]
fn a_title_stands_in_place_of_the_program_and_stays_text() {
    let profile = "cmd: ./app 1\nevents: Ir\nfn=main\n1 5\n";
    let shell = Shell::with("in", profile).and("other", profile);
    let has_heading = |line: &String| !line.contains("2folded") && !line.contains("2pprof");
    for line in shared_outputs("in").into_iter().filter(has_heading) {
        let output = shell.ok(&format!(r#"{line} --title $'Nightly run\e "</title><b>'"#)).out;
        assert_has(&output, "Nightly run");
        assert_lacks(&output, "./app");
        assert_lacks(&output, "\u{1b}");
        let is_markup = line.contains("2html") || line.contains("2map");
        assert!(!(is_markup && output.contains("<b>")), "{line}");
    }
}
