//! Ctrl-C and its like, which must end the program and not its recording.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::iterator::{Handle, SignalsInfo};

/// The `si_code` of a signal from the kernel, which is how a terminal sends it.
const FROM_KERNEL: i32 = 0x80;

#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub signal: Signal,
    /// A terminal sends its signals to the program too.
    pub is_from_terminal: bool,
}

/// Catches signals while it lives.
pub(crate) struct Signals {
    arrivals: Receiver<Arrival>,
    handle: Handle,
}

impl Signals {
    pub(crate) fn catch(signals: impl Iterator<Item = i32>) -> io::Result<Self> {
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(signals)?;
        let ((sender, arrivals), handle) = (channel(), signals.handle());
        std::thread::spawn(move || {
            let arrivals = signals.forever().filter_map(|info| {
                let signal = Signal::from_named_raw(info.si_signo)?;
                Some(Arrival { signal, is_from_terminal: info.si_code == FROM_KERNEL })
            });
            arrivals.for_each(|arrival| _ = sender.send(arrival));
        });
        Ok(Self { arrivals, handle })
    }

    pub(crate) fn have_arrived(&self) -> bool {
        self.arrivals.try_recv().is_ok()
    }

    pub(super) fn next_within(&self, time: Duration) -> Option<Arrival> {
        self.arrivals.recv_timeout(time).ok()
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.handle.close();
    }
}

/// Ends this process as the program ended: with its status, or by its signal.
pub(crate) fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // A core of this process would replace that of the program.
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    _ = signal_hook::low_level::emulate_default_handler(signal);
    ExitCode::from(128 + signal as u8)
}
