//! Files appear whole or not at all.

use crate::support::{SHOP, Shell, assert_has, sh};

#[test]
fn output_honours_the_umask_and_keeps_an_old_mode() {
    let script = format!(
        "umask 027; callgrind-merge {SHOP} -o new; touch old; chmod 604 old; callgrind-merge {SHOP} -o old; ls -l new old | cut -c1-10"
    );
    assert_eq!(sh(&script), "-rw-r-----\n-rw----r--\n");
}

#[test]
fn output_is_written_through_links_and_devices() {
    let (shell, merged) = (Shell::new(), sh(&format!("callgrind-merge {SHOP}")));
    shell.ok(&format!(
        "mkdir far; ln -s far/target link; callgrind-merge {SHOP} -o link; test -L link"
    ));
    assert_eq!(shell.read("far/target"), merged.as_bytes());
    assert_eq!(shell.ok(&format!("callgrind-merge {SHOP} -o /dev/stdout")).out, merged);
    assert_eq!(
        shell
            .ok(&format!("echo first > log; callgrind-merge {SHOP} -o /dev/stdout >> log; cat log"))
            .out,
        format!("first\n{merged}")
    );
    assert_eq!(shell.ok(&format!("callgrind-merge {SHOP} -o out.gz; gzip -dc out.gz")).out, merged);
}

#[test]
fn output_may_name_the_input() {
    let shell = Shell::new();
    assert_eq!(
        shell.report(&format!("cp {SHOP} x; callgrind-merge x x -o x; cat x")).totals,
        [2 * 93_443_067]
    );
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file() {
    let shell = Shell::with("out", "old");
    // Past the limit on file size, a process is killed, or gets an error if it ignores the signal.
    assert_has(
        &shell.error(&format!("trap '' XFSZ; ulimit -f 8; callgrind-merge {SHOP} -o out")),
        "out: cannot write",
    );
    assert_eq!(shell.list("."), ["out"]);
    assert_ne!(shell.run(&format!("ulimit -f 8; callgrind-merge {SHOP} -o out")).status, 0);
    assert_eq!(shell.read("out"), b"old");
}

#[test]
fn no_file_of_several_appears_unless_all_can() {
    let shell = Shell::new();
    assert_has(
        &shell.error("mkdir oprof.out.my_app; op2callgrind samples/oprofile/multi-gdf.txt"),
        "oprof.out.my_app: cannot write",
    );
    assert_eq!(shell.list("."), ["oprof.out.my_app"]);
    assert_has(
        &shell.error("touch file; op2callgrind samples/oprofile/multi-gdf.txt -d file/below"),
        "cannot create the folder",
    );
}

#[test]
fn a_name_that_extends_an_inputs_draws_a_warning() {
    assert_has(
        &Shell::new().ok(&format!("cp {SHOP} run; callgrind-strip run -o run.own")).err,
        "will also load run.own",
    );
}

#[test]
fn a_directory_gets_a_file_for_each_program() {
    let shell = Shell::new();
    shell.ok("callgrind-merge samples/oprofile/pair-gdf.txt -d a/b");
    assert_eq!(shell.list("a/b"), ["callgrind.out.alpha", "callgrind.out.beta"]);
}
