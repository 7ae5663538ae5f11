//! Moving about in `callgrind-browse`, on screens of any size.

use ratatui::crossterm::event::{MouseButton, MouseEventKind};
use ratatui::style::{Color, Modifier};

use crate::support::{Random, SHOP, Screen, Shell, assert_has, assert_lacks};

const DEPOT: &str = "samples/timeline/depot.txt.gz";
const CLICK: MouseEventKind = MouseEventKind::Down(MouseButton::Left);

fn of_text(text: impl AsRef<[u8]>) -> (Shell, Screen) {
    let shell = Shell::with("in", text);
    let screen = Screen::open(&shell.path("in").display().to_string());
    (shell, screen)
}

/// `f1` to `f100`, of which the first costs most.
fn hundred_functions() -> (Shell, Screen) {
    of_text(String::from_iter((1..=100).map(|it| format!("f{it} {}\n", 1000 - it))))
}

fn name(screen: &Screen) -> String {
    screen.cursor().rsplit(' ').next().unwrap().into()
}

#[test]
fn the_first_screen_has_the_table_and_the_keys() {
    insta::assert_snapshot!(Screen::open(DEPOT).text());
}

#[test]
fn arrows_and_letters_move_alike_and_the_names_of_the_columns_stay() {
    let (_shell, mut screen) = hundred_functions();
    assert_eq!(name(screen.press("jj↓k")), "f3");
    assert_eq!(name(screen.press("↑↑↑↑")), "f1");
    assert_eq!(name(screen.press("⇟⇟")), "f35");
    assert_has(&screen.pane()[0], "self");
    assert_eq!(name(screen.press("G")), "f100");
    assert_has(&screen.text(), "100 functions, none left out");
    assert_eq!(name(screen.press("g")), "f1");
    assert_has(&screen.press("l").text(), "[2 Calls]");
    assert_has(&screen.press("←").text(), "[1 Functions]");
}

#[test]
fn a_search_follows_what_is_typed_and_escape_takes_it_back() {
    let (_shell, mut screen) = hundred_functions();
    assert_eq!(name(screen.press("/f7")), "f7");
    assert_eq!(name(screen.press("5")), "f75");
    assert_eq!(name(screen.press("⎋")), "f1");
    assert_eq!(name(screen.press("/00⏎")), "f100");
    assert_eq!(name(screen.press("gjjjjjjjjjj/f9⏎")), "f9", "a whole name comes first");
    assert_eq!(name(screen.press("nn")), "f91");
    assert_eq!(screen.press("NNN").status(), "match 11 of 11; n and N go on");
    assert_eq!(screen.press("/Fq⏎").status(), "nothing in this pane matches `Fq`");
    assert!(!screen.browser.has_quit() && screen.press("q").browser.has_quit());
}

#[test]
fn escape_goes_back_one_step_at_a_time() {
    let mut screen = Screen::open(DEPOT);
    let mut seen = vec![screen.press("jjj").text()];
    for key in ["⏎", "t", "3", "z", "5", "P", "⏎", "?"] {
        seen.push(screen.press(key).text());
    }
    seen.pop();
    while let Some(before) = seen.pop() {
        assert_eq!(screen.press("⎋").text(), before);
    }
    assert_has(&screen.press("⎋").status(), "q leaves");
}

#[test]
fn the_list_of_keys_fits_the_screen() {
    let text = Screen::open(DEPOT).press("?").text();
    assert_has(&text, "Show these keys; leave");
    assert_lacks(&text, "…");
}

#[test]
fn a_tree_folds_and_a_search_unfolds_it() {
    let (_shell, mut screen) = of_text("main;a;x 5\nmain;a;y 3\nmain;b 2\n");
    assert_eq!(name(screen.press("3")), "x");
    assert_eq!(name(screen.press("hh")), "a");
    assert!(screen.cursor().starts_with('+') && !screen.text().contains("└ y"));
    assert_eq!(name(screen.press("j")), "b");
    assert_eq!(name(screen.press("kll")), "x");
    assert_eq!(name(screen.press("hhhh/y⏎")), "y");
}

#[test]
fn names_stay_in_sight_in_a_deep_tree_and_beyond_the_deepest_flame() {
    let stack = Vec::from_iter((1..=1200).map(|it| format!("step{it}"))).join(";");
    let (_shell, mut screen) = of_text(format!("{stack} 5\n"));
    assert_has(&screen.press("/step900⏎3").cursor(), "└ step900");
    assert_has(&screen.text(), "step895");
    assert_has(&screen.press("G").cursor(), "step1001 (deeper");
    assert_eq!(screen.press("5G").status(), "step999: total 5 (100.0%)");
    assert_has(&screen.text(), "1 callee with 5 (100.0%) not drawn");
    assert_has(&screen.press("zG").status(), "step1200: total 5 (100.0%), self 5");
}

#[test]
fn a_flame_graph_says_what_is_too_narrow_and_a_zoom_shows_it() {
    let (_shell, mut screen) = of_text("main;big 975\nmain;small;a 15\nmain;small;b 10\n");
    assert_eq!(screen.press("5").status(), "big: total 975 (97.5%), self 975 (97.5%)");
    assert_eq!(screen.press("l").status(), "small: total 25 (2.5%)");
    assert_has(&screen.text(), "1 callee with 10 (1.0%) not drawn");
    assert_eq!(screen.press("zjl").status(), "b: total 10 (1.0%), self 10 (1.0%)");
    assert_eq!(screen.place_of(">b").0, 48);
    assert_eq!(screen.press("⏎").cursor(), "b");
}

#[test]
fn the_mouse_scrolls_selects_and_opens() {
    let (_shell, mut screen) = hundred_functions();
    let place = screen.place_of("f5");
    assert_eq!(name(screen.mouse(CLICK, place)), "f5");
    screen.mouse(MouseEventKind::ScrollDown, place).mouse(MouseEventKind::ScrollDown, place);
    assert_eq!(name(&screen), "f7");
    assert_eq!(name(screen.mouse(CLICK, place)), "f11");
    assert_has(&screen.mouse(CLICK, place).text(), "[2 Calls]");
    let tab = screen.place_of("Bottom-up");
    assert_has(&screen.mouse(CLICK, tab).text(), "[4 Bottom-up]");

    let mut screen = Screen::open(DEPOT);
    let phase = screen.place_of("2222");
    assert_has(&screen.mouse(CLICK, phase).options(), "--thread worker-2 --time 0.866s..");
    assert!(screen.buffer()[phase].modifier.contains(Modifier::REVERSED));
}

#[test]
fn a_resize_lays_the_page_out_anew_and_keeps_the_cursor() {
    let mut screen = Screen::open(SHOP);
    let row = screen.press("/lookup⏎").cursor();
    assert_lacks(&screen.text(), "per call");
    assert_has(&screen.resize(140, 40).text(), "per call");
    assert_eq!(screen.resize(80, 10).cursor(), row);
}

#[test]
fn what_cannot_be_done_is_said_and_changes_nothing() {
    let (_shell, mut screen) = of_text("main;work 5\n");
    for (keys, message) in [
        ("t", "the profile has no threads"),
        ("p", "the profile has neither times nor several dumps"),
        ("e", "the profile has only one event"),
        ("i", "--ignore work leaves no cost"),
    ] {
        assert_has(&screen.press(keys).text(), message);
        assert_eq!(screen.options(), "");
    }
    let mut screen = Screen::open(SHOP);
    assert_eq!(
        screen.press("/__memcmp_avx2⏎⏎m").status(),
        "__memcmp_avx2_movbe is not in this selection"
    );
    assert_has(&screen.press("/(libc⏎f").text(), "stands for removed code");
}

#[test]
fn a_pattern_tells_overloads_apart_and_says_where_it_cannot() {
    let calls =
        "events: X\nfl=a.c\nfn=f(int)\n1 9\nfn=f(char)\n1 5\nfn=g\n1 3\nfl=b.c\nfn=g\n1 2\n";
    let (_shell, mut screen) = of_text(calls);
    assert_eq!(screen.press("f").options(), "--focus 'f(int)'");
    assert_has(&screen.press("⎋Gf").status(), "`g` also matches another function");

    let (_shell, mut screen) = of_text("V::operator*(V) 9\nV::operator|(V) 5\n");
    assert_eq!(screen.press("f").options(), "--focus 'V::operator*(V)'");
    assert_has(&screen.text(), "1 function, none left out");
}

#[test]
fn without_colour_the_cursor_still_shows() {
    for has_color in [true, false] {
        let mut screen = Screen::with(SHOP, has_color);
        for key in ["1", "5"] {
            let cells = &screen.press(key).buffer().content;
            let is_coloured =
                cells.iter().any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset));
            assert_eq!(is_coloured, has_color);
            assert!(
                cells
                    .iter()
                    .any(|it| it.symbol() == ">" && it.modifier.contains(Modifier::REVERSED))
            );
        }
    }
}

#[test]
fn names_send_no_control_codes() {
    let name = "a\u{1b}[2J\u{7}\u{9b}\u{202e}b";
    let (_shell, mut screen) = of_text(format!(
        "cmd: {name}\nevents: {name} Y\nob={name}\nfl=/{name}\nfn={name}\n1 1 1\nfn=other\n1 1\n"
    ));
    for key in "1234567EPT?1fe/\u{1b}\u{7}⏎".chars() {
        let text = screen.press(&key.to_string()).text();
        assert_has(&text, r"a\x1b[2J\x07");
        assert!(
            !text.contains(|it: char| it != '\n' && it.is_control() || it == '\u{202e}'),
            "{text}"
        );
    }
}

#[test]
fn any_keys_on_any_screen_leave_it_usable() {
    let keys = Vec::from_iter("jjkhl⇟⇞gG⏎⏎⎋⇥1234567szmetpETPfixc?/na][".chars());
    let shell = Shell::with("empty", "events: X\n").and("wide", "日本語の関数;é\u{301} 5\n");
    let own = ["empty", "wide"].map(|name| shell.path(name).display().to_string());
    let others = [DEPOT, "samples/callgrind/combined.callgrind", "samples/memory/barn.massif.gz"];
    for (seed, input) in own.iter().map(String::as_str).chain(others).enumerate() {
        let (mut random, mut screen) = (Random::new(seed as u64, "keys"), Screen::open(input));
        for _ in 0..1500 {
            let place = (random.below(100) as u16, random.below(30) as u16);
            match random.below(12) {
                0 => screen.resize(place.0, place.1),
                1 => screen.mouse(CLICK, place),
                2 => screen.mouse(MouseEventKind::ScrollDown, place),
                _ => screen.press(&keys[random.below(keys.len())].to_string()),
            };
        }
        assert_has(&screen.resize(80, 24).press("⎋1").text(), "[1 Functions]");
    }
}

#[test]
fn a_function_that_is_spread_thin_stays_current_in_the_whole_tree_and_flame_graph() {
    let stacks = (1..=300).map(|it| format!("main;f{it};leaf {}\n", if it == 7 { 4 } else { 3 }));
    let (_shell, mut screen) = of_text(String::from_iter(stacks));
    for pane in ["3", "5"] {
        assert_has(&screen.press("1").press(pane).status(), "leaf has too little on each path");
        assert_has(&screen.text(), "main");
    }
    assert_eq!(screen.press("z").status(), "leaf: total 4 (0.4%), self 4 (0.4%)");
    assert_has(&screen.press("3z").cursor(), "901 100.0%");
}

#[test]
fn a_box_that_is_too_narrow_loses_the_scopes_of_its_name() {
    let (_shell, mut screen) = of_text(
        "com.example.shop.Cart.total 15\ncom.example.Shop.run 70\nsort_with_buffer.part.0 15\n",
    );
    assert_has(&screen.press("5").text(), ">com.example.Shop.run");
    assert_has(&screen.text(), "▏total");
    assert_has(&screen.text(), "▏sort_with");
}

#[test]
fn a_selection_keeps_a_row_that_was_chosen() {
    let mut screen = Screen::open(SHOP);
    assert_eq!(name(screen.press("m")), "text::key");
    assert_eq!(name(screen.press("/tidy⏎m")), "tidy");
}

#[test]
fn a_phase_is_sought_in_the_selected_thread_and_dumps_stand_in_for_phases() {
    let mut screen = Screen::open(DEPOT);
    assert_eq!(screen.press("ttp").options(), "--thread worker-0 --time 0.363s..0.423s");
    assert_has(&screen.press("⎋tp").status(), "this thread has no phase");
    assert_eq!(screen.options(), "--thread worker-1");

    let mut screen = Screen::open("samples/callgrind/threads-dumps/callgrind.out.30695");
    screen.resize(200, 24);
    for options in ["--part 1", "--part 2", "--part 3-5", ""] {
        assert_eq!(screen.press("p").options(), options);
    }
}

#[test]
fn long_options_break_between_two_as_a_shell_would_take_them() {
    let names = ["first_function_with_a_long_name", "second function with a long name"];
    let (_shell, mut screen) = of_text(format!("{} 9\n{} 5\nrest 1\n", names[0], names[1]));
    let expected = [format!(r"--ignore {} \", names[0]), format!("--ignore '{}'", names[1])];
    assert_eq!(screen.press("ii").lines()[1..3], expected);
}
