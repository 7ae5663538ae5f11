//! Source text is shown only where that is safe, and only for the file that it belongs to.

use crate::support::{Shell, assert_has, assert_lacks};

const VIEWS: [&str; 3] =
    ["callgrind-report --lines", "callgrind-report --source", "callgrind2html --source"];

/// A profile with a function for each of these files, and its cost at this line.
fn profile(lines: &[(&str, u32)]) -> String {
    let function = |(number, (file, line))| format!("fl={file}\nfn=f{number}\n{line} 5\n");
    format!("events: Ir\n{}", String::from_iter(lines.iter().copied().enumerate().map(function)))
}

/// What each view prints, with its messages. `$here` is the folder that holds the profile `in`.
fn shown(shell: &Shell, before: &str, options: &str) -> [String; 3] {
    VIEWS.map(|view| shell.ok(&format!("here=$PWD; {before}; {view} {options} $here/in 2>&1")).out)
}

#[test]
fn a_profile_cannot_make_a_view_show_a_private_file() {
    let shell = Shell::new();
    shell.ok("mkdir -p home/.ssh home/papers work/.git elsewhere
        for file in home/.ssh/id_rsa home/papers/tax work/.env work/.git/config elsewhere/key.json
        do echo hunter2 > $file; done
        ln -s ../home/.ssh/id_rsa work/link.c; ln -s ../elsewhere work/out; mkfifo work/pipe.c");
    let places = [
        ("work", "", "../home/.ssh/id_rsa"),
        ("work", "--source-dir .", "../home/papers/tax"),
        ("work", "", ".env"),
        ("work", "--source-dir .", "/build/.git/config"),
        ("work", "", "link.c"),
        ("work", "", "out/key.json"),
        ("work", "", "pipe.c"),
        ("work", "", "/proc/self/environ"),
        ("work", "--source-dir /proc/self", "environ"),
        ("/proc/self", "", "environ"),
        ("home", "", "papers/tax"),
        (".", "", "home/papers/tax"),
        ("work", "--source-dir ../home", "papers/tax"),
        ("/", "", "$here/elsewhere/key.json"),
        ("work", "--source-dir /", "$here/elsewhere/key.json"),
    ];
    for (folder, options, file) in places {
        let file = file.replace("$here/", &shell.path("").display().to_string());
        std::fs::write(shell.path("in"), profile(&[(&file, 1)])).unwrap();
        let before = format!("export HOME=$here/home A=hunter2; cd {folder}");
        for output in shown(&shell, &before, options) {
            assert_lacks(&output, "hunter2");
            assert_has(&output, &file);
            assert_has(&output, "not shown, since it may be private");
        }
    }
}

#[test]
fn source_is_told_by_its_suffix_or_by_its_place() {
    let files = ["../.cache/lib.RS", "page.tmpl", "/build/rules", "../home/project/Rakefile"];
    let shell = Shell::with("in", profile(&files.map(|file| (file, 1))));
    shell.ok("mkdir -p .cache work .copy home/project; echo text0 > .cache/lib.RS
        echo text1 > work/page.tmpl; echo text2 > .copy/rules; echo text3 > home/project/Rakefile");
    let options = "--source-dir ../.copy --source-dir ../home/project";
    for output in shown(&shell, "export HOME=$here/home; cd work", options) {
        (0..files.len()).for_each(|number| assert_has(&output, &format!("text{number}")));
    }
}

#[test]
fn a_file_is_shown_for_at_most_one_of_its_namesakes() {
    let both = [("/build/a/util.c", 1), ("/build/b/util.c", 1)];
    let shell = Shell::with("in", profile(&both));
    shell.ok("mkdir -p flat tree/{a,b}; echo only_one | tee flat/util.c > tree/a/util.c
        echo of_b > tree/b/util.c; echo > flat/main.c");
    for output in shown(&shell, ":", "--source-dir flat") {
        assert_lacks(&output, "only_one");
        assert_has(&output, "may be another of the profile's");
    }
    for output in shown(&shell, ":", "--source-dir tree/a") {
        assert_eq!(output.matches("only_one").count(), 1);
    }
    let rows = |options: &str| shell.ok(&format!("callgrind-report --lines in {options}")).out;
    for options in ["--source-dir tree", "--source-dir tree/a --source-dir tree/b"] {
        assert_has(&rows(options), "f0        only_one");
        assert_has(&rows(options), "f1        of_b");
    }
    // Another file of the folder proves which of the two it is a copy of.
    std::fs::write(shell.path("in"), profile(&[both[0], both[1], ("/build/b/main.c", 1)])).unwrap();
    assert_has(&rows("--source-dir flat"), "f1        only_one");
    assert_lacks(&rows("--source-dir flat"), "f0        only_one");
}

#[test]
fn a_library_does_not_get_the_text_of_the_users_namesake() {
    let library = "/rustc/0123456789abcdef0123456789abcdef01234567/library/core/src/lib.rs";
    let shell = Shell::with("in", profile(&[(library, 1), ("/build/src/main.rs", 1)]));
    shell.ok("mkdir src; echo users_lib > src/lib.rs; echo users_main > src/main.rs");
    let lines = shell.ok("callgrind-report --lines --source-dir . in").out;
    assert_has(&lines, "users_main");
    assert_lacks(&lines, "users_lib");
}

#[test]
fn two_spellings_of_one_path_share_its_text() {
    let shell = Shell::with("in", profile(&[("/build/x/../src/a.c", 1), ("./src/a.c", 1)]));
    let ran =
        shell.ok("mkdir copy; echo text > copy/a.c; callgrind-report --lines --source-dir copy in");
    assert_eq!(ran.out.matches("text").count(), 2);
}

#[test]
fn a_file_that_is_shorter_than_the_profile_says_is_left_out() {
    let shell = Shell::with("a.c", "first\nsecond\n").and("in", profile(&[("a.c", 1), ("a.c", 3)]));
    for output in shown(&shell, ":", "") {
        assert_lacks(&output, "first\"");
        assert_lacks(&output, " first\n");
        assert_has(&output, "the file is shorter than the profile says");
    }
    assert_lacks(&shell.ok("callgrind-report --lines --top 1 in").out, "first");
}

#[test]
fn text_that_is_newer_than_the_profile_or_its_program_is_marked() {
    let shell = Shell::with("a.c", "edited\n").and("b.c", "as_before\n").and("app", "");
    let text = profile(&[("a.c", 1), ("b.c", 1)]);
    let text = text.replacen("fl=", &format!("ob={}\nfl=", shell.path("app").display()), 1);
    let shell = shell.and("in", text);
    let dates = [("touch -d -1hour in", "profile"), ("touch in; touch -d -1hour app", "program")];
    for (dates, older) in dates {
        for output in shown(&shell, &format!("touch -d -2hours b.c; {dates}"), "") {
            assert_has(&output, "edited");
            assert_has(&output, &format!("the file is newer than the {older}"));
            assert!(!output.contains("b.c: the file is") && !output.contains("(newer) as_before"));
        }
        assert_has(&shell.ok("callgrind-report --lines in").out, "(newer) edited");
    }
}

#[test]
#[ignore = "needs gcc, binutils and valgrind"]
fn machine_code_shows_no_private_file() {
    let program = "#line 1 \".secret\"\nint main(void) { return 0; }\n";
    let shell = Shell::with("a.c", program).and(".secret", "hunter2\n");
    let ran = shell.ok("gcc -g a.c; valgrind -q --tool=callgrind --dump-instr=yes \
        --callgrind-out-file=in ./a.out; callgrind-report --asm main in");
    assert_lacks(&ran.out, "hunter2");
    assert_has(&ran.out, ".secret: not shown");
}

#[test]
fn a_copy_that_shares_only_its_name_does_not_pass_for_a_file_that_is_still_there() {
    let shell = Shell::new();
    let names = ["a/util.c", "lib/python3.11/site-packages/codec/encoder.py"];
    let paths = names.map(|name| shell.path(name).display().to_string());
    let shell = shell.and("in", profile(&[(&paths[0], 1)])).and("py", profile(&[(&paths[1], 1)]));
    shell.ok(&format!(
        "mkdir -p a b $(dirname {0}); echo recorded | tee a/util.c > {0}
        echo other | tee b/util.c > b/encoder.py",
        names[1]
    ));
    assert_has(&shell.ok("callgrind-report --lines --source-dir b in").out, "(namesake) other");
    assert_has(&shell.ok("callgrind-report --lines --source-dir b py").out, "  recorded");
}
