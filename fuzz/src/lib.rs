//! What must hold for any profile that a reader gives, however damaged its input was.

use std::io::sink;

use callgrind_tools::analysis::{
    Contexts, DrawOptions, Drawing, Paths, StartUp, TreeOptions, View, explain, tree,
};
use callgrind_tools::formats;
use callgrind_tools::model::Profile;
use callgrind_tools::names::{Fold, Pattern};
use callgrind_tools::render::{ColorBy, Glyphs, Picture, Treemap, dot};
use callgrind_tools::transform::{Charge, SelectOptions, StripOptions, select, strip};

pub fn check(profile: &Profile) {
    check_writing(profile);
    check_stripping(profile);
    check_selecting(profile);
    check_views(profile);
}

fn totals(profile: &Profile) -> Vec<&[u64]> {
    profile.parts.iter().map(|part| part.totals()).collect()
}

fn check_writing(profile: &Profile) {
    if !profile.parts.is_empty() {
        let mut text = Vec::new();
        formats::write(profile, &mut text).unwrap();
        let (again, warnings) = formats::read(&text[..]).unwrap();
        assert!(warnings.is_empty(), "{warnings:?}");
        assert_eq!(totals(&again), totals(profile));
    }
}

fn check_stripping(profile: &Profile) {
    for charge in [Charge::Caller, Charge::Object, Charge::Discard] {
        let mut options = StripOptions::default();
        (options.system, options.charge) = (true, charge);
        options.drop.functions.push(Pattern::new("*e*"));
        if let Ok(stripped) = strip(profile.clone(), &options) {
            assert!(charge == Charge::Discard || totals(&stripped.profile) == totals(profile));
        }
    }
}

fn check_selecting(profile: &Profile) {
    let (mut focus, mut ignore) = (SelectOptions::default(), SelectOptions::default());
    focus.focus.push(Pattern::new("*e*"));
    ignore.ignore.push(Pattern::new("*e*"));
    if let [Ok(focus), Ok(ignore)] = [focus, ignore].map(|it| select(profile.clone(), &it)) {
        for ((whole, focus), ignore) in
            totals(profile).into_iter().zip(totals(&focus.profile)).zip(totals(&ignore.profile))
        {
            assert!(focus.iter().zip(ignore).map(|(a, b)| a + b).eq(whole.iter().copied()));
        }
    }
}

fn check_views(profile: &Profile) {
    let Some(part) = profile.parts.first() else { return };
    let mut first = profile.clone();
    first.parts.truncate(1);
    let metric = part.header().metric(&part.header().events[0].name).unwrap();
    let view = View::new(&profile.symbols, part, vec![metric], false);

    let paths = Paths::new(&view, Fold::default(), 0.01);
    assert_eq!(paths.iter().map(|(_, _, own)| own).sum::<u64>(), part.totals()[0]);
    Treemap::of_paths(&view, &paths).write(None, &mut sink()).unwrap();

    let options = DrawOptions {
        node_threshold: 0.5,
        edge_threshold: 0.1,
        most_nodes: 5,
        expand_cycles: false,
        roots: Vec::new(),
        leaves: Vec::new(),
        depth: None,
        start_up: StartUp::find(&view),
    };
    let drawing = Drawing::new(&view, &options);
    dot(&Picture::new(&view, &drawing, ColorBy::Total, None, None, &Glyphs::UNICODE), &mut sink())
        .unwrap();
    tree(&view, &TreeOptions::new(&view, Vec::new(), false, 100));
    tree(&view, &TreeOptions::new(&view, view.graph.nodes().take(3).collect(), true, 100));
    let contexts = Contexts::new(&view, &first, Fold::default());
    view.graph.nodes().take(3).for_each(|node| _ = explain(&view, &contexts, node));
}
