//! What goes into the page of `callgrind2html`. `web/test` looks at it in a browser.

use serde_json::Value;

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
fn parts_that_do_not_fit_are_left_out_unless_they_are_chosen() {
    let stacks =
        |thread| (0..1000).map(move |it| format!("thread ({thread});main;function_{it} 1\n"));
    let shell = Shell::with("in", String::from_iter((1..=40).flat_map(stacks)));
    let all = shell.ok("callgrind2html in");
    assert_has(&all.err, "--part");
    assert_has(&all.out, "the 40 parts do not fit the page");
    assert_lacks(&all.out, "sheet-all-0-1");
    assert_has(
        &shell.ok("callgrind2html --part 3,40 in").out,
        r#"["All parts","3: thread 3","40: thread 40"]"#,
    );
    assert_has(&shell.error("callgrind2html --part 41 in"), "has 40");
}

#[test]
fn a_profile_without_cost_still_gives_a_page() {
    assert_has(
        &Shell::with("in", "events: Ir\n").ok("callgrind2html --mine --base in in").out,
        "sheet-mine-0-0",
    );
}

#[test]
fn a_long_way_up_is_not_walked_for_every_function() {
    let answers_in_a_cycle = |length: u32| {
        let link = |n| {
            format!("fn=f{n}\n1 1\ncfn=f{}\ncalls=1 1\n1 {}\n", (n + 1) % length, length - n - 1)
        };
        let text = format!("events: X\n{}", String::from_iter((0..length).map(link)));
        let page = Shell::with("in", text).ok("callgrind2html in").out;
        let (_, sheet) = page.split_once("id=\"sheet-all-0-0\">").unwrap();
        let sheet: Value = serde_json::from_str(sheet.split_once("</script>").unwrap().0).unwrap();
        assert_has(sheet["otherAnswer"].as_str().unwrap(), "callgrind-report --why");
        sheet["answers"].as_object().unwrap().len()
    };
    assert_eq!(answers_in_a_cycle(800), 800);
    assert!((1..50).contains(&answers_in_a_cycle(20_000)));
}
