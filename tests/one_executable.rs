//! `callgrind-tools`, which holds every command.

use crate::support::{SHOP, Shell, assert_has, commands, sh};

#[test]
fn it_is_each_command_by_its_word_and_through_a_link() {
    let (shell, map) = (Shell::new(), sh("callgrind-tools --help"));
    assert!(map.lines().count() <= 24);
    for name in commands() {
        let word = name.strip_prefix("callgrind").map_or(&name[..], |rest| &rest[1..]);
        assert_has(&map, word);
        shell.ok(&format!("ln -s $(command -v callgrind-tools) {name}"));
        let own = shell.ok(&format!("{name} --help")).out;
        for way in [
            format!("./{name}"),
            format!("callgrind-tools {word}"),
            format!("callgrind-tools {name}"),
        ] {
            assert_eq!(shell.ok(&format!("{way} --help")).out, own, "{way}");
        }
    }
    assert_eq!(
        sh(&format!("callgrind-tools report {SHOP}")),
        sh(&format!("callgrind-report {SHOP}"))
    );
}

#[test]
fn without_a_command_it_shows_the_map_or_the_closest_word() {
    let shell = Shell::new();
    assert_has(&shell.error("callgrind-tools"), "callgrind-tools record ./app");
    assert_has(&shell.error("callgrind-tools reprot"), "'report'");
    assert_has(&shell.ok("callgrind-tools --generate bash").out, "--fail-above");
}
