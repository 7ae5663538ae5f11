//! `callgrind-strip`.

use crate::support::{Report, SHOP, Shell, assert_has, assert_lacks, expected, sh};

const HIDE: &str = "callgrind-strip samples/reported/hide-library.callgrind";

/// Whether the default rule keeps a function with lines in these files, the first being its own.
fn stays(object: &str, files: &[&str], name: &str) -> bool {
    let lines: String = files.iter().map(|file| format!("fi={file}\n1 1\n")).collect();
    let (file, callee) = (files[0], format!("cob={object}\ncfi={}\ncfn={name}", files[0]));
    let text = format!(
        "cmd: /usr/bin/app\nevents: X\nob=/usr/bin/app\nfl=/src/main.c\nfn=main\n{callee}\ncalls=1 1\n1 {}\n\
         ob={object}\nfl={file}\nfn={name}\n{lines}",
        files.len()
    );
    Shell::with("in", text).report("callgrind-strip in").functions.len() == 2
}

#[test]
fn the_shop_comes_out_exactly() {
    let report = Report::of(&format!("callgrind-strip --strict {SHOP}"));
    let (stand_ins, own): (Vec<_>, Vec<_>) =
        report.functions.iter().partition(|it| it.name.starts_with('('));
    assert_eq!(own.len(), 15);
    for [cost, name] in expected("shop") {
        let found = match &*name {
            "(outside own code)" => stand_ins.iter().map(|it| it.own[0]).sum(),
            _ => report.get(&name).own[0],
        };
        assert_eq!(found.to_string(), cost, "{name}");
    }
    assert_eq!(report.get("by_weight").calls, Some(54_982));
    assert_eq!(own.iter().find(|it| it.name.contains("lambda")).unwrap().calls, Some(74_534));
    assert!(stand_ins.iter().all(|it| it.own == it.inclusive));
}

#[test]
fn strip_charges_qsort_to_its_caller_and_reconnects_the_callback() {
    for options in ["", "--drop-object 'libc*'", "--keep-file oven.c"] {
        let report = Report::of(&format!("{HIDE} {options}"));
        assert_eq!(
            (report.get("main").figures(), report.get("compare").inclusive[0]),
            ((75, 135, 0), 60)
        );
        assert_eq!(report.functions.len(), 2);
    }
    assert_has(&sh(HIDE), "# mark: through-removed\n");
}

#[test]
fn cost_may_go_to_the_library_or_nowhere() {
    let report = Report::of(&format!("{HIDE} --cost object"));
    let (main, library) = (
        report.get("main"),
        report.functions.iter().find(|it| it.name.starts_with("(libc")).unwrap(),
    );
    assert_eq!(
        (main.own[0] + library.own[0], main.inclusive[0], library.inclusive[0]),
        (75, 135, library.own[0])
    );

    let before = Report::of(&format!("cat {SHOP}"));
    let after = Report::of(&format!("callgrind-strip --cost discard {SHOP}"));
    assert!(after.functions.iter().all(|it| it.own == before.get(&it.name).own));
    assert_eq!(after.get("main").inclusive, after.totals);
    assert_eq!(
        after.get("rank").inclusive[0],
        after.get("rank").own[0] + after.get("by_weight").inclusive[0]
    );
}

#[test]
fn keep_then_drop_then_except() {
    let names = |options: &str| Report::of(&format!("callgrind-strip {SHOP} {options}"));
    let report = names("--keep-object app --drop-function 'std::*' --except malloc");
    assert!(
        report.functions.iter().all(|it| it.object.ends_with("/app")
            || it.name == "malloc"
            || it.name.starts_with('('))
    );
    assert!(
        report
            .names()
            .iter()
            .all(|name| !name.starts_with("std::sort") && !name.starts_with("void std::"))
    );
    assert_eq!((report.all("malloc").is_empty(), report.totals[0]), (false, 93_443_067));

    assert!(!names("--drop-function weight").all("malloc").is_empty());
    let both = names("--drop-function weight --system");
    assert!(both.all("malloc").is_empty() && both.all("weight").is_empty());
    assert_eq!(names("--except qsort").functions.len(), names("").functions.len() + 1);
}

#[test]
fn a_function_is_judged_by_its_object_its_name_and_all_its_lines() {
    let (app, vector) = ("/usr/bin/app", "/usr/include/c++/12/bits/stl_vector.h");
    let rust = "/rustc/abc/library/core/src/iter/range.rs";
    for (object, files, name) in [
        (app, &["???"][..], "work"),
        ("/home/me/libz.so.1", &["???"], "deflate"),
        ("/usr/local/lib/libmine.so", &["???"], "work"),
        (app, &[vector, "/src/a.cpp"], "work(std::vector<int>&)"),
        (app, &[vector], "size_of(std::vector<int>&)"),
        (app, &["/src/a.cpp"], "std::string join<int>(int)"),
        (app, &["/src/a.cpp"], "std::hash<Key>::operator()(Key const&) const"),
        (app, &["/src/a.cpp", vector], "std::hash<Key>::operator()(Key const&) const"),
        (
            app,
            &["/src/a.rs", rust],
            "<alloc::string::String as core::convert::From<app::Id>>::from",
        ),
        (app, &["/home/me/glibc-tools/a.c"], "work"),
        (app, &["???"], "core::run"),
        (app, &[rust, "/src/main.rs"], "<app::Grid as core::fmt::Debug>::fmt"),
        (app, &["???"], "<alloc::vec::Vec<T> as app::Shape>::area"),
        ("???", &["/srv/app.py"], "__init__"),
    ] {
        assert!(stays(object, files, name), "{name} went");
    }
    for (object, files, name) in [
        ("/usr/lib/x86_64-linux-gnu/libz.so.1", &["???"][..], "deflate"),
        ("libz.so.1", &["???"], "deflate"),
        ("/opt/gcc/lib/libstdc++.so.6", &["???"], "operator new(unsigned long)"),
        ("/boot/vmlinux", &["???"], "schedule"),
        (app, &["???"], "0x0000000000001030"),
        (app, &["???"], "frame_dummy"),
        (app, &["/src/a.cpp", vector], "void std::__introsort_loop<int*>(int*)"),
        (app, &["/usr/include/boost/sort.hpp", "/src/a.cpp"], "boost::sort"),
        (app, &["/usr/include/stdlib.h"], "atoi"),
        (app, &[vector], "void (A::*&&std::forward<void (A::*)()>(B&))()"),
        (
            app,
            &["/src/a.rs", rust],
            "<alloc::vec::Vec<app::Id> as core::convert::From<app::Id>>::from",
        ),
        (app, &["???"], "<alloc::vec::Vec<app::Grid> as core::ops::drop::Drop>::drop"),
        (app, &["/rust/deps/gimli-0.31/src/read.rs", rust], "gimli::read::parse"),
        ("???", &["php:internal"], "php::usort"),
        ("???", &["~"], "<built-in method builtins.len>"),
    ] {
        assert!(!stays(object, files, name), "{name} stayed");
    }
}

#[test]
fn a_system_function_stays_if_it_alone_holds_the_users_lines() {
    let text = "events: X\nob=/app\nfl=/usr/include/c++/12/bits/std_thread.h\nfn=std::thread::_State_impl<F>::_M_run()\n1 1\nfi=/src/a.cpp\n9 99\n";
    assert_eq!(
        Shell::with("in", text).report("callgrind-strip in").names(),
        ["std::thread::_State_impl<F>::_M_run()"]
    );
}

#[test]
fn shared_callbacks_are_estimates_unless_callers_are_separate() {
    let shell = Shell::with("stacks", "a;qsort;heavy 90\nb;qsort;light 10\n");
    let ran = shell.ok("callgrind-merge --fold stacks stacks | tee pairs | callgrind-strip");
    assert_eq!(ran.err.matches("marked as estimates").count(), 1);
    assert_has(&ran.out, "# mark: estimated-cost estimated-count through-removed\n");
    assert_has(&shell.ok("callgrind-strip pairs | callgrind-merge | callgrind2dot").out, "~");

    let shell = Shell::with("stacks", "a;qsort'a;heavy'qsort 90\nb;qsort'b;light'qsort 10\n");
    let exact = shell
        .ok("callgrind-merge --fold stacks stacks | callgrind-strip --strict | callgrind2folded")
        .out;
    assert_eq!(exact, "a;heavy 90\nb;light 10\n");
}

#[test]
fn cost_without_a_caller_stays_visible() {
    let report = Report::of("callgrind-strip samples/oprofile/multi-gdf.txt");
    assert_eq!((report.get("(libc.so.6)").own[0], report.totals[0]), (2, 765));
}

#[test]
fn explain_lists_what_went_and_why() {
    let ran = Shell::new()
        .ok(&format!("callgrind-strip {SHOP} --explain --system --drop-function weight"));
    [
        "the loader: ",
        "a system library: ",
        "the C++ standard library: ",
        "matches `weight`: 1 function, self cost 7,279,332",
    ]
    .into_iter()
    .for_each(|it| assert_has(&ran.err, it));
    assert_lacks(&ran.out, "the loader");
}

#[test]
fn all_levels_and_contexts_of_a_function_go_or_stay_together() {
    // Only the outer run of `sort` reaches the user's line.
    let header = "/usr/include/c++/12/bits/stl_algo.h";
    let text = format!(
        "events: X\nob=/app\nfl={header}\nfn=std::sort\n1 1\ncfn=std::sort'2\ncalls=1 1\n1 20\n\
         fi=/src/a.cpp\n9 79\nfl={header}\nfn=std::sort'2\n1 20\n"
    );
    let shell = Shell::with("in", text);
    let report = shell.report("callgrind-strip in");
    assert_eq!(report.get("std::sort").figures(), (100, 100, 1));
    let report = shell.report(r#"callgrind-strip --drop-function "std::sort'2" in"#);
    assert_eq!(report.names(), ["(app)"]);
}
