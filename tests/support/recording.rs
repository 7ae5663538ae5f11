//! Made-up recordings, as the text of `perf script`.

use std::fmt::Write;

/// Its clock starts at 100 s.
#[derive(Default)]
pub struct Script(Vec<(u64, String)>);

impl Script {
    /// A sample of 1 ms in process 7. `stack` is like `main;parse`, and `time` in microseconds.
    pub fn sample(&mut self, thread: (&str, u64), time: u64, stack: &str) -> &mut Self {
        self.with_stack(thread, time, "1000000 cpu-clock:", stack)
    }

    /// One sample for each of these milliseconds.
    pub fn run<'a>(
        &mut self,
        thread: (&str, u64),
        times: std::ops::Range<u64>,
        stack: impl Fn(u64) -> &'a str,
    ) -> &mut Self {
        times.fold(self, |script, time| script.sample(thread, 1000 * time, stack(time)))
    }

    /// `out` is `OUT` or `OUT preempt`. A wait without a length never ends.
    pub fn wait(
        &mut self,
        thread: (&str, u64),
        time: u64,
        length: Option<u64>,
        out: &str,
        stack: &str,
    ) -> &mut Self {
        self.with_stack(thread, time, "1 context-switches:", stack);
        self.line(thread, time, &format!("PERF_RECORD_SWITCH {out}"));
        if let Some(length) = length {
            self.line(thread, time + length, "PERF_RECORD_SWITCH IN");
        }
        self
    }

    pub fn line(&mut self, (name, id): (&str, u64), time: u64, rest: &str) -> &mut Self {
        let (seconds, fraction) = (100 + time / 1_000_000, time % 1_000_000);
        self.0.push((time, format!("{name} 7/{id} {seconds}.{fraction:06}: {rest}\n")));
        self
    }

    pub fn text(&mut self) -> String {
        self.0.sort_by_key(|&(time, _)| time);
        self.0.iter().map(|(_, text)| &**text).collect()
    }

    fn with_stack(
        &mut self,
        thread: (&str, u64),
        time: u64,
        event: &str,
        stack: &str,
    ) -> &mut Self {
        let mut text = format!("{event}\n");
        for name in stack.rsplit(';') {
            let object = if name.starts_with("lib_") { "/usr/lib/libc.so.6" } else { "/opt/app" };
            writeln!(text, "\t1000 {name}+0x1 ({object})").unwrap();
        }
        self.line(thread, time, &text)
    }
}
