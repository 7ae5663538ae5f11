//! Whose code is whose: `--mine`, packages, and the user's lines within the code of others.

use std::collections::BTreeSet;

use crate::support::{Function, Report, Shell, assert_has, assert_lacks, sh, views};

fn is_stand_in(function: &Function) -> bool {
    function.name.starts_with('(') && function.file == "???" && function.name != "(anonymous)"
}

/// The names that a strip keeps of functions that are given as `object|file|name`.
fn kept(options: &str, functions: &[&str]) -> BTreeSet<String> {
    let mut text = String::from("events: X\nob=/srv/app\nfl=/srv/app.c\nfn=root\n1 1\n");
    for function in functions {
        let [object, file, name] = function.splitn(3, '|').collect::<Vec<_>>()[..] else {
            panic!()
        };
        text += &format!("ob={object}\nfl={file}\nfn={name}\n1 1\n");
    }
    let report = Shell::with("in", text).report(&format!("callgrind-strip {options} in"));
    let functions = report.functions.iter().filter(|it| !is_stand_in(it) && it.name != "root");
    functions.map(|it| it.name.clone()).collect()
}

#[test]
fn mine_keeps_the_authors_functions_and_the_total() {
    let homes = ["blog.py", "main.go", "docs.js", "feed.rb", "orders.py", "index.php", "Repo.php"];
    let files = sh("ls samples/modern/*.gz | grep -v blog.folded");
    assert_eq!(files.lines().count(), 11);
    for path in files.lines() {
        let all = Report::from_json(&sh(&format!("callgrind-report --json {path}")));
        let mine = Report::from_json(&sh(&format!("callgrind-report --json --mine {path}")));
        assert_eq!(mine, Report::of(&format!("callgrind-strip --mine {path}")), "{path}");
        assert_eq!(mine.totals, all.totals, "{path}");
        // V8's heap profile has no URL for the author's script.
        let is_authors = |it: &&Function| {
            homes.iter().any(|home| it.file.rsplit('/').next() == Some(home))
                || path.contains("heapprofile") && it.file == "???" && it.object == "???"
        };
        let is_template =
            |it: &&Function| it.file == "<template>" || it.name.starts_with("__TwigTemplate");
        let names = |functions: Vec<&Function>| {
            BTreeSet::from_iter(functions.iter().map(|it| it.name.clone()))
        };
        let left = mine.functions.iter().filter(|it| !is_stand_in(it) && !is_template(it));
        let authors = names(all.functions.iter().filter(is_authors).collect());
        assert!(authors.len() >= 4, "{path}");
        assert_eq!(names(left.collect()), authors, "{path}");
    }
}

#[test]
fn short_paths_keep_packages_and_say_how_to_record() {
    let ran = Shell::new().ok("callgrind-report --all --mine samples/modern/blog.folded.gz");
    assert_has(&ran.err, "--full-filenames");
    ["blog.checksum", "markdown.core."].into_iter().for_each(|it| assert_has(&ran.out, it));
    [" typing.", " re."].into_iter().for_each(|it| assert_lacks(&ran.out, it));
}

#[test]
fn every_view_takes_mine_and_except() {
    let path = "samples/modern/docs.cpuprofile.gz";
    for view in views() {
        let direct = sh(&format!("{view} --mine --except lodash {path}"));
        if view == "callgrind2html" {
            // The page holds all code too, and starts with the user's.
            assert_has(&direct, r#""startsWithMine":true"#);
            assert_ne!(direct, sh(&format!("{view} --mine {path}")));
        } else {
            let piped = sh(&format!("callgrind-strip --mine --except lodash {path} | {view}"));
            assert_eq!(direct, piped, "{view}");
        }
    }
    let diff = sh(&format!("callgrind-diff --json --mine --except lodash {path} {path}"));
    assert_has(&diff, "baseSortBy");
    assert_lacks(&diff, "inlineTokens");
}

#[test]
fn strip_mentions_mine_and_says_when_it_removed_nothing() {
    let ran = Shell::new().ok("callgrind-strip samples/modern/twig.xdebug.gz");
    assert_has(&ran.err, "--mine");
    assert_has(&ran.out, r"Twig\Lexer");
    let ran = Shell::with("in", "main;work 3\n").ok("callgrind-strip --strict in");
    assert_has(&ran.err, "nothing was removed");
}

#[test]
fn packages_add_up_by_name() {
    let path = "samples/modern/docs.cpuprofile.gz";
    let all = Report::from_json(&sh(&format!("callgrind-report --json {path}")));
    let groups: serde_json::Value =
        serde_json::from_str(&sh(&format!("callgrind-report --json --group package {path}")))
            .unwrap();
    let groups = groups["groups"].as_array().unwrap();
    let cost =
        |name| groups.iter().find(|it| it["name"] == name).unwrap()["self"][0].as_u64().unwrap();
    let within = |folder| {
        all.functions.iter().filter(|it| it.file.contains(folder)).map(|it| it.own[0]).sum::<u64>()
    };
    assert_eq!(
        [cost("marked"), cost("lodash"), cost("(your code)")],
        ["/marked/", "/lodash/", "docs.js"].map(within)
    );
    assert_eq!(
        ["marked", "lodash", "(your code)", "(system)"].map(cost).iter().sum::<u64>(),
        all.totals[0]
    );
}

#[test]
fn the_systems_code_is_known_wherever_it_is_installed() {
    for system in [
        "|net/http/server.go|net/http.(*conn).serve",
        "|/opt/x/src/sort/sort.go|sort.Sort",
        "|runtime/asm_amd64.s|aeshashbody",
        "|/usr/lib64/python3.12/re/_parser.py|parse",
        "|/opt/conda/envs/a/lib/python3.13t/enum.py|f",
        "|/opt/pypy/lib/pypy3.10/json/decoder.py|f",
        r"|C:\Users\me\miniconda3\Lib\json\decoder.py|f",
        "|<frozen os>|f",
        "|posix|stat posix:0",
        "|node:internal/fs/utils|f",
        "||java/util/HashMap.get",
        "|/home/me/.rbenv/versions/3.3.0/lib/ruby/3.3.0/set.rb|Set#add",
        "/srv/app||<str>::to_uppercase",
        "/srv/app||<[app::Item]>::sort::<app::by_name>",
        "/srv/app||auto std::visit_all(int)::{lambda(auto:1)#1}::operator()<int>(int) const",
        "/srv/app||std::sys::backtrace::__rust_begin_short_backtrace",
        "/nix/store/abc-zlib-1.3/lib/libz.so.1||inflate",
    ] {
        assert_eq!(kept("", &[system]), BTreeSet::new(), "{system}");
    }
}

#[test]
fn the_users_code_stays_even_where_it_looks_like_the_systems() {
    for users in [
        "|go.uber.org/app/log.go|go.uber.org/app.Run",
        "|/home/me/src/log/log.go|example.com/me/src/log.Write",
        r"|C:\app\Lib\helpers.py|f",
        "||com/shop/Cart.total",
        "/nix/store/abc-shop-1.0/lib/libshop.so|/build/source/cart.c|total",
        "/srv/app|/srv/app.cpp|std::_Function_handler<void (), main::{lambda()#1}>::_M_invoke(std::_Any_data const&)",
    ] {
        assert_eq!(kept("--mine", &[users]).len(), 1, "{users}");
    }
    let unknown = "/nix/store/abc-shop-1.0/lib/libshop.so||total";
    assert_eq!([kept("", &[unknown]).len(), kept("--mine", &[unknown]).len()], [1, 0]);
}

/// `rank` calls `std::sort`, which has a line of the user's that calls `strcmp` and `weigh`.
const INLINED_COMPARATOR: &str = "events: Ir
ob=/srv/app\nfl=/srv/app.cpp\nfn=rank\n10 1
cfi=/usr/include/c++/12/bits/stl_algo.h\ncfn=std::sort(int)\ncalls=1 1\n11 99
fl=/usr/include/c++/12/bits/stl_algo.h\nfn=std::sort(int)\n1950 4
fi=/srv/app.cpp\n3 70\ncfn=weigh\ncalls=500 20\n4 20
cob=/lib/libc.so.6\ncfi=???\ncfn=strcmp\ncalls=5 0\n5 5
fl=/srv/app.cpp\nfn=weigh\n20 20\nob=/lib/libc.so.6\nfl=???\nfn=strcmp\n0 5\n";

#[test]
fn the_users_lines_within_removed_code_keep_their_cost() {
    let shell = Shell::with("in", INLINED_COMPARATOR);
    let lines = shell.ok("callgrind-strip in | callgrind-report --lines --json").out;
    for (line, cost) in [(3, 70), (5, 5), (11, 4), (10, 1)] {
        assert_has(&lines, &format!(r#""line":{line},"function":"rank","self":[{cost}]"#));
    }
    assert_has(&shell.ok("callgrind-report --mine --why weigh in").out, "in rank at app.cpp:4:");

    let stacks = "app 1 1.0: 7 cycles:\n\t10 std::sort(int)+0x1 (/srv/app)\n  /srv/app.cpp:3\n\t20 rank+0x1 (/srv/app)\n  /srv/app.cpp:11\n";
    let lines = Shell::with("in", stacks).ok("callgrind-report --mine --lines --json in").out;
    assert_has(&lines, r#""line":3,"function":"rank","self":[7]"#);
}

#[test]
fn why_names_the_users_line_above_a_librarys_loop() {
    let why = Shell::with("in", INLINED_COMPARATOR).ok("callgrind-report --why weigh in").out;
    assert_has(
        &why,
        "in rank at app.cpp:11: entered once, it makes 500 calls to weigh through std::sort.",
    );

    let inlined =
        "events: Ir\nfl=/srv/app.cpp\nfn=rank\n10 1\n14 1\nfi=/usr/include/c++/12/bits/stl_algo.h
cfi=/srv/app.cpp\ncfn=weigh\ncalls=500 20\n1950 20\nfl=/srv/app.cpp\nfn=weigh\n20 20\n";
    assert_has(
        &Shell::with("in", inlined).ok("callgrind-report --why weigh in").out,
        "in rank at app.cpp:10-14:",
    );
}

#[test]
fn a_recording_with_mangled_names_keeps_its_instances_apart() {
    let name = |hash| format!("_ZN4core3ptr13drop_in_place17h{hash:016x}E");
    let text = format!(
        "creator: callgrind-3.19.0\nevents: Ir\nfn={}\n1 3\nfn={}'2\n1 4\ntotals: 7\n",
        name(1),
        name(2)
    );
    let report = Shell::with("in", text).report("cat in");
    assert_eq!(report.get("core::ptr::drop_in_place::h0000000000000001").own, [3]);
    assert_eq!(report.get("core::ptr::drop_in_place::h0000000000000002").own, [4]);
}

#[test]
fn a_pattern_that_matches_nothing_is_tried_after_other_joints() {
    for (file, pattern, label) in [
        ("twig.xdebug", "sku", r"App\Repo->sku"),
        ("twig.xdebug", "money", r"App\money"),
        ("catalog-cpu.pb", "Rank", "main.(*Catalog).Rank"),
        ("feed.stackprof", "weight", "Feed#weight"),
        ("blog.prof", "blog.checksum", "blog.checksum"),
    ] {
        let out = sh(&format!("callgrind-report --function {pattern} samples/modern/{file}.gz"));
        assert_eq!(out.lines().nth(2), Some(label));
    }
    let both = Shell::with("in", "run;Job.run 1\n");
    assert_eq!(both.report("callgrind-strip --drop-function run in").names(), ["Job.run"]);
}

#[test]
#[ignore = "needs g++ and valgrind"]
fn an_optimised_program_with_a_header_only_library_has_only_its_own_functions() {
    let library = "#include <vector>\nnamespace lib { template <class F> [[gnu::noinline]] long each(int n, F f) {
        std::vector<long> all; for (int i = 0; i < n; i++) all.push_back(f(i)); return all.back(); } }";
    let program = "#include <algorithm>\n#include \"third_party/lib/each.h\"
        static long weigh(long h) { for (int i = 0; i < 99; i++) h = h * 31 + (h >> 7); return h; }
        int main(int n, char**) { std::vector<long> all(2000 * n); for (auto& it : all) it = n *= 7;
        std::sort(all.begin(), all.end(), [](long a, long b) { return weigh(a) < weigh(b); });
        return !lib::each(999, [&](int i) { return weigh(all[i]); }); }";
    let shell = Shell::with("each.h", library).and("app.cpp", program);
    shell.ok("mkdir -p third_party/lib; mv each.h third_party/lib; g++ -g -O2 app.cpp -o app
        valgrind -q --tool=callgrind --callgrind-out-file=out ./app || true");
    let mine = shell.report("callgrind-strip --mine out");
    assert_eq!(
        Vec::from_iter(mine.functions.iter().filter(|it| !is_stand_in(it)).map(|it| &it.name)),
        ["main"]
    );
    let on_line = |options| {
        let json = shell.ok(&format!("callgrind-report --lines --json {options} out")).out;
        let rows = serde_json::from_str::<serde_json::Value>(&json).unwrap()["lines"].take();
        let is_it = |it: &&serde_json::Value| {
            it["line"] == 3 && it["file"].as_str().unwrap().ends_with("app.cpp")
        };
        rows.as_array()
            .unwrap()
            .iter()
            .filter(is_it)
            .map(|it| it["self"][0].as_u64().unwrap())
            .sum::<u64>()
    };
    assert!(on_line("") > mine.totals[0] / 2 && on_line("--mine") == on_line(""));
}

fn explained(text: &str) -> String {
    let ran = Shell::with("in", text).ok("callgrind-strip --mine --explain in -o out");
    ran.out + &ran.err
}

#[test]
fn only_the_authors_functions_stay_where_gperftools_names_no_object() {
    let report = Report::of("callgrind-strip --mine samples/writers/hold.callgrind");
    let mut names = report.names();
    names.sort_unstable();
    assert_eq!(names, ["(removed code)", "grepit", "main", "order", "pack", "sortall", "stow"]);
}

#[test]
fn a_folder_named_like_one_of_glibcs_is_mine_without_a_sign_of_glibc() {
    let text = "events: A\nfl=./string/rope.c\nfn=splice\n1 5\n";
    assert_eq!(Shell::with("in", text).report("callgrind-strip --mine in").names(), ["splice"]);
}

#[test]
fn perls_operators_and_modules_are_not_mine() {
    let block = |file, name| format!("fl={file}\nfn={name}\n1 1\n");
    let text = [
        "events: Ticks\n".into(),
        block("/srv/loom.pl", "main::spool"),
        block("/srv/lib/Loom/Frame.pm", "Loom::Frame::new"),
        block("/srv/loom.pl", "main::CORE:match"),
        block("/srv/loom.pl", "utf8::is_utf8"),
        block("/usr/lib/x86_64-linux-gnu/perl-base/List/Util.pm", "List::Util::sum"),
        block("/usr/share/perl5/Moo.pm", "Moo::import"),
    ];
    let report = Shell::with("in", text.concat()).report("callgrind-strip --mine in");
    assert_eq!(report.names(), ["(removed code)", "Loom::Frame::new", "main::spool"]);
}

#[test]
fn std_is_rusts_only_for_its_own_modules_in_a_program_with_rust() {
    assert_lacks(&explained("main;std::ios_base::init 1\nmain;std::thread::join 1\n"), "Rust");
    let mixed = explained("std::rt::lang_start;app::main;std::ios_base::init 1\n");
    assert_has(&mixed, "Rust's standard library: 1 function");
    assert_has(&mixed, "the C++ standard library: 1 function");
}

#[test]
fn a_self_cost_that_rests_on_guessed_callbacks_is_marked() {
    let stacks = "main;a;qsort;x 60\nmain;b;qsort 40\nmain;c 5\n";
    let report =
        Shell::with("in", stacks).report("callgrind-merge --fold stacks in | callgrind-strip");
    assert_eq!(["a", "b", "c"].map(|name| report.get(name).self_is_estimate), [true, true, false]);
}
