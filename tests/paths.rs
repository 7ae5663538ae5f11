//! `callgrind2folded` and `callgrind2map`.

use quick_xml::events::Event;

use crate::support::{Report, SHOP, Shell, assert_has, assert_lacks, sh, text_samples};

pub fn sum_of_stacks(folded: &str) -> u64 {
    folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}

#[test]
fn folded_stacks_add_up_exactly_to_the_total() {
    for path in text_samples() {
        let total = Report::of(&format!("cat {path}")).totals[0];
        assert_eq!(sum_of_stacks(&sh(&format!("callgrind2folded {path}"))), total, "{path}");
    }
}

#[test]
fn each_function_has_its_whole_self_cost_and_shares_are_announced_once() {
    let ran = Shell::new().ok(&format!("callgrind-strip {SHOP} | callgrind2folded --threshold 0"));
    let ending_in =
        |name| ran.out.lines().filter(|line| line.contains(name)).collect::<Vec<_>>().join("\n");
    assert_eq!(sum_of_stacks(&ending_in(";text::key ")), 19_515_448);
    assert_eq!(sum_of_stacks(&ending_in(";audit")), 50_680_773);
    assert_eq!(ran.err.matches("shares").count(), 1);
}

#[test]
fn contexts_tell_paths_apart_and_are_not_shown() {
    let folded = sh("callgrind2folded samples/callgrind/callers.callgrind --threshold 0");
    assert_has(&folded, ";main;step;burn ");
    assert_lacks(&folded, "'");
}

/// The tooltip and the area of each tile.
fn tiles(svg: &str) -> Vec<(String, f64)> {
    let mut reader = quick_xml::Reader::from_str(svg);
    let (mut tiles, mut title) = (Vec::new(), None);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.name().as_ref() == "title" => {
                title = Some(reader.read_text(tag.name()).unwrap().to_string())
            }
            Event::Empty(tag) => {
                let side = |name| {
                    tag.try_get_attribute(name).unwrap().unwrap().value.parse::<f64>().unwrap()
                };
                tiles.extend(title.take().map(|title| (title, side("width") * side("height"))));
            }
            Event::Eof => return tiles,
            _ => {}
        }
    }
}

#[test]
fn areas_follow_inclusive_cost() {
    let tiles = tiles(&sh(&format!("callgrind-strip {SHOP} | callgrind2map")));
    let area = |name| tiles.iter().find(|(title, _)| title.starts_with(name)).unwrap().1;
    assert!((area("report(") / area("load(") - 50_685_627.0 / 20_256_871.0).abs() < 0.01);
    assert!(area("audit(") < area("report("));
}

#[test]
fn groups_hold_their_functions() {
    let tiles = tiles(&sh(&format!("callgrind-strip {SHOP} | callgrind2map --group class")));
    let group = tiles.iter().position(|(title, _)| title.starts_with("text\n")).unwrap();
    assert!(
        tiles[group + 1].0.starts_with("text::key")
            && tiles[group + 2].0.starts_with("text::checksum")
    );
}
