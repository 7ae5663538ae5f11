//! `callgrind-browse` in a real pseudo-terminal, which `tmux` provides.

use std::time::{Duration, Instant};

use crate::support::{SHOP, Shell, assert_has, assert_lacks};

/// A shell in a server of its own.
struct Tmux(Shell);

impl Tmux {
    fn new() -> Self {
        let tmux = Self(Shell::new());
        tmux.command("-f /dev/null new-session -d -x 80 -y 24 'PS1=ready: bash --norc' >/dev/null");
        tmux.command("set status off");
        tmux.wait_for("ready:");
        tmux
    }

    fn command(&self, words: &str) -> String {
        self.0.ok(&format!("SHELL=/bin/sh tmux -u -S socket {words}")).out
    }

    fn enter(&self, line: &str) {
        self.command(&format!("send-keys '{line}' Enter"));
    }

    /// The screen, once it has this text.
    #[track_caller]
    fn wait_for(&self, text: &str) -> String {
        self.answer_with("capture-pane -p", text)
    }

    /// Whether the alternate screen, the mouse and the cursor are on.
    #[track_caller]
    fn wait_for_modes(&self, modes: &str) {
        self.answer_with("display -p '#{alternate_on}#{mouse_any_flag}#{cursor_flag}'", modes);
    }

    #[track_caller]
    fn answer_with(&self, command: &str, text: &str) -> String {
        let start = Instant::now();
        loop {
            let answer = self.command(command);
            if answer.contains(text) {
                return answer;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "no `{text}` in\n{answer}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.0.run("tmux -S socket kill-server");
    }
}

#[test]
fn without_a_terminal_it_suggests_the_report() {
    assert_has(&Shell::new().error(&format!("callgrind-browse {SHOP}")), "callgrind-report prints");
}

#[test]
#[ignore = "needs tmux"]
fn it_takes_a_pipe_and_keys_and_follows_a_resize() {
    let tmux = Tmux::new();
    tmux.enter(&format!("cat {SHOP} | NO_COLOR=1 callgrind-browse; echo status $?"));
    assert_has(&tmux.wait_for("q quit"), "7,279,332  7.8%");
    tmux.wait_for_modes("110");
    assert_lacks(&tmux.command("capture-pane -p -e"), "38;5;");
    // All at once, so that most are typed ahead of their screen.
    tmux.command("send-keys m /lookup Enter Enter j Enter");
    tmux.wait_for("> check_row");
    tmux.wait_for("The count multiplies in audit");
    // This reads the pipe's copy again.
    tmux.command("send-keys 7");
    tmux.wait_for("the profile has no addresses for check_row");
    tmux.command("resize-window -x 140 -y 40; tmux -S socket send-keys 1");
    assert_eq!(tmux.wait_for("per call").lines().count(), 40);
    tmux.command("send-keys q");
    assert_has(&tmux.wait_for("status 0"), "the last selection was --mine");
}

#[test]
#[ignore = "needs tmux"]
fn the_terminal_is_restored_however_it_ends() {
    let tmux = Tmux::new();
    let browse = format!("sh -c \"echo \\$\\$ > pid; exec callgrind-browse {SHOP}\"");
    let signals = [("TERM", 143), ("HUP", 129), ("INT", 130), ("ABRT", 134)];
    let kills = signals.map(|(name, status)| (format!("kill -{name} $(cat pid)"), status));
    let keys = [("q", 0), ("C-c", 0), ("C-z", 148)];
    let keys = keys.map(|(key, status)| (format!("tmux -S socket send-keys {key}"), status));
    for (ending, status) in kills.into_iter().chain(keys) {
        tmux.enter(&format!("clear; {browse}"));
        tmux.wait_for("q quit");
        tmux.0.ok(&ending);
        tmux.wait_for("ready:");
        tmux.enter("echo status $?");
        tmux.wait_for(&format!("status {status}"));
        tmux.wait_for_modes("001");
    }
    tmux.enter("clear; fg");
    tmux.wait_for("q quit");
    assert_has(&tmux.command("capture-pane -p -e"), "38;5;");
    tmux.command("send-keys Enter q");
    tmux.wait_for("ready:");

    // bash mends the settings after a signal, so a plain shell has to look at them.
    let check = format!("stty -g > before; {browse}; stty -g | cmp - before");
    std::fs::write(tmux.0.path("check"), check).unwrap();
    tmux.enter("clear; sh check; echo compared $?");
    tmux.wait_for("q quit");
    tmux.0.ok("kill $(cat pid)");
    tmux.wait_for("compared 0");
}

#[test]
#[ignore = "needs tmux"]
fn it_ends_with_its_terminal_also_where_no_signal_says_so() {
    let script = format!("trap '' HUP; callgrind-browse {SHOP} 2> errors; echo $? > status");
    let tmux = Tmux::new();
    std::fs::write(tmux.0.path("script"), script).unwrap();
    tmux.enter("sh script");
    tmux.wait_for("q quit");
    tmux.command("kill-server");
    let ended =
        tmux.0.ok("timeout 60 sh -c 'until [ -s status ]; do sleep 0.05; done'; cat status errors");
    assert_has(&ended.out, "2\ncallgrind-browse: the terminal failed");
}
