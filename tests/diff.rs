//! `callgrind-diff`.

use serde_json::Value;

use crate::support::{SHOP, Shell, assert_has, sh};

const LARGER: &str = "samples/shop/shop-20000.callgrind";

#[test]
fn all_growth_of_the_shop_is_below_audit() {
    let json: Value = serde_json::from_str(&sh(&format!(
        "cat {SHOP} | callgrind-diff - <(cat {LARGER}) --json --sort total"
    )))
    .unwrap();
    let audit = json["functions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"].as_str().unwrap().starts_with("audit("));
    assert_eq!(
        [&json["change"], &audit.unwrap()["change"], &json["new_total"]],
        [50_673_000, 50_673_000, 144_116_067]
    );
}

#[test]
fn functions_match_across_builds() {
    let build = |folder: &str, hash: &str, clone: &str, only: &str, cost: u32| {
        format!(
            "events: X\nob=/{folder}/app-{folder}\nfl=/{folder}/a/util.c\nfn=helper\n1 {cost}\nfl=/{folder}/b/util.c\nfn=helper\n1 500\n\
             fn=demo::run::h{hash}\n1 70\nfn=work{clone}\n1 30\nfn={only}\n1 5\n"
        )
    };
    let shell = Shell::with("old", build("one", "0123456789abcdef", "", "before", 100))
        .and("new", build("two", "fedcba9876543210", ".constprop.0", "after", 140));
    let table = shell.ok("callgrind-diff old new").out;
    assert_has(&table, "3 functions unchanged");
    insta::assert_snapshot!(table);
}

#[test]
fn a_regression_is_status_one_even_if_the_pipe_is_closed() {
    let status = |arguments: &str| Shell::new().run(&format!("callgrind-diff {arguments}")).status;
    assert_eq!(status(&format!("{SHOP} {LARGER} --fail-above 54")), 1);
    assert_eq!(status(&format!("{SHOP} {LARGER} --fail-above 54 --all | true")), 1);
    assert_eq!(status(&format!("{SHOP} {LARGER} --fail-above 55%")), 0);
    assert_eq!(status(&format!("{LARGER} {SHOP} --fail-above 0")), 0);
    assert_eq!(status(&format!("{SHOP} {SHOP} --fail-above 0")), 0);
}

#[test]
fn profiles_need_an_event_in_common() {
    assert_has(
        &Shell::new().error(&format!("callgrind-diff {SHOP} samples/pose/full.txt")),
        "no event in common",
    );
}
