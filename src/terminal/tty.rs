//! The real terminal: taking it over, and giving it back however the process ends.

use std::io::{self, BufWriter, IsTerminal};
use std::mem::ManuallyDrop;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};

use super::browser::{Browser, Request};
use super::work::Message;

/// Held while drawing, so that a signal does not give the terminal back halfway through.
static DRAWING: Mutex<()> = Mutex::new(());

pub(crate) fn is_available() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Until the user leaves. `fatal_signals` are those that would end the process.
pub(crate) fn run(browser: &mut Browser, fatal_signals: Vec<i32>) -> io::Result<()> {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        print_panic(panic);
        // The browser would wait for the answer of a thread that is gone.
        std::process::abort();
    }));
    give_back_on(fatal_signals)?;
    let outcome = take_over().and_then(|()| show(browser));
    give_back();
    outcome
}

fn show(browser: &mut Browser) -> io::Result<()> {
    report_hangup(browser.work.inbox());
    let inbox = browser.work.inbox();
    // Keys come from the controlling terminal if standard input is none.
    std::thread::spawn(move || {
        let events = std::iter::repeat_with(event::read).filter(|event| !is_idle_mouse(event));
        for event in events {
            let has_failed = event.is_err();
            if inbox.send(Message::Input(event)).is_err() || has_failed {
                break;
            }
        }
    });
    // Dropping it would print an error if the terminal is closed.
    let blank = || {
        Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout()))).map(ManuallyDrop::new)
    };
    let mut terminal = blank()?;
    loop {
        let drawing = lock();
        terminal.draw(|frame| browser.draw(frame))?;
        drop(drawing);
        browser.wait();
        match browser.request.take() {
            None => continue,
            Some(Request::Quit) => return Ok(()),
            Some(Request::Fail(error)) => return Err(error),
            Some(Request::Suspend) => suspend()?,
            Some(Request::Redraw) => execute!(io::stdout(), Clear(ClearType::All))?,
        }
        terminal = blank()?;
    }
}

fn is_idle_mouse(event: &io::Result<Event>) -> bool {
    matches!(event, Ok(Event::Mouse(mouse)) if mouse.kind.is_moved())
}

fn lock() -> MutexGuard<'static, ()> {
    DRAWING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_over() -> io::Result<()> {
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture)
}

/// If the terminal is gone, there is nothing to give back.
fn give_back() {
    _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, Show);
    _ = disable_raw_mode();
}

#[cfg(unix)]
fn give_back_on(signals: Vec<i32>) -> io::Result<()> {
    use signal_hook::consts::{SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

    let rare = [SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    let mut signals = signal_hook::iterator::Signals::new(signals.into_iter().chain(rare))?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            let _drawing = lock();
            give_back();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Where no SIGHUP comes, as under `nohup`, `crossterm` would read a closed terminal for ever.
#[cfg(target_os = "linux")]
fn report_hangup(inbox: Sender<Message>) {
    use rustix::event::{PollFd, PollFlags, poll};

    std::thread::spawn(move || {
        let screen = io::stdout();
        let hangup =
            rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&screen, PollFlags::HUP)], None));
        if hangup.is_ok() {
            _ = inbox.send(Message::Input(Err(io::Error::other("it was closed"))));
        }
    });
}

/// A raw terminal sends Ctrl-Z as a key. It stops the whole job, as the terminal would.
#[cfg(target_os = "linux")]
fn suspend() -> io::Result<()> {
    give_back();
    rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
    take_over()
}

#[cfg(not(unix))]
fn give_back_on(_: Vec<i32>) -> io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn report_hangup(_: Sender<Message>) {}

#[cfg(not(target_os = "linux"))]
fn suspend() -> io::Result<()> {
    Ok(())
}
