//! What goes into the page of `callgrind2html`. `web/test` looks at it in a browser.

use crate::support::page::{blocks, unpacked};
use crate::support::{SHOP, Shell, assert_has, assert_lacks, sh};

#[test]
fn source_text_is_included_only_on_request_and_each_file_is_named() {
    let code = "s+=check_row(ix,i);";
    assert_lacks(&sh(&format!("callgrind2html {SHOP}")), code);
    let ran = Shell::new().ok(&format!("callgrind2html --source --source-dir samples/shop {SHOP}"));
    assert_has(&ran.out, code);
    assert_eq!(
        Vec::from_iter(ran.err.lines().skip(1)),
        ["  samples/shop/app.cpp", "  samples/shop/lib.cpp"]
    );
}

#[test]
fn the_page_may_load_nothing_and_no_name_can_end_a_script() {
    let page = Shell::with("in", "main;</script><!-- 1\n").ok("callgrind2html --full-names in").out;
    assert_has(&page, "Content-Security-Policy\" content=\"default-src 'none';");
    assert_eq!(page.matches("<script").count(), page.matches("</script").count());
    assert_lacks(&page, "<!--");
}

#[test]
fn what_a_selection_or_a_fold_leaves_out_is_not_in_the_file() {
    let depot = "callgrind2html samples/timeline/depot.txt.gz";
    let whole = unpacked(&sh(depot));
    for (options, gone) in [
        ("--ignore rebuild_index", "rebuild_index"),
        ("--focus parse", "compact"),
        ("--thread worker-1", "worker-2"),
        ("--time 1s..", "load_catalogue"),
        ("--fold labels", "worker-2"),
        ("--fold labels --thread worker-2", "20911"),
        ("--fold time", "\"tick\":1000"),
        ("--fold time --time 0.2s..", "\"tick\":1000"),
    ] {
        assert_has(&whole, gone);
        let page = unpacked(&sh(&format!("{depot} {options}")));
        // The heading says what was selected.
        assert_lacks(&page.replace("ignore rebuild_index", ""), gone);
    }
    let shell = Shell::with("in", "main (a.py:1);hidden (secret.py:2) 1\nmain (a.py:1) 1\n");
    assert_has(&unpacked(&shell.ok("callgrind2html in").out), "secret.py");
    assert_lacks(&unpacked(&shell.ok("callgrind2html --ignore hidden in").out), "secret.py");
}

#[test]
fn a_page_names_the_program_or_else_its_files_without_their_folders() {
    let shell = Shell::with("in", "main 1\n");
    shell.ok("mkdir -p private/old private/new && cp in private/old/run && cp in private/new/run");
    for (arguments, title, runs) in [
        ("private/new/run", "run", r#"["run"]"#),
        ("< in", "Profile", r#"["Profile"]"#),
        ("in private/new/run", "in and 1 more", r#"["in and 1 more"]"#),
        ("private/new/run --base private/old/run", "new/run", r#"["new/run","old/run"]"#),
        ("in --base private/old/run --title Shop", "Shop", r#"["new","old"]"#),
    ] {
        let page = unpacked(&shell.ok(&format!("callgrind2html {arguments}")).out);
        assert_has(&page, &format!("<title>{title}</title>"));
        assert_has(&page, &format!("\"runs\":{runs}"));
        assert_lacks(&page, "private/");
    }
    assert_has(&sh(&format!("callgrind2html {SHOP}")), "<title>./app</title>");
}

#[test]
fn threads_with_stacks_share_all_their_data() {
    let page = |threads: u32| {
        let stack = |it| format!("thread ({});main;function_{} 1\n", it % threads, it % 1000);
        Shell::with("in", String::from_iter((0..20_000).map(stack))).ok("callgrind2html in")
    };
    let (one, many) = (page(1), page(1999));
    assert_eq!(many.err, "");
    assert_eq!(blocks(&many.out)["tags-0"]["tracks"].as_array().unwrap().len(), 2000);
    assert!(blocks(&one.out).keys().eq(blocks(&many.out).keys()));
    assert!(many.out.len() < one.out.len() + 100_000);
}

#[test]
fn threads_without_stacks_get_tables_while_there_is_room() {
    let mut random = 1_u64;
    let mut text = String::new();
    for thread in 1..=60 {
        text += &format!("pid: 7\nthread: {thread}\nevents: Ir\nfl=a.c\nfn=main\n");
        for line in 1..15_000 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            text += &format!("{line} {}\n", random >> 24);
        }
    }
    let shell = Shell::with("in", text);
    let tables =
        |page: &str| blocks(page).keys().filter(|it| it.starts_with("table-0-all")).count();
    let all = shell.ok("callgrind2html in");
    assert_has(&all.err, "no room to show each thread and dump alone");
    assert_has(&all.out, "no room to show each thread and dump alone");
    assert!((20..60).contains(&tables(&all.out)));

    let chosen = shell.ok("callgrind2html --part 3,60 in");
    assert_eq!((tables(&chosen.out), &chosen.err[..]), (3, ""));
    assert_eq!(blocks(&chosen.out)["tags-0"]["tags"][1]["row"], 60);
    assert_has(&shell.error("callgrind2html --part 61 in"), "has 60");
}

#[test]
fn events_past_the_sixteenth_must_be_asked_for() {
    let events = String::from_iter((1..=20).map(|it| format!(" E{it}")));
    let shell = Shell::with("in", format!("events:{events}\nfn=main\n1{}\n", " 5".repeat(20)));
    let usual = shell.ok("callgrind2html in");
    assert_has(&usual.err, "the first 16 of 20 events");
    assert_has(&usual.out, r#""name":"E16""#);
    assert_lacks(&usual.out, r#""name":"E17""#);
    assert_has(&shell.ok("callgrind2html --event E20 in").out, r#""name":"E20""#);
}

#[test]
fn namesakes_get_a_number_where_their_difference_would_bury_their_name() {
    let long = "a_very_long_name_of_a_type_in_a_very_long_namespace";
    let stacks = format!("area(int);area(long);sort<{long}>(int);sort<{long}2>(int) 1\n");
    let page = Shell::with("in", stacks).ok("callgrind2html in").out;
    let labels = blocks(&page)["catalog"]["labels"].to_string();
    for label in ["\"area(int)\"", "\"area(long)\"", "\"sort #1\"", "\"sort #2\""] {
        assert_has(&labels, label);
    }
}

#[test]
fn a_profile_without_cost_still_gives_a_page() {
    let page = Shell::with("in", "events: Ir\n").ok("callgrind2html --mine --base in in").out;
    assert_eq!(blocks(&page)["table-1-mine-0-0"]["total"], 0);
}

#[test]
fn a_long_way_up_is_not_walked_for_every_function() {
    let answers_in_a_cycle = |length: u32| {
        let link = |n| {
            format!("fn=f{n}\n1 1\ncfn=f{}\ncalls=2 1\n1 {}\n", (n + 1) % length, length - n - 1)
        };
        let text = format!("events: X\n{}", String::from_iter((0..length).map(link)));
        let page = Shell::with("in", text).ok("callgrind2html in").out;
        blocks(&page)["answers-all"].as_object().unwrap().len()
    };
    assert_eq!(answers_in_a_cycle(800), 800);
    assert!((1..100).contains(&answers_in_a_cycle(20_000)));
}
