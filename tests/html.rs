//! What goes into the page of `callgrind2html`. `web/test` looks at it in a browser.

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
